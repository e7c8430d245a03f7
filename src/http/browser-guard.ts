import type { IncomingMessage } from 'node:http';
import { hasAuth, isLoopback, type Config } from '../config.ts';
import { GatewayError } from '../errors.ts';
import type { HttpRequest } from './http-request.ts';

const createForbiddenError = (message: string) =>
  new GatewayError('FORBIDDEN', message, { http: { status: 403 } });

const parseHostname = (host = '') =>
  /^(?:\[(.+)\]|([^:]+?)\.?)(?::\d*)?$/.exec(host)?.slice(1).join('') ?? '';

/**
 * Guards a gateway with no auth against DNS rebinding, where a web page points its own name at loopback. The
 * socket's address is checked too, because a server that mounts the gateway may listen more widely than HOST says.
 */
export function assertLocal({ headers, socket }: IncomingMessage, config: Config): void {
  if (hasAuth(config) || !isLoopback(config.HOST)) return;
  if (isLoopback(parseHostname(headers.host)) && isLoopback(socket.localAddress ?? 'localhost')) return;
  throw createForbiddenError(
    'Without auth, only a loopback Host such as localhost is served. Set AUTH_TOKENS to serve other names.',
  );
}

const isAllowedOrigin = ({ headers: { origin } }: IncomingMessage, config: Config) =>
  origin !== undefined && config.CORS_ORIGINS.includes(origin);

/** Rejects a cross-site GET. Another site cannot read its response, but an image tag could consume vendor quota. */
export function assertNotForged(req: IncomingMessage, config: Config): void {
  const site = req.headers['sec-fetch-site'];
  if (
    req.method === 'GET' &&
    (site === 'cross-site' || site === 'same-site') &&
    !isAllowedOrigin(req, config)
  ) {
    throw createForbiddenError(
      'A page on another origin may not query this gateway unless CORS_ORIGINS lists it.',
    );
  }
}

/** Only an origin in CORS_ORIGINS gets CORS headers. Yoga's plugin would send the others the origin `null`. */
export function setCorsHeaders({ req, res }: HttpRequest, config: Config): void {
  if (!isAllowedOrigin(req, config)) return;
  res.setHeader('access-control-allow-origin', String(req.headers.origin));
  res.setHeader('access-control-expose-headers', 'x-request-id, retry-after');
  if (req.method !== 'OPTIONS') return;
  res.setHeader('access-control-allow-methods', 'GET, POST');
  res.setHeader('access-control-allow-headers', req.headers['access-control-request-headers'] ?? '');
  res.setHeader('access-control-max-age', '600');
}
