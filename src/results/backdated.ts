/**
 * The second half of a scan from a run's start. A result cannot be tagged before its test case exists, so it reached
 * Patronus after its run began, but its sender may have dated it earlier. Its id still tells when it arrived. So we
 * take an id from before the run, the anchor, and read what is dated before the run but has a higher id.
 */
import type { Instant } from '../instant.ts';
import { paginate } from '../vendors/patronus/paging.ts';
import { restrictIds } from '../vendors/patronus/search.ts';
import { MIN_INSTANT, MAX_INSTANT, restrictToSpan } from '../vendors/patronus/span.ts';
import type { CompactResult } from './compact-result.ts';
import { ANCHOR_ROWS, minId } from './cursor.ts';
import { getTimestamp } from './freshness.ts';
import type { ScopeReader } from './reader.ts';

/** Every result that was dated before `from` and had an id above `anchorId` at `readAt` is stored. */
export interface BackdatedRecord {
  readonly from: Instant;
  readonly anchorId: bigint;
  /** The test cases of the results that gave the anchor, which may have results below it. */
  readonly anchorTestCaseIds: ReadonlySet<string | null>;
  readonly readAt: number;
  readonly evictionCount: number;
}

const toIds = (results: readonly CompactResult[]) => results.flatMap(({ id }) => (id ? BigInt(id) : []));

/** Returns the scope's last record, if it also holds for `testCaseIds`, whose runs started after `from`. */
export function findBackdated(reader: ScopeReader, from: Instant, testCaseIds: readonly string[]) {
  const record = reader.state.backdated;
  const isValid =
    record !== undefined &&
    record.from <= from &&
    record.readAt >= reader.minReadAt &&
    record.evictionCount === reader.context.results.evictionCount &&
    !testCaseIds.some((id) => record.anchorTestCaseIds.has(id)) &&
    reader.findGaps([{ from: record.from, to: MAX_INSTANT }]).length === 0;
  return isValid ? record : undefined;
}

/** Returns undefined if that takes over `maxRowCount` rows, as it can after an import of old results. */
export async function fetchBackdated(
  reader: ScopeReader,
  from: Instant,
  testCaseIds: readonly string[],
  maxRowCount: number,
): Promise<BackdatedRecord | undefined> {
  const { searchPage, results } = reader.context;
  const earlier = restrictToSpan(reader.scope, { from: MIN_INSTANT, to: from });
  const basis = { from, readAt: getTimestamp(), evictionCount: results.evictionCount };
  let rowCount = 0;
  async function* fetchPages(...query: [search: typeof earlier, direction: 1 | -1, firstLimit?: number]) {
    const [search, direction, firstLimit] = query;
    for await (const { rows, isLast } of paginate(searchPage, search, direction, { firstLimit })) {
      const page = reader.toCompactResults(rows, basis.readAt);
      results.save(page);
      yield { page, isLast };
      if ((rowCount += page.length) > maxRowCount) return;
    }
  }

  // A result is itself backdated if it belongs to these runs, or if one dated after `from` has a lower id. Neither kind
  // tells what the ids were before the runs began, so the search pages back until it is past them.
  const ownIds = new Set<string | null>(testCaseIds);
  const laterIds = toIds(results.listSlice({ from, to: MAX_INSTANT }).results);
  const lowestLaterId = laterIds.length > 0 ? laterIds.reduce(minId) : undefined;
  const isAnchorPage = (page: readonly CompactResult[]) =>
    page.length >= ANCHOR_ROWS / 2 &&
    !page.some(({ testCaseId }) => ownIds.has(testCaseId)) &&
    toIds(page).some((id) => lowestLaterId === undefined || id < lowestLaterId);

  for await (const { page, isLast: isOldest } of fetchPages(earlier, -1, ANCHOR_ROWS)) {
    if (isOldest) return { ...basis, anchorId: -1n, anchorTestCaseIds: new Set() };
    if (!isAnchorPage(page)) continue;
    const anchorId = toIds(page).reduce(minId);
    const anchorTestCaseIds = new Set(page.map(({ testCaseId }) => testCaseId));
    for await (const { isLast } of fetchPages(restrictIds(earlier, { after: anchorId }), 1))
      if (isLast) return { ...basis, anchorId, anchorTestCaseIds };
    break;
  }
  return undefined;
}
