import { countDecided, computePassRate, type VerdictCounts } from '../../pass-rate.ts';
import type { Sides } from '../../rate-difference.ts';
import type { Evidence } from '../evidence.ts';
import { formatCounts, type Observation, type Subject } from '../finding.ts';
import { getTestWeight, hasVerdicts, isTestedByPath, listMeasures, type Measure } from '../measures.ts';
import type { FamilyTest } from '../multiple-testing.ts';
import {
  countVerdicts,
  listFailures,
  testPairedDecrease,
  type Paired,
  type PairedJourney,
  type VerdictGetter,
} from '../pairing.ts';

const MIN_RATE_BEFORE_COLLAPSE = 0.8;
const MIN_COLLAPSED_PATH_SIZE = 5;
/** A review has many rates on each path, so among smaller samples some would collapse by chance. */
const MIN_COLLAPSED_PATH_METRIC_SIZE = 8;
const MIN_COLLAPSED_JOURNEY_SIZE = 3;

const getRate = (counts: VerdictCounts) =>
  countDecided(counts) === 0 ? 0 : counts.passed / countDecided(counts);

/** Whether a rate went from mostly passing to zero. A small sample can do so without a significant test. */
export function hasCollapsed({ baseline, candidate }: Sides, { kind, vendor, path }: Subject): boolean {
  const isConfidentVerdict = kind === 'PASS_RATE_FELL' && vendor === 'CONFIDENT';
  const [minPassCount, minFailureCount] = path
    ? isConfidentVerdict
      ? [MIN_COLLAPSED_PATH_SIZE - 1, 1]
      : [MIN_COLLAPSED_PATH_METRIC_SIZE, MIN_COLLAPSED_PATH_METRIC_SIZE]
    : [MIN_COLLAPSED_JOURNEY_SIZE, MIN_COLLAPSED_JOURNEY_SIZE];
  return (
    baseline.passed >= minPassCount &&
    getRate(baseline) >= MIN_RATE_BEFORE_COLLAPSE &&
    candidate.passed === 0 &&
    candidate.failed >= minFailureCount
  );
}

/** Whether the 95% interval of the pass rate lies below one half. */
export const isMostlyFailing = (counts: VerdictCounts) => (computePassRate(counts).upper ?? 1) < 0.5;

/** Tests whether the rate of `getVerdict` decreased within `scope`, which is a journey or a path. */
export function compareSides(
  scope: Paired<Evidence>,
  getVerdict: VerdictGetter<Evidence>,
  family: FamilyTest['family'],
) {
  const { baseline, candidate } = countVerdicts(scope, getVerdict);
  return {
    path: scope.path,
    baseline,
    candidate,
    test: { ...testPairedDecrease(scope, getVerdict), family },
    testCases: listFailures(scope.candidate, getVerdict),
    affectedCount: Math.max(countDecided(candidate) * getRate(baseline) - candidate.passed, 0),
  };
}

function observeDecrease(
  scope: Paired<Evidence>,
  measure: Measure,
  family: FamilyTest['family'],
): Observation {
  const { kind, vendor, metric, label, getVerdict } = measure;
  const subject = { kind, vendor, metric, path: scope.path };
  const comparison = compareSides(scope, getVerdict, family);
  const [before, after] = [formatCounts(comparison.baseline), formatCounts(comparison.candidate)];
  const isLargeEnough = !scope.path || scope.baseline.length >= MIN_COLLAPSED_PATH_SIZE;
  return {
    ...subject,
    ...comparison,
    test: { ...comparison.test, weight: getTestWeight(subject) },
    isCertain: isLargeEnough && hasCollapsed(comparison, subject),
    isAcceptable: true,
    sinceAge: 0,
    describe: (location) =>
      getRate(comparison.candidate) < getRate(comparison.baseline)
        ? `${label} fell from ${before} to ${after} ${location}`
        : `${label} fell on like test cases ${location}, which a changed mix hides in the totals of ${before} before and ${after} now`,
  };
}

function observeNewAndFailing(
  scope: Paired<Evidence>,
  { vendor, metric, label, getVerdict }: Measure,
): Observation[] {
  const { baseline, candidate } = countVerdicts(scope, getVerdict);
  if (countDecided(baseline) > 0 || !isMostlyFailing(candidate)) return [];
  return [
    {
      kind: 'NEW_AND_FAILING',
      path: scope.path,
      vendor,
      metric,
      candidate,
      testCases: listFailures(scope.candidate, getVerdict),
      affectedCount: candidate.failed,
      isAcceptable: true,
      sinceAge: 0,
      describe: (location) =>
        `${metric ? label : 'Confident'} passed only ${formatCounts(candidate)} test cases ${location}, with no earlier verdicts to compare`,
    },
  ];
}

/** Tests every rate against the baseline's, and reports paths and metrics that are new and mostly fail. */
export function observeBaselineDecreases(journey: PairedJourney<Evidence>, family: FamilyTest['family']) {
  const measures = listMeasures([journey.baseline, journey.candidate]);
  return measures.flatMap((measure) => {
    const { vendor, metric, getVerdict } = measure;
    const scopes = [...(isTestedByPath(measure, journey.paths.length) ? journey.paths : []), journey];
    const decreases = scopes.map((scope) => observeDecrease(scope, measure, family));
    if (!metric) {
      const reported = { ...measure, getVerdict: ({ verdict }: Evidence) => verdict };
      const paths = vendor === 'CONFIDENT' ? journey.paths : [];
      return [...decreases, ...paths.flatMap((path) => observeNewAndFailing(path, reported))];
    }
    // A new path has no earlier rate, and Confident's verdicts do not include Patronus's failures on it.
    const isKnownCriterion = vendor === 'PATRONUS' && hasVerdicts(journey.baseline, getVerdict);
    const newPaths = isKnownCriterion ? journey.paths.filter(({ baseline }) => baseline.length === 0) : [];
    return [...decreases, ...[journey, ...newPaths].flatMap((scope) => observeNewAndFailing(scope, measure))];
  });
}
