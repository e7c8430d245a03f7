import DataLoader from 'dataloader';
import { compareText } from '../text-order.ts';
import { yieldToEventLoop } from '../event-loop.ts';
import type { Window } from '../vendors/confident/client.ts';
import { TEST_CASES } from '../vendors/confident/uses.ts';
import type { TestCase } from '../vendors/confident/wire.ts';
import { countTestCases, type RunList } from './run-list.ts';
import type { RunSource } from './run-repository.ts';
import { ALL_HISTORY, isOverlapping, mergeRanges, subtractRanges, type TimeRange } from './time-range.ts';
import { readRange, scanBackwards, type Report } from './windows.ts';

/** The number of test cases that cost as much to transfer as one more call. */
export const TEST_CASES_PER_CALL = 1_000;
/** The approximate heap size of a test case from the store. */
const BYTES_PER_STORED_TEST_CASE = 200;

/** One journey's part of a run. */
export interface RunData {
  readonly id: string;
  /** Ordered by id. */
  readonly testCases: readonly TestCase[];
  /** The responses that contain its test cases, or would contain a new one. */
  readonly reports: readonly Report[];
}

/** The test cases whose last update was in the range at `readAt`. */
interface Segment extends TimeRange {
  readonly readAt: number;
  readonly byRunId: ReadonlyMap<string, readonly TestCase[]>;
  readonly report?: Report;
}

export const groupByRunId = (testCases: readonly TestCase[]) =>
  Map.groupBy(testCases, ({ testRunId }) => testRunId);

/**
 * The time ranges of one journey that a request has read, and their test cases. With `parent`, it is for evidence,
 * and reuses the ranges of `parent` and of the store.
 */
export class Coverage {
  readonly parent: Coverage | undefined;
  readonly #journeyId: string;
  readonly #source: RunSource;
  readonly #list: RunList;
  readonly #segments: Segment[] = [];
  readonly #reads: (TimeRange & { done?: Promise<void> })[] = [];
  readonly #unstored: Required<Segment>[] = [];
  /** The test cases of this journey, and of all journeys, in the listed runs of the ranges read. */
  readonly #observed = { own: 0, all: 0 };
  /** Ranges that are requested in one tick share their windows. */
  readonly #batch = new DataLoader(
    (batch: readonly (readonly TimeRange[])[]) => this.#startReads(batch.flat()).then(() => batch),
    { cache: false },
  );

  constructor(journeyId: string, source: RunSource, parent?: Coverage) {
    this.parent = parent;
    this.#journeyId = journeyId;
    this.#source = source;
    this.#list = source.testRuns.list;
  }

  /** Estimates the journey's test cases per millisecond, from the run list and the ranges read so far. */
  async estimateRate(): Promise<number> {
    const { own, all } = this.#observed;
    if (all === 0 && this.parent) return this.parent.estimateRate();
    return (await this.#list.getActivity()).testCasesPerMs * (all > 0 ? own / all : 1);
  }

  /** Estimates how many test cases updated since `fromMs` have not been read. */
  async estimateMissingSince(fromMs: number): Promise<number> {
    const missing = this.#findMissing({ fromMs, toMs: (await this.#list.getActivity()).newestMs });
    return (await this.estimateRate()) * missing.reduce((sum, range) => sum + range.toMs - range.fromMs, 0);
  }

  isCoveredSince(fromMs: number): boolean {
    return this.#findMissing({ fromMs, toMs: Infinity }).length === 0;
  }

  /** Reads the parts of `ranges` that have not been read. */
  async cover(ranges: readonly TimeRange[]): Promise<void> {
    if (ranges.some((range) => this.#findMissing(range).length > 0)) await this.#batch.load(ranges);
    const reads = this.#listReads().filter((read) => ranges.some((range) => isOverlapping(read, range)));
    await Promise.all(reads.flatMap(({ done }) => done ?? []));
    if (this.parent) await this.#storeSegments(this.parent);
  }

  /** Reads back to `fromMs`, retaining only the test cases of `runIds`. Yields the size of each window. */
  async *scanForRuns(runIds: ReadonlySet<string>, fromMs: number): AsyncGenerator<number> {
    const readWindow = (window?: Window) =>
      this.#source.journeys.readReport({ journeyId: this.#journeyId, window });
    for await (const { testCases, requestedAt } of scanBackwards(fromMs, readWindow)) {
      const byRunId = groupByRunId(testCases.filter(({ testRunId }) => runIds.has(testRunId)));
      this.#segments.push({ fromMs: 0, toMs: 0, readAt: requestedAt, byRunId });
      yield testCases.length;
    }
  }

  /** Reads `range` from Confident, whatever has been read or stored. */
  readRange(range: TimeRange) {
    return readRange(range, (window) =>
      this.#source.journeys.loadReport({ journeyId: this.#journeyId, window }, this.#list.seenAt),
    );
  }

  listRunIds(ranges: readonly TimeRange[]): string[] {
    const segments = this.#listSegments().filter((segment) =>
      ranges.some((range) => isOverlapping(segment, range)),
    );
    return [...new Set(segments.flatMap(({ byRunId }) => [...byRunId.keys()]))];
  }

  /** Returns the run's test cases in the ranges read so far. Of duplicates, the one read last is used. */
  buildRun(id: string): RunData {
    const segments = this.#listSegments()
      .filter(({ byRunId, toMs }) => byRunId.has(id) || toMs === Infinity)
      .sort((a, b) => a.readAt - b.readAt);
    const versions = segments.flatMap(({ byRunId }) => byRunId.get(id) ?? []);
    const testCases = [...new Map(versions.map((testCase) => [testCase.id, testCase])).values()];
    testCases.sort((a, b) => compareText(a.id, b.id));
    return { id, testCases, reports: segments.flatMap(({ report }) => report ?? []) };
  }

  #listSegments() {
    return this.parent ? [...this.parent.#segments, ...this.#segments] : this.#segments;
  }

  #listReads() {
    return this.parent ? [...this.parent.#reads, ...this.#reads] : this.#reads;
  }

  #findMissing(range: TimeRange): TimeRange[] {
    return subtractRanges(range, this.#listReads());
  }

  async #startReads(ranges: readonly TimeRange[]) {
    const { isSmall } = await this.#list.getActivity();
    if (this.parent) await yieldToEventLoop();
    const maxGapMs = TEST_CASES_PER_CALL / (await this.estimateRate());
    for (const range of isSmall ? [ALL_HISTORY] : mergeRanges(ranges, maxGapMs)) {
      if (this.parent) for (const missing of this.#findMissing(range)) this.#addStoredSegments(missing);
      for (const missing of this.#findMissing(range)) {
        const done = this.#readSegments(missing);
        // The callers of `cover` receive a failure, but only after this batch returns.
        void Promise.allSettled([done]);
        this.#reads.push({ ...missing, done });
      }
    }
  }

  async #readSegments(missing: TimeRange) {
    for await (const { range, report } of this.readRange(missing)) {
      const segment = {
        ...range,
        readAt: report.requestedAt,
        byRunId: groupByRunId(report.testCases),
        report,
      };
      this.#addSegment(segment);
      this.#unstored.push(segment);
    }
  }

  #addStoredSegments({ fromMs, toMs }: TimeRange) {
    for (const { testCases, ...window } of this.#source.account.readWindows(this.#journeyId, fromMs, toMs)) {
      this.#source.reservation?.reserve(testCases.length * BYTES_PER_STORED_TEST_CASE, TEST_CASES);
      this.#addSegment({ ...window, byRunId: groupByRunId(testCases) });
      this.#reads.push(window);
    }
  }

  #addSegment(segment: Segment) {
    this.#segments.push(segment);
    const listings = this.#list.listKnown(segment);
    this.#observed.all += countTestCases(listings);
    for (const { id } of listings) this.#observed.own += segment.byRunId.get(id)?.length ?? 0;
  }

  /** A window is complete only up to the start of the newest listed run, the one reading of Confident's clock. */
  async #storeSegments(parent: Coverage) {
    const { newestMs } = await this.#list.getActivity();
    for (const { fromMs, toMs, readAt, report } of parent.#unstored
      .splice(0)
      .concat(this.#unstored.splice(0))) {
      const window = { fromMs, toMs: Math.min(toMs, newestMs), readAt, testCases: report.testCases };
      if (fromMs < newestMs) this.#source.account.writeWindow(this.#journeyId, window);
    }
  }
}
