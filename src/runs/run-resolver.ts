import { getPoolingMs, selectReleaseRuns } from '../analytics/review/releases.ts';
import { createInputError, quote } from '../errors.ts';
import type { Listing } from '../vendors/confident/client.ts';
import { isUsableId } from '../vendors/confident/wire.ts';
import { Coverage } from './coverage.ts';
import { JourneyResolver, type NameKind } from './journey-resolver.ts';
import { createMainlineFilter } from './mainline.ts';
import { compareListings, getIdentifier, type RunFilter } from './run-list.ts';
import type { RunSource } from './run-repository.ts';
import { ALL_HISTORY } from './time-range.ts';
import { Timeline, toRunFacts } from './timeline.ts';

const MAX_IDENTIFIERS_SHOWN = 5;

/** Resolves ids, identifiers and globs to the project's runs, for one request. */
export class RunResolver {
  readonly #source: RunSource;
  readonly #journeys = new Map<string, JourneyResolver>();
  readonly #mainlines = new Map<string, Promise<RunFilter>>();

  constructor(source: RunSource) {
    this.#source = source;
  }

  /** Returns the resolver of one journey's runs and releases, which is never served from the store. */
  getJourney(journeyId: string): JourneyResolver {
    return this.#journeys.getOrInsertComputed(journeyId, () => this.#createJourney(journeyId));
  }

  /** As `getJourney`, but for a review's history, which may be served from the store. */
  createEvidenceResolver(journeyId: string): JourneyResolver {
    return this.#createJourney(journeyId, this.getJourney(journeyId).timeline.coverage);
  }

  /** Deletes the account's stored runs, including the archive, so that the next review reads them again. */
  clearStore(): void {
    this.#source.account.clearStore();
  }

  #createJourney(journeyId: string, parent?: Coverage) {
    const coverage = new Coverage(journeyId, this.#source, parent);
    const timeline = new Timeline(coverage, this.#source, (id) => this.getJourney(id).timeline.coverage);
    return new JourneyResolver(timeline, this.#source.testRuns.list, (name, kind) =>
      this.findListing(name, kind),
    );
  }

  /**
   * Returns the run whose id is `name`, or the newest whose identifier is. Both are tried, `expectedKind` first,
   * since an id costs one call and an identifier may cost the complete list.
   */
  async findListing(name: string, expectedKind: NameKind): Promise<Listing | undefined> {
    const { list } = this.#source.testRuns;
    const hasIdentifier = (listing: Listing) => getIdentifier(listing) === name;
    if (expectedKind === 'id' && isUsableId(name)) {
      const { items } = await list.readFirstPage();
      const listing =
        items.get(name) ??
        items.values().find(hasIdentifier) ??
        (await this.#source.testRuns.listed.load(name));
      if (listing) return listing;
    }
    const { items } = await list.readUntil(
      ({ items }) => items.has(name) || items.values().some(hasIdentifier),
    );
    return items.values().find(hasIdentifier) ?? items.get(name);
  }

  /** Returns the run whose id is `name`, or else every run with that identifier, newest first. */
  async listNamed(name: string): Promise<Listing[]> {
    const listing = await this.findListing(name, 'id');
    if (!listing || listing.id === name) return listing ? [listing] : [];
    return (await this.#source.testRuns.list.listRange(ALL_HISTORY)).filter(
      (run) => getIdentifier(run) === name,
    );
  }

  /** Returns the runs, of any journey or of none, that pool with `listing`, newest first. */
  async listPooled(listing: Listing): Promise<Listing[]> {
    const identifier = getIdentifier(listing);
    if (identifier === null) return [listing];
    const fromMs = listing.startMs - 2 * getPoolingMs(identifier);
    const listed = await this.#source.testRuns.list.listRange({ fromMs, toMs: Infinity });
    // `listing` may be newer than a cached list.
    const others = listed.filter((run) => run.id !== listing.id && getIdentifier(run) === identifier);
    const runs = [listing, ...others]
      .sort(compareListings)
      .map((run) => ({ ...toRunFacts(run), listing: run }));
    return selectReleaseRuns(toRunFacts(listing), runs).map((run) => run.listing);
  }

  /** Returns the filter for the mainline, or undefined if there are no `globs` and every run is on it. */
  async resolveMainline(globs: readonly string[] = []): Promise<RunFilter | undefined> {
    if (globs.length === 0) return undefined;
    return this.#mainlines.getOrInsertComputed(JSON.stringify(globs), async () => {
      const { list } = this.#source.testRuns;
      const filter = createMainlineFilter(globs);
      if (await list.findNewest(filter)) return filter;
      const identifiers = new Set(list.listKnown(ALL_HISTORY).flatMap((run) => getIdentifier(run) ?? []));
      const newest = [...identifiers].slice(0, MAX_IDENTIFIERS_SHOWN).map(quote).join(', ');
      throw createInputError(
        `mainline ${globs.map(quote).join(', ')}`,
        `matches the identifier of no test run. ${newest ? `The newest are ${newest}` : 'No run has one'}`,
      );
    });
  }
}
