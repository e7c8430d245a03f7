import { countDecided } from '../pass-rate.ts';
import { createHypergeometricPmf } from '../probability.ts';
import type { Sides } from '../rate-difference.ts';

export interface DecreaseTest {
  pValue: number;
  /** The p-value of the most extreme table with the same margins. A small sample can never be significant. */
  minPValue: number;
}

/** A probability mass function over the integers from `minCount` upwards. */
interface Distribution {
  minCount: number;
  probabilities: Float64Array;
}

/** Less probable counts are truncated, which keeps the distributions of large runs short. */
const MIN_PROBABILITY = 1e-60;
/** Truncation could affect a p-value below this one. */
export const MIN_P_VALUE = 1e-40;

/**
 * The exact, one-sided test of whether the candidate passes less often than the baseline.
 *
 * Under the null hypothesis, the number of a stratum's passes on the candidate's side is hypergeometric. Convolving
 * the strata gives the distribution of the candidate's total, and the p-value is its lower tail. With one stratum
 * this is Fisher's test, and with one test case a side in each it is McNemar's.
 */
export function testDecrease(strata: readonly Sides[]): DecreaseTest {
  const informative = strata.filter(isInformative);
  if (informative.length === 0) return { pValue: 1, minPValue: 1 };
  return testLowerTail(
    sumStrata(informative),
    informative.reduce((sum, { candidate }) => sum + candidate.passed, 0),
  );
}

/** The exact test of whether at least `eventCount` of independent events with these `probabilities` occur. */
export function testEventCount(probabilities: readonly number[], eventCount: number): DecreaseTest {
  if (probabilities.length === 0) return { pValue: 1, minPValue: 1 };
  const nonEvents = Array.from(
    Map.groupBy(probabilities, (probability) => probability),
    ([probability, { length }]) =>
      repeatDraw({ minCount: 0, probabilities: Float64Array.of(probability, 1 - probability) }, length),
  ).reduce(convolve);
  return testLowerTail(nonEvents, probabilities.length - eventCount);
}

function testLowerTail({ minCount, probabilities }: Distribution, observedCount: number): DecreaseTest {
  const total = probabilities.reduce((sum, probability) => sum + probability);
  const tail = probabilities.reduce(
    (sum, probability, index) => (minCount + index <= observedCount ? sum + probability : sum),
    0,
  );
  return { pValue: toPValue(tail / total), minPValue: toPValue((probabilities[0] ?? 0) / total) };
}

function isInformative({ baseline, candidate }: Sides): boolean {
  const hasBothVerdicts = baseline.passed + candidate.passed > 0 && baseline.failed + candidate.failed > 0;
  return hasBothVerdicts && countDecided(baseline) > 0 && countDecided(candidate) > 0;
}

function getPassDistribution({ baseline, candidate }: Sides): Distribution {
  const drawCount = countDecided(candidate);
  const passCount = baseline.passed + candidate.passed;
  const getProbability = createHypergeometricPmf(countDecided(baseline) + drawCount, passCount, drawCount);
  const minCount = Math.max(0, passCount - countDecided(baseline));
  const length = Math.min(drawCount, passCount) - minCount + 1;
  const probabilities = new Float64Array(length).map((_, index) => getProbability(minCount + index));
  return truncateTails({ minCount, probabilities });
}

/** Most strata have one test case a side, so strata with equal margins share one computation. */
function sumStrata(strata: readonly Sides[]): Distribution {
  const groups = new Map<string, { stratum: Sides; count: number }>();
  for (const stratum of strata) {
    const { baseline, candidate } = stratum;
    const margins = `${countDecided(baseline)} ${countDecided(candidate)} ${baseline.passed + candidate.passed}`;
    groups.set(margins, { stratum, count: (groups.get(margins)?.count ?? 0) + 1 });
  }
  return [...groups.values()]
    .map(({ stratum, count }) => repeatDraw(getPassDistribution(stratum), count))
    .reduce(convolve);
}

/** Returns the distribution of the sum of `count` independent draws, by doubling. */
function repeatDraw(draw: Distribution, count: number): Distribution {
  if (count === 1) return draw;
  const half = repeatDraw(draw, count >> 1);
  const doubled = convolve(half, half);
  return count % 2 === 0 ? doubled : convolve(doubled, draw);
}

function convolve(a: Distribution, b: Distribution): Distribution {
  const probabilities = new Float64Array(a.probabilities.length + b.probabilities.length - 1);
  a.probabilities.forEach((probability, i) => {
    for (let j = 0; j < b.probabilities.length; j++) {
      probabilities[i + j] = (probabilities[i + j] ?? 0) + probability * (b.probabilities[j] ?? 0);
    }
  });
  return truncateTails({ minCount: a.minCount + b.minCount, probabilities });
}

function truncateTails({ minCount, probabilities }: Distribution): Distribution {
  const isRetained = (probability: number) => probability > MIN_PROBABILITY;
  const start = probabilities.findIndex(isRetained);
  const end = probabilities.findLastIndex(isRetained) + 1;
  return { minCount: minCount + start, probabilities: probabilities.subarray(start, end) };
}

export const toPValue = (probability: number) => Math.min(Math.max(roundPValue(probability), MIN_P_VALUE), 1);

/** An exact test can return exactly 1/20, which floating-point error must not move across the significance level. */
export function roundPValue(pValue: number): number {
  return Number(pValue.toPrecision(12));
}
