import type { ErrorCode } from '../errors.ts';
import type { Call, Deadline } from './call.ts';
import { createRetryAfterError } from './errors.ts';
import { RateEstimator } from './rate-estimator.ts';

/** A call that would queue for longer fails immediately. */
const MAX_QUEUE_MS = 60_000;
/** A timer that fires this late does not delay the calls behind it. */
const TIMER_SLACK_MS = 20;

interface Waiter {
  readonly call: Call;
  readonly deadline: Deadline;
  settle(error?: Error): void;
}

/** Queues one key's calls during a pause that the vendor requested, and releases them at the estimated rate. */
export class Throttle {
  readonly rateEstimator = new RateEstimator();
  #pause: { until: number; code: ErrorCode } = { until: 0, code: 'VENDOR_RATE_LIMITED' };
  readonly #queue: Waiter[] = [];
  #releasedAt = 0;
  #timer: NodeJS.Timeout | undefined;

  get isPaused(): boolean {
    return this.#pause.until > Date.now();
  }

  get isActive(): boolean {
    return this.isPaused || this.rateEstimator.callsPerSecond !== Infinity;
  }

  pause(durationMs: number, code: ErrorCode): void {
    const until = Date.now() + durationMs;
    if (until <= this.#pause.until) return;
    this.#pause = { until, code };
    for (const waiter of [...this.#queue]) this.#failIfPauseIsTooLong(waiter);
  }

  /** Resolves when `call` may be sent. A requeued call goes to the front of the queue. */
  wait(call: Call, deadline: Deadline, isRequeued: boolean): Promise<void> {
    const { signal } = call.controller;
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const queueMs = (1000 * this.#queue.length) / this.rateEstimator.callsPerSecond;
      if (!isRequeued && queueMs > MAX_QUEUE_MS)
        throw createRetryAfterError(call, queueMs, 'VENDOR_RATE_LIMITED');

      const onAbort = () => waiter.settle(signal.reason as Error);
      const waiter: Waiter = {
        call,
        deadline,
        settle: (error) => {
          signal.removeEventListener('abort', onAbort);
          this.#queue.splice(this.#queue.indexOf(waiter), 1);
          if (this.#queue.length === 0) clearTimeout(this.#timer);
          if (error) reject(error);
          else resolve();
        },
      };
      signal.addEventListener('abort', onAbort);
      this.#queue[isRequeued ? 'unshift' : 'push'](waiter);
      this.#failIfPauseIsTooLong(waiter);
      this.#release();
    });
  }

  failAll(error: Error): void {
    for (const waiter of [...this.#queue]) waiter.settle(error);
  }

  #failIfPauseIsTooLong({ call, deadline, settle }: Waiter) {
    const waitMs = this.#pause.until - Date.now();
    const maxWaitMs = Math.max(deadline.remainingMs, call.waitsForQuota ? MAX_QUEUE_MS + 1 : 0);
    if (this.isPaused && waitMs >= maxWaitMs) settle(createRetryAfterError(call, waitMs, this.#pause.code));
  }

  #release() {
    clearTimeout(this.#timer);
    for (let [next] = this.#queue; next; [next] = this.#queue) {
      const dueAt = Math.max(this.#pause.until, this.#releasedAt + 1000 / this.rateEstimator.callsPerSecond);
      const delayMs = dueAt - Date.now();
      if (delayMs > 0) {
        this.#timer = setTimeout(() => this.#release(), delayMs);
        return;
      }
      this.#releasedAt = Math.max(dueAt, Date.now() - TIMER_SLACK_MS);
      next.settle();
    }
  }
}
