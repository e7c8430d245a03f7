import { countDecided, computePassRate, countVerdictsBy } from '../../pass-rate.ts';
import { computeStratifiedDifference } from '../../rate-difference.ts';
import { listMetrics, resolveMetrics, type Evidence, type MetricName } from '../evidence.ts';
import { formatCounts, formatExactPercent, formatMetric, type Observation } from '../finding.ts';
import { createMetricGetter, createSharedVerdictGetter, hasVerdicts } from '../measures.ts';
import { countVerdicts, listFailures, type BothSides, type PairedJourney } from '../pairing.ts';
import type { Policy } from '../policy.ts';

/** A journey that never had a metric is skipped. One that lost it is not. */
const resolveInJourney = (name: string, { baseline, candidate }: BothSides<Evidence>) =>
  resolveMetrics(name, listMetrics([...baseline, ...candidate]));

export function observeMinimums(sides: BothSides<Evidence>, { minimums = [] }: Policy): Observation[] {
  // The strictest minimum of a metric is the one to report.
  return minimums
    .toSorted((a, b) => b.passRate - a.passRate)
    .flatMap(({ metric: name, passRate: minimum }) =>
      (name ? resolveInJourney(name, sides) : [undefined]).flatMap((metric) =>
        observeMinimum(sides.candidate, minimum, metric),
      ),
    );
}

function observeMinimum(testCases: readonly Evidence[], minimum: number, metric?: MetricName): Observation[] {
  const getVerdict = metric ? createMetricGetter(metric) : ({ verdict }: Evidence) => verdict;
  const candidate = countVerdictsBy(testCases, getVerdict);
  if ((computePassRate(candidate).rate ?? 0) >= minimum) return [];
  const judge = metric ? formatMetric(metric) : 'Confident';
  const percent = formatExactPercent(minimum);
  return [
    {
      kind: 'BELOW_MINIMUM',
      metric,
      candidate,
      testCases: listFailures(testCases, getVerdict),
      affectedCount: candidate.failed,
      describe: () =>
        countDecided(candidate) > 0
          ? `${judge} passed ${formatCounts(candidate)} test cases, which is below the minimum of ${percent}`
          : `${judge} has no verdict to meet the minimum of ${percent}`,
    },
  ];
}

export function observeCriticalMetrics(sides: BothSides<Evidence>, { critical = [] }: Policy): Observation[] {
  return critical
    .flatMap((name) => resolveInJourney(name, sides))
    .flatMap((metric): Observation[] => {
      const getVerdict = createMetricGetter(metric);
      const { baseline, candidate } = countVerdicts(sides, getVerdict);
      const isLost = countDecided(candidate) === 0 && hasVerdicts(sides.baseline, getVerdict);
      if (candidate.failed === 0 && !isLost) return [];
      const problem = isLost
        ? `has no verdict now, where the baseline has ${countDecided(baseline)}`
        : `failed ${candidate.failed} of ${countDecided(candidate)} test cases`;
      return [
        {
          kind: 'CRITICAL_FAILED',
          metric,
          baseline,
          candidate,
          testCases: listFailures(sides.candidate, getVerdict),
          affectedCount: candidate.failed,
          describe: () => `${formatMetric(metric)} is critical, and ${problem}`,
        },
      ];
    });
}

export function observeMargin(journey: PairedJourney<Evidence>, { margin }: Policy): Observation[] {
  if (margin === undefined || journey.baseline.length === 0) return [];
  const getVerdict = createSharedVerdictGetter([journey.baseline, journey.candidate]);
  const sharedPaths = journey.paths
    .map((path) => countVerdicts(path, getVerdict))
    .filter(({ baseline, candidate }) => countDecided(baseline) > 0 && countDecided(candidate) > 0);
  const maxDecrease = sharedPaths.length > 0 ? -computeStratifiedDifference(sharedPaths).lower : 1;
  if (maxDecrease <= margin) return [];
  const { baseline, candidate } = countVerdicts(journey, getVerdict);
  const toPoints = (ratio: number) => Number((100 * ratio).toFixed(1));
  return [
    {
      kind: 'MARGIN_NOT_MET',
      baseline,
      candidate,
      testCases: listFailures(journey.candidate, getVerdict),
      isAcceptable: true,
      describe: () =>
        `Confident's pass rate went from ${formatCounts(baseline)} to ${formatCounts(candidate)}, which leaves open a fall of ` +
        `${toPoints(maxDecrease)} points where the margin is ${toPoints(margin)}`,
    },
  ];
}
