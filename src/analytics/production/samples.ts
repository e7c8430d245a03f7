/** Converts cells to samples of one measure, scaled to [0, 1] with 1 as the best value. */
import { getScoreRange } from '../effect-size.ts';
import { sumBy, type Labels, type Moments, type TrafficCell } from './traffic.ts';

export type Measure = 'passRate' | 'score';

export interface Sample extends Readonly<Moments> {
  readonly timeMs: number;
  readonly labels: Labels;
}

export const toVerdictSamples = (cells: readonly TrafficCell[]): Sample[] =>
  cells
    .filter(({ pass }) => pass !== null)
    .map(({ timeMs, labels, count, pass }) => {
      const sum = pass ? count : 0;
      return { timeMs, labels, count, sum, squareSum: sum };
    });

type ScoredCell = TrafficCell & { readonly scores: NonNullable<TrafficCell['scores']> };

/** Evaluators do not share a scale, so this selects the one with the most scores at or after `startMs`. */
export function selectScoredCells(cells: readonly TrafficCell[], startMs: number): ScoredCell[] {
  const scored = cells.filter((cell): cell is ScoredCell => cell.scores !== null);
  const countCurrent = (group: ScoredCell[]) =>
    sumBy(group, ({ timeMs, scores }) => (timeMs >= startMs ? scores.count : 0));
  const groups = [...Map.groupBy(scored, ({ evaluatorId }) => evaluatorId).values()];
  return groups.sort((a, b) => countCurrent(b) - countCurrent(a))[0] ?? [];
}

/** Lower is better if failures score higher than passes. Without both verdicts, Patronus's convention applies. */
function isLowerBetter(cells: readonly ScoredCell[]): boolean {
  const computeMean = (verdict: boolean) =>
    sumBy(cells, ({ pass, scores }) => (pass === verdict ? scores.sum : 0)) /
    sumBy(cells, ({ pass, scores }) => (pass === verdict ? scores.count : 0));
  return computeMean(false) > computeMean(true);
}

export function toScoreSamples(cells: readonly ScoredCell[]): Sample[] {
  const min = cells.reduce((lowest, { scores }) => Math.min(lowest, scores.min), Infinity);
  const max = cells.reduce((highest, { scores }) => Math.max(highest, scores.max), -Infinity);
  const [low, high] = getScoreRange(min, max);
  const [worst, best] = isLowerBetter(cells) ? [high, low] : [low, high];
  const scale = best - worst;
  return cells.map(({ timeMs, labels, scores: { count, sum, squareSum } }) => ({
    timeMs,
    labels,
    count,
    sum: (sum - count * worst) / scale,
    squareSum: (squareSum - 2 * worst * sum + count * worst ** 2) / scale ** 2,
  }));
}
