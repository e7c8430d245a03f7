import type { Stratum } from './mix-model.ts';
import type { Moments } from './traffic.ts';

/** The samples of one period, or of several together. */
export interface PeriodTotals extends Moments {
  /** The part of `sum` that the traffic mix explains. */
  effectSum: number;
}

/** Indexed by period. The last item is the current period. */
export type Series = readonly PeriodTotals[];

const createTotals = (): PeriodTotals => ({ count: 0, sum: 0, squareSum: 0, effectSum: 0 });

export function toSeries(strata: readonly Stratum[], periodCount: number): Series {
  const series = Array.from({ length: periodCount }, createTotals);
  for (const { period, count, sum, squareSum, effect } of strata) {
    addTotals(series[period] ?? createTotals(), { count, sum, squareSum, effectSum: count * effect });
  }
  return series;
}

function addTotals(totals: PeriodTotals, other: PeriodTotals, sign = 1): PeriodTotals {
  totals.count += sign * other.count;
  totals.sum += sign * other.sum;
  totals.squareSum += sign * other.squareSum;
  totals.effectSum += sign * other.effectSum;
  return totals;
}

export const poolPeriods = (periods: Series) =>
  periods.reduce((totals, period) => addTotals(totals, period), createTotals());

export const subtractSeries = (minuend: Series, subtrahend: Series): Series =>
  minuend.map((totals, period) => addTotals({ ...totals }, subtrahend[period] ?? createTotals(), -1));

/** The mean after removing the effect of the traffic mix. NaN for no samples. */
export const getAdjustedMean = ({ count, sum, effectSum }: PeriodTotals) => (sum - effectSum) / count;

/** The sum of squared deviations of the samples from their mean. */
export const getSquaredDeviation = ({ count, sum, squareSum }: Moments) =>
  Math.max(0, squareSum - sum ** 2 / count);
