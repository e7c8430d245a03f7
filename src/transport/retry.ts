import pRetry from 'p-retry';
import type { Metrics } from '../telemetry/metrics.ts';
import type { Call, Deadline, Send } from './call.ts';
import { VendorCallError } from './errors.ts';

export const MAX_ATTEMPTS = 3;

export const isRetryable = (error: unknown) => error instanceof VendorCallError && error.isRetryable;

/** Retries with jittered backoff. Every call is a read, including the POST search, so all are idempotent. */
export function withRetries(metrics: Metrics, send: Send): Send {
  function retry(call: Call, deadline: Deadline, firstError: unknown) {
    function sendAttempt(attemptNumber: number) {
      if (attemptNumber === 1) throw firstError;
      metrics.retries.inc({ vendor: call.account.vendor });
      return send(call, deadline);
    }
    return pRetry(sendAttempt, {
      retries: MAX_ATTEMPTS - 1,
      minTimeout: 100,
      randomize: true,
      shouldRetry: ({ error }) => isRetryable(error),
      signal: call.controller.signal,
    });
  }

  // Most calls succeed on the first attempt, so p-retry is set up only after a failure.
  return (call, deadline) => send(call, deadline).catch((error: unknown) => retry(call, deadline, error));
}
