import pLimit from 'p-limit';
import { ENDPOINT } from '../token.ts';

export type Limiter = <Result>(task: () => Promise<Result>, signal: AbortSignal) => Promise<Result>;

const LOCK_NAMES = [1, 2, 3, 4].map((slot) => `${ENDPOINT} Patronus request ${slot}`);

/** A counting semaphore across tabs: runs `task` under the first of `LOCK_NAMES` that is granted. */
async function runWithSharedLock<Result>(task: () => Promise<Result>, signal: AbortSignal): Promise<Result> {
  const acquisition = new AbortController();
  const options = { signal: AbortSignal.any([signal, acquisition.signal]) };
  let result: Promise<Result> | undefined;
  function runOnce() {
    if (result) return undefined;
    acquisition.abort();
    return (result = task());
  }
  await Promise.allSettled(LOCK_NAMES.map((name) => navigator.locks.request(name, options, runOnce)));
  return result ?? Promise.reject(signal.reason as Error);
}

/** Limits concurrency within this tab. */
export function createLimiter(concurrency: number): Limiter {
  const limit = pLimit(concurrency);
  return (task) => limit(task);
}

/**
 * A browser opens six HTTP/1.1 connections to a host for all its tabs. Requests that depend on Patronus may use
 * four, so that the others proceed while it hangs. Web Locks need a secure context; elsewhere each tab may use two.
 */
export const limitPatronusRequest: Limiter = isSecureContext ? runWithSharedLock : createLimiter(2);
