import { createBadResponseError } from '../../errors.ts';
import { BYTES_PER_MB } from '../../limits.ts';
import {
  isIdInBounds,
  createMatcher,
  MAX_PAGE_SIZE,
  type Direction,
  type Search,
  type SearchPage,
} from './search.ts';
import type { Row } from './wire.ts';

/** Every match in one range of ids. */
interface IdRange {
  readonly rows: readonly Row[];
  /** The first id beyond it, in the direction of reading. */
  readonly nextId?: bigint;
}

/** A range of ids not yet yielded. Once read, it has its `rows` or, if it filled a page, its `splitId`. */
interface Range {
  readonly search: Search;
  readonly rows?: readonly Row[];
  readonly splitId?: bigint;
  readonly bytes: number;
}

/** If the vendor orders ties by id, every split is unbalanced, and unbounded read-ahead would retain all rows. */
const MAX_READ_AHEAD_BYTES = 8 * BYTES_PER_MB;

export const createIgnoredBoundsError = (bounds: string) =>
  createBadResponseError('PATRONUS', `search does not keep to its ${bounds} bounds`);

function findMedianId(search: Search, page: readonly Row[]): bigint {
  const distinct = new Set(page.flatMap((row) => (row.id ? BigInt(row.id) : [])));
  const ids = [...distinct].filter((id) => isIdInBounds(search, id));
  const median = ids.sort((a, b) => (a < b ? -1 : 1))[ids.length >> 1];
  // A full page with so few ids in range shows that the vendor ignores id bounds, so splitting would never end.
  if (median === undefined || ids.length < page.length / 2) throw createIgnoredBoundsError('id');
  return median;
}

/** Returns searches for the ids below `splitId` and for the rest, in the order of `direction`. */
function splitAtId(search: Search, splitId: bigint, direction: Direction): Search[] {
  const halves = [
    { ...search, before_id: splitId },
    { ...search, after_id: splitId - 1n },
  ];
  return direction === 1 ? halves : halves.reverse();
}

/**
 * Reads `search`, which filled `page`, by recursively splitting its id range until each part fits a page. Ranges are
 * yielded in order, except that those up to `resumeId` come last, since a resumed read seldom needs them.
 */
export async function* splitByIds(
  searchPage: SearchPage,
  search: Search,
  page: readonly Row[],
  direction: Direction,
  resumeId?: bigint,
): AsyncGenerator<IdRange, void> {
  const halves =
    resumeId !== undefined && isIdInBounds(search, resumeId)
      ? splitAtId(search, direction === 1 ? resumeId + 1n : resumeId, direction).reverse()
      : splitAtId(search, findMedianId(search, page), direction);
  const readRange = async (half: Search): Promise<Range> => {
    const { rows, limit, bytes } = await searchPage({ search: half, direction: 1, limit: MAX_PAGE_SIZE });
    if (rows.length >= limit) return { search: half, splitId: findMedianId(half, rows), bytes: 0 };
    return { search: half, rows: rows.filter(createMatcher(half)), bytes };
  };

  /** A stack: the next range to yield is last. */
  const pendingRanges: Range[] = [];
  async function pushRanges(ranges: readonly Search[]) {
    const canReadAhead = pendingRanges.reduce((sum, { bytes }) => sum + bytes, 0) < MAX_READ_AHEAD_BYTES;
    const newRanges = canReadAhead
      ? await Promise.all(ranges.map(readRange))
      : ranges.map((range) => ({ search: range, bytes: 0 }));
    pendingRanges.push(...newRanges.reverse());
  }

  await pushRanges(halves);
  for (let range = pendingRanges.pop(); range; range = pendingRanges.pop()) {
    const { search: half, rows, splitId } = range;
    if (rows) yield { rows, nextId: direction === 1 ? half.before_id : half.after_id };
    else if (splitId === undefined) pendingRanges.push(await readRange(half));
    else await pushRanges(splitAtId(half, splitId, direction));
  }
}
