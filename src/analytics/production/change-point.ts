/** Searches one series for a decrease that is still present in the current period. */
import { median, medianAbsoluteDeviation } from 'simple-statistics';
import { MIN_RATE_DECREASE, MIN_SCORE_CHANGE } from '../effect-size.ts';
import { getAdjustedMean, getSquaredDeviation, poolPeriods, type Series } from './series.ts';
import { comparePeriods, isSignificantAt, type Comparison, type TestOptions } from './significance.ts';

/** In standard deviations below the median of the reference days. */
const OUTLIER_DISTANCE = 5;
const MAD_TO_DEVIATION = 1.4826;
const DAYS_PER_WEEK = 7;

/** The periods on either side of a possible decrease. */
export interface Split {
  readonly beforePeriods: readonly number[];
  readonly afterPeriods: readonly number[];
}

export interface ChangePoint extends Split, Comparison {}

/** The probability of a false alarm that each kind of test may use. */
export interface Levels {
  /** For the current period against all reference days. */
  readonly sudden: number;
  /** For all splits within the reference together. */
  readonly lasting: number;
}

export function compareSplit(series: Series, split: Split, options: TestOptions): Comparison | undefined {
  const select = (periods: readonly number[]) => periods.flatMap((period) => series[period] ?? []);
  return comparePeriods(select(split.beforePeriods), select(split.afterPeriods), options);
}

/** Returns the significant split with the lowest p-value, if there is one. */
export function findChangePoint(
  series: Series,
  levels: Levels,
  options: TestOptions,
): ChangePoint | undefined {
  const currentPeriod = series.length - 1;
  const current = series[currentPeriod];
  if (!current?.count) return undefined;
  const periods = [...series.keys()].filter((period) => series[period]?.count);
  const outliers = findOutliers(series.slice(0, currentPeriod), options);
  const listBefore = (end: number) => periods.filter((period) => period < end && !outliers.has(period));

  const candidates: { changePoint: ChangePoint; level: number }[] = [];
  // The onset day is partly before and partly after the decrease, so a lasting split omits it from both sides.
  const onsetPeriods = periods.slice(1, -1);
  for (const onset of [currentPeriod, ...onsetPeriods]) {
    const isSudden = onset === currentPeriod;
    const afterPeriods = isSudden ? [currentPeriod] : periods.filter((period) => period > onset);
    const split = { beforePeriods: listBefore(onset), afterPeriods };
    const comparison = compareSplit(series, split, options);
    if (!comparison || !isLargeEnough(comparison, isSudden, options)) continue;
    const currentDecrease = getAdjustedMean(comparison.before) - getAdjustedMean(current);
    if (currentDecrease < comparison.decrease / 2) continue;
    const level = isSudden ? levels.sudden : levels.lasting / onsetPeriods.length;
    candidates.push({ changePoint: { ...split, ...comparison }, level });
  }
  return candidates
    .sort((a, b) => a.changePoint.pValue - b.changePoint.pValue)
    .find(({ changePoint, level }) => isSignificantAt(level, changePoint, options))?.changePoint;
}

/** Days are not independent, so a small difference between two runs of days is no evidence of a change. */
function isLargeEnough(
  { before, decrease }: Comparison,
  isSudden: boolean,
  { measure }: TestOptions,
): boolean {
  if (measure === 'score') return decrease >= MIN_SCORE_CHANGE;
  const failureRate = 1 - before.sum / before.count;
  return decrease > (isSudden ? 0 : Math.min(MIN_RATE_DECREASE, failureRate));
}

/**
 * The reference days of past incidents, which would otherwise count as normal variation and hide a new decrease.
 * A day is one only if the same weekday of another week was normal, so a weekly cycle remains in the reference.
 */
function findOutliers(reference: Series, { designEffect }: TestOptions): Set<number> {
  const means = reference.filter(({ count }) => count > 0).map(getAdjustedMean);
  if (means.length === 0) return new Set();
  const center = median(means);
  const dailyVariance = (MAD_TO_DEVIATION * medianAbsoluteDeviation(means)) ** 2;
  const totals = poolPeriods(reference);
  const unitVariance = (designEffect * getSquaredDeviation(totals)) / totals.count;
  // NaN for a day with no samples, which makes both comparisons below false.
  const distances = reference.map(
    (day) => (center - getAdjustedMean(day)) / Math.sqrt(Math.max(dailyVariance, unitVariance / day.count)),
  );
  const isNormal = (period: number) => (distances[period] ?? NaN) < OUTLIER_DISTANCE / 2;
  return new Set(
    distances.flatMap((distance, period) =>
      distance > OUTLIER_DISTANCE && [period - DAYS_PER_WEEK, period + DAYS_PER_WEEK].some(isNormal)
        ? period
        : [],
    ),
  );
}
