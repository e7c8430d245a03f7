import type { ExecutionResult } from 'graphql';
import type { Context } from '../domain/context.ts';
import { hasCode } from '../errors.ts';
import type { MemoryBudget, Reservation } from '../memory/budget.ts';

/** Estimates the length of `value` as JSON, without serializing it. */
function estimateJsonLength(value: unknown): number {
  if (typeof value === 'string') return value.length + 3;
  if (typeof value !== 'object' || value === null) return 5;
  let length = 2;
  if (Array.isArray(value)) for (const item of value) length += estimateJsonLength(item);
  else
    for (const key in value)
      length += key.length + 3 + estimateJsonLength((value as Record<string, unknown>)[key]);
  return length;
}

export interface Run {
  /** Aborted when the result is no longer needed. */
  readonly signal: AbortSignal;
  readonly createContext: (controller: AbortController, memory: Reservation) => Context;
  readonly execute: (context: Context) => ExecutionResult | Promise<ExecutionResult>;
}

async function runOnce(
  { signal, createContext, execute }: Run,
  memory: Reservation,
): Promise<ExecutionResult> {
  // `AbortSignal.any` would take several times as long, on every request.
  const controller = new AbortController();
  const cancel = () => controller.abort(signal.reason);
  if (signal.aborted) cancel();
  signal.addEventListener('abort', cancel);
  try {
    const context = createContext(controller, memory);
    const result = await execute(context);
    const { budget } = context;
    // Aliases can repeat one long string until the serialized result would not fit in memory.
    budget.countAnswer(estimateJsonLength(result.data));
    if (!budget.exceeded) return result;
    // With no `data`, the error's HTTP status and its Retry-After are sent.
    return budget.exceeded.code === 'OVERLOADED'
      ? { errors: [budget.exceeded] }
      : { data: null, errors: [budget.exceeded] };
  } finally {
    signal.removeEventListener('abort', cancel);
  }
}

/**
 * Executes an operation. One that exceeds a limit returns only that error, with no partial data. One that is
 * preempted for memory is executed once more, which is safe because operations only read.
 */
export async function runWithinLimits(run: Run, memoryBudget: MemoryBudget): Promise<ExecutionResult> {
  using memory = memoryBudget.open();
  const result = await runOnce(run, memory);
  if (!hasCode(result.errors?.[0], 'OVERLOADED')) return result;
  using retryMemory = await memory.waitForCapacity(run.signal);
  return retryMemory ? await runOnce(run, retryMemory) : result;
}
