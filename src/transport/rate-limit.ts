import { LRUCache } from 'lru-cache';
import type { CircuitBreaker } from './breaker.ts';
import type { Call, ResponseHeaders, Send, ExhaustedQuota } from './call.ts';
import type { ConcurrencyLimiter } from './concurrency.ts';
import { createStatusError } from './errors.ts';
import type { Exchange } from './http.ts';
import { Throttle } from './throttle.ts';

const MINUTE_MS = 60_000;
const MAX_PAUSE_MS = 60 * MINUTE_MS;
/** After this long with only 429 responses, a 429 consumes a retry instead of being requeued. */
const ACCEPT_TIMEOUT_MS = 5_000;
/** Bounds the attempts of a call that always gets 429 while others succeed. */
const MAX_REQUEUES = 10;
/**
 * This many consecutive 429 responses mean that a burst allowance is exhausted. The burst's calls would
 * inflate the estimated rate, so sending pauses until they have left the window of `RateEstimator`.
 */
const END_OF_BURST = { rejectionCount: 5, pauseMs: 1_000 };

interface KeyState {
  readonly throttle: Throttle;
  inFlightCount: number;
  acceptedAt: number;
  consecutiveRejections: number;
}

/**
 * Converts error statuses to errors, and throttles each key to its vendor's rate limit. While the vendor
 * accepts other calls, a call that gets 429 is requeued without consuming a retry.
 */
export function withRateLimits(
  breaker: CircuitBreaker,
  runInSlot: ConcurrencyLimiter,
  exchange: Exchange,
): Send {
  const keys = new LRUCache<string, KeyState>({
    max: 1_000,
    memoMethod: () => ({
      throttle: new Throttle(),
      inFlightCount: 0,
      acceptedAt: 0,
      consecutiveRejections: 0,
    }),
  });

  /** Returns the response body, or undefined if the call must be requeued. */
  async function send(call: Call, key: KeyState, mayRequeue: boolean) {
    const { throttle } = key;
    const attempt = throttle.rateEstimator.recordSent();
    key.inFlightCount++;
    const { status, headers, body } = await exchange(call).finally(() => key.inFlightCount--);

    const exhaustedQuota = call.account.getExhaustedQuota?.(headers);
    const waitMs = Math.min(getPauseMs(status, headers, exhaustedQuota), MAX_PAUSE_MS);
    if (waitMs > 0) throttle.pause(waitMs, status >= 500 ? 'VENDOR_UNAVAILABLE' : 'VENDOR_RATE_LIMITED');
    if (status !== 429) key.acceptedAt = Date.now();
    key.consecutiveRejections = status === 429 ? key.consecutiveRejections + 1 : 0;
    if (body !== undefined) return body;

    const error = createStatusError(call, status, exhaustedQuota === 'month');
    if (status !== 429 || exhaustedQuota === 'month') throw error;
    throttle.rateEstimator.recordRejected(attempt);
    const hasAccepted = Date.now() - key.acceptedAt < ACCEPT_TIMEOUT_MS;
    if (hasAccepted && key.consecutiveRejections === END_OF_BURST.rejectionCount)
      throttle.pause(END_OF_BURST.pauseMs, 'VENDOR_RATE_LIMITED');
    // A call in flight may still succeed, since a 429 often arrives sooner than a 200.
    const isAccepting = key.inFlightCount > 0 || hasAccepted;
    if (isAccepting && throttle.isActive && mayRequeue) return undefined;
    if (breaker.isOpen(call) && !throttle.isPaused) throttle.failAll(error);
    throw error;
  }

  return async (call, deadline) => {
    const key = keys.memo(call.account.fingerprint);
    const { throttle } = key;
    for (let sentCount = 0; ;) {
      const isThrottled = throttle.isActive;
      if (isThrottled) await deadline.pauseDuring(throttle.wait(call, deadline, sentCount > 0));
      // Throttling may begin while the call waits for a slot. It then releases the slot for other keys.
      const mustQueue = () => (isThrottled ? throttle.isPaused : throttle.isActive);
      const body = await runInSlot(call, () =>
        mustQueue() ? undefined : send(call, key, sentCount++ < MAX_REQUEUES),
      );
      if (body !== undefined) return body;
    }
  };
}

/** Returns the pause that `headers` request. Dates are compared with the vendor's clock, which may be skewed. */
function getPauseMs(status: number, headers: ResponseHeaders, exhaustedQuota?: ExhaustedQuota): number {
  const getVendorNowMs = () => Date.parse(String(headers.date)) || Date.now();
  const retryAfter = status === 429 || status >= 500 ? headers['retry-after'] : undefined;
  if (typeof retryAfter === 'string') {
    const seconds = Number(retryAfter);
    const waitMs = Number.isNaN(seconds) ? Date.parse(retryAfter) - getVendorNowMs() : seconds * 1000;
    if (waitMs >= 0) return waitMs;
  }
  return exhaustedQuota === 'minute' ? MINUTE_MS - (getVendorNowMs() % MINUTE_MS) : 0;
}
