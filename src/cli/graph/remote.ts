import { EnvHttpProxyAgent, fetch } from 'undici';
import { z } from 'zod';
import { secret, type Settings } from '../../config.ts';
import { CommandError, getErrorCode } from '../command-error.ts';
import type { Connection, GraphRequest, GraphResponse } from './connection.ts';
import { toEndpoint } from './endpoint.ts';
import { GatewayUnavailableError } from './errors.ts';

const responseSchema = z.union([
  z.object({ errors: z.array(z.object({ message: z.string() })).min(1) }),
  z.object({ data: z.object({}), errors: z.undefined().optional() }),
]);

export function connectRemote(address: string, settings: Settings): Connection {
  const endpoint = toEndpoint('--url', address);
  const displayUrl = endpoint.origin + endpoint.pathname;
  const token = settings.EVALGRAPH_TOKEN?.trim().replace(/^Bearer\s+/i, '');
  if (token && !secret.safeParse(token).success)
    throw new CommandError('EVALGRAPH_TOKEN must be printable ASCII with no spaces.');
  const dispatcher = new EnvHttpProxyAgent({ proxyTunnel: true });
  let wasReached = false;
  let isKnownGateway = false;

  function throwUnreachable(error: unknown): never {
    throw new GatewayUnavailableError(`Could not reach ${displayUrl} (${getErrorCode(error)}).`, !wasReached);
  }

  async function execute({ noCache, signal, ...request }: GraphRequest): Promise<GraphResponse> {
    const response = await fetch(endpoint, {
      method: 'POST',
      headers: {
        accept: 'application/json',
        'content-type': 'application/json',
        ...(noCache && { 'cache-control': 'no-cache' }),
        ...(token && { authorization: `Bearer ${token}` }),
      },
      body: JSON.stringify(request),
      redirect: 'manual',
      dispatcher,
      signal,
    }).catch(throwUnreachable);
    const { status } = response;
    wasReached = true;
    const body = await response
      .json()
      .catch((error: unknown) => (error instanceof SyntaxError ? undefined : throwUnreachable(error)));

    if (status === 401) {
      const hint = token
        ? 'refused EVALGRAPH_TOKEN. It may have expired'
        : 'needs a token. Set EVALGRAPH_TOKEN';
      throw new CommandError(`The gateway at ${displayUrl} ${hint}.`);
    }
    if (responseSchema.safeParse(body).success) {
      isKnownGateway = true;
      return body as GraphResponse;
    }
    // From a known gateway this is a proxy's maintenance page or error page. Otherwise --url may be wrong.
    const message = `${displayUrl} answered HTTP ${status}, with no GraphQL response.`;
    const isOutage = status >= 500 || status === 429 || (isKnownGateway && status !== 403 && status !== 413);
    throw isOutage ? new GatewayUnavailableError(message) : new CommandError(`${message} Check --url.`);
  }

  return { execute, close: () => dispatcher.destroy() };
}
