import type { ServerResponse } from 'node:http';
import { finished, pipeline } from 'node:stream/promises';
import { ignoreIoError } from '../errors.ts';
import type { MemoryBudget, Reservation, MemoryUse } from '../memory/budget.ts';
import { send } from './body.ts';
import { startPings } from './event-stream.ts';
import type { HttpRequest } from './http-request.ts';
import type { GatewayResponse } from './response.ts';

/** A smaller body fits in the socket's buffer, whether or not the client reads it. */
const LARGE_BODY_BYTES = 64 * 1024;

const UNSENT_RESPONSES: MemoryUse = { label: 'unsent answers', hint: '' };

/** Node resets the timeout whenever the client reads, so a slow client is not disconnected. */
function destroyWhenStalled(res: ServerResponse, timeoutMs: number) {
  res.setTimeout(timeoutMs, () => {
    if (res.writableLength > 0) res.destroy();
  });
}

async function* reserveUntilSent(chunks: AsyncIterable<Uint8Array> | Uint8Array[], memory: Reservation) {
  for await (const chunk of chunks) {
    memory.reserveShared(chunk, chunk.length, UNSENT_RESPONSES);
    yield chunk;
    memory.release(chunk);
  }
}

/** Sends `response`. Unsent bytes count against `memoryBudget`, and a client that stalls for `timeoutMs` is disconnected. */
export async function sendResponse(
  request: HttpRequest,
  response: GatewayResponse,
  memoryBudget: MemoryBudget,
  timeoutMs: number,
): Promise<void> {
  const { res } = request;
  const { status, buffered, events } = response;
  res.setHeaders(response.headers);
  if (buffered && buffered.bytes.length < LARGE_BODY_BYTES) return send(request, status, {}, buffered);

  using memory = memoryBudget.open();
  destroyWhenStalled(res, timeoutMs);
  // An I/O error below means that the client disconnected.
  if (buffered) {
    memory.reserveShared(buffered, buffered.bytes.length, UNSENT_RESPONSES);
    await send(request, status, {}, buffered);
    await finished(res).catch(ignoreIoError);
  } else {
    res.writeHead(status);
    using _pings = events && startPings(res);
    await pipeline(reserveUntilSent(events ?? response.body ?? [], memory), res).catch(ignoreIoError);
  }
}
