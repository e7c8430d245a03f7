import { mean, median } from 'simple-statistics';
import { findOnsetMs } from './onset.ts';
import { sumBy, type TrafficCell } from './traffic.ts';
import { HOUR_MS, type ReviewWindow } from './window.ts';

const MISSING_RATIO = 0.25;
/** Below this usual count, a quarter of it arises by chance. */
const MIN_USUAL_COUNT = 20;
/** How many earlier days make a count usual, if the reference is that long. */
const MIN_EARLIER_DAYS = 3;
const WEEKEND_DAYS = [0, 6];

export interface MissingResults {
  readonly sinceMs: number;
  /** What the hours of the current range usually bring. */
  readonly usualCount: number;
  /** `usualCount` minus the current count. */
  readonly affectedCount: number;
}

type TimedCount = Pick<TrafficCell, 'timeMs' | 'count'>;

/** In hours since the start of the reference. */
interface HourRange {
  readonly start: number;
  readonly length: number;
}

/** The counts of one criterion by hour of the window, of which those before `endHour` define what is usual. */
class Volume {
  readonly #counts: readonly number[];
  readonly #window: ReviewWindow;
  readonly #firstHour: number;
  readonly #endHour: number;

  constructor(counts: readonly number[], window: ReviewWindow, endHour: number) {
    this.#counts = counts;
    this.#window = window;
    this.#endHour = endHour;
    this.#firstHour = Math.floor(counts.findIndex(Boolean) / 24) * 24;
  }

  getCount({ start, length }: HourRange): number {
    return sumBy(this.#counts.slice(start, start + length), (count) => count);
  }

  /** The counts of the same hours as `range`, every `stepDays` days back. */
  listEarlierCounts({ start, length }: HourRange, stepDays: number): number[] {
    const counts: number[] = [];
    for (let earlier = start - 24 * stepDays; earlier >= this.#firstHour; earlier -= 24 * stepDays) {
      if (earlier + length <= this.#endHour) counts.push(this.getCount({ start: earlier, length }));
    }
    return counts;
  }

  /** The median of the earlier days, or the mean of the same weekday if that is lower. */
  getUsualCount(range: HourRange): number {
    const [daily, weekly] = [this.listEarlierCounts(range, 1), this.listEarlierCounts(range, 7)];
    const availableDays = this.#window.currentPeriod - Math.ceil(range.length / 24) + 1;
    if (daily.length < Math.min(MIN_EARLIER_DAYS, availableDays)) return 0;
    return Math.min(median(daily), weekly.length > 0 ? mean(weekly) : Infinity);
  }

  /** With no earlier weekend to compare with, only a weekend with no result at all is low. */
  isLow(range: HourRange): boolean {
    const count = this.getCount(range);
    if (count === 0) return true;
    const middle = new Date(this.#window.referenceStartMs + (range.start + range.length / 2) * HOUR_MS);
    if (WEEKEND_DAYS.includes(middle.getUTCDay()) && this.listEarlierCounts(range, 7).length === 0)
      return false;
    return count < MISSING_RATIO * this.getUsualCount(range);
  }
}

/** A judge that records results with neither a verdict nor a score is silent too, unless it never gave one. */
function selectJudgedCounts(cells: readonly TrafficCell[], window: ReviewWindow): readonly TimedCount[] {
  const judged = cells.map(({ timeMs, count, pass, scores }) => ({
    timeMs,
    count: pass === null ? (scores?.count ?? 0) : count,
  }));
  return judged.some(({ timeMs, count }) => count > 0 && timeMs < window.startMs) ? judged : cells;
}

/** Finds the longest run of low periods that ends with the current one, compared with the days before the run. */
export function findMissingResults(
  allCells: readonly TrafficCell[],
  window: ReviewWindow,
): MissingResults | undefined {
  const cells = selectJudgedCounts(allCells, window);
  const currentRange = { start: 24 * window.currentPeriod, length: window.hours };
  const counts = new Array<number>(currentRange.start + currentRange.length).fill(0);
  for (const { timeMs, count } of cells) {
    const hour = window.getHourIndex(timeMs);
    counts[hour] = (counts[hour] ?? 0) + count;
  }
  const days = Array.from({ length: window.currentPeriod }, (_, day) => ({ start: 24 * day, length: 24 }));

  for (let onset = 1; onset <= window.currentPeriod; onset++) {
    const volume = new Volume(counts, window, 24 * onset);
    const run = [currentRange, ...days.slice(onset)];
    if (!run.every((range) => volume.isLow(range))) continue;
    if (sumBy(run, (range) => volume.getUsualCount(range)) < MIN_USUAL_COUNT) continue;
    const sinceMs = findSinceMs(cells, window, volume, 24 * (onset - 1));
    const usualCount = Math.round(volume.getUsualCount(currentRange));
    return { sinceMs, usualCount, affectedCount: usualCount - volume.getCount(currentRange) };
  }
  return undefined;
}

function findSinceMs(
  cells: readonly TimedCount[],
  window: ReviewWindow,
  volume: Volume,
  fromHour: number,
): number {
  const toTimeMs = (hour: number) => window.referenceStartMs + hour * HOUR_MS;
  const expected = Array.from({ length: window.getHourIndex(window.endMs) - fromHour }, (_, offset) => {
    const start = fromHour + offset;
    const usualCount = volume.getUsualCount({ start, length: 1 });
    return [toTimeMs(start), 2 * MISSING_RATIO * usualCount + Number.EPSILON] as const;
  });
  const observed = cells
    .filter(({ timeMs }) => timeMs >= toTimeMs(fromHour))
    .map(({ timeMs, count }) => [timeMs, -count] as const);
  return findOnsetMs([...expected, ...observed]) ?? window.startMs;
}
