import { setMaxListeners } from 'node:events';
import type { Config } from '../config.ts';
import { ignoreGatewayError } from '../errors.ts';
import type { Limits } from '../limits.ts';
import type { MemoryBudget, Reservation } from '../memory/budget.ts';
import { createFreshnessLevels, type FreshnessLevels } from '../results/freshness.ts';
import type { Stores } from '../results/store/stores.ts';
import type { RunRepository } from '../runs/run-repository.ts';
import { RunResolver } from '../runs/run-resolver.ts';
import type { Metrics } from '../telemetry/metrics.ts';
import type { CallScope } from '../transport/transport.ts';
import type { VendorKeys, Vendors } from '../vendors/vendors.ts';
import { Budget } from './budget.ts';
import { EvaluationLoaders } from './evaluations.ts';
import { JourneyLoaders } from './journeys.ts';
import { createLink, type Link } from './link.ts';
import { TestRunLoaders } from './test-runs.ts';

/** Who is asking, and how. */
export interface Caller extends Omit<CallScope, 'signal' | 'memory'> {
  readonly keys?: VendorKeys;
  /** For a subscription. Though `fresh`, it uses the stored results, and always syncs them first. */
  readonly isLive?: boolean;
}

/** One request's way to the vendors, and the limits that it reads within. */
export interface Loaders {
  readonly journeys: JourneyLoaders;
  readonly testRuns: TestRunLoaders;
  readonly evaluations: EvaluationLoaders;
  readonly runs: RunResolver;
  readonly freshness: FreshnessLevels;
  readonly link: Link;
  readonly limits: Limits;
  readonly budget: Budget;
}

/** The parts that last as long as the process, and that every request's loaders share. */
export interface SharedParts {
  readonly vendors: Vendors;
  readonly metrics: Metrics;
  readonly memoryBudget: MemoryBudget;
  readonly stores: Stores;
  readonly runRepository: RunRepository;
}

export function loadersFactory(config: Config, shared: SharedParts) {
  const { vendors, metrics, stores } = shared;
  const link = createLink(config);

  function createLoaders(
    { keys, fresh, isLive = false, requestId, span, sources, waitsForQuota }: Caller,
    controller: AbortController,
    reservation?: Reservation,
  ): Loaders {
    const { signal } = controller;
    setMaxListeners(0, signal);
    const accounts = vendors.accounts(keys);
    const budget = new Budget(config, controller, reservation);
    const { confident, patronus } = vendors.clients(
      accounts,
      { signal, fresh, requestId, span, sources, waitsForQuota, memory: reservation },
      () => budget.spend('MAX_VENDOR_CALLS', 1),
    );
    const freshness = createFreshnessLevels(config, { fresh, isLive });
    const accountRuns = shared.runRepository.openAccount(accounts.CONFIDENT, freshness, fresh);
    const testRuns = new TestRunLoaders(confident, accountRuns, reservation);
    const journeys = new JourneyLoaders(confident, accountRuns, testRuns.list);
    const evaluations = new EvaluationLoaders(patronus, {
      ...{ link, budget, freshness, isLive, signal, sources },
      // Without a key, the first vendor call fails with NOT_CONFIGURED.
      openStore: () => stores.open(accounts.PATRONUS ?? { vendor: 'PATRONUS', fingerprint: '' }),
      onPlan: (plan) => metrics.joins.inc({ plan }),
      runs: {
        getStart: async (runId) =>
          (await testRuns.listed.load(runId).catch(ignoreGatewayError))?.createdAt.instant,
        listKnown: () =>
          Array.from(testRuns.list.known?.values() ?? [], ({ createdAt, totalTests }) => ({
            startedAt: createdAt.instant,
            testCaseCount: totalTests ?? 0,
          })),
      },
    });
    return {
      runs: new RunResolver({ account: accountRuns, journeys, testRuns, reservation }),
      journeys,
      testRuns,
      evaluations,
      freshness,
      link,
      limits: config,
      budget,
    };
  }

  return createLoaders;
}
