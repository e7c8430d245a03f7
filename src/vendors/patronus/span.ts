import type { Instant } from '../../instant.ts';
import { startSearchAt } from './paging.ts';
import type { Search } from './search.ts';

/** A span of time that includes `from` and excludes `to`. */
export interface Span {
  readonly from: Instant;
  readonly to: Instant;
}

/** Sentinels for an open bound, outside the range of timestamps that the vendor can send. */
export const MIN_INSTANT = -(10n ** 21n);
export const MAX_INSTANT = 10n ** 21n;
export const ALL_TIME: Span = { from: MIN_INSTANT, to: MAX_INSTANT };

/** The parts of `spans` that lie outside `cut`. */
export const subtractSpan = (spans: readonly Span[], cut: Span): Span[] =>
  spans
    .flatMap(({ from, to }) => [
      { from, to: to < cut.from ? to : cut.from },
      { from: from > cut.to ? from : cut.to, to },
    ])
    .filter(({ from, to }) => from < to);

/** Returns the approximate total length of `spans` in nanoseconds, or Infinity if one has an open bound. */
export const sumSpanLengths = (spans: readonly Span[]) =>
  spans.reduce(
    (sum, { from, to }) => sum + (from === MIN_INSTANT || to === MAX_INSTANT ? Infinity : Number(to - from)),
    0,
  );

export function restrictToSpan(search: Search, { from, to }: Span): Search {
  const bounded = from === MIN_INSTANT ? search : startSearchAt(search, from, 1);
  return to === MAX_INSTANT ? bounded : startSearchAt(bounded, to - 1n, -1);
}
