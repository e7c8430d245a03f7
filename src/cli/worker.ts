import { isMainThread, parentPort, Worker } from 'node:worker_threads';
import { computeWorkerLimits, getContainerMb } from '../memory/heap.ts';

const OUT_OF_MEMORY =
  'it ran out of memory. Lower MEMORY_BUDGET_MB, or give it a larger heap with --max-old-space-size in NODE_OPTIONS.';

/**
 * Runs the module `main` again in a worker thread, which then calls `action`. A worker is the only way to size
 * V8's generations without a Node flag.
 */
export function inWorker(main: string, action: () => Promise<void>): Promise<void> | undefined {
  if (!isMainThread) return action();
  const worker = new Worker(new URL(main), {
    argv: process.argv.slice(2),
    resourceLimits: computeWorkerLimits(getContainerMb()),
  });
  for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => worker.postMessage(signal));
  worker.on('error', (error: NodeJS.ErrnoException) => {
    console.error('evalgraph stopped:', error.code === 'ERR_WORKER_OUT_OF_MEMORY' ? OUT_OF_MEMORY : error);
  });
  worker.on('exit', (code) => (process.exitCode = code));
  return undefined;
}

/** Signals reach only the main thread, which passes them on. */
export function onStopSignal(stop: () => Promise<void>): void {
  parentPort?.once('message', () => void stop());
}
