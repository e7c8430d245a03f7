import type { Policy } from '../analytics/review/policy.ts';
import type { Config } from '../config.ts';
import type { ReportKey } from '../loaders/journeys.ts';
import { loadersFactory, type Caller, type Loaders, type SharedParts } from '../loaders/loaders.ts';
import type { Reservation } from '../memory/budget.ts';
import { createWatch, type Update } from '../subscriptions/watch.ts';
import { Project } from './project.ts';

export type { Caller };

/** The resolvers' context. It lasts one query, or one event of a subscription. */
export interface Context extends Loaders {
  readonly project: Project;
  readonly watch: (key: ReportKey) => AsyncIterable<Update>;
}

/** Aborting `controller` stops the context's vendor calls. The context aborts it too, at a limit. */
export type ContextFactory = (
  caller: Caller,
  controller: AbortController,
  reservation?: Reservation,
) => Context;

export function createContextFactory(config: Config, policy: Policy, shared: SharedParts): ContextFactory {
  const createLoaders = loadersFactory(config, shared);
  const watch = createWatch(createLoaders, config.POLL_INTERVAL_SECONDS * 1000, shared.memoryBudget);
  return (caller, controller, reservation) => {
    const loaders = createLoaders(caller, controller, reservation);
    return Object.assign(loaders, {
      project: new Project(loaders, policy),
      watch: (key: ReportKey) => watch(caller.keys, key, controller.signal),
    });
  };
}
