import { BYTES_PER_MB } from '../limits.ts';
import { getUsableHeapMb } from './heap.ts';

/** The rest of the heap is for code, for decoding one response, and for uncollected garbage. */
const HEAP_RATIO = 0.6;
const MAX_CACHE_RATIO = 1 / 3;
/** A response takes several times its size while it is decoded, and a subscription holds two of them to compare. */
const MAX_RESPONSE_RATIO = 1 / 7;

interface MemorySettings {
  readonly MEMORY_BUDGET_MB?: number;
  readonly CACHE_MAX_MB: number;
  readonly CACHE_TTL_SECONDS: number;
}

/** Divides the process's memory budget between the caches and the running requests. */
export function planMemory(
  { MEMORY_BUDGET_MB = Infinity, CACHE_MAX_MB, CACHE_TTL_SECONDS }: MemorySettings,
  heapMb = getUsableHeapMb(),
) {
  const budgetMb = Math.min(MEMORY_BUDGET_MB, heapMb * HEAP_RATIO);
  const cacheMb = CACHE_TTL_SECONDS === 0 ? 0 : Math.min(CACHE_MAX_MB, budgetMb * MAX_CACHE_RATIO);
  return {
    cacheMb,
    requestBytes: (budgetMb - cacheMb) * BYTES_PER_MB,
    replyBytes: Math.floor(budgetMb * MAX_RESPONSE_RATIO * BYTES_PER_MB),
  };
}
