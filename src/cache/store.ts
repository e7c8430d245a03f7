/** A vendor's decoded response. Requests share it, so it must not be mutated. */
export interface VendorResponse<Value> {
  readonly value: Value;
  /** When the call was sent and when it completed, in epoch milliseconds. The vendor read its data in between. */
  readonly requestedAt: number;
  readonly fetchedAt: number;
  /** The size of its body, decompressed. */
  readonly bytes: number;
}

export type Decode<Value> = (body: Buffer) => Value | Promise<Value>;

export interface Source {
  readonly vendor: string;
  /** NaN for a call that failed. */
  readonly fetchedAt: number;
  /** For a source outside the response store: whether it is still valid. */
  readonly isCurrent?: () => boolean;
}

/** The responses that a query result was computed from, by cache key. */
export type Sources = Map<string, Source>;

/** Caches a query result while all of its `sources` remain cached. */
export interface QueryResultStore {
  get(key: string): { value: unknown; sources: Sources } | undefined;
  set(key: string, value: unknown, bytes: number, sources: Sources): void;
}

export interface ResponseStore {
  /** Reports a miss when the store is unavailable. */
  get<Value>(key: string, decode: Decode<Value>): Promise<VendorResponse<Value> | undefined>;
  set(key: string, response: VendorResponse<unknown>, body: Buffer): void;
  /** Absent with Redis, where checking that each response is still cached would cost a round trip. */
  readonly resultCache?: QueryResultStore;
  close(): Promise<void> | void;
}
