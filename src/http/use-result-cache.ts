import type { ExecutionResult } from 'graphql';
import { isAsyncIterable, type Plugin } from 'graphql-yoga';
import type { QueryResultStore, Sources } from '../cache/store.ts';
import type { RequestState, ServerContext } from '../execution/request-state.ts';
import type { Metrics } from '../telemetry/metrics.ts';
import { Body } from './body.ts';

/** A result with no errors, already encoded as JSON. */
export interface EncodedResult extends ExecutionResult {
  readonly body: Body;
  readonly operationName: string | undefined;
}

/** A body also retains its compressed copies, and a small one retains the Buffer pool that it is a slice of. */
const estimateRetainedBytes = ({ bytes }: Body) => Math.ceil(bytes.length * 1.5) + Buffer.poolSize;

/** A request that called a vendor may never be repeated, so its result is not cached yet. */
const wereAllCached = (sources: Sources, startedAt: number) =>
  sources.size > 0 && sources.values().every(({ fetchedAt }) => fetchedAt < startedAt);

/**
 * Caches encoded results. A result depends only on its request and on the vendor responses that it read, so it
 * is valid for exactly as long as those stay cached.
 */
export function useResultCache(store: QueryResultStore, metrics: Metrics): Plugin<object, ServerContext> {
  function readCached(state: RequestState, key: string) {
    const entry = store.get(key);
    if (!entry) return undefined;
    for (const { vendor } of entry.sources.values()) metrics.cacheReads.inc({ vendor, result: 'hit' });
    const encoded = entry.value as EncodedResult;
    state.operationName = encoded.operationName;
    return encoded;
  }

  async function runAndCache<Result extends ExecutionResult | AsyncIterable<unknown>>(
    state: RequestState,
    key: string,
    run: () => Result | Promise<Result>,
  ) {
    const startedAt = Date.now();
    const sources: Sources = new Map();
    state.sources = sources;
    const result = await run();
    if (isAsyncIterable(result) || result.errors || !wereAllCached(sources, startedAt)) return result;
    const encoded: EncodedResult = {
      body: new Body(JSON.stringify(result)),
      operationName: state.operationName,
    };
    store.set(key, encoded, estimateRetainedBytes(encoded.body), sources);
    return encoded;
  }

  return {
    onParams({ context: { requestState: state }, paramsHandler, setParamsHandler }) {
      if (state.fresh) return;
      const key = state.identity;
      setParamsHandler(
        (payload) => readCached(state, key) ?? runAndCache(state, key, () => paramsHandler(payload)),
      );
    },
  };
}
