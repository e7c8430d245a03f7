/**
 * Finds test cases by id. Confident has no endpoint for that, so a journey's results are read until the id
 * appears. The likeliest sources come first: the request's loaded reports, then the days around a result that
 * evaluated the test case, then the journey's history from today backwards. Only the complete history of every
 * journey shows that a test case does not exist.
 */
import pLimit from 'p-limit';
import { hasCode } from '../errors.ts';
import { DAY_MS } from '../instant.ts';
import { windowOf, type Window } from '../vendors/confident/client.ts';
import type { TestCase } from '../vendors/confident/wire.ts';
import type { AccountRuns } from './run-repository.ts';
import { floorToDay, isResponseTooLarge, scanBackwards, type Report, type ReportSource } from './windows.ts';

/** Test cases further apart than this are found by scanning the history. */
const MAX_LIKELY_WINDOW_MS = 30 * DAY_MS;
/** Bounds the memory of a scan. */
const MAX_CONCURRENT_WINDOWS = 4;
/** About 5 MB. After one history with more test cases, the account's histories are scanned in windows. */
const MAX_SHORT_HISTORY_TEST_CASES = 20_000;

export interface Lookup {
  readonly id: string;
  /** The only journey to search. */
  readonly journeyId?: string;
  /** The journey to search first. */
  readonly likelyJourneyId?: string;
  /** Approximately when the test case ran, in epoch milliseconds. */
  readonly aroundMs?: number;
}

export class TestCaseSearch {
  readonly #source: ReportSource;
  readonly #account: AccountRuns;
  readonly #lookups: readonly Lookup[];
  readonly #found = new Map<string, TestCase[]>();
  /** By journey id. A failure of the list of journeys has the key `undefined`. */
  readonly #failures = new Map<string | undefined, Error>();
  readonly #limit = pLimit(MAX_CONCURRENT_WINDOWS);
  #firstHistory: Promise<unknown> | undefined;

  constructor(source: ReportSource, account: AccountRuns, lookups: readonly Lookup[]) {
    this.#source = source;
    this.#account = account;
    this.#lookups = lookups;
    for (const { id } of lookups) this.#found.set(id, []);
  }

  /** Returns null for a lookup if every journey that could contain it was read, and none does. */
  async run(): Promise<(TestCase | null | Error)[]> {
    for (const report of this.#source.loadedReports) this.#addReport(report);
    const window = this.#getLikelyWindow();
    if (window) {
      await this.#searchJourneys(async (journeyId) =>
        this.#addReport(await this.#source.loadReport({ journeyId, window })),
      );
    }
    await this.#searchJourneys((journeyId) => this.#searchHistory(journeyId));
    return this.#lookups.map((lookup) => this.#findMatch(lookup) ?? this.#findFailure(lookup) ?? null);
  }

  #findMatch({ id, journeyId }: Lookup) {
    return this.#found.get(id)?.find((testCase) => (journeyId ?? testCase.journeyId) === testCase.journeyId);
  }

  #findFailure({ journeyId }: Lookup) {
    const failures = journeyId === undefined ? [...this.#failures.values()] : [this.#failures.get(journeyId)];
    return failures.find((failure) => !hasCode(failure, 'NOT_FOUND'));
  }

  #listUnresolved() {
    return this.#lookups.filter((lookup) => !this.#findMatch(lookup));
  }

  #addReport({ testCases }: Report) {
    for (const testCase of testCases) this.#found.get(testCase.id)?.push(testCase);
  }

  /** Whole days let requests share the response. */
  #getLikelyWindow(): Window | undefined {
    const times = this.#listUnresolved()
      .flatMap(({ aroundMs }) => aroundMs ?? [])
      .sort((a, b) => a - b);
    const [first, last] = [times[0], times.at(-1)];
    if (first === undefined || last === undefined || last - first > MAX_LIKELY_WINDOW_MS) return undefined;
    return windowOf(floorToDay(first) - DAY_MS, floorToDay(last) + 2 * DAY_MS);
  }

  /** Searches the journeys that the lookups name, and then the others if a lookup is unresolved. */
  async #searchJourneys(search: (journeyId: string) => Promise<void>) {
    const searchAll = (ids: Iterable<string>) =>
      Promise.all(
        [...ids]
          .filter((id) => !this.#failures.has(id))
          .map((id) => search(id).catch((error: unknown) => this.#failures.set(id, error as Error))),
      );
    const named = new Set(
      this.#listUnresolved().flatMap((lookup) => lookup.journeyId ?? lookup.likelyJourneyId ?? []),
    );
    await searchAll(named);
    if (this.#listUnresolved().every(({ journeyId }) => journeyId !== undefined)) return;
    const listed = await this.#source.list().catch((error: unknown) => {
      this.#failures.set(undefined, error as Error);
      return [];
    });
    await searchAll(listed.map(({ id }) => id).filter((id) => !named.has(id)));
  }

  async #searchHistory(journeyId: string) {
    // The first history shows whether the account's histories are long, so the others wait for it.
    if (this.#firstHistory) await this.#firstHistory;
    if (!this.#account.hasLongHistory()) {
      const searching = this.#searchWithoutWindow(journeyId);
      this.#firstHistory ??= Promise.allSettled([searching]);
      if (await searching) return;
    }
    const isUnresolved = () =>
      this.#listUnresolved().some((lookup) => (lookup.journeyId ?? journeyId) === journeyId);
    const reports = scanBackwards(0, (window) =>
      this.#limit(() => this.#source.readReport({ journeyId, window })),
    );
    while (isUnresolved()) {
      const { done, value } = await reports.next();
      if (done) return;
      this.#addReport(value);
    }
  }

  /** Returns false if the history is too large for one response. */
  async #searchWithoutWindow(journeyId: string): Promise<boolean> {
    const report = await this.#source.loadReport({ journeyId }).catch((error: unknown) => {
      if (!isResponseTooLarge(error)) throw error;
    });
    if (!report || report.testCases.length > MAX_SHORT_HISTORY_TEST_CASES) this.#account.markLongHistory();
    if (report) this.#addReport(report);
    return report !== undefined;
  }
}
