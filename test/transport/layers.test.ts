import { setImmediate as settle } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { Agent } from 'undici';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { createMemoryStore } from '../../src/cache/memory.ts';
import { MemoryBudget } from '../../src/memory/budget.ts';
import { Batch } from '../../src/transport/batch.ts';
import { CircuitBreaker } from '../../src/transport/breaker.ts';
import { withCache } from '../../src/transport/cache.ts';
import { coalesce } from '../../src/transport/coalesce.ts';
import { createConcurrencyLimiter } from '../../src/transport/concurrency.ts';
import { withDeadline } from '../../src/transport/deadline.ts';
import { decodeResponse } from '../../src/transport/decode.ts';
import { createStatusError } from '../../src/transport/errors.ts';
import { createExchange } from '../../src/transport/http.ts';
import { withMemoryReservation } from '../../src/transport/memory.ts';
import { withTelemetry } from '../../src/transport/telemetry.ts';
import { withRateLimits } from '../../src/transport/rate-limit.ts';
import { withRetries } from '../../src/transport/retry.ts';
import { listen } from '../gateway.ts';
import { createCall, createDeferredLayer, metrics, getOutcome, useFakeClock } from './calls.ts';
import { eventually, times } from './probes.ts';

const createFailure = (status) => createStatusError(createCall(), status);
const createDeadline = (remainingMs) => ({ remainingMs, pauseDuring: (wait) => wait });
const createMinuteDeadline = () => createDeadline(60_000);

describe('a batch', () => {
  it('runs only its share of the slots', async () => {
    const slots = { total: 4, runningBatches: 0 };
    const [first, second] = [createDeferredLayer(), createDeferredLayer()];
    for (const { layer } of [first, second]) {
      const batch = new Batch(slots, () => false);
      times(10, () => batch.run(layer));
    }
    expect([first.calls.length, second.calls.length]).toEqual([4, 2]);

    for (const { resolve } of first.calls) resolve();
    await settle();
    expect(first.calls).toHaveLength(4 + 2);
  });

  it.each([
    [503, 3],
    [401, 3],
    [404, 10],
  ])('that keeps getting %i sends %i of its 10 calls', async (status, sent) => {
    const breaker = new CircuitBreaker();
    const batch = new Batch({ total: 1, runningBatches: 0 }, () => breaker.isOpen(createCall()));
    const task = vi.fn().mockRejectedValue(createFailure(status));
    const send = withRetries(metrics, breaker.wrap(task));
    const outcomes = await Promise.all(
      times(10, () => getOutcome(batch.run(() => send(createCall(), createMinuteDeadline())))),
    );
    expect(outcomes).toEqual(times(10, () => createFailure(status).code));
    expect(new Set(task.mock.calls.map(([call]) => call)).size).toBe(sent);
  });
});

describe('the memory layer', () => {
  it('reserves memory for a response as it arrives, and releases it on failure', async () => {
    const budget = new MemoryBudget(1e9, 0);
    const { layer, calls } = createDeferredLayer();
    const outcome = getOutcome(withMemoryReservation(budget.open(), createCall().request, layer));
    const [{ call: onBytes, reject }] = calls;

    const download = {};
    for (const bytes of [100_000, 300_000]) onBytes(bytes, download);
    expect(budget.usedBytes).toBe(600_000);
    reject(createFailure(503));
    expect([await outcome, budget.usedBytes]).toEqual(['VENDOR_UNAVAILABLE', 0]);
  });

  it('counts a large response once, until the last request that shares it has ended', async () => {
    const budget = new MemoryBudget(1e9, 0);
    const response = { bytes: 100_000 };
    const requests = times(2, () => budget.open());
    for (const memory of requests)
      await withMemoryReservation(memory, createCall().request, async () => response);

    const used = [budget.usedBytes, ...requests.map((memory) => (memory.close(), budget.usedBytes))];
    expect(used).toEqual([200_000, 200_000, 0]);
  });
});

describe('decoding', () => {
  it('decodes large responses one at a time, and continues after a failure or an abort', async () => {
    const { layer: decode, calls: started } = createDeferredLayer();
    const calls = times(3, () => createCall('/a', { request: { decode } }));
    const outcomes = calls.map((call) => getOutcome(decodeResponse(call, Buffer.alloc(300_000))));
    calls[1].controller.abort('left');

    await eventually(() => expect(started).toHaveLength(1));
    expect(decodeResponse(createCall(), Buffer.from('"small"'))).toBe('small');
    for (let turn = 0; turn < 5; turn++) await settle();
    expect(started).toHaveLength(1);
    started[0].reject('broken');
    await eventually(() => expect(started).toHaveLength(2));
    started[1].resolve('decoded');
    expect(await Promise.all(outcomes)).toEqual(['broken', 'left', 'decoded']);
  });
});

describe('coalescing', () => {
  it('shares a call, and aborts it only when its last caller has aborted', async () => {
    const { layer, calls } = createDeferredLayer();
    const fetch = coalesce(layer);
    const callers = times(2, () => new AbortController());
    const outcomes = callers.map(({ signal }) => getOutcome(fetch(createCall(), signal)));

    callers[0].abort('first left');
    expect(calls.map(({ call }) => call.controller.signal.aborted)).toEqual([false]);
    callers[1].abort('second left');
    expect(calls.map(({ call }) => call.controller.signal.aborted)).toEqual([true]);
    expect(await Promise.all(outcomes)).toEqual(['first left', 'second left']);
  });

  it('does not share a call that bypasses the cache with one that uses it', () => {
    const { layer, calls } = createDeferredLayer();
    const fetch = coalesce(layer);
    for (const fresh of [false, true, true])
      void fetch(createCall('/a', { fresh }), new AbortController().signal);
    expect(calls.map(({ call }) => call.fresh)).toEqual([false, true]);
  });
});

describe('the cache layer', () => {
  function start(send) {
    const store = createMemoryStore(1e6, 60_000);
    onTestFinished(() => store.close());
    return withCache(store, metrics, send);
  }

  it('stores a response only if it can be decoded', async () => {
    const send = vi.fn().mockResolvedValueOnce('not JSON').mockResolvedValue('1');
    const fetch = start(send);
    await expect(fetch(createCall())).rejects.toThrow(SyntaxError);
    expect([await fetch(createCall()), await fetch(createCall())]).toMatchObject([
      { value: 1 },
      { value: 1 },
    ]);
    expect(send).toHaveBeenCalledTimes(2);
  });

  it('does not let a slow call overwrite the response of a later one', async () => {
    const { layer, calls } = createDeferredLayer();
    const fetch = start(layer);
    const [slow, later] = times(2, () => fetch(createCall('/a', { fresh: true })));
    calls[1].resolve('"new"');
    await later;
    calls[0].resolve('"old"');
    await slow;
    expect((await fetch(createCall())).value).toBe('new');
  });
});

describe('the deadline', () => {
  useFakeClock();

  it('fails and aborts a call that is late, and no other', async () => {
    const { layer, calls } = createDeferredLayer();
    const outcomes = times(2, () => getOutcome(withDeadline(1000, layer)(createCall())));
    await vi.advanceTimersByTimeAsync(999);
    calls[0].resolve('in time');
    await vi.advanceTimersByTimeAsync(1);
    expect(await Promise.all(outcomes)).toEqual(['in time', 'VENDOR_TIMEOUT']);
    expect(calls.map(({ call }) => call.controller.signal.aborted)).toEqual([false, true]);
  });
});

describe('retries', () => {
  useFakeClock();

  it.each([
    [503, 3],
    [408, 3],
    [401, 1],
    [422, 1],
  ])('give a %i %i attempts in all', async (status, attempts) => {
    const send = vi.fn().mockRejectedValue(createFailure(status));
    const outcome = getOutcome(withRetries(metrics, send)(createCall(), createMinuteDeadline()));
    await vi.runAllTimersAsync();
    expect(await outcome).toBe(createFailure(status).code);
    expect(send).toHaveBeenCalledTimes(attempts);
  });
});

describe('the breaker', () => {
  it('sends one probe at a time to a failing endpoint, until one succeeds', async () => {
    const { layer, calls } = createDeferredLayer();
    const breaker = new CircuitBreaker().wrap(layer);
    const sendCalls = (count, path = '/a') =>
      Promise.all(times(count, () => getOutcome(breaker(createCall(path), createMinuteDeadline()))));
    const failing = sendCalls(10);
    for (const { reject } of calls.splice(0)) reject(createFailure(503));
    await failing;

    void sendCalls(5, '/other');
    expect(calls.splice(0)).toHaveLength(5);

    const sharing = sendCalls(5);
    await eventually(() => expect(calls).toHaveLength(1));
    calls.pop().reject(createFailure(503));
    expect(await sharing).toEqual(times(5, () => 'VENDOR_UNAVAILABLE'));

    void sendCalls(5);
    await eventually(() => expect(calls).toHaveLength(1));
    calls.pop().resolve('ok');
    await eventually(() => expect(calls).toHaveLength(4));
  });
});

describe('slots', () => {
  it('are counted for each vendor, across its keys', async () => {
    const { layer, calls } = createDeferredLayer();
    const runInSlot = createConcurrencyLimiter(1);
    for (const call of [
      createCall(),
      createCall('/a', { key: 'other' }),
      createCall('/a', { vendor: 'PATRONUS' }),
    ]) {
      void runInSlot(call, () => layer(call));
    }
    await settle();
    expect(calls.map(({ call }) => call.account.vendor)).toEqual(['CONFIDENT', 'PATRONUS']);
  });
});

describe('the rate limit layer', () => {
  it('pauses the key whose quota is exhausted, and no other', async () => {
    const headers = { 'x-spent': 'minute', date: 'Sun, 01 Nov 2026 09:00:10 GMT' };
    const send = withRateLimits(
      new CircuitBreaker(),
      createConcurrencyLimiter(4),
      vi.fn().mockResolvedValue({ status: 200, headers, body: 'ok' }),
    );
    const createShortDeadline = () => createDeadline(10_000);
    expect(await send(createCall(), createShortDeadline())).toBe('ok');
    await expect(send(createCall(), createShortDeadline())).rejects.toThrow(/Try again in (4\d|50) s/);
    expect(await send(createCall('/a', { key: 'other' }), createShortDeadline())).toBe('ok');
  });

  it('includes the vendor’s hint for a rejected key', async () => {
    const send = withRateLimits(
      new CircuitBreaker(),
      createConcurrencyLimiter(4),
      vi.fn().mockResolvedValue({ status: 401, headers: {} }),
    );
    await expect(send(createCall(), createMinuteDeadline())).rejects.toThrow(
      'answered 401 to GET /a. Check the test key.',
    );
  });

  it('names both the key and the plan as causes of a 403', async () => {
    const send = withRateLimits(
      new CircuitBreaker(),
      createConcurrencyLimiter(4),
      vi.fn().mockResolvedValue({ status: 403, headers: {} }),
    );
    await expect(send(createCall(), createMinuteDeadline())).rejects.toThrow(
      /key is wrong, or the account's plan.*Check the test key/,
    );
  });
});

describe('an exchange', () => {
  async function runExchange(handler) {
    const agent = new Agent();
    onTestFinished(() => agent.destroy());
    return createExchange(agent, { MAX_REPLY_MB: 1 })(
      createCall('/a', { baseUrl: `${await listen(handler)}/prefix` }),
    );
  }

  it('sends the key under the path prefix, and reads gzipped UTF-8', async () => {
    const response = await runExchange((req, res) =>
      res.setHeader('content-encoding', 'gzip').end(gzipSync(`${req.url} ${req.headers.key} 配送`)),
    );
    expect(response.body.toString()).toBe('/prefix/a key 配送');
  });

  it('drops the body of an error', async () => {
    const response = await runExchange((_req, res) => res.writeHead(422).end('a prompt'));
    expect(response).toEqual({ status: 422, headers: expect.any(Object) });
  });

  it('is logged by its endpoint, without its path', async () => {
    const log = { warn: vi.fn(), debug: vi.fn() };
    const call = createCall('/a', { request: { endpoint: 'GET /a/{id}', path: '/a/secret' } });
    await withTelemetry({ log, metrics }, async () => ({ status: 503, headers: {} }))(call);
    expect(log.warn.mock.calls).toMatchObject([[{ endpoint: 'GET /a/{id}', status: 503 }, 'vendor call']]);
    expect(JSON.stringify(log.warn.mock.calls)).not.toContain('secret');
  });
});
