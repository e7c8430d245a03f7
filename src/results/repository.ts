import type { Source } from '../cache/store.ts';
import type { Instant } from '../instant.ts';
import { MIN_INSTANT, MAX_INSTANT } from '../vendors/patronus/span.ts';
import type { Search } from '../vendors/patronus/search.ts';
import type { Row } from '../vendors/patronus/wire.ts';
import { parseTags, type CompactResult } from './compact-result.ts';
import type { AccountState, ReadContext, RequestAccess } from './context.ts';
import { createCompactFilter, hasMutableFields, hasPerResultFields, toScope } from './filter.ts';
import { joinFullResults } from './full-results.ts';
import { toStrict, type Freshness } from './freshness.ts';
import { attachCursor } from './incremental-sync.ts';
import { joinTestCases, type JoinKey } from './join.ts';
import { createJudgementConverter, type LinkedJudgement } from './judgement.ts';
import { streamRange } from './range.ts';
import { ScopeReader } from './reader.ts';
import { CoverageTable } from './store/coverage-table.ts';
import { ResultTable } from './store/result-table.ts';
import type { Store } from './store/store.ts';

/** The part of a result that a range read passes on. */
export interface RangeResult extends Pick<
  CompactResult,
  'createdMs' | 'attributes' | 'score' | 'seconds' | 'tokens' | 'error'
> {
  /** Present only with `withTags`. */
  readonly tags?: Row['tags'];
}

export interface RangeQuery {
  readonly freshness: Freshness;
  readonly unlinkedOnly?: boolean;
  readonly withTags?: boolean;
}

export interface FillOptions {
  readonly from: Instant;
  /** Whether to fetch again what is already stored, including the archive. */
  readonly isFull: boolean;
  readonly freshness: Freshness;
  readonly onProgress: (fetchedRowCount: number) => void;
}

const accountStates = new WeakMap<Store, AccountState>();

/** One request's access to the Patronus results of one account. All of them are read through its store. */
export class ResultRepository {
  readonly #context: ReadContext;

  constructor(store: Store, access: RequestAccess) {
    const state = accountStates.getOrInsertComputed(store, () => ({
      store,
      results: new ResultTable(store),
      coverage: new CoverageTable(store),
      scopeStates: new Map(),
    }));
    this.#context = { ...state, ...access };
  }

  /**
   * Returns, for each of `keys`, its results in `scope` that match `search`, without their texts and by id.
   * `beforeRetain` is called for each key, and what it throws replaces that key's results.
   */
  async joinJudgements(
    keys: readonly JoinKey[],
    scope: Search,
    search: Search,
    freshness: Freshness,
    beforeRetain: (resultCount: number) => void,
  ) {
    const { linkTag } = this.#context;
    const reader = new ScopeReader(
      this.#context,
      toScope(scope),
      hasMutableFields(search) ? toStrict(freshness) : freshness,
    );
    const [matches, toJudgements] = [createCompactFilter(search, linkTag), createJudgementConverter()];
    const lists = await joinTestCases<LinkedJudgement[]>(reader, keys, (results) => {
      const matching = results.filter(matches);
      beforeRetain(matching.length);
      return toJudgements(matching);
    });
    this.#recordSource(reader);
    return lists;
  }

  /** The same with their texts, which are not stored, and oldest first. */
  async joinResults(keys: readonly JoinKey[], scope: Search, search: Search, freshness: Freshness) {
    // Every result is fetched again for its texts, so a deleted one is never returned.
    const deletionsSince =
      freshness.deletionsSince < freshness.additionsSince ? -Infinity : freshness.deletionsSince;
    const reader = new ScopeReader(this.#context, toScope(scope), { ...freshness, deletionsSince });
    const lists = await joinFullResults(reader, keys, search);
    this.#recordSource(reader);
    return lists;
  }

  /** Passes every match of `search`, which must satisfy `isStorable`, to `onResult` once, in no particular order. */
  async forEachInRange(
    search: Search,
    query: RangeQuery,
    onResult: (result: RangeResult) => void,
  ): Promise<void> {
    const { linkTag, results } = this.#context;
    const { after_datetime: after, before_datetime: before } = search;
    const span = { from: after === undefined ? MIN_INSTANT : after + 1n, to: before ?? MAX_INSTANT };
    if (span.from >= span.to) return;
    const isAllTime = after === undefined && before === undefined;
    const reader = new ScopeReader(this.#context, toScope(search), query.freshness);
    await attachCursor(reader, reader.createCostModel(undefined, []).getScanCost([span]) + MIN_RANGE_COST);

    const untimed = { ...search, after_datetime: undefined, before_datetime: undefined };
    const matches = createCompactFilter(untimed, linkTag);
    const onResults = (page: readonly CompactResult[]) => {
      for (const result of page) {
        if (result.error && !result.id) throw result.error;
        if (!matches(result) || (query.unlinkedOnly && result.testCaseId)) continue;
        if (result.createdMs === null && !result.error && !isAllTime) continue;
        onResult(query.withTags ? toTagged(result, linkTag) : result);
      }
    };
    await streamRange(reader, span, onResults, {
      isUnlinkedOnly: query.unlinkedOnly,
      isMeasurementsOnly: !query.withTags && !hasPerResultFields(untimed),
      ignoresStored: results.hasUnstorable(isAllTime ? 'any' : 'invalid'),
    });
    this.#recordSource(reader);
  }

  /**
   * Stores every result dated since `from`. Returns the time since which the store is complete, which is later if
   * results were evicted, or undefined if the account allows no incremental sync.
   */
  async fill({ from, isFull, freshness, onProgress }: FillOptions): Promise<Instant | undefined> {
    const createReader = (level: Freshness) =>
      Object.assign(new ScopeReader(this.#context, {}, level), {
        onRows: (rows: readonly Row[]) => onProgress(rows.length),
      });
    this.#context.store.checkIntegrity();
    const reader = createReader(freshness);
    await attachCursor(reader, Infinity);
    if (!reader.cursor) await reader.scanNewestPage();
    if (!reader.cursor && reader.sample) return undefined;

    const span = { from, to: MAX_INSTANT };
    const { startedAt } = this.#context;
    const scanner = isFull ? createReader({ additionsSince: startedAt, deletionsSince: startedAt }) : reader;
    scanner.cursor = reader.cursor;
    await scanner.scan([span], { findGaps: (spans) => scanner.findGaps(spans, true) });
    return reader.findGaps([span]).at(-1)?.to ?? from;
  }

  /** A cached query result that used `reader` holds until its data is due a sync, or the store changes. */
  #recordSource({ cursor, oldestReadAt, freshness, scopeId }: ScopeReader) {
    const { results, sources } = this.#context;
    if (!sources) return;
    const fetchedAt = cursor?.syncedAt ?? oldestReadAt;
    const [{ writeCount }, expiresAt] = [
      results,
      fetchedAt + this.#context.startedAt - freshness.additionsSince,
    ];
    const isCurrent = () => results.writeCount === writeCount && Date.now() < expiresAt;
    const source: Source = { vendor: 'PATRONUS', fetchedAt: Math.floor(fetchedAt), isCurrent };
    sources.set(`stored results ${scopeId} ${sources.size}`, source);
  }
}

/** A range read takes at least this many calls without a cursor, if an earlier one was long enough to open it. */
const MIN_RANGE_COST = 3;

function toTagged(result: CompactResult, linkTag: string): RangeResult {
  const { createdMs, attributes, score, seconds, tokens, error } = result;
  return { createdMs, attributes, score, seconds, tokens, error, tags: parseTags(result, linkTag) };
}
