import type { Search } from '../../vendors/patronus/search.ts';
import { subtractSpan, type Span } from '../../vendors/patronus/span.ts';
import { toInstant } from '../compact-result.ts';
import type { Sample } from '../cost.ts';
import type { Marks } from '../cursor.ts';
import { containsScope } from '../filter.ts';
import { getTimestamp } from '../freshness.ts';
import { toBounds } from './result-table.ts';
import type { Store } from './store.ts';

/** Of the scopes that have neither a cursor nor a sample, only this many of the newest are retained. */
const MAX_TRANSIENT_SCOPES = 256;

export interface ScopeRecord {
  readonly id: number;
  readonly filter: Search;
  /** From the scope's newest page, if that was full. */
  readonly sample: Sample | undefined;
}

export interface RangeRecord extends Span {
  readonly readAt: number;
}

export interface CursorRecord {
  readonly scopeId: number;
  readonly startedAt: number;
  readonly syncedAt: number;
  readonly marks: Marks;
}

type RangeColumns = [
  rowId: number,
  fromMs: number,
  fromNs: number,
  toMs: number,
  toNs: number,
  readAt: number,
];

const IN_SCOPES = 'scope_id IN (SELECT value FROM json_each(?))';

/** Which time ranges and test cases are complete, for which scope, and as of when. `schema.ts` defines each record. */
export class CoverageTable {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  /** Returns the id of the scope with this `filter`, which is created if it is new. */
  saveScope(filter: Search): number {
    const store = this.#store;
    const json = JSON.stringify(filter);
    const findId = () => store.get('SELECT id FROM scopes WHERE filter = ?', json)?.[0] as number | undefined;
    return (
      findId() ??
      store.write(() => {
        store.run('INSERT OR IGNORE INTO scopes (filter) VALUES (?)', json);
        const deletedIds = store.all(
          `DELETE FROM scopes WHERE id <= (SELECT max(id) FROM scopes) - ${MAX_TRANSIENT_SCOPES}
           AND sample IS NULL AND NOT EXISTS (SELECT 1 FROM cursors WHERE scope_id = scopes.id) RETURNING id`,
        );
        store.run(`DELETE FROM ranges WHERE ${IN_SCOPES}`, JSON.stringify(deletedIds.flat()));
        return findId() as number;
      })
    );
  }

  /** Lists the scopes whose records also hold for `filter`, including its own. */
  listScopesContaining(filter: Search): ScopeRecord[] {
    const rows = this.#store.all('SELECT id, filter, sample FROM scopes') as [
      number,
      string,
      string | null,
    ][];
    return rows
      .map(([id, json, sample]) => ({
        id,
        filter: JSON.parse(json) as Search,
        sample: sample === null ? undefined : (JSON.parse(sample) as Sample),
      }))
      .filter((scope) => containsScope(scope.filter, filter));
  }

  saveSample(scopeId: number, sample: Sample | undefined): void {
    this.#store.run(
      'UPDATE scopes SET sample = ? WHERE id = ?',
      sample ? JSON.stringify(sample) : null,
      scopeId,
    );
  }

  /** Lists the ranges that overlap `span` and were read since `minReadAt`, oldest start first. */
  listRanges(scopeIds: readonly number[], span: Span, minReadAt: number): RangeRecord[] {
    return this.#selectRanges(scopeIds, span, minReadAt, getTimestamp());
  }

  /** Replaces the overlapping parts of the scope's earlier ranges. */
  saveRange(scopeId: number, range: RangeRecord): void {
    const store = this.#store;
    const insert = (span: Span, readAt: number) =>
      store.run('INSERT INTO ranges VALUES (?, ?, ?, ?, ?, ?)', scopeId, ...toBounds(span), readAt);
    store.write(() => {
      for (const earlier of this.#selectRanges([scopeId], range, -Infinity, range.readAt)) {
        store.run('DELETE FROM ranges WHERE rowid = ?', earlier.rowId);
        for (const remainder of subtractSpan([earlier], range)) insert(remainder, earlier.readAt);
      }
      insert(range, range.readAt);
    });
  }

  /** Returns when all results of the test case were last known to be stored, unless it has an unstorable one. */
  getTestCaseReadAt(scopeIds: readonly number[], testCaseId: string): number | undefined {
    const [readAt] =
      this.#store.get(
        `SELECT max(read_at) FROM complete_test_cases WHERE ${IN_SCOPES} AND test_case_id = ?2 AND read_at <= ?3
         AND NOT EXISTS (SELECT 1 FROM unstorable WHERE test_case_id = ?2)`,
        JSON.stringify(scopeIds),
        testCaseId,
        getTimestamp(),
      ) ?? [];
    return (readAt ?? undefined) as number | undefined;
  }

  saveTestCases(scopeId: number, testCaseIds: readonly string[], readAt: number): void {
    this.#store.run(
      'REPLACE INTO complete_test_cases SELECT value, ?, ? FROM json_each(?)',
      scopeId,
      readAt,
      JSON.stringify(testCaseIds),
    );
  }

  /** Earliest start first. */
  listCursors(scopeIds: readonly number[]): CursorRecord[] {
    const rows = this.#store.all(
      `SELECT scope_id, started_at, synced_at, marks FROM cursors WHERE ${IN_SCOPES} ORDER BY started_at`,
      JSON.stringify(scopeIds),
    ) as [number, number, number, string][];
    return rows.map(([scopeId, startedAt, syncedAt, marks]) => ({
      scopeId,
      startedAt,
      syncedAt,
      marks: JSON.parse(marks) as Marks,
    }));
  }

  /** A scope retains only its earliest cursor and this one, which a request opens when the earliest is far behind. */
  saveCursor({ scopeId, startedAt, syncedAt, marks }: CursorRecord): void {
    const store = this.#store;
    store.write(() => {
      store.run(
        'REPLACE INTO cursors VALUES (?, ?, ?, ?)',
        scopeId,
        startedAt,
        syncedAt,
        JSON.stringify(marks),
      );
      store.run(
        `DELETE FROM cursors WHERE scope_id = ?1
         AND started_at NOT IN (?2, (SELECT min(started_at) FROM cursors WHERE scope_id = ?1))`,
        scopeId,
        startedAt,
      );
    });
  }

  #selectRanges(scopeIds: readonly number[], span: Span, minReadAt: number, maxReadAt: number) {
    const rows = this.#store.all(
      `SELECT rowid, from_ms, from_ns, to_ms, to_ns, read_at FROM ranges WHERE ${IN_SCOPES}
       AND (to_ms, to_ns) > (?, ?) AND (from_ms, from_ns) < (?, ?) AND read_at BETWEEN ? AND ?
       ORDER BY from_ms, from_ns`,
      JSON.stringify(scopeIds),
      ...toBounds(span),
      minReadAt,
      maxReadAt,
    ) as RangeColumns[];
    return rows.map(([rowId, fromMs, fromNs, toMs, toNs, readAt]) => ({
      rowId,
      from: toInstant(fromMs, fromNs),
      to: toInstant(toMs, toNs),
      readAt,
    }));
  }
}
