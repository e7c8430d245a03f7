import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { toOptionsPolicy } from '../../src/cli/gate/policy-options.ts';

const toMargin = (margin: string) => toOptionsPolicy({ margin }).margin;
const toMinimum = (text: string) => toOptionsPolicy({ min: [text] }).minimums[0];

it.each(['0.1', '.1', '0,1', '10%', ' 10 % ', '10', '10pp', '10 points'])('parses the margin %j', (text) =>
  expect(toMargin(text)).toBe(0.1),
);

it.each(['1', '100%', '150', '-0.1', 'ten', '1e-1', ''])('rejects the margin %j', (text) =>
  expect(() => toMargin(text)).toThrow('--margin'),
);

it('parses a percentage as exactly the rate that meets it', () => {
  fc.assert(
    fc.property(fc.integer({ min: 0, max: 10_000 }), (passed) => {
      expect(toMinimum(`${(passed / 100).toFixed(2)}%`).passRate).toBe(passed / 10_000);
    }),
    { seed: 1, numRuns: 500 },
  );
});

it.each([
  ['1', { passRate: 1 }],
  ['Confident=90%', { passRate: 0.9 }],
  ['Patronus:no-pii=99%', { metric: 'Patronus:no-pii', passRate: 0.99 }],
  ['confident: Role Adherence >= 0.9', { metric: 'confident: Role Adherence', passRate: 0.9 }],
  ['tone=formal=80', { metric: 'tone=formal', passRate: 0.8 }],
])('parses the minimum %j', (text, minimum) => expect(toMinimum(text)).toEqual(minimum));

it.each(['no-pii', '=0.9', 'no-pii=', 'no-pii=120%'])('rejects the minimum %j', (text) =>
  expect(() => toMinimum(text)).toThrow('--min'),
);

it('parses kinds of finding in any case, repeated or listed', () => {
  expect(toOptionsPolicy({ allow: ['metric-missing, Not Run,', 'NO_BASELINE'] }).allow).toEqual([
    'METRIC_MISSING',
    'NOT_RUN',
    'NO_BASELINE',
  ]);
});
