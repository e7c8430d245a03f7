import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, vi } from 'vitest';
import { generateDataset } from '../../src/simulator/dataset.ts';
import { listen, startGateway } from '../gateway.ts';

const TOTAL = 'query Total($id: ID! = "journey-1") { journey(id: $id) { results { outcomes { total } } } }';
const CACHING = { CACHE_TTL_SECONDS: '60' };

/** Repeats `request` until its result is computed from cached responses, and so is cached itself. */
async function warmCache(gateway, ...request) {
  await gateway.query(...request);
  await sleep(5);
  await gateway.query(...request);
  return gateway.query(...request);
}

const getTotal = ({ data }) => data.journey.results.outcomes.total;

it('serves a repeated request without executing it again', async () => {
  const gateway = await startGateway({ settings: CACHING });
  const query = 'query Join { journey(id: "journey-1") { results { evaluationSummary { linked } } } }';

  const { data } = await warmCache(gateway, query);
  const metrics = await (await fetch(`${gateway.url}/metrics`)).text();

  expect(data.journey.results.evaluationSummary.linked).toBe(20);
  expect(metrics).toContain('evalgraph_join_plans_total{plan="sweep"} 1');
  expect(metrics).toContain('evalgraph_join_plans_total{plan="remembered"} 1');
  expect(metrics).toContain('evalgraph_cache_reads_total{vendor="PATRONUS",result="hit"} 1');
  expect(gateway.logs.filter((line) => line.includes('"operation":"Join"'))).toHaveLength(3);
});

it('distinguishes requests by their variables and by their keys', async () => {
  const dataset = generateDataset({ journeys: 2 });
  dataset.journeys[1].testCases.pop();
  const accounts = { other: generateDataset({ testCases: 7 }) };
  const gateway = await startGateway({ dataset, accounts, settings: { ...CACHING, CALLER_KEYS: 'true' } });

  expect(getTotal(await warmCache(gateway, TOTAL, {}))).toBe(20);
  expect(getTotal(await warmCache(gateway, TOTAL, { id: 'journey-2' }))).toBe(19);
  expect(getTotal(await warmCache(gateway, TOTAL, {}, { 'x-confident-api-key': 'other' }))).toBe(7);
  expect((await gateway.query(TOTAL, {}, { 'x-confident-api-key': 'wrong' })).codes).toEqual([
    'VENDOR_UNAUTHORIZED',
  ]);
});

it('requires a token even for a cached result', async () => {
  const gateway = await startGateway({ settings: { ...CACHING, AUTH_TOKENS: 'token' } });
  await warmCache(gateway, TOTAL, {}, { authorization: 'Bearer token' });

  expect((await gateway.query(TOTAL, {})).status).toBe(401);
});

it('invalidates a result once any request has fetched a newer response', async () => {
  const gateway = await startGateway({ settings: CACHING });
  await warmCache(gateway, TOTAL);
  gateway.dataset.journeys[0].testCases.pop();
  expect(getTotal(await gateway.query(TOTAL))).toBe(20);

  await gateway.data('{ journey(id: "journey-1") { results { id } } }', {}, { 'cache-control': 'no-cache' });

  expect(getTotal(await gateway.query(TOTAL))).toBe(19);
});

it('invalidates a result when its responses expire', async () => {
  const gateway = await startGateway({ settings: { CACHE_TTL_SECONDS: '0.5' } });
  await warmCache(gateway, TOTAL);
  gateway.dataset.journeys[0].testCases.pop();

  await vi.waitFor(async () => expect(getTotal(await gateway.query(TOTAL))).toBe(19), { timeout: 10_000 });
});

it('caches no result that depends on a failed call, even one that shows no error', async () => {
  const gateway = await startGateway({ settings: CACHING });
  const query = '{ journey(id: "journey-1") { results { diagram } } }';
  gateway.simulator.fail({ status: 404 }, { when: ({ path }) => !path.endsWith('/paths') });
  expect((await warmCache(gateway, query)).data.journey.results.diagram).not.toContain('Identify');

  gateway.simulator.recover();

  expect((await gateway.data(query)).journey.results.diagram).toContain('Identify');
});

it('sends a cached result as an event to a client that accepts nothing else', async () => {
  const gateway = await startGateway({ settings: CACHING });
  const { data } = await warmCache(gateway, TOTAL);

  const response = await gateway.post({ query: TOTAL }, { headers: { accept: 'text/event-stream' } });

  expect(await response.text()).toContain(`data: ${JSON.stringify({ data })}\n`);
});

it('never evicts a response for a query result', async () => {
  const dataset = generateDataset({ journeys: 2, testCases: 400 });
  const gateway = await startGateway({ dataset, settings: { ...CACHING, CACHE_MAX_MB: '2' } });
  await warmCache(gateway, TOTAL, { id: 'journey-2' });

  for (let first = 360; first < 400; first++) {
    await gateway.data(
      `{ journey(id: "journey-1") { results { testCases(first: ${first}) { nodes { id name actualPath } } } } }`,
    );
  }
  await gateway.data(TOTAL, { id: 'journey-2' });

  expect(gateway.simulator.calls).toHaveLength(2);
});

it('caches the newer of two responses when the older arrives last', async () => {
  let total = 20;
  let release;
  const held = new Promise((resolve) => (release = resolve));
  const CONFIDENT_BASE_URL = await listen((_req, res) => {
    const testCase = (_, index) => ({
      testCaseId: `c${index}`,
      testRunId: 'r',
      name: '',
      journeyStateIds: [],
      journeyPath: [],
    });
    const body = JSON.stringify({
      data: { testCases: Array.from({ length: total }, testCase), metrics: [] },
    });
    void (total-- === 20 ? held : Promise.resolve()).then(() => res.end(body));
  });
  const gateway = await startGateway({ settings: { ...CACHING, CONFIDENT_BASE_URL } });

  const slow = gateway.query(TOTAL);
  await vi.waitFor(() => expect(total).toBe(19));
  expect(getTotal(await gateway.query(TOTAL, {}, { 'cache-control': 'no-cache' }))).toBe(19);
  release();

  expect(getTotal(await slow)).toBe(20);
  expect(getTotal(await gateway.query(TOTAL))).toBe(19);
});

it('caches a slow response when a later call for it fails', async () => {
  const gateway = await startGateway({ settings: CACHING });
  gateway.simulator.fail({ delayMs: 500 }, { times: 1 });
  gateway.simulator.fail({ status: 422 }, { times: 1 });

  const slow = gateway.data(TOTAL);
  await vi.waitFor(() => expect(gateway.simulator.calls).toHaveLength(1));
  expect((await gateway.query(TOTAL, {}, { 'cache-control': 'no-cache' })).codes).toEqual([
    'VENDOR_REJECTED',
  ]);
  await slow;
  await gateway.data(TOTAL);

  expect(gateway.simulator.calls).toHaveLength(2);
});
