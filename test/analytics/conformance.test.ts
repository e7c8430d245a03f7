import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { computeConformance, getFollowVerdict } from '../../src/analytics/conformance.ts';
import { toRoute, isSamePath, type Path } from '../../src/analytics/path.ts';
import { anyCase, SEEDED } from './arbitraries.ts';

/** One letter for each state. */
const checkConformance = (intended: string, actual: string, status: string | null = 'COMPLETED') =>
  computeConformance({ intendedPath: [...intended], actualPath: [...actual], status });

describe('the kind of conformance', () => {
  it.each([
    ['', 'AB', 'COMPLETED', 'NOT_RECORDED', null],
    ['', '', 'GENERATING', 'NOT_RECORDED', null],
    ['ABC', 'AX', 'COMPLETED', 'DIVERGED', false],
    ['ABC', 'AX', 'GENERATING', 'DIVERGED', false],
    ['ABC', 'AX', 'ERRORED', 'DIVERGED', false],
    ['AB', 'AXYZ', 'COMPLETED', 'DIVERGED', false],
    ['AB', 'ABA', 'COMPLETED', 'OVERRAN', false],
    ['AB', 'ABC', 'WAITING', 'OVERRAN', false],
    ['ABC', '', 'GENERATING', 'IN_PROGRESS', null],
    ['ABC', 'AB', 'WAITING', 'IN_PROGRESS', null],
    ['ABC', 'ABC', 'GENERATING', 'IN_PROGRESS', null],
    ['ABC', '', 'COMPLETED', 'NOT_RECORDED', null],
    ['ABC', '', 'ERRORED', 'NOT_RECORDED', null],
    ['ABC', 'AB', 'ERRORED', 'INTERRUPTED', null],
    ['ABC', 'AABB', 'COMPLETED', 'STOPPED_EARLY', false],
    ['ABC', 'AB', 'EVALUATING', 'STOPPED_EARLY', false],
    ['ABC', 'AB', 'UNKNOWN', 'STOPPED_EARLY', false],
    ['ABC', 'AB', null, 'STOPPED_EARLY', false],
    ['ABC', 'ABC', 'ERRORED', 'FOLLOWED', true],
    ['ABA', 'AABBBA', 'COMPLETED', 'FOLLOWED', true],
    ['AAB', 'AB', null, 'FOLLOWED', true],
  ])('meant "%s", took "%s", status %s: %s', (intended, actual, status, expected, verdict) => {
    const { kind } = checkConformance(intended, actual, status);
    expect([kind, getFollowVerdict(kind)]).toEqual([expected, verdict]);
  });
});

describe('the divergence', () => {
  it.each([
    ['ABC', 'AABBXXC', { from: 'B', expected: 'C', actual: 'X' }, 4],
    ['ABC', 'BBC', { from: null, expected: 'A', actual: 'B' }, 0],
    ['ABAC', 'ABBAAB', { from: 'A', expected: 'C', actual: 'B' }, 5],
    ['AB', 'AABA', { from: 'B', expected: null, actual: 'A' }, 3],
    ['ABC', 'AAA', { from: 'A', expected: 'B', actual: null }, null],
    ['ABC', 'ABBC', null, null],
  ])('meant "%s", took "%s"', (intended, actual, divergence, divergenceTurn) => {
    expect(checkConformance(intended, actual)).toMatchObject({ divergence, divergenceTurn });
  });

  it('names the turn that first entered the wrong state', () => {
    fc.assert(
      fc.property(anyCase, (testCase) => {
        const { divergence, divergenceTurn } = computeConformance(testCase);
        if (divergenceTurn === null) return;
        const before = toRoute(testCase.actualPath.slice(0, divergenceTurn));
        expect(before).toEqual(toRoute(testCase.intendedPath).slice(0, before.length));
        expect(before.at(-1) ?? null).toBe(divergence?.from);
        expect(testCase.actualPath[divergenceTurn]).toBe(divergence?.actual);
      }),
      SEEDED,
    );
  });
});

describe('fitness', () => {
  it.each([
    ['ABC', 'AABC', 1, '', ''],
    ['ABCD', 'AXCD', 6 / 8, 'B', 'X'],
    ['ABCD', 'AB', 4 / 6, 'CD', ''],
    ['ABC', 'ABABC', 6 / 8, '', 'AB'],
    ['AB', 'XY', 0, 'AB', 'XY'],
    ['ABC', 'ACB', 4 / 6, 'B', 'B'],
  ])('meant "%s", took "%s"', (intended, actual, fitness, skipped, extra) => {
    expect(checkConformance(intended, actual)).toMatchObject({
      fitness,
      skippedStates: [...skipped],
      extraStates: [...extra],
    });
  });

  it.each([
    ['AB', 'GENERATING'],
    ['AB', 'ERRORED'],
    ['', 'COMPLETED'],
  ])('is unknown after "%s" with status %s', (actual, status) => {
    expect(checkConformance('ABC', actual, status)).toMatchObject({
      divergence: null,
      divergenceTurn: null,
      fitness: null,
      skippedStates: [],
      extraStates: [],
    });
  });

  it('rests on a longest common subsequence, as trying every subsequence shows', () => {
    fc.assert(
      fc.property(anyCase, (testCase) => {
        const { fitness, skippedStates, extraStates } = computeConformance(testCase);
        fc.pre(fitness !== null);
        const intended = toRoute(testCase.intendedPath);
        const actual = toRoute(testCase.actualPath);
        const actualSplits = listSplits(actual);
        const common = listSplits(intended).flatMap(({ kept, left }) =>
          actualSplits
            .filter((other) => isSamePath(other.kept, kept))
            .map((other) => ({ length: kept.length, leftovers: [left, other.left] })),
        );
        const longest = Math.max(...common.map(({ length }) => length));

        expect(fitness).toBe((2 * longest) / (intended.length + actual.length));
        expect(common).toContainEqual({ length: longest, leftovers: [skippedStates, extraStates] });
      }),
      SEEDED,
    );
  });
});

it('is the same however many turns a conversation spends in each state', () => {
  fc.assert(
    fc.property(anyCase, (testCase) => {
      const brisk = computeConformance(testCase);
      const slow = computeConformance({
        ...testCase,
        actualPath: testCase.actualPath.flatMap((id) => [id, id]),
      });
      expect(slow).toEqual({ ...brisk, divergenceTurn: brisk.divergenceTurn && brisk.divergenceTurn * 2 });
    }),
    SEEDED,
  );
});

/** Every way to keep some of a route's states and leave the rest. */
function listSplits(route: Path) {
  return Array.from({ length: 2 ** route.length }, (_, mask) => ({
    kept: route.filter((_, i) => mask & (1 << i)),
    left: route.filter((_, i) => !(mask & (1 << i))),
  }));
}
