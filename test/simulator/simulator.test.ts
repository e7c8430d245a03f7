import { Agent, get } from 'node:http';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { generateDataset, createResult } from '../../src/simulator/dataset.ts';
import { PATRONUS_KEY } from '../../src/simulator/simulator.ts';
import { startVendors } from './vendors.ts';

const JOURNEYS = '/v2/journeys';
const WHOAMI = '/v1/whoami';
const dataset = generateDataset();

describe('the simulator', () => {
  it('keeps each key to its own data', async () => {
    const { request } = await startVendors({
      dataset,
      accounts: { other: generateDataset({ journeys: 2 }) },
    });
    const getStatus = async (path: string, headers: Record<string, string>) =>
      (await request(path, { headers })).status;

    expect(await getStatus(JOURNEYS, { CONFIDENT_API_KEY: PATRONUS_KEY })).toBe(401);
    expect(await getStatus(WHOAMI, {})).toBe(401);
    expect(await getStatus(WHOAMI, { 'X-API-KEY': 'other' })).toBe(200);
    expect(await getStatus(`${JOURNEYS}/journey-2`, { CONFIDENT_API_KEY: 'other' })).toBe(200);
    expect((await request(`${JOURNEYS}/journey-2`)).status).toBe(404);
  });

  it('logs calls under a path prefix, and how many overlapped', async () => {
    const { simulator, request, post } = await startVendors({
      dataset,
      pathPrefix: '/proxy',
      latencyMs: 200,
    });

    await Promise.all([request(`${JOURNEYS}?page=1`), post({ limit: 1 })]);

    expect(simulator.callsTo('confident')).toMatchObject([{ path: JOURNEYS, query: { page: '1' } }]);
    expect(simulator.callsTo('/v1/evaluation')).toMatchObject([{ body: '{"limit":1}', abandoned: false }]);
    expect(simulator.peakInFlight).toBe(2);
    expect((await fetch(new URL(JOURNEYS, simulator.url))).status).toBe(404);
  });

  it('follows data that changes while it runs', async () => {
    const { simulator, searchIds } = await startVendors({ dataset });
    const replacement = generateDataset({ testCases: 0 });

    simulator.setDataset(replacement);
    expect(await searchIds({})).toEqual([]);

    replacement.results.push(createResult({ id: '1' }));
    expect(await searchIds({})).toEqual(['1']);
  });

  it('compresses responses on request', async () => {
    const { request } = await startVendors({ dataset, gzip: true });

    const response = await request(JOURNEYS);

    expect(response.headers.get('content-encoding')).toBe('gzip');
    expect(await response.json()).toMatchObject({ success: true });
  });
});

describe('simulated faults', () => {
  it('apply in sequence, within their scope, until exhausted or cleared', async () => {
    const { simulator, request } = await startVendors({ dataset });
    simulator.fail({ status: 429, headers: { 'retry-after': '3' } }, { vendor: 'patronus', times: 1 });
    simulator.fail({ status: 503 }, { path: /whoami/ });

    expect((await request(JOURNEYS)).status).toBe(200);
    expect((await request(WHOAMI)).headers.get('retry-after')).toBe('3');
    expect((await request(WHOAMI)).status).toBe(503);
    simulator.recover();
    expect((await request(WHOAMI)).status).toBe(200);
  });

  it.each(['reset', 'cut-off', 'html'] as const)(
    '%s corrupts one response and not the next',
    async (fault) => {
      const { simulator, read } = await startVendors({ dataset });
      simulator.fail(fault, { times: 1 });

      await expect(read(JOURNEYS)).rejects.toThrow();
      await expect(read(JOURNEYS)).resolves.toMatchObject({ success: true });
      expect(simulator.calls[0]?.abandoned).toBe(false);
    },
  );

  it.each(['hang', 'trickle', { delayMs: 60_000 }] as const)('%j outlasts the client', async (fault) => {
    const { simulator, request } = await startVendors({ dataset });
    const client = new AbortController();
    simulator.fail(fault);

    const body = request(JOURNEYS, { signal: client.signal }).then((response) => response.text());
    await vi.waitUntil(() => simulator.calls.length > 0);
    client.abort();

    await expect(body).rejects.toThrow();
    await vi.waitUntil(() => simulator.calls[0]?.abandoned);
  });

  it.each(['oversized', 'over-compressed'] as const)('%s decodes to more than 64 MB', async (fault) => {
    const { simulator, request } = await startVendors({ dataset });
    simulator.fail(fault);

    const body = await (await request(JOURNEYS)).arrayBuffer();

    expect(body.byteLength).toBeGreaterThan(64 * 2 ** 20);
  });

  it('stale-socket drops only a connection that is reused', async () => {
    const { simulator } = await startVendors({ dataset });
    const agent = new Agent({ keepAlive: true, maxSockets: 1 });
    onTestFinished(() => agent.destroy());
    const call = () =>
      new Promise((resolve) => {
        get(simulator.url + WHOAMI, { agent }, (response) =>
          response.resume().on('end', () => resolve('answered')),
        ).on('error', () => resolve('dropped'));
      });
    simulator.fail('stale-socket');

    expect([await call(), await call(), await call()]).toEqual(['answered', 'dropped', 'answered']);
  });
});
