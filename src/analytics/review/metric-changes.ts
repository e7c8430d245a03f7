import { compareText } from '../../text-order.ts';
import type { Metric } from '../metrics.ts';
import { PairMap } from '../pair-map.ts';
import type { BothSides } from './pairing.ts';
import type { MetricRenamer } from './renames.ts';

export interface MetricChange {
  baseline?: Metric;
  candidate?: Metric;
}

/** Pairs each metric of the baseline with the same one in the candidate. Confident's come first, then by name. */
export function listMetricChanges(sides: BothSides<Metric>, renameMetric: MetricRenamer): MetricChange[] {
  const groups = new PairMap((vendor: string, name: string) => ({
    vendor,
    name,
    baseline: [] as Metric[],
    candidate: [] as Metric[],
  }));
  for (const side of ['baseline', 'candidate'] as const) {
    for (const metric of sides[side])
      groups.getOrCreate(metric.vendor, renameMetric(metric))[side].push(metric);
  }
  return groups
    .values()
    .toSorted((a, b) => compareText(a.vendor, b.vendor) || compareText(a.name, b.name))
    .flatMap(pairEvaluators);
}

/** A criterion with one evaluator on each side is one change, even if the evaluator was updated. */
function pairEvaluators({ baseline, candidate }: BothSides<Metric>): MetricChange[] {
  if (baseline.length <= 1 && candidate.length <= 1)
    return [{ baseline: baseline[0], candidate: candidate[0] }];
  const evaluatorIds = new Set([...baseline, ...candidate].map(({ evaluatorId }) => evaluatorId));
  return [...evaluatorIds].sort(compareText).map((id) => ({
    baseline: baseline.find(({ evaluatorId }) => evaluatorId === id),
    candidate: candidate.find(({ evaluatorId }) => evaluatorId === id),
  }));
}
