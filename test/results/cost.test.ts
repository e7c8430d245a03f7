import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { AgedAccount, type NewRun } from '../../src/simulator/aged/account.ts';
import type { AgedOptions } from '../../src/simulator/aged/shape.ts';
import { startGateway } from '../gateway.ts';

const MB = 1e6;
const DAY_MS = 86_400_000;
const TTL_MS = 1_000;
const YEAR = { journeys: 10, days: 365, productionPerDay: 5_000 };

const RATE = 'testRunId evaluationSummary { passRate { passed failed } }';
const NEWEST = `query ($id: ID! = "j0") { journey(id: $id) { compare { verdict } testRun { ${RATE} } } }`;
const RUNS = `query ($start: DateTime, $id: ID! = "j0") { journey(id: $id) { results(window: { start: $start }) { testRuns { ${RATE} } } } }`;

/** The default settings, but for a shorter wait until the cache runs out. */
async function start(shape: AgedOptions, settings = {}) {
  const account = new AgedAccount({ ...YEAR, ...shape });
  const gateway = await startGateway({
    dataset: account,
    settings: { CACHE_TTL_SECONDS: String(TTL_MS / 1000), ...settings },
  });
  const { simulator } = gateway;

  /** Checks each run's rate against the account, and gives what the answer cost. */
  async function measureCost(query: string, variables: { id?: string; start?: string } = {}) {
    simulator.resetCalls();
    const { testRun, results } = (await gateway.data(query, variables)).journey;
    const runs = results?.testRuns ?? [testRun];
    for (const { testRunId, evaluationSummary } of runs)
      expect(evaluationSummary.passRate).toEqual(
        account.countPatronusVerdicts(testRunId, variables.id ?? 'j0'),
      );
    const searches = simulator.callsTo('patronus');
    return { ...simulator.served, runs: runs.length, searches: searches.length };
  }
  return { ...gateway, account, measureCost };
}

const getDaysAgo = (days: number) => new Date(Date.now() - days * DAY_MS).toISOString();

describe("the newest run's summary", () => {
  it.each([365, 1_500])('takes 30 calls and 35 MB at %i days, and then 6 calls and 1.5 MB', async (days) => {
    const { account, measureCost } = await start({ days });

    const cold = await measureCost(NEWEST);
    expect(cold.calls).toBeLessThanOrEqual(30);
    expect(cold.bytes).toBeLessThanOrEqual(35 * MB);

    const runId = `run-0-${days - 1}`;
    const before = account.countPatronusVerdicts(runId);
    const [late, backdated] = account
      .getTestCases(runId)
      .filter(({ testCaseId }) => account.getResults(testCaseId).every(({ pass }) => pass));
    account.addResult({ testCaseId: late.testCaseId, pass: false });
    account.addResult({ testCaseId: backdated.testCaseId, pass: false, created_at: getDaysAgo(200) });
    expect(account.countPatronusVerdicts(runId).failed).toBe(before.failed + 2);
    await sleep(TTL_MS);

    const warm = await measureCost(NEWEST);
    expect(warm.calls).toBeLessThanOrEqual(6);
    expect(warm.bytes).toBeLessThanOrEqual(1.5 * MB);
  });

  it.each<[AgedOptions, number]>([
    [{ hoursAgo: 0 }, 25],
    [{ journeys: 1, productionPerDay: 0 }, 10],
    [{ journeys: 3, casesPerRun: 50, resultsPerCase: 2, sharedRuns: true }, 12],
    [{ journeys: 2, casesPerRun: 1_000, resultsPerCase: 3, productionPerDay: 20_000 }, 30],
    // Here a scan would read 170 pages, so each test case is looked up.
    [{ productionPerDay: 500_000 }, 210],
  ])('in an account with %j takes at most %i searches, and then 2', async (shape, maxSearchCount) => {
    const { measureCost } = await start({ days: 40, ...shape });

    expect((await measureCost(NEWEST)).searches).toBeLessThanOrEqual(maxSearchCount);
    await sleep(TTL_MS);
    expect((await measureCost(NEWEST)).searches).toBe(2);
  });

  it('takes no search for another journey that the same scan covered', async () => {
    const { measureCost } = await start({ days: 40 }, { CACHE_TTL_SECONDS: '600' });
    await measureCost(NEWEST);

    expect((await measureCost(NEWEST, { id: 'j7' })).searches).toBe(0);
  });

  it("takes no search for one criterion's figures, once all are known", async () => {
    const { measureCost, data, simulator, account } = await start({ days: 40 }, { CACHE_TTL_SECONDS: '600' });
    await measureCost(NEWEST);
    simulator.resetCalls();
    const rows = account.getTestCases('run-0-39').flatMap(({ testCaseId }) => account.getResults(testCaseId));
    const { criteria } = rows[0];

    const { testRun } = (
      await data(`{ journey(id: "j0") { testRun {
        evaluationSummary(filter: { criteria: "${criteria}" }) { metrics { name passRate { failed } } }
      } } }`)
    ).journey;

    const failed = rows.filter((row) => row.criteria === criteria && !row.pass).length;
    expect(testRun.evaluationSummary.metrics).toEqual([{ name: criteria, passRate: { failed } }]);
    expect(simulator.callsTo('patronus')).toEqual([]);
  });

  it.each<[string, NewRun, number]>([
    ['that nobody has judged', { judged: false }, 210],
    ['that is dated after its results', { createdAt: getDaysAgo(-1) }, 210],
  ])('of a run %s is right', async (_kind, run, maxSearchCount) => {
    const { account, measureCost } = await start({ days: 40, journeys: 1 });
    account.addRun(run);

    expect((await measureCost(NEWEST)).searches).toBeLessThanOrEqual(maxSearchCount);
  });
});

it(
  "gives each run's rate for the last 30 days in 520 calls, and then in 10",
  { timeout: 300_000 },
  async () => {
    const { measureCost } = await start({});
    const variables = { start: getDaysAgo(30) };

    const cold = await measureCost(RUNS, variables);
    expect(cold.runs).toBe(30);
    expect(cold.calls).toBeLessThanOrEqual(520);

    await sleep(TTL_MS);
    expect((await measureCost(RUNS, variables)).calls).toBeLessThanOrEqual(10);
  },
);

it('looks up an old run, rather than scan all that came after it', async () => {
  const { measureCost, simulator } = await start({});

  const { searches } = await measureCost(`{ journey(id: "j0") { testRun(id: "run-0-100") { ${RATE} } } }`);

  expect(searches).toBeLessThanOrEqual(212);
  expect(simulator.callsTo('patronus').reduce((sum, { bytes }) => sum + bytes, 0)).toBeLessThanOrEqual(
    25 * MB,
  );
});

it('keeps the pages that a failed request read, so that a retry resumes from there', async () => {
  const { measureCost, query, simulator } = await start({ days: 40 }, { CACHE_TTL_SECONDS: '600' });
  simulator.fail({ delayMs: 0 }, { vendor: 'patronus', times: 10 });
  simulator.fail({ status: 422 }, { vendor: 'patronus' });
  expect((await query(NEWEST)).codes).toEqual(['VENDOR_REJECTED']);
  simulator.recover();

  expect((await measureCost(NEWEST)).searches).toBeLessThanOrEqual(10);
});

it('reads the 60 pages of evaluationGroups side by side, with few wasted calls', async () => {
  const { data, simulator, account } = await start({ days: 4, productionPerDay: 6_000 });
  simulator.fail({ delayMs: 50 });
  const expected = [...account.results.dated({}, false)].length;

  const { evaluationGroups } = await data('{ evaluationGroups { count } }');

  expect(evaluationGroups.reduce((sum, { count }) => sum + count, 0)).toBe(expected);
  expect(simulator.calls.length).toBeLessThanOrEqual(75);
  expect(simulator.peakInFlight).toBeGreaterThanOrEqual(8);
});

it('still scans for a run just after a short range read has covered the newest results', async () => {
  const { data, measureCost } = await start({ days: 40, journeys: 1 }, { CACHE_TTL_SECONDS: '600' });
  await data(`{ evaluationGroups(filter: { afterDatetime: "${getDaysAgo(0.01)}" }) { count } }`);

  expect((await measureCost(NEWEST)).searches).toBeLessThanOrEqual(10);
});
