import * as fc from 'fast-check';
import type { Judgement } from '../../src/analytics/metrics.ts';
import type { VerdictCounts } from '../../src/analytics/pass-rate.ts';
import type { Sides } from '../../src/analytics/rate-difference.ts';

export const SEEDED = { seed: 20_260_101, numRuns: 300 };

export const createCounts = (passed: number, failed: number): VerdictCounts => ({ passed, failed });

/** Few enough to repeat and loop, and chosen to break keys that are joined, or kept in a plain object. */
export const anyState = fc.constantFrom('a', 'B', 'a,B', '', 'null', '__proto__');
export const anyPath = fc.array(anyState, { maxLength: 7 }).map((path) => Object.freeze(path));
export const anyVerdict = fc.constantFrom(true, false, null);
export const anyScore = fc.option(fc.double({ noNaN: true, noDefaultInfinity: true }));

export const anyCase = fc.record({
  intendedPath: anyPath,
  actualPath: anyPath,
  status: fc.constantFrom('COMPLETED', 'ERRORED', 'GENERATING', 'EVALUATING', 'WAITING', 'UNKNOWN', null),
  success: anyVerdict,
});

export const anyJudgement: fc.Arbitrary<Judgement> = fc.record({
  name: fc.constantFrom('a', 'a,b', '__proto__'),
  evaluatorId: fc.constantFrom('b', 'null', null),
  pass: anyVerdict,
  score: anyScore,
});

/** A list and a shuffle of it, frozen so that sorting either in place throws. */
export function withShuffle<T>(item: fc.Arbitrary<T>) {
  return fc
    .array(item, { maxLength: 40, size: 'max' })
    .chain((items) => fc.tuple(fc.constant(items), fc.shuffledSubarray(items, { minLength: items.length })))
    .map(([items, shuffled]) => [Object.freeze([...items]), Object.freeze([...shuffled])] as const);
}

/** The baseline's passes and failures, then the candidate's. */
export const createSides = (a: number, b: number, c: number, d: number): Sides => ({
  baseline: createCounts(a, b),
  candidate: createCounts(c, d),
});

/** Zeros come up often, since empty cells and margins are where formulas break. */
export function anyCounts(max: number): fc.Arbitrary<VerdictCounts> {
  const count = fc.oneof(fc.constant(0), fc.nat(5), fc.nat(max));
  return fc.record({ passed: count, failed: count });
}

export function anyDecidedSides(max: number): fc.Arbitrary<Sides> {
  const side = anyCounts(max).filter(({ passed, failed }) => passed + failed > 0);
  return fc.record({ baseline: side, candidate: side });
}
