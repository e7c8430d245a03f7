import { once } from 'node:events';
import { request } from 'node:http';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { AgedAccount } from '../../src/simulator/aged/account.ts';
import { generateDataset, createResult, createTestCase } from '../../src/simulator/dataset.ts';
import { listen, getVendorSettings, startGateway, startVendors } from '../gateway.ts';
import { serveCli } from '../process.ts';

const INTERVAL_MS = 20;
const PATHS = '/v2/journeys/journey-1/paths';

const createSubscription = (fields: string, args = 'journeyId: "journey-1"') =>
  `subscription { journeyResults(${args}) { ${fields} } }`;
const TOTAL = createSubscription('outcomes { total }');
const createTotalEvent = (total: number) => ({ data: { journeyResults: { outcomes: { total } } } });
const getErrorCodes = (event) => event.errors?.map(({ extensions }) => extensions.code);

const waitUntil = (check: () => unknown) => vi.waitFor(check, { timeout: 30_000, interval: 10 });
const start = (settings = {}, options = {}) =>
  startGateway({ ...options, settings: { POLL_INTERVAL_SECONDS: String(INTERVAL_MS / 1000), ...settings } });
const addTestCase = ({ journeys: [{ testCases }] }) =>
  testCases.push(createTestCase({ testCaseId: `new-${testCases.length}` }));

/** Reads nothing from the socket until the first event is requested. */
async function openStream({ url }, query = TOTAL, headers = {}, variables?: object) {
  const req = request(`${url}/graphql`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', accept: 'text/event-stream', ...headers },
  });
  const disconnect = () => void req.destroy();
  onTestFinished(disconnect);
  const [res] = await once(req.end(JSON.stringify({ query, variables })), 'response');

  async function* read() {
    for await (const line of createInterface(res).on('error', () => undefined))
      if (line.startsWith('data: ')) yield JSON.parse(line.slice('data: '.length));
  }
  const events = read();

  async function readRemaining() {
    const all = [];
    for await (const event of events) all.push(event);
    return all;
  }
  return { res, disconnect, readRemaining, next: async () => (await events.next()).value };
}

async function waitForCalls(simulator, target: string, extraCount: number) {
  const expectedCount = simulator.callsTo(target).length + extraCount;
  await waitUntil(() => expect(simulator.callsTo(target).length).toBeGreaterThanOrEqual(expectedCount));
}

const waitUntilPollingStops = (simulator) =>
  waitUntil(async () => {
    simulator.resetCalls();
    await sleep(10 * INTERVAL_MS);
    expect(simulator.calls).toEqual([]);
  });

const getOpenStreamCount = async ({ url }) =>
  Number(/open_streams (\d+)/.exec(await (await fetch(`${url}/metrics`)).text())[1]);

describe('events', () => {
  it('are sent immediately, and then only when the result changes, regardless of the cache', async () => {
    const gateway = await start({ CACHE_TTL_SECONDS: '600' });
    const stream = await openStream(gateway);
    expect(await stream.next()).toEqual(createTotalEvent(20));

    await waitForCalls(gateway.simulator, PATHS, 3);
    addTestCase(gateway.dataset);

    expect(await stream.next()).toEqual(createTotalEvent(21));
  });

  it("are sent when a run's status changes, and at no other time", async () => {
    const gateway = await start({ CACHE_TTL_SECONDS: '600' });
    const run = gateway.dataset.testRuns.at(-1);
    run.status = 'IN_PROGRESS';
    const stream = await openStream(gateway, createSubscription('testRuns { status }'));
    const statuses = async () =>
      (await stream.next()).data.journeyResults.testRuns.map(({ status }) => status).sort();
    expect(await statuses()).toEqual(['COMPLETED', 'IN_PROGRESS']);

    await waitForCalls(gateway.simulator, '/v2/test-runs', 3);
    run.status = 'COMPLETED';

    expect(await statuses()).toEqual(['COMPLETED', 'COMPLETED']);
    expect(gateway.simulator.callsTo('patronus')).toEqual([]);
  });

  it('are sent when a linked result is added or deleted, but not for an unrelated one', async () => {
    const gateway = await start({ CACHE_TTL_SECONDS: '600' });
    const { results } = gateway.dataset;
    const stream = await openStream(
      gateway,
      createSubscription('testCases(first: 5) { nodes { evaluations { id } } }'),
    );
    const count = async () => (await stream.next()).data.journeyResults.testCases.nodes[0].evaluations.length;
    expect(await count()).toBe(3);

    results.push(createResult({ id: '1' }));
    await waitForCalls(gateway.simulator, 'patronus', 3);
    results.push(createResult({ id: '2', tags: { confident_test_case_id: 'journey-1-case-00001' } }));
    expect(await count()).toBe(4);

    results.pop();
    expect(await count()).toBe(3);
  });

  it('are sent for a backdated result in an old account, which only a sync has to find', async () => {
    const account = new AgedAccount({ journeys: 2, days: 40, productionPerDay: 5_000 });
    const gateway = await start({ CACHE_TTL_SECONDS: '600' }, { dataset: account });
    const args = `journeyId: "j0", window: { start: "${account.run('run-0-39').createdAt}" }`;
    const stream = await openStream(
      gateway,
      createSubscription('evaluationSummary { passRate { passed failed } }', args),
    );
    const rate = async () => (await stream.next()).data.journeyResults.evaluationSummary.passRate;
    const before = await rate();
    gateway.simulator.resetCalls();

    await waitForCalls(gateway.simulator, 'patronus', 4);
    const { testCaseId } = account
      .getTestCases('run-0-39')
      .find((each) => account.getResults(each.testCaseId).every(({ pass }) => pass));
    account.addResult({ testCaseId, pass: false, created_at: account.run('run-0-1').createdAt });

    expect(await rate()).toEqual({ passed: before.passed - 1, failed: before.failed + 1 });
    expect(gateway.simulator.callsTo('patronus').filter(({ bytes }) => bytes > 200_000)).toEqual([]);
  });

  it('each bypass the cache', async () => {
    const gateway = await start({ CACHE_TTL_SECONDS: '600' });
    const stream = await openStream(
      gateway,
      createSubscription('journey { name } evaluationSummary { linked }'),
    );
    expect((await stream.next()).data.journeyResults.evaluationSummary.linked).toBe(20);

    gateway.dataset.journeys[0].name = 'Renamed';
    gateway.dataset.results.length = 0;
    addTestCase(gateway.dataset);

    expect((await stream.next()).data.journeyResults).toEqual({
      journey: { name: 'Renamed' },
      evaluationSummary: { linked: 0 },
    });
  });

  it('skip to the latest value for a client that reads slowly', async () => {
    const gateway = await start();
    const { testCases } = gateway.dataset.journeys[0];
    // Each event is larger than the buffers of a loopback connection.
    testCases[0].name = 'x'.repeat(200_000);
    const names = Array.from({ length: 60 }, (_, index) => `name${index}: name`);
    const stream = await openStream(
      gateway,
      createSubscription(`testCases { totalCount nodes { ${names} } }`),
    );

    for (let change = 0; change < 12; change++) {
      addTestCase(gateway.dataset);
      await waitForCalls(gateway.simulator, PATHS, 2);
    }

    const totals = [];
    while (totals.at(-1) !== 32) totals.push((await stream.next()).data.journeyResults.testCases.totalCount);
    expect(totals.length).toBeLessThanOrEqual(5);
  });

  it('are marked so that no proxy buffers them', async () => {
    const { res } = await openStream(await start(), TOTAL, { 'accept-encoding': 'gzip, br' });

    expect(res.headers).toMatchObject({ 'content-type': 'text/event-stream', 'x-accel-buffering': 'no' });
    expect(res.headers['content-encoding']).not.toMatch(/gzip|br/);
  });
});

describe('polling', () => {
  it('makes one vendor call an interval for 100 subscribers', async () => {
    const gateway = await start({ POLL_INTERVAL_SECONDS: '3600' });

    // One after another, so that the transport cannot merge calls of their own.
    for (let count = 0; count < 100; count++)
      expect(await (await openStream(gateway)).next()).toEqual(createTotalEvent(20));

    expect(gateway.simulator.calls).toHaveLength(1);
  });

  it('notifies all 100 of a change, with no more calls than intervals', async () => {
    const gateway = await start();
    const startedAt = performance.now();
    const streams = await Promise.all(Array.from({ length: 100 }, () => openStream(gateway)));
    await Promise.all(streams.map(({ next }) => next()));

    addTestCase(gateway.dataset);

    for (const { next } of streams) expect(await next()).toEqual(createTotalEvent(21));
    await waitForCalls(gateway.simulator, PATHS, 5);
    const intervals = (performance.now() - startedAt) / INTERVAL_MS;
    expect(gateway.simulator.calls.length).toBeLessThanOrEqual(intervals + 2);
  });

  it('searches Patronus once an interval for 20 subscribers, and notifies them all of a new result', async () => {
    const gateway = await start({ POLL_INTERVAL_SECONDS: '0.1' });
    const query = createSubscription('evaluationSummary { linked }');
    const streams = await Promise.all(Array.from({ length: 20 }, () => openStream(gateway, query)));
    await Promise.all(streams.map(({ next }) => next()));
    gateway.simulator.resetCalls();
    const startedAt = performance.now();

    await waitForCalls(gateway.simulator, 'patronus', 4);
    expect(gateway.simulator.callsTo('patronus').length).toBeLessThanOrEqual(
      (performance.now() - startedAt) / 100 + 2,
    );

    gateway.dataset.results.length = 0;
    for (const { next } of streams)
      expect((await next()).data.journeyResults.evaluationSummary.linked).toBe(0);
    for (const { disconnect } of streams) disconnect();
    await waitUntilPollingStops(gateway.simulator);
  });

  it('is shared by no two windows or keys', async () => {
    const accounts = { theirs: generateDataset({ testCases: 4 }) };
    const gateway = await start({ CALLER_KEYS: 'true' }, { accounts });
    const firstDay = 'journeyId: "journey-1", window: { end: "2026-11-02T00:00:00Z" }';

    const streams = [
      await openStream(gateway),
      await openStream(gateway, createSubscription('outcomes { total }', firstDay)),
      await openStream(gateway, TOTAL, { 'x-confident-api-key': 'theirs' }),
    ];

    expect(await Promise.all(streams.map(({ next }) => next()))).toEqual([20, 10, 4].map(createTotalEvent));
  });

  it('continues until the last client disconnects, and restarts for the next', async () => {
    const gateway = await start();
    const [first, last] = [await openStream(gateway), await openStream(gateway)];
    await Promise.all([first.next(), last.next()]);

    first.disconnect();
    await waitUntil(async () => expect(await getOpenStreamCount(gateway)).toBe(1));
    await waitForCalls(gateway.simulator, PATHS, 3);
    last.disconnect();
    await waitUntilPollingStops(gateway.simulator);

    addTestCase(gateway.dataset);
    expect(await (await openStream(gateway)).next()).toEqual(createTotalEvent(21));
  });

  it.each([
    ['the poll', 'confident'],
    ['an event', 'patronus'],
  ])('aborts the vendor call of %s when the client disconnects', async (_part, vendor) => {
    const gateway = await start({ VENDOR_TIMEOUT_MS: '600000' });
    gateway.simulator.fail('hang', { vendor });
    const query = createSubscription('evaluationSummary { linked }');
    const client = new AbortController();
    const init = { headers: { accept: 'text/event-stream' }, signal: client.signal };
    gateway.post({ query }, init).catch(() => undefined);
    await waitUntil(() => expect(gateway.simulator.callsTo(vendor)).not.toEqual([]));

    client.abort();

    await waitUntil(() => expect(gateway.simulator.callsTo(vendor)[0].abandoned).toBe(true));
    await waitUntilPollingStops(gateway.simulator);
  });
});

describe('executions', () => {
  const JOURNEY = '/v2/journeys/journey-1';
  const NAME = createSubscription('journey { name }');
  // Each execution of NAME reads the journey once, bypassing the cache.
  const countExecutions = ({ simulator }) => simulator.calls.filter(({ path }) => path === JOURNEY).length;
  const getName = async (stream) => (await stream.next()).data.journeyResults.journey.name;

  it.each([
    ['are shared by equal subscriptions', [], {}, 1],
    ['are not shared when there are plugins', [{}], {}, 5],
    ['are not reused under no-cache', [], { 'cache-control': 'no-cache' }, 5],
  ])('%s', async (_name, plugins, headers, executionCount) => {
    const gateway = await start({ POLL_INTERVAL_SECONDS: '3600' }, { plugins });

    for (let index = 0; index < 5; index++)
      expect(await getName(await openStream(gateway, NAME, headers))).toBe('Journey 1');

    expect(countExecutions(gateway)).toBe(executionCount);
  });

  it('are not shared between keys, documents or variables', async () => {
    const theirs = generateDataset();
    theirs.journeys[0].name = 'Theirs';
    const settings = { POLL_INTERVAL_SECONDS: '3600', CALLER_KEYS: 'true' };
    const gateway = await start(settings, { accounts: { theirs } });
    const page = `subscription ($first: Int!) {
      journeyResults(journeyId: "journey-1") { testCases(first: $first) { nodes { id } } } }`;
    const getPageSize = async (first: number) =>
      (await (await openStream(gateway, page, {}, { first })).next()).data.journeyResults.testCases.nodes
        .length;

    expect(await getName(await openStream(gateway, NAME))).toBe('Journey 1');
    expect(await getName(await openStream(gateway, NAME, { 'x-confident-api-key': 'theirs' }))).toBe(
      'Theirs',
    );
    expect(await (await openStream(gateway)).next()).toEqual(createTotalEvent(20));
    expect([await getPageSize(2), await getPageSize(3)]).toEqual([2, 3]);
  });

  it('are not reused after the poll interval', async () => {
    const gateway = await start();
    await getName(await openStream(gateway, NAME));
    gateway.dataset.journeys[0].name = 'Renamed';
    await waitForCalls(gateway.simulator, PATHS, 3);

    expect(await getName(await openStream(gateway, NAME))).toBe('Renamed');
  });

  it('continue for the other subscribers when the first disconnects', async () => {
    const gateway = await start({ POLL_INTERVAL_SECONDS: '3600' });
    gateway.simulator.fail({ delayMs: 500 }, { path: /journey-1$/ });
    const [first, second] = [await openStream(gateway, NAME), await openStream(gateway, NAME)];
    await waitUntil(() => expect(countExecutions(gateway)).toBe(1));

    first.disconnect();

    expect(await getName(second)).toBe('Journey 1');
  });

  it('run at most 16 at a time', async () => {
    const gateway = await start(
      { POLL_INTERVAL_SECONDS: '3600' },
      { dataset: generateDataset({ journeys: 24 }) },
    );
    gateway.simulator.fail('hang', { path: /journey-\d+$/ });
    const countHung = () => gateway.simulator.calls.filter(({ path }) => !path.endsWith('/paths')).length;
    const streams = [];
    for (const { id } of gateway.dataset.journeys)
      streams.push(await openStream(gateway, createSubscription('journey { name }', `journeyId: "${id}"`)));
    await waitUntil(() => expect(gateway.simulator.calls).toHaveLength(24 + 16));
    await sleep(200);
    expect(countHung()).toBe(16);

    streams[0].disconnect();

    await waitUntil(() => expect(countHung()).toBe(17));
  });

  it('serve 1,000 equal subscribers to 1,000 test cases in a 256 MB heap', { timeout: 240_000 }, async () => {
    const dataset = generateDataset({ testCases: 1_000, testRuns: 1, resultsPerCase: 1 });
    const simulator = await startVendors({ dataset });
    const server = await serveCli('serve', {
      ...getVendorSettings(simulator),
      NODE_OPTIONS: '--max-old-space-size=256',
    });
    const query = createSubscription(
      'evaluationSummary { linked } testCases(first: 2000) { nodes { id name outcome } }',
    );
    const readCounts = async ({ next }) => {
      const { evaluationSummary, testCases } = (await next()).data.journeyResults;
      return [testCases.nodes.length, evaluationSummary.linked];
    };
    const streams = await Promise.all(Array.from({ length: 1_000 }, () => openStream(server, query)));
    expect(await Promise.all(streams.map(readCounts))).toEqual(Array(1_000).fill([1_000, 1_000]));

    addTestCase(dataset);
    expect(await Promise.all(streams.map(readCounts))).toEqual(Array(1_000).fill([1_001, 1_000]));

    const id = String(BigInt(dataset.results.at(-1).id) + 1n);
    dataset.results.push(createResult({ id, tags: { confident_test_case_id: 'new-1000' } }));
    expect(await Promise.all(streams.map(readCounts))).toEqual(Array(1_000).fill([1_001, 1_001]));
  });
});

describe('an outage', () => {
  it("of Confident is reported once, without the vendor's response body, and the stream recovers", async () => {
    const gateway = await start();
    const stream = await openStream(gateway);
    await stream.next();

    gateway.simulator.fail({ status: 503, body: 'planted' }, { times: 3 });
    gateway.simulator.fail({ status: 502 });
    const outage = await stream.next();
    await waitForCalls(gateway.simulator, PATHS, 4);
    gateway.simulator.recover();

    expect(outage).toMatchObject({
      data: { journeyResults: null },
      errors: [{ extensions: { code: 'VENDOR_UNAVAILABLE', vendor: 'CONFIDENT' } }],
    });
    expect(JSON.stringify(outage)).not.toContain('planted');
    expect(await stream.next()).toEqual(createTotalEvent(20));
  });

  it('of Patronus is reported once, and recovers though Confident has nothing new', async () => {
    const gateway = await start();
    gateway.simulator.fail({ status: 503 }, { vendor: 'patronus' });
    const stream = await openStream(
      gateway,
      createSubscription('outcomes { total } evaluationSummary { linked }'),
    );

    const outage = await stream.next();
    expect(outage.data.journeyResults).toEqual({ outcomes: { total: 20 }, evaluationSummary: null });
    expect(getErrorCodes(outage)).toEqual(['VENDOR_UNAVAILABLE']);
    await waitForCalls(gateway.simulator, 'patronus', 4);
    gateway.simulator.recover();

    expect((await stream.next()).data.journeyResults.evaluationSummary).toEqual({ linked: 20 });
    // The event is not run again, so the next one that comes is for the next change.
    await waitForCalls(gateway.simulator, PATHS, 3);
    addTestCase(gateway.dataset);
    expect((await stream.next()).data.journeyResults.outcomes).toEqual({ total: 21 });
  });
});

describe('a stream', () => {
  it.each([
    ['LIMIT_EXCEEDED', createSubscription(`${'journey { results { '.repeat(8)} id ${'} }'.repeat(8)}`)],
    ['BAD_USER_INPUT', createSubscription('testCases(first: -1) { totalCount }')],
    ['BAD_USER_INPUT', createSubscription('id', 'journeyId: ".."')],
    ['GRAPHQL_VALIDATION_FAILED', 'subscription { journeyResults(journeyId: "1") @skip(if: true) { id } }'],
    ['BAD_USER_INPUT', createSubscription('id', 'journeyId: "journey-1", window: { start: "2026-11-02" }')],
  ])('is rejected with one %s before it starts: %s', async (code, query) => {
    const gateway = await start();

    const events = await (await openStream(gateway, query)).readRemaining();

    expect(events.map(getErrorCodes)).toEqual([[code]]);
    expect(gateway.simulator.calls).toEqual([]);
    await waitUntil(async () => expect(await getOpenStreamCount(gateway)).toBe(0));
  });

  it.each([
    ['NOT_FOUND', {}, createSubscription('id', 'journeyId: "unknown"')],
    ['NOT_CONFIGURED', { CONFIDENT_API_KEY: '' }, TOTAL],
    ['LIMIT_EXCEEDED', { MAX_OBJECTS: '10' }, createSubscription('testCases { nodes { id } }')],
  ])('ends with one %s, which waiting would not resolve', async (code, settings, query) => {
    const gateway = await start(settings);

    const events = await (await openStream(gateway, query)).readRemaining();

    expect(events.map(getErrorCodes)).toEqual([[code]]);
    await waitUntilPollingStops(gateway.simulator);
  });

  it('counts its limits for each event, not for its whole life', async () => {
    const gateway = await start({ MAX_VENDOR_CALLS: '1' });
    const stream = await openStream(gateway, createSubscription('id @skip(if: true) journey { name }'));

    for (let event = 0; event < 3; event++) {
      expect(await stream.next()).toEqual({ data: { journeyResults: { journey: { name: 'Journey 1' } } } });
      addTestCase(gateway.dataset);
    }
  });

  it('is rejected past MAX_STREAMS, until another ends', async () => {
    const gateway = await start({ MAX_STREAMS: '2' });
    const [first] = [await openStream(gateway), await openStream(gateway)];

    const [rejection] = await (await openStream(gateway)).readRemaining();
    first.disconnect();
    await waitUntil(async () => expect(await getOpenStreamCount(gateway)).toBe(1));

    expect(getErrorCodes(rejection)).toEqual(['LIMIT_EXCEEDED']);
    expect(rejection.errors[0].message).toContain('MAX_STREAMS');
    expect(await (await openStream(gateway)).next()).toEqual(createTotalEvent(20));
  });

  it.each(['application/json', 'multipart/mixed;subscriptionSpec=1.0,application/json'])(
    'tells a client that accepts only %s what to send',
    async (accept) => {
      const gateway = await start();

      const { status, errors } = await gateway.query(TOTAL, {}, { accept });

      expect(status).toBe(406);
      expect(errors[0].message).toContain('text/event-stream');
    },
  );

  it('needs a token, even for a journey that is being polled', async () => {
    const gateway = await start({ AUTH_TOKENS: 'secret' });

    const allowed = await openStream(gateway, TOTAL, { authorization: 'Bearer secret' });
    const rejected = await openStream(gateway);

    expect(await allowed.next()).toEqual(createTotalEvent(20));
    expect(rejected.res.statusCode).toBe(401);
  });

  it('ends when its JWT expires', async () => {
    const { publicKey, privateKey } = await generateKeyPair('ES256');
    const keys = [await exportJWK(publicKey)];
    const AUTH_JWKS_URL = await listen((_req, res) => res.end(JSON.stringify({ keys })));
    const gateway = await start({ AUTH_JWKS_URL, AUTH_ISSUER: 'issuer', AUTH_AUDIENCE: 'evalgraph' });
    // With the date frozen, the token is valid however long the request takes to arrive.
    vi.setSystemTime('2027-01-01T00:00:00.500Z');
    onTestFinished(() => void vi.useRealTimers());
    const token = await new SignJWT({ iss: 'issuer', aud: 'evalgraph' })
      .setProtectedHeader({ alg: 'ES256' })
      .setExpirationTime('1s')
      .sign(privateKey);

    const events = await (
      await openStream(gateway, TOTAL, { authorization: `Bearer ${token}` })
    ).readRemaining();

    expect(getErrorCodes(events.at(-1))).toEqual(['UNAUTHENTICATED']);
    vi.useRealTimers();
    await waitUntilPollingStops(gateway.simulator);
  });

  it('stays open past the longest delay of a timer when it has no token', async () => {
    const gateway = await start();
    const setTimer = vi.spyOn(globalThis, 'setTimeout');
    onTestFinished(() => setTimer.mockRestore());
    const stream = await openStream(gateway);
    await stream.next();

    const [onTimeout] = setTimer.mock.calls.find(([, delayMs]) => delayMs === 2 ** 31 - 1);
    onTimeout();
    addTestCase(gateway.dataset);

    expect(await stream.next()).toEqual(createTotalEvent(21));
  });

  it('ends cleanly on SIGTERM, while a running query still completes', async () => {
    const simulator = await startVendors();
    const server = await serveCli('serve', {
      ...getVendorSettings(simulator),
      SHUTDOWN_TIMEOUT_SECONDS: '600',
    });
    const stream = await openStream(server);
    await stream.next();
    simulator.fail({ delayMs: 500 }, { vendor: 'patronus' });
    const query = server.data('{ evaluationResults(first: 1) { nodes { id } } }');
    await waitUntil(() => expect(simulator.callsTo('patronus')).not.toEqual([]));

    server.child.kill('SIGTERM');

    expect(await stream.readRemaining()).toEqual([]);
    expect(stream.res.complete).toBe(true);
    expect((await query).evaluationResults.nodes).toHaveLength(1);
    expect((await server.exited).code).toBe(0);
  });
});
