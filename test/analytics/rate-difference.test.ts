import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { countDecided, type VerdictCounts } from '../../src/analytics/pass-rate.ts';
import {
  computeRateDifference,
  computeStratifiedDifference,
  type Sides,
} from '../../src/analytics/rate-difference.ts';
import { anyDecidedSides, SEEDED, createSides } from './arbitraries.ts';

const CHI_SQUARE_95 = 3.841458820694124;

const expectInterval = (difference: number, lower: number, upper: number, digits: number) => ({
  difference: expect.closeTo(difference, digits),
  lower: expect.closeTo(lower, digits),
  upper: expect.closeTo(upper, digits),
});

// Newcombe (1998), on intervals for the difference between independent proportions.
it('gives the published Newcombe interval for 56/70 - 48/80', () => {
  expect(computeRateDifference(createSides(48, 32, 56, 14))).toEqual(expectInterval(0.2, 0.0524, 0.3339, 4));
});

describe('the stratified difference', () => {
  // SAS output, as tests/testthat/test-independent-testing-rate_compare.R gives it in Merck's metalite.ae.
  it('matches a published interval over three strata', () => {
    const strata = [createSides(16, 24, 24, 15), createSides(16, 23, 23, 16), createSides(17, 23, 23, 15)];
    expect(computeStratifiedDifference(strata)).toEqual(
      expectInterval(0.19181363786, 0.063399769229, 0.31396078455, 5),
    );
  });

  it('matches the published interval for the same data as one stratum', () => {
    expect(computeStratifiedDifference([createSides(49, 70, 70, 46)])).toEqual(
      expectInterval(0.19168356998, 0.063821269823, 0.31334314192, 5),
    );
  });

  it.each([1, 5, 100, 20_000])('keeps a width when all %i test cases a side pass, or all fail', (size) => {
    // With no failure the score equation is linear, and can be solved on paper.
    const spread = (CHI_SQUARE_95 * 2 * size) / (2 * size - 1);
    const bound = spread / (size + spread);
    expect(computeStratifiedDifference([createSides(size, 0, size, 0)])).toEqual(
      expectInterval(0, -bound, bound, 9),
    );
    expect(computeStratifiedDifference([createSides(0, size, 0, size)])).toEqual(
      expectInterval(0, -bound, bound, 9),
    );
  });

  it('stops at -1 when everything went from passing to failing', () => {
    expect(computeStratifiedDifference([createSides(5, 0, 0, 5), createSides(2, 0, 0, 9)])).toMatchObject({
      difference: -1,
      lower: -1,
    });
  });

  it('ends where the score test, with its likelihood maximised numerically, starts to reject', () => {
    const step = 1e-6;
    fc.assert(
      fc.property(fc.array(anyDecidedSides(20_000), { minLength: 1, maxLength: 5 }), (strata) => {
        const { lower, upper } = computeStratifiedDifference(strata);
        for (const [bound, outwards] of [
          [lower, -step],
          [upper, step],
        ] as const) {
          if (Math.abs(bound + outwards) >= 1) continue;
          expect(computeScoreStatistic(strata, bound + outwards)).toBeGreaterThan(CHI_SQUARE_95);
          expect(computeScoreStatistic(strata, bound - outwards)).toBeLessThan(CHI_SQUARE_95);
        }
      }),
      { ...SEEDED, numRuns: 1000 },
    );
  });
});

function computeScoreStatistic(strata: Sides[], supposed: number): number {
  let [score, variance] = [0, 0];
  for (const stratum of strata) {
    const [n0, n1] = [countDecided(stratum.baseline), countDecided(stratum.candidate)];
    const weight = 1 / (1 / n0 + 1 / n1);
    const p0 = maximizeLikelihood(stratum, supposed);
    const p1 = p0 + supposed;
    score += weight * (stratum.candidate.passed / n1 - stratum.baseline.passed / n0 - supposed);
    variance += (weight ** 2 * ((p0 * (1 - p0)) / n0 + (p1 * (1 - p1)) / n1)) / (1 - 1 / (n0 + n1));
  }
  return score ** 2 / variance;
}

/** Follows the slope of the log-likelihood to its top, sharing nothing with the closed form. */
function maximizeLikelihood({ baseline, candidate }: Sides, difference: number): number {
  const computeSlope = ({ passed, failed }: VerdictCounts, rate: number) =>
    passed / rate - failed / (1 - rate);
  let [low, high] = [Math.max(0, -difference), Math.min(1, 1 - difference)];
  while (high - low > 1e-14) {
    const rate = (low + high) / 2;
    if (computeSlope(baseline, rate) + computeSlope(candidate, rate + difference) > 0) low = rate;
    else high = rate;
  }
  return low;
}
