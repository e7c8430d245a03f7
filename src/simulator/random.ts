import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { uniformInt } from 'pure-rand/distribution/uniformInt';
import { mersenne } from 'pure-rand/generator/mersenne';

/** Random draws that repeat for the same seed. */
export class Random {
  readonly #generator;

  constructor(seed: number) {
    this.#generator = mersenne(seed);
  }

  /** Both ends are included. */
  drawInteger(min: number, max: number): number {
    return uniformInt(this.#generator, min, max);
  }

  /** To two decimals, as scores and durations are reported. */
  drawDecimal(min: number, max: number): number {
    return this.drawInteger(Math.round(min * 100), Math.round(max * 100)) / 100;
  }

  drawBoolean(probability: number): boolean {
    return uniformFloat64(this.#generator) < probability;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.drawInteger(0, choices.length - 1)] as T;
  }

  shuffle<T>(items: readonly T[]): T[] {
    const shuffledItems = [...items];
    for (let last = shuffledItems.length - 1; last > 0; last--) {
      const other = this.drawInteger(0, last);
      [shuffledItems[last], shuffledItems[other]] = [shuffledItems[other] as T, shuffledItems[last] as T];
    }
    return shuffledItems;
  }
}
