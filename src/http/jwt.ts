import {
  createRemoteJWKSet,
  customFetch,
  errors,
  jwtVerify,
  type FetchImplementation,
  type JWTPayload,
} from 'jose';
import { LRUCache } from 'lru-cache';
import { fetch, type Dispatcher } from 'undici';
import type { Config } from '../config.ts';
import { GatewayError, createUnauthenticatedError } from '../errors.ts';

/** How long a verified signature is cached. */
const VERIFICATION_TTL_MS = 30_000;

/** How far the issuer's clock may run ahead of ours, which makes a new token look not yet valid. */
const CLOCK_SKEW_SECONDS = 30;

/** These mean that the key set could not be fetched, not that the token is invalid. */
const KEY_SET_ERROR_CODES = [errors.JOSEError.code, errors.JWKSTimeout.code, errors.JWKSInvalid.code];

/** Returns a function that verifies a token, and resolves with its expiry in epoch milliseconds. */
export function createJwtVerifier(jwksUrl: string, config: Config, dispatcher: Dispatcher) {
  const fetchWithDispatcher = (url: string, options: object): Promise<unknown> =>
    fetch(url, { ...options, dispatcher });
  const keys = createRemoteJWKSet(new URL(jwksUrl), {
    [customFetch]: fetchWithDispatcher as FetchImplementation,
  });
  const verifyOptions = {
    issuer: config.AUTH_ISSUER,
    audience: config.AUTH_AUDIENCE,
    requiredClaims: ['exp'],
    clockTolerance: CLOCK_SKEW_SECONDS,
  };
  const verified = new LRUCache<string, number>({ max: 10_000, ttl: VERIFICATION_TTL_MS });

  async function verifyClaims(token: string): Promise<JWTPayload> {
    try {
      return (await jwtVerify(token, keys, verifyOptions)).payload;
    } catch (error) {
      if (!(error instanceof errors.JWKSMultipleMatchingKeys)) throw error;
      // A token with no `kid` could be signed with any of these.
      for await (const key of error) {
        try {
          return (await jwtVerify(token, key, verifyOptions)).payload;
        } catch (keyError) {
          if (!(keyError instanceof errors.JWSSignatureVerificationFailed)) throw keyError;
        }
      }
      throw error;
    }
  }

  return async (token: string, tokenDigest: string): Promise<number> => {
    let expiresAt = verified.get(tokenDigest);
    if (expiresAt === undefined) {
      const { exp = 0 } = await verifyClaims(token).catch((error: unknown) => {
        throw toAuthError(error);
      });
      verified.set(tokenDigest, (expiresAt = exp * 1000));
    }
    // jose allows the skew for `exp` too, but a token must not outlive what its issuer granted.
    if (expiresAt <= Date.now()) throw createExpiredError();
    return expiresAt;
  };
}

const createExpiredError = () => createUnauthenticatedError('The token has expired. Get a new one.');

function toAuthError(error: unknown): GatewayError {
  if (!(error instanceof errors.JOSEError) || KEY_SET_ERROR_CODES.includes(error.code)) {
    const message =
      'The token cannot be checked, because the keys at AUTH_JWKS_URL cannot be read. Try again later.';
    return new GatewayError('AUTH_UNAVAILABLE', message, { http: { status: 503 } });
  }
  if (error instanceof errors.JWTExpired) return createExpiredError();
  if (error instanceof errors.JWTClaimValidationFailed) {
    return createUnauthenticatedError(`The token's "${error.claim}" claim is missing or not accepted here.`);
  }
  return createUnauthenticatedError('The bearer token is not one that this gateway accepts.');
}
