import { GatewayError } from '../errors.ts';
import { DAY_MS } from '../instant.ts';
import { ALL_TIME, windowOf, type PathResults, type Window } from '../vendors/confident/client.ts';
import type { TimeRange } from './time-range.ts';

/** The planned size of one window, in test cases: about 10 MB. */
export const MAX_WINDOW_TEST_CASES = 40_000;
/** The factor by which consecutive windows grow, so that four calls reach from a day to over a year. */
export const WINDOW_GROWTH = 8;
/** A longer window extends to the start of history. */
export const MAX_WINDOW_MS = 1_500 * DAY_MS;
const MIN_WINDOW_MS = 1_000;

export interface ReportKey {
  readonly journeyId: string;
  readonly window?: Window;
}

/** Confident's path results for one journey and window. */
export interface Report extends ReportKey, PathResults {
  readonly requestedAt: number;
  readonly fetchedAt: number;
}

export interface ReportSource {
  readonly loadedReports: readonly Report[];
  list(): Promise<{ id: string }[]>;
  /** Returns a report that was requested at `sinceMs` or later. The request retains it. */
  loadReport(key: ReportKey, sinceMs?: number): Promise<Report>;
  /** Returns a report that the request does not retain. */
  readReport(key: ReportKey): Promise<Report>;
}

type ReadWindow = (window: Window | undefined) => Promise<Report>;

const OPEN_END_MS = Date.parse(ALL_TIME.end);

export const floorToDay = (timeMs: number) => Math.floor(timeMs / DAY_MS) * DAY_MS;

const toWindow = ({ fromMs, toMs }: TimeRange) =>
  fromMs <= 0 && toMs >= OPEN_END_MS
    ? undefined
    : windowOf(Math.max(fromMs, 0), toMs < OPEN_END_MS ? toMs : undefined);

/** A limit on the request, unlike one on a response, has no `vendor`, and smaller windows would not avoid it. */
export const isResponseTooLarge = (error: unknown) =>
  error instanceof GatewayError && error.code === 'LIMIT_EXCEEDED' && error.extensions.vendor !== undefined;

/**
 * Reads `range`, and bisects any window whose response is too large. The older half is read first, so a test
 * case that is updated in between appears twice and is not lost.
 */
export async function* readRange(
  range: TimeRange,
  readWindow: ReadWindow,
): AsyncGenerator<{ range: TimeRange; report: Report }, void, void> {
  const endMs = Math.min(range.toMs, Date.now());
  const report = await readWindow(toWindow(range)).catch((error: unknown) => {
    if (!isResponseTooLarge(error) || endMs - range.fromMs <= MIN_WINDOW_MS) throw error;
  });
  if (report) {
    yield { range, report };
    return;
  }
  const middleMs = endMs - Math.floor(Math.min(endMs - range.fromMs, MAX_WINDOW_MS) / 2);
  yield* readRange({ fromMs: range.fromMs, toMs: middleMs }, readWindow);
  yield* readRange({ fromMs: middleMs, toMs: range.toMs }, readWindow);
}

/** Reads from now back to `oldestMs`, in windows that grow up to `MAX_WINDOW_TEST_CASES`. */
export async function* scanBackwards(oldestMs: number, readWindow: ReadWindow): AsyncGenerator<Report, void> {
  // Whole days let requests share responses.
  let originMs = floorToDay(Date.now());
  for (let toMs = Infinity, lengthMs = 2 * DAY_MS; toMs > oldestMs;) {
    const fromMs = lengthMs > MAX_WINDOW_MS ? oldestMs : Math.max(originMs - lengthMs, oldestMs);
    let testCaseCount = 0;
    for await (const { report } of readRange({ fromMs, toMs }, readWindow)) {
      testCaseCount += report.testCases.length;
      yield report;
    }
    lengthMs = Math.ceil(lengthMs * Math.min(WINDOW_GROWTH, MAX_WINDOW_TEST_CASES / testCaseCount));
    originMs = toMs = fromMs;
  }
}
