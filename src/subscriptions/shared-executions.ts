import { addAbortListener } from 'node:events';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { CANCELLED } from '../errors.ts';
import { BYTES_PER_MB } from '../limits.ts';
import { yieldToEventLoop } from '../event-loop.ts';

/** Bounds the memory and the vendor calls of events when many different subscriptions fire at once. */
const MAX_CONCURRENT_EXECUTIONS = 16;
const MAX_RETAINED_BYTES = 16 * BYTES_PER_MB;

interface Completed<Event> {
  readonly event: Event;
  /** By `performance.now()`. */
  readonly startedAt: number;
}

interface Running<Event> {
  readonly promise: Promise<Completed<Event>>;
  readonly controller: AbortController;
  waiterCount: number;
}

export interface ExecutionRequest<Event> {
  /** Requests with equal keys may share an execution. Undefined disables sharing. */
  readonly key: string | undefined;
  /** The subscriber's signal. An execution is aborted when all of its subscribers are. */
  readonly signal: AbortSignal;
  readonly execute: (signal: AbortSignal) => Promise<Event>;
  /** Whether an event whose execution started before this request is good enough for it. */
  readonly isReusable: (event: Event) => boolean;
}

/** Executes subscription events, a few at a time, and once for all the subscribers that need the same one. */
export class SharedExecutions<Event extends { readonly heapBytes: number }> {
  readonly #limit = pLimit(MAX_CONCURRENT_EXECUTIONS);
  readonly #running = new Map<string, Running<Event>>();
  readonly #completed: LRUCache<string, Completed<Event>>;

  /** A completed event is offered to later requests for `maxAgeMs`. */
  constructor(maxAgeMs: number) {
    this.#completed = new LRUCache({
      maxSize: MAX_RETAINED_BYTES,
      sizeCalculation: ({ event }) => event.heapBytes,
      ttl: Math.ceil(maxAgeMs),
      ttlAutopurge: true,
    });
  }

  /** Resolves with the event, or with undefined if `request.signal` aborts first. */
  async run(request: ExecutionRequest<Event>): Promise<Event | undefined> {
    const { key, signal, isReusable } = request;
    const requestedAt = performance.now();
    const isAcceptable = ({ event, startedAt }: Completed<Event>) =>
      startedAt >= requestedAt || isReusable(event);

    const recent = key === undefined ? undefined : this.#completed.get(key);
    if (recent && isAcceptable(recent)) return recent.event;
    // At most twice: an execution that was running at `requestedAt`, and the one after it.
    while (!signal.aborted) {
      const running = (key !== undefined && this.#running.get(key)) || this.#start(request);
      const completed = await this.#join(running, request);
      if (completed && isAcceptable(completed)) return completed.event;
    }
    return undefined;
  }

  #start({ key, execute }: ExecutionRequest<Event>): Running<Event> {
    const controller = new AbortController();
    const { signal } = controller;
    const promise = this.#limit(async () => {
      try {
        await yieldToEventLoop();
        signal.throwIfAborted();
        const startedAt = performance.now();
        const completed = { event: await execute(signal), startedAt };
        if (key !== undefined && !signal.aborted) this.#completed.set(key, completed);
        return completed;
      } finally {
        if (key !== undefined && !signal.aborted) this.#running.delete(key);
      }
    });
    const running = { promise, controller, waiterCount: 0 };
    if (key !== undefined) this.#running.set(key, running);
    return running;
  }

  async #join(running: Running<Event>, { key, signal }: ExecutionRequest<Event>) {
    const aborted = Promise.withResolvers<undefined>();
    running.waiterCount++;
    using _listener = addAbortListener(signal, () => {
      aborted.resolve(undefined);
      if (--running.waiterCount > 0) return;
      if (key !== undefined && this.#running.get(key) === running) this.#running.delete(key);
      running.controller.abort(CANCELLED);
    });
    return await Promise.race([running.promise, aborted.promise]);
  }
}
