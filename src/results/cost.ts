/**
 * The one cost rule: a read costs its vendor calls, plus one call for every `BYTES_PER_CALL`. It selects between a
 * range scan and a lookup for each test case, which changes what an answer costs but never what it is.
 */
import type { Instant } from '../instant.ts';
import type { Step } from '../vendors/patronus/scan.ts';
import { MAX_PAGE_SIZE } from '../vendors/patronus/search.ts';
import { MIN_INSTANT, type Span } from '../vendors/patronus/span.ts';
import { getTag } from '../vendors/patronus/wire.ts';
import { toInstant } from './compact-result.ts';

/** At this rate a typical page, 1,000 results in 2 MB, costs as much as nine lookups. */
const BYTES_PER_CALL = 250_000;
const TYPICAL_ROW_BYTES = 2_000;

/** Totals over the pages read so far. */
export interface Sample {
  readonly rowCount: number;
  readonly linkedRowCount: number;
  readonly testCaseCount: number;
  readonly bytes: number;
  readonly durationNs: number;
  /** As observed on the scope's newest page. */
  readonly idsFollowTime: boolean;
}

export const EMPTY_SAMPLE: Sample = {
  rowCount: 0,
  linkedRowCount: 0,
  testCaseCount: 0,
  bytes: 0,
  durationNs: 0,
  idsFollowTime: false,
};

export function addToSample(sample: Sample, { matches, bytes, duration }: Step, linkTag: string): Sample {
  const testCaseIds = matches.flatMap((row) => getTag(row, linkTag) ?? []);
  return {
    rowCount: sample.rowCount + matches.length,
    linkedRowCount: sample.linkedRowCount + testCaseIds.length,
    testCaseCount: sample.testCaseCount + new Set(testCaseIds).size,
    bytes: sample.bytes + bytes,
    durationNs: sample.durationNs + duration,
    idsFollowTime: sample.idsFollowTime,
  };
}

/** A run in Confident's list, of any journey. */
export interface ListedRun {
  readonly startedAt: Instant;
  readonly testCaseCount: number;
}

/**
 * Linked results arrive in bursts, so a page's density says little about them. They are estimated from the test
 * cases of the `runs` that start in a span, and only other traffic is taken to be uniform.
 */
export class CostModel {
  readonly #runs: readonly ListedRun[];
  readonly #rowsPerTestCase: number;
  readonly #uniformRowsPerNs: number;
  readonly #bytesCostPerRow: number;

  constructor(
    { rowCount, linkedRowCount, testCaseCount, bytes, durationNs }: Sample,
    runs: readonly ListedRun[],
  ) {
    this.#runs = runs;
    this.#rowsPerTestCase = linkedRowCount / testCaseCount || 1;
    this.#uniformRowsPerNs =
      (runs.length > 0 ? rowCount - linkedRowCount : rowCount) / Math.max(durationNs, 1);
    this.#bytesCostPerRow = (rowCount > 0 ? bytes / rowCount : TYPICAL_ROW_BYTES) / BYTES_PER_CALL;
  }

  get costPerScannedRow(): number {
    return 1 / MAX_PAGE_SIZE + this.#bytesCostPerRow;
  }

  getLookupCost(testCaseCount: number): number {
    return testCaseCount * (1 + this.#rowsPerTestCase * this.#bytesCostPerRow);
  }

  estimateRows({ from, to }: Span): number {
    if (from === MIN_INSTANT) return Infinity;
    const durationNs = Math.min(Number(to), Number(toInstant(Date.now()))) - Number(from);
    let testCaseCount = 0;
    for (const run of this.#runs)
      if (from <= run.startedAt && run.startedAt < to) testCaseCount += run.testCaseCount;
    return Math.max(durationNs, 0) * this.#uniformRowsPerNs + testCaseCount * this.#rowsPerTestCase;
  }

  /** Each span ends in a part-filled page, which costs one more call. */
  getScanCost(spans: readonly Span[]): number {
    return spans.reduce((cost, span) => cost + 1 + this.estimateRows(span) * this.costPerScannedRow, 0);
  }
}

/** What reading `step` did cost. */
export const getStepCost = ({ pages, bytes }: Step) => pages + bytes / BYTES_PER_CALL;
