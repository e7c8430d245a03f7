import type { VerdictCounts } from '../pass-rate.ts';

/**
 * The segments of a result, as a map from `model`, `revision` or `tag:KEY` to its value.
 * Equal maps must be one object, because they are compared by identity.
 */
export type Labels = ReadonlyMap<string, string>;

export const MODEL_KEY = 'model';
export const REVISION_KEY = 'revision';
export const TAG_PREFIX = 'tag:';

/** A tag with more distinct values than this identifies a user or a session, not a segment. */
export const MAX_TAG_VALUES = 50;

export interface Segment {
  readonly key: string;
  readonly value: string;
}

/** Aggregates results that share all of `labels`, `evaluatorId`, `pass`, a clock hour and an hour of the window. */
export interface TrafficCell {
  /** The timestamp of any one of the results. */
  readonly timeMs: number;
  readonly labels: Labels;
  readonly evaluatorId: string | null;
  readonly pass: boolean | null;
  readonly count: number;
  /** Null when none of the results has a score. */
  readonly scores: (Moments & { readonly min: number; readonly max: number }) | null;
}

export interface Moments {
  count: number;
  sum: number;
  squareSum: number;
}

/** The production results of one app and criterion within a review's window. */
export interface CriterionTraffic {
  readonly app: string | null;
  readonly criteria: string;
  readonly cells: readonly TrafficCell[];
}

export interface TrafficTotals extends VerdictCounts {
  count: number;
  /** Null when there is no score, or when the scores come from several evaluators, whose scales differ. */
  averageScore: number | null;
}

export const isInSegment = (labels: Labels, segment?: Segment) =>
  !segment || labels.get(segment.key) === segment.value;

export function sumCells(cells: readonly TrafficCell[]): TrafficTotals {
  const totals = { count: 0, passed: 0, failed: 0 };
  const evaluatorIds = new Set<string | null>();
  let [scoreCount, scoreSum] = [0, 0];
  for (const { count, pass, scores, evaluatorId } of cells) {
    totals.count += count;
    if (pass !== null) totals[pass ? 'passed' : 'failed'] += count;
    if (!scores) continue;
    evaluatorIds.add(evaluatorId);
    scoreCount += scores.count;
    scoreSum += scores.sum;
  }
  return { ...totals, averageScore: evaluatorIds.size === 1 ? scoreSum / scoreCount : null };
}

export function sumBy<Item>(items: Iterable<Item>, getValue: (item: Item) => number): number {
  let sum = 0;
  for (const item of items) sum += getValue(item);
  return sum;
}
