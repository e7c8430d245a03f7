import * as fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { Batch } from '../../src/transport/batch.ts';
import { CircuitBreaker } from '../../src/transport/breaker.ts';
import { createConcurrencyLimiter } from '../../src/transport/concurrency.ts';
import { withDeadline } from '../../src/transport/deadline.ts';
import { withRateLimits } from '../../src/transport/rate-limit.ts';
import { withRetries } from '../../src/transport/retry.ts';
import { createCall, metrics, getOutcome, useFakeClock } from './calls.ts';
import { times } from './probes.ts';

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Whether a call that arrives now is accepted, by the two usual kinds of limit. */
const LIMITERS = {
  fixedWindow(perSecond) {
    const used = new Map();
    return () => {
      const second = Math.floor(Date.now() / 1000);
      return used.set(second, (used.get(second) ?? 0) + 1).get(second) <= perSecond;
    };
  },
  tokenBucket(perSecond, burst = perSecond) {
    let [tokens, filledAt] = [burst, Date.now()];
    return () => {
      tokens = Math.min(burst, tokens + ((Date.now() - filledAt) / 1000) * perSecond);
      filledAt = Date.now();
      return tokens >= 1 && tokens-- > 0;
    };
  },
};

/** The transport's layers in front of a vendor with that limit, on a fake clock. */
function createTransport(accepts, { latencyMs = 50, retryAfter = false } = {}) {
  async function exchange() {
    const isAccepted = accepts();
    await sleep(isAccepted ? latencyMs : 5);
    return isAccepted
      ? { status: 200, headers: {}, body: 'ok' }
      : { status: 429, headers: retryAfter ? { 'retry-after': '1' } : {} };
  }
  const attempts = vi.fn(exchange);
  const breaker = new CircuitBreaker();
  const send = withDeadline(
    15_000,
    withRetries(metrics, breaker.wrap(withRateLimits(breaker, createConcurrencyLimiter(32), attempts))),
  );

  return async function run(calls) {
    attempts.mockClear();
    const batch = new Batch({ total: 32, runningBatches: 0 }, () => breaker.isOpen(createCall()));
    const startedAt = Date.now();
    const outcomes = Promise.all(times(calls, () => getOutcome(batch.run(() => send(createCall())))));
    await vi.runAllTimersAsync();
    return {
      outcomes: new Set(await outcomes),
      seconds: (Date.now() - startedAt) / 1000,
      sent: attempts.mock.calls.length,
    };
  };
}

describe('pacing', () => {
  useFakeClock();

  it('completes every call under any limit, in close to the minimum time', async () => {
    const anyVendor = fc.record({
      kind: fc.constantFrom(...Object.keys(LIMITERS)),
      perSecond: fc.constantFrom(1, 2, 5, 10, 50),
      latencyMs: fc.constantFrom(5, 50, 500, 2000),
      retryAfter: fc.boolean(),
      phaseMs: fc.nat(999),
    });
    const completes = fc.asyncProperty(anyVendor, async ({ kind, perSecond, phaseMs, ...vendor }) => {
      await vi.advanceTimersByTimeAsync(phaseMs);
      const { outcomes, seconds, sent } = await createTransport(LIMITERS[kind](perSecond), vendor)(100);
      expect(outcomes).toEqual(new Set(['ok']));
      expect(seconds).toBeLessThan(3 + 1.4 * Math.max(100 / perSecond, (4 * vendor.latencyMs) / 1000));
      expect(sent).toBeLessThan(200);
    });
    await fc.assert(completes, { seed: 1, numRuns: 40 });
  });

  it.each([true, false])('converges to a constant limit, with Retry-After %s', async (retryAfter) => {
    const { seconds, sent } = await createTransport(LIMITERS.fixedWindow(10), { retryAfter })(1000);
    expect(seconds).toBeLessThan(120);
    expect(sent).toBeLessThan(1060);
  });

  it.each([
    [50, 1],
    [200, 10],
    [1000, 10],
    [1000, 100],
  ])('completes every call when a burst of %i is exhausted, at %i a second', async (burst, perSecond) => {
    const { outcomes, seconds } = await createTransport(LIMITERS.tokenBucket(perSecond, burst))(burst + 100);
    expect(outcomes).toEqual(new Set(['ok']));
    expect(seconds).toBeLessThan(5 + (1.4 * 100) / perSecond);
  });

  it('fails a batch soon, and with few calls, when every call gets 429', async () => {
    const { outcomes, seconds, sent } = await createTransport(() => false)(1000);
    expect(outcomes).toEqual(new Set(['VENDOR_RATE_LIMITED']));
    expect(seconds).toBeLessThan(15);
    expect(sent).toBeLessThan(50);
  });

  it('does not slow down for a single 429', async () => {
    let calls = 0;
    const { outcomes, seconds } = await createTransport(() => ++calls !== 3)(320);
    expect(outcomes).toEqual(new Set(['ok']));
    expect(seconds).toBeLessThan(1);
  });

  it('does not stay slow under an intermittent limit', async () => {
    const limited = LIMITERS.fixedWindow(10);
    const startedAt = Date.now();
    const accepts = () => (Date.now() - startedAt) % 20_000 >= 6_000 || limited();
    const run = createTransport(accepts, { latencyMs: 150, retryAfter: true });
    let answered = 0;
    while (Date.now() - startedAt < 120_000) {
      expect((await run(100)).outcomes).toEqual(new Set(['ok']));
      answered += 100;
    }
    expect(answered / 120).toBeGreaterThan(35);
  });

  it('returns to full speed once the limit is lifted', async () => {
    let accepts = LIMITERS.fixedWindow(10);
    const run = createTransport(() => accepts());
    await run(50);
    accepts = () => true;
    await vi.advanceTimersByTimeAsync(60_000);
    expect((await run(320)).seconds).toBeLessThan(1);
  });
});
