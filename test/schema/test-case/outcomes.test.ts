import { expect, it } from 'vitest';
import { expectCloseTo, startJourney, createVerdictCases, createPathCase } from '../../fixtures/journey.ts';

const RATE = '{ passed failed rate lower upper }';
const NO_RATE = { passed: 0, failed: 0, rate: null, lower: null, upper: null };

it('counts errored and undecided test cases, and keeps them out of the pass rate', async () => {
  const { results } = await startJourney({
    cases: [
      { success: true, status: null },
      { success: true, status: 'ARCHIVED' },
      { success: false },
      { success: true, status: 'ERRORED' },
      { success: false, status: 'GENERATING' },
      { success: true, status: 'EVALUATING' },
      { success: true, status: 'WAITING' },
      { success: null },
    ],
  });

  const { outcomes, testCases } = await results(
    'outcomes { total errored undecided passRate { passed failed rate } } testCases { nodes { outcome } }',
  );

  expect(outcomes).toEqual({
    total: 8,
    errored: 1,
    undecided: 4,
    passRate: { passed: 2, failed: 1, rate: 2 / 3 },
  });
  expect(testCases.nodes.map(({ outcome }) => outcome).join(' ')).toBe(
    'PASSED PASSED FAILED ERRORED UNDECIDED UNDECIDED UNDECIDED UNDECIDED',
  );
});

it.each([
  {
    passed: 81,
    failed: 182,
    rate: expectCloseTo(0.308),
    lower: expectCloseTo(0.2553),
    upper: expectCloseTo(0.3662),
  },
  { passed: 0, failed: 20, rate: 0, lower: 0, upper: expectCloseTo(0.1611) },
  { passed: 20, failed: 0, rate: 1, lower: expectCloseTo(0.8389), upper: 1 },
  { passed: 1, failed: 0, rate: 1, lower: expectCloseTo(0.2065), upper: 1 },
])('gives $passed passes and $failed failures their Wilson interval', async (passRate) => {
  const { results } = await startJourney({
    cases: createVerdictCases('run-1', 'abc', passRate.passed, passRate.failed),
  });

  expect(await results(`outcomes { passRate ${RATE} }`)).toEqual({ outcomes: { passRate } });
});

it('answers with nulls and empty lists for a journey that was never tested', async () => {
  const { journey, simulator } = await startJourney({});

  const response = await journey(`testRun { id } results {
    outcomes { total passRate ${RATE} }
    conformance { followRate ${RATE} averageFitness hotspots { count } transitions { taken } }
    evaluationSummary { linked unlinked passRate ${RATE} metrics { name } agreement { kappa } }
    paths { id } testRuns { id } metrics { name }
  }`);

  expect(response.testRun).toBeNull();
  expect(response.results).toEqual({
    outcomes: { total: 0, passRate: NO_RATE },
    conformance: { followRate: NO_RATE, averageFitness: null, hotspots: [], transitions: [] },
    evaluationSummary: { linked: 0, unlinked: 0, passRate: NO_RATE, metrics: [], agreement: { kappa: null } },
    paths: [],
    testRuns: [],
    metrics: [],
  });
  expect(simulator.calls.map(({ path }) => path).sort()).toEqual(['/v2/journeys/j/paths', '/v2/test-runs']);
});

it('ranks paths by how bad they surely are, errors included, with undecided ones last', async () => {
  const { results } = await startJourney({
    cases: [
      createPathCase('aa', 'a', { success: null }),
      ...createVerdictCases('run-1', 'ab', 3, 0),
      ...createVerdictCases('run-1', 'ac', 0, 1),
      ...createVerdictCases('run-1', 'ad', 10, 40),
      ...Array.from({ length: 20 }, () => createPathCase('ae', 'a', { status: 'ERRORED', success: null })),
    ],
  });

  const { worst, paths } = await results(
    'worst: paths(orderBy: WORST_FIRST) { stateIds } paths { stateIds }',
  );

  expect(worst.map(({ stateIds }) => stateIds.join(''))).toEqual(['ae', 'ad', 'ac', 'ab', 'aa']);
  expect(paths.map(({ stateIds }) => stateIds.join(''))).toEqual(['aa', 'ab', 'ac', 'ad', 'ae']);
});
