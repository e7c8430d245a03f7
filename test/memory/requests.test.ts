import { once } from 'node:events';
import { request } from 'node:http';
import { describe, expect, it, onTestFinished } from 'vitest';
import { AgedAccount } from '../../src/simulator/aged/account.ts';
import { generateDataset, createResult } from '../../src/simulator/dataset.ts';
import { NO_CACHE, startGateway } from '../gateway.ts';
import { eventually, EVERY_JOURNEY, times } from '../transport/probes.ts';

const createTotalQuery = (journey) => `{ journey(id: "j${journey}") { results { outcomes { total } } } }`;

/** A journey's history is 1.3 MB, and reserves a quarter of the 10 MB. */
const startWithSmallBudget = (options = {}) =>
  startGateway({
    dataset: new AgedAccount({ journeys: 8, days: 25 }),
    settings: { ...NO_CACHE, MEMORY_BUDGET_MB: '10' },
    ...options,
  });

const getReservedBytes = async (url) =>
  Number(/^evalgraph_memory_reserved_bytes (.*)$/m.exec(await (await fetch(`${url}/metrics`)).text())[1]);

describe('a request that can never fit', () => {
  it('is rejected before it has read everything, with a hint that works', async () => {
    const dataset = new AgedAccount({ journeys: 8, days: 25 });
    const { query, data, simulator, url } = await startWithSmallBudget({
      dataset,
      settings: { ...NO_CACHE, MEMORY_BUDGET_MB: '10', VENDOR_CONCURRENCY: '1' },
    });

    const rejected = await query(EVERY_JOURNEY);

    expect(rejected).toMatchObject({ data: null, codes: ['LIMIT_EXCEEDED'] });
    expect(rejected.errors[0].message).toMatch(/9 MB of memory.*test cases.*`window`/);
    expect(simulator.calls.length).toBeLessThan(6);
    const start = dataset.run('run-0-24').createdAt;
    await data(`{ journeys { results(window: { start: "${start}" }) { outcomes { total } } } }`);
    expect(await getReservedBytes(url)).toBe(0);
  });

  it.each([
    ['conversations', 'testRuns { testCases(first: 1) { nodes { conversation { scenario } } } }'],
    ['the answer', `testCases(first: 5000) { nodes { ${times(90, (index) => `a${index}: name`)} } }`],
  ])('is told when it is mostly %s', async (what, fields) => {
    const { query } = await startWithSmallBudget();
    const { errors } = await query(`{ journey(id: "j0") { results { ${fields} } } }`);
    expect(errors).toMatchObject([{ message: expect.stringContaining(`mostly for ${what}.`) }]);
  });

  it("is told when it is mostly Patronus's results, whose summary still fits", async () => {
    const dataset = new AgedAccount({ days: 1, casesPerRun: 50, resultsPerCase: 200 });
    const { query, data } = await startWithSmallBudget({ dataset, settings: { MEMORY_BUDGET_MB: '30' } });
    const inRun = (fields) => `{ journey(id: "j0") { testRun { ${fields} } } }`;

    const { errors } = await query(inRun('testCases { nodes { evaluations { id } } }'));

    expect(errors).toMatchObject([{ message: expect.stringContaining("mostly for Patronus's results.") }]);
    expect((await data(inRun('evaluationSummary { linked }'))).journey.testRun.evaluationSummary.linked).toBe(
      50,
    );
  });

  it("is told to review fewer journeys when it is mostly a history's results", async () => {
    const dataset = new AgedAccount({ journeys: 4, days: 13, casesPerRun: 10, resultsPerCase: 60 });
    const { query, data } = await startWithSmallBudget({ dataset, settings: { MEMORY_BUDGET_MB: '8' } });

    const { errors } = await query('{ releaseReview { decision } }');

    expect(errors).toMatchObject([
      { message: expect.stringMatching(/history of a release review.*`journeyIds`/) },
    ]);
    const { releaseReview } = await data(
      '{ releaseReview(journeyIds: ["j0"]) { journeys { history { id } } } }',
    );
    expect(releaseReview.journeys[0].history).toHaveLength(12);
  });

  it('is rejected part of the way through a page of large results', async () => {
    const dataset = generateDataset({ resultsPerCase: 0, unrelatedResults: 1_000 });
    for (const row of dataset.results) row.evaluated_model_output = 'x'.repeat(70_000);
    const { query, simulator } = await startWithSmallBudget({
      dataset,
      settings: { MEMORY_BUDGET_MB: '80' },
    });

    const { codes } = await query('{ evaluationResults(first: 1000) { nodes { id } } }');

    expect(codes).toEqual(['LIMIT_EXCEEDED']);
    // All of them would take 16 pages of 63, after two that were too large.
    expect(simulator.calls.length).toBeLessThan(12);
  });

  it('fails only its field if one response is too large to decode', async () => {
    const { query } = await startWithSmallBudget({ dataset: new AgedAccount({ days: 60 }) });
    const { data, errors } = await query('{ journey(id: "j0") { name results { outcomes { total } } } }');
    expect(data.journey).toEqual({ name: 'Journey j0', results: null });
    expect(errors[0].message).toMatch(/1.4 MB.*`window`.*larger heap/);
  });
});

it('reads far more than the budget when it retains none of it', async () => {
  const dataset = new AgedAccount({ days: 20 });
  const { data, simulator } = await startWithSmallBudget({ dataset, settings: { MEMORY_BUDGET_MB: '15' } });
  expect(await data('{ evaluationGroups(groupBy: APP) { count } }')).toEqual({
    evaluationGroups: [{ count: 20_000 }],
  });
  expect(simulator.served.bytes).toBeGreaterThan(30e6);
});

describe('very many results at one instant', { timeout: 120_000 }, () => {
  function startWithTiedResults(MEMORY_BUDGET_MB) {
    const dataset = generateDataset({ testCases: 100, unrelatedResults: 10_000 });
    const [{ created_at }] = dataset.results;
    for (const row of dataset.results) Object.assign(row, { created_at, explanation: 'Kind. '.repeat(300) });
    return startWithSmallBudget({ dataset, settings: { MEMORY_BUDGET_MB } });
  }
  const LINKED = '{ journey(id: "journey-1") { results { evaluationSummary { linked } } } }';

  it('are not retained by a join', async () => {
    const { data, url } = await startWithTiedResults('30');

    expect((await data(LINKED)).journey.results.evaluationSummary.linked).toBe(100);
    expect(await getReservedBytes(url)).toBe(0);
  });

  it('are joined when they fit', async () => {
    const { data } = await startWithTiedResults('400');

    expect((await data(LINKED)).journey.results.evaluationSummary.linked).toBe(100);
  });
});

describe('large requests that do not fit together', () => {
  const createSlowLargeQuery = (journey) =>
    `{ journey(id: "j${journey}") { name results { outcomes { total } } } }`;

  it('run in sequence, while small ones continue', async () => {
    const { data, simulator, url } = await startWithSmallBudget();
    // The names come late, so each request holds its history for a while.
    simulator.fail({ delayMs: 300 }, { path: /journeys(\/j\d)?$/ });

    const responses = Promise.all(times(6, (journey) => data(createSlowLargeQuery(journey))));
    await data('{ evaluationResults(first: 1) { nodes { id } } }');

    for (const { journey } of await responses) expect(journey.results.outcomes.total).toBe(5_000);
    expect(await getReservedBytes(url)).toBe(0);
  });

  it('get OVERLOADED and Retry-After after MEMORY_WAIT_SECONDS', async () => {
    const { post, data, simulator, url } = await startWithSmallBudget({
      settings: { ...NO_CACHE, MEMORY_BUDGET_MB: '10', MEMORY_WAIT_SECONDS: '0.1' },
    });
    simulator.fail('hang', { path: /journeys(\/j\d)?$/ });
    const older = new AbortController();
    for (const journey of [0, 1, 2])
      post({ query: createSlowLargeQuery(journey) }, { signal: older.signal }).catch(() => undefined);
    await eventually(async () => expect(await getReservedBytes(url)).toBeGreaterThan(7.8e6));

    const response = await post({ query: createTotalQuery(3) });

    expect([response.status, response.headers.get('retry-after')]).toEqual([503, '5']);
    expect(await response.json()).toMatchObject({ errors: [{ extensions: { code: 'OVERLOADED' } }] });
    older.abort();
    await eventually(async () => expect(await getReservedBytes(url)).toBe(0));
    await data(createTotalQuery(3));
  });
});

describe('a client that stops reading', () => {
  const dataset = generateDataset({ testCases: 1 });
  dataset.results = [
    createResult({ evaluated_model_output: 'x'.repeat(1e6), tags: dataset.results[0].tags }),
  ];
  const LARGE = `testCases { nodes { evaluations { ${times(30, (index) => `a${index}: evaluatedModelOutput`)} } } }`;

  it.each([
    ['a response', 'application/json', `{ journey(id: "journey-1") { results { ${LARGE} } } }`],
    ['a stream', 'text/event-stream', `subscription { journeyResults(journeyId: "journey-1") { ${LARGE} } }`],
  ])('%s is disconnected, and its memory is released', async (_what, accept, query) => {
    const { url, logs } = await startGateway({ dataset, settings: { SEND_TIMEOUT_SECONDS: '1' } });
    const clientRequest = request(`${url}/graphql`, {
      method: 'POST',
      headers: { accept, 'content-type': 'application/json' },
    });
    onTestFinished(() => void clientRequest.destroy());
    const [response] = await once(clientRequest.end(JSON.stringify({ query })), 'response');

    await eventually(() => expect(logs.join()).toContain('"route":"/graphql"'));

    await eventually(async () => expect(await getReservedBytes(url)).toBe(0));
    await expect(response.toArray()).rejects.toThrow('aborted');
  });

  it('is not confused with a subscriber who has nothing to read', async () => {
    const { post, url } = await startGateway({ settings: { SEND_TIMEOUT_SECONDS: '0.05' } });
    const query = 'subscription { journeyResults(journeyId: "journey-1") { id } }';
    const response = await post({ query }, { headers: { accept: 'text/event-stream' } });
    onTestFinished(() => response.body.cancel());
    await new Promise((resolve) => setTimeout(resolve, 500));
    expect(await (await fetch(`${url}/metrics`)).text()).toContain('evalgraph_open_streams 1');
  });
});
