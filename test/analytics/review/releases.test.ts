import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { getPoolingMs, poolAttempts } from '../../../src/analytics/review/releases.ts';

const HOUR_MS = 3_600_000;

it.each([
  '3f9c2ab',
  'main-3F9C2AB',
  'feature/login@da39a3ee5e6b4b0d3255bfef95601890afd80709',
  'v1.4-12-g3f9c2ab',
  'pr_8_1234567',
  'v1.4',
  '1.4',
  'app 2.10.0-rc1',
  'release-2027.1',
])('pools %s over 7 days, as one build', (identifier) => {
  expect(getPoolingMs(identifier)).toBe(7 * 24 * HOUR_MS);
});

it.each(['nightly', 'main', 'v2', 'main-71', 'nightly-gpt-4.1', 'dev-0.7', 'feedback', 'temperature=0.7'])(
  'pools %s over an hour, since it may be reused',
  (identifier) => {
    expect(getPoolingMs(identifier)).toBe(HOUR_MS);
  },
);

const hasVerdict = ({ success }) => success !== null;

it('counts each scenario once in every attempt, and loses no verdict', () => {
  const testCase = fc.record({
    name: fc.constantFrom(...'abcde'),
    success: fc.constantFrom(true, false, null),
  });
  const runs = fc.array(fc.uniqueArray(testCase, { selector: ({ name }) => name }), {
    minLength: 1,
    maxLength: 5,
  });

  fc.assert(
    fc.property(runs, (plans) => {
      const newestFirst = plans.map((plan) => plan.map((fields) => ({ ...fields, intendedPath: ['a'] })));
      const oldestFirst = newestFirst.toReversed().flat();
      const names = [...new Set(oldestFirst.map(({ name }) => name))].sort();

      const attempts = poolAttempts(newestFirst, hasVerdict);

      for (const attempt of attempts) expect(attempt.map(({ name }) => name).sort()).toEqual(names);
      for (const counted of attempts[0]) {
        const own = oldestFirst.filter(({ name }) => name === counted.name);
        expect(counted).toBe(own.find(hasVerdict) ?? own.at(-1));
      }
      for (const decided of oldestFirst.filter(hasVerdict)) expect(attempts.flat()).toContain(decided);
    }),
    { seed: 20 },
  );
});

it('counts every test case of a name that one run repeats', () => {
  const createRun = (...verdicts) => verdicts.map((success) => ({ name: 'a', intendedPath: ['a'], success }));

  expect(poolAttempts([createRun(true), createRun(false, null, null)], hasVerdict)).toEqual([
    createRun(false, null, true),
  ]);
});
