import { DAY_MS } from '../../instant.ts';

export const HOUR_MS = 3_600_000;

/**
 * The time ranges of a production review: the reference is [`referenceStartMs`, `startMs`), and the current
 * range is [`startMs`, `endMs`). Tests compare periods: one for each reference day, then the current range.
 */
export class ReviewWindow {
  readonly referenceStartMs: number;
  readonly startMs: number;
  readonly endMs: number;
  readonly hours: number;
  /** The index of the current period, which is also the number of reference days. */
  readonly currentPeriod: number;

  constructor(endMs: number, hours: number, referenceDays: number) {
    this.endMs = endMs;
    this.hours = hours;
    this.currentPeriod = referenceDays;
    this.startMs = endMs - hours * HOUR_MS;
    this.referenceStartMs = this.startMs - referenceDays * DAY_MS;
  }

  /** The number of whole hours from `referenceStartMs` to `timeMs`. */
  getHourIndex(timeMs: number): number {
    return Math.floor((timeMs - this.referenceStartMs) / HOUR_MS);
  }

  /**
   * A current range shorter than a day is compared with the same hours of each reference day, so that a daily
   * cycle is not a decrease. Returns undefined for a `timeMs` in the other hours.
   */
  findPeriod(timeMs: number): number | undefined {
    if (timeMs >= this.startMs) return this.currentPeriod;
    const hourIndex = this.getHourIndex(timeMs);
    return hourIndex % 24 < this.hours ? Math.floor(hourIndex / 24) : undefined;
  }

  getPeriodStartMs(period: number): number {
    return this.referenceStartMs + period * DAY_MS;
  }
}

export const floorToHour = (timeMs: number) => Math.floor(timeMs / HOUR_MS) * HOUR_MS;
