/**
 * Reduces a series to one score statistic for each release, so that searching the history does not depend on the
 * number of scenarios. For balanced strata, `compareLevels` is the Cochran-Mantel-Haenszel z-score.
 */
import { computeNormalQuantile, computeStudentTail } from '../probability.ts';
import { MIN_P_VALUE } from './exact-test.ts';
import { sumAt, type Series } from './series.ts';

export interface Level {
  readonly age: number;
  /** The observed sum minus the sum that the strata's own means predict. */
  readonly residual: number;
  /** The sampling variance of `residual`. */
  readonly variance: number;
}

/** Returns the levels of the releases at `ages`, except those in which no stratum varies. */
export function computeLevels(series: Series, ages: readonly number[]): Level[] {
  const levels = ages.map((age) => ({ age, residual: 0, variance: 0 }));
  for (const { counts, sums, squares } of series) {
    const count = sumAt(counts, ages);
    const mean = sumAt(sums, ages) / count;
    const variance = (sumAt(squares, ages) - count * mean * mean) / (count - 1);
    if (count < 2 || variance < 1e-12) continue;
    for (const level of levels) {
      level.residual += (sums[level.age] ?? 0) - (counts[level.age] ?? 0) * mean;
      level.variance += (counts[level.age] ?? 0) * variance;
    }
  }
  return levels.filter(({ variance }) => variance > 0);
}

export const sumVariances = (levels: readonly Level[]) =>
  levels.reduce((sum, { variance }) => sum + variance, 0);

/** For a failure series, this approximates the log odds of a failure relative to the strata's means. */
export const getMeanLevel = (levels: readonly Level[]) =>
  levels.reduce((sum, { residual }) => sum + residual, 0) / sumVariances(levels);

/** Returns the z-score by which `recent` is worse than `reference`. */
export const compareLevels = (recent: readonly Level[], reference: readonly Level[]) =>
  (getMeanLevel(recent) - getMeanLevel(reference)) /
  Math.sqrt(1 / sumVariances(recent) + 1 / sumVariances(reference));

/** Returns the z-score of a linear increase that begins at `levels[length - 1]` and is highest at `levels[0]`. */
export function scoreRamp(levels: readonly Level[], length: number): number {
  const getHeight = (index: number) => Math.max(length - index, 0);
  const meanHeight =
    levels.reduce((sum, { variance }, index) => sum + variance * getHeight(index), 0) / sumVariances(levels);
  let [score, information] = [0, 0];
  levels.forEach(({ residual, variance }, index) => {
    score += residual * (getHeight(index) - meanHeight);
    information += variance * (getHeight(index) - meanHeight) ** 2;
  });
  return score / Math.sqrt(information);
}

const MIN_NOISE_SAMPLE_COUNT = 5;
/** The largest squared differences are real changes, and are trimmed. */
const RETAINED_RATIO = 0.8;
/** The mean of a chi-squared variable with one degree of freedom, below its `RETAINED_RATIO` quantile. */
const TRIMMED_MEAN = 0.4377;
/** A history that alternates between working and broken must not make a broken release look normal. */
const MAX_NOISE_VARIANCE = 0.3 ** 2;

/** The approximate precision of `estimateNoiseVariance` on a full history. */
const NOISE_DEGREES_OF_FREEDOM = 10;

/** Estimates the variance of the true log odds between releases, from the successive differences of `levels`. */
export function estimateNoiseVariance(levels: readonly Level[]): number {
  if (levels.length <= MIN_NOISE_SAMPLE_COUNT) return 0;
  const squares = levels
    .slice(1)
    .map((level, index) => compareLevels([level], levels.slice(index, index + 1)) ** 2)
    .sort((a, b) => a - b)
    .slice(0, Math.round(RETAINED_RATIO * (levels.length - 1)));
  const dispersion = squares.reduce((sum, square) => sum + square) / squares.length / TRIMMED_MEAN;
  const variance = (dispersion - 1) / (sumVariances(levels) / levels.length);
  return Math.min(Math.max(variance, 0), MAX_NOISE_VARIANCE);
}

/**
 * Corrects `pValue` for a variance that is `dispersion` times the sampling variance. The excess is itself estimated,
 * so the tail is Student's, with Satterthwaite's degrees of freedom. `zScore` replaces a p-value at `MIN_P_VALUE`.
 */
export function correctForDispersion(pValue: number, dispersion: number, zScore = 0): number {
  if (dispersion <= 1 || pValue >= 0.5) return pValue;
  const statistic = Math.max(-computeNormalQuantile(pValue), pValue <= MIN_P_VALUE ? zScore : 0);
  const degreesOfFreedom = Math.min(Math.round(NOISE_DEGREES_OF_FREEDOM / (1 - 1 / dispersion) ** 2), 1000);
  return Math.max(computeStudentTail(statistic / Math.sqrt(dispersion), degreesOfFreedom), pValue);
}
