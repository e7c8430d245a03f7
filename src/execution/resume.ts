import type { ExecutionResult } from 'graphql';
import { LRUCache } from 'lru-cache';
import { hasCode } from '../errors.ts';
import { BYTES_PER_MB } from '../limits.ts';
import { estimateEntryBytes } from '../memory/size.ts';
import { getRootCause } from './cause.ts';
import type { RequestState } from './request-state.ts';

const RETRY_WINDOW_MS = 10 * 60_000;

const isRateLimited = ({ errors = [] }: ExecutionResult) =>
  errors.some((error) => hasCode(getRootCause(error), 'VENDOR_RATE_LIMITED'));

/**
 * A query that needs more calls than a vendor allows in a minute would fail on every attempt. So the retry
 * of a query that failed on a rate limit runs with `waitsForQuota`.
 */
export function createResumer() {
  const rateLimitedQueries = new LRUCache<string, true>({
    maxSize: 4 * BYTES_PER_MB,
    sizeCalculation: (_value, key) => estimateEntryBytes(key),
    ttl: RETRY_WINDOW_MS,
  });

  return async (state: RequestState, run: () => Promise<ExecutionResult>): Promise<ExecutionResult> => {
    state.waitsForQuota = rateLimitedQueries.size > 0 && rateLimitedQueries.has(state.identity);
    const result = await run();
    if (isRateLimited(result)) rateLimitedQueries.set(state.identity, true);
    else if (state.waitsForQuota) rateLimitedQueries.delete(state.identity);
    return result;
  };
}
