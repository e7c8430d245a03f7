/**
 * Finds scenarios that were stable and now fail. Given its number of failing releases, every placement of them in a
 * scenario's timeline is equally likely under the null hypothesis. So a failure of an otherwise flaky scenario is
 * weak evidence, and one of a scenario that never failed is strong evidence.
 */
import { createHypergeometricPmf } from '../../probability.ts';
import { testEventCount, toPValue } from '../exact-test.ts';
import { formatMetric, quoteName, type Observation } from '../finding.ts';
import { listFailures } from '../pairing.ts';
import { sumAt, type StratumSeries } from '../series.ts';
import { listCandidateTestCases, type MeasureSeries, type Timeline } from '../timeline.ts';

const MIN_RELEASE_COUNT = 3;
/** With this many releases before a streak of at least `MIN_LONG_STREAK`, one earlier failure is still stable. */
const MIN_RELEASES_FOR_ONE_FAILURE = 8;
const MIN_LONG_STREAK = 3;
/**
 * The parts of the significance level for streaks of one release and of two, and for each longer one. The attainable
 * p-values of long streaks are far below their part, so most of it goes unused.
 */
const SHORT_STREAK_WEIGHTS = [0.85, 0.02];
const LONG_STREAK_WEIGHT = 0.1;
/** A streak length whose weighted p-value is at most this contributes its scenarios to the finding. */
const LISTED_P_VALUE = 0.05;
/** Each metric's test overlaps with that of its vendor's verdict. */
const METRIC_WEIGHT = 0.05;

/** Returns the ages at which a scenario has a verdict, and its consecutive failing releases from the newest. */
function summarizeScenario({ stratum, counts, sums }: StratumSeries) {
  const ages = counts.map((_, age) => age).filter((age) => counts[age]);
  const passIndex = ages.findIndex((age) => sums[age] === 0);
  return {
    stratum,
    ages,
    failureCount: ages.filter((age) => sums[age]).length,
    streak: passIndex < 0 ? ages.length : passIndex,
    getSizeRatio: (length: number) =>
      sumAt(counts, ages.slice(0, length)) / length / (sumAt(counts, ages) / ages.length),
  };
}

type ScenarioSummary = ReturnType<typeof summarizeScenario>;

/**
 * Tests how many of the scenarios that are stable but for `length` failures have them in the newest releases.
 * `maxEarlierFailureCount` is the number of other failures that a stable scenario may have.
 */
function testStreakLength(
  scenarios: readonly ScenarioSummary[],
  length: number,
  maxEarlierFailureCount: number,
  excusedAge: number,
) {
  const eligible = scenarios.filter(({ ages, failureCount }) =>
    failureCount === length
      ? ages.length > length
      : failureCount === length + maxEarlierFailureCount &&
        ages.length - length >= MIN_RELEASES_FOR_ONE_FAILURE,
  );
  const broken = eligible.filter(
    ({ ages, streak }) => streak === length && (ages[streak - 1] ?? 0) < excusedAge,
  );
  const probabilities = eligible.map(({ ages, failureCount, getSizeRatio }) => {
    // A release that repeats a scenario more often is more likely to have a failure of it.
    const sizeFactor = Math.max(getSizeRatio(length), 1) ** length;
    return Math.min(createHypergeometricPmf(ages.length, failureCount, length)(length) * sizeFactor, 1);
  });
  const weight = SHORT_STREAK_WEIGHTS[length - 1] ?? LONG_STREAK_WEIGHT / (1 + 2 * maxEarlierFailureCount);
  return {
    broken,
    pValue: broken.length > 0 ? testEventCount(probabilities, broken.length).pValue / weight : 1,
  };
}

function observeMeasure(
  { vendor, metric, series, getVerdict }: MeasureSeries,
  excusedAge: number,
): Observation[] {
  const scenarios = series
    .filter(({ stratum, counts, sums }) => stratum.name !== undefined && counts[0] && sums.some(Boolean))
    .map(summarizeScenario)
    .filter(({ ages }) => ages.length >= MIN_RELEASE_COUNT);
  if (scenarios.length === 0) return [];
  const lengths = new Set(scenarios.map(({ streak }) => streak).filter(Boolean));
  const tests = [...lengths].flatMap((length) =>
    (length >= MIN_LONG_STREAK ? [0, 1] : [0]).map((count) =>
      testStreakLength(scenarios, length, count, excusedAge),
    ),
  );
  const broken = [...new Set(tests.flatMap((test) => (test.pValue <= LISTED_P_VALUE ? test.broken : [])))];
  const judge = metric ? formatMetric(metric) : vendor === 'CONFIDENT' ? 'at Confident' : 'at Patronus';
  const subject =
    broken.length === 1
      ? `The stable scenario ${quoteName(broken[0]?.stratum.name ?? '')} now fails`
      : `${broken.length} stable scenarios now fail`;
  return [
    {
      kind: 'SCENARIOS_BROKE',
      vendor,
      metric,
      test: {
        family: 'STABILITY',
        pValue: toPValue(Math.min(1, ...tests.map(({ pValue }) => pValue))),
        minPValue: 0,
        weight: metric ? METRIC_WEIGHT : 1,
      },
      testCases: listFailures(listCandidateTestCases(broken), getVerdict),
      affectedCount: broken.length,
      sinceAge: broken.reduce((max, { ages, streak }) => Math.max(max, ages[streak - 1] ?? 0), 0),
      isAcceptable: true,
      describe: () => `${subject} ${judge}`,
    },
  ];
}

/** A scenario that already failed at `excusedAge`, and has ever since, is excused. */
export function observeBrokenScenarios({ measures }: Timeline, excusedAge = Infinity): Observation[] {
  const hasPatronusRate = measures.some(({ vendor, metric }) => vendor === 'PATRONUS' && !metric);
  return measures
    .filter(({ vendor }) => vendor)
    .flatMap((measure) => observeMeasure(measure, excusedAge))
    .map((observation) =>
      // A single criterion is Patronus's verdict, and gets that weight.
      observation.vendor === 'PATRONUS' && !hasPatronusRate && observation.test
        ? { ...observation, test: { ...observation.test, weight: 1 } }
        : observation,
    );
}
