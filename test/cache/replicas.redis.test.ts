import { describe, expect, it } from 'vitest';
import { generateDataset } from '../../src/simulator/dataset.ts';
import { CONFIDENT_KEY, PATRONUS_KEY } from '../../src/simulator/simulator.ts';
import { startGateway, startVendors } from '../gateway.ts';
import { eventually, JOIN, ONE_CALL, createSearchQuery, times } from '../transport/probes.ts';
import { REDIS_PASSWORD, reserveRedis } from './redis-server.ts';

const FETCHED_AT = '{ journey(id: "journey-1") { results { fetchedAt } } }';

async function setUp({ isUp = true } = {}) {
  const redis = await reserveRedis();
  const server = isUp ? await redis.start() : undefined;
  const simulator = await startVendors({
    latencyMs: 5,
    accounts: { other: generateDataset({ testCases: 7 }) },
  });
  const startReplica = (settings = {}) =>
    startGateway({ simulator, settings: { REDIS_URL: redis.url, CACHE_TTL_SECONDS: '600', ...settings } });

  /** Repeats `query` until it makes no call, since writes are asynchronous and a replica may be reconnecting. */
  const waitUntilCached = (gateway, query = FETCHED_AT) =>
    eventually(async () => {
      simulator.resetCalls();
      const data = await gateway.data(query);
      expect(simulator.calls).toEqual([]);
      return data;
    });

  return { redis, server, simulator, startReplica, waitUntilCached };
}

describe('replicas on one Redis', () => {
  it.each([FETCHED_AT, ONE_CALL.patronus])('share the responses behind %s', async (query) => {
    const { simulator, startReplica, waitUntilCached } = await setUp();
    const [one, other] = [await startReplica(), await startReplica()];
    await waitUntilCached(other, createSearchQuery('to connect'));
    const first = await waitUntilCached(one, query);

    expect(await other.data(query)).toEqual(first);
    expect(simulator.calls).toEqual([]);
  });

  it("share Confident's side of a join, while each fills its own store from Patronus", async () => {
    const { simulator, startReplica, waitUntilCached } = await setUp();
    const [one, other] = [await startReplica(), await startReplica()];
    await waitUntilCached(other, createSearchQuery('to connect'));
    const first = await waitUntilCached(one, JOIN);

    expect(await other.data(JOIN)).toEqual(first);
    expect(simulator.calls).toMatchObject([{ vendor: 'patronus' }]);
  });

  it('finish their last write when they close, with no warning', async () => {
    const { redis, simulator, startReplica, waitUntilCached } = await setUp();
    const closing = await startReplica();
    await waitUntilCached(closing, createSearchQuery('to connect'));
    const client = await redis.connect();
    await client.flushAll();

    await closing.gateway.execute({ query: FETCHED_AT });
    await closing.gateway.close();

    expect(simulator.calls).toHaveLength(1);
    expect(await client.dbSize()).toBe(1);
    expect(closing.logs.join('')).not.toContain('Redis');
  });

  it('bypass it for no-cache', async () => {
    const { startReplica, waitUntilCached } = await setUp();
    const gateway = await startReplica();
    const cached = await waitUntilCached(gateway);

    expect(await gateway.data(FETCHED_AT, {}, { 'cache-control': 'no-cache' })).not.toEqual(cached);
  });

  it('each apply their own CACHE_TTL_SECONDS', async () => {
    const { startReplica, waitUntilCached } = await setUp();
    const cached = await waitUntilCached(await startReplica());
    const shortTtlReplica = await startReplica({ CACHE_TTL_SECONDS: '0.001' });

    expect(await shortTtlReplica.data(FETCHED_AT)).not.toEqual(cached);
  });

  it('share nothing between keys', async () => {
    const { startReplica, waitUntilCached } = await setUp();
    const gateway = await startReplica({ CALLER_KEYS: 'true' });
    await waitUntilCached(gateway, ONE_CALL.confident);
    const withKey = (key) => gateway.query(ONE_CALL.confident, {}, { 'x-confident-api-key': key });

    expect((await withKey('other')).data.journey.results.outcomes.total).toBe(7);
    expect((await withKey('wrong')).codes).toEqual(['VENDOR_UNAUTHORIZED']);
  });

  it('store responses under hashes that expire, and no vendor key anywhere', async () => {
    const { redis, startReplica, waitUntilCached } = await setUp();
    const gateway = await startReplica();
    await waitUntilCached(gateway);
    await waitUntilCached(gateway, createSearchQuery('planted prompt'));
    const client = await redis.connect();

    const keys = await client.keys('*');

    expect(keys).toHaveLength(2);
    for (const key of keys) {
      expect(key).toMatch(/^evalgraph:v2:[\da-f]{64}$/);
      expect(await client.ttl(key)).toBeGreaterThan(0);
      expect(await client.get(key)).not.toMatch(new RegExp(`${CONFIDENT_KEY}|${PATRONUS_KEY}`));
    }
  });

  it.each(['nonsense', `${Date.now()}\n{"success":true}`])('treat the entry %j as a miss', async (entry) => {
    const { redis, startReplica, waitUntilCached } = await setUp();
    const gateway = await startReplica();
    const expected = await waitUntilCached(gateway, ONE_CALL.confident);
    const client = await redis.connect();
    for (const key of await client.keys('*')) await client.set(key, entry);

    expect(await gateway.data(ONE_CALL.confident)).toEqual(expected);
  });
});

describe('no request fails, and the cache comes back, when Redis', () => {
  it('is down at the start', async () => {
    const { redis, startReplica, waitUntilCached } = await setUp({ isUp: false });
    const gateway = await startReplica();

    await gateway.data(JOIN);
    expect((await fetch(`${gateway.url}/readyz`)).status).toBe(200);
    await redis.start();
    await waitUntilCached(gateway);

    expect(gateway.logs.filter((line) => line.includes('Redis is not answering'))).toHaveLength(1);
    expect(gateway.logs.join()).not.toContain(REDIS_PASSWORD);
  });

  it('is frozen at the start', async () => {
    const { server, startReplica, waitUntilCached } = await setUp();
    server.kill('SIGSTOP');
    const gateway = await startReplica();

    await gateway.data(JOIN);
    server.kill('SIGCONT');
    await waitUntilCached(gateway);
  });

  it.each(['SIGKILL', 'SIGSTOP'] as const)('gets %s under load', async (signal) => {
    const { redis, server, startReplica, waitUntilCached } = await setUp();
    const gateway = await startReplica();
    const expected = await waitUntilCached(gateway, JOIN);
    let responseCount = 0;

    await Promise.all(
      times(8, async () => {
        while (responseCount < 160) {
          expect(await gateway.data(JOIN)).toEqual(expected);
          if (++responseCount === 40) server.kill(signal);
        }
      }),
    );

    expect(gateway.logs.join()).toContain('Redis is not answering');
    if (signal === 'SIGKILL') await redis.start();
    else server.kill('SIGCONT');
    await waitUntilCached(gateway);
  });
});
