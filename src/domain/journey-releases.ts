import {
  findAcceptedReleases,
  HISTORY_MS,
  isFinished,
  RECENT_RELEASE_COUNT,
  selectHistory,
} from '../runs/history.ts';
import {
  compareReleases,
  type JourneyResolver,
  type ReleaseData,
  type ReleaseSelector,
} from '../runs/journey-resolver.ts';
import { isSameName, type RunFilter } from '../runs/run-list.ts';
import { ALL_HISTORY, type TimeRange } from '../runs/time-range.ts';
import { compareText } from '../text-order.ts';
import type { Journey } from './journey.ts';
import { Release } from './release.ts';

/** A position in the order of releases: the start time and id of a release's first run. */
export interface ReleasePosition {
  readonly startMs: number;
  readonly id: string;
}

export interface ReleaseQuery {
  readonly count: number;
  /** Undefined selects every release. */
  readonly mainline: RunFilter | undefined;
  /** Bounds the start time. */
  readonly range?: TimeRange;
  /** Selects the releases older than this position. */
  readonly after?: ReleasePosition;
  readonly isFinishedOnly?: boolean;
}

export interface HistoryRequest {
  readonly candidate: Release;
  /** A named baseline, at which the history ends. */
  readonly baseline?: Release;
  readonly mainline: RunFilter | undefined;
  /** Run ids and identifiers. */
  readonly acceptedNames: readonly string[];
  /** Resolves `acceptedNames` only. */
  readonly isEmpty: boolean;
}

/** A journey's releases, each of which exists once in a request. */
export class JourneyReleases {
  readonly #journey: Journey;
  readonly #resolver: JourneyResolver;
  readonly #releases = new Map<string, Promise<Release>>();
  readonly #bySelector = new Map<string, Promise<Release | undefined>>();

  constructor(journey: Journey) {
    this.#journey = journey;
    this.#resolver = journey.project.loaders.runs.getJourney(journey.id);
  }

  find(selector: ReleaseSelector): Promise<Release | undefined> {
    return this.#bySelector.getOrInsertComputed(JSON.stringify(selector), async () => {
      const data = await this.#resolver.findRelease(selector);
      return data && this.#toRelease(data, 'testRunIds' in selector);
    });
  }

  /** As `find`, but throws `NOT_FOUND`. */
  async get(selector: ReleaseSelector): Promise<Release> {
    const release = await this.find(selector);
    if (release) return release;
    const { runs } = this.#journey;
    if ('identifier' in selector) throw await runs.createNotFoundError(selector.identifier, 'identifier');
    const name = 'testRunIds' in selector ? selector.testRunIds[0] : selector.containingRunId;
    throw await runs.createNotFoundError(name ?? '', 'id');
  }

  /** Newest first, by their first run. Fewer than `count` means that there are no more. */
  async list({ count, mainline, range, after, isFinishedOnly = false }: ReleaseQuery): Promise<Release[]> {
    const { fromMs, toMs } = range ?? ALL_HISTORY;
    const releases = await this.#resolver.listReleases({
      count,
      filter: mainline,
      range: after ? { fromMs, toMs: Math.min(toMs, after.startMs + 1) } : range,
      predicate: (release) =>
        (!isFinishedOnly || isFinished(release)) &&
        (release.listing.startMs !== after?.startMs || compareText(release.listing.id, after.id) < 0),
    });
    return Promise.all(releases.map((release) => this.#toRelease(release)));
  }

  /**
   * Returns the releases that `candidate` is reviewed against, newest first, and the run ids of those accepted.
   * Except for `baseline`, they are evidence: their test cases may be stored ones, from unverified windows.
   */
  loadHistory(request: HistoryRequest) {
    return this.#journey.project.loaders.testRuns.list.useStore(() => this.#selectHistory(request));
  }

  async #selectHistory({ candidate, baseline, mainline, acceptedNames, isEmpty }: HistoryRequest) {
    const { runs, testRuns } = this.#journey.project.loaders;
    const resolver = runs.createEvidenceResolver(this.#journey.id);
    // A branch is compared with the mainline as it is now.
    const successor = baseline ?? (candidate.isOn(mainline) ? candidate : undefined);
    const fromMs = candidate.startMs - HISTORY_MS;
    const accepted = await findAcceptedReleases(
      resolver,
      testRuns.list,
      acceptedNames,
      Math.min(fromMs, baseline?.startMs ?? fromMs),
    );
    const reviewedIds = new Set(
      [...candidate.runs, ...(baseline?.runs ?? [])].map(({ testRunId }) => testRunId),
    );
    const selected = await selectHistory(resolver, testRuns.list, {
      range: { fromMs, toMs: successor ? successor.startMs + 1 : Infinity },
      recentCount: isEmpty ? 0 : RECENT_RELEASE_COUNT - (baseline ? 1 : 0),
      mainline,
      accepted,
      predicate: (release) =>
        (!successor || compareReleases(successor, release) < 0) &&
        !release.runs.some(({ id }) => reviewedIds.has(id)),
    });
    const loadAll = (list: readonly ReleaseData[]) =>
      Promise.all(list.map((data) => Release.load(this.#journey, data, { isEvidence: true })));
    // The history ends at a named baseline, so it omits the accepted releases between that and the candidate.
    const isAfterBaseline = (release: ReleaseData) =>
      baseline !== undefined &&
      compareReleases(release, baseline) < 0 &&
      (!candidate.isOn(mainline) || compareReleases(candidate, release) < 0);
    const isBranch = (release: ReleaseData) =>
      (mainline?.(release.listing) === false || isAfterBaseline(release)) &&
      !release.runs.some(({ id }) => reviewedIds.has(id));
    const [releases, acceptedBranches] = await Promise.all([
      loadAll(selected),
      loadAll(accepted.filter(isBranch)),
    ]);
    // The newest releases of a rarely run journey are older than the range of `accepted`.
    const oldAccepted = selected.filter(({ runs, listing }) =>
      acceptedNames.some(
        (name) => isSameName(name, listing.identifier) || runs.some(({ id }) => isSameName(name, id)),
      ),
    );
    return {
      releases: baseline ? [baseline, ...releases] : releases,
      acceptedBranches,
      acceptedRunIds: new Set([...accepted, ...oldAccepted].flatMap(({ runs }) => runs.map(({ id }) => id))),
    };
  }

  /** Reads the runs of an evidence `release` again, as current and verified. */
  async verify(release: Release): Promise<Release> {
    if (!release.isEvidence) return release;
    const [newest, ...others] = (await this.#resolver.timeline.loadRuns(release.listings)).sort(
      (a, b) => release.listings.indexOf(a.listing) - release.listings.indexOf(b.listing),
    );
    if (!newest) throw await this.#journey.runs.createNotFoundError(release.listing.id, 'id');
    return this.#toRelease({ runs: [newest, ...others], listing: release.listing });
  }

  #toRelease(data: ReleaseData, isExplicit = false): Promise<Release> {
    const key = JSON.stringify([isExplicit, data.runs.map(({ id }) => id)]);
    return this.#releases.getOrInsertComputed(key, () => Release.load(this.#journey, data, { isExplicit }));
  }
}
