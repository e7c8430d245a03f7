import type { Call, Deadline, Send } from './call.ts';
import { createTimeoutError } from './errors.ts';

class Countdown implements Deadline {
  readonly #onExpiry: () => void;
  #timer: NodeJS.Timeout | undefined;
  #remainingMs: number;
  #runningSince: number | undefined;

  constructor(timeoutMs: number, onExpiry: () => void) {
    this.#remainingMs = timeoutMs;
    this.#onExpiry = onExpiry;
    this.#start();
  }

  get remainingMs(): number {
    return this.#remainingMs - (this.#runningSince === undefined ? 0 : Date.now() - this.#runningSince);
  }

  pauseDuring(wait: Promise<void>): Promise<void> {
    this.stop();
    return wait.finally(() => this.#start());
  }

  readonly stop = (): void => {
    clearTimeout(this.#timer);
    this.#remainingMs = this.remainingMs;
    this.#runningSince = undefined;
  };

  #start() {
    this.#runningSince = Date.now();
    this.#timer = setTimeout(this.#onExpiry, Math.max(0, this.#remainingMs));
  }
}

/**
 * Limits a call's wait for a slot, all of its attempts and the download to `timeoutMs` in total. Time spent
 * in a rate limit's queue is excluded.
 */
export function withDeadline(timeoutMs: number, send: Send) {
  return (call: Call) =>
    new Promise<Buffer>((resolve, reject) => {
      const deadline = new Countdown(timeoutMs, () => {
        const error = createTimeoutError(call, timeoutMs);
        call.controller.abort(error);
        reject(error);
      });
      const response = send(call, deadline);
      response.then(deadline.stop, deadline.stop);
      response.then(resolve, reject);
    });
}
