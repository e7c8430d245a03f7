/** Applies the rules to one journey. `review.ts` then decides on all journeys together. */
import type { Evidence } from './evidence.ts';
import { createNote, getSubjectKey, quoteName, type Observation } from './finding.ts';
import { isUnfinished, type JourneyInput, type ReviewContext } from './input.ts';
import { correctForDispersion } from './levels.ts';
import { selectConfirmed } from './multiple-testing.ts';
import { pairSides } from './pairing.ts';
import { observeBaselineDecreases } from './rules/baseline-decreases.ts';
import { observeBrokenScenarios } from './rules/broken-scenarios.ts';
import { observeFirstFailures, type CleanMetrics } from './rules/first-failures.ts';
import { observeGaps } from './rules/gaps.ts';
import { observeHistoryDecreases, type HistoryObservation } from './rules/history-decreases.ts';
import { observeJudgeChanges } from './rules/judges.ts';
import { observeCriticalMetrics, observeMargin, observeMinimums } from './rules/policy.ts';
import { observeRuns } from './rules/runs.ts';
import { observeScores, observeUsage } from './rules/scores.ts';
import { createTimeline, type Timeline } from './timeline.ts';

/** With a longer history, its tests are more powerful than the baseline's, and get most of the significance level. */
const MAX_SHORT_HISTORY_LENGTH = 2;
/** The p-value at which a change point dates a decrease that the test against the baseline found. */
const DATING_P_VALUE = 0.05;

export interface JourneyAnalysis<Input extends JourneyInput = JourneyInput> {
  readonly input: Input;
  readonly timeline: Timeline;
  /** Decreases that began at this age or earlier do not block. */
  readonly excusedAge: number | undefined;
  /** The observations that do not depend on the baseline or on other journeys. */
  readonly observations: readonly HistoryObservation[];
}

export interface BaselineSelection {
  /** Undefined if there is no history. */
  readonly baselineAge?: number;
  /** By subject key, the ages at which the problems that only the baseline shows began. */
  readonly sinceAges?: ReadonlyMap<string, number>;
}

const observeHistory = (timeline: Timeline, excusedAge?: number): HistoryObservation[] => [
  ...observeHistoryDecreases(timeline, excusedAge),
  ...observeBrokenScenarios(timeline, excusedAge),
  ...observeScores(timeline, excusedAge),
];

export function analyzeJourney<Input extends JourneyInput>(
  input: Input,
  { policy = {} }: ReviewContext,
  candidate: readonly Evidence[] = input.candidate?.evidence ?? [],
): JourneyAnalysis<Input> {
  const timeline = createTimeline(input, candidate, policy);
  const excusedAge = input.isBranch ? 1 : timeline.acceptedAge;
  return { input, timeline, excusedAge, observations: observeHistory(timeline, excusedAge) };
}

/** Returns what the history shows of a branch's candidate, and began on the mainline. */
function observeMainline({ input, timeline }: JourneyAnalysis, cleanMetrics: CleanMetrics): Observation[] {
  if (!input.isBranch) return [];
  return selectConfirmed([
    ...observeHistory(timeline, timeline.acceptedAge),
    ...observeFirstFailures(timeline, cleanMetrics, timeline.acceptedAge),
  ])
    .filter(({ sinceAge = 0 }) => sinceAge > 0)
    .map((observation) => ({ ...observation, test: undefined, isOnMainline: true }));
}

/** Returns the paired sides of one attempt, and its observations of decreases and critical failures. */
function observeAttempt(
  { input, timeline, excusedAge, observations }: JourneyAnalysis,
  { baselineAge }: BaselineSelection,
  cleanMetrics: CleanMetrics,
  { policy = {} }: ReviewContext,
) {
  const baseline = (baselineAge && timeline.releases[baselineAge]) || [];
  const journey = pairSides({ baseline, candidate: timeline.releases[0] ?? [] });
  const family = input.history.length <= MAX_SHORT_HISTORY_LENGTH ? 'TWO_RELEASES' : 'BASELINE';
  const changePoints = new Map(
    observations.map((observation) => [getSubjectKey(observation), observation.changePoint]),
  );
  const baselineDecreases = observeBaselineDecreases(journey, family).map((observation) => {
    const change = changePoints.get(getSubjectKey(observation));
    if (!change || !observation.test) return observation;
    const pValue = correctForDispersion(observation.test.pValue, change.dispersion);
    const sinceAge = change.pValue <= DATING_P_VALUE ? change.sinceAge : 0;
    return { ...observation, sinceAge, test: { ...observation.test, pValue } };
  });
  const critical = observeCriticalMetrics({ baseline, candidate: timeline.reportedCandidate }, policy);
  return {
    journey,
    family,
    decreases: [
      ...baselineDecreases,
      ...observations,
      ...observeFirstFailures(timeline, cleanMetrics, excusedAge),
      // A metric with no verdict yet may still get one.
      ...critical.filter(({ candidate }) => candidate?.failed || !isUnfinished(input)),
    ],
  } as const;
}

function observeLinks(testCases: readonly Evidence[], { isPatronusConfigured = true }: ReviewContext) {
  if (testCases.some(({ metrics }) => metrics.PATRONUS.size > 0)) return [];
  const cause = isPatronusConfigured
    ? 'No Patronus result is linked to these test cases'
    : 'Patronus AI has no API key here';
  return [createNote('NOT_LINKED', `${cause}, so the review rests on Confident AI alone`, true)];
}

/** Returns every observation of a journey, before the correction for multiple tests. */
export function observeJourney(
  analysis: JourneyAnalysis,
  selection: BaselineSelection,
  cleanMetrics: CleanMetrics,
  context: ReviewContext,
): Observation[] {
  const { input, timeline } = analysis;
  const { candidate, history, awaitsBaseline, absence = 'has not been run' } = input;
  if (!candidate) return [createNote('NOT_RUN', `This journey ${absence}`)];
  if (candidate.status === 'CANCELLED') {
    return [createNote('RUN_FAILED', `Every run of ${quoteName(candidate.label)} was cancelled`)];
  }
  const { policy = {}, expectsTestCases } = context;
  const baseline = selection.baselineAge ? history[selection.baselineAge - 1] : undefined;
  const { journey, family, decreases } = observeAttempt(analysis, selection, cleanMetrics, context);
  const laterDecreases = (candidate.laterAttempts ?? []).flatMap((evidence, index) =>
    observeAttempt(analyzeJourney(input, context, evidence), selection, cleanMetrics, context).decreases.map(
      ({ test, ...observation }) => ({
        ...observation,
        attempt: index + 2,
        test: test && { ...test, attempt: index + 2 },
      }),
    ),
  );
  const observations = [
    ...observeRuns(candidate, baseline, { expectsTestCases, awaitsBaseline }),
    ...decreases,
    ...laterDecreases,
    ...observeMainline(analysis, cleanMetrics),
    ...(isUnfinished(input)
      ? []
      : [
          ...observeGaps(journey, family),
          ...observeMinimums({ ...journey, candidate: timeline.reportedCandidate }, policy),
          ...observeMargin(journey, policy),
        ]),
    ...observeJudgeChanges(journey, timeline),
    ...observeUsage(journey),
    ...(baseline || awaitsBaseline
      ? []
      : [
          createNote(
            'NO_BASELINE',
            `There is no earlier release to compare ${quoteName(candidate.label)} with`,
            true,
          ),
        ]),
    ...observeLinks([...journey.baseline, ...journey.candidate], context),
  ];
  return observations.map((observation) => {
    const sinceAge = selection.sinceAges?.get(getSubjectKey(observation));
    return sinceAge
      ? { ...observation, sinceAge: Math.max(sinceAge, observation.sinceAge ?? 0) }
      : observation;
  });
}
