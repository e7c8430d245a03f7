import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  adjustByBenjaminiHochberg,
  computeCmhPValue,
  computeFisherPValue,
  adjustByHolm,
} from '../../src/analytics/significance.ts';
import { anyDecidedSides, SEEDED, createSides } from './arbitraries.ts';

describe("Fisher's exact test", () => {
  it("matches the example of SciPy's fisher_exact", () => {
    expect(computeFisherPValue(createSides(6, 2, 1, 4))).toBeCloseTo(0.1025641, 7);
  });

  // Computed with scipy.stats.fisher_exact 1.17.1.
  it.each([
    [createSides(18_000, 2000, 17_800, 2200), 0.0011693328023026264],
    [createSides(18_000, 2000, 16_000, 4000), 3.136914982338894e-175],
    [createSides(100, 0, 0, 100), 2.208760693199503e-59],
  ])('keeps its digits for large tables and tiny values: %j', (table, pValue) => {
    expect(computeFisherPValue(table) / pValue).toBeCloseTo(1, 8);
  });

  it('is 0 when the value is too small for a float', () => {
    expect(computeFisherPValue(createSides(20_000, 0, 0, 20_000))).toBe(0);
  });

  it.each([
    createSides(5, 0, 9, 0),
    createSides(0, 1, 0, 1),
    createSides(1, 0, 0, 1),
    createSides(9000, 1000, 9000, 1000),
  ])('is exactly 1 when no table is likelier than %j', (table) => {
    expect(computeFisherPValue(table)).toBe(1);
  });

  it('agrees with counting the tables in whole numbers', () => {
    const computeBinomial = (n: number, k: number): bigint =>
      k === 0 ? 1n : (computeBinomial(n - 1, k - 1) * BigInt(n)) / BigInt(k);
    const sum = (counts: bigint[]) => Number(counts.reduce((total, count) => total + count));
    fc.assert(
      fc.property(anyDecidedSides(60), ({ baseline, candidate }) => {
        const drawn = candidate.passed + candidate.failed;
        const ways = Array.from(
          { length: drawn + 1 },
          (_, passed) =>
            computeBinomial(baseline.passed + candidate.passed, passed) *
            computeBinomial(baseline.failed + candidate.failed, drawn - passed),
        );
        const exact = sum(ways.filter((count) => count <= ways[candidate.passed]!)) / sum(ways);
        expect(computeFisherPValue({ baseline, candidate }) / exact).toBeCloseTo(1, 10);
      }),
      SEEDED,
    );
  });
});

describe('the Cochran-Mantel-Haenszel test', () => {
  // The p-values of R's mantelhaen.test, as TestStratified1 and TestStratified2 give them in
  // statsmodels/stats/tests/test_contingency_tables.py. The first is R's own example, from Agresti (1990).
  it('matches the published example of penicillin and rabbits, with its empty margins', () => {
    const doses = [
      createSides(0, 6, 0, 5),
      createSides(3, 3, 0, 6),
      createSides(6, 0, 2, 4),
      createSides(5, 1, 6, 0),
      createSides(2, 0, 5, 0),
    ];
    expect(computeCmhPValue(doses)).toBeCloseTo(0.04747, 5);
  });

  it('matches a second published example', () => {
    const strata = [
      createSides(20, 14, 10, 24),
      createSides(15, 12, 3, 15),
      createSides(3, 2, 3, 2),
      createSides(12, 3, 7, 5),
      createSides(1, 0, 3, 2),
    ];
    expect(computeCmhPValue(strata)).toBeCloseTo(0.0005658, 7);
  });

  it("keeps its digits in the far tail, where SciPy's chi2.sf gives 2.5e-44", () => {
    expect(computeCmhPValue([createSides(100, 0, 0, 100)]) / 2.5252438234822365e-44).toBeCloseTo(1, 8);
  });

  it('is 0 when the value is too small for a float', () => {
    expect(computeCmhPValue([createSides(20_000, 0, 0, 20_000)])).toBe(0);
  });

  it('is 1 when every stratum has an empty margin', () => {
    expect(computeCmhPValue([createSides(5, 0, 7, 0), createSides(0, 1, 0, 1)])).toBe(1);
  });

  it('does not let the continuity correction make a difference out of none', () => {
    expect(computeCmhPValue([createSides(5, 5, 5, 5)])).toBe(1);
  });
});

describe('the Benjamini-Hochberg adjustment', () => {
  it('gives each test the lowest level at which the step-up procedure rejects it', () => {
    const anyPValues = fc.array(fc.integer({ min: 0, max: 200 }).map((count) => count / 997));
    fc.assert(
      fc.property(anyPValues, fc.constantFrom(0.01, 0.05, 0.1), (pValues, level) => {
        const sorted = pValues.toSorted((a, b) => a - b);
        const cutOff = sorted.findLast((p, rank) => p <= (level * (rank + 1)) / sorted.length) ?? -1;
        expect(adjustByBenjaminiHochberg(pValues).map((p) => p <= level)).toEqual(
          pValues.map((p) => p <= cutOff),
        );
      }),
      SEEDED,
    );
  });
});

describe("Holm's adjustment", () => {
  it("matches statsmodels' tests, in either order", () => {
    const pValues = [0.001, 0.002, 0.003, 0.004, 0.005, 0.05, 0.06, 0.07, 0.08, 0.09];
    const adjusted = [0.01, 0.018, 0.024, 0.028, 0.03, 0.25, 0.25, 0.25, 0.25, 0.25].map((p) =>
      expect.closeTo(p, 10),
    );
    expect(adjustByHolm(pValues)).toEqual(adjusted);
    expect(adjustByHolm(pValues.toReversed())).toEqual(adjusted.toReversed());
  });

  it('copes with no test, one test and the ends of the range', () => {
    expect([[], [0.3], [1, 0, 0.9]].map(adjustByHolm)).toEqual([[], [0.3], [1, 0, 1]]);
  });
});
