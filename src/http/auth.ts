import { hash, timingSafeEqual } from 'node:crypto';
import type { Dispatcher } from 'undici';
import { hasAuth, type Config } from '../config.ts';
import { createUnauthenticatedError } from '../errors.ts';
import type { HttpRequest } from './http-request.ts';

/** Rejects unless `request` is authenticated. */
export type Authenticate = (request: HttpRequest) => Promise<void>;

const hashToken = (token: string) => hash('sha256', token, 'buffer');

export async function createAuthenticate(config: Config, dispatcher: Dispatcher): Promise<Authenticate> {
  if (!hasAuth(config)) return () => Promise.resolve();
  const knownDigests = config.AUTH_TOKENS.map(hashToken);
  const verifyJwt =
    config.AUTH_JWKS_URL &&
    (await import('./jwt.ts')).createJwtVerifier(config.AUTH_JWKS_URL, config, dispatcher);

  return async (request) => {
    const token = /^bearer\s+(\S+)$/i.exec(request.req.headers.authorization ?? '')?.[1];
    if (!token)
      throw createUnauthenticatedError(
        'This gateway needs a token. Send the header "Authorization: Bearer <token>".',
      );
    // All digests have the same length and all are compared, so the time taken reveals nothing about a token.
    const tokenDigest = hashToken(token);
    if (knownDigests.filter((digest) => timingSafeEqual(digest, tokenDigest)).length > 0) return;
    if (!verifyJwt)
      throw createUnauthenticatedError('The bearer token is not one that this gateway accepts.');
    request.expiresAt = await verifyJwt(token, tokenDigest.toString('base64'));
  };
}
