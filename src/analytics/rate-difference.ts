import { computeWilsonInterval, Z_95, type Interval } from './interval.ts';
import { countDecided, type VerdictCounts } from './pass-rate.ts';

/** One path's verdicts before and after a change. The statistics need a verdict on each side. */
export interface Sides {
  baseline: VerdictCounts;
  candidate: VerdictCounts;
}

/** The candidate's pass rate minus the baseline's, with its 95% interval. */
export interface RateDifference extends Interval {
  difference: number;
}

const BOUND_TOLERANCE = 1e-12;

/** Newcombe's interval, which combines the Wilson intervals of the two sides. */
export function computeRateDifference({ baseline, candidate }: Sides): RateDifference {
  const before = computeRateMargins(baseline);
  const after = computeRateMargins(candidate);
  const difference = after.rate - before.rate;
  return {
    difference,
    lower: difference - Math.hypot(after.below, before.above),
    upper: difference + Math.hypot(after.above, before.below),
  };
}

function computeRateMargins(counts: VerdictCounts) {
  const rate = counts.passed / countDecided(counts);
  const { lower, upper } = computeWilsonInterval(counts.passed, counts.failed);
  return { rate, below: rate - lower, above: upper - rate };
}

/**
 * The Mantel-Haenszel difference over one or more strata, with Miettinen and Nurminen's score interval.
 * An interval from the observed variance would have no width when every test case passes.
 */
export function computeStratifiedDifference(strata: readonly Sides[]): RateDifference {
  const swapped = strata.map(({ baseline, candidate }) => ({ baseline: candidate, candidate: baseline }));
  return {
    difference: computeWeightedDifference(strata),
    lower: computeScoreLowerBound(strata),
    upper: -computeScoreLowerBound(swapped),
  };
}

function getWeight({ baseline, candidate }: Sides): number {
  return (
    (countDecided(baseline) * countDecided(candidate)) / (countDecided(baseline) + countDecided(candidate))
  );
}

function computeWeightedDifference(strata: readonly Sides[]): number {
  let [sum, totalWeight] = [0, 0];
  for (const stratum of strata) {
    const { baseline, candidate } = stratum;
    const weight = getWeight(stratum);
    sum += weight * (candidate.passed / countDecided(candidate) - baseline.passed / countDecided(baseline));
    totalWeight += weight;
  }
  return sum / totalWeight;
}

/** Bisects for the lowest true difference that the score test would not reject. */
function computeScoreLowerBound(strata: readonly Sides[]): number {
  const observed = computeWeightedDifference(strata);
  let [rejected, accepted] = [-1, observed];
  while (accepted - rejected > BOUND_TOLERANCE) {
    const hypothesis = (rejected + accepted) / 2;
    if (observed - hypothesis > Z_95 * computeStandardError(strata, hypothesis)) rejected = hypothesis;
    else accepted = hypothesis;
  }
  return rejected;
}

/** Returns the standard error of the weighted difference, if the true difference is `hypothesis` in every stratum. */
function computeStandardError(strata: readonly Sides[], hypothesis: number): number {
  let [sum, totalWeight] = [0, 0];
  for (const stratum of strata) {
    const baselineSize = countDecided(stratum.baseline);
    const candidateSize = countDecided(stratum.candidate);
    const size = baselineSize + candidateSize;
    const before = estimateBaselineRate(stratum, hypothesis);
    const after = before + hypothesis;
    const variance = (before * (1 - before)) / baselineSize + (after * (1 - after)) / candidateSize;
    const weight = getWeight(stratum);
    sum += (weight ** 2 * variance * size) / (size - 1);
    totalWeight += weight;
  }
  return Math.sqrt(sum) / totalWeight;
}

/** The maximum-likelihood rate given the difference: the middle root of x³ + bx² + cx + d, by Viète's formula. */
function estimateBaselineRate({ baseline, candidate }: Sides, difference: number): number {
  const baselineSize = countDecided(baseline);
  const size = baselineSize + countDecided(candidate);
  const passed = baseline.passed + candidate.passed;
  const b = ((size + baselineSize) * difference - size - passed) / size;
  const c = ((baselineSize * difference - size - 2 * baseline.passed) * difference + passed) / size;
  const d = (baseline.passed * difference * (1 - difference)) / size;

  // Where roots coincide, rounding can push each of these just outside its domain.
  const radius = Math.sqrt(Math.max((b * b) / 9 - c / 3, 0));
  const offset = (b * b * b) / 27 - (b * c) / 6 + d / 2;
  const sine = radius === 0 ? 0 : clamp(offset / (radius * radius * radius), -1, 1);
  const root = 2 * radius * Math.sin(Math.asin(sine) / 3) - b / 3;
  return clamp(root, Math.max(0, -difference), Math.min(1, 1 - difference));
}

function clamp(value: number, min: number, max: number): number {
  return Math.min(Math.max(value, min), max);
}
