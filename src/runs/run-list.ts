import { isInProgress } from '../analytics/review/releases.ts';
import { DAY_MS, HOUR_MS } from '../instant.ts';
import { estimateHeapBytes } from '../memory/size.ts';
import { compareText } from '../text-order.ts';
import type { ConfidentClient, Listing } from '../vendors/confident/client.ts';
import type { PartialList } from '../vendors/confident/listing.ts';
import type { AccountRuns } from './run-repository.ts';
import { isInRange, type TimeRange } from './time-range.ts';

export type ListedRuns = PartialList<Listing>;
export type RunFilter = (listing: Listing) => boolean;

const CACHE_KEY = 'run list';
/** Assumed for a run whose listing has no `totalTests`. */
const DEFAULT_TEST_CASE_COUNT = 100;
/** A project with at most this many runs is read with no window, so that all its fields share one response. */
const MAX_SMALL_PROJECT_RUNS = 20;

export const getIdentifier = ({ identifier }: Listing) => identifier?.trim() || null;

/** Compares `name` with a run's id or identifier, ignoring letter case and surrounding spaces. */
export const isSameName = (name: string, text?: string | null) =>
  text?.trim().toLowerCase() === name.trim().toLowerCase();

/** The one order of runs, newest first: by start time, then by id. */
export const compareListings = (a: Listing, b: Listing) =>
  Number(b.createdAt.instant - a.createdAt.instant) || compareText(b.id, a.id);

export const countTestCases = (listings: Iterable<Listing>) =>
  Iterator.from(listings).reduce((sum, { totalTests }) => sum + (totalTests ?? DEFAULT_TEST_CASE_COUNT), 0);

/** What the first page of the run list shows about the project. */
export interface ProjectActivity {
  /** The start of the newest run, or 0 if there is none. */
  readonly newestMs: number;
  /** Over all journeys. */
  readonly testCasesPerMs: number;
  readonly isSmall: boolean;
}

/** The project's runs, newest first. A request reads only the pages that it needs, each once. */
export class RunList {
  readonly #account: AccountRuns;
  readonly #pages;
  #pendingPage: Promise<void> | undefined;
  #current: ListedRuns | undefined;
  #activity: ProjectActivity | undefined;
  #stored: { list: ListedRuns | undefined } | undefined;
  /** The pages fetched by this request, if they reach beyond the cached and stored runs. */
  #unstored: ListedRuns | undefined;
  #seenAt = 0;

  constructor(confident: ConfidentClient, account: AccountRuns, bypassesCache = false) {
    this.#account = account;
    this.#pages = confident.listTestRuns(bypassesCache);
  }

  /** The runs read so far, by id. */
  get known(): ReadonlyMap<string, Listing> | undefined {
    return this.#current?.items;
  }

  get pendingPage(): Promise<void> | undefined {
    return this.#pendingPage;
  }

  /** When the last status was read. Test cases requested since then are at least as new as every status. */
  get seenAt(): number {
    return this.#seenAt;
  }

  /** Reads pages until `isSufficient` returns true or the list ends. */
  async readUntil(isSufficient: (list: ListedRuns) => boolean): Promise<ListedRuns> {
    let list = this.#current;
    while (!list || !(list.isComplete || isSufficient(list))) {
      await (this.#pendingPage ??= this.#readPage());
      list = this.#current;
    }
    return list;
  }

  readFirstPage(): Promise<ListedRuns> {
    return this.readUntil(() => true);
  }

  async getActivity(): Promise<ProjectActivity> {
    await this.readFirstPage();
    return this.#activity as ProjectActivity;
  }

  /** Returns the newest run that matches `filter`. Only the complete list shows that there is none. */
  async findNewest(filter: RunFilter): Promise<Listing | undefined> {
    const { items } = await this.readUntil((list) => list.items.values().some(filter));
    return items.values().find(filter);
  }

  /** Returns the runs that started in `range`, newest first. */
  async listRange(range: TimeRange): Promise<Listing[]> {
    await this.readUntil(({ last }) => !last || last.startMs < range.fromMs);
    return this.listKnown(range);
  }

  /** As `listRange`, among the runs read so far. */
  listKnown(range: TimeRange): Listing[] {
    return [...(this.known?.values().filter(({ startMs }) => isInRange(startMs, range)) ?? [])];
  }

  /** Runs `select`, during and after which older runs may come from the store. For a review's history. */
  async useStore<Result>(select: () => Promise<Result>): Promise<Result> {
    await this.readFirstPage();
    if (!this.#stored && this.#current) {
      this.#stored = { list: this.#current.isComplete ? undefined : this.#account.readRunList() };
      this.#current = appendCachedRuns(this.#current, this.#stored.list) ?? this.#current;
    }
    const result = await select();
    if (this.#unstored) this.#account.writeRunList(this.#unstored);
    this.#unstored = undefined;
    return result;
  }

  /** A failed page stays pending, so that every field that needs it gets its error. */
  async #readPage() {
    const list = (await this.#pages.next()).value;
    const cached = this.#account.getCached(CACHE_KEY) as ListedRuns | undefined;
    const withCached = appendCachedRuns(list, cached);
    const extended = appendCachedRuns(withCached ?? list, this.#stored?.list) ?? withCached;
    if (!extended && list.pages > 1) {
      this.#unstored = list;
      const bytes = list.items.size * estimateHeapBytes(list.last);
      this.#account.setCached(CACHE_KEY, { ...list, items: new Map(list.items) }, bytes);
    }
    if (!list.isComplete) this.#account.markLongHistory();
    this.#activity ??= toActivity(list);
    this.#seenAt = Math.max(this.#seenAt, list.last?.seenAt ?? 0);
    this.#current = extended ?? list;
    this.#pendingPage = undefined;
  }
}

function toActivity({ items, last, isComplete }: ListedRuns): ProjectActivity {
  const [newest] = items.values();
  const spanMs = Math.max((newest?.startMs ?? 0) - (last?.startMs ?? 0), HOUR_MS);
  return {
    newestMs: newest?.startMs ?? 0,
    testCasesPerMs: countTestCases(items.values()) / spanMs,
    isSmall: isComplete && items.size <= MAX_SMALL_PROJECT_RUNS,
  };
}

/**
 * Returns `list` followed by the older runs of `cached`, or undefined if those have changed in number. Appending
 * waits for a later page while it would include a recent run in progress, whose status may have changed.
 */
function appendCachedRuns(list: ListedRuns, cached: ListedRuns | undefined): ListedRuns | undefined {
  if (!cached) return undefined;
  const cachedRuns = [...cached.items.values()];
  const overlap = cachedRuns.findIndex(({ id }) => id === list.last?.id) + 1;
  const olderRuns = cachedRuns.slice(overlap);
  if (overlap === 0 || olderRuns.length === 0) return undefined;
  if (list.total - list.items.size !== cached.total - overlap) return undefined;
  const recentMs = (cachedRuns[0]?.startMs ?? 0) - DAY_MS;
  if (olderRuns.some(({ startMs, status = null }) => startMs > recentMs && isInProgress({ status })))
    return list;
  const items = new Map([...list.items, ...olderRuns.map((listing) => [listing.id, listing] as const)]);
  return { ...list, items, last: cached.last, isComplete: cached.isComplete };
}
