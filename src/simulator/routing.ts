import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import type { Account } from './account.ts';
import { handleConfidentCall } from './confident/api.ts';
import type { Call, SimulatedResponse } from './exchange.ts';
import { handlePatronusCall } from './patronus/api.ts';
import type { SearchQuirks } from './patronus/search.ts';

export const CONFIDENT_KEY = 'confident_us_proj_simulated';
export const PATRONUS_KEY = 'patronus-simulated';

const CONFIDENT_PATHS = /\/v\d\/(journeys|test-runs)/;

export interface RoutingOptions extends Partial<SearchQuirks> {
  /** Decides every order that the vendors leave unspecified. */
  seed?: number;
}

export async function readCall(request: IncomingMessage, pathPrefix = ''): Promise<Call> {
  // Split by hand, because `URL` would resolve an id such as `..` as a path segment.
  const [fullPath = '', query] = (request.url ?? '').split(/\?(.*)/);
  const path = fullPath.startsWith(pathPrefix) ? fullPath.slice(pathPrefix.length) : fullPath;
  return {
    vendor: CONFIDENT_PATHS.test(path) ? 'confident' : 'patronus',
    method: request.method ?? 'GET',
    path,
    query: Object.fromEntries(new URLSearchParams(query)),
    headers: request.headers,
    body: await text(request),
    abandoned: false,
    bytes: 0,
  };
}

/** Returns the response of the vendor that `call` addresses. `account` is undefined for an unknown API key. */
export function routeCall(
  call: Call,
  account: Account | undefined,
  options: RoutingOptions = {},
): SimulatedResponse {
  const { seed = 1, bounds = 'exclusive', undated = 'last' } = options;
  return call.vendor === 'confident'
    ? handleConfidentCall(call, account, seed)
    : handlePatronusCall(call, account?.results, seed, { bounds, undated });
}
