import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { AgedAccount } from '../../src/simulator/aged/account.ts';
import { generateDataset } from '../../src/simulator/dataset.ts';
import { startVendors } from './vendors.ts';

const nowMs = Date.parse('2026-12-01T12:00:00Z');
const SMALL = { journeys: 2, days: 3, casesPerRun: 4, resultsPerCase: 2, productionPerDay: 20, nowMs };
const createTagFilter = (id) => ({ tags: { confident_test_case_id: id } });

describe('an aged account', () => {
  it('responds to every search as a stored copy of its results does', async () => {
    const account = new AgedAccount(SMALL);
    account.addResult({ testCaseId: 'case-0-1-1', created_at: '2026-11-29T20:00:00.000001Z', pass: false });
    account.addResult({ testCaseId: 'case-0-1-1', created_at: null });
    account.deleteResult(account.getResults('case-1-2-0')[0].id);
    const aged = await startVendors({ dataset: account });
    const results = await aged.search({});
    const stored = await startVendors({ dataset: { journeys: [], testRuns: [], results } });
    expect(results.filter(({ app }) => app === 'simulations')).toHaveLength(2 * 3 * 4 * 2 + 2 - 1);

    const row = fc.constantFrom(...results);
    const request = fc.record(
      {
        limit: fc.integer({ min: 1, max: 60 }),
        order: fc.constantFrom('created_at', '-created_at'),
        app: fc.constantFrom('simulations', 'production'),
        pass: fc.boolean(),
        tags: row.map(({ tags }) => tags),
        after_datetime: row.map(({ created_at }) => created_at),
        before_datetime: row.map(({ created_at }) => created_at),
        after_id: row.map(({ id }) => id),
        before_id: row.map(({ id }) => id),
      },
      { requiredKeys: [] },
    );
    const agrees = fc.asyncProperty(request, row, async (filters, { id }) => {
      const body = JSON.stringify(filters).replace(/(_id":)"(\d+)"/g, '$1$2');
      expect(await aged.searchIds(body)).toEqual(await stored.searchIds(body));
      expect((await aged.read(`/v1/evaluation-results/${id}`)).evaluation_result.id).toBe(id);
    });
    await fc.assert(agrees, { seed: 1, numRuns: 80 });
  });

  it('serves a window, a run and its results out of 1,500 days, and counts the bytes', async () => {
    const account = new AgedAccount({ journeys: 10, days: 1500, productionPerDay: 5000, nowMs });
    const { simulator, read, search } = await startVendors({ dataset: account });
    const window = `start=${account.run('run-3-1499').createdAt}&end=${new Date(nowMs).toISOString()}`;

    const { testCases } = (await read(`/v2/journeys/j3/paths?${window}`)).data;
    const passed = testCases.filter(({ success }) => success).length;
    expect(account.countConfidentVerdicts('run-3-1499')).toEqual({ passed, failed: 200 - passed });
    expect((await read(`/v1/test-runs?${window}`)).data.totalTestRuns).toBe(7);
    expect((await read('/v2/test-runs/run-3-1499')).data.testCases).toHaveLength(200);
    expect(await search(createTagFilter('case-3-1499-7'))).toHaveLength(5);

    simulator.resetCalls();
    await search({ app: 'simulations' });
    await search({ app: 'production' });
    const [simulations, production] = simulator.calls.map(({ bytes }) => bytes);
    expect(simulations / 1e6).toBeCloseTo(1.88, 1);
    expect(production / 1e6).toBeCloseTo(2.12, 1);
    expect(simulator.served).toEqual({ calls: 2, bytes: simulations + production });
  });

  it('shares each night’s run among the journeys on request', async () => {
    const { read } = await startVendors({ dataset: new AgedAccount({ ...SMALL, sharedRuns: true }) });
    const { testRuns } = (await read('/v1/test-runs')).data;
    expect(testRuns).toMatchObject([2, 1, 0].map((day) => ({ id: `run-all-${day}`, totalTests: 8 })));
  });

  it('shows a run that is added, and then changed', async () => {
    const account = new AgedAccount(SMALL);
    const { read, search } = await startVendors({ dataset: account });
    const run = account.addRun({ journeyId: 'j1', status: 'IN_PROGRESS', change: () => ({ success: true }) });
    expect((await read('/v1/test-runs')).data.testRuns[0]).toMatchObject({ id: 'run-1-3', testsPassed: 4 });
    expect(await search(createTagFilter('case-1-3-0'))).toHaveLength(2);

    run.status = 'COMPLETED';
    account.editTestCases(run.id)[0].success = false;
    for (const { testCaseId } of account.getTestCases(run.id)) account.addResult({ testCaseId, pass: false });
    expect((await read('/v2/test-runs/run-1-3')).data).toMatchObject({ status: 'COMPLETED', testsFailed: 1 });
    expect(account.countPatronusVerdicts(run.id)).toEqual({ passed: 0, failed: 4 });
  });
});

describe('a rate limit', () => {
  it('rejects the calls past a minute’s quota, and says so as Patronus does', async () => {
    const rateLimit = { calls: 2, per: 'minute', retryAfter: true } as const;
    const { simulator, post, request } = await startVendors({ dataset: generateDataset(), rateLimit });
    const replies = [await post({}), await post({}), await post({})];
    expect(replies.map(({ status }) => status)).toEqual([200, 200, 429]);
    expect(replies.map(({ headers }) => headers.get('x-ratelimit-rpm-remaining-requests'))).toEqual([
      '1',
      '0',
      '0',
    ]);
    expect(Number(replies[2].headers.get('retry-after'))).toBeGreaterThan(30);

    simulator.setRateLimit();
    expect((await request('/v1/whoami')).status).toBe(200);
  });
});
