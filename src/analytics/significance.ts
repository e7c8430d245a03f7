import { computeChiSquareTail, createHypergeometricPmf } from './probability.ts';
import { countDecided } from './pass-rate.ts';
import type { Sides } from './rate-difference.ts';

/** Tables that are equally likely must count as such, though their computed probabilities differ by rounding. */
const TIE_TOLERANCE = 1e-7;

/** Fisher's exact test, two-sided: the probability of a table no likelier than this one, given its margins. */
export function computeFisherPValue({ baseline, candidate }: Sides): number {
  const drawn = countDecided(candidate);
  const size = countDecided(baseline) + drawn;
  const passed = baseline.passed + candidate.passed;
  const getProbability = createHypergeometricPmf(size, passed, drawn);
  const threshold = getProbability(candidate.passed) * (1 + TIE_TOLERANCE);
  const mode = Math.floor(((drawn + 1) * (passed + 1)) / (size + 2));

  let [extreme, total] = [0, 0];
  // Probabilities decrease away from the mode, so each tail can stop once they no longer change the sum.
  for (const step of [-1, 1]) {
    for (let count = step < 0 ? mode : mode + 1; ; count += step) {
      const probability = getProbability(count);
      if (probability <= extreme * Number.EPSILON) break;
      if (probability <= threshold) extreme += probability;
      total += probability;
    }
  }
  // The total is 1 except for a relative error common to all terms, which the division cancels.
  return extreme / total;
}

/** The Cochran-Mantel-Haenszel test with continuity correction. 1 when no stratum has both verdicts. */
export function computeCmhPValue(strata: readonly Sides[]): number {
  let [excess, variance] = [0, 0];
  for (const { baseline, candidate } of strata) {
    const passed = baseline.passed + candidate.passed;
    const failed = baseline.failed + candidate.failed;
    const size = passed + failed;
    excess += (candidate.passed * baseline.failed - baseline.passed * candidate.failed) / size;
    variance +=
      (countDecided(baseline) * countDecided(candidate) * (passed * failed)) / (size * size * (size - 1));
  }
  const corrected = Math.abs(excess) - 0.5;
  return corrected <= 0 ? 1 : computeChiSquareTail(corrected ** 2 / variance);
}

const sortEntries = (pValues: readonly number[]) => [...pValues.entries()].sort(([, a], [, b]) => a - b);

/** Holm's adjustment, which bounds the family-wise error rate. Preserves the input order. */
export function adjustByHolm(pValues: readonly number[]): number[] {
  const adjusted = [...pValues];
  let floor = 0;
  for (const [rank, [index, pValue]] of sortEntries(pValues).entries()) {
    adjusted[index] = floor = Math.min(1, Math.max(floor, pValue * (pValues.length - rank)));
  }
  return adjusted;
}

/** Benjamini and Hochberg's adjustment, which bounds the false discovery rate. Preserves the input order. */
export function adjustByBenjaminiHochberg(pValues: readonly number[]): number[] {
  const adjusted = [...pValues];
  let ceiling = 1;
  for (const [rank, [index, pValue]] of [...sortEntries(pValues).entries()].reverse()) {
    adjusted[index] = ceiling = Math.min(ceiling, (pValue * pValues.length) / (rank + 1));
  }
  return adjusted;
}
