import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import {
  countTransitions,
  findHotspots,
  summarizeConformance,
} from '../../src/analytics/conformance-summary.ts';
import { computeConformance, getFollowVerdict, type TestCasePaths } from '../../src/analytics/conformance.ts';
import { computePassRate, countVerdictsBy } from '../../src/analytics/pass-rate.ts';
import { anyCase, SEEDED, withShuffle } from './arbitraries.ts';

const createCase = (intended: string, actual: string, status = 'COMPLETED'): TestCasePaths => ({
  intendedPath: [...intended],
  actualPath: [...actual],
  status,
});

it('counts every kind, and rates only the conversations that can be judged', () => {
  const cases = [
    createCase('AB', 'AB'),
    createCase('ABC', 'A'),
    createCase('AB', 'XY'),
    createCase('A', 'ABC'),
    createCase('AB', 'A', 'GENERATING'),
    createCase('AB', 'A', 'ERRORED'),
    createCase('AB', ''),
  ];
  expect(summarizeConformance(cases, computeConformance)).toEqual({
    followed: 1,
    stoppedEarly: 1,
    diverged: 1,
    overran: 1,
    inProgress: 1,
    interrupted: 1,
    notRecorded: 1,
    followRate: computePassRate({ passed: 1, failed: 3 }),
    averageFitness: (1 + 0.5 + 0 + 0.5) / 4,
  });
});

it('has no rate, fitness, hotspot or transition for no test cases', () => {
  expect(summarizeConformance([], computeConformance)).toMatchObject({
    followRate: { rate: null },
    averageFitness: null,
  });
  expect(findHotspots([], computeConformance)).toEqual([]);
  expect(countTransitions([])).toEqual([]);
});

it('lists hotspots by frequency, then by state', () => {
  const cases = ['AB', 'AY', 'ABC', 'AX', 'AAYC'].map((actual) => createCase('ABC', actual));
  expect(findHotspots(cases, computeConformance)).toEqual([
    { divergence: { from: 'A', expected: 'B', actual: 'Y' }, testCases: [cases[1], cases[4]] },
    { divergence: { from: 'A', expected: 'B', actual: 'X' }, testCases: [cases[3]] },
    { divergence: { from: 'B', expected: 'C', actual: null }, testCases: [cases[0]] },
  ]);
});

it('tells a missing state from states named "null" and ""', () => {
  const cases = [['A'], ['A', 'null'], ['A', '']].map((actualPath) => ({
    ...createCase('AB', ''),
    actualPath,
  }));
  expect(findHotspots(cases, computeConformance).map(({ divergence }) => divergence.actual)).toEqual([
    '',
    'null',
    null,
  ]);
});

it('counts a transition once for each test case, and staying in a state not at all', () => {
  expect(countTransitions([createCase('ABC', 'AABABB'), createCase('ABAB', 'AC')])).toEqual([
    { from: 'A', to: 'B', intended: 2, taken: 1 },
    { from: 'A', to: 'C', intended: 0, taken: 1 },
    { from: 'B', to: 'A', intended: 1, taken: 1 },
    { from: 'B', to: 'C', intended: 1, taken: 0 },
  ]);
});

it('puts each conversation that strayed in exactly one hotspot', () => {
  fc.assert(
    fc.property(fc.array(anyCase), (cases) => {
      const counts = countVerdictsBy(cases, (testCase) =>
        getFollowVerdict(computeConformance(testCase).kind),
      );
      expect(summarizeConformance(cases, computeConformance).followRate).toMatchObject(counts);
      expect(findHotspots(cases, computeConformance).flatMap(({ testCases }) => testCases)).toHaveLength(
        counts.failed,
      );
    }),
    SEEDED,
  );
});

it('gives the same figures in any order of test cases', () => {
  const getStatistics = (cases: readonly TestCasePaths[]) => [
    summarizeConformance(cases, computeConformance),
    findHotspots(cases, computeConformance).map(({ divergence, testCases }) => [
      divergence,
      testCases.length,
    ]),
    countTransitions(cases),
  ];
  fc.assert(
    fc.property(withShuffle(anyCase), ([cases, shuffled]) => {
      expect(getStatistics(shuffled)).toEqual(getStatistics(cases));
    }),
    SEEDED,
  );
});
