import { describe, expect, it } from 'vitest';
import { generateDataset } from '../../src/simulator/dataset.ts';
import { NO_CACHE, startGateway } from '../gateway.ts';
import { eventually, EVERY_JOURNEY, JOIN, ONE_CALL, createSearchQuery, times } from './probes.ts';

describe('a vendor that is down', () => {
  it.each([
    ['before a scan', 0],
    ['in the middle of lookups', 120_000],
  ])(
    '%s costs a join of 300 few calls, and does not affect the other vendor',
    async (_when, unrelatedResults) => {
      const gateway = await startGateway({
        settings: NO_CACHE,
        dataset: generateDataset({ testCases: 300, unrelatedResults }),
      });
      const { simulator } = gateway;
      // In a busy account, a lookup for each test case costs less than a scan.
      await gateway.data(JOIN);
      expect(simulator.callsTo('patronus').length >= 300).toBe(unrelatedResults > 0);
      simulator.resetCalls();
      simulator.fail({ status: 500 }, { vendor: 'patronus' });

      const { data, codes } = await gateway.query(JOIN);

      expect(codes).toEqual(['VENDOR_UNAVAILABLE']);
      expect(data.journey.results.testCases.nodes).toEqual(
        gateway.dataset.journeys[0].testCases.map(({ testCaseId }) => ({
          id: testCaseId,
          evaluations: null,
        })),
      );
      expect(simulator.callsTo('patronus').length).toBeLessThanOrEqual(100);
      simulator.recover();
      await gateway.data(JOIN);
    },
  );

  it('receives few retries from many requests, and is used again immediately', async () => {
    const { query, data, simulator } = await startGateway();
    simulator.fail({ status: 503 });

    const responses = await Promise.all(times(100, (app) => query(createSearchQuery(app))));

    expect(new Set(responses.flatMap(({ codes }) => codes))).toEqual(new Set(['VENDOR_UNAVAILABLE']));
    expect(simulator.calls.length).toBeLessThan(150);
    simulator.recover();
    await data(ONE_CALL.patronus);
  });

  it('costs a long batch one round of timeouts when it hangs', async () => {
    const { query, simulator } = await startGateway({
      dataset: generateDataset({ journeys: 50, testCases: 0 }),
      settings: { VENDOR_CONCURRENCY: '4', VENDOR_TIMEOUT_MS: '1000' },
    });
    simulator.fail('hang', { path: /paths$/ });

    const { codes } = await query(EVERY_JOURNEY);

    expect(codes).toEqual(['VENDOR_TIMEOUT']);
    expect(simulator.callsTo('/v2/journeys/')).toHaveLength(4);
  });

  it('is not mistaken for one call that keeps failing', async () => {
    const { query, simulator } = await startGateway({ dataset: generateDataset({ journeys: 50 }) });
    simulator.fail({ status: 500 }, { path: '/v2/journeys/journey-3/' });

    const { errors } = await query(EVERY_JOURNEY);

    expect(errors).toMatchObject([{ path: ['journeys', 2, 'results'] }]);
  });
});

describe('a vendor that is limiting', () => {
  const LAST_SECOND = 'Sun, 01 Nov 2026 09:00:59 GMT';

  it.each([
    ['Retry-After in seconds', { 'retry-after': '1' }],
    ['Retry-After as a date', { 'retry-after': 'Sun, 01 Nov 2026 09:01:00 GMT', date: LAST_SECOND }],
    ['a spent minute', { 'x-ratelimit-rpm-remaining-requests': '0', date: LAST_SECOND }],
  ])('is waited for: %s', async (_name, headers) => {
    const { data, simulator } = await startGateway();
    simulator.fail({ status: 429, headers }, { times: 1 });
    const startedAt = Date.now();

    await data(ONE_CALL.patronus);

    // A lower bound, which a slow machine cannot break.
    expect(Date.now() - startedAt).toBeGreaterThanOrEqual(990);
    expect(simulator.calls).toHaveLength(2);
  });

  it('gets no call during a long pause, not even those that were queueing', async () => {
    const { query, data, simulator } = await startGateway({
      latencyMs: 300,
      settings: { VENDOR_CONCURRENCY: '2' },
    });
    simulator.fail({ status: 429, headers: { 'retry-after': '600' } }, { vendor: 'patronus' });

    const responses = await Promise.all(times(20, (app) => query(createSearchQuery(app))));

    for (const { errors } of responses) expect(errors[0].message).toMatch(/Try again in \d+ s/);
    expect(simulator.calls.length).toBeLessThanOrEqual(2);
    await data(ONE_CALL.confident);
  });

  it.each([true, false])(
    'gives a complete answer at 10 calls a second, with Retry-After %s',
    async (retryAfter) => {
      const dataset = generateDataset({ journeys: 50, testCases: 2, resultsPerCase: 0 });
      const { data, simulator } = await startGateway({ dataset, rateLimit: { calls: 10, retryAfter } });

      expect((await data(EVERY_JOURNEY)).journeys).toEqual(
        times(50, () => ({ results: { outcomes: { total: 2 } } })),
      );
      expect(simulator.calls.length).toBeLessThan(100);
    },
  );

  it('is not retried when the monthly quota is exhausted', async () => {
    const { query, simulator } = await startGateway();
    simulator.fail({ status: 429, headers: { 'x-ratelimit-monthly-remaining-requests': '0' } });

    const { codes, errors } = await query(ONE_CALL.patronus);

    expect(codes).toEqual(['VENDOR_RATE_LIMITED']);
    expect(errors[0].message).toContain('monthly quota');
    expect(simulator.calls).toHaveLength(1);
  });
});

describe('calls in flight', () => {
  const createJourneys = (journeys: number) => generateDataset({ journeys, testCases: 2, resultsPerCase: 0 });

  it('are capped across requests', async () => {
    const { data, simulator } = await startGateway({ latencyMs: 100, settings: { VENDOR_CONCURRENCY: '4' } });

    await Promise.all(times(20, (app) => data(createSearchQuery(app))));

    expect(simulator.peakInFlight).toBe(4);
  });

  it('come from a long batch gradually: none times out, and a new request does not wait for its end', async () => {
    const { data, simulator } = await startGateway({
      dataset: createJourneys(90),
      latencyMs: 50,
      settings: { VENDOR_CONCURRENCY: '2', VENDOR_TIMEOUT_MS: '1500' },
    });
    const batch = data(EVERY_JOURNEY);
    await eventually(() => expect(simulator.calls.length).toBeGreaterThan(2));

    await data('{ journey(id: "journey-1") { edges { when } } }');

    expect(simulator.calls.length).toBeLessThan(60);
    expect((await batch).journeys).toHaveLength(90);
  });

  it('time out in the queue too', async () => {
    const { query, simulator } = await startGateway({
      settings: { VENDOR_CONCURRENCY: '1', VENDOR_TIMEOUT_MS: '300' },
    });
    simulator.fail('hang');

    const responses = await Promise.all(times(30, (app) => query(createSearchQuery(app))));

    expect(responses.flatMap(({ codes }) => codes)).toEqual(times(30, () => 'VENDOR_TIMEOUT'));
  });

  it('are aborted, and the rest of their batch dropped, when the caller aborts', async () => {
    const { post, data, simulator } = await startGateway({
      dataset: createJourneys(20),
      settings: { VENDOR_CONCURRENCY: '4', VENDOR_TIMEOUT_MS: '600000' },
    });
    simulator.fail('hang', { path: /paths$/ });
    const caller = new AbortController();
    post({ query: EVERY_JOURNEY }, { signal: caller.signal }).catch(() => undefined);
    const getHungCalls = () => simulator.callsTo('/v2/journeys/');
    await eventually(() => expect(getHungCalls()).toHaveLength(4));

    caller.abort();

    await eventually(() => expect(getHungCalls().filter(({ abandoned }) => abandoned)).toHaveLength(4));
    await data('{ journeys { id } }');
    expect(getHungCalls()).toHaveLength(4);
  });
});
