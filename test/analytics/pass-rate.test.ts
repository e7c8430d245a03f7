import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { computePassRate, countVerdictsBy, compareWorstFirst } from '../../src/analytics/pass-rate.ts';
import { SEEDED, createCounts } from './arbitraries.ts';

describe('passRate', () => {
  // Newcombe (1998), on intervals for a single proportion.
  it.each([
    [81, 263, 0.2553, 0.3662],
    [0, 20, 0, 0.1611],
  ])('gives the published Wilson interval for %i of %i', (passed, total, lower, upper) => {
    expect(computePassRate(createCounts(passed, total - passed))).toMatchObject({
      rate: passed / total,
      lower: expect.closeTo(lower, 4),
      upper: expect.closeTo(upper, 4),
    });
  });

  it('has no rate when nothing was decided', () => {
    expect(computePassRate(createCounts(0, 0))).toEqual({
      passed: 0,
      failed: 0,
      rate: null,
      lower: null,
      upper: null,
    });
  });

  it.each([1, 7, 20_000])('reaches exactly 0 or 1 when all of %i verdicts agree', (count) => {
    expect(computePassRate(createCounts(count, 0))).toMatchObject({ rate: 1, upper: 1 });
    expect(computePassRate(createCounts(0, count))).toMatchObject({ rate: 0, lower: 0 });
  });

  it('keeps the rate inside an interval that has width and lies within 0 and 1', () => {
    fc.assert(
      fc.property(fc.nat(20_000), fc.nat(20_000), (passed, failed) => {
        fc.pre(passed + failed > 0);
        const { lower, rate, upper } = computePassRate(createCounts(passed, failed));
        return 0 <= lower! && lower! <= rate! && rate! <= upper! && upper! <= 1 && lower! < upper!;
      }),
      SEEDED,
    );
  });
});

it('leaves items without a verdict out of a tally', () => {
  expect(countVerdictsBy([true, null, false, true], (verdict) => verdict)).toEqual(createCounts(2, 1));
});

describe('compareWorstFirst', () => {
  it('puts much evidence of failure before little, and nothing decided last', () => {
    const ordered = [
      createCounts(10, 40),
      createCounts(0, 1),
      createCounts(99, 1),
      createCounts(5, 0),
      createCounts(0, 0),
    ];
    expect(ordered.toReversed().sort(compareWorstFirst)).toEqual(ordered);
  });

  it('calls a tie between tallies with no failure, and between empty ones', () => {
    expect(compareWorstFirst(createCounts(3, 0), createCounts(700, 0))).toBe(0);
    expect(compareWorstFirst(createCounts(0, 0), createCounts(0, 0))).toBe(0);
  });
});
