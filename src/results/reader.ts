import pLimit from 'p-limit';
import { yieldToEventLoop } from '../event-loop.ts';
import { paginate } from '../vendors/patronus/paging.ts';
import { MAX_CONCURRENCY, Scan, type Step } from '../vendors/patronus/scan.ts';
import { applyScope, type Search } from '../vendors/patronus/search.ts';
import { ALL_TIME, MAX_INSTANT, subtractSpan, type Span } from '../vendors/patronus/span.ts';
import type { Row } from '../vendors/patronus/wire.ts';
import { toCompactResult, toInstant, type CompactResult } from './compact-result.ts';
import type { ReadContext, ScopeState } from './context.ts';
import { addToSample, CostModel, EMPTY_SAMPLE, getStepCost, type Sample } from './cost.ts';
import { doIdsFollowTime, MarkCollector } from './cursor.ts';
import { createCompactFilter } from './filter.ts';
import { getTimestamp, type Freshness } from './freshness.ts';
import type { CursorRecord, ScopeRecord } from './store/coverage-table.ts';

/** Each span ends in a part-filled page, so a scan is split only while this many pages remain for each part. */
const MIN_PAGES_PER_PART = 3;

export interface ScanOptions {
  /** Returns the parts of `unread` that the store does not hold. By default, `findGaps`. */
  readonly skipStored?: (unread: readonly Span[]) => Promise<Span[]>;
  readonly findGaps?: (spans: readonly Span[]) => Span[];
  /** Called before each round, and returns the parts of `unread` that are still worth their cost. */
  readonly select?: (unread: readonly Span[], model: CostModel) => readonly Span[];
  /** The scan is abandoned once it has cost this much, in case the estimates stay too low. */
  readonly maxCost?: number;
  /** Reads only one round, of this many pages. */
  readonly onlyPages?: number;
  /** Receives each fetched result once. */
  readonly onResults?: (results: readonly CompactResult[]) => void;
  /** Leaves no range record, which keeps a frequent sync from fragmenting them. */
  readonly isUnrecorded?: boolean;
}

/** Reads one scope's results into the store, by range scan or by lookup, for one request at one freshness. */
export class ScopeReader {
  readonly context: ReadContext;
  readonly scope: Search;
  readonly scopeId: number;
  readonly freshness: Freshness;
  readonly state: ScopeState;
  /** The synced cursor, if there is one. It keeps every record since its start valid, however old. */
  cursor: CursorRecord | undefined;
  /** When the oldest record that this reader has relied on was read. */
  oldestReadAt = Infinity;
  /** Receives every fetched row with its texts, possibly more than once. */
  onRows: ((rows: readonly Row[], ownerId?: string) => void) | undefined;
  readonly #isInScope: (result: CompactResult) => boolean;
  readonly #startedAt = getTimestamp();
  #sample: Sample | undefined;
  #hasReadNewestPage = false;

  constructor(context: ReadContext, scope: Search, freshness: Freshness) {
    this.context = context;
    this.scope = scope;
    this.freshness = freshness;
    this.scopeId = context.coverage.saveScope(scope);
    this.state = context.scopeStates.getOrInsertComputed(this.scopeId, () => ({
      runOpening: pLimit(1),
      runSync: pLimit(1),
      runRound: pLimit(1),
      lookupCount: 0,
    }));
    this.#isInScope = createCompactFilter(scope, context.linkTag);
  }

  /** This scope and the broader ones, whose records hold for it too. */
  get scopes(): ScopeRecord[] {
    return this.context.coverage.listScopesContaining(this.scope);
  }

  get minReadAt(): number {
    return Math.min(this.freshness.additionsSince, this.cursor?.startedAt ?? Infinity);
  }

  /** Undefined until a scope is known to have more than one page. */
  get sample(): Sample | undefined {
    if (this.#sample) return this.#sample;
    const { scopes } = this;
    return (
      scopes.find(({ id, sample }) => sample && id === this.scopeId) ??
      scopes.findLast(({ sample }) => sample)
    )?.sample;
  }

  createCostModel(sample = this.sample, runs = this.context.runs.listKnown()): CostModel {
    return new CostModel(sample ?? EMPTY_SAMPLE, runs);
  }

  /** Returns the parts of `spans` from which results may be missing or, with `checksDeletions`, also deleted. */
  findGaps(spans: readonly Span[], checksDeletions = false): Span[] {
    const { coverage, store } = this.context;
    const [from, to] = [spans[0]?.from ?? MAX_INSTANT, spans.at(-1)?.to ?? MAX_INSTANT];
    const scopeIds = this.scopes.map(({ id }) => id);
    const covered: { from: bigint; to: bigint }[] = [];
    for (const range of coverage.listRanges(scopeIds, { from, to }, this.minReadAt)) {
      const isExpired = checksDeletions && range.readAt < this.freshness.deletionsSince;
      const validEndMs = isExpired ? store.getArchiveEndMs(this.freshness, range.readAt) : Infinity;
      if (validEndMs <= Number(range.from) / 1e6) continue;
      const end = validEndMs < Number(range.to) / 1e6 ? toInstant(validEndMs) : range.to;
      const last = covered.at(-1);
      if (!last || range.from > last.to) covered.push({ from: range.from, to: end });
      else if (end > last.to) last.to = end;
      this.oldestReadAt = Math.min(this.oldestReadAt, range.readAt);
    }
    return covered.reduce(subtractSpan, [...spans]);
  }

  /**
   * Makes `spans`, which are disjoint and oldest first, complete in the store. The requests of a scope take turns by
   * round, and each round omits what the others have read. Returns the number of pages read.
   */
  async scan(spans: readonly Span[], options: ScanOptions = {}): Promise<number> {
    const { findGaps = (unread: readonly Span[]) => this.findGaps(unread), skipStored = findGaps } = options;
    const { select, maxCost = Infinity, onlyPages } = options;
    let [cost, roundStartedAt] = [0, 0];
    const commits: Promise<unknown>[] = [];
    const onStep = (step: Step) => {
      cost += getStepCost(step);
      commits.push(
        this.#saveStep(step, roundStartedAt, evictionCount, options).catch((error: unknown) => error),
      );
    };
    const scan = new Scan(this.context.searchPage, this.scope, spans, onStep);
    let evictionCount = 0;

    const runRound = async () => {
      // Another request may have read some of it while this one waited for its turn.
      if (findGaps(scan.unread).reduce(subtractSpan, [...scan.unread]).length > 0) return;
      const model = this.createCostModel();
      if (select) scan.unread = cost > maxCost ? [] : select(scan.unread, model);
      if (scan.isDone) return;
      const remainingPages = select
        ? scan.unread.reduce((sum, span) => sum + model.estimateRows(span), 0) / 1000
        : Infinity;
      const parts =
        scan.totals.pages < 2
          ? 1
          : Math.max(
              2,
              Math.min(remainingPages / MIN_PAGES_PER_PART, this.context.getCallsLeft() / MAX_CONCURRENCY),
            );
      [roundStartedAt, evictionCount] = [getTimestamp(), this.context.results.evictionCount];
      try {
        await scan.advance(
          onlyPages ?? Math.min(MAX_CONCURRENCY, Math.floor(Math.max(parts, scan.unread.length))),
        );
      } finally {
        // A failed round retains the pages that it did read.
        const failure = (await Promise.all(commits.splice(0))).find(Boolean);
        await (failure ? Promise.reject(failure as Error) : this.context.results.evictOldest());
      }
      if (onlyPages) scan.unread = [];
    };
    while ((scan.unread = await skipStored(scan.unread)).length > 0) {
      // Only a cursor lets a later request reuse a long scan, or resume it.
      if (scan.totals.pages >= 2 && !select && !this.cursor && !this.#hasReadNewestPage)
        await this.scanNewestPage();
      else await this.state.runRound(runRound);
    }
    return scan.totals.pages;
  }

  /** Fetches the scope's newest page, even if it is stored, for its sample and cursor. */
  async scanNewestPage(): Promise<void> {
    this.#hasReadNewestPage = true;
    await this.scan([ALL_TIME], { onlyPages: 1, findGaps: (spans) => [...spans] });
  }

  /** Fetches all of one test case's results, and replaces the stored ones with them. */
  async lookUp(testCaseId: string): Promise<CompactResult[]> {
    const { searchPage, linkTag, store, results, coverage } = this.context;
    const search = applyScope(this.scope, { tags: { [linkTag]: testCaseId } });
    const readAt = getTimestamp();
    const found: CompactResult[] = [];
    // An invalid row's tag may be unreadable, but the search says whose it is.
    for await (const { rows } of search ? paginate(searchPage, search, 1) : [])
      for (const result of this.toCompactResults(rows, readAt, testCaseId))
        found.push({ ...result, testCaseId });
    store.write(() => {
      results.delete(results.listByTestCase(testCaseId, readAt).filter(this.#isInScope));
      results.save(found);
      coverage.saveTestCases(this.scopeId, [testCaseId], readAt);
    });
    return found;
  }

  toCompactResults(rows: readonly Row[], readAt: number, ownerId?: string): CompactResult[] {
    this.onRows?.(rows, ownerId);
    return rows.map((row) => toCompactResult(row, this.context.linkTag, readAt));
  }

  /** Stores the step's rows, deletes the stored ones that it no longer has, and only then records its range. */
  async #saveStep(step: Step, readAt: number, evictionCount: number, options: ScanOptions) {
    const { store, results, coverage, linkTag } = this.context;
    const fetched = this.toCompactResults(step.matches, readAt);
    const newRows = new Set(step.rows);
    options.onResults?.(fetched.filter((_result, index) => newRows.has(step.matches[index] as Row)));
    results.save(fetched);
    if (step.span.from === step.span.to) return;

    const isNewestPage = step.span.to === MAX_INSTANT;
    if (isNewestPage && step.span.from === ALL_TIME.from) coverage.saveSample(this.scopeId, undefined);
    else if (isNewestPage && !step.isLast) this.#saveNewestPage(step, fetched);
    else this.#sample = addToSample(this.sample ?? EMPTY_SAMPLE, step, linkTag);

    for (let rest: Span | undefined = step.span; rest;) {
      await yieldToEventLoop();
      const slice = results.listSlice(rest, { readBefore: readAt });
      results.delete(slice.results.filter(this.#isInScope));
      rest = slice.rest;
    }
    store.write(() => {
      if (!options.isUnrecorded && results.evictionCount === evictionCount)
        coverage.saveRange(this.scopeId, { ...step.span, readAt });
    });
  }

  /**
   * Samples the scope, and opens a cursor if ids follow time. A scope that fits one page gets neither, since reading
   * it again costs less than a sync.
   */
  #saveNewestPage(step: Step, page: readonly CompactResult[]) {
    const startedAt = this.#startedAt;
    const { coverage, linkTag } = this.context;
    this.#hasReadNewestPage = true;
    const idsFollowTime = doIdsFollowTime(step.matches);
    this.#sample = { ...addToSample(this.#sample ?? EMPTY_SAMPLE, step, linkTag), idsFollowTime };
    coverage.saveSample(this.scopeId, this.#sample);
    if (this.cursor || !idsFollowTime) return;
    const cursor = {
      scopeId: this.scopeId,
      startedAt,
      syncedAt: startedAt,
      marks: new MarkCollector(startedAt).createMarks(page),
    };
    coverage.saveCursor(cursor);
    this.cursor = cursor;
  }
}
