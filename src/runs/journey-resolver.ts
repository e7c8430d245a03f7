import {
  getPoolingMs,
  isCancelled,
  poolRuns,
  selectReleaseRuns,
  withCancelled,
  type RunFacts,
} from '../analytics/review/releases.ts';
import { ignoreGatewayError } from '../errors.ts';
import { DAY_MS } from '../instant.ts';
import type { Listing } from '../vendors/confident/client.ts';
import type { RunData } from './coverage.ts';
import { compareListings, getIdentifier, type RunFilter, type RunList } from './run-list.ts';
import { ALL_HISTORY, isInRange, type TimeRange } from './time-range.ts';
import { toRunFacts, type DatedRun, type Timeline } from './timeline.ts';
import { MAX_WINDOW_MS, MAX_WINDOW_TEST_CASES, WINDOW_GROWTH } from './windows.ts';

export type NameKind = 'id' | 'identifier';

type FindListing = (name: string, expectedKind: NameKind) => Promise<Listing | undefined>;

/** Every name in it may be an id or an identifier. The key says which is tried first. */
export type ReleaseSelector =
  { identifier: string } | { containingRunId: string } | { testRunIds: readonly string[] };

export interface ReleaseData {
  /** Newest first, followed by the cancelled ones. */
  readonly runs: readonly [DatedRun, ...DatedRun[]];
  /** Its first run, which dates it. A later retry does not move a release. */
  readonly listing: Listing;
}

export interface RunQuery<Item> {
  readonly count: number;
  /** Bounds the start time. */
  readonly range?: TimeRange;
  /** Selects by the run list, so the runs that it rejects are not read. */
  readonly filter?: RunFilter;
  readonly predicate?: (item: Item) => boolean;
}

export const compareReleases = (a: { listing: Listing }, b: { listing: Listing }) =>
  compareListings(a.listing, b.listing);

function toRelease([newest, ...others]: readonly DatedRun[]): ReleaseData | undefined {
  if (!newest) return undefined;
  const runs = [newest, ...others] as const;
  return { runs, listing: (runs.findLast((run) => !isCancelled(run)) ?? newest).listing };
}

/** Resolves names and time ranges to one journey's runs and releases. */
export class JourneyResolver {
  readonly timeline: Timeline;
  readonly #list: RunList;
  readonly #findListing: FindListing;

  constructor(timeline: Timeline, list: RunList, findListing: FindListing) {
    this.timeline = timeline;
    this.#list = list;
    this.#findListing = findListing;
  }

  /** Returns the newest runs that match `query`, whatever their status. */
  async listRuns(query: RunQuery<DatedRun>): Promise<RunData[]> {
    const runs = await this.#collect(query, (range) => this.timeline.loadRange(range, query.filter));
    // A journey's only run is its newest, whenever it started.
    const [undatedId, ...otherIds] = this.timeline.undatedRunIds;
    if (runs.length === 0 && query.count > 0 && !query.filter && undatedId && otherIds.length === 0) {
      return [this.timeline.coverage.buildRun(undatedId)];
    }
    return this.#assertOrdered(runs, query);
  }

  /** Returns the newest releases that match `query`, omitting those whose runs were all cancelled. */
  async listReleases(query: RunQuery<ReleaseData>): Promise<ReleaseData[]> {
    const releases = await this.#collect(query, (range) => this.loadReleases(range, query.filter));
    return this.#assertOrdered(releases, query);
  }

  /** Returns every release that started in `range`, newest first. */
  async loadReleases(range: TimeRange, filter?: RunFilter): Promise<ReleaseData[]> {
    const started = await this.timeline.loadRange(range, filter);
    const pooled = await this.#loadPoolable(started, 1);
    const runs = [...new Set([...started, ...pooled])].sort(compareReleases);
    return poolRuns(runs)
      .flatMap((members) => toRelease(withCancelled(members, runs)) ?? [])
      .filter(({ listing }) => isInRange(listing.startMs, range))
      .sort(compareReleases);
  }

  /** Returns the run whose id is `name`, or the journey's newest with that identifier. */
  async findRun(name: string, expectedKind: NameKind): Promise<RunData | undefined> {
    const finding = this.#findListing(name, expectedKind);
    // A run is readable by id without the run list, whose failure is reported by the fields that need it.
    const listing = await (expectedKind === 'id' ? finding.catch(ignoreGatewayError) : finding);
    if (listing?.id === name) return (await this.timeline.loadRuns([listing]))[0];
    if (listing || expectedKind === 'identifier') return this.#findNewestWithIdentifier(name);
    return (await this.timeline.findUndatedRun(name)) ?? finding.then(() => undefined);
  }

  async listNamedRuns(name: string): Promise<RunData[]> {
    const listing = await this.#findListing(name, 'id');
    if (listing?.id === name) return this.timeline.loadRuns([listing]);
    return this.listRuns({ count: Infinity, filter: (run) => getIdentifier(run) === name });
  }

  async findRelease(selector: ReleaseSelector): Promise<ReleaseData | undefined> {
    if ('identifier' in selector) return this.#findNamedRelease(selector.identifier, 'identifier');
    if ('containingRunId' in selector) return this.#findNamedRelease(selector.containingRunId, 'id');
    const runs = await Promise.all(
      selector.testRunIds.map(async (name) => {
        const listing = await this.#findListing(name, 'id');
        if (listing?.id === name) return this.timeline.loadRuns([listing]);
        return (await this.#findNamedRelease(name, 'identifier'))?.runs ?? [];
      }),
    );
    return toRelease([...new Set(runs.flat())].sort(compareReleases));
  }

  /** Returns the release that `listing` belongs to, even if that run was cancelled or tested another journey. */
  async findReleaseContaining(listing: Listing): Promise<ReleaseData | undefined> {
    const named = toRunFacts(listing);
    if (named.identifier === null) return toRelease(await this.timeline.loadRuns([listing]));
    return toRelease(selectReleaseRuns(named, await this.#loadPoolable([named], 2)));
  }

  async #findNamedRelease(name: string, expectedKind: NameKind) {
    const found = await this.#findListing(name, expectedKind);
    const listing = found?.id === name ? found : (await this.#findNewestWithIdentifier(name))?.listing;
    return listing && this.findReleaseContaining(listing);
  }

  async #findNewestWithIdentifier(identifier: string) {
    const query = { count: 1, filter: (listing: Listing) => getIdentifier(listing) === identifier };
    const runs = await this.#collect(query, (range) => this.timeline.loadRange(range, query.filter));
    return (await this.#assertOrdered(runs, query))[0];
  }

  /**
   * Returns the runs that decide how `runs` are pooled: those with their identifiers, from `periodsBefore` pooling
   * periods earlier. Pooling starts at the newest run, so an unbroken series of later ones matters too.
   */
  async #loadPoolable(runs: readonly RunFacts[], periodsBefore: number): Promise<DatedRun[]> {
    const ranges = new Map<string | null, TimeRange>();
    const extendRange = ({ identifier, startMs }: RunFacts) => {
      const { fromMs = Infinity, toMs = 0 } = ranges.get(identifier) ?? {};
      const poolingMs = getPoolingMs(identifier);
      ranges.set(identifier, {
        fromMs: Math.min(fromMs, startMs - periodsBefore * poolingMs),
        toMs: Math.max(toMs, startMs + poolingMs + 1),
      });
    };
    const isPoolable = (listing: Listing) => {
      const range = ranges.get(getIdentifier(listing));
      return range !== undefined && isInRange(listing.startMs, range);
    };
    for (const run of runs) if (run.identifier !== null) extendRange(run);
    if (ranges.size === 0) return [];
    const fromMs = Math.min(...ranges.values().map((range) => range.fromMs));
    // Such a series can last for months, which evidence must not cost.
    const later = this.timeline.isEvidence ? [] : await this.#list.listRange({ fromMs, toMs: Infinity });
    for (const listing of later.reverse()) {
      const run = toRunFacts(listing);
      const latestMs = (ranges.get(run.identifier)?.toMs ?? 0) - getPoolingMs(run.identifier);
      if (run.startMs >= latestMs && isPoolable(listing)) extendRange(run);
    }
    const toMs = Math.max(...ranges.values().map((range) => range.toMs));
    return this.timeline.loadRange({ fromMs, toMs }, isPoolable);
  }

  /** Loads consecutive ranges, newest first, until they contain `count` items or `range` is exhausted. */
  async #collect<Item>(
    { count, range = ALL_HISTORY, filter, predicate = () => true }: RunQuery<Item>,
    load: (range: TimeRange) => Promise<Item[]>,
  ): Promise<Item[]> {
    const found: Item[] = [];
    // Most journeys run at least nightly, so the first range has a day for each item.
    let lengthMs = (count + 0.5) * DAY_MS;
    for (let { toMs } = range, searchedMs = 0; found.length < count && toMs > range.fromMs;) {
      const step = await this.#planRange(toMs, lengthMs, count - found.length, filter);
      const fromMs = Math.max(step.fromMs, range.fromMs);
      found.push(...(await load({ fromMs, toMs })).filter(predicate));
      searchedMs += step.originMs - fromMs;
      lengthMs = searchedMs * Math.min(WINDOW_GROWTH, (2 * (count - found.length)) / found.length);
      toMs = fromMs;
    }
    return found.slice(0, count);
  }

  /** Plans a range that ends at `toMs`, covers `lengthMs` before its newest listed run, and fits one window. */
  async #planRange(toMs: number, lengthMs: number, minRunCount: number, filter?: RunFilter) {
    const isCandidate = (listing: Listing) => listing.startMs < toMs && (filter?.(listing) ?? true);
    if (filter) await this.#list.findNewest(isCandidate);
    const { items, last, isComplete } = await this.#list.readFirstPage();
    const starts = [...items.values().filter(isCandidate).take(minRunCount)].map(({ startMs }) => startMs);
    const originMs = starts[0] ?? Math.min(toMs, last?.startMs ?? 0);
    const stepMs = Math.min(lengthMs, MAX_WINDOW_TEST_CASES / (await this.timeline.coverage.estimateRate()));
    const fromMs = Math.min(originMs - Math.ceil(stepMs), ...starts);
    const isLast = stepMs > MAX_WINDOW_MS || (isComplete && fromMs <= (last?.startMs ?? 0));
    return { originMs, fromMs: isLast ? 0 : fromMs };
  }

  /** Throws if a run with no start time could be among `items`, or be the baseline that too few of them lack. */
  async #assertOrdered<Item extends { listing: Listing }>(items: Item[], { count, range }: RunQuery<never>) {
    if (count === 0) return items;
    const isTooFew = items.length < Math.min(count, range ? 1 : 2);
    await this.timeline.assertUndatedAreOlder(
      isTooFew ? (range?.fromMs ?? 0) : (items.at(-1)?.listing.startMs ?? 0),
    );
    return items;
  }
}
