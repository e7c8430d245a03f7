import { paginate } from '../vendors/patronus/paging.ts';
import { restrictIds } from '../vendors/patronus/search.ts';
import { MAX_INSTANT } from '../vendors/patronus/span.ts';
import { toInstant } from './compact-result.ts';
import { ANCHOR_ROWS, isDeepSyncDue, MarkCollector } from './cursor.ts';
import { createCompactFilter } from './filter.ts';
import { getTimestamp, isStrict, toStrict } from './freshness.ts';
import { streamRange } from './range.ts';
import { ScopeReader } from './reader.ts';
import type { CursorRecord } from './store/coverage-table.ts';

/** The search by id repeats up to this many rows, since results with no time may come only after them. */
const MAX_REPEATED_ROWS = 300;

/**
 * Gives `reader` a synced cursor, which makes the records since the cursor's start valid for it. A cursor of any
 * containing scope will do. One that is so far behind that it would cost more than `maxCost` is bypassed.
 */
export async function attachCursor(reader: ScopeReader, maxCost: number): Promise<void> {
  const { context, freshness, scopes } = reader;
  if (isStrict(freshness)) return;
  const isSynced = ({ syncedAt }: CursorRecord) =>
    freshness.additionsSince <= syncedAt && syncedAt <= getTimestamp();

  for (const cursor of context.coverage.listCursors(scopes.map(({ id }) => id))) {
    const { filter = {}, sample } = scopes.find(({ id }) => id === cursor.scopeId) ?? {};
    const idlePeriod = { from: toInstant(cursor.syncedAt), to: MAX_INSTANT };
    if (!isSynced(cursor) && reader.createCostModel(sample).getScanCost([idlePeriod]) + 1 > maxCost) continue;

    const syncReader = new ScopeReader(context, filter, toStrict(freshness));
    syncReader.onRows = reader.onRows;
    reader.cursor = isSynced(cursor)
      ? cursor
      : await syncReader.state.runSync(() => {
          // Another request may have synced it while this one waited for its turn.
          const cursors = context.coverage.listCursors([cursor.scopeId]);
          const latest = cursors.find(({ startedAt }) => startedAt === cursor.startedAt) ?? cursor;
          return isSynced(latest) ? latest : syncCursor(syncReader, latest);
        });
    return;
  }
}

/** Stores every result that has arrived since the cursor's mark, usually in two calls. See `cursor.ts`. */
async function syncCursor(reader: ScopeReader, cursor: CursorRecord): Promise<CursorRecord> {
  const { searchPage, linkTag, results, coverage } = reader.context;
  const startedAt = getTimestamp();
  const isDeep = isDeepSyncDue(cursor.marks);
  const { afterId, fromMs } = isDeep ? cursor.marks.settled : cursor.marks.latest;
  const from = toInstant(fromMs);
  const collector = new MarkCollector(startedAt);
  const isInScope = createCompactFilter(reader.scope, linkTag);

  reader.cursor = cursor;
  await streamRange(reader, { from, to: MAX_INSTANT }, (page) => collector.add(page.filter(isInScope)), {
    isUnrecorded: !isDeep,
  });

  // This search comes second, so that it sees every id up to the new mark. It has no time bound, so that it also
  // finds results with no time.
  const byId = restrictIds(reader.scope, { after: BigInt(afterId) });
  const firstLimit = ANCHOR_ROWS + (collector.rowCount <= MAX_REPEATED_ROWS ? collector.rowCount : 0);
  const readAt = getTimestamp();
  for await (const { rows, reached } of paginate(searchPage, byId, 1, { firstLimit })) {
    const page = reader.toCompactResults(rows, readAt);
    results.save(page);
    collector.add(page.filter(({ createdMs }) => createdMs !== null && createdMs < fromMs));
    if (reached !== undefined && reached >= from) break;
  }

  const syncedAt = Math.min(startedAt, reader.oldestReadAt);
  const synced = { ...cursor, syncedAt, marks: collector.advanceMarks(cursor.marks, isDeep) };
  coverage.saveCursor(synced);
  return synced;
}
