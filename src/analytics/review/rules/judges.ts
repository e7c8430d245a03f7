import { compareText } from '../../../text-order.ts';
import { listMetrics, listResults, type Evidence, type MetricEvidence } from '../evidence.ts';
import { formatMetric, quoteName, type Observation } from '../finding.ts';
import type { BothSides } from '../pairing.ts';
import type { Timeline } from '../timeline.ts';

export const formatJudge = ({ judge, revision }: Pick<MetricEvidence, 'judge' | 'revision'>) =>
  [judge, revision !== undefined && `revision ${revision}`].filter(Boolean).join(', ');

const SETTING_FORMATTERS = {
  evaluator: formatJudge,
  threshold: ({ threshold }: MetricEvidence) => String(threshold ?? ''),
};

/** Returns the evaluators and thresholds that both sides report, with different sets of values. */
export function listJudgeChanges(sides: BothSides<Evidence>) {
  return listMetrics(sides.candidate).flatMap((metric) =>
    Object.entries(SETTING_FORMATTERS).flatMap(([setting, format]) => {
      const [baseline = [], candidate = []] = [sides.baseline, sides.candidate].map((testCases) =>
        [...new Set(listResults(testCases, metric).map(format))].filter(Boolean).sort(compareText),
      );
      const isChanged =
        baseline.length > 0 && candidate.length > 0 && baseline.join('\n') !== candidate.join('\n');
      return isChanged ? [{ metric, setting, baseline, candidate }] : [];
    }),
  );
}

export function observeJudgeChanges(sides: BothSides<Evidence>, { thresholds }: Timeline): Observation[] {
  const changes = listJudgeChanges(sides);
  return listMetrics(sides.candidate).flatMap((metric): Observation[] => {
    const clauses = changes
      .filter((change) => change.metric.vendor === metric.vendor && change.metric.name === metric.name)
      .map(({ setting, baseline, candidate }) => {
        const format = (values: string[]) =>
          (setting === 'evaluator' ? values.map(quoteName) : values).join(' and ');
        return `changed its ${setting} from ${format(baseline)} to ${format(candidate)}`;
      });
    const common = metric.vendor === 'CONFIDENT' ? thresholds.get(metric.name) : undefined;
    if (common && common.threshold !== common.thresholdsByAge[0]) {
      clauses.push(`is compared at its earlier threshold of ${common.threshold}`);
    }
    if (clauses.length === 0) return [];
    const describe = () => `${formatMetric(metric)} ${clauses.join(', and ')}`;
    return [{ kind: 'JUDGE_CHANGED', vendor: metric.vendor, metric, isInformational: true, describe }];
  });
}
