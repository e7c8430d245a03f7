/**
 * Paginates a search that has no cursor, offset or total.
 *
 * Patronus returns the first `limit` matches by time, with rows of the same instant in any order. A short page is
 * therefore the last. A full page may be truncated within its last instant, so only the rows before that instant are
 * complete. Those are yielded, and the next request starts at that instant.
 *
 * If all rows of a full page share one instant, the time bound cannot advance. That instant is then read by id ranges
 * (`split-by-ids.ts`), whose bounds are documented as strict.
 *
 * No row is lost or repeated, because exactly one of those steps yields each instant. Rows with no time match only
 * the first request, which has no time bound, and are deduplicated by id.
 */
import { MICROSECOND, type Instant } from '../../instant.ts';
import type { Position } from './order.ts';
import {
  isEmptyRange,
  createMatcher,
  MAX_PAGE_SIZE,
  type Direction,
  type Search,
  type SearchPage,
} from './search.ts';
import { createIgnoredBoundsError, splitByIds } from './split-by-ids.ts';
import type { Row } from './wire.ts';

/** The factor by which `limit` grows on each call: from 20 rows, three more calls reach `MAX_PAGE_SIZE`. */
const PAGE_GROWTH = 4;

/** A bound is rounded outward to the microsecond, and the vendor may include it. An earlier row is a vendor error. */
const BOUND_TOLERANCE = 2n * MICROSECOND;

/** The result of one pagination step. */
export interface Chunk {
  /** Matches that no earlier chunk had, in no particular order. */
  readonly rows: readonly Row[];
  /** Every match before this instant, in the direction of reading, has now been yielded. */
  readonly reached?: Instant;
  /** The same within an instant that many rows share, for the matches after the cursor. */
  readonly reachedTie?: Position;
  /** On the first chunk of such an instant: what `reached` will be once all of it has been yielded. */
  readonly willReach?: Instant;
  readonly isLast?: boolean;
}

/** Narrows `search` to start at `instant`, inclusive, when read in `direction`. */
export function startSearchAt(search: Search, instant: Instant, direction: Direction): Search {
  const { after_datetime: after, before_datetime: before } = search;
  if (direction === 1) {
    return after !== undefined && after >= instant ? search : { ...search, after_datetime: instant - 1n };
  }
  return before !== undefined && before <= instant ? search : { ...search, before_datetime: instant + 1n };
}

/** Yields every match of a search once. */
export async function* paginate(
  searchPage: SearchPage,
  search: Search,
  direction: Direction,
  { firstLimit = MAX_PAGE_SIZE, cursor }: { firstLimit?: number; cursor?: Position } = {},
): AsyncGenerator<Chunk, void> {
  const forward = BigInt(direction);
  const getDistance = (from: Instant, to: Instant) => (to - from) * forward;
  const deduplicate = createDeduplicator();
  let remainingSearch = search;

  for (
    let limit = firstLimit;
    !isEmptyRange(remainingSearch);
    limit = Math.min(limit * PAGE_GROWTH, MAX_PAGE_SIZE)
  ) {
    const { rows: page, limit: sentLimit } = await searchPage({ search: remainingSearch, direction, limit });
    const matches = page.filter(createMatcher(remainingSearch));
    if (page.length < sentLimit) {
      yield { rows: deduplicate(matches), isLast: true };
      return;
    }

    const span = getPageSpan(page, remainingSearch, direction);
    if (span && getDistance(span.start, span.last) < -BOUND_TOLERANCE) throw createIgnoredBoundsError('time');
    const isBeforeLast = ({ created_at: time }: Row) =>
      span && time && getDistance(time.instant, span.last) > 0n;
    const completeRows = matches.filter((row) => !row.created_at || isBeforeLast(row));
    if (span && getDistance(span.start, span.last) > MICROSECOND) {
      yield { rows: deduplicate(completeRows), reached: span.last };
      remainingSearch = startSearchAt(remainingSearch, span.last, direction);
    } else if (limit === MAX_PAGE_SIZE || sentLimit < limit) {
      // The entire page falls within one microsecond, so it is split by id. The next microsecond is read too,
      // so that it does not matter whether the vendor includes the next time bound.
      const end = span && span.start + forward * MICROSECOND;
      const tiedSearch =
        end === undefined ? remainingSearch : startSearchAt(remainingSearch, end, direction === 1 ? -1 : 1);
      const resumeId = span && cursor?.key === span.last ? cursor.id : undefined;
      yield { rows: deduplicate(completeRows), willReach: end === undefined ? end : end + forward };
      for await (const { rows, nextId } of splitByIds(searchPage, tiedSearch, page, direction, resumeId)) {
        const reachedTie = span && nextId !== undefined ? { key: span.last, id: nextId } : undefined;
        yield { rows: deduplicate(rows.filter((row) => !isBeforeLast(row))), reachedTie };
      }
      if (end === undefined) break;
      yield { rows: [], reached: end + forward };
      remainingSearch = startSearchAt(remainingSearch, end + forward, direction);
    }
  }
  yield { rows: [], isLast: true };
}

/** Returns the time span that a full `page` covers, or undefined if it ends among rows with no time. */
function getPageSpan(page: readonly Row[], search: Search, direction: Direction) {
  const last = page.findLast((row) => row.created_at || !('error' in row))?.created_at?.instant;
  if (last === undefined) return undefined;
  const bound = direction === 1 ? search.after_datetime : search.before_datetime;
  const first = page.find((row) => row.created_at)?.created_at?.instant ?? last;
  return { start: bound === undefined ? first : bound + BigInt(direction), last };
}

/** Returns a filter that drops repeated rows with no time. Time bounds already prevent other rows from repeating. */
export function createDeduplicator() {
  const undatedIds = new Set<string>();
  return (rows: readonly Row[]) =>
    rows.filter(({ id, created_at }) => created_at || !id || (!undatedIds.has(id) && undatedIds.add(id)));
}
