import type { IncomingHttpHeaders } from 'node:http';
import { secret, type Config } from '../config.ts';
import { GatewayError } from '../errors.ts';
import type { VendorKeys } from '../vendors/vendors.ts';

const createKeyError = (message: string) =>
  new GatewayError('BAD_USER_INPUT', message, { http: { status: 400 } });

/** Returns the vendor keys in `headers`, or undefined if there are none. */
export function parseCallerKeys(headers: IncomingHttpHeaders, config: Config): VendorKeys | undefined {
  function parseHeader(name: string) {
    const key = headers[name];
    if (key === undefined) return undefined;
    // Ignoring a disallowed or malformed key would return data from the gateway's project, not the caller's.
    if (!config.CALLER_KEYS)
      throw createKeyError(`This gateway does not take ${name}. Leave it out, or set CALLER_KEYS=true.`);
    const { data } = secret.safeParse(key);
    if (data === undefined)
      throw createKeyError(`${name} must be one key, in printable ASCII with no spaces.`);
    return data;
  }
  const keys = { CONFIDENT: parseHeader('x-confident-api-key'), PATRONUS: parseHeader('x-patronus-api-key') };
  return (keys.CONFIDENT ?? keys.PATRONUS) ? keys : undefined;
}
