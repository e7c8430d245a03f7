import { isEndpointFailure } from './breaker.ts';

/** One vendor's concurrency limit, which its running batches share evenly. */
export interface SharedSlots {
  readonly total: number;
  runningBatches: number;
}

/**
 * A queue of one request's calls to one endpoint. It uses only its share of the vendor's `slots`, so a long
 * batch does not starve other requests, and a call's deadline starts only when it is dequeued.
 * If `isCircuitOpen` after a failure, the queued calls fail with it, unsent.
 */
export class Batch {
  readonly #slots: SharedSlots;
  readonly #isCircuitOpen: () => boolean;
  readonly #queue: { start: () => void; reject: (error: unknown) => void }[] = [];
  #startedCount = 0;
  #runningCount = 0;

  constructor(slots: SharedSlots, isCircuitOpen: () => boolean) {
    this.#slots = slots;
    this.#isCircuitOpen = isCircuitOpen;
  }

  run<Result>(task: () => Promise<Result>): Promise<Result> {
    if (this.#isIdle()) this.#slots.runningBatches++;
    return new Promise((resolve, reject) => {
      const start = () => {
        const result = task();
        result.then(
          () => this.#onTaskSettled(),
          (error: unknown) => this.#onTaskSettled(error),
        );
        result.then(resolve, reject);
      };
      this.#queue.push({ start, reject });
      this.#startQueued();
    });
  }

  #isIdle() {
    return this.#runningCount === 0 && this.#startedCount === this.#queue.length;
  }

  #startQueued() {
    const maxRunning = Math.ceil(this.#slots.total / this.#slots.runningBatches);
    while (this.#runningCount < maxRunning && this.#startedCount < this.#queue.length) {
      this.#runningCount++;
      this.#queue[this.#startedCount++]?.start();
    }
  }

  #onTaskSettled(error?: unknown) {
    this.#runningCount--;
    if (isEndpointFailure(error)) {
      // Any of the running calls may still succeed, which closes the circuit.
      if (this.#runningCount > 0) return;
      if (this.#isCircuitOpen())
        for (const { reject } of this.#queue.splice(this.#startedCount)) reject(error);
    }
    this.#startQueued();
    if (this.#isIdle()) {
      this.#slots.runningBatches--;
      this.#queue.length = this.#startedCount = 0;
    }
  }
}
