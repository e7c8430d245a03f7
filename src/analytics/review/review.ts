import { selectBaseline } from './baseline.ts';
import { compareFindings } from './causes.ts';
import { findCombinedDecreases, listCombinedFindings, type CombinedFinding } from './combined-findings.ts';
import {
  decideJourney,
  DECISIONS_BY_URGENCY,
  getDecision,
  selectFindings,
  type Decision,
} from './decision.ts';
import { createExemptionGetter } from './exemptions.ts';
import type { Finding } from './finding.ts';
import type { JourneyInput, ReviewContext } from './input.ts';
import {
  analyzeJourney,
  observeJourney,
  type BaselineSelection,
  type JourneyAnalysis,
} from './observations.ts';
import { adjustObservations, selectConfirmed } from './multiple-testing.ts';
import { findCleanMetrics, observeFirstFailures } from './rules/first-failures.ts';
import type { Timeline } from './timeline.ts';

export interface JourneyVerdict<Input> {
  readonly input: Input;
  readonly timeline: Timeline;
  /** Undefined if there is no history. */
  readonly baselineAge: number | undefined;
  /** Null for a journey that was not run. */
  readonly decision: Decision | null;
  readonly findings: readonly Finding[];
}

export interface Review<Input> {
  /** Null if there was nothing to review. */
  readonly decision: Decision | null;
  /** The findings that belong to no single journey. */
  readonly findings: readonly CombinedFinding[];
  /** The most urgent first. */
  readonly journeys: readonly JourneyVerdict<Input>[];
}

export interface ReviewHooks<Input> {
  /** Returns `input` with complete evidence for the release at `baselineAge`. */
  readonly loadBaseline?: (input: Input, baselineAge: number) => Promise<Input>;
  /** Awaited before each journey's computation, so that the caller can serve other requests. */
  readonly yieldControl?: () => Promise<void>;
}

/**
 * Reviews a release against its history. It does no I/O and reads no clock, so the result depends only on its
 * arguments. docs/review.md describes the same steps.
 */
export async function reviewRelease<Input extends JourneyInput>(
  inputs: readonly Input[],
  context: ReviewContext = {},
  { loadBaseline, yieldControl }: ReviewHooks<Input> = {},
): Promise<Review<Input>> {
  const mapYielding = <Item, Result>(items: readonly Item[], compute: (item: Item) => Result) =>
    Promise.all(items.map(async (item) => (await yieldControl?.(), compute(item))));

  const selected = await mapYielding(inputs, (input) => analyzeJourney(input, context)).then((analyses) => {
    const selectJourneyBaseline = createBaselineSelector(analyses, context);
    // An analysis is large, so one that `loadBaseline` will replace is not retained.
    return mapYielding(analyses, (analysis) => ({
      input: analysis.input,
      selection: selectJourneyBaseline(analysis),
      analysis: loadBaseline ? undefined : analysis,
    }));
  });
  const journeys = await Promise.all(
    selected.map(async ({ input, selection, analysis }) => {
      const completed =
        (selection.baselineAge && (await loadBaseline?.(input, selection.baselineAge))) || input;
      await yieldControl?.();
      return { selection, analysis: analysis ?? analyzeJourney(completed, context) };
    }),
  );

  const cleanMetrics = findCleanMetrics(journeys.map(({ analysis }) => analysis.timeline));
  const observed = await mapYielding(journeys, (journey) => ({
    ...journey,
    observations: observeJourney(journey.analysis, journey.selection, cleanMetrics, context),
  }));
  const acrossJourneys = adjustObservations(observed.flatMap(({ observations }) => observations));
  const verdicts = await mapYielding(observed, ({ analysis, selection, observations }) => {
    const getExemption = createExemptionGetter(analysis, selection, cleanMetrics, context);
    const findings = selectFindings(observations, analysis.input, acrossJourneys, getExemption);
    return {
      ...analysis,
      baselineAge: selection.baselineAge,
      ...decideJourney(analysis.input, findings, context),
    };
  });

  const findings = listCombinedFindings(verdicts, context).sort(compareFindings);
  const decisions = [getDecision(findings), ...verdicts.map(({ decision }) => decision)];
  return {
    decision: DECISIONS_BY_URGENCY.find((decision) => decisions.includes(decision)) ?? null,
    findings,
    journeys: verdicts.sort(compareVerdicts),
  };
}

function createBaselineSelector(analyses: readonly JourneyAnalysis[], context: ReviewContext) {
  const cleanMetrics = findCleanMetrics(analyses.map(({ timeline }) => timeline));
  const withFindings = analyses.map((analysis) => ({
    ...analysis,
    findings: selectConfirmed(analysis.observations),
  }));
  const combined = findCombinedDecreases(withFindings, context);
  return ({ input, timeline, excusedAge, observations }: JourneyAnalysis): BaselineSelection => {
    if (!input.candidate || input.history.length === 0) return {};
    if (input.isBaselineNamed) return { baselineAge: 1 };
    const decreases = [
      ...selectConfirmed(observations),
      ...observeFirstFailures(timeline, cleanMetrics, excusedAge),
      ...combined.filter(({ inputs }) => inputs.includes(input)),
    ].filter(({ isInformational }) => !isInformational);
    return selectBaseline(timeline, {
      minAge: 1 + Math.max(0, ...decreases.map(({ sinceAge = 0 }) => sinceAge)),
      excludedAges: new Set(observations.flatMap(({ changePoint }) => changePoint?.excludedAges ?? [])),
      isBranch: input.isBranch ?? false,
      hasMainline: Boolean(context.policy?.mainline?.length),
    });
  };
}

function compareVerdicts(a: JourneyVerdict<unknown>, b: JourneyVerdict<unknown>): number {
  const [first, second] = [a.findings[0], b.findings[0]];
  return (
    DECISIONS_BY_URGENCY.indexOf(a.decision) - DECISIONS_BY_URGENCY.indexOf(b.decision) ||
    (first && second ? compareFindings(first, second) : b.findings.length - a.findings.length)
  );
}
