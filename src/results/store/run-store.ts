import { DAY_MS } from '../../instant.ts';
import { toListing, type Listing } from '../../vendors/confident/client.ts';
import type { PartialList } from '../../vendors/confident/listing.ts';
import type { MetricOutcomes, TestCase } from '../../vendors/confident/wire.ts';
import { timestamp } from '../../vendors/timestamp.ts';
import { isUnreadable } from '../../vendors/unreadable.ts';
import type { Freshness } from '../freshness.ts';
import type { Store } from './store.ts';

/** A row read longer ago has left every review's 90 days. */
const MAX_ROW_AGE_MS = 120 * DAY_MS;
/** The run list is archived only this long, since a run in it may have been in progress. */
const MAX_RUN_LIST_AGE_MS = 7 * DAY_MS;
const TABLES = ['test_case_windows', 'run_outcomes', 'run_list'];

/** The test cases of a journey whose last update was in [`fromMs`, `toMs`) at `readAt`. */
export interface StoredWindow {
  readonly fromMs: number;
  readonly toMs: number;
  readonly readAt: number;
  readonly testCases: readonly TestCase[];
}

export interface StoredOutcomes {
  readonly byTestCase: ReadonlyMap<string, MetricOutcomes>;
  readonly readAt: number;
}

/** Paths are indexes into the window's list of distinct paths. */
type TestCaseTuple = [
  id: string,
  testRunId: string,
  name: string,
  intendedPath: number,
  actualPath: number,
  status: TestCase['status'],
  success: TestCase['success'],
  completionTime: number | null,
];

type ListingTuple = [
  id: string,
  createdAt: string,
  identifier: string | null,
  status: Listing['status'],
  runDuration: number | null,
  hasExpectations: boolean,
];

function encodeTestCases(testCases: readonly TestCase[]): string {
  const paths = new Map<string, number>();
  const toIndex = (path: readonly string[]) => paths.getOrInsert(JSON.stringify(path), paths.size);
  const tuples = testCases.map(
    ({ id, testRunId, name, intendedPath, actualPath, status, success, completionTime }): TestCaseTuple => [
      id,
      testRunId,
      name,
      toIndex(intendedPath),
      toIndex(actualPath),
      status,
      success,
      typeof completionTime === 'number' ? completionTime : null,
    ],
  );
  return `[[${[...paths.keys()].join()}],${JSON.stringify(tuples)}]`;
}

function decodeTestCases(journeyId: string, json: string): TestCase[] {
  const [paths, tuples] = JSON.parse(json) as [string[][], TestCaseTuple[]];
  return tuples.map(([id, testRunId, name, intendedPath, actualPath, status, success, completionTime]) => ({
    id,
    journeyId,
    testRunId,
    name,
    intendedPath: paths[intendedPath] ?? [],
    actualPath: paths[actualPath] ?? [],
    status,
    success,
    completionTime,
  }));
}

/** The verdicts and scores of one Confident account's runs. It stores no conversation, reason or error text. */
export class RunStore {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  /** Returns the windows that overlap the range, each shortened to its part that satisfies `freshness`. */
  readWindows(journeyId: string, fromMs: number, toMs: number, freshness: Freshness): StoredWindow[] {
    const store = this.#store;
    return store.read(() => {
      const rows = store.all(
        `SELECT rowid, from_ms, to_ms, read_at FROM test_case_windows
         WHERE journey_id = ? AND to_ms > ? AND from_ms < ?`,
        ...[journeyId, fromMs, toMs],
      ) as [number, number, number, number][];
      return rows.flatMap(([rowId, startMs, endMs, readAt]) => {
        const freshEndMs = store.isFresh(freshness, readAt, endMs)
          ? endMs
          : store.getArchiveEndMs(freshness, readAt);
        if (freshEndMs <= Math.max(startMs, fromMs)) return [];
        const [json] = store.get('SELECT json FROM test_case_windows WHERE rowid = ?', rowId) as [string];
        return { fromMs: startMs, toMs: freshEndMs, readAt, testCases: decodeTestCases(journeyId, json) };
      });
    });
  }

  /** Replaces the stored windows that `window` contains. */
  writeWindow(journeyId: string, { fromMs, toMs, readAt, testCases }: StoredWindow): void {
    const json = encodeTestCases(testCases);
    this.#store.write(() => {
      this.#store.run(
        'DELETE FROM test_case_windows WHERE journey_id = ? AND from_ms >= ? AND to_ms <= ? AND read_at <= ?',
        ...[journeyId, fromMs, toMs, readAt],
      );
      this.#store.run(
        'INSERT INTO test_case_windows VALUES (?, ?, ?, ?, ?)',
        journeyId,
        fromMs,
        toMs,
        readAt,
        json,
      );
      this.#evictRows();
    });
  }

  /** `startMs` is when the run started, which decides whether it is archived. */
  readOutcomes(runId: string, startMs: number, freshness: Freshness): StoredOutcomes | undefined {
    const row = this.#store.get('SELECT read_at, json FROM run_outcomes WHERE run_id = ?', runId);
    const [readAt, json] = (row ?? []) as [number?, string?];
    if (!readAt || !json || !this.#store.isFresh(freshness, readAt, startMs)) return undefined;
    return { readAt, byTestCase: new Map(JSON.parse(json) as [string, MetricOutcomes][]) };
  }

  /** Deletes the run's row instead if `byTestCase` is undefined or has a decode error, which JSON cannot hold. */
  writeOutcomes(
    runId: string,
    readAt: number,
    byTestCase?: ReadonlyMap<string, MetricOutcomes | Error>,
  ): void {
    const isStorable = (outcomes: MetricOutcomes | Error) =>
      !(outcomes instanceof Error) && !outcomes.some((outcome) => Object.values(outcome).some(isUnreadable));
    if (!byTestCase?.values().every(isStorable)) {
      this.#store.run('DELETE FROM run_outcomes WHERE run_id = ?', runId);
      return;
    }
    // A judge's error message may quote the conversation.
    const json = JSON.stringify([...byTestCase], (key, value: unknown) =>
      key === 'error' && value ? 'error' : value,
    );
    this.#store.write(() => {
      this.#store.run('INSERT OR REPLACE INTO run_outcomes VALUES (?, ?, ?)', runId, readAt, json);
      this.#evictRows();
    });
  }

  /** Its listings have only the fields that select a history. */
  readRunList(freshness: Freshness): PartialList<Listing> | undefined {
    const [readAt, json] = (this.#store.get('SELECT read_at, json FROM run_list') ?? []) as [
      number?,
      string?,
    ];
    if (
      !readAt ||
      !json ||
      readAt < Date.now() - MAX_RUN_LIST_AGE_MS ||
      !this.#store.isFresh(freshness, readAt, 0)
    )
      return undefined;
    const [total, isComplete, tuples] = JSON.parse(json) as [number, boolean, ListingTuple[]];
    const omitted = { evaluationCost: null, datasetAlias: null, summary: null, totalTests: null };
    const listings = tuples.map(
      ([id, createdAt, identifier, status, runDuration, hasExpectations]): Listing => ({
        ...toListing(
          { id, createdAt: timestamp.parse(createdAt), identifier, status, runDuration, ...omitted },
          readAt,
        ),
        hasExpectations,
        isFromStore: true,
      }),
    );
    return {
      items: new Map(listings.map((listing) => [listing.id, listing])),
      last: listings.at(-1),
      pages: 0,
      total,
      isComplete,
    };
  }

  writeRunList({ items, total, isComplete }: PartialList<Listing>): void {
    const tuples = Array.from(
      items.values(),
      ({ id, createdAt, identifier = null, status, runDuration, hasExpectations }): ListingTuple => [
        id,
        createdAt.text,
        identifier,
        status,
        typeof runDuration === 'number' ? runDuration : null,
        hasExpectations,
      ],
    );
    this.#store.run(
      'INSERT OR REPLACE INTO run_list VALUES (1, ?, ?)',
      Date.now(),
      JSON.stringify([total, isComplete, tuples]),
    );
  }

  clear(): void {
    for (const table of TABLES) this.#store.run(`DELETE FROM ${table}`);
  }

  /** Deletes expired rows, and then those read longest ago until the store is within its limit. */
  #evictRows() {
    const store = this.#store;
    const oldestReads = TABLES.map((table) => `SELECT min(read_at) AS read_at FROM ${table}`).join(' UNION ');
    for (;;) {
      const [readAt] = store.get(`SELECT min(read_at) FROM (${oldestReads})`) as [number | null];
      if (readAt === null || (readAt > Date.now() - MAX_ROW_AGE_MS && !store.isOverLimit)) return;
      for (const table of TABLES) store.run(`DELETE FROM ${table} WHERE read_at = ?`, readAt);
    }
  }
}
