/**
 * Tests whether the mean of some periods is below that of earlier ones. A decrease must pass two tests: a t-test
 * whose unit is the period, which accounts for day-to-day variation, and a test whose unit is the result, which
 * stays valid for few results and for rates near 100%.
 */
import { computeStudentTail } from '../probability.ts';
import { testDecrease } from '../review/exact-test.ts';
import type { Measure } from './samples.ts';
import {
  getAdjustedMean,
  getSquaredDeviation,
  poolPeriods,
  type PeriodTotals,
  type Series,
} from './series.ts';
import { sumBy } from './traffic.ts';

/** With fewer degrees of freedom, the estimated day-to-day variation is too uncertain to use alone. */
const MIN_DEGREES_OF_FREEDOM = 5;
/** The day-to-day standard deviation that is then added to the estimate, and the confidence in their sum. */
const ASSUMED_VARIATION = { deviation: 0.03, degreesOfFreedom: 30 };
const MIN_SCORE_COUNT = 10;
/** Keeps the variance of a rate of 100% above 0. */
const VARIANCE_OFFSET = 0.01;
/** The correction for skew matters near the critical value. Unbounded, it would hide the largest decreases. */
const MAX_SKEW_RATIO = 2;

export interface TestOptions {
  readonly measure: Measure;
  /** How many results carry the information of one independent result. Above 1 when sessions fail as a whole. */
  readonly designEffect: number;
  /** `MixModel.relativeVariance`. */
  readonly mixVariance: number;
}

export interface Comparison {
  readonly before: PeriodTotals;
  readonly after: PeriodTotals;
  /** The adjusted mean before, minus the adjusted mean after. */
  readonly decrease: number;
  /** The variance of `decrease` from sampling alone. */
  readonly samplingVariance: number;
  /** The one-sided p-value of the t-test. */
  readonly pValue: number;
}

/** Returns undefined if `beforePeriods` or `afterPeriods` has no samples. */
export function comparePeriods(
  beforePeriods: Series,
  afterPeriods: Series,
  { designEffect, mixVariance }: TestOptions,
): Comparison | undefined {
  const [before, after] = [poolPeriods(beforePeriods), poolPeriods(afterPeriods)];
  if (before.count === 0 || after.count === 0) return undefined;
  const sides = [beforePeriods, afterPeriods].map((periods) => periods.filter(({ count }) => count > 0));
  const decrease = getAdjustedMean(before) - getAdjustedMean(after);
  const unitVariance =
    (designEffect * (getSquaredDeviation(before) + getSquaredDeviation(after))) /
    (before.count + after.count);
  const samplingVariance = sumBy(
    [before, after],
    (side) => Math.max(unitVariance, (designEffect * getSquaredDeviation(side)) / side.count) / side.count,
  );

  const { dailyVariance, degreesOfFreedom } = estimateDailyVariance(sides, unitVariance);
  // A rate varies more the nearer it is to 50%, whether a harder mix or a bad day takes it there.
  const expectedMean = getExpectedMean(before, after);
  const mixRatio = Math.max(1, getRateVariance(expectedMean) / getRateVariance(before.sum / before.count));
  const skewRatio = Math.max(1, getRateVariance(expectedMean - decrease / 2) / getRateVariance(expectedMean));
  const variance =
    unitVariance * (1 / before.count + 1 / after.count + mixVariance) +
    dailyVariance * Math.min(skewRatio, MAX_SKEW_RATIO);
  const statistic = decrease / (Math.sqrt(variance) * mixRatio);
  const pValue = statistic > 0 ? computeStudentTail(statistic, degreesOfFreedom) : 1;
  return { before, after, decrease, samplingVariance, pValue };
}

const clampRate = (rate: number) => Math.min(Math.max(rate, 0), 1);

const getRateVariance = (rate: number) => rate * (1 - rate) + VARIANCE_OFFSET;

/** The mean that `after` would have with its own traffic mix and the quality of `before`. */
const getExpectedMean = (before: PeriodTotals, after: PeriodTotals) =>
  clampRate(getAdjustedMean(before) + after.effectSum / after.count);

/**
 * What variation between periods adds to the variance of the difference between two `sides`, with the day as
 * a random effect (DerSimonian and Laird).
 */
function estimateDailyVariance(sides: readonly Series[], unitVariance: number) {
  let [squaredResiduals, effectiveCount, concentration, degreesOfFreedom] = [0, 0, 0, 0];
  for (const periods of sides) {
    const totals = poolPeriods(periods);
    const mean = getAdjustedMean(totals);
    const squaredCounts = sumBy(periods, ({ count }) => count ** 2);
    squaredResiduals += sumBy(periods, (period) => period.count * (getAdjustedMean(period) - mean) ** 2);
    effectiveCount += totals.count - squaredCounts / totals.count;
    concentration += squaredCounts / totals.count ** 2;
    degreesOfFreedom += periods.length - 1;
  }
  const excess = Math.max(0, squaredResiduals - degreesOfFreedom * unitVariance);
  const dailyVariance = degreesOfFreedom === 0 ? 0 : (excess * concentration) / effectiveCount;
  if (degreesOfFreedom >= MIN_DEGREES_OF_FREEDOM) return { dailyVariance, degreesOfFreedom };
  return {
    dailyVariance: dailyVariance + concentration * ASSUMED_VARIATION.deviation ** 2,
    degreesOfFreedom: ASSUMED_VARIATION.degreesOfFreedom,
  };
}

/** Whether both tests reject "no decrease" at `level`. The second is costly, so it runs only if the first does. */
export function isSignificantAt(level: number, comparison: Comparison, options: TestOptions): boolean {
  const testResults = options.measure === 'passRate' ? testVerdicts : testScores;
  return comparison.pValue <= level && testResults(comparison, options.designEffect) <= level;
}

/** The release review's exact test, with the counts divided by `designEffect` (Rao and Scott). */
function testVerdicts({ before, after }: Comparison, designEffect: number): number {
  const toCounts = (count: number, rate: number) => ({
    passed: Math.round((count * rate) / designEffect),
    failed: Math.round((count * (1 - rate)) / designEffect),
  });
  const baseline = toCounts(before.count, getExpectedMean(before, after));
  return testDecrease([{ baseline, candidate: toCounts(after.count, after.sum / after.count) }]).pValue;
}

/** Welch's test, with the degrees of freedom of the smaller side. */
function testScores({ before, after, decrease }: Comparison, designEffect: number): number {
  const minCount = Math.floor(Math.min(before.count, after.count) / designEffect);
  if (minCount < MIN_SCORE_COUNT) return 1;
  const variance = sumBy(
    [before, after],
    (side) => getSquaredDeviation(side) / (side.count * (side.count - 1)),
  );
  return computeStudentTail(decrease / Math.sqrt(designEffect * variance), minCount - 1);
}
