import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { Mean } from '../../src/analytics/mean.ts';
import { anyScore, SEEDED, withShuffle } from './arbitraries.ts';

function computeMean(values: readonly (number | null)[]): number | null {
  const mean = new Mean();
  for (const value of values) mean.add(value);
  return mean.getValue();
}

it.each([
  [[], null],
  [[null], null],
  [[1, null, 0], 0.5],
  [[0.7, 0.7, 0.7], 0.7],
  [[1e20, 3, -1e20], 1],
  [[Number.MAX_VALUE, Number.MAX_VALUE, 0, 0], Number.MAX_VALUE / 2],
  // Halfway between two floats, but for the last term.
  [[1, 2 ** -53, 2 ** -200, 0], (1 + 2 ** -52) / 4],
])('takes the mean of %j as %s', (values, mean) => {
  expect(computeMean(values)).toBe(mean);
});

it('rounds the exact sum once, as whole-number arithmetic shows', () => {
  const term = fc
    .tuple(fc.integer({ min: -9, max: 9 }), fc.nat(160))
    .map(([digit, power]) => digit * 2 ** power);
  fc.assert(
    fc.property(fc.array(term, { minLength: 16, maxLength: 16 }), (values) => {
      expect(computeMean(values)).toBe(Number(values.reduce((sum, value) => sum + BigInt(value), 0n)) / 16);
    }),
    { ...SEEDED, numRuns: 3000 },
  );
});

it('is finite, and the same to the last bit in any order', () => {
  const ordinaryScore = fc.nat(1000).map((thousandths) => thousandths / 1000);
  fc.assert(
    fc.property(fc.oneof(withShuffle(anyScore), withShuffle(ordinaryScore)), ([values, shuffled]) => {
      expect(computeMean(shuffled)).toBe(computeMean(values));
      expect(Number.isFinite(computeMean(values) ?? 0)).toBe(true);
    }),
    SEEDED,
  );
});
