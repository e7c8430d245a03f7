/**
 * The memory budget of running requests. Each has a reservation, which grows as it reads responses and builds
 * its result. Sizes are estimates, because V8 cannot attribute memory to a request.
 *
 * A request's size is unknown until it has run, so all are admitted. When the total exceeds the budget, the
 * newest large request is preempted: its memory is freed, and it waits to run again. The oldest therefore
 * always completes, and since a waiting request reserves nothing, there is no deadlock.
 * Large requests cannot use the last tenth of the budget, which keeps small ones running.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import { GatewayError } from '../errors.ts';
import { BYTES_PER_MB } from '../limits.ts';

/** A request that reserves more than this ratio of the budget is large. */
const LARGE_REQUEST_RATIO = 0.02;
const LARGE_CAPACITY_RATIO = 0.9;
const POLL_INTERVAL_MS = 20;
const RETRY_AFTER_SECONDS = 5;

/** What memory is reserved for, and a hint on how a query can use less. Both appear in error messages. */
export interface MemoryUse {
  readonly label: string;
  readonly hint: string;
}

export const INCREASE_HEAP_HINT =
  'Or give evalgraph a larger heap, with --max-old-space-size in NODE_OPTIONS.';

export const formatMb = (bytes: number) =>
  (bytes / BYTES_PER_MB).toLocaleString('en', { maximumSignificantDigits: 2 });

const createOverloadedError = () =>
  new GatewayError(
    'OVERLOADED',
    `Other requests are using the gateway's memory. Try again in ${RETRY_AFTER_SECONDS} s.`,
    {
      http: { status: 503, headers: { 'retry-after': String(RETRY_AFTER_SECONDS) } },
    },
  );

/** The state shared by a budget's reservations. */
class Pool {
  usedBytes = 0;
  openedCount = 0;
  readonly capacityBytes: number;
  readonly largeCapacityBytes: number;
  readonly maxWaitMs: number;
  /** The large reservations that can be preempted, whether running or waiting. */
  readonly largeReservations = new Set<Reservation>();
  /** Reference counts, so that an object that requests share, such as a cached response, is counted once. */
  readonly objects = new WeakMap<object, { bytes: number; referenceCount: number }>();

  constructor(capacityBytes: number, maxWaitMs: number) {
    this.capacityBytes = capacityBytes;
    this.maxWaitMs = maxWaitMs;
    this.largeCapacityBytes = capacityBytes * LARGE_CAPACITY_RATIO;
  }
}

export class MemoryBudget {
  readonly #pool: Pool;

  constructor(capacityBytes: number, maxWaitMs: number) {
    this.#pool = new Pool(capacityBytes, maxWaitMs);
  }

  get usedBytes(): number {
    return this.#pool.usedBytes;
  }

  /** The reservation must be closed when its work ends. */
  open(): Reservation {
    return new Reservation(this.#pool);
  }
}

export class Reservation {
  /** Aborts the work after its memory has been freed. Without it, the reservation is never preempted. */
  #onPreempt: ((reason: GatewayError) => void) | undefined;
  readonly #pool: Pool;
  readonly #sequenceNumber: number;
  readonly #bytesByUse = new Map<MemoryUse, number>();
  readonly #sharedObjects = new Map<object, { bytes: number; use: MemoryUse }>();
  #bytes = 0;
  #privateBytes = 0;
  #bytesAtPreemption = 0;
  #isOpen = true;

  constructor(pool: Pool, sequenceNumber = pool.openedCount++) {
    this.#pool = pool;
    this.#sequenceNumber = sequenceNumber;
  }

  /** Sets the function that aborts the work when memory runs out. Undefined disables preemption. */
  setPreemptionHandler(onPreempt: ((reason: GatewayError) => void) | undefined): void {
    this.#onPreempt = onPreempt;
    if (!onPreempt) this.#pool.largeReservations.delete(this);
  }

  /** Reserves `bytes` that no other request shares, until the reservation is closed. */
  reserve(bytes: number, use: MemoryUse): void {
    if (!this.#isOpen) return;
    this.#privateBytes += bytes;
    this.#pool.usedBytes += bytes;
    this.#grow(bytes, use);
  }

  /** Reserves `bytes` for an `object` that other requests may share. Call it again when the object grows. */
  reserveShared(object: object, bytes: number, use: MemoryUse): void {
    if (!this.#isOpen) return;
    const pool = this.#pool;
    const own = this.#sharedObjects.get(object);
    const shared = pool.objects.get(object) ?? { bytes: 0, referenceCount: 0 };
    // Another reservation may already have recorded a larger size.
    bytes = Math.max(bytes, shared.bytes);
    pool.usedBytes += bytes - shared.bytes;
    pool.objects.set(object, { bytes, referenceCount: shared.referenceCount + (own ? 0 : 1) });
    this.#sharedObjects.set(object, { bytes, use });
    this.#grow(bytes - (own?.bytes ?? 0), use);
  }

  release(object: object): void {
    const [own, shared] = [this.#sharedObjects.get(object), this.#pool.objects.get(object)];
    if (!own || !shared) return;
    this.#sharedObjects.delete(object);
    this.#addBytes(-own.bytes, own.use);
    if (--shared.referenceCount > 0) return;
    this.#pool.objects.delete(object);
    this.#pool.usedBytes -= shared.bytes;
  }

  [Symbol.dispose](): void {
    this.close();
  }

  close(): void {
    this.#freeAll();
    this.setPreemptionHandler(undefined);
  }

  /**
   * For preempted work. Waits until no older large request remains, and returns a new reservation with this
   * one's priority. Returns undefined after `maxWaitMs`, or when `signal` aborts.
   */
  async waitForCapacity(signal: AbortSignal): Promise<Reservation | undefined> {
    const pool = this.#pool;
    const mustWait = () =>
      pool.usedBytes + this.#bytesAtPreemption > pool.largeCapacityBytes ||
      pool.largeReservations.values().some((other) => other.#sequenceNumber < this.#sequenceNumber);
    const deadline = Date.now() + pool.maxWaitMs;
    const canWait = () => !signal.aborted && Date.now() < deadline;
    pool.largeReservations.add(this);
    while (mustWait() && canWait()) await sleep(POLL_INTERVAL_MS);
    return canWait() ? new Reservation(pool, this.#sequenceNumber) : undefined;
  }

  #addBytes(bytes: number, use: MemoryUse) {
    this.#bytes += bytes;
    this.#bytesByUse.set(use, (this.#bytesByUse.get(use) ?? 0) + bytes);
  }

  #grow(bytes: number, use: MemoryUse) {
    this.#addBytes(bytes, use);
    const pool = this.#pool;
    const isLarge = this.#bytes > pool.capacityBytes * LARGE_REQUEST_RATIO;
    if (this.#onPreempt && this.#bytes > pool.largeCapacityBytes) this.#preempt(this.#createTooLargeError());
    else if (this.#onPreempt && isLarge) pool.largeReservations.add(this);
    while (pool.usedBytes > (isLarge ? pool.largeCapacityBytes : pool.capacityBytes)) {
      const [newest = this] = [...pool.largeReservations]
        .filter((reservation) => reservation.#isOpen)
        .sort((a, b) => b.#sequenceNumber - a.#sequenceNumber);
      if (!newest.#onPreempt || !newest.#isOpen) return;
      newest.#preempt(createOverloadedError());
    }
  }

  #preempt(reason: GatewayError) {
    this.#bytesAtPreemption = this.#bytes;
    this.#freeAll();
    this.#onPreempt?.(reason);
  }

  #freeAll() {
    this.#isOpen = false;
    for (const object of this.#sharedObjects.keys()) this.release(object);
    this.#pool.usedBytes -= this.#privateBytes;
    this.#bytes = this.#privateBytes = 0;
    this.#bytesByUse.clear();
  }

  #createTooLargeError() {
    const [{ label, hint }] = [...this.#bytesByUse].reduce((a, b) => (b[1] > a[1] ? b : a));
    const limit = `the ${formatMb(this.#pool.largeCapacityBytes)} MB of memory that one request may use`;
    return new GatewayError(
      'LIMIT_EXCEEDED',
      `This needs more than ${limit}, mostly for ${label}. ${hint} ${INCREASE_HEAP_HINT}`,
    );
  }
}
