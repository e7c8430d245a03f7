import { countDecided } from '../../pass-rate.ts';
import { formatMetric, getSubjectKey, type Observation } from '../finding.ts';
import { listFailures } from '../pairing.ts';
import { countAt, listAges } from '../series.ts';
import type { MeasureSeries, Timeline } from '../timeline.ts';

/** One release without a failure is too common to show that a metric never fails. */
const MIN_CLEAN_RELEASE_COUNT = 2;
const MIN_JUDGED_RELEASES_TO_BLOCK = 12;

/** Splits the releases that a metric judged into the newest consecutive ones that it failed, and those before. */
function summarizeMetric({ series }: MeasureSeries) {
  const releases = listAges(series).map((age) => ({ age, hasFailure: countAt(series, [age]).failed > 0 }));
  const cleanIndex = releases[0]?.age === 0 ? releases.findIndex(({ hasFailure }) => !hasFailure) : 0;
  const streak = releases.slice(0, cleanIndex < 0 ? undefined : cleanIndex);
  const earlier = releases.slice(streak.length).filter(({ age }) => age > 0);
  return {
    sinceAge: streak.at(-1)?.age,
    cleanCount: earlier.length,
    judgedCount: releases.filter(({ age }) => age > 0).length,
    hasEarlierFailure:
      earlier.some(({ hasFailure }) => hasFailure) ||
      (streak.length > 1 && earlier.length < MIN_CLEAN_RELEASE_COUNT),
  };
}

export type CleanMetrics = ReadonlyMap<string, { cleanCount: number; judgedCount: number }>;

/** Returns, by subject key, the metrics that had no failure in any of `timelines` before their current streak. */
export function findCleanMetrics(timelines: readonly Timeline[]): CleanMetrics {
  const metrics = timelines.flatMap(({ measures }) => measures.filter(({ metric }) => metric));
  const cleanMetrics = new Map<string, { cleanCount: number; judgedCount: number }>();
  for (const [key, measures] of Map.groupBy(metrics, getSubjectKey)) {
    if (measures.some((measure) => summarizeMetric(measure).hasEarlierFailure)) continue;
    const summaries = measures.map(summarizeMetric);
    const cleanCount = Math.max(...summaries.map((summary) => summary.cleanCount));
    const judgedCount = Math.max(...summaries.map((summary) => summary.judgedCount));
    if (cleanCount >= MIN_CLEAN_RELEASE_COUNT) cleanMetrics.set(key, { cleanCount, judgedCount });
  }
  return cleanMetrics;
}

export function observeFirstFailures(
  { measures, releases }: Timeline,
  cleanMetrics: CleanMetrics,
  excusedAge = Infinity,
): Observation[] {
  return measures.flatMap((measure): Observation[] => {
    const { vendor, metric, series, getVerdict } = measure;
    const clean = cleanMetrics.get(getSubjectKey(measure));
    const sinceAge = clean && summarizeMetric(measure).sinceAge;
    if (!metric || !clean || sinceAge === undefined || sinceAge >= excusedAge) return [];
    const candidate = countAt(series, [0]);
    return [
      {
        kind: 'FIRST_FAILURE',
        vendor,
        metric,
        candidate,
        sinceAge,
        testCases: listFailures(releases[0] ?? [], getVerdict),
        affectedCount: candidate.failed,
        isInformational: clean.judgedCount < MIN_JUDGED_RELEASES_TO_BLOCK,
        isAcceptable: true,
        describe: () =>
          `${formatMetric(metric)} never failed in ${clean.cleanCount} earlier releases, and now fails ${candidate.failed} of ${countDecided(candidate)} test cases`,
      },
    ];
  });
}
