// Scores have the evaluator's own scale. Scaling by a power of two prevents overflow in the sum, without rounding.
const SCALE = 2 ** -64;

/** Null if there is no value. An error represents a value that failed to decode, and any statistic computed from it. */
export type Statistic = number | null | Error;

/**
 * A running mean that is the same to the last bit in whatever order its values arrive.
 * The sum is stored exactly, as a few partial sums whose bits do not overlap (Shewchuk's method).
 */
export class Mean<Failure extends Error = never> {
  /** Smallest first. */
  readonly #partials: number[] = [];
  #partialCount = 0;
  #weight = 0;
  #min = Infinity;
  #max = -Infinity;
  #error: Failure | undefined;

  /** A weight is a count. A missing value is omitted. */
  add(value: number | null | Failure, weight = 1): void {
    if (typeof value === 'object' && value) this.#error = value;
    if (typeof value !== 'number' || !Number.isFinite(value) || weight === 0) return;
    this.#weight += weight;
    this.#min = Math.min(this.#min, value);
    this.#max = Math.max(this.#max, value);
    this.#accumulate(value * SCALE * weight);
  }

  getValue(): number | null | Failure {
    if (this.#error) return this.#error;
    if (this.#weight === 0) return null;
    // Division rounds, and the mean of three times 0.7 should still be 0.7.
    return Math.min(Math.max(this.#computeRoundedSum() / this.#weight / SCALE, this.#min), this.#max);
  }

  #accumulate(term: number): void {
    let partialCount = 0;
    for (let i = 0; i < this.#partialCount; i++) {
      const partial = this.#partials[i] ?? 0;
      const lost = computeRoundingError(term, partial);
      if (lost !== 0) this.#partials[partialCount++] = lost;
      term += partial;
    }
    this.#partials[partialCount] = term;
    this.#partialCount = partialCount + 1;
  }

  /** The partials depend on the order of arrival; the float nearest their total does not. */
  #computeRoundedSum(): number {
    let sum = 0;
    let lost = 0;
    let next = this.#partialCount - 1;
    while (next >= 0 && lost === 0) {
      const partial = this.#partials[next--] ?? 0;
      lost = computeRoundingError(sum, partial);
      sum += partial;
    }
    // The remaining partials break an apparent tie between two floats.
    const neighbour = sum + 2 * lost;
    const wasTie = neighbour - sum === 2 * lost;
    return wasTie && Math.sign(this.#partials[next] ?? 0) === Math.sign(lost) ? neighbour : sum;
  }
}

/** Returns the exact rounding error of `a + b` (Knuth's two-sum). */
function computeRoundingError(a: number, b: number): number {
  const sum = a + b;
  const keptOfB = sum - a;
  return a - (sum - keptOfB) + (b - keptOfB);
}
