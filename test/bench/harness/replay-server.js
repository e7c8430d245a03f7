import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { listen } from './server.js';

const MAX_REMEMBERED_BYTES = 2 ** 30;

/**
 * Serves the JSON that `answer(request, body)` gives, and replays its bytes when the call comes again,
 * so that the time of a warm request is the gateway's and not the stand-in vendors'.
 */
export async function startReplayServer(answer, { latencyMs = 0 } = {}) {
  const replies = new LRUCache({ maxSize: MAX_REMEMBERED_BYTES, sizeCalculation: (bytes) => bytes.length });
  const sockets = new Set();
  let calls = 0;

  async function serve(request, body, response) {
    calls++;
    sockets.add(request.socket);
    if (latencyMs > 0) await sleep(latencyMs);
    const key = request.url + body;
    const bytes = replies.get(key) ?? Buffer.from(await answer(request, body));
    replies.set(key, bytes);
    response
      .writeHead(200, { 'content-type': 'application/json', 'content-length': bytes.length })
      .end(bytes);
  }

  const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
    let body = '';
    request.setEncoding('utf8').on('data', (chunk) => (body += chunk));
    request.on('end', () =>
      serve(request, body, response).catch((error) => {
        console.error(error.message);
        response.writeHead(422).end();
      }),
    );
  });

  function takeStats() {
    const stats = { calls, connections: sockets.size };
    calls = 0;
    sockets.clear();
    return stats;
  }

  return { url: await listen(server), takeStats };
}
