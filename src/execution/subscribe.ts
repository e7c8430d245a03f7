import { hash, randomUUID } from 'node:crypto';
import {
  createSourceEventStream,
  validateSubscriptionArgs,
  type ExecutionArgs,
  type ExecutionResult,
} from 'graphql';
import type { Context, ContextFactory } from '../domain/context.ts';
import { CANCELLED, hasCode, isOutage, type GatewayError } from '../errors.ts';
import type { MemoryBudget } from '../memory/budget.ts';
import { estimateHeapBytes } from '../memory/size.ts';
import { getObservationsKey, listObservations, type Observation } from '../subscriptions/observations.ts';
import { SharedExecutions } from '../subscriptions/shared-executions.ts';
import type { Update, Updates } from '../subscriptions/watch.ts';
import { yieldToEventLoop } from '../event-loop.ts';
import { getRootCause } from './cause.ts';
import type { Operation } from './operation.ts';
import type { RequestState } from './request-state.ts';
import { runWithinLimits } from './run-within-limits.ts';

const BYTES_PER_ERROR = 1_000;

/** What a subscriber retains of its last event. */
interface EventSummary {
  readonly update: Update;
  readonly observations: readonly Observation[];
  readonly observationsKey: string;
  /** An outage failed some of its fields, so its update is executed again until they succeed. */
  readonly needsRetry: boolean;
  /** It exceeded a limit, as every later event would. */
  readonly isFinal: boolean;
}

interface Event {
  readonly result: ExecutionResult;
  readonly summary: EventSummary;
  readonly heapBytes: number;
}

interface Subscription {
  readonly operation: Operation;
  readonly args: ExecutionArgs;
  readonly state: RequestState;
  readonly createContext: ContextFactory;
}

export interface SubscribeOptions {
  readonly memoryBudget: MemoryBudget;
  readonly pollIntervalMs: number;
  /** Whether subscribers with equal documents, variables and vendor keys share each execution. */
  readonly sharesEvents: boolean;
}

/**
 * Executes the operation for `update`, with its own loaders and limits. It bypasses the cache and syncs the
 * store, because a stale event would stay on the client's screen until the journey next changed.
 */
async function executeEvent(
  { operation, args, state, createContext }: Subscription,
  update: Update,
  signal: AbortSignal,
  memoryBudget: MemoryBudget,
): Promise<Event> {
  const { keys, requestId, span } = state;
  const caller = { keys, requestId, span, fresh: true, isLive: true };
  let context: Context | undefined;
  const result = await runWithinLimits(
    {
      signal,
      createContext: (controller, memory) => (context = createContext(caller, controller, memory)),
      execute: (eventContext) => operation.run(eventContext, args.variableValues, update),
    },
    memoryBudget,
  );
  const observations = context ? listObservations(context, update) : [];
  const causes = result.errors?.map(getRootCause) ?? [];
  const summary = {
    update,
    observations,
    observationsKey: getObservationsKey(observations),
    needsRetry: causes.some((cause) => isOutage(cause) || hasCode(cause, 'OVERLOADED')),
    isFinal: !result.data && causes.some((cause) => hasCode(cause, 'LIMIT_EXCEEDED')),
  };
  return {
    result,
    summary,
    heapBytes: estimateHeapBytes(result.data) + (causes.length + 1) * BYTES_PER_ERROR,
  };
}

/** Returns a function that starts a subscription. It ends when its request is aborted, with the reason unless that is CANCELLED. */
export function createSubscribe({ memoryBudget, pollIntervalMs, sharesEvents }: SubscribeOptions) {
  const executions = new SharedExecutions<Event>(pollIntervalMs);
  const updateIds = new WeakMap<Update, string>();

  /** Not a generator, whose suspended frame would retain each subscriber's last result. */
  function createEventIterator(
    subscription: Subscription,
    updates: Updates,
  ): AsyncIterableIterator<ExecutionResult> {
    const { args, state } = subscription;
    const { signal } = state.controller;
    const identity = [state.keys, args.document.loc?.source.body, args.operationName, args.variableValues];
    const subscriptionKey = sharesEvents ? hash('sha256', JSON.stringify(identity)) : undefined;
    let previous: EventSummary | undefined;
    let isDone = false;

    function isReusable({ summary }: Event) {
      if (!previous) return !state.fresh;
      if (summary.update !== previous.update) return true;
      // The same update is executed again after a failure or a change, which this event must reflect.
      return previous.needsRetry
        ? summary !== previous
        : summary.observationsKey !== previous.observationsKey;
    }

    async function getNextResult(): Promise<ExecutionResult | undefined> {
      while (!previous?.isFinal) {
        const { done, value: update } = await updates.next(previous);
        if (done) break;
        const event = await executions.run({
          key: subscriptionKey && subscriptionKey + updateIds.getOrInsertComputed(update, () => randomUUID()),
          signal,
          execute: (executionSignal) => executeEvent(subscription, update, executionSignal, memoryBudget),
          isReusable,
        });
        // Other requests are served between the writes to a thousand subscribers.
        await yieldToEventLoop();
        if (!event || signal.aborted) break;
        const isSameOutage = event.summary.needsRetry && previous?.needsRetry && previous.update === update;
        previous = event.summary;
        if (!isSameOutage) return event.result;
      }
      isDone = true;
      return signal.aborted && signal.reason !== CANCELLED
        ? { errors: [signal.reason as GatewayError] }
        : undefined;
    }

    return {
      async next() {
        const value = isDone ? undefined : await getNextResult();
        return value ? { done: false, value } : { done: true, value };
      },
      [Symbol.asyncIterator]() {
        return this;
      },
    };
  }

  return async (subscription: Subscription): Promise<ExecutionResult | AsyncIterable<ExecutionResult>> => {
    const { args, state, createContext } = subscription;
    const validated = validateSubscriptionArgs({
      ...args,
      contextValue: createContext(state, state.controller),
    });
    if (!('schema' in validated)) return { errors: validated };
    const source = await createSourceEventStream(validated);
    return Symbol.asyncIterator in source ? createEventIterator(subscription, source as Updates) : source;
  };
}
