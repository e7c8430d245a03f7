import { getReleaseStatus, isCancelled } from '../analytics/review/releases.ts';
import { createInputError, quote } from '../errors.ts';
import { DAY_MS } from '../instant.ts';
import type { Listing } from '../vendors/confident/client.ts';
import { TEST_CASES_PER_CALL } from './coverage.ts';
import { compareReleases, type JourneyResolver, type ReleaseData } from './journey-resolver.ts';
import { isSameName, type RunFilter, type RunList } from './run-list.ts';
import type { TimeRange } from './time-range.ts';
import { WINDOW_GROWTH } from './windows.ts';

export const RECENT_RELEASE_COUNT = 12;
const SAMPLED_RELEASE_COUNT = 8;
export const HISTORY_MS = 90 * DAY_MS;

export const isFinished = ({ runs }: ReleaseData) =>
  getReleaseStatus(runs.filter((run) => !isCancelled(run))) === 'FINISHED';

export interface HistoryQuery {
  /** From the start of the history's 90 days to the start of its newest possible release. */
  readonly range: TimeRange;
  /** One less than `RECENT_RELEASE_COUNT` when a named baseline is the newest release. */
  readonly recentCount: number;
  readonly mainline: RunFilter | undefined;
  readonly predicate: (release: ReleaseData) => boolean;
  /** Releases that take precedence over sampled ones. */
  readonly accepted: readonly ReleaseData[];
}

/** Returns the newest finished mainline releases, however old, and a sample of the rest of `range`. Newest first. */
export async function selectHistory(resolver: JourneyResolver, list: RunList, query: HistoryQuery) {
  const { range, recentCount: count, mainline: filter } = query;
  const predicate = (release: ReleaseData) => isFinished(release) && query.predicate(release);
  const recent = await resolver.listReleases({ count, range: { ...range, fromMs: 0 }, filter, predicate });
  const oldest = recent[count - 1];
  if (!oldest) return recent;

  const rest = { fromMs: range.fromMs, toMs: oldest.listing.startMs };
  const selected = query.accepted
    .filter((release) => compareReleases(oldest, release) < 0 && predicate(release))
    .filter(({ listing }) => filter?.(listing) ?? true)
    .sort(compareReleases)
    .slice(0, SAMPLED_RELEASE_COUNT - 1);
  const rate = await resolver.timeline.coverage.estimateRate();
  // One window for a sparse journey costs less than the searches that find nothing.
  if (rate * (rest.toMs - rest.fromMs) <= SAMPLED_RELEASE_COUNT * TEST_CASES_PER_CALL)
    await resolver.timeline.coverage.cover([rest]);

  const listings = (await list.listRange(rest)).filter(filter ?? (() => true));
  async function findOldest({ fromMs, toMs }: TimeRange) {
    let lengthMs = Math.ceil(Math.min(DAY_MS, TEST_CASES_PER_CALL / rate));
    for (let cursorMs = fromMs; ; lengthMs *= WINDOW_GROWTH) {
      const next = listings.findLast(({ startMs }) => startMs >= cursorMs);
      if (!next || next.startMs >= toMs) return undefined;
      cursorMs = Math.min(next.startMs + lengthMs, toMs);
      const found = (await resolver.loadReleases({ fromMs: next.startMs, toMs: cursorMs }, filter)).findLast(
        predicate,
      );
      if (found) return found;
    }
  }
  for await (const release of sampleOverTime(rest, listings, findOldest)) {
    const isSelected = selected.some(({ runs }) => runs.some((run) => release.runs.includes(run)));
    if (!isSelected && selected.push(release) === SAMPLED_RELEASE_COUNT) break;
  }
  return [...recent, ...selected.sort(compareReleases)];
}

/** Returns the timestamp in `range` that is divisible by the highest power of two, and that power. */
function findCoarsestTimestamp({ fromMs, toMs }: TimeRange) {
  for (let stepMs = 2 ** 40; ; stepMs /= 2) {
    const timestampMs = Math.floor((toMs - 1) / stepMs) * stepMs;
    if (timestampMs >= fromMs) return { timestampMs, stepMs };
  }
}

/**
 * Yields the releases of `range` so that every prefix is spread over time: the oldest, and then the first after
 * each point of ever finer grids. The grids are fixed to the epoch, so a selection seldom changes from day to day,
 * and journeys that run together select the same days.
 */
async function* sampleOverTime(
  range: TimeRange,
  listings: readonly Listing[],
  findOldest: (range: TimeRange) => Promise<ReleaseData | undefined>,
): AsyncGenerator<ReleaseData> {
  const unsearched: (TimeRange & { timestampMs: number; stepMs: number })[] = [];
  const addRange = (fromMs: number, toMs: number) => {
    if (!listings.some(({ startMs }) => startMs >= fromMs && startMs < toMs)) return;
    unsearched.push({ fromMs, toMs, ...findCoarsestTimestamp({ fromMs, toMs }) });
    unsearched.sort((a, b) => a.stepMs - b.stepMs || a.timestampMs - b.timestampMs);
  };
  let next: (typeof unsearched)[number] | undefined = { ...range, timestampMs: range.fromMs, stepMs: 0 };
  for (; next; next = unsearched.pop()) {
    const release = await findOldest({ fromMs: next.timestampMs, toMs: next.toMs });
    addRange(next.fromMs, next.timestampMs);
    if (!release) continue;
    addRange(release.listing.startMs + 1, next.toMs);
    yield release;
  }
}

/**
 * Returns the journey's releases since `fromMs` that `names` accept, in any letter case. A name that matches none accepts nothing, so
 * an entry of the policy outlives its release harmlessly.
 */
export async function findAcceptedReleases(
  resolver: JourneyResolver,
  list: RunList,
  names: readonly string[],
  fromMs: number,
): Promise<ReleaseData[]> {
  const range = { fromMs, toMs: Infinity };
  const listings = names.length > 0 ? await list.listRange(range) : [];
  const findReleases = async (name: string) => {
    const listing = listings.find(({ id }) => isSameName(name, id));
    if (listing) return (await resolver.findReleaseContaining(listing)) ?? [];
    const releases = await resolver.loadReleases(range, (run) => isSameName(name, run.identifier));
    if (releases.length <= 1) return releases;
    throw createInputError(
      'policy.accept',
      `names ${quote(name)}, the identifier of ${releases.length} releases. Name one by a run id, such as ${quote(releases[0]?.listing.id ?? '')}`,
    );
  };
  return (await Promise.all(names.map(findReleases))).flat();
}
