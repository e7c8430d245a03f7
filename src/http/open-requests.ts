import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { CANCELLED } from '../errors.ts';
import type { HttpRequest } from './http-request.ts';

const POLL_INTERVAL_MS = 20;
const STREAM_GRACE_MS = 1_000;

/** The requests being served, so that each is logged when it ends and shutdown can wait for them. */
export class OpenRequests {
  readonly #requests = new Set<HttpRequest>();
  readonly #pipelinedSockets = new WeakSet<Socket>();
  #drainStartedAt: number | undefined;

  get isDraining(): boolean {
    return this.#drainStartedAt !== undefined;
  }

  add(request: HttpRequest): void {
    const { req, res } = request;
    if (this.isDraining) res.setHeader('connection', 'close');
    this.#requests.add(request);
    res.on('close', () => this.#end(request));
    // A host server may pass a request whose client has already disconnected.
    if (req.socket.destroyed) this.#end(request);
    else if (!res.socket) this.#watchPipeline(req.socket);
  }

  #end(request: HttpRequest) {
    if (this.#requests.delete(request)) request.end();
  }

  /** Node never closes a response that is still queued behind another when their connection ends. */
  #watchPipeline(socket: Socket) {
    if (this.#pipelinedSockets.has(socket)) return;
    this.#pipelinedSockets.add(socket);
    socket.on('close', () => {
      for (const request of this.#requests) if (request.req.socket === socket) this.#end(request);
    });
  }

  /** Ends streams immediately, waits for queries, and destroys the responses that remain after `timeoutMs`. */
  async drain(timeoutMs: number): Promise<void> {
    const startedAt = (this.#drainStartedAt ??= Date.now());
    while (this.#requests.size > 0) {
      for (const { res, isStream, controller } of this.#requests) {
        if (!res.headersSent) res.setHeader('connection', 'close');
        if (isStream) controller.abort(CANCELLED);
        // A client that has stopped reading would otherwise keep its stream open until the timeout.
        if (Date.now() - startedAt >= (isStream ? Math.min(STREAM_GRACE_MS, timeoutMs) : timeoutMs))
          res.destroy();
      }
      await sleep(POLL_INTERVAL_MS);
    }
  }
}
