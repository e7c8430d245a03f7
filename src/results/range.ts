import { yieldToEventLoop } from '../event-loop.ts';
import { subtractSpan, type Span } from '../vendors/patronus/span.ts';
import type { CompactResult } from './compact-result.ts';
import type { ScanOptions, ScopeReader } from './reader.ts';
import type { SpanQuery } from './store/result-table.ts';

export interface RangeOptions extends SpanQuery, Pick<ScanOptions, 'isUnrecorded'> {
  /** Fetches all of the span, whatever the store holds. */
  readonly ignoresStored?: boolean;
}

/**
 * Passes every result of the reader's scope in `span` to `onResults` once, with some of other scopes, in no particular
 * order. Fetched pages are passed on as they arrive, so the span may be larger than the store.
 */
export function streamRange(
  reader: ScopeReader,
  span: Span,
  onResults: (results: readonly CompactResult[]) => void,
  options: RangeOptions,
): Promise<number> {
  const { store, results, signal } = reader.context;
  const findGaps = (spans: readonly Span[]) =>
    options.ignoresStored ? [...spans] : reader.findGaps(spans, true);

  async function skipStored(unread: readonly Span[]): Promise<Span[]> {
    const { evictionCount } = results;
    const readSlice = (rest: Span) =>
      store.read(() =>
        results.evictionCount === evictionCount ? results.listSlice(rest, options) : undefined,
      );
    const gaps = findGaps(unread);
    for (const stored of gaps.reduce(subtractSpan, [...unread])) {
      for (let rest: Span | undefined = stored; rest;) {
        signal.throwIfAborted();
        const slice = readSlice(rest);
        if (slice) onResults(slice.results);
        else gaps.push(rest);
        rest = slice?.rest;
        await yieldToEventLoop();
      }
    }
    return gaps.sort((a, b) => (a.from < b.from ? -1 : 1));
  }

  return reader.scan([span], { findGaps, skipStored, onResults, isUnrecorded: options.isUnrecorded });
}
