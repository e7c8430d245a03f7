import type { SimulatedCase, SimulatedMetric } from '../records.ts';

export interface MetricTotal {
  name: string;
  scores: number[];
  passed: number;
  failed: number;
  errored: number;
}

/** Skipped and flaky results are dropped; an errored one neither passes nor fails. */
export function computeMetricTotals(testCases: SimulatedCase[]): MetricTotal[] {
  const totals = new Map<string, MetricTotal>();
  for (const { name, score, success, error } of testCases.flatMap(({ metrics }) =>
    metrics.filter(isCounted),
  )) {
    const total = totals.get(name) ?? { name, scores: [], passed: 0, failed: 0, errored: 0 };
    totals.set(name, total);

    if (error) {
      total.errored++;
      continue;
    }
    if (score !== null) total.scores.push(score);
    if (success !== null) total[success ? 'passed' : 'failed']++;
  }
  return [...totals.values()];
}

function isCounted({ skipped, flaky }: SimulatedMetric): boolean {
  return !skipped && !flaky;
}
