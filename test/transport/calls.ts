import { afterEach, beforeEach, vi } from 'vitest';
import { createMetrics } from '../../src/telemetry/metrics.ts';
import { createAccount } from '../../src/transport/call.ts';

export const metrics = createMetrics(() => 0);

/** A call as the transport's layers see it, to a vendor whose `x-spent` header names an exhausted quota. */
export function createCall(
  path = '/a',
  { key = 'key', vendor = 'CONFIDENT', baseUrl = 'http://127.0.0.1', ...rest } = {},
) {
  const account = createAccount({
    vendor,
    baseUrl,
    keyHeaders: { key },
    keyHint: 'Check the test key.',
    getExhaustedQuota: (headers) => headers['x-spent'],
  });
  const request = { endpoint: `GET ${path}`, path, decode: JSON.parse };
  return {
    key: key + path,
    account,
    request,
    fresh: false,
    origin: {},
    onBytes() {},
    controller: new AbortController(),
    ...rest,
  };
}

/** Stands in for the layer below. The test settles each of `calls` when it chooses. */
export function createDeferredLayer() {
  const calls = [];
  const layer = (call) => new Promise((resolve, reject) => calls.push({ call, resolve, reject }));
  return { layer, calls };
}

/** Resolves with the value, or with the error's code. */
export const getOutcome = (promise) => promise.catch((error) => error.code ?? error);

export function useFakeClock() {
  beforeEach(() => void vi.useFakeTimers({ now: Date.parse('2026-11-01T09:00:00Z') }));
  afterEach(() => void vi.useRealTimers());
}
