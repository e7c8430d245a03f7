const WINDOW_MS = 1_000;
/** At this rate timers are too coarse to space calls, so the rate counts as unlimited. */
const MAX_CALLS_PER_SECOND = 1_000;
/** Allows for network jitter, which makes calls arrive in bursts. */
const SAFETY_FACTOR = 0.9;
/** Fewer 429 responses than this are treated as transient, and left to retries. */
const MIN_REJECTED = { calls: 2, ratio: 0.1 };
const DOUBLING_MS = { min: 4_000, max: 60_000 };

export interface Attempt {
  readonly sentAt: number;
  isRejected: boolean;
}

/**
 * Estimates how many calls per second a vendor accepts from one key, since neither vendor publishes it.
 *
 * The rate is unlimited until the vendor returns 429. It then drops to just under the number of calls
 * accepted in the preceding second, and grows along a cubic curve, as in TCP CUBIC, so it recovers soon
 * after a limit is lifted. Each time it reaches the same limit again, its doubling time doubles.
 */
export class RateEstimator {
  #attempts: Attempt[] = [];
  #trimAtLength = 64;
  #baseRate = Infinity;
  #doublingMs = DOUBLING_MS.min;
  #decreasedAt = 0;
  #lastRejectedSentAt = 0;

  get callsPerSecond(): number {
    if (this.#baseRate === Infinity) return Infinity;
    const rate = this.#baseRate * 2 ** (((Date.now() - this.#decreasedAt) / this.#doublingMs) ** 3);
    return rate < MAX_CALLS_PER_SECOND ? rate : Infinity;
  }

  recordSent(): Attempt {
    const attempt = { sentAt: Date.now(), isRejected: false };
    if (this.#attempts.push(attempt) >= this.#trimAtLength) {
      // A 429 arrives some time after its call was sent, so more than one window is retained.
      this.#attempts = this.#attempts.filter(({ sentAt }) => sentAt > attempt.sentAt - 3 * WINDOW_MS);
      this.#trimAtLength = 64 + 2 * this.#attempts.length;
    }
    return attempt;
  }

  recordRejected(attempt: Attempt): void {
    attempt.isRejected = true;
    const isNewOverrun = attempt.sentAt > this.#lastRejectedSentAt + WINDOW_MS;
    const end = (this.#lastRejectedSentAt = Math.max(this.#lastRejectedSentAt, attempt.sentAt));
    const recent = this.#attempts.filter(({ sentAt }) => sentAt > end - WINDOW_MS && sentAt <= end);
    const rejectedCount = recent.filter(({ isRejected }) => isRejected).length;

    const rate = this.callsPerSecond;
    if (rate === Infinity && rejectedCount < Math.max(MIN_REJECTED.calls, MIN_REJECTED.ratio * recent.length))
      return;

    const acceptedCount = Math.max(1, recent.length - rejectedCount);
    const isSameLimit = rate !== Infinity && acceptedCount >= this.#baseRate;
    if (!isSameLimit) this.#doublingMs = DOUBLING_MS.min;
    else if (isNewOverrun) this.#doublingMs = Math.min(2 * this.#doublingMs, DOUBLING_MS.max);
    this.#baseRate = SAFETY_FACTOR * acceptedCount;
    this.#decreasedAt = Date.now();
  }
}
