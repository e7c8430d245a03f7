/** Epoch milliseconds, with `fromMs` inclusive and `toMs` exclusive. An open end is `Infinity`. */
export interface TimeRange {
  readonly fromMs: number;
  readonly toMs: number;
}

export const ALL_HISTORY: TimeRange = { fromMs: 0, toMs: Infinity };

export const isInRange = (timeMs: number, { fromMs, toMs }: TimeRange) => fromMs <= timeMs && timeMs < toMs;

export const isOverlapping = (a: TimeRange, b: TimeRange) => a.fromMs < b.toMs && b.fromMs < a.toMs;

/** Returns the union of `ranges`, oldest first, with gaps of at most `maxGapMs` filled. */
export function mergeRanges(ranges: readonly TimeRange[], maxGapMs: number): TimeRange[] {
  const merged: { fromMs: number; toMs: number }[] = [];
  for (const { fromMs, toMs } of ranges.toSorted((a, b) => a.fromMs - b.fromMs)) {
    const previous = merged.at(-1);
    if (previous && fromMs - previous.toMs <= maxGapMs) previous.toMs = Math.max(previous.toMs, toMs);
    else merged.push({ fromMs, toMs });
  }
  return merged;
}

/** Returns the parts of `range` that are in none of `covered`. */
export const subtractRanges = (range: TimeRange, covered: readonly TimeRange[]): TimeRange[] =>
  covered
    .reduce(
      (parts, { fromMs, toMs }) =>
        parts
          .flatMap((part) => [
            { fromMs: part.fromMs, toMs: Math.min(part.toMs, fromMs) },
            { fromMs: Math.max(part.fromMs, toMs), toMs: part.toMs },
          ])
          .filter((part) => part.fromMs < part.toMs),
      [range],
    )
    .filter((part) => part.fromMs < part.toMs);
