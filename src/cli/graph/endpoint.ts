import { toText } from '../arguments.ts';
import { CommandError } from '../command-error.ts';

/** Returns a gateway's `/graphql` URL. `address` may be that of its page or of the endpoint. */
export function toEndpoint(option: string, address: string): URL {
  const url = URL.parse(toText(option, address));
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new CommandError(
      `${option} must be a gateway's address, such as http://127.0.0.1:4000, with no user or password.`,
    );
  }
  url.pathname = url.pathname.replace(/(\/graphql)?\/*$/, '/graphql');
  return url;
}
