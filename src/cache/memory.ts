import { LRUCache } from 'lru-cache';
import { estimateEntryBytes, estimateParsedBytes } from '../memory/size.ts';
import { type QueryResultStore, type VendorResponse, type ResponseStore, type Sources } from './store.ts';

/** Query results have their own LRU, so that they never evict a response, which costs a vendor call. */
const QUERY_RESULTS_RATIO = 1 / 4;

/** Caches decoded responses, so that a hit needs no parsing. */
export function createMemoryStore(maxBytes: number, ttlMs: number): ResponseStore {
  const getLruOptions = (ratio: number) => ({
    maxSize: Math.ceil(maxBytes * ratio),
    ttl: ttlMs,
    ttlAutopurge: true,
  });
  const responses = new LRUCache<string, VendorResponse<unknown>>(getLruOptions(1 - QUERY_RESULTS_RATIO));
  const queryResultEntries = new LRUCache<string, { value: unknown; sources: Sources }>(
    getLruOptions(QUERY_RESULTS_RATIO),
  );

  /** The vendor may have read its data as soon as the call was sent, so the TTL counts from `requestedAt`. */
  function getUnexpired(key: string) {
    const response = responses.get(key);
    return response && response.requestedAt > Date.now() - ttlMs ? response : undefined;
  }

  function areSourcesCurrent(sources: Sources) {
    for (const [key, { fetchedAt, isCurrent }] of sources)
      if (!(isCurrent?.() ?? getUnexpired(key)?.fetchedAt === fetchedAt)) return false;
    return true;
  }

  const resultCache: QueryResultStore = {
    get(key) {
      const entry = queryResultEntries.get(key);
      return entry && areSourcesCurrent(entry.sources) ? entry : undefined;
    },
    set(key, value, bytes, sources) {
      const size = [key, ...sources.keys()].reduce((sum, text) => sum + estimateEntryBytes(text), bytes);
      queryResultEntries.set(key, { value, sources }, { size });
    },
  };

  return {
    get: <Value>(key: string) => Promise.resolve(getUnexpired(key) as VendorResponse<Value> | undefined),
    set(key, response) {
      responses.set(key, response, { size: estimateEntryBytes(key) + estimateParsedBytes(response.bytes) });
    },
    resultCache,
    close() {
      responses.clear();
      queryResultEntries.clear();
    },
  };
}
