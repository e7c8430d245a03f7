import DataLoader from 'dataloader';
import { BYTES_PER_MB } from '../limits.ts';
import type { MemoryUse } from '../memory/budget.ts';
import { estimateHeapBytes } from '../memory/size.ts';
import { toCompactResult, toInstant } from '../results/compact-result.ts';
import type { RequestAccess } from '../results/context.ts';
import { isStorable } from '../results/filter.ts';
import type { FreshnessLevels } from '../results/freshness.ts';
import type { JoinKey } from '../results/join.ts';
import { BYTES_PER_JUDGEMENT, type LinkedJudgement } from '../results/judgement.ts';
import { ResultRepository, type RangeQuery, type RangeResult } from '../results/repository.ts';
import type { TestCaseKey } from '../results/scan-runs.ts';
import type { Store } from '../results/store/store.ts';
import type { PatronusClient } from '../vendors/patronus/client.ts';
import { CriteriaResolver } from '../vendors/patronus/criteria-resolver.ts';
import { mergePages, readPage, type Page, type PageRequest } from '../vendors/patronus/read-page.ts';
import { scanAll } from '../vendors/patronus/scan.ts';
import { toSearchKey, type PageQuery, type Search, type SearchPage } from '../vendors/patronus/search.ts';
import { limitUnmatchedRows } from '../vendors/patronus/unmatched-rows.ts';
import { toResult, type EvaluationResult } from '../vendors/patronus/wire.ts';
import type { Budget } from './budget.ts';
import type { Link } from './link.ts';
import { createKeyedLoader } from './keyed-loader.ts';
import { REVIEW_HISTORY } from './review-memory.ts';

/** Past this, a request's pages would only evict everything else from the response cache, and then each other. */
const MAX_CACHED_BYTES = 16 * BYTES_PER_MB;

const RESULTS: MemoryUse = {
  label: "Patronus's results",
  hint: 'Ask for fewer runs, or take smaller pages with `first`.',
};

export interface EvaluationScope extends Pick<RequestAccess, 'signal' | 'runs' | 'sources' | 'onPlan'> {
  readonly link: Link;
  readonly budget: Budget;
  readonly freshness: FreshnessLevels;
  readonly openStore: () => Store;
  /** Whether to fill `joinedBatches`. */
  readonly isLive: boolean;
}

type JoinKind = 'results' | 'judgements' | 'evidence';
type JoinedLists = readonly (readonly (EvaluationResult | LinkedJudgement)[] | Error)[];

/** One batch of a join, for a subscription to repeat later. */
export interface JoinedBatch {
  readonly kind: JoinKind;
  readonly keys: readonly JoinKey[];
  readonly filter: Search;
  readonly lists: JoinedLists;
}

const isNewestPage = ({ direction, search }: PageQuery) =>
  direction === -1 && search.after_datetime === undefined && search.before_datetime === undefined;

const toMap = <Key, Item>(keys: readonly Key[], lists: readonly (readonly Item[])[]) =>
  new Map(keys.map((key, index) => [key, lists[index] ?? []]));

/** One request's reads of Patronus results. In every method, a null search is one that nothing can match. */
export class EvaluationLoaders {
  readonly joinedBatches: JoinedBatch[] = [];
  readonly byId;
  readonly #patronus: PatronusClient;
  readonly #criteria: CriteriaResolver;
  readonly #scope: EvaluationScope;
  readonly #loaders = new Map<string, DataLoader<JoinKey, readonly unknown[], string>>();
  readonly #keysByFilter = new WeakMap<Search, string>();
  readonly #startedAt = Date.now();
  #repository: ResultRepository | undefined;
  #fetchedBytes = 0;

  constructor(patronus: PatronusClient, scope: EvaluationScope) {
    this.#patronus = patronus;
    this.#criteria = new CriteriaResolver(patronus);
    this.#scope = scope;
    this.byId = createKeyedLoader((id: bigint) => {
      scope.budget.spend('MAX_RESULTS_READ', 1);
      return patronus.getResult(id);
    });
  }

  get repository(): ResultRepository {
    const { openStore, link, budget, signal, runs, sources, onPlan } = this.#scope;
    return (this.#repository ??= new ResultRepository(openStore(), {
      ...{ signal, runs, sources, onPlan },
      linkTag: link.tag,
      startedAt: this.#startedAt,
      // Only a scope's newest page is worth caching: in a small account, it has the texts of every result.
      searchPage: (query) =>
        this.#patronus.searchPage({ ...query, fresh: true, uncached: !isNewestPage(query) }),
      cachedSearchPage: this.#searchPage,
      getCallsLeft: () => budget.left.MAX_VENDOR_CALLS,
      onRetained(row) {
        budget.memory?.reserveShared(row, estimateHeapBytes(row), RESULTS);
        budget.spend('MAX_RESULTS_READ', 1);
      },
    }));
  }

  /** Oldest first. */
  async ofTestCase(testCase: TestCaseKey, search: Search | null): Promise<readonly EvaluationResult[]> {
    if (!search) return [];
    const loader = this.#getLoader<EvaluationResult>('results', await this.#criteria.resolveName(search));
    return loader.load(testCase);
  }

  /** The same without the texts, which lets very many be held, and be served from the store. */
  async judgements<Case extends TestCaseKey>(testCases: readonly Case[], search: Search | null) {
    const load = (filter: Search) => this.#loadAll<LinkedJudgement>('judgements', testCases, filter);
    let lists = search ? await load(search) : [];
    // An exact criterion name that has results needs no resolving, which saves a vendor call.
    if (search?.criteria !== undefined && lists.every(({ length }) => length === 0))
      lists = await load(await this.#criteria.resolveName(search));
    return toMap(testCases, lists);
  }

  /** The judgements dated from `fromMs` up to `toMs`, at the freshness of evidence. Concurrent calls share scans. */
  async loadEvidence<Case extends TestCaseKey>(
    testCases: readonly Case[],
    range: { fromMs: number; toMs: number },
  ) {
    const window = { from: toInstant(range.fromMs), to: toInstant(range.toMs + 1) };
    const keys = testCases.map(({ id, testRunId }) => ({ id, testRunId, window }));
    return toMap(testCases, await this.#loadAll<LinkedJudgement>('evidence', keys, {}));
  }

  /** Repeats a batch of an earlier request, as `kind`. */
  reloadBatch({ keys, filter }: Pick<JoinedBatch, 'keys' | 'filter'>, kind: JoinKind): Promise<JoinedLists> {
    return this.#getLoader<EvaluationResult | LinkedJudgement>(kind, filter).loadMany(keys);
  }

  async page(request: PageRequest): Promise<Page> {
    const { budget } = this.#scope;
    const read = (search: Search) =>
      readPage(
        limitUnmatchedRows(this.#searchPage, search, budget.limits),
        { ...request, search },
        (rowCount, rows) => {
          budget.memory?.reserveShared(search, estimateHeapBytes(rows), RESULTS);
          budget.spend('MAX_RESULTS_READ', rowCount);
        },
      );
    const searches = await this.#criteria.splitByStoredName(request.search);
    return mergePages(await Promise.all(searches.map((search) => read({ ...search }))), request);
  }

  /** Fetches every match with its texts, and passes it to `onResult`, in no particular order. */
  async forEach(search: Search, onResult: (result: EvaluationResult) => void): Promise<void> {
    for (const storedSearch of await this.#criteria.splitByStoredName(search)) {
      await scanAll(this.#searchPage, storedSearch, ({ rows }) => {
        for (const row of rows) onResult(toResult(row));
      });
    }
  }

  /** The same without the texts, and from the store as far as it is complete. */
  async forEachStored(
    search: Search,
    query: RangeQuery,
    onResult: (result: RangeResult) => void,
  ): Promise<void> {
    if (!isStorable(search)) {
      return this.forEach(search, (row) => {
        const result = toCompactResult(row, this.#scope.link.tag, 0);
        if (!query.unlinkedOnly || !result.testCaseId) onResult({ ...result, tags: row.tags });
      });
    }
    for (const storedSearch of await this.#criteria.splitByStoredName(search))
      await this.repository.forEachInRange(storedSearch, query, onResult);
  }

  readonly #searchPage: SearchPage = async (query) => {
    const page = await this.#patronus.searchPage({
      ...query,
      uncached: this.#fetchedBytes > MAX_CACHED_BYTES,
    });
    this.#fetchedBytes += page.bytes;
    return page;
  };

  #loadAll<Item>(kind: JoinKind, keys: readonly JoinKey[], filter: Search) {
    const loader = this.#getLoader<Item>(kind, filter);
    return Promise.all(keys.map((key) => loader.load(key)));
  }

  /** One loader for each kind of join and distinct filter. */
  #getLoader<Item>(kind: JoinKind, filter: Search) {
    const cacheKeyFn = ({ id, window }: JoinKey) => (window ? `${window.from} ${window.to} ${id}` : id);
    return this.#loaders.getOrInsertComputed(
      kind + this.#keysByFilter.getOrInsertComputed(filter, toSearchKey),
      () => new DataLoader((keys) => this.#joinBatch(kind, keys, filter), { cacheKeyFn }),
    ) as DataLoader<JoinKey, readonly Item[], string>;
  }

  async #joinBatch(kind: JoinKind, keys: readonly JoinKey[], filter: Search): Promise<JoinedLists> {
    const lists = await this.#join(kind, keys, filter).catch((error: unknown) =>
      keys.map(() => error as Error),
    );
    if (this.#scope.isLive && kind !== 'evidence') this.joinedBatches.push({ kind, keys, filter, lists });
    return lists;
  }

  async #join(kind: JoinKind, keys: readonly JoinKey[], filter: Search): Promise<JoinedLists> {
    const { link, freshness, budget } = this.#scope;
    const search = link.inScope(filter);
    // Only the app and project narrow what is read, so that every other filter shares the same stored results.
    const scope = link.inScope({ app: filter.app, project_id: filter.project_id });
    if (!search || !scope) return keys.map(() => []);
    if (kind === 'results') return this.repository.joinResults(keys, scope, search, freshness.current);

    const level = kind === 'evidence' ? freshness.evidence : freshness.current;
    // One batch can be larger than the heap, so it is charged as it grows.
    return this.repository.joinJudgements(keys, scope, search, level, (resultCount) => {
      budget.memory?.reserve(
        resultCount * BYTES_PER_JUDGEMENT,
        kind === 'evidence' ? REVIEW_HISTORY : RESULTS,
      );
      if (budget.exceeded) throw budget.exceeded;
    });
  }
}
