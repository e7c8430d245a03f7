import { LRUCache } from 'lru-cache';
import { yieldToEventLoop } from '../../event-loop.ts';
import type { Span } from '../../vendors/patronus/span.ts';
import type { EvaluationResult } from '../../vendors/patronus/wire.ts';
import {
  parseAttributes,
  serializeAttributes,
  splitInstant,
  toInstant,
  type CompactResult,
} from '../compact-result.ts';
import { getTimestamp } from '../freshness.ts';
import type { Store } from './store.ts';

/** The rows that one synchronous step reads or deletes, in about 10 ms. */
const SLICE_ROWS = 4_000;
/** An eviction interrupts the reads under way, so it frees enough to be rare. */
const USED_RATIO_AFTER_EVICTION = 0.9;

/** In the order of `toColumns` and `fromColumns`. Reading only the first five takes half the time. */
const MEASUREMENT_COLUMNS = 'created_ms, attributes_id, score, seconds, tokens';
const ALL_COLUMNS = `${MEASUREMENT_COLUMNS}, created_ns, id, read_at, test_case_id, tags, input_hash, output_hash, prompt_hash, param_hashes`;
const IN_SPAN = '(created_ms, created_ns) >= (?, ?) AND (created_ms, created_ns) < (?, ?)';
/** Takes a timestamp and the current one. A row from the future was read before the clock was set back. */
const READ_BEFORE = 'read_at NOT BETWEEN ? AND ?';

const toColumns = (result: CompactResult, attributesId: number) =>
  // prettier-ignore
  [
    result.createdMs, attributesId, result.score, result.seconds, result.tokens, result.createdNs, result.id,
    result.readAt, result.testCaseId, result.tagsJson, result.inputHash, result.outputHash, result.promptHash,
    result.paramHashes,
  ];

const fromColumns = (columns: readonly unknown[], attributes: EvaluationResult) =>
  // prettier-ignore
  ({
    createdMs: columns[0], attributes, score: columns[2], seconds: columns[3], tokens: columns[4],
    createdNs: columns[5], id: columns[6], readAt: columns[7], testCaseId: columns[8], tagsJson: columns[9],
    inputHash: columns[10], outputHash: columns[11], promptHash: columns[12], paramHashes: columns[13],
  }) as StoredResult;

export const toBounds = ({ from, to }: Span) => [...splitInstant(from), ...splitInstant(to)];

export type StoredResult = CompactResult & { readonly createdMs: number };

export interface SpanQuery {
  /** Omits every column after `tokens`. */
  readonly isMeasurementsOnly?: boolean;
  readonly isUnlinkedOnly?: boolean;
  readonly readBefore?: number;
}

/** The stored Patronus results. Which of them are complete is in `CoverageTable`. */
export class ResultTable {
  /** Counts this process's writes, so that a cached answer can tell whether it is still current. */
  writeCount = 0;
  readonly #store: Store;
  /** A rollback frees ids for other attributes, so no transaction may list results after it has saved some. */
  readonly #attributesById = new LRUCache<number, EvaluationResult>({ max: 10_000 });

  constructor(store: Store) {
    this.#store = store;
  }

  get evictionCount(): number {
    return this.#store.get('SELECT count FROM evictions')?.[0] as number;
  }

  /** A result that is already stored is updated, unless it was read later than this copy. */
  save(results: readonly CompactResult[]): void {
    const store = this.#store;
    const attributesIds = new Map<EvaluationResult, number>();
    const saveAttributes = (attributes: EvaluationResult) => {
      const json = serializeAttributes(attributes);
      store.run('INSERT OR IGNORE INTO attributes (json) VALUES (?)', json);
      return store.get('SELECT id FROM attributes WHERE json = ?', json)?.[0] as number;
    };
    if (results.length === 0) return;
    this.writeCount++;
    store.write(() => {
      const upsert = store.prepare(
        `INSERT INTO results (${ALL_COLUMNS}) VALUES (${ALL_COLUMNS.replace(/\w+/g, '?')})
         ON CONFLICT DO UPDATE SET (${ALL_COLUMNS}) = (${ALL_COLUMNS.replace(/\w+/g, 'excluded.$&')})
         WHERE ${READ_BEFORE}`,
      );
      const now = getTimestamp();
      for (const result of results) {
        if (result.createdMs === null || result.error)
          store.run(
            'INSERT OR IGNORE INTO unstorable VALUES (?, ?)',
            result.testCaseId ?? '',
            +!!result.error,
          );
        else
          upsert.run(
            ...toColumns(result, attributesIds.getOrInsertComputed(result.attributes, saveAttributes)),
            result.readAt,
            now,
          );
      }
    });
  }

  delete(results: readonly StoredResult[]): void {
    if (results.length === 0) return;
    this.writeCount++;
    const sql = 'DELETE FROM results WHERE created_ms = ? AND created_ns = ? AND id = ? AND read_at = ?';
    this.#store.write(() => {
      for (const { createdMs, createdNs, id, readAt } of results)
        this.#store.run(sql, createdMs, createdNs, id, readAt);
    });
  }

  listByTestCase(testCaseId: string, readBefore = Infinity): StoredResult[] {
    const sql = `SELECT ${ALL_COLUMNS} FROM results WHERE test_case_id = ? AND ${READ_BEFORE}`;
    return this.#select(sql, testCaseId, readBefore, getTimestamp());
  }

  /** Returns those of `testCaseIds` that have no stored result. */
  filterEmpty(testCaseIds: readonly string[]): string[] {
    const sql =
      'SELECT value FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM results WHERE test_case_id = value)';
    return this.#store.all(sql, JSON.stringify(testCaseIds)).flat() as string[];
  }

  /** Lists the results of the first `SLICE_ROWS` or so of `span`, and returns the `rest` of it. */
  listSlice(span: Span, query: SpanQuery = {}): { results: StoredResult[]; rest: Span | undefined } {
    const { isMeasurementsOnly, isUnlinkedOnly, readBefore = Infinity } = query;
    return this.#store.read(() => {
      const last = this.#store.get(
        `SELECT created_ms, created_ns FROM results WHERE ${IN_SPAN} ORDER BY 1, 2 LIMIT 1 OFFSET ${SLICE_ROWS}`,
        ...toBounds(span),
      ) as [number, number] | undefined;
      const to = last ? toInstant(...last) + 1n : span.to;
      const results = this.#select(
        `SELECT ${isMeasurementsOnly ? MEASUREMENT_COLUMNS : ALL_COLUMNS} FROM results
         WHERE ${IN_SPAN} AND ${READ_BEFORE} ${isUnlinkedOnly ? 'AND test_case_id IS NULL' : ''}`,
        ...toBounds({ from: span.from, to }),
        readBefore,
        getTimestamp(),
      );
      return { results, rest: to < span.to ? { from: to, to: span.to } : undefined };
    });
  }

  /** Counts the results in `span`, of any scope, up to `limit`. */
  count(span: Span, limit: number): number {
    const sql = `SELECT count(*) FROM (SELECT 1 FROM results WHERE ${IN_SPAN} LIMIT ?)`;
    return this.#store.get(sql, ...toBounds(span), Math.ceil(limit))?.[0] as number;
  }

  /** Whether the vendor has returned a result that `save` could not store: with no time, or else with a decode error. */
  hasUnstorable(kind: 'any' | 'invalid' | 'linked'): boolean {
    const condition = { any: 'TRUE', invalid: 'is_invalid', linked: "test_case_id != ''" }[kind];
    return this.#store.get(`SELECT 1 FROM unstorable WHERE ${condition} LIMIT 1`) !== undefined;
  }

  /** Evicts the oldest results, and every record that counts on them, if the store is over its limit. */
  async evictOldest(): Promise<void> {
    const store = this.#store;
    if (!store.isOverLimit) return;
    while (store.usedRatio > USED_RATIO_AFTER_EVICTION && store.write(() => this.#evictSlice()))
      await yieldToEventLoop();
  }

  /** Returns false if there is nothing left to evict. */
  #evictSlice(): boolean {
    const store = this.#store;
    const [lastMs] =
      store.get(
        `SELECT max(created_ms) FROM (SELECT created_ms FROM results ORDER BY 1 LIMIT ${SLICE_ROWS / 8})`,
      ) ?? [];
    if (typeof lastMs !== 'number') return false;
    store.run(
      'DELETE FROM complete_test_cases WHERE test_case_id IN (SELECT test_case_id FROM results WHERE created_ms <= ?)',
      lastMs,
    );
    store.run('DELETE FROM results WHERE created_ms <= ?', lastMs);
    store.run('DELETE FROM ranges WHERE (to_ms, to_ns) <= (? + 1, 0)', lastMs);
    store.run('UPDATE ranges SET from_ms = ?1 + 1, from_ns = 0 WHERE from_ms <= ?1', lastMs);
    store.run('UPDATE evictions SET count = count + 1');
    return true;
  }

  #select(sql: string, ...parameters: (string | number)[]): StoredResult[] {
    return this.#store
      .all(sql, ...parameters)
      .map((columns) => fromColumns(columns, this.#getAttributes(columns[1] as number)));
  }

  #getAttributes(id: number): EvaluationResult {
    let attributes = this.#attributesById.get(id);
    if (!attributes) {
      attributes = parseAttributes(
        this.#store.get('SELECT json FROM attributes WHERE id = ?', id)?.[0] as string,
      );
      this.#attributesById.set(id, attributes);
    }
    return attributes;
  }
}
