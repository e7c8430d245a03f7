import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { testDecrease, testEventCount } from '../../../src/analytics/review/exact-test.ts';
import { adjustPValues } from '../../../src/analytics/review/multiple-testing.ts';

const createTable = (passedBefore: number, failedBefore: number, passed: number, failed: number) => ({
  baseline: { passed: passedBefore, failed: failedBefore },
  candidate: { passed, failed },
});

const createPairs = (broken: number, fixed: number, unchanged = 0) => [
  ...Array(broken).fill(createTable(1, 0, 0, 1)),
  ...Array(fixed).fill(createTable(0, 1, 1, 0)),
  ...Array(unchanged).fill(createTable(1, 0, 1, 0)),
];

describe('the exact test of a decrease', () => {
  it.for([
    ["Fisher's tea tasting, 3 cups of 4", createTable(3, 1, 1, 3), 17 / 70],
    ["Fisher's tea tasting, all 4 cups", createTable(4, 0, 0, 4), 1 / 70],
    ["Fisher's convictions of twins, as in R's help for fisher.test", createTable(10, 3, 2, 15), 0.0004652],
  ] as const)("is Fisher's test for one stratum: %s", ([, sides, pValue]) => {
    expect(testDecrease([sides]).pValue).toBeCloseTo(pValue, 7);
  });

  it("is McNemar's exact test for pairs", () => {
    expect(testDecrease(createPairs(9, 0, 81)).pValue).toBe(1 / 512);
    // Bentur's 21 children, in Fagerland, Lydersen and Laake (2013): 0.0703 two-sided.
    expect(2 * testDecrease(createPairs(7, 1, 13)).pValue).toBeCloseTo(0.0703, 4);
  });

  it("gives the exact value for the rabbits of R's help for mantelhaen.test", () => {
    const rabbits = [
      createTable(0, 6, 0, 5),
      createTable(3, 3, 0, 6),
      createTable(6, 0, 2, 4),
      createTable(5, 1, 6, 0),
      createTable(2, 0, 5, 0),
    ];
    expect(testDecrease(rabbits).pValue).toBeCloseTo(0.01997, 5);
  });

  it('finds no decrease in an increase, or where a side has no verdicts', () => {
    expect(testDecrease([createTable(0, 10, 10, 0)]).pValue).toBe(1);
    expect(testDecrease([createTable(0, 0, 0, 10)])).toEqual({ pValue: 1, minPValue: 1 });
  });

  it('stays exact for 20,000 test cases', () => {
    // By symmetry, the probability of at most 9,999 fixes in 19,999 changes.
    expect(testDecrease(createPairs(10_000, 9_999)).pValue).toBeCloseTo(0.5, 9);
    expect(testDecrease([createTable(18_000, 2_000, 10_000, 10_000)]).pValue).toBe(1e-40);
  });

  it('agrees with enumerating every assignment of the passes', () => {
    const choose = (n: number, k: number) =>
      k < 0 || k > n ? 0 : k === 0 ? 1 : (choose(n - 1, k - 1) * n) / k;
    function getLowerTail(maxCount: number, [stratum, ...rest]) {
      if (!stratum) return maxCount >= 0 ? 1 : 0;
      const { baseline, candidate } = stratum;
      const [passed, failed] = [baseline.passed + candidate.passed, baseline.failed + candidate.failed];
      const drawCount = candidate.passed + candidate.failed;
      let probability = 0;
      for (let count = 0; count <= drawCount; count++) {
        const ways = choose(passed, count) * choose(failed, drawCount - count);
        probability += (ways / choose(passed + failed, drawCount)) * getLowerTail(maxCount - count, rest);
      }
      return probability;
    }

    const count = fc.nat(4);
    const strata = fc.array(
      fc.tuple(count, count, count, count).map((cells) => createTable(...cells)),
      { maxLength: 4 },
    );
    fc.assert(
      fc.property(strata, (tables) => {
        const observedCount = tables.reduce((sum, { candidate }) => sum + candidate.passed, 0);
        expect(testDecrease(tables).pValue).toBeCloseTo(getLowerTail(observedCount, tables), 10);
      }),
      { seed: 1 },
    );
  });
});

it('gives the exact tail of a count of independent events', () => {
  // Two or more of three: 0.1 * 0.1 + 2 * 0.1 * 0.9 * 0.5.
  expect(testEventCount([0.1, 0.1, 0.5], 2)).toEqual({ pValue: 0.1, minPValue: 0.005 });
  expect(testEventCount([0.1, 0.1, 0.5], 0).pValue).toBe(1);
});

describe('adjusting tests together', () => {
  const family = 'TWO_RELEASES' as const;
  const adjustAll = (pValues: number[]) => [
    ...adjustPValues(pValues.map((pValue) => ({ pValue, minPValue: 0, family }))).values(),
  ];

  it("gives R's p.adjust for the example in Benjamini and Hochberg's paper", () => {
    const pValues = [
      0.0001, 0.0004, 0.0019, 0.0095, 0.0201, 0.0278, 0.0298, 0.0344, 0.0459, 0.324, 0.4262, 0.5719, 0.6528,
      0.759, 1,
    ];
    const expected = [
      0.0015, 0.003, 0.0095, 0.035625, 0.0603, 0.063857, 0.063857, 0.0645, 0.0765, 0.486, 0.581182, 0.714875,
      0.753231, 0.813214, 1,
    ];
    expect(adjustAll(pValues.toReversed()).toReversed()).toEqual(
      expected.map((value) => expect.closeTo(value, 6)),
    );
  });

  it('does not count a test that could never be significant', () => {
    const [testable, untestable] = [5, 4].map((count) => ({
      ...testDecrease(createPairs(count, 0)),
      family,
    }));
    expect([...adjustPValues([testable, untestable])]).toEqual([[testable, 1 / 32]]);
  });

  it('divides by the relative weight, and adjusts value family and attempt separately', () => {
    const tests = [{ weight: 3 }, { pValue: 0.5 }, { attempt: 2 }, { family: 'SCORES' as const }].map(
      (fields) => ({
        ...{ pValue: 0.003, minPValue: 0, family },
        ...fields,
      }),
    );
    expect([...adjustPValues(tests).values()]).toEqual([0.004, 1, 0.003, 0.003]);
  });
});
