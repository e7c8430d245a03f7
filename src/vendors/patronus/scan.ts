/**
 * Reads every match in a list of time spans, several pages at a time.
 *
 * Pagination is serial, since each page starts where the previous one ended. Disjoint spans are independent, so a
 * scan has a list of unread spans, and each round reads one page of each. While many pages remain, it splits the
 * longest spans to raise the concurrency.
 *
 * A page completes a span. Only the rows of that span that were still unread are emitted, and the span is then
 * removed from the list. Each match is thus emitted exactly once, and the scan is complete when the list is empty.
 *
 * An instant that many results share takes many pages but is one step, since time cannot divide it. Its span is
 * removed at the first page. Its rows are emitted as they arrive, all but the last in steps with an empty span.
 */
import type { Instant } from '../../instant.ts';
import { BYTES_PER_MB } from '../../limits.ts';
import { paginate, createDeduplicator } from './paging.ts';
import type { Direction, Search, SearchPage } from './search.ts';
import {
  ALL_TIME,
  MIN_INSTANT,
  MAX_INSTANT,
  sumSpanLengths,
  restrictToSpan,
  subtractSpan,
  type Span,
} from './span.ts';
import type { Row } from './wire.ts';

/** The maximum number of pages in flight, and the maximum bytes if pages are large. */
export const MAX_CONCURRENCY = 12;
const MAX_BYTES_IN_FLIGHT = 24 * BYTES_PER_MB;

/** Each span ends in a partial page, so a split wastes half a call. This limits the waste to a sixth. */
const PAGES_PER_SPLIT = 3;

/** An off-centre split keeps the split points from all aligning with nightly runs, or all missing them. */
const SPLIT_AT_PERCENT = 45n;

const EMPTY_SPAN: Span = { from: MAX_INSTANT, to: MAX_INSTANT };

/** What one step of a scan read, which is usually one page. */
export interface Step {
  readonly span: Span;
  /** Every match in the span, including any that an earlier step emitted. */
  readonly matches: readonly Row[];
  /** Those that no earlier step emitted. */
  readonly rows: readonly Row[];
  /** Whether it reached the end of the span that it was reading. */
  readonly isLast?: boolean;
  readonly pages: number;
  readonly bytes: number;
  /** The nanoseconds that it covered. An open end counts only as far as the furthest row. */
  readonly duration: number;
}

const sumTotals = (steps: readonly Totals[]): Totals => ({
  pages: steps.reduce((sum, { pages }) => sum + pages, 0),
  bytes: steps.reduce((sum, { bytes }) => sum + bytes, 0),
  duration: steps.reduce((sum, { duration }) => sum + duration, 0),
});
type Totals = Pick<Step, 'pages' | 'bytes' | 'duration'>;

/** Estimates the number of pages in `spans`, from the row density of the pages already read. */
export const estimatePageCount = (spans: readonly Span[], { pages, duration }: Totals) =>
  spans.length === 0 ? 0 : duration > 0 ? (sumSpanLengths(spans) * pages) / duration : Infinity;

export class Scan {
  /** Oldest first. */
  unread: readonly Span[];
  totals = sumTotals([]);
  readonly #searchPage: SearchPage;
  readonly #search: Search;
  readonly #onStep: (step: Step) => void;
  readonly #deduplicate = createDeduplicator();
  #lastRound = sumTotals([]);
  #splits = 0;

  constructor(searchPage: SearchPage, search: Search, spans: readonly Span[], onStep: (step: Step) => void) {
    this.#searchPage = searchPage;
    this.#search = search;
    this.unread = spans;
    this.#onStep = onStep;
  }

  get isDone(): boolean {
    return this.unread.length === 0;
  }

  /** Reads up to `concurrency` pages. 2 reads a lone span from both ends, and more allows splitting. */
  async advance(concurrency: number): Promise<void> {
    const { pages, bytes } = this.#lastRound;
    const maxConcurrency = Math.min(
      MAX_CONCURRENCY,
      Math.ceil((MAX_BYTES_IN_FLIGHT * pages) / bytes) || MAX_CONCURRENCY,
    );
    if (concurrency > 2) this.#split(Math.min(concurrency, maxConcurrency));
    const spans = this.unread.slice(-Math.max(1, Math.min(concurrency, maxConcurrency)));
    const fromBothEnds =
      concurrency > 1 && spans.length === 1 && estimatePageCount(spans, this.#lastRound) > 1;
    const reads = spans.flatMap((span) => {
      const directions: Direction[] = fromBothEnds ? [-1, 1] : [span.to === MAX_INSTANT ? -1 : 1];
      return directions.map((direction) => this.#read(span, direction));
    });
    this.#lastRound = sumTotals(await Promise.all(reads));
    this.totals = sumTotals([this.totals, this.#lastRound]);
  }

  #split(concurrency: number) {
    if (sumSpanLengths(this.unread) === Infinity || this.#lastRound.duration === 0) return;
    const allowed = (this.totals.pages + estimatePageCount(this.unread, this.totals)) / PAGES_PER_SPLIT;
    while (this.unread.length < concurrency && this.#splits + 1 <= allowed) {
      const longest = this.unread.reduce((a, b) => (b.to - b.from > a.to - a.from ? b : a));
      if (estimatePageCount([longest], this.#lastRound) < 2) return;
      const { from, to } = longest;
      const splitAt = from + ((to - from) * SPLIT_AT_PERCENT) / 100n;
      this.unread = this.unread.flatMap((span) =>
        span === longest
          ? [
              { from, to: splitAt },
              { from: splitAt, to },
            ]
          : span,
      );
      this.#splits++;
    }
  }

  /** Pages from one end of a span until time has made progress. */
  async #read(unread: Span, direction: Direction): Promise<Totals> {
    // The oldest page is requested without bounds, so that every scan shares it in the cache.
    let span = unread.from === MIN_INSTANT && direction === 1 ? ALL_TIME : unread;
    let [pages, bytes] = [0, 0];
    const searchAndCount: SearchPage = async (query) => {
      const page = await this.#searchPage(query);
      pages++;
      bytes += page.bytes;
      return page;
    };

    let matches: readonly Row[] = [];
    let isComplete = false;
    let unreadBefore: readonly Span[] | undefined;
    const isUnread = ({ created_at: time }: Row) =>
      !time || unreadBefore?.some(({ from, to }) => from <= time.instant && time.instant < to);
    const emitStep = (step: Omit<Step, 'rows'>) =>
      this.#onStep({ ...step, rows: this.#deduplicate(step.matches.filter(isUnread)) });

    const chunks = paginate(searchAndCount, restrictToSpan(this.#search, span), direction);
    for await (const { rows, reached, willReach, isLast } of chunks) {
      if (!unreadBefore) {
        span = truncateSpan(span, reached ?? willReach, direction);
        unreadBefore = this.unread;
        this.unread = subtractSpan(this.unread, span);
      }
      if (rows.length > 0 && matches.length > 0) emitStep({ span: EMPTY_SPAN, matches, ...sumTotals([]) });
      if (rows.length > 0) matches = rows;
      isComplete = isLast === true;
      if (reached !== undefined || isLast) break;
    }
    const totals = { pages, bytes, duration: computeDuration(span, matches) };
    emitStep({ span, matches, isLast: isComplete, ...totals });
    return totals;
  }
}

/** The part of a span that comes before `reached`, in the direction of reading. */
function truncateSpan(span: Span, reached: Instant | undefined, direction: Direction): Span {
  if (reached === undefined) return span;
  const rest = direction === 1 ? { from: reached, to: MAX_INSTANT } : { from: MIN_INSTANT, to: reached + 1n };
  return subtractSpan([span], rest)[0] ?? span;
}

function computeDuration({ from, to }: Span, rows: readonly Row[]): number {
  if (from !== MIN_INSTANT && to !== MAX_INSTANT) return Number(to - from);
  const times = rows.flatMap((row) => (row.created_at ? Number(row.created_at.instant) : []));
  if (times.length === 0) return 0;
  const start = from === MIN_INSTANT ? times.reduce((a, b) => Math.min(a, b)) : Number(from);
  return (to === MAX_INSTANT ? times.reduce((a, b) => Math.max(a, b)) : Number(to)) - start;
}

/** Emits every match of `search` to `onStep` once, and retains none. The first step is the newest page. */
export async function scanAll(searchPage: SearchPage, search: Search, onStep: (step: Step) => void) {
  const scan = new Scan(searchPage, search, [ALL_TIME], onStep);
  // Most searches end within two pages, which also show how much time the rest must cover.
  while (!scan.isDone) await scan.advance(scan.totals.pages < 2 ? 1 : MAX_CONCURRENCY);
}
