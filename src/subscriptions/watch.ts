/**
 * Triggers a subscription's next event on a change in the journey's path results, or in the run statuses and
 * linked results that its last event read. A subscription that reads neither makes no call for them.
 */
import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { ignoreGatewayError, ignoreIoError } from '../errors.ts';
import type { MemoryBudget, Reservation } from '../memory/budget.ts';
import type { VendorKeys } from '../vendors/vendors.ts';
import { reportKey, type Report, type ReportKey } from '../loaders/journeys.ts';
import type { Caller, Loaders } from '../loaders/loaders.ts';
import type { Observation } from './observations.ts';
import { Polling } from './polling.ts';

export type Update = Report | Error;

/** The outcome of the last event. With `needsRetry`, its update is repeated after one interval, changed or not. */
export interface EventOutcome {
  readonly needsRetry: boolean;
  readonly observationsKey: string;
  readonly observations: readonly Observation[];
}

export type Updates = AsyncGenerator<Update, void, EventOutcome | undefined>;

type CreateLoaders = (caller: Caller, controller: AbortController, memory: Reservation) => Loaders;

/** Subscribers to the same journey and window, with the same keys, share their polls. */
export function createWatch(createLoaders: CreateLoaders, intervalMs: number, memoryBudget: MemoryBudget) {
  const reports = new Polling<Report>(intervalMs, memoryBudget);
  const changes = new Polling<boolean>(intervalMs, memoryBudget);

  return async function* watch(keys: VendorKeys | undefined, key: ReportKey, signal: AbortSignal): Updates {
    const getPollKey = (...parts: string[]) => hash('sha256', JSON.stringify([keys, parts]));
    const caller = { keys, fresh: true, isLive: true };

    const updates = reports.subscribe(
      getPollKey(reportKey(key)),
      async (controller, memory) => {
        const report = await createLoaders(caller, controller, memory).journeys.reports.load(key);
        return { value: report, content: { ...report, requestedAt: 0, fetchedAt: 0 } };
      },
      signal,
    );

    /** Resolves to true when the last update is due to be run again. */
    async function isDue(
      { needsRetry, observations, observationsKey }: EventOutcome,
      stop: AbortSignal,
    ): Promise<boolean> {
      if (!needsRetry && observations.length === 0) return false;
      await sleep(intervalMs, undefined, { signal: stop }).catch(ignoreIoError);
      if (needsRetry) return true;
      const results = changes.subscribe(
        getPollKey(observationsKey),
        async (controller, memory) => {
          const loaders = createLoaders(caller, controller, memory);
          // A failed check triggers an event, which reports the failure to the client.
          const checks = observations.map(({ hasChanged }) => hasChanged(loaders).catch(ignoreGatewayError));
          const value = (await Promise.all(checks)).some((hasChanged) => hasChanged !== false);
          return { value, content: value };
        },
        stop,
      );
      for await (const result of results) {
        if (result === true) return true;
        if (result) ignoreGatewayError(result);
      }
      return false;
    }

    let latest = await updates.next();
    let next: ReturnType<typeof updates.next> | undefined;
    while (!latest.done && !signal.aborted) {
      const outcome = yield latest.value;
      const changed = (next ??= updates.next());
      // The signal also ends `changed`, so this controller is always aborted in the end.
      const waitController = new AbortController();
      const due = outcome ? isDue(outcome, waitController.signal) : Promise.resolve(false);
      const step = await Promise.race([changed, due.then((isNow) => (isNow ? undefined : changed))]);
      waitController.abort();
      if (step) [latest, next] = [step, undefined];
    }
  };
}
