import { extent, median } from 'simple-statistics';
import { getScoreRange, MIN_SCORE_CHANGE } from '../../effect-size.ts';
import { computeDifference, findChangePoint } from '../change-point.ts';
import { listResults, type Evidence, type MetricName } from '../evidence.ts';
import { formatMetric, formatNumber, type Observation } from '../finding.ts';
import type { BothSides } from '../pairing.ts';
import { createRankSeries, createSeries, stratifyReleases, sumAt, type Series } from '../series.ts';
import { inferDirection } from '../thresholds.ts';
import type { Timeline } from '../timeline.ts';
import { findUnexcusedChange } from './history-decreases.ts';

/** The smallest reported factor by which a median duration or cost grows. */
const MIN_USAGE_FACTOR = 1.5;

function computeMean(series: Series, ages: readonly number[]): number {
  const sumField = (field: 'sums' | 'counts') =>
    series.reduce((sum, item) => sum + sumAt(item[field], ages), 0);
  return sumField('sums') / sumField('counts');
}

function observeMetricScores({ releases, strata }: Timeline, metric: MetricName, excusedAge?: number) {
  const candidate = releases[0] ?? [];
  // Each Patronus evaluator has its own scale.
  const judges = new Set(listResults(candidate, metric).map(({ judge }) => judge));
  function getResult({ metrics }: Evidence) {
    const result = metrics[metric.vendor].get(metric.name);
    const isComparable = metric.vendor === 'CONFIDENT' || judges.has(result?.judge);
    return result?.score !== undefined && isComparable ? result : undefined;
  }
  const results = releases.flatMap((release) =>
    release.map(getResult).filter((result) => result !== undefined),
  );
  const scores = results.map(({ score = 0 }) => score);
  // Scores of only 0 and 1 repeat the verdicts.
  if (results.every(({ score, outcome }) => (score === 0 || score === 1) && outcome !== 'UNDECIDED'))
    return [];
  const [low, high] = getScoreRange(...extent(scores));
  const scale = high - low;
  const knownDirection = inferDirection(results);

  return (knownDirection ? [knownDirection] : ([1, -1] as const)).flatMap((direction): Observation[] => {
    const toLoss = (score?: number) => (score === undefined ? undefined : (-direction * score) / scale);
    const getLoss = (testCase: Evidence) => toLoss(getResult(testCase)?.score);
    const series = createSeries(strata, getLoss);
    const change = findUnexcusedChange([{ series: createRankSeries(strata, getLoss), excusedAge }], {
      kind: 'RANK',
    });
    if (!change) return [];
    const [referenceLoss, candidateLoss] = [
      computeMean(series, change.referenceAges),
      computeMean(series, [0]),
    ];
    const formatLoss = (loss: number) => formatNumber(-direction * loss * scale);
    const recentAges = Array.from({ length: change.sinceAge + 1 }, (_, age) => age);
    const difference = Math.max(
      ...[[0], recentAges].map((ages) => computeDifference(series, ages, change.referenceAges)),
    );
    const isLarge = difference >= MIN_SCORE_CHANGE - 1e-9;
    const testCases = candidate.filter(
      (item) => (getLoss(item) ?? -Infinity) > referenceLoss + MIN_SCORE_CHANGE / 2,
    );
    return [
      {
        kind: 'SCORE_FELL',
        vendor: metric.vendor,
        metric,
        sinceAge: change.sinceAge,
        test: { family: 'SCORES', pValue: isLarge ? change.pValue : 1, minPValue: 0 },
        testCases,
        // A lower score counts for less than a failure, so a decreased rate comes first.
        affectedCount: testCases.length * difference,
        isInformational: !knownDirection,
        isAcceptable: true,
        describe: () =>
          `The mean score of ${formatMetric(metric)} ${direction > 0 ? 'fell' : 'rose'} from ${formatLoss(referenceLoss)} to ${formatLoss(candidateLoss)}` +
          (knownDirection ? '' : ', and no verdict shows which direction is worse'),
      },
    ];
  });
}

export const observeScores = (timeline: Timeline, excusedAge?: number) =>
  timeline.measures.flatMap(({ metric }) =>
    metric ? observeMetricScores(timeline, metric, excusedAge) : [],
  );

const USAGE_MEASURES = [
  {
    kind: 'DURATION_ROSE',
    field: 'durationSeconds',
    label: 'conversation time',
    format: (text: string) => `${text} s`,
  },
  {
    kind: 'COST_ROSE',
    field: 'cost',
    label: "judges' cost for a test case",
    format: (text: string) => `$${text}`,
  },
] as const;

/** Tests the ranks of duration and cost against the baseline's. */
export function observeUsage({ baseline, candidate }: BothSides<Evidence>): Observation[] {
  return USAGE_MEASURES.flatMap(({ kind, field, label, format }): Observation[] => {
    const [before = 0, after = 0] = [baseline, candidate].map((testCases) => {
      const values = testCases.flatMap((testCase) => testCase[field] ?? []);
      return values.length > 0 ? median(values) : 0;
    });
    if (before <= 0 || after < before * MIN_USAGE_FACTOR) return [];
    const series = createRankSeries(stratifyReleases([candidate, baseline]), (testCase) => testCase[field]);
    return [
      {
        kind,
        test: {
          family: 'USAGE',
          pValue: findChangePoint(series, { kind: 'RANK' })?.pValue ?? 1,
          minPValue: 0,
        },
        isInformational: true,
        describe: () =>
          `The median ${label} rose from ${format(formatNumber(before))} to ${format(formatNumber(after))}`,
      },
    ];
  });
}
