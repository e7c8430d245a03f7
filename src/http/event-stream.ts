/** Server-sent events, as GraphQL over SSE defines them. Yoga's encoder would copy a shared event for each subscriber. */
import type { ServerResponse } from 'node:http';
import type { ExecutionResult } from 'graphql';
import type { RequestState } from '../execution/request-state.ts';
import type { Telemetry } from '../telemetry/telemetry.ts';
import { maskResult } from './response.ts';

export const EVENT_STREAM_HEADERS = {
  'content-type': 'text/event-stream',
  'cache-control': 'no-cache',
  // Stops a host server's compression middleware from buffering events.
  'content-encoding': 'none',
};

const PING = ':\n\n';
const PING_INTERVAL_MS = 12_000;
const COMPLETE = Buffer.from('event: complete\ndata:\n\n');

const encodedEvents = new WeakMap<ExecutionResult, { bytes: Buffer; errorCodes: string[] | undefined }>();

/** Masks and encodes each of `results` once, however many subscribers receive it. */
export function encodeEvents(
  results: AsyncIterable<ExecutionResult>,
  state: RequestState,
  telemetry: Telemetry,
): AsyncIterable<Buffer> {
  const iterator = results[Symbol.asyncIterator]();
  let isComplete = false;

  function encodeEvent(result: ExecutionResult) {
    const json = JSON.stringify(maskResult(result, state, telemetry).result);
    return {
      bytes: Buffer.from(`event: next\ndata: ${json}\n\n`),
      errorCodes: result.errors && state.errorCodes,
    };
  }

  async function next(): Promise<IteratorResult<Buffer>> {
    if (isComplete) return { done: true, value: undefined };
    const step = await iterator.next();
    isComplete = step.done === true;
    if (step.done) return { value: COMPLETE };
    const { bytes, errorCodes } = encodedEvents.getOrInsertComputed(step.value, encodeEvent);
    state.errorCodes = errorCodes ?? state.errorCodes;
    return { value: bytes };
  }

  return { [Symbol.asyncIterator]: () => ({ next }) };
}

/** Sends a comment now, for clients that wait for a first byte, and then periodically, for proxies' idle timeouts. */
export function startPings(res: ServerResponse): Disposable {
  res.write(PING);
  return setInterval(() => {
    if (!res.writableEnded && !res.writableNeedDrain) res.write(PING);
  }, PING_INTERVAL_MS);
}
