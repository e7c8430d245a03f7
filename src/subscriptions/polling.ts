import { addAbortListener, EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { CANCELLED, GatewayError, hasCode, ignoreIoError } from '../errors.ts';
import type { MemoryBudget, Reservation } from '../memory/budget.ts';

/** One poll's result. Subscribers receive `value` whenever `content` differs from the previous poll's. */
export interface PollResult<Value> {
  readonly value: Value;
  readonly content: unknown;
}

type Read<Value> = (controller: AbortController, memory: Reservation) => Promise<PollResult<Value>>;

interface Poll<Value> {
  readonly controller: AbortController;
  readonly events: EventEmitter;
  subscriberCount: number;
  latest?: PollResult<Value | Error>;
}

/** Waiting will not fix these errors, so they end the subscription. */
const isFinal = (update: unknown) => hasCode(update, 'NOT_FOUND', 'NOT_CONFIGURED', 'LIMIT_EXCEEDED');

/** Failures are compared by code, because a message may count down the seconds left to wait. */
const toFailedResult = (error: unknown): PollResult<Error> => ({
  value: error as Error,
  content: error instanceof GatewayError ? error.code : String(error),
});

/** A poll can be cancelled for lack of memory only while it is reading. After that, subscribers are using its result. */
async function readOnce<Value>(read: Read<Value>, signal: AbortSignal, memory: Reservation) {
  const controller = new AbortController();
  using _listener = addAbortListener(signal, () => controller.abort(CANCELLED));
  memory.setPreemptionHandler((reason) => controller.abort(reason));
  const result = await read(controller, memory).catch(toFailedResult);
  memory.setPreemptionHandler(undefined);
  return controller.signal.aborted ? toFailedResult(controller.signal.reason) : result;
}

/** Runs one poll for all the subscribers to a key, for as long as there are any. */
export class Polling<Value> {
  readonly #polls = new Map<string, Poll<Value>>();
  readonly #intervalMs: number;
  readonly #memoryBudget: MemoryBudget;

  constructor(intervalMs: number, memoryBudget: MemoryBudget) {
    this.#memoryBudget = memoryBudget;
    this.#intervalMs = intervalMs;
  }

  /** Yields only the latest value on each `next()`, so a slow subscriber accumulates no backlog. */
  async *subscribe(key: string, read: Read<Value>, signal: AbortSignal): AsyncGenerator<Value | Error, void> {
    if (signal.aborted) return;
    const poll = this.#polls.get(key) ?? this.#start(key, read);
    poll.subscriberCount++;

    // The signal ends every stream. A `finally` would never run for a client that stalled and then disconnected.
    signal.addEventListener('abort', () => {
      if (--poll.subscriberCount > 0) return;
      this.#polls.delete(key);
      poll.controller.abort(CANCELLED);
    });

    let lastYielded: Poll<Value>['latest'];
    while (!isFinal(lastYielded?.value)) {
      if (poll.latest === lastYielded) await once(poll.events, 'change', { signal }).catch(ignoreIoError);
      if ((signal.aborted as boolean) || !poll.latest) return;
      lastYielded = poll.latest;
      yield lastYielded.value;
    }
  }

  #start(key: string, read: Read<Value>) {
    const poll: Poll<Value> = {
      controller: new AbortController(),
      events: new EventEmitter().setMaxListeners(0),
      subscriberCount: 0,
    };
    this.#polls.set(key, poll);
    void this.#run(poll, read);
    return poll;
  }

  async #run(poll: Poll<Value>, read: Read<Value>) {
    const { signal } = poll.controller;
    let latestMemory: Reservation | undefined;
    while (!signal.aborted) {
      const memory = this.#memoryBudget.open();
      const result = await readOnce(read, signal, memory);
      if (!poll.latest || !isDeepStrictEqual(result.content, poll.latest.content)) {
        poll.latest = result;
        poll.events.emit('change');
        latestMemory?.close();
        latestMemory = memory;
      } else {
        memory.close();
      }
      await sleep(this.#intervalMs, undefined, { signal }).catch(ignoreIoError);
    }
    latestMemory?.close();
  }
}
