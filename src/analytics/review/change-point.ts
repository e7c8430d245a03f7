import { computeNormalTail } from '../probability.ts';
import { testDecrease, toPValue } from './exact-test.ts';
import {
  compareLevels,
  computeLevels,
  correctForDispersion,
  estimateNoiseVariance,
  getMeanLevel,
  scoreRamp,
  sumVariances,
  type Level,
} from './levels.ts';
import { countAt, listAges, sumAt, type Series } from './series.ts';

/** The best evidence that the newest release of a series is worse than earlier ones. It need not be significant. */
export interface ChangePoint {
  /** The age of the first release that was worse. */
  readonly sinceAge: number;
  /** The releases before `sinceAge` that define the earlier level. */
  readonly referenceAges: readonly number[];
  /** The releases of significant regressions that have ended. */
  readonly excludedAges: readonly number[];
  /** The stratified mean of the releases since the change, minus that of the reference. */
  readonly difference: number;
  /** Corrected for the search and for `dispersion`. */
  readonly pValue: number;
  /** The ratio of a release's variance to its sampling variance. At least 1. */
  readonly dispersion: number;
}

/** Rates have an exact test. Ranks use the normal approximation. */
export type SeriesKind = 'RATE' | 'RANK';

/** The p-value at which an interval of earlier releases differs from the rest. It allows for the search. */
const SEGMENT_P_VALUE = 1e-4;
/** The p-value at which one scenario was broken during an interval. */
const BROKEN_SCENARIO_P_VALUE = 0.01;
/** Below this z-score no p-value is significant, so the exact test is skipped. */
const MIN_Z_SCORE = 2;
/** Neighbouring change points are strongly correlated, so more than this many count as no further tests. */
const MAX_EFFECTIVE_TEST_COUNT = 6;
/** The gain in the squared z-score at which a gradual change explains a series better than a step. */
const RAMP_PENALTY = 4;

const getAges = (levels: readonly Level[]) => levels.map(({ age }) => age);

/** Returns the Mantel-Haenszel mean difference of `ages` from `referenceAges`. */
export function computeDifference(series: Series, ages: readonly number[], referenceAges: readonly number[]) {
  let [sum, totalWeight] = [0, 0];
  for (const { counts, sums } of series) {
    const [count, referenceCount] = [sumAt(counts, ages), sumAt(counts, referenceAges)];
    if (count === 0 || referenceCount === 0) continue;
    const weight = (count * referenceCount) / (count + referenceCount);
    sum += weight * (sumAt(sums, ages) / count - sumAt(sums, referenceAges) / referenceCount);
    totalWeight += weight;
  }
  return totalWeight > 0 ? sum / totalWeight : 0;
}

/** Searches one series. Its `Level` lists are newest first. */
class ChangePointSearch {
  readonly #series: Series;
  readonly #kind: SeriesKind;
  readonly #noiseVariance: number;
  readonly #excludedAges: number[];
  #levels: readonly Level[];

  constructor(series: Series, kind: SeriesKind, levels: readonly Level[], excludedAges: readonly number[]) {
    this.#excludedAges = [...excludedAges];
    this.#series = series;
    this.#kind = kind;
    this.#levels = levels;
    this.#noiseVariance = kind === 'RATE' ? estimateNoiseVariance(levels.slice(1)) : 0;
  }

  findChangePoint(): ChangePoint {
    while (this.#excludeEndedRegression());
    const levels = this.#levels.slice(0, this.#findLastImprovement());
    let length = findMaxIndex(1, levels.length, (end) =>
      compareLevels(levels.slice(0, end), levels.slice(end)),
    );
    if (length > 1 && this.#hasRecovered(levels.slice(1, length), levels.slice(length))) length = 1;
    const [recent, earlier] = [levels.slice(0, length), levels.slice(length)];

    // Half of the significance level goes to a change at the newest release, and half to all earlier ones.
    const testCount =
      levels.length < 3 ? 1 : length === 1 ? 2 : 2 * Math.min(levels.length - 2, MAX_EFFECTIVE_TEST_COUNT);
    const rampLength = findMaxIndex(length, levels.length, (end) => scoreRamp(levels, end));
    const isGradual = scoreRamp(levels, rampLength) ** 2 > compareLevels(recent, earlier) ** 2 + RAMP_PENALTY;
    const referenceAges = getAges(isGradual ? levels.slice(rampLength) : earlier);
    let sinceAge = levels[(isGradual ? rampLength : length) - 1]?.age ?? 0;
    // A partial fix continues the regression before it.
    while (this.#excludedAges.includes(sinceAge + 1)) sinceAge++;
    return {
      sinceAge,
      referenceAges,
      excludedAges: this.#excludedAges,
      difference: computeDifference(this.#series, getAges(recent), referenceAges),
      pValue: toPValue(this.#testWorse(recent, earlier) * testCount),
      dispersion: 1 + this.#noiseVariance * sumVariances(levels.slice(0, 1)),
    };
  }

  /** Excludes the interval that is furthest below the releases before it, if that is significant and has ended. */
  #excludeEndedRegression(): boolean {
    const levels = this.#levels;
    if (levels.length < 3) return false;
    const getScore = (start: number, end: number) =>
      compareLevels(levels.slice(start, end), levels.slice(end));
    const findStart = (end: number) => findMaxIndex(1, end, (start) => getScore(start, end));
    const end = findMaxIndex(2, levels.length, (index) => getScore(findStart(index), index));
    const start = findStart(end);
    const [later, interval, earlier] = [levels.slice(0, start), levels.slice(start, end), levels.slice(end)];
    const hasEnded = isNearer(later, earlier, interval) || this.#hasRecovered(interval, earlier);
    if (!hasEnded || this.#testWorse(interval, earlier) > SEGMENT_P_VALUE) return false;

    const remaining = computeLevels(this.#series, getAges([...later, ...earlier]));
    this.#excludedAges.push(...getAges(interval));
    // Nothing varies outside the interval, so there is no level left to compare.
    const isConstant = remaining.length < 2 || remaining[0]?.age !== levels[0]?.age;
    this.#levels = isConstant ? [...later, ...earlier] : remaining;
    return !isConstant;
  }

  /** Returns the number of releases since the last significant improvement. Older ones would hide its reversal. */
  #findLastImprovement(): number {
    const levels = this.#levels;
    if (levels.length < 3) return levels.length;
    const getScore = (start: number, end: number) =>
      compareLevels(levels.slice(end), levels.slice(start, end));
    const findStart = (end: number) => findMaxIndex(1, end, (start) => getScore(start, end));
    const end = findMaxIndex(2, levels.length, (index) => getScore(findStart(index), index));
    const isSignificant =
      this.#testWorse(levels.slice(end), levels.slice(findStart(end), end)) <= SEGMENT_P_VALUE;
    return isSignificant ? end : levels.length;
  }

  /** Whether the newest release is nearer to `earlier` than to `interval`, in total or in the scenarios that broke. */
  #hasRecovered(interval: readonly Level[], earlier: readonly Level[]): boolean {
    const newest = this.#levels.slice(0, 1);
    if (isNearer(newest, earlier, interval)) return true;
    if (this.#kind === 'RANK') return false;
    const [newestAges, intervalAges, earlierAges] = [getAges(newest), getAges(interval), getAges(earlier)];
    let [totalExcess, brokenExcess, remainingExcess] = [0, 0, 0];
    for (const stratum of this.#series) {
      const getRate = (ages: readonly number[]) => sumAt(stratum.sums, ages) / sumAt(stratum.counts, ages);
      const [excess, newestExcess] = [
        getRate(intervalAges) - getRate(earlierAges),
        getRate(newestAges) - getRate(earlierAges),
      ];
      if (Number.isNaN(excess + newestExcess)) continue;
      totalExcess += excess;
      const sides = excess >= 0.5 && {
        baseline: countAt([stratum], earlierAges),
        candidate: countAt([stratum], intervalAges),
      };
      if (!sides || testDecrease([sides]).pValue > BROKEN_SCENARIO_P_VALUE) continue;
      brokenExcess += excess;
      remainingExcess += newestExcess;
    }
    return brokenExcess > totalExcess / 2 && remainingExcess < brokenExcess / 4;
  }

  #testWorse(levels: readonly Level[], reference: readonly Level[]): number {
    const zScore = compareLevels(levels, reference);
    const [ages, referenceAges] = [getAges(levels), getAges(reference)];
    const pValue =
      this.#kind === 'RANK' || zScore < MIN_Z_SCORE
        ? computeNormalTail(zScore)
        : testDecrease(
            this.#series.map((stratum) => ({
              baseline: countAt([stratum], referenceAges),
              candidate: countAt([stratum], ages),
            })),
          ).pValue;
    const noiseVariance = this.#noiseVariance * (1 / levels.length + 1 / reference.length);
    const samplingVariance = 1 / sumVariances(levels) + 1 / sumVariances(reference);
    return correctForDispersion(pValue, 1 + noiseVariance / samplingVariance, zScore);
  }
}

/** Whether `levels` is on the side of `better`, of the midpoint between `better` and `worse`. */
const isNearer = (levels: readonly Level[], better: readonly Level[], worse: readonly Level[]) =>
  2 * getMeanLevel(levels) < getMeanLevel(better) + getMeanLevel(worse);

/** Returns the index from `start` to `end`, exclusive, with the highest score. */
function findMaxIndex(start: number, end: number, getScore: (index: number) => number): number {
  let [maxIndex, maxScore] = [start, -Infinity];
  for (let index = start; index < end; index++) {
    const score = getScore(index);
    if (score > maxScore) [maxIndex, maxScore] = [index, score];
  }
  return maxIndex;
}

export interface SearchOptions {
  readonly kind: SeriesKind;
  /** The releases of regressions that are known to have ended. */
  readonly excludedAges?: readonly number[];
}

/** Returns the change point of `series` as of the release at `newestAge`, or undefined if nothing varies there. */
export function findChangePoint(series: Series, { kind, excludedAges = [] }: SearchOptions, newestAge = 0) {
  const ages = listAges(series).filter(
    (age) => age === newestAge || (age > newestAge && !excludedAges.includes(age)),
  );
  const levels = computeLevels(series, ages);
  if (levels.length < 2 || levels[0]?.age !== newestAge) return undefined;
  return new ChangePointSearch(series, kind, levels, excludedAges).findChangePoint();
}
