import { setTimeout } from 'node:timers/promises';
import * as fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { AgedAccount } from '../../src/simulator/aged/account.ts';
import { CONFIDENT_KEY } from '../../src/simulator/simulator.ts';
import { NO_CACHE, startGateway } from '../gateway.ts';
import {
  createJourneyFixture,
  createRun,
  startJourney,
  createVerdictCases,
  createPathCase,
} from '../fixtures/journey.ts';

const MB = 2 ** 20;
const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
const CACHED = { CACHE_TTL_SECONDS: '600' };

const fetchFromConfident = ({ url }, path) =>
  fetch(url + path, { headers: { confident_api_key: CONFIDENT_KEY } });

async function startAged(shape = {}, settings = {}) {
  const account = new AgedAccount({ journeys: 10, days: 365, ...shape });
  const gateway = await startGateway({ dataset: account, settings });
  const journey = async (selection, headers?) =>
    (await gateway.data(`{ journey(id: "j3") { ${selection} } }`, {}, headers)).journey;
  return { ...gateway, account, journey };
}

describe('in an old account', () => {
  it.each([{}, { days: 1_500 }, { sharedRuns: true }, { journeys: 11, hoursAgo: 2_000 }])(
    'compares every journey in at most 25 calls and 8 MB: %j',
    async (shape) => {
      const { data, account, simulator } = await startAged(shape);

      const { journeys } = await data(`{ journeys { id compare {
        verdict baselineRun { identifier } candidateRun { testRunId } candidate { passRate { passed failed } }
      } } }`);

      expect(journeys.length).toBeGreaterThanOrEqual(10);
      for (const { id, compare } of journeys) {
        expect(compare.baselineRun.identifier).toBe(`night-${(shape.days ?? 365) - 2}`);
        expect(compare.candidate.passRate).toEqual(
          account.countConfidentVerdicts(compare.candidateRun.testRunId, id),
        );
      }
      expect(simulator.served.calls).toBeLessThanOrEqual(25);
      expect(simulator.served.bytes).toBeLessThanOrEqual(8 * MB);
    },
  );

  it.each([365, 1_500])(
    'finds the test cases of the 20 newest failures in at most 25 calls and 8 MB, at %i days',
    async (days) => {
      const { data, simulator } = await startAged({ days, productionPerDay: 5_000 });

      const { evaluationResults } = await data(`{
      evaluationResults(filter: { app: "simulations", pass: false }, first: 20) { nodes { testCaseId testCase { id } } }
    }`);

      expect(evaluationResults.nodes).toHaveLength(20);
      for (const { testCaseId, testCase } of evaluationResults.nodes) expect(testCase.id).toBe(testCaseId);
      expect(simulator.served.calls).toBeLessThanOrEqual(25);
      expect(simulator.served.bytes).toBeLessThanOrEqual(8 * MB);
    },
  );

  it.each([
    ['testRun', 'run-3-364', 2],
    ['testRun(identifier: "night-360")', 'run-3-360', 2],
    ['testRun(id: "run-3-362")', 'run-3-362', 2],
    ['testRun(id: "run-3-340")', 'run-3-340', 4],
  ])('reads %s without the history', async (field, testRunId, calls) => {
    const { journey, simulator } = await startAged();

    const { testRun } = await journey(`${field} { testRunId status outcomes { total } }`);

    expect(testRun).toEqual({ testRunId, status: 'COMPLETED', outcomes: { total: 200 } });
    expect(simulator.served.calls).toBe(calls);
    expect(simulator.served.bytes).toBeLessThan(3 * MB);
  });

  it('searches a bounded part of the history for a mistyped id, and says so', async () => {
    const { query, simulator } = await startAged({ journeys: 1, days: 1_500, casesPerRun: 100 });

    const { errors } = await query('{ journey(id: "j0") { testRun(id: "run-0-14999") { status } } }');

    expect(errors).toMatchObject([
      { message: expect.stringContaining('newest 100,000 test cases'), extensions: { code: 'NOT_FOUND' } },
    ]);
    expect(simulator.served.calls).toBeLessThanOrEqual(25);
    expect(simulator.served.bytes).toBeLessThan(36 * MB);
  });

  it('lists the runs of a name, however far apart, and reads no test cases', async () => {
    const { data, query, account, simulator } = await startAged({ days: 30, casesPerRun: 4 });
    for (const id of ['run-1-0', 'run-3-29']) account.run(id).identifier = 'main';
    const request = async (name) =>
      (await data(`{ testRunsNamed(name: "${name}") { testRunId } }`)).testRunsNamed.flatMap(Object.values);

    expect(await request('run-3-28')).toEqual(['run-3-28']);
    expect(simulator.served.calls).toBe(1);
    expect(await request(' main ')).toEqual(['run-3-29', 'run-1-0']);
    expect(await request('mian')).toEqual([]);
    expect(simulator.callsTo('/v2/journeys')).toEqual([]);
    expect((await query('{ testRunsNamed(name: " ") { testRunId } }')).codes).toEqual(['BAD_USER_INPUT']);
  });

  it('finds the whole of a run that Confident no longer knows, but whose test cases are among the latest', async () => {
    const { journey, account } = await startAged({ days: 30, casesPerRun: 4 });
    for (const id of ['run-3-2', 'run-3-29']) account.editTestCases(id)[0].testRunId = 'gone';

    const { testRun } = await journey('testRun(id: "gone") { status outcomes { total } }');

    expect(testRun).toEqual({ status: null, outcomes: { total: 2 } });
  });

  it('finds an old run that Confident no longer lists, in a new process and later in the same one', async () => {
    const { journey, account } = await startAged({ casesPerRun: 20 });
    account.testRuns.splice(account.testRuns.indexOf(account.run('run-3-40')), 1);
    const findRun = () => journey('testRun(id: "run-3-40") { outcomes { total } }');
    const expected = { testRun: { outcomes: { total: 20 } } };

    expect(await findRun()).toEqual(expected);
    await journey('testRuns(first: 30) { status }');
    expect(await findRun()).toEqual(expected);
  });

  it.each([
    ['testRun(id: "night-300") { testRunId }', { testRunId: 'run-3-300' }],
    ['testRun(identifier: "run-3-300") { testRunId }', { testRunId: 'run-3-300' }],
    ['testRunsNamed(name: " night-300 ") { testRunId }', [{ testRunId: 'run-3-300' }]],
    ['testRunsNamed(name: "run-3-300") { testRunId }', [{ testRunId: 'run-3-300' }]],
    ['release(identifier: "run-3-300") { identifier }', { identifier: 'night-300' }],
    ['release(containingRunId: "night-300") { identifier }', { identifier: 'night-300' }],
    [
      'compare(baseline: { testRunId: "night-300" }, candidate: { testRunId: "night-364" }) { baselineRun { testRunId } }',
      { baselineRun: { testRunId: 'run-3-300' } },
    ],
  ])('accepts an id or an identifier in %s', async (field, expected) => {
    const { journey } = await startAged({ journeys: 4, casesPerRun: 2 });

    expect((await journey(`found: ${field}`)).found).toEqual(expected);
  });

  it('reads the older pages of the run list again only after a run in them is deleted', async () => {
    const { data, account, simulator } = await startAged(
      { days: 50, casesPerRun: 2 },
      { CACHE_TTL_SECONDS: '0.001' },
    );
    async function listNamed() {
      await setTimeout(2);
      simulator.resetCalls();
      const { testRunsNamed } = await data('{ testRunsNamed(name: "night-49") { testRunId } }');
      return { runCount: testRunsNamed.length, callCount: simulator.served.calls };
    }
    account.run('run-0-0').identifier = 'night-49';

    expect(await listNamed()).toEqual({ runCount: 11, callCount: 5 });
    account.addRun({ identifier: 'night-49' });
    expect(await listNamed()).toEqual({ runCount: 12, callCount: 1 });
    account.testRuns.shift();
    expect(await listNamed()).toEqual({ runCount: 11, callCount: 5 });
  });

  it('lists recent runs at a cost that follows their number', async () => {
    const { journey, simulator } = await startAged();

    const { testRuns } = await journey('testRuns(first: 15) { identifier }');

    expect(testRuns).toEqual(Array.from({ length: 15 }, (_, age) => ({ identifier: `night-${364 - age}` })));
    expect(simulator.served.calls).toBe(3);
  });

  it('finds a run and a test case by id alone when the whole history is past the limit on a reply', async () => {
    const { data } = await startAged({ casesPerRun: 20 }, { MAX_REPLY_MB: '1' });

    expect(await data('{ testCase(id: "case-3-2-7", journeyId: "j3") { testRunId } }')).toEqual({
      testCase: { testRunId: 'run-3-2' },
    });
    expect(await data('{ journey(id: "j3") { testRun(id: "run-3-360") { outcomes { total } } } }')).toEqual({
      journey: { testRun: { outcomes: { total: 20 } } },
    });
  });

  it.each(['run-3-357', 'run-3-364'])('is not stopped when the list lacks %s', async (id) => {
    const { journey, simulator } = await startAged();
    const list = await (await fetchFromConfident(simulator, '/v2/test-runs?pageSize=100')).json();
    list.data.testRuns = list.data.testRuns.filter((each) => each.id !== id);
    simulator.fail(
      { status: 200, body: JSON.stringify(list) },
      { path: /test-runs$/, when: ({ query }) => query.page === '1' },
    );

    const { compare } = await journey(
      'compare { baselineRun { testRunId } candidateRun { testRunId status } }',
    );

    expect(compare).toEqual({
      baselineRun: { testRunId: 'run-3-363' },
      candidateRun: { testRunId: 'run-3-364', status: 'COMPLETED' },
    });
  });

  it.each(['identifier: "next"', 'containingRunId: "next"'])(
    'reads the older pages of the run list once while a gate polls for the candidate %s',
    async (candidate) => {
      const { query, account, simulator } = await startAged(
        { days: 60, casesPerRun: 4 },
        { CACHE_TTL_SECONDS: '0.001' },
      );
      const pollReview = (headers?) =>
        query(`{ releaseReview(candidate: { ${candidate} }) { decision } }`, {}, headers);
      await pollReview({ 'cache-control': 'no-cache' });
      account.addRun({ journeyId: 'j1', identifier: 'other' });
      await setTimeout(5);
      simulator.resetCalls();

      expect((await pollReview()).codes).toEqual(['NOT_FOUND']);

      expect(simulator.served.calls).toBeLessThanOrEqual(4);
      expect(simulator.calls.filter(({ path }) => path.startsWith('/v2/journeys/'))).toEqual([]);
    },
  );

  it('reads the whole list once for an identifier that no run has, and still sees that run arrive', async () => {
    const { query, journey, account, simulator } = await startAged(
      { days: 60, casesPerRun: 4 },
      { CACHE_TTL_SECONDS: '0.001' },
    );
    const request = () => query('{ journey(id: "j3") { testRun(identifier: "next") { testRunId } } }');
    expect((await request()).codes).toEqual(['NOT_FOUND']);
    simulator.resetCalls();

    expect((await request()).codes).toEqual(['NOT_FOUND']);
    expect(simulator.served.calls).toBe(2);

    const { id } = account.addRun({ journeyId: 'j3', identifier: 'next' });
    await vi.waitFor(async () =>
      expect((await journey('testRun(identifier: "next") { testRunId }')).testRun.testRunId).toBe(id),
    );
  });

  it.each([
    ['long ago', 20, 'run-3-20'],
    ['never', undefined, undefined],
  ])(
    'needs few windows for an identifier that other journeys use nightly, and this one %s',
    async (_when, day, expected) => {
      const { query, account, simulator } = await startAged({ journeys: 4, days: 120, casesPerRun: 4 });
      for (const each of account.testRuns) if (each.id.startsWith('run-0-')) each.identifier = 'main';
      if (day) for (const past of [day - 1, day]) account.run(`run-3-${past}`).identifier = 'main';

      const { data, codes } = await query(
        '{ journey(id: "j3") { testRun(identifier: "main") { testRunId } } }',
      );

      expect(data.journey.testRun?.testRunId).toBe(expected);
      expect(codes).toEqual(expected ? [] : ['NOT_FOUND']);
      expect(simulator.callsTo('/v2/journeys/j3/paths').length).toBeLessThanOrEqual(5);
    },
  );

  it('finds a run by its id while the list is down, whatever earlier requests have learned', async () => {
    const { journey, simulator } = await startAged({ days: 20, casesPerRun: 4 });
    await journey('testRun { testRunId }');
    simulator.fail({ status: 422 }, { path: /test-runs$/ });

    const { testRun } = await journey('testRun(id: "run-3-7") { outcomes { total } }');

    expect(testRun.outcomes.total).toBe(4);
  });

  it("keeps a finished run's conversations past the cache's time, but not under no-cache", async () => {
    const { journey, simulator } = await startAged({ casesPerRun: 4 }, { CACHE_TTL_SECONDS: '0.001' });
    const selection = 'testRun { metrics { name } testCases { nodes { conversation { scenario } } } }';
    const first = await journey(selection);

    expect(await journey(selection)).toEqual(first);
    expect(simulator.callsTo('/v2/test-runs/')).toHaveLength(1);
    await journey(selection, { 'cache-control': 'no-cache' });
    expect(simulator.callsTo('/v2/test-runs/')).toHaveLength(2);
  });
});

it('gives the same runs as sorting all of history, however they are spaced and updated', async () => {
  const { data, simulator } = await startGateway({ settings: NO_CACHE });
  const runs = fc.array(
    fc.record({
      gapHours: fc.constantFrom(0, 1, 1, 24, 24, 24, 170, 2_000),
      isOurs: fc.constantFrom(true, false, false),
      lateHours: fc.constantFrom(0, 0, 30, 5_000),
    }),
    { minLength: 15, maxLength: 130, size: 'max' },
  );

  await fc.assert(
    fc.asyncProperty(runs, fc.integer({ min: 1, max: 12 }), async (plans, first) => {
      let startMs = Date.UTC(2020, 0, 1);
      const all = plans.map((plan, index) => ({
        ...plan,
        id: `run-${100 + index}`,
        startMs: (startMs += plan.gapHours * HOUR_MS),
      }));
      const ours = all.filter(({ isOurs }) => isOurs);
      const updated = (testRunId, ms) =>
        createPathCase('ad', 'ad', { testRunId, updatedAt: new Date(ms).toISOString() });
      simulator.setDataset(
        createJourneyFixture({
          runs: all.map(({ id, startMs }) =>
            createRun(1, { id, identifier: `label ${id}`, createdAt: new Date(startMs).toISOString() }),
          ),
          cases: ours.flatMap(({ id, startMs, lateHours }) => [
            updated(id, startMs),
            updated(id, startMs + lateHours * HOUR_MS),
          ]),
        }),
      );
      const expected = ours
        .toReversed()
        .slice(0, first)
        .map(({ id }) => ({ testRunId: id, outcomes: { total: 2 } }));
      const request = async (field) =>
        (await data(`{ journey(id: "j") { found: ${field} { testRunId outcomes { total } } } }`)).journey
          .found;

      expect(await request(`testRuns(first: ${first})`)).toEqual(expected);
      const oldest = expected.at(-1);
      if (!oldest) return;
      expect(await request(`testRun(id: "${oldest.testRunId}")`)).toEqual(oldest);
      expect(await request(`testRun(identifier: "label ${oldest.testRunId}")`)).toEqual(oldest);
    }),
    { seed: 12, numRuns: 40 },
  );
});

it('leaves out an old run that has no date at all', async () => {
  const old = createPathCase('ad', 'ad', {
    testRunId: 'gone',
    updatedAt: new Date(Date.UTC(2026, 10, 1) - 90 * DAY_MS).toISOString(),
  });
  const { journey } = await startJourney({
    cases: [old, ...createVerdictCases('run-1', 'ad', 1, 0), ...createVerdictCases('run-2', 'ad', 1, 0)],
  });

  expect(await journey('testRuns { testRunId }')).toEqual({
    testRuns: [{ testRunId: 'run-2' }, { testRunId: 'run-1' }],
  });
});

describe('a run that ends', () => {
  const judged = createPathCase('ad', 'ad', {
    metrics: [{ name: 'm', score: 1, threshold: 0.5, success: true }],
  });
  const going = {
    runs: [createRun(1, { status: 'IN_PROGRESS' })],
    cases: Array(2).fill({ ...judged, metrics: [] }),
  };
  const ended = createJourneyFixture({ runs: [createRun(1)], cases: Array(5).fill(judged) });
  const FIELDS = '{ status outcomes { total } metrics { passRate { passed } } }';
  const FINAL = { status: 'COMPLETED', outcomes: { total: 5 }, metrics: [{ passRate: { passed: 5 } }] };

  it.each([
    `testRun ${FIELDS}`,
    `testRun(id: "run-1") ${FIELDS}`,
    `testRuns ${FIELDS}`,
    `results { testRuns ${FIELDS} }`,
  ])('after its first test cases were cached has all of them in %s', async (selection) => {
    const { journey, results, simulator } = await startJourney(going, CACHED);
    await results('testCases { nodes { conversation { scenario } } }');
    simulator.setDataset(ended);

    expect(JSON.stringify(await journey(selection))).toContain(JSON.stringify(FINAL));
  });

  it("does not get the test cases of another request's earlier call, under no-cache", async () => {
    const { data, simulator } = await startJourney(going);
    const request = (selection) =>
      data(`{ journey(id: "j") { ${selection} } }`, {}, { 'cache-control': 'no-cache' });
    const early = await fetchFromConfident(simulator, '/v2/journeys/j/paths');
    simulator.fail(
      { status: 200, body: await early.text(), delayMs: 500 },
      { path: '/v2/journeys/j/paths', times: 1 },
    );
    simulator.resetCalls();
    const slow = request('results { outcomes { total } }');
    await vi.waitFor(() => expect(simulator.calls).toHaveLength(1));
    simulator.setDataset(ended);

    expect((await request(`testRun ${FIELDS}`)).journey.testRun).toEqual(FINAL);
    expect((await slow).journey.results.outcomes.total).toBe(2);
  });
});
