import { setTimeout as sleep } from 'node:timers/promises';
import { isTransientError, ResponseError } from '../graph/errors.ts';
import { printError, showProgress } from '../printing.ts';
import type { Review } from '../review/review.ts';
import { findPendingWork, type PendingWork } from './pending-work.ts';

/** Each review costs vendor calls, so the poll interval is a quarter of the elapsed time, within these bounds. */
const MIN_POLL_INTERVAL_MS = 1_000;
const MAX_POLL_INTERVAL_MS = 30_000;

/** A shortfall that `mayBePermanent` ends the wait once it has not changed for this long. */
const IDLE_TIMEOUT_MS = 120_000;

const isCandidateNotFound = (error: unknown) =>
  error instanceof ResponseError &&
  error.errors.some(
    ({ extensions }) => extensions?.code === 'NOT_FOUND' && extensions.argument === 'candidate',
  );

/** An unknown baseline, journey or key does not resolve itself, so it ends the wait. */
const isRetryable = (error: unknown): error is Error => isCandidateNotFound(error) || isTransientError(error);

/**
 * Polls `read` until no work is pending. After `timeoutMs`, returns the last review or throws its error.
 * Polls may be served from a cache, but the read that ends the wait always has `noCache`.
 */
export async function waitForReview(
  read: (noCache: boolean) => Promise<Review>,
  timeoutMs: number,
): Promise<Review> {
  const startedAt = performance.now();
  const idleTimeoutMs = Math.min(IDLE_TIMEOUT_MS, timeoutMs / 2);
  let lastChange = { reason: '', elapsedMs: 0 };
  let noCache = true;

  for (;;) {
    const result = await read(noCache).catch((error: unknown) => {
      if (isRetryable(error)) return error;
      throw error;
    });
    const pending: PendingWork | undefined =
      result instanceof Error ? { reason: result.message } : findPendingWork(result);
    const elapsedMs = performance.now() - startedAt;
    const hasChanged = pending?.reason !== lastChange.reason;
    const isIdle =
      pending?.mayBePermanent && !hasChanged && elapsedMs - lastChange.elapsedMs >= idleTimeoutMs;

    if (!pending || isIdle || elapsedMs >= timeoutMs) {
      if (!noCache) {
        noCache = true;
        continue;
      }
      showProgress('');
      if (result instanceof Error) throw result;
      if (pending && timeoutMs > 0)
        printError(`${isIdle ? 'Nothing more is arriving' : 'The wait is over'}. ${pending.reason}`);
      return result;
    }

    const progress = `Waiting (${Math.round(elapsedMs / 1000)} s). ${pending.reason}`;
    if (process.stderr.isTTY) showProgress(progress);
    else if (hasChanged) printError(progress);
    if (hasChanged) lastChange = { reason: pending.reason, elapsedMs };
    noCache = false;
    const intervalMs = Math.min(Math.max(elapsedMs / 4, MIN_POLL_INTERVAL_MS), MAX_POLL_INTERVAL_MS);
    await sleep(Math.min(intervalMs, timeoutMs - elapsedMs));
  }
}
