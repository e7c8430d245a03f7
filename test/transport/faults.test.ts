import { describe, expect, it } from 'vitest';
import type { Fault } from '../../src/simulator/simulator.ts';
import { listen, NO_CACHE, startGateway } from '../gateway.ts';
import { eventually, ONE_CALL, createSearchQuery, times } from './probes.ts';

const TRANSIENT_FAULTS: [string, Fault][] = [
  ['a reset', 'reset'],
  ['a cut-off body', 'cut-off'],
  ['408', { status: 408 }],
  ['429', { status: 429 }],
  ['500', { status: 500 }],
  ['503', { status: 503 }],
];

const PERSISTENT_FAULTS: [name: string, Fault, code: string, calls: number][] = [
  ['a reset', 'reset', 'VENDOR_UNAVAILABLE', 3],
  ['a cut-off body', 'cut-off', 'VENDOR_UNAVAILABLE', 3],
  ['HTML', 'html', 'VENDOR_BAD_RESPONSE', 1],
  ['another shape', { status: 200, body: '{"success":true}' }, 'VENDOR_BAD_RESPONSE', 1],
  ['broken gzip', { status: 200, headers: { 'content-encoding': 'gzip' } }, 'VENDOR_BAD_RESPONSE', 1],
  ['an oversized body', 'oversized', 'LIMIT_EXCEEDED', 1],
  ['an over-compressed body', 'over-compressed', 'LIMIT_EXCEEDED', 1],
  ['401', { status: 401 }, 'VENDOR_UNAUTHORIZED', 1],
  ['403', { status: 403 }, 'VENDOR_UNAUTHORIZED', 1],
  ['422', { status: 422 }, 'VENDOR_REJECTED', 1],
  ['429', { status: 429 }, 'VENDOR_RATE_LIMITED', 3],
  ['500', { status: 500 }, 'VENDOR_UNAVAILABLE', 3],
  ['503', { status: 503 }, 'VENDOR_UNAVAILABLE', 3],
];

describe.each(['confident', 'patronus'] as const)('%s', (vendor) => {
  const query = ONE_CALL[vendor];

  // With the cache on, a cached failure would fail the test. With one slot, so would a leaked slot.
  const start = (settings = {}) =>
    startGateway({
      settings: { CACHE_TTL_SECONDS: '60', VENDOR_CONCURRENCY: '1', MAX_REPLY_MB: '1', ...settings },
    });

  it.each(TRANSIENT_FAULTS)('returns the right result after %s', async (_name, fault) => {
    const { data, simulator } = await startGateway({ settings: NO_CACHE });
    const expected = await data(query);
    simulator.fail(fault, { times: 1 });

    expect(await data(query)).toEqual(expected);
    expect(simulator.calls).toHaveLength(3);
  });

  it.each(PERSISTENT_FAULTS)(
    'reports %s that persists, and then recovers',
    async (_name, fault, code, calls) => {
      const gateway = await start();
      gateway.simulator.fail(fault);

      const { errors } = await gateway.query(query);

      expect(errors).toMatchObject([{ extensions: { code, vendor: vendor.toUpperCase() } }]);
      expect(gateway.simulator.calls).toHaveLength(calls);
      gateway.simulator.recover();
      await gateway.data(query);
    },
  );

  it.each(['hang', 'trickle'] as const)('aborts a %s at the deadline', async (fault) => {
    const gateway = await start({ VENDOR_TIMEOUT_MS: '1000' });
    gateway.simulator.fail(fault, { times: 1 });

    expect((await gateway.query(query)).codes).toEqual(['VENDOR_TIMEOUT']);
    await eventually(() => expect(gateway.simulator.calls).toMatchObject([{ abandoned: true }]));
    await gateway.data(query);
  });

  it('never treats a 404 as an empty result', async () => {
    const gateway = await start();
    gateway.simulator.fail({ status: 404 }, { times: 1 });

    const { codes } = await gateway.query(query);

    expect(codes).toEqual([vendor === 'confident' ? 'NOT_FOUND' : 'VENDOR_REJECTED']);
    await gateway.data(query);
  });

  it('retries when a kept-alive socket has gone stale', async () => {
    const { data, simulator } = await startGateway({ settings: NO_CACHE });
    const expected = await data(query);
    simulator.fail('stale-socket');

    expect(await data(query)).toEqual(expected);
    expect(simulator.calls).toHaveLength(3);
  });

  it.each([302, 307])('does not follow a %i, which would leak the key', async (status) => {
    let followed = 0;
    const location = await listen((_req, res) => res.end(String(++followed)));
    const gateway = await start();
    gateway.simulator.fail({ status, headers: { location } }, { times: 1 });

    expect((await gateway.query(query)).codes).toEqual(['VENDOR_UNAVAILABLE']);
    await gateway.data(query);
    expect(followed).toBe(0);
  });

  it('reads gzip', async () => {
    const [plain, zipped] = [await startGateway(), await startGateway({ gzip: true })];

    expect(await zipped.data(query)).toEqual(await plain.data(query));
    expect(zipped.simulator.calls[0].headers['accept-encoding']).toBe('gzip');
  });
});

it('recovers from a whole pool of stale sockets', async () => {
  const { data, simulator } = await startGateway({ latencyMs: 50 });
  await Promise.all(times(16, (app) => data(createSearchQuery(app))));
  simulator.fail('stale-socket');

  await data(ONE_CALL.patronus);
});

it('is not blocked by a large error body, or by one that never ends', async () => {
  const endless = await listen((_req, res) => res.writeHead(422).write('x'.repeat(500_000)));
  const { query } = await startGateway({
    settings: { PATRONUS_API_BASE_URL: endless, VENDOR_CONCURRENCY: '1' },
  });

  const responses = await Promise.all(times(3, (app) => query(createSearchQuery(app))));

  expect(responses.flatMap(({ codes }) => codes)).toEqual(times(3, () => 'VENDOR_REJECTED'));
});
