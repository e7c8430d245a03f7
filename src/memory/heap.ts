/** Sizes of V8's generations, in MB, and how they fit in a container's memory limit. */
import { getHeapStatistics } from 'node:v8';
import { resourceLimits, type ResourceLimits } from 'node:worker_threads';
import { BYTES_PER_MB } from '../limits.ts';

/** The young generation is three semi-spaces, and V8 rounds a semi-space up to a power of two. */
const SEMI_SPACE_COUNT = 3;
/** Nearly all that a request allocates dies with it, but in a smaller young generation it is copied first. */
const MAX_YOUNG_GENERATION_MB = 192;
/** Node itself, the main thread, buffers of upstream responses and SQLite's page cache. */
const NON_HEAP_MB = 160;

/** Infinity when no limit applies. */
export const getContainerMb = () => (process.constrainedMemory() || Infinity) / BYTES_PER_MB;

/** The largest old generation that fits beside the rest of the process. */
const fitOldGenerationMb = (containerMb: number, youngMb: number) =>
  Math.max(containerMb - youngMb - NON_HEAP_MB, containerMb / 4);

/** The limits for the serving worker. V8's flags in NODE_OPTIONS override them. */
export function computeWorkerLimits(containerMb: number): ResourceLimits {
  const semiSpaceMb = 2 ** Math.floor(Math.log2(containerMb / 4 / SEMI_SPACE_COUNT));
  const youngMb = Math.min(SEMI_SPACE_COUNT * semiSpaceMb, MAX_YOUNG_GENERATION_MB);
  const oldMb = fitOldGenerationMb(containerMb, youngMb);
  // V8's default is at most half of the container, which fits unless the container is small.
  return {
    maxYoungGenerationSizeMb: youngMb,
    maxOldGenerationSizeMb: oldMb <= containerMb / 2 && oldMb < Infinity ? oldMb : undefined,
  };
}

/** An upper bound, where neither a flag nor the worker's limits give the size. */
function getYoungGenerationMb(): number {
  const flags = [process.env.NODE_OPTIONS, ...process.execArgv].join(' ');
  const semiSpaceMb = Number([...flags.matchAll(/--max[-_]semi[-_]space[-_]size=(\d+)/g)].at(-1)?.[1]);
  if (semiSpaceMb) return SEMI_SPACE_COUNT * 2 ** Math.ceil(Math.log2(semiSpaceMb));
  return resourceLimits.maxYoungGenerationSizeMb ?? Math.min(MAX_YOUNG_GENERATION_MB, getHeapMb() / 2);
}

const getHeapMb = () => getHeapStatistics().heap_size_limit / BYTES_PER_MB;

/** How much of the old generation this thread can fill. V8 reports only the sum of both generations. */
export function getUsableHeapMb(): number {
  const youngMb = getYoungGenerationMb();
  return Math.min(getHeapMb() - youngMb, fitOldGenerationMb(getContainerMb(), youngMb));
}
