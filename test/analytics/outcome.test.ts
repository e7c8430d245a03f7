import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { getConfidentVerdict, countOutcomes, getOutcome } from '../../src/analytics/outcome.ts';
import { groupByPath } from '../../src/analytics/path.ts';
import { anyCase, SEEDED, withShuffle } from './arbitraries.ts';

it.each([
  ['COMPLETED', true, 'PASSED', true],
  ['COMPLETED', false, 'FAILED', false],
  ['COMPLETED', null, 'UNDECIDED', null],
  ['ERRORED', true, 'ERRORED', null],
  ['ERRORED', false, 'ERRORED', null],
  ['ERRORED', null, 'ERRORED', null],
  ['GENERATING', true, 'UNDECIDED', null],
  ['EVALUATING', false, 'UNDECIDED', null],
  ['WAITING', true, 'UNDECIDED', null],
  ['UNKNOWN', false, 'FAILED', false],
  [null, true, 'PASSED', true],
])('takes status %s with success %s as %s', (status, success, outcome, verdict) => {
  expect(getOutcome({ status, success })).toBe(outcome);
  expect(getConfidentVerdict({ status, success })).toBe(verdict);
});

it('counts errored and undecided test cases, but keeps them out of the pass rate', () => {
  const outcomes = countOutcomes([
    { status: 'COMPLETED', success: true },
    { status: 'COMPLETED', success: false },
    { status: 'ERRORED', success: false },
    { status: 'WAITING', success: false },
    { status: null, success: null },
  ]);
  expect(outcomes).toMatchObject({ total: 5, errored: 1, undecided: 2, passRate: { passed: 1, rate: 0.5 } });
});

it('has no pass rate for no test cases', () => {
  expect(countOutcomes([])).toMatchObject({ total: 0, errored: 0, undecided: 0, passRate: { rate: null } });
});

it('counts as much over the paths as over the journey', () => {
  const getCounts = (cases: Parameters<typeof countOutcomes>[0]) => {
    const { total, errored, undecided, passRate } = countOutcomes(cases);
    return [total, errored, undecided, passRate.passed, passRate.failed];
  };
  fc.assert(
    fc.property(withShuffle(anyCase), ([cases, shuffled]) => {
      const summed = groupByPath(shuffled)
        .map(({ items }) => getCounts(items))
        .reduce((sums, row) => sums.map((sum, i) => sum + row[i]!), getCounts([]));
      expect(summed).toEqual(getCounts(cases));
    }),
    SEEDED,
  );
});
