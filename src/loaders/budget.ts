import type { GatewayError } from '../errors.ts';
import { BYTES_PER_MB, createLimitError, type Limits } from '../limits.ts';
import type { Reservation, MemoryUse } from '../memory/budget.ts';

type RunningLimit = 'MAX_VENDOR_CALLS' | 'MAX_RESULTS_READ' | 'MAX_OBJECTS' | 'MAX_ANSWER_MB';

const ANSWER: MemoryUse = {
  label: 'the answer',
  hint: 'Select fewer fields, or take smaller pages with `first`.',
};

/** An object in the answer, with what its resolvers keep for it. */
const BYTES_PER_OBJECT = 200;
/** `JSON.stringify` builds the text in parts, at one or two bytes a character, and then copies them into one. */
const BYTES_PER_WRITTEN_CHARACTER = 3;
/** Objects are counted very often, so their memory is reserved in steps. */
const STEP_BYTES = 64 * 1024;

/** The limits that are counted as a request runs, and its memory. The first one passed stops the whole request. */
export class Budget {
  exceeded: GatewayError | undefined;
  readonly limits: Limits;
  readonly left: Record<RunningLimit, number>;
  readonly memory: Reservation | undefined;
  readonly #controller: AbortController;
  #unreservedBytes = 0;

  constructor(limits: Limits, controller: AbortController, memory?: Reservation) {
    const { MAX_VENDOR_CALLS, MAX_RESULTS_READ, MAX_OBJECTS, MAX_ANSWER_MB } = limits;
    this.limits = limits;
    this.left = { MAX_VENDOR_CALLS, MAX_RESULTS_READ, MAX_OBJECTS, MAX_ANSWER_MB };
    this.memory = memory;
    this.#controller = controller;
    memory?.setPreemptionHandler((reason) => this.#stop(reason));
  }

  /** Whether the request may go on. */
  count(limit: RunningLimit, amount: number): boolean {
    if (!this.exceeded && (this.left[limit] -= amount) < 0) this.#stop(createLimitError(this.limits, limit));
    if (limit === 'MAX_OBJECTS') this.#reserve(amount * BYTES_PER_OBJECT);
    return !this.exceeded;
  }

  countObjects(objects: number, bytesEach: number): boolean {
    this.count('MAX_OBJECTS', objects);
    this.count('MAX_ANSWER_MB', (objects * bytesEach) / BYTES_PER_MB);
    this.#reserve(objects * bytesEach);
    return !this.exceeded;
  }

  /** Takes the finished answer's length, in place of the estimate that was counted while it grew. */
  countAnswer(characters: number): void {
    this.left.MAX_ANSWER_MB = this.limits.MAX_ANSWER_MB;
    this.count('MAX_ANSWER_MB', characters / BYTES_PER_MB);
    this.#reserve(characters * BYTES_PER_WRITTEN_CHARACTER);
  }

  /** As `count`, but throws when the request may not go on. */
  spend(limit: RunningLimit, amount: number): void {
    this.count(limit, amount);
    if (this.exceeded) throw this.exceeded;
  }

  #reserve(bytes: number) {
    if (this.exceeded || Math.abs((this.#unreservedBytes += bytes)) < STEP_BYTES) return;
    this.memory?.reserve(this.#unreservedBytes, ANSWER);
    this.#unreservedBytes = 0;
  }

  #stop(reason: GatewayError) {
    this.exceeded ??= reason;
    this.#controller.abort(this.exceeded);
  }
}
