import { LRUCache } from 'lru-cache';
import type { Config } from '../config.ts';
import { BYTES_PER_MB } from '../limits.ts';
import type { Reservation } from '../memory/budget.ts';
import { isStrict, type FreshnessLevels } from '../results/freshness.ts';
import { RunStore } from '../results/store/run-store.ts';
import type { Stores } from '../results/store/stores.ts';
import type { Account } from '../transport/call.ts';
import type { Listing } from '../vendors/confident/client.ts';
import type { RunList } from './run-list.ts';
import type { ReportSource } from './windows.ts';

/** Of CACHE_MAX_MB. */
export const FINISHED_RUNS_SHARE = 1 / 4;

/**
 * Owns the state about Confident that outlives a request, separately for each account. Verdicts and scores are in
 * the account's store. Older pages of the run list and finished runs' conversations contain text, so they stay in
 * memory, for CACHE_SETTLED_SECONDS.
 */
export class RunRepository {
  readonly #stores: Stores;
  readonly #cache: LRUCache<string, object> | undefined;
  readonly #longHistoryAccounts = new LRUCache<string, true>({ max: 10_000 });

  constructor({ CACHE_MAX_MB, CACHE_SETTLED_SECONDS, CACHE_TTL_SECONDS }: Config, stores: Stores) {
    const maxSize = Math.floor(CACHE_MAX_MB * BYTES_PER_MB * FINISHED_RUNS_SHARE);
    const ttl = Math.floor(CACHE_SETTLED_SECONDS * 1000);
    this.#stores = stores;
    this.#cache =
      CACHE_TTL_SECONDS > 0 && maxSize >= 1 && ttl >= 1 ? new LRUCache({ maxSize, ttl }) : undefined;
  }

  /** Returns one request's access to the state of `account`. With `bypassesCache`, it only writes to memory. */
  openAccount(account: Account | undefined, freshness: FreshnessLevels, bypassesCache = false) {
    const accountKey = account?.fingerprint ?? '';
    // Evidence is strict only when caching is turned off.
    const openStore = () =>
      account && !isStrict(freshness.evidence) ? new RunStore(this.#stores.open(account)) : undefined;
    return {
      getCached: (key: string) => (bypassesCache ? undefined : this.#cache?.get(`${accountKey} ${key}`)),
      /** An undefined `value` invalidates `key`. */
      setCached: (key: string, value: object | undefined, bytes: number) =>
        void this.#cache?.set(`${accountKey} ${key}`, value, { size: Math.ceil(bytes) + 2 * key.length }),
      /** Whether a journey's history is known to be too long to read at once. It affects cost, never a result. */
      hasLongHistory: () => this.#longHistoryAccounts.has(accountKey),
      markLongHistory: () => void this.#longHistoryAccounts.set(accountKey, true),
      readOutcomes: (runId: string, startMs: number, level: keyof FreshnessLevels) =>
        isStrict(freshness[level]) ? undefined : openStore()?.readOutcomes(runId, startMs, freshness[level]),
      writeOutcomes: (...row: Parameters<RunStore['writeOutcomes']>) => openStore()?.writeOutcomes(...row),
      clearStore: () => openStore()?.clear(),
      readRunList: () => openStore()?.readRunList(freshness.evidence),
      writeRunList: (...row: Parameters<RunStore['writeRunList']>) => openStore()?.writeRunList(...row),
      readWindows: (journeyId: string, fromMs: number, toMs: number) =>
        openStore()?.readWindows(journeyId, fromMs, toMs, freshness.evidence) ?? [],
      writeWindow: (...row: Parameters<RunStore['writeWindow']>) => openStore()?.writeWindow(...row),
    };
  }
}

export type AccountRuns = ReturnType<RunRepository['openAccount']>;

/** One request's loaders and stored state. */
export interface RunSource {
  readonly account: AccountRuns;
  readonly reservation: Reservation | undefined;
  readonly journeys: ReportSource;
  readonly testRuns: {
    readonly list: RunList;
    readonly listed: { load(runId: string): Promise<Listing | null> };
    countTestCases(runId: string): Promise<number>;
  };
}
