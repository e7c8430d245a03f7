/**
 * Reads a journey's runs at a cost that depends on those runs, not on the age of the account.
 *
 * Confident lists the project's runs but not their journeys, and returns a journey's test cases by their last
 * update, which is never before their run started. So an open window contains every run that started in it,
 * completely. A closed window costs less for an old run, but lacks a test case that was updated later, so its
 * runs are verified against their test case counts. The run list is always read first, so test cases are at
 * least as new as their run's status.
 */
import { isInProgress, type RunFacts } from '../analytics/review/releases.ts';
import { createBadResponseError, quote } from '../errors.ts';
import { HOUR_MS } from '../instant.ts';
import type { Listing } from '../vendors/confident/client.ts';
import { TEST_CASES_PER_CALL, type Coverage, type RunData } from './coverage.ts';
import { compareListings, getIdentifier, type RunFilter } from './run-list.ts';
import type { RunSource } from './run-repository.ts';
import { isInRange, type TimeRange } from './time-range.ts';
import { MAX_WINDOW_TEST_CASES } from './windows.ts';

/** An open window of up to this many test cases is preferred to a closed one, as it needs no verification. */
const MAX_OPEN_WINDOW_TEST_CASES = 10_000;
/** A closed window ends this long after its run, whose test cases may be scored asynchronously. */
const CLOSING_MARGIN_MS = 6 * HOUR_MS;
/** The search for a run that Confident does not know stops after this many test cases: about 25 MB. */
export const MAX_UNLISTED_SEARCH_TEST_CASES = 100_000;

export interface DatedRun extends RunData, RunFacts {
  readonly listing: Listing;
}

export const toRunFacts = (listing: Listing): RunFacts => ({
  identifier: getIdentifier(listing),
  status: listing.status ?? null,
  startMs: listing.startMs,
});

/** Returns when the run ended, taking an hour for one with no duration. */
export const getEndMs = ({ startMs, runDuration }: Listing) =>
  startMs + (typeof runDuration === 'number' ? Math.ceil(Math.max(runDuration, 0) * 1000) : HOUR_MS);

const toClosedRange = (listing: Listing) => ({
  fromMs: listing.startMs,
  toMs: getEndMs(listing) + CLOSING_MARGIN_MS,
});

export const createUndatedError = (runId: string) =>
  createBadResponseError(
    'CONFIDENT',
    `it gives no date for the test run ${quote(runId)}, so the order of runs is unknown (name runs by id)`,
  );

const findEarliestMs = (listings: readonly Listing[]) =>
  listings.reduce((minMs, { startMs }) => Math.min(minMs, startMs), Infinity);

export class Timeline {
  readonly coverage: Coverage;
  /** The ids of the runs seen so far that have no start time. */
  readonly undatedRunIds = new Set<string>();
  /** Whether `findUndatedRun` stopped at its limit. */
  isSearchTruncated = false;
  readonly #source: RunSource;
  readonly #getCoverage: (journeyId: string) => Coverage;
  readonly #runs = new Map<string, DatedRun>();

  constructor(coverage: Coverage, source: RunSource, getCoverage: (journeyId: string) => Coverage) {
    this.coverage = coverage;
    this.#source = source;
    this.#getCoverage = getCoverage;
  }

  /** Evidence is read from closed windows that are not verified, which bounds the cost of a review's history. */
  get isEvidence(): boolean {
    return this.coverage.parent !== undefined;
  }

  /** Returns those of `listings` that tested the journey, newest first. */
  async loadRuns(listings: readonly Listing[]): Promise<DatedRun[]> {
    await this.coverage.cover(listings.map(toClosedRange));
    return this.#buildRuns(listings);
  }

  /** Returns the journey's runs that started in `range` and match `filter`, newest first. */
  async loadRange(range: TimeRange, filter?: RunFilter): Promise<DatedRun[]> {
    const { list, listed } = this.#source.testRuns;
    const { newestMs } = await list.getActivity();
    const isMatch = (listing: Listing) => isInRange(listing.startMs, range) && (filter?.(listing) ?? true);
    const isOpen = !filter && this.coverage.isCoveredSince(range.toMs);
    const expected = isOpen ? [] : (await list.listRange(range)).filter(isMatch);
    const ranges = [...expected.map(toClosedRange), ...(filter ? [] : [range])];
    // A run may have started since the list was cached.
    if (range.toMs > newestMs) ranges.push({ fromMs: newestMs, toMs: Infinity });
    const fromMs = ranges.reduce((minMs, each) => Math.min(minMs, each.fromMs), Infinity);
    const prefersOpen =
      !this.isEvidence && (await this.coverage.estimateMissingSince(fromMs)) <= MAX_OPEN_WINDOW_TEST_CASES;
    await this.coverage.cover(prefersOpen ? [{ fromMs, toMs: Infinity }] : ranges);

    const listings = new Map(expected.map((listing) => [listing.id, listing]));
    const addListing = async (id: string) => {
      const listing = await listed.load(id);
      if (!listing) this.undatedRunIds.add(id);
      else if (isMatch(listing)) listings.set(id, listing);
    };
    await Promise.all(this.coverage.listRunIds(ranges).map(addListing));
    return this.#buildRuns([...listings.values()]);
  }

  /** Searches for the test cases of a run that has no listing. */
  async findUndatedRun(runId: string): Promise<RunData | undefined> {
    let testCaseCount = 0;
    for await (const windowSize of this.coverage.scanForRuns(new Set([runId]), 0)) {
      testCaseCount += windowSize;
      if (testCaseCount <= MAX_UNLISTED_SEARCH_TEST_CASES || this.#countTestCases(runId) > 0) continue;
      this.isSearchTruncated = true;
      return undefined;
    }
    return this.#countTestCases(runId) > 0 ? this.coverage.buildRun(runId) : undefined;
  }

  /** Throws if a run with no start time has a test case updated since `fromMs`, as it could be the newer one. */
  async assertUndatedAreOlder(fromMs: number): Promise<void> {
    if (this.undatedRunIds.size === 0) return;
    for await (const { report } of this.coverage.readRange({ fromMs, toMs: Infinity })) {
      const testCase = report.testCases.find(({ testRunId }) => this.undatedRunIds.has(testRunId));
      if (testCase) throw createUndatedError(testCase.testRunId);
    }
  }

  #countTestCases(runId: string, coverages: readonly Coverage[] = [this.coverage]): number {
    return coverages.reduce((sum, coverage) => sum + coverage.buildRun(runId).testCases.length, 0);
  }

  async #buildRuns(listings: readonly Listing[]): Promise<DatedRun[]> {
    if (!this.isEvidence) await this.#verify(listings);
    return listings
      .toSorted(compareListings)
      .map((listing) =>
        this.#runs.getOrInsertComputed(listing.id, (id) => ({
          ...this.coverage.buildRun(id),
          ...toRunFacts(listing),
          listing,
        })),
      )
      .filter(({ testCases }) => testCases.length > 0);
  }

  /**
   * Reads any test case of `listings` that has left its closed window. A run whose test cases are all accounted
   * for has none. Otherwise the cheaper of two reads decides: the other journeys' windows, or all later updates.
   */
  async #verify(listings: readonly Listing[]) {
    const { coverage } = this;
    const coverSince = (runs: readonly Listing[]) =>
      coverage.cover([{ fromMs: findEarliestMs(runs), toMs: Infinity }]);
    const { open = [], closed = [] } = Object.groupBy(listings, ({ startMs }) =>
      coverage.isCoveredSince(startMs) ? 'open' : 'closed',
    );
    await coverSince(open);
    let unverified = await this.#filterUnverified(closed);
    const testCaseCount = await coverage.estimateMissingSince(findEarliestMs(unverified));
    if (testCaseCount <= MAX_WINDOW_TEST_CASES) return coverSince(unverified);

    const journeys = await this.#source.journeys.list();
    if (journeys.length * TEST_CASES_PER_CALL < testCaseCount) {
      const coverages = journeys.map(({ id }) => this.#getCoverage(id));
      await Promise.all(coverages.map((each) => each.cover(unverified.map(toClosedRange))));
      unverified = await this.#filterUnverified(unverified, coverages);
    }
    await Array.fromAsync(
      coverage.scanForRuns(new Set(unverified.map(({ id }) => id)), findEarliestMs(unverified)),
    );
  }

  async #filterUnverified(listings: readonly Listing[], coverages?: readonly Coverage[]): Promise<Listing[]> {
    const isVerified = async (listing: Listing) =>
      !isInProgress(toRunFacts(listing)) &&
      this.#countTestCases(listing.id, coverages) ===
        (listing.totalTests ?? (await this.#source.testRuns.countTestCases(listing.id)));
    const verified = await Promise.all(listings.map(isVerified));
    return listings.filter((_listing, index) => !verified[index]);
  }
}
