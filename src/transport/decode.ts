import { yieldToEventLoop } from '../event-loop.ts';
import type { Call } from './call.ts';

/** A response of this size takes about a millisecond to decode, and dozens can arrive together. */
const LARGE_RESPONSE_BYTES = 64 * 1024;

const discard = () => undefined;

let lastDecoding: Promise<unknown> = Promise.resolve();

/** Decodes large responses one at a time. The bodies in the queue stay outside the heap. */
export function decodeResponse<Value>({ request, controller }: Call<Value>, body: Buffer) {
  if (body.length <= LARGE_RESPONSE_BYTES) return request.decode(body);
  const decoding = lastDecoding.then(async () => {
    await yieldToEventLoop();
    controller.signal.throwIfAborted();
    const value = await request.decode(body);
    // The callers process the value synchronously, which can take as long as decoding.
    await yieldToEventLoop();
    return value;
  });
  // The queue must not retain the value, and the caller receives the error.
  lastDecoding = decoding.then(discard, discard);
  return decoding;
}
