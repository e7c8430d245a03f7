import { compareNaturally } from '../../../text-order.ts';
import { computeWilsonLowerBound } from '../../interval.ts';
import { countDecided, countVerdictsBy, type VerdictCounts } from '../../pass-rate.ts';
import { listMetrics, type Evidence, type MetricName } from '../evidence.ts';
import { formatMetric, quoteName, type Observation } from '../finding.ts';
import { createMetricGetter, hasVerdicts } from '../measures.ts';
import type { FamilyTest } from '../multiple-testing.ts';
import { countVerdicts, groupByScenario, type Paired, type PairedJourney } from '../pairing.ts';
import { compareSides } from './baseline-decreases.ts';

type Scope = Paired<Evidence>;
type Family = FamilyTest['family'];

const MAX_NAMED_SCENARIOS = 3;

/** Reports the evidence that the candidate lacks. Pass rates omit it, so they can rise as it disappears. */
export function observeGaps(journey: PairedJourney<Evidence>, family: Family): Observation[] {
  const scopes: Scope[] = [...journey.paths, journey];
  const isLost = (metric: MetricName) =>
    hasVerdicts(journey.baseline, createMetricGetter(metric)) &&
    !hasVerdicts(journey.candidate, createMetricGetter(metric));
  return [
    ...scopes.map((scope) => observeMissingVerdicts(scope, family)),
    ...scopes.flatMap(observeMissingTestCases),
    ...listMetrics([...journey.baseline, ...journey.candidate]).map((metric) =>
      isLost(metric)
        ? observeMissingMetric(journey, metric)
        : observeMissingMetricVerdicts(journey, metric, family),
    ),
    ...observeRemovedScenarios(journey),
  ];
}

/** Whether there are too many to be sporadic errors. `failed` counts the test cases that errored or are undecided. */
export function areManyMissing({ passed, failed }: VerdictCounts): boolean {
  return failed >= 4 && computeWilsonLowerBound(failed, passed) > 0.1;
}

export const hasShrunk = (count: number, baselineCount: number) => count < baselineCount / 2;

const formatBaseline = (baseline: VerdictCounts) =>
  countDecided(baseline) > 0
    ? `, against ${baseline.failed} of ${countDecided(baseline)} in the baseline`
    : '';

function observeMissingVerdicts(scope: Scope, family: Family): Observation {
  const comparison = compareSides(scope, ({ verdict }) => verdict !== null, family);
  const { baseline, candidate } = comparison;
  const hasNoVerdict = !scope.path && candidate.passed === 0 && candidate.failed > 0;
  const isCertain = hasNoVerdict || areManyMissing(candidate);
  return {
    kind: 'VERDICTS_MISSING',
    ...comparison,
    isCertain,
    isAcceptable: !isCertain,
    affectedCount: candidate.failed,
    describe: (location) =>
      `${candidate.failed} of ${countDecided(candidate)} test cases errored or are undecided ${location}${formatBaseline(baseline)}`,
  };
}

/** A test case that errored before it was judged is reported once, and not again for each metric. */
const wasEvaluated = ({ verdict, metrics }: Evidence, { vendor, name }: MetricName) =>
  verdict !== null || metrics[vendor].has(name);

function observeMissingMetricVerdicts(journey: Scope, metric: MetricName, family: Family): Observation {
  const getVerdict = createMetricGetter(metric);
  const hasVerdict = (testCase: Evidence) =>
    wasEvaluated(testCase, metric) ? getVerdict(testCase) !== null : null;
  const comparison = compareSides(journey, hasVerdict, family);
  const { baseline, candidate } = comparison;
  // A metric may apply to only some test cases, so an absent result counts only relative to the baseline.
  // An error always counts.
  const errorCount = journey.candidate.filter(
    ({ metrics }) => metrics[metric.vendor].get(metric.name)?.outcome === 'ERRORED',
  ).length;
  const cause = errorCount === candidate.failed ? 'errored' : 'gave no verdict';
  const isCertain = areManyMissing({ passed: candidate.passed, failed: errorCount });
  return {
    kind: 'VERDICTS_MISSING',
    ...comparison,
    metric,
    isCertain,
    isAcceptable: !isCertain,
    affectedCount: Math.max(comparison.affectedCount, errorCount),
    describe: () =>
      `${formatMetric(metric)} ${cause} on ${candidate.failed} of ${countDecided(candidate)} test cases${formatBaseline(baseline)}`,
  };
}

function observeMissingMetric(journey: Scope, metric: MetricName): Observation {
  const baseline = countVerdictsBy(journey.baseline, createMetricGetter(metric));
  const testCases = journey.candidate.filter((testCase) => wasEvaluated(testCase, metric));
  return {
    kind: 'METRIC_MISSING',
    metric,
    baseline,
    candidate: { passed: 0, failed: 0 },
    testCases,
    affectedCount: Math.min(countDecided(baseline), testCases.length),
    isAcceptable: true,
    sinceAge: 0,
    describe: () =>
      `${formatMetric(metric)} has no verdict now, where it passed ${baseline.passed} and failed ${baseline.failed} in the baseline`,
  };
}

const listRemovedScenarios = ({ baseline, candidate }: Scope) =>
  groupByScenario([baseline, candidate]).flatMap(({ name, lists: [before = [], after = []] }) =>
    after.length === 0 ? [{ name, testCases: before }] : [],
  );

function observeMissingTestCases(scope: Scope): Observation[] {
  const [before, after] = [scope.baseline.length, scope.candidate.length];
  if (!hasShrunk(after, before)) return [];
  return [
    {
      kind: 'TEST_CASES_MISSING',
      path: scope.path,
      ...countVerdicts(scope, ({ verdict }) => verdict),
      testCases: scope.candidate,
      removedTestCases: scope.baseline,
      affectedCount: before - after,
      isAcceptable: true,
      sinceAge: 0,
      describe: (location) => `The number of test cases fell from ${before} to ${after} ${location}`,
    },
  ];
}

function observeRemovedScenarios(journey: Scope): Observation[] {
  const removed = listRemovedScenarios(journey);
  const removedTestCases = removed.flatMap(({ testCases }) => testCases);
  // A suite that generates new names for each run has no scenarios to remove.
  if (removed.length === 0 || removedTestCases.length === journey.baseline.length) return [];
  const names = removed
    .map(({ name }) => name)
    .sort(compareNaturally)
    .slice(0, MAX_NAMED_SCENARIOS)
    .map(quoteName);
  const omitted = removed.length > names.length ? ` and ${removed.length - names.length} more` : '';
  const subject =
    removed.length === 1
      ? '1 scenario of the baseline is'
      : `${removed.length} scenarios of the baseline are`;
  return [
    {
      kind: 'SCENARIOS_REMOVED',
      removedTestCases,
      isInformational: true,
      describe: () => `${subject} gone: ${names.join(', ')}${omitted}`,
    },
  ];
}
