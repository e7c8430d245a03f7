import { expect, it } from 'vitest';
import { createJourneyFixture, createRun, startJourney, createVerdictCases } from '../../fixtures/journey.ts';

const cases = [
  ...createVerdictCases('run-1', 'abc', 3, 0),
  ...createVerdictCases('run-2', 'abc', 1, 1),
  ...createVerdictCases('run-2', 'ad', 0, 2),
];

it("lists the journey's own runs by date, each with its status and figures", async () => {
  const { results } = await startJourney({
    cases,
    runs: [
      createRun(1, { createdAt: '2026-11-09T00:00:00Z', status: 'PAUSED' }),
      createRun(2, { status: 'CANCELLED' }),
      createRun(3),
    ],
  });

  const { testRuns } = await results(
    'testRuns { testRunId identifier status createdAt outcomes { passRate { rate } } }',
  );

  expect(testRuns).toEqual([
    {
      testRunId: 'run-1',
      identifier: 'v1',
      status: 'UNKNOWN',
      createdAt: '2026-11-09T00:00:00Z',
      outcomes: { passRate: { rate: 1 } },
    },
    {
      testRunId: 'run-2',
      identifier: 'v2',
      status: 'CANCELLED',
      createdAt: '2026-11-02T00:00:00.000Z',
      outcomes: { passRate: { rate: 0.25 } },
    },
  ]);
});

it('gives the newest run of the journey, with paths that hold that run alone', async () => {
  const { journey } = await startJourney({ cases });

  const { testRun } = await journey(
    'testRun { testRunId paths(orderBy: WORST_FIRST) { stateIds outcomes { total } } }',
  );

  expect(testRun).toEqual({
    testRunId: 'run-2',
    paths: [
      { stateIds: ['a', 'd'], outcomes: { total: 2 } },
      { stateIds: ['a', 'b', 'c'], outcomes: { total: 2 } },
    ],
  });
});

it('takes the newest of the runs that share an identifier', async () => {
  const { journey } = await startJourney({
    cases: [...cases, ...createVerdictCases('run-3', 'ad', 1, 0)],
    runs: [createRun(1), createRun(2, { identifier: 'v1' }), createRun(3)],
  });

  expect(await journey('testRun(identifier: "v1") { testRunId }')).toEqual({
    testRun: { testRunId: 'run-2' },
  });
});

it('finds a run by id without reading its conversations', async () => {
  const { journey, simulator } = await startJourney({ cases });

  expect(await journey('testRun(id: "run-1") { outcomes { total } }')).toEqual({
    testRun: { outcomes: { total: 3 } },
  });
  expect(simulator.calls.map(({ path }) => path)).toEqual(['/v2/test-runs', '/v2/journeys/j/paths']);
});

it.each([
  ['id: "run-3"', 'NOT_FOUND'],
  ['identifier: "v3"', 'NOT_FOUND'],
  ['identifier: " "', 'BAD_USER_INPUT'],
  ['id: "run-1", identifier: "v1"', 'BAD_USER_INPUT'],
])('answers testRun(%s) with %s', async (args, code) => {
  const { tryJourney } = await startJourney({ cases });

  expect((await tryJourney(`testRun(${args}) { id }`)).codes).toEqual([code]);
});

it.each(['testRun { id }', 'testRun(identifier: "v1") { id }', 'compare { verdict }'])(
  "does not guess at %s when Confident's list lacks a run",
  async (selection) => {
    const { tryJourney } = await startJourney({ cases, runs: [createRun(1)] });

    expect((await tryJourney(selection)).codes).toEqual(['VENDOR_BAD_RESPONSE']);
  },
);

it("still counts a run that Confident's list lacks, and puts it last", async () => {
  const { results } = await startJourney({ cases, runs: [createRun(1)] });

  expect((await results('testRuns { status outcomes { total } }')).testRuns).toEqual([
    { status: 'COMPLETED', outcomes: { total: 3 } },
    { status: null, outcomes: { total: 4 } },
  ]);
});

it('looks past a cached list for a run that has just begun', async () => {
  const { journey, simulator } = await startJourney(
    { cases, runs: [createRun(1), createRun(2)] },
    { CACHE_TTL_SECONDS: '600' },
  );
  await journey('testRun { status }');
  simulator.setDataset(
    createJourneyFixture({ cases: [...cases, ...createVerdictCases('run-3', 'ad', 1, 0)] }),
  );

  const { results } = await journey(
    'results(window: { start: "2026-01-01T00:00:00Z" }) { testRuns { identifier } }',
  );

  expect(results.testRuns.map(({ identifier }) => identifier)).toEqual(['v3', 'v2', 'v1']);
});

it('keeps the pooled figures when the list of runs is down', async () => {
  const { tryJourney, simulator } = await startJourney({ cases });
  simulator.fail({ status: 403 }, { path: /test-runs$/ });

  const { data, codes } = await tryJourney('results { outcomes { total } testRuns { id } }');

  expect(data.journey.results).toEqual({ outcomes: { total: 7 }, testRuns: null });
  expect(codes).toEqual(['VENDOR_UNAUTHORIZED']);
});
