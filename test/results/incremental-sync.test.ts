import { setTimeout as sleep } from 'node:timers/promises';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Random } from '../../src/simulator/random.ts';
import { generateDataset, createResult } from '../../src/simulator/dataset.ts';
import { formatMicroseconds } from '../../src/simulator/instant.ts';
import { startGateway } from '../gateway.ts';
import { eventually, times } from '../transport/probes.ts';

const TAG = 'confident_test_case_id';
const HOUR_US = 3_600e6;
const TTL_MS = 20;
const CACHING = { CACHE_TTL_SECONDS: String(TTL_MS / 1000) };

const RUN = `query ($run: ID, $filter: EvaluationFilter, $whole: Boolean! = false) {
  journey(id: "journey-1") { testRun(id: $run) {
    evaluationSummary(filter: $filter) { linked metrics { passRate { passed failed } } }
    testCases(first: 1000) @include(if: $whole) { nodes { id evaluations(filter: $filter) { id } } }
  } }
}`;

type Ids = 'follow time' | 'are random' | 'run backwards';

/** Three runs a day apart, after a month-old burst of traffic that makes the account look too long to read whole. */
function createAccount(ids: Ids = 'follow time', seed = 1) {
  const random = new Random(seed);
  const dataset = generateDataset({ testRuns: 3, testCases: 180, resultsPerCase: 0 });
  const { results, journeys, testRuns } = dataset;
  const { testCases } = journeys[0];
  const startUs = (run: number) => Date.parse(testRuns[run].createdAt) * 1000;
  let clockUs = startUs(0) - 30 * 24 * HOUR_US;
  let serial = 0;

  /** Records a result at the clock's next tick. Its id tells when, whatever time it claims. */
  function record(fields = {}, stepUs = 1_000_000) {
    serial++;
    clockUs += stepUs;
    const offset =
      ids === 'are random'
        ? random.drawInteger(0, 1e9) * 1e5 + serial
        : ids === 'run backwards'
          ? -serial
          : serial;
    const id = String(2n ** 57n + BigInt(offset));
    const row = createResult({
      id,
      created_at: formatMicroseconds(clockUs),
      pass: random.drawBoolean(0.7),
      app: random.pick(['a', 'a', 'b']),
      ...fields,
    });
    results.push(row);
    return row;
  }

  const dated = {
    now: () => ({}),
    tied: () => ({ created_at: results.at(-1).created_at }),
    'just before a run': () => ({
      created_at: formatMicroseconds(startUs(random.drawInteger(0, 2)) - random.drawInteger(0, 600e6)),
    }),
    'long ago': () => ({
      created_at: formatMicroseconds(clockUs - random.drawInteger(1, 40 * 24) * HOUR_US),
    }),
  };
  const anyTime = () => (random.drawBoolean(0.9) ? {} : random.pick(Object.values(dated))());
  const judge = ({ testCaseId }, fields = anyTime()) => record({ tags: { [TAG]: testCaseId }, ...fields });

  times(1_100, () => record());
  for (const [run, { id }] of testRuns.entries()) {
    times(500, () => record({}, Math.floor((startUs(run) - clockUs) / 500)));
    clockUs = startUs(run);
    for (const testCase of testCases.filter(({ testRunId }) => testRunId === id))
      times(random.pick([0, 2, 2, 3, 8]), () => judge(testCase));
  }
  times(400, () => record({}, 60e6));

  /** The join by its definition: a plain filter over the vendor's rows. */
  function expected(run: string, app?: string) {
    const rowsOf = (id: string) =>
      results.filter((row) => row.tags[TAG] === id && (app ?? row.app) === row.app);
    const own = testCases.filter(({ testRunId }) => testRunId === run);
    const lists = own.map(({ testCaseId }) => rowsOf(testCaseId));
    const passed = lists.flat().filter((row) => row.pass).length;
    return {
      summary: {
        linked: lists.filter(({ length }) => length > 0).length,
        metrics: [{ passRate: { passed, failed: lists.flat().length - passed } }],
      },
      ids: lists.map((rows) => rows.map(({ id }) => id).sort()),
    };
  }
  const anyTestCase = () => random.pick(testCases);
  return { dataset, testCases, record, judge, anyTestCase, dated, expected };
}

const getSummary = async (gateway, run = 'run-3', headers = {}) =>
  (await gateway.data(RUN, { run }, headers)).journey.testRun.evaluationSummary;

it.each<Ids>(['follow time', 'are random', 'run backwards'])(
  'agrees with a plain filter, cold or synced, as late, backdated and tied results arrive, where ids %s',
  async (ids) => {
    const anyQuery = fc.record({
      run: fc.constantFrom('run-1', 'run-2', 'run-3', 'run-3'),
      app: fc.constantFrom(undefined, undefined, undefined, 'a'),
      whole: fc.constantFrom(false, false, true),
      arrivals: fc.array(fc.constantFrom('now', 'tied', 'just before a run', 'long ago'), { maxLength: 6 }),
      traffic: fc.constantFrom(0, 5, 300, 1_200),
    });
    const scenarios = fc.record({
      seed: fc.nat(),
      bounds: fc.constantFrom('inclusive', 'exclusive'),
      cacheMb: fc.constantFrom('128', '128', '0.3'),
      queries: fc.array(anyQuery, { minLength: 3, maxLength: 4 }),
    });
    const searches = [];

    await fc.assert(
      fc.asyncProperty(scenarios, async ({ seed, bounds, cacheMb, queries }) => {
        const account = createAccount(ids, seed);
        const settings = { ...CACHING, CACHE_MAX_MB: cacheMb };
        const gateway = await startGateway({ dataset: account.dataset, bounds, settings });
        for (const { run, app, whole, arrivals, traffic } of queries) {
          for (const time of arrivals)
            times(5, () => account.judge(account.anyTestCase(), account.dated[time]()));
          times(traffic, () => account.record({}, 10e6));
          await sleep(TTL_MS + 5);

          const { testRun } = (await gateway.data(RUN, { run, whole, filter: { app } })).journey;

          const expected = account.expected(run, app);
          expect(testRun.evaluationSummary).toEqual(expected.summary);
          if (whole)
            expect(
              testRun.testCases.nodes.map((node) => node.evaluations.map(({ id }) => id).sort()),
            ).toEqual(expected.ids);
        }
        searches.push(
          ...gateway.simulator.callsTo('patronus').map(({ body }) => Object.keys(JSON.parse(body))),
        );
      }),
      { seed: 12, numRuns: ids === 'follow time' ? 10 : 3, endOnFailure: true },
    );

    // Only ids that follow time allow a search for backdated results, or an incremental sync.
    const wasUsed = (...keys: string[]) =>
      searches.some((search) => keys.every((key) => search.includes(key)));
    expect(wasUsed('after_id', 'before_datetime')).toBe(ids === 'follow time');
    expect(searches.some((keys) => keys.includes('after_id') && !keys.includes('before_datetime'))).toBe(
      ids === 'follow time',
    );
  },
  120_000,
);

describe('a stored result that is deleted', () => {
  async function deleteOne(settings) {
    const account = createAccount();
    const gateway = await startGateway({ dataset: account.dataset, settings: { ...CACHING, ...settings } });
    const row = account.judge(account.testCases.at(-1));
    // A sync reads the newest results again, and would notice the deletion.
    times(100, () => account.record());
    const before = await getSummary(gateway);
    account.dataset.results.splice(account.dataset.results.indexOf(row), 1);
    await sleep(TTL_MS + 5);
    return { gateway, before, after: account.expected('run-3').summary };
  }

  it('is gone at once under no-cache, and not before without it', async () => {
    const { gateway, before, after } = await deleteOne({});

    expect(await getSummary(gateway)).toEqual(before);
    expect(await getSummary(gateway, 'run-3', { 'cache-control': 'no-cache' })).toEqual(after);
    expect(after).not.toEqual(before);
  });

  it('is gone after CACHE_SETTLED_SECONDS, however often it is requested', async () => {
    const { gateway, after } = await deleteOne({ CACHE_SETTLED_SECONDS: '1' });

    await eventually(async () => expect(await getSummary(gateway)).toEqual(after));
  });

  it.each(['CACHE_SETTLED_SECONDS', 'CACHE_TTL_SECONDS', 'CACHE_MAX_MB'])(
    'is gone at once when %s is 0',
    async (name) => {
      const { gateway, after } = await deleteOne({ [name]: '0' });

      expect(await getSummary(gateway)).toEqual(after);
    },
  );
});

it('stores nothing across keys', async () => {
  const [ours, theirs] = [createAccount('follow time', 1), createAccount('follow time', 2)];
  const settings = { CACHE_TTL_SECONDS: '600', CALLER_KEYS: 'true' };
  const gateway = await startGateway({
    dataset: ours.dataset,
    accounts: { theirs: theirs.dataset },
    settings,
  });
  const keys = (patronus: string) => ({ 'x-confident-api-key': 'theirs', 'x-patronus-api-key': patronus });

  expect(await getSummary(gateway)).toEqual(ours.expected('run-3').summary);
  expect(await getSummary(gateway, 'run-3', keys('theirs'))).toEqual(theirs.expected('run-3').summary);
  expect((await gateway.query(RUN, { run: 'run-3' }, keys('wrong'))).codes).toEqual(['VENDOR_UNAUTHORIZED']);
  expect(theirs.expected('run-3').summary).not.toEqual(ours.expected('run-3').summary);
});

it('does not serve stored matches of a filter on favourites, which people change', async () => {
  const account = createAccount();
  for (const row of account.dataset.results) row.favorite = true;
  const gateway = await startGateway({ dataset: account.dataset, settings: CACHING });
  const linked = async () =>
    (await gateway.data(RUN, { run: 'run-3', filter: { favorite: true } })).journey.testRun.evaluationSummary
      .linked;
  expect(await linked()).toBeGreaterThan(0);

  for (const row of account.dataset.results) row.favorite = !row.tags[TAG];
  await sleep(TTL_MS + 5);

  expect(await linked()).toBe(0);
});

it("drops a cached answer when the stored results are due a sync, though Confident's replies are newer", async () => {
  const account = createAccount();
  const gateway = await startGateway({ dataset: account.dataset, settings: { CACHE_TTL_SECONDS: '2' } });
  await getSummary(gateway);
  const readBy = Date.now();
  await sleep(1_200);
  await gateway.data(
    '{ journey(id: "journey-1") { testRun(id: "run-3") { status outcomes { total } } } }',
    {},
    { 'cache-control': 'no-cache' },
  );
  for (let count = 0; count < 3; count++) await getSummary(gateway);

  account.judge(account.testCases.at(-1));
  await sleep(readBy + 2_010 - Date.now());

  expect(await getSummary(gateway)).toEqual(account.expected('run-3').summary);
});

it.each([
  ['with a low id', { id: '7' }],
  ['with no time', { created_at: null }],
])('finds a new result %s', async (_kind, fields) => {
  const account = createAccount();
  const gateway = await startGateway({ dataset: account.dataset, settings: CACHING });
  await getSummary(gateway);

  account.judge(account.testCases.at(-1), fields);
  await sleep(TTL_MS + 5);

  expect(await getSummary(gateway)).toEqual(account.expected('run-3').summary);
});

it('soon stops reading an import again, though its newest results came first', async () => {
  const account = createAccount();
  const gateway = await startGateway({ dataset: account.dataset, settings: CACHING });
  await getSummary(gateway);
  const importedUs = Date.parse(account.dataset.results[0].created_at) * 1000;
  times(4_000, (index) => account.record({ created_at: formatMicroseconds(importedUs - index * 1e6) }));

  for (let syncCount = 0; syncCount < 3; syncCount++) {
    account.judge(account.testCases.at(-1), { created_at: formatMicroseconds(importedUs - HOUR_US * 9) });
    await sleep(TTL_MS + 5);
    gateway.simulator.resetCalls();
    expect(await getSummary(gateway)).toEqual(account.expected('run-3').summary);
  }

  expect(gateway.simulator.callsTo('patronus')).toHaveLength(2);
});

it('looks every test case up once a scan is seen to have missed a result', async () => {
  const account = createAccount();
  const { testCases, dataset } = account;
  const own = testCases.filter(({ testRunId }) => testRunId === 'run-3');
  const isJudged = ({ testCaseId }) => dataset.results.some(({ tags }) => tags[TAG] === testCaseId);
  const early = { created_at: dataset.results[1_050].created_at };
  account.judge(
    own.find((testCase) => !isJudged(testCase)),
    { ...early, id: '1' },
  );
  account.judge(own.find(isJudged), { ...early, id: '2' });
  const gateway = await startGateway({ dataset, settings: CACHING });

  expect(await getSummary(gateway)).toEqual(account.expected('run-3').summary);
});

it('finds results that a slow clock dated before their run, among many other backdated ones', async () => {
  const account = createAccount();
  const startUs = Date.parse(account.dataset.testRuns[2].createdAt) * 1000;
  const before = (seconds: number) => ({ created_at: formatMicroseconds(startUs - seconds * 1e6) });
  account.judge(account.testCases.at(-1), before(7_200));
  times(120, (index) => account.record(before(301 + index / 1000)));
  const gateway = await startGateway({ dataset: account.dataset, settings: CACHING });

  expect(await getSummary(gateway)).toEqual(account.expected('run-3').summary);
});

it("joins by lookups when Confident's list of runs is down", async () => {
  const account = createAccount();
  const gateway = await startGateway({ dataset: account.dataset });
  gateway.simulator.fail({ status: 422 }, { path: /test-runs$/ });

  const { results } = (
    await gateway.data('{ journey(id: "journey-1") { results { evaluationSummary { linked } } } }')
  ).journey;

  const linked = ['run-1', 'run-2', 'run-3'].map((run) => account.expected(run).summary.linked);
  expect(results.evaluationSummary.linked).toBe(linked[0] + linked[1] + linked[2]);
});

describe('among 1,000 unrelated results of 70 kB', () => {
  const dataset = generateDataset({ testCases: 10, resultsPerCase: 1, unrelatedResults: 1_000 });
  for (const row of dataset.results) if (!row.tags[TAG]) row.evaluated_model_output = 'x'.repeat(70_000);

  it('10 small ones are joined', async () => {
    const { data } = await startGateway({ dataset });

    const { results } = (
      await data('{ journey(id: "journey-1") { results { evaluationSummary { linked } } } }')
    ).journey;

    expect(results.evaluationSummary.linked).toBe(10);
  });

  it('all are counted, in smaller pages', async () => {
    const { data, simulator } = await startGateway({ dataset });

    const { evaluationGroups } = await data('{ evaluationGroups { count } }');

    expect(evaluationGroups.reduce((sum, { count }) => sum + count, 0)).toBe(1_010);
    expect(simulator.calls.length).toBeLessThanOrEqual(25);
  });
});

it('pages through large results that share one instant', async () => {
  const results = times(90, (index) =>
    createResult({ id: String(index + 1), evaluated_model_output: 'x'.repeat(70_000) }),
  );
  const { data } = await startGateway({
    dataset: { ...generateDataset(), results },
    settings: { MAX_REPLY_MB: '1' },
  });

  expect(await data('{ evaluationGroups { count } }')).toEqual({ evaluationGroups: [{ count: 90 }] });
});
