import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { Sides } from '../../src/analytics/rate-difference.ts';
import { compareSides, type PathTallies } from '../../src/analytics/regression.ts';
import { anyCounts, SEEDED, createSides } from './arbitraries.ts';

const onPaths = (tables: Sides[]): PathTallies[] => tables.map((table, i) => ({ path: [`s${i}`], ...table }));
const compare = (...tables: Sides[]) => compareSides(onPaths(tables));
const getVerdicts = (...tables: Sides[]) => {
  const { verdict, paths } = compare(...tables);
  return [verdict, paths.map((path) => path.verdict)];
};

const NO_FIGURES = { verdict: 'NO_DATA', difference: null, lower: null, upper: null, pValue: null };

describe('the verdict', () => {
  it('follows a clear change on a path', () => {
    expect(getVerdicts(createSides(90, 10, 60, 40))).toEqual(['REGRESSED', ['REGRESSED']]);
    expect(getVerdicts(createSides(60, 40, 90, 10))).toEqual(['IMPROVED', ['IMPROVED']]);
  });

  it('finds a fall that is too small to show on any one path', () => {
    expect(getVerdicts(...Array<Sides>(4).fill(createSides(90, 10, 82, 18)))).toEqual([
      'REGRESSED',
      Array(4).fill('INCONCLUSIVE'),
    ]);
  });

  it('is REGRESSED when one path is, however much the others gain', () => {
    const comparison = compare(createSides(90, 10, 60, 40), createSides(10, 90, 90, 10));
    expect(comparison.lower).toBeGreaterThan(0);
    expect(comparison.verdict).toBe('REGRESSED');
  });

  it('is not IMPROVED for the gain of one path alone', () => {
    expect(getVerdicts(createSides(2, 18, 15, 5), createSides(500, 500, 490, 510))).toEqual([
      'INCONCLUSIVE',
      ['IMPROVED', 'INCONCLUSIVE'],
    ]);
  });

  it('ignores a move towards a harder path, though the pooled rate falls from 85% to 45%', () => {
    expect(compare(createSides(810, 90, 90, 10), createSides(40, 60, 360, 540))).toMatchObject({
      verdict: 'INCONCLUSIVE',
      difference: 0,
      pValue: 1,
    });
  });

  it('needs a p-value under 0.05, and exactly 1/20 is not', () => {
    expect(compare(createSides(19, 0, 0, 1)).paths).toMatchObject([
      { adjustedPValue: 0.05, verdict: 'INCONCLUSIVE' },
    ]);
  });

  it('can miss a dead path of five test cases among six paths that sometimes fail', () => {
    const withHealthy = (count: number) =>
      compare(createSides(5, 0, 0, 5), ...Array<Sides>(count).fill(createSides(4, 1, 4, 1)));
    expect(withHealthy(5).verdict).toBe('REGRESSED');
    expect(withHealthy(6).verdict).toBe('INCONCLUSIVE');
  });
});

describe('paths without a verdict on both sides', () => {
  it('leave a journey of nothing else with NO_DATA', () => {
    expect(compare()).toEqual({ ...NO_FIGURES, paths: [] });
    expect(compare(createSides(5, 0, 0, 0), createSides(0, 0, 1, 1))).toMatchObject({
      ...NO_FIGURES,
      paths: [
        { ...NO_FIGURES, adjustedPValue: null, baseline: { rate: 1 }, candidate: { rate: null } },
        { ...NO_FIGURES, adjustedPValue: null, baseline: { rate: null }, candidate: { rate: 0.5 } },
      ],
    });
  });

  it('change no figure of the others, the adjustment included', () => {
    const shared = [createSides(18, 2, 11, 9), createSides(5, 5, 6, 4)];
    const { paths, ...journey } = compare(...shared, createSides(0, 0, 0, 50));
    expect({ ...journey, paths: paths.slice(0, 2) }).toEqual(compare(...shared));
    expect(paths[0]?.adjustedPValue).toBeCloseTo(2 * paths[0]!.pValue!, 10);
  });
});

describe('for any tallies', () => {
  const anyTables = fc.array(fc.record({ baseline: anyCounts(2000), candidate: anyCounts(2000) }), {
    maxLength: 6,
  });

  it('every figure is null or in range, and every interval has width', () => {
    fc.assert(
      fc.property(anyTables, (tables) => {
        const comparison = compare(...tables);
        return [comparison, ...comparison.paths].every(({ verdict, difference, lower, upper, pValue }) =>
          difference === null || lower === null || upper === null || pValue === null
            ? verdict === 'NO_DATA'
            : -1 <= lower &&
              lower <= difference &&
              difference <= upper &&
              upper <= 1 &&
              lower < upper &&
              pValue >= 0 &&
              pValue <= 1,
        );
      }),
      { ...SEEDED, numRuns: 2000 },
    );
  });

  it('swapping the sides negates the difference and mirrors the interval', () => {
    const negate = (value: number | null) => (value === null ? null : 0 - value);
    fc.assert(
      fc.property(anyTables, (tables) => {
        const forward = compare(...tables);
        const back = compare(
          ...tables.map(({ baseline, candidate }) => ({ baseline: candidate, candidate: baseline })),
        );
        expect([back, ...back.paths]).toMatchObject(
          [forward, ...forward.paths].map(({ difference, lower, upper, pValue }) => ({
            difference: negate(difference),
            lower: negate(upper),
            upper: negate(lower),
            pValue: pValue === null ? null : expect.closeTo(pValue, 9),
          })),
        );
      }),
      SEEDED,
    );
  });

  it('the order of the paths changes nothing', () => {
    const orders = anyTables
      .map(onPaths)
      .chain((paths) =>
        fc.tuple(fc.constant(paths), fc.shuffledSubarray(paths, { minLength: paths.length })),
      );
    fc.assert(
      fc.property(orders, ([paths, shuffled]) => {
        expect(compareSides(Object.freeze([...shuffled]))).toEqual(compareSides(paths));
      }),
      SEEDED,
    );
  });
});
