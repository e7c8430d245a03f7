import { createRequire } from 'node:module';

// Its CommonJS build is ready at once, whereas its ES module must be awaited.
const { erfc, lgam, ndtri, stdtr } = createRequire(import.meta.url)('cephes') as Record<
  'erfc' | 'lgam' | 'ndtri' | 'stdtr',
  (...parameters: number[]) => number
>;

/** Beyond this, the tail is too small for a float, and cephes throws instead of returning 0. */
const MAX_CHI_SQUARE = 1400;

const computeLogBinomial = (n: number, k: number) => lgam(n + 1) - lgam(k + 1) - lgam(n - k + 1);

/** Returns the probability of each count of successes among `drawn` items, from `size` that include `successes`. */
export function createHypergeometricPmf(
  size: number,
  successes: number,
  drawn: number,
): (count: number) => number {
  const failures = size - successes;
  const logTotal = computeLogBinomial(size, drawn);
  return (count) =>
    count < Math.max(0, drawn - failures) || count > Math.min(drawn, successes)
      ? 0
      : Math.exp(
          computeLogBinomial(successes, count) + computeLogBinomial(failures, drawn - count) - logTotal,
        );
}

/** The upper tail for one degree of freedom. One minus the CDF would round small values to 0. */
export function computeChiSquareTail(statistic: number): number {
  return statistic > MAX_CHI_SQUARE ? 0 : erfc(Math.sqrt(statistic / 2));
}

/** The upper tail of Student's t distribution. `degreesOfFreedom` must be a positive integer. */
export const computeStudentTail = (statistic: number, degreesOfFreedom: number) =>
  stdtr(degreesOfFreedom, -statistic);

/** The upper tail of the standard normal distribution. */
export function computeNormalTail(zScore: number): number {
  const tail = computeChiSquareTail(zScore ** 2) / 2;
  return zScore > 0 ? tail : 1 - tail;
}

/** The inverse of the standard normal CDF. `probability` must be below 1. */
export const computeNormalQuantile = (probability: number) => ndtri(Math.max(probability, 1e-300));
