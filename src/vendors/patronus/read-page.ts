import { comparePositions, getPosition, sortRows, type Order, type Position } from './order.ts';
import { MAX_PAGE_SIZE, type Search, type SearchPage } from './search.ts';
import { paginate, startSearchAt } from './paging.ts';
import { toResult, type EvaluationResult, type Row } from './wire.ts';

/** Requested beyond `first`, so that the cursor's own row and a few ties do not cost a second call. */
const EXTRA_ROWS = 10;

export interface PageRequest {
  search: Search;
  order: Order;
  first: number;
  after?: Position;
  /** A further condition, for which the vendor has no filter. */
  predicate?: (result: EvaluationResult) => boolean;
}

export interface Page {
  results: readonly EvaluationResult[];
  hasMore: boolean;
}

/** Returns the `first` results after the position `after`. It retains at most those and one chunk at a time. */
export async function readPage(
  searchPage: SearchPage,
  { search, order, first, after, predicate }: PageRequest,
  onRead: (rowsRead: number, retainedRows: readonly Row[]) => void,
): Promise<Page> {
  // The vendor can seek by time but not by sample id, so those orders have to read every match.
  const canSeek = order.by === 'created_at';
  const remainingSearch =
    canSeek && typeof after?.key === 'bigint' ? startSearchAt(search, after.key, order.direction) : search;
  const chunks = canSeek
    ? paginate(searchPage, remainingSearch, order.direction, {
        firstLimit: Math.min(first + EXTRA_ROWS, MAX_PAGE_SIZE),
        cursor: after,
      })
    : paginate(searchPage, remainingSearch, 1);

  let topRows: Row[] = [];
  for await (const { rows, reached, reachedTie } of chunks) {
    // An invalid row whose position is unknown might belong on this page.
    for (const row of rows) if ('error' in row && !(row.id && row[order.by])) throw row.error;
    const matches = predicate ? rows.filter((row) => 'error' in row || predicate(row)) : rows;
    topRows = sortRows(topRows.concat(matches), order, after).slice(0, first + 1);
    onRead(rows.length, topRows);
    const nextRow = canSeek && topRows[first];
    if (!nextRow) continue;
    if (
      reached !== undefined ||
      (reachedTie && comparePositions(getPosition(nextRow, order), reachedTie, order) < 0)
    )
      break;
  }
  return { results: topRows.slice(0, first).map(toResult), hasMore: topRows.length > first };
}

/** Merges the `pages` of disjoint searches, each read with the same `order`, `first` and cursor, into one page. */
export function mergePages(pages: readonly Page[], { order, first }: PageRequest): Page {
  const results = sortRows(
    pages.flatMap((page) => page.results),
    order,
  );
  return {
    results: results.slice(0, first),
    hasMore: results.length > first || pages.some(({ hasMore }) => hasMore),
  };
}
