import type { ResponseStore } from '../cache/store.ts';
import type { Metrics } from '../telemetry/metrics.ts';
import type { Call, Fetch } from './call.ts';
import { decodeResponse } from './decode.ts';

const toResponse = async <Value>(call: Call<Value>, requestedAt: number, body: Buffer) => ({
  requestedAt,
  fetchedAt: Date.now(),
  bytes: body.length,
  value: await decodeResponse(call, body),
});

/** Decodes before it stores, so that neither an error nor a malformed response is cached. */
export function withCache(
  store: ResponseStore | undefined,
  metrics: Metrics,
  send: (call: Call) => Promise<Buffer>,
): Fetch {
  // Calls with the same key get sequence numbers, so that a slow one cannot overwrite a later one's response.
  const inFlight = new Map<
    string,
    { startedCount: number; finishedCount: number; lastStoredNumber: number }
  >();

  async function sendAndStore<Value>(call: Call<Value>) {
    const calls = inFlight.get(call.key) ?? { startedCount: 0, finishedCount: 0, lastStoredNumber: 0 };
    const sequenceNumber = ++calls.startedCount;
    const requestedAt = Date.now();
    inFlight.set(call.key, calls);
    try {
      const body = await send(call);
      const response = await toResponse(call, requestedAt, body);
      if (sequenceNumber > calls.lastStoredNumber) {
        calls.lastStoredNumber = sequenceNumber;
        store?.set(call.key, response, body);
      }
      return response;
    } finally {
      if (++calls.finishedCount === calls.startedCount) inFlight.delete(call.key);
    }
  }

  return async (call) => {
    if (!store || call.request.uncached) return toResponse(call, Date.now(), await send(call));
    const { key, account } = call;
    if (!call.fresh) {
      const cached = await store.get(key, (body) => decodeResponse(call, body));
      metrics.cacheReads.inc({ vendor: account.vendor, result: cached ? 'hit' : 'miss' });
      if (cached) return cached;
    }
    return sendAndStore(call);
  };
}
