/** The findings of the whole review, which belong to no single journey. */
import { createBranchCheck, insertBranch } from './accepted-branches.ts';
import { isAmongScenarios, matchAllowances } from './allowances.ts';
import { createNote, type Finding, type FindingKind, type Subject } from './finding.ts';
import { isUnfinished, type JourneyInput, type ReviewContext } from './input.ts';
import { analyzeJourney, type JourneyAnalysis } from './observations.ts';
import { adjustObservations, isConfirmed } from './multiple-testing.ts';
import { observeCombinedDecreases, type HistoryObservation } from './rules/history-decreases.ts';
import { observeEmptyRun } from './rules/runs.ts';

export interface CombinedFinding extends Finding {
  /** The journeys that it covers. */
  readonly inputs: readonly JourneyInput[];
}

interface ReportedJourney extends JourneyAnalysis {
  readonly findings: readonly (Subject & Pick<Finding, 'exemption'>)[];
}

const RATE_KINDS: readonly FindingKind[] = ['PASS_RATE_FELL', 'FOLLOW_RATE_FELL', 'METRIC_FELL'];

/** Whether the rate of `part` contributes to that of `whole`, as a metric does to its vendor's verdict. */
const isPartOf = (part: Subject, whole: Subject) =>
  part.vendor === whole.vendor && (!whole.metric || part.metric?.name === whole.metric.name);

/** Tests each rate over the finished journeys, except those in which it is allowed, accepted or already reported. */
export function findCombinedDecreases(analyses: readonly ReportedJourney[], context: ReviewContext) {
  const measures = analyses
    .filter(({ input }) => input.candidate && !input.candidate.isAccepted && !isUnfinished(input))
    .flatMap(({ input, timeline, excusedAge, findings }) => {
      const reported = findings.filter(({ exemption }) => exemption !== 'CHANCE' && exemption !== 'MAINLINE');
      // A journey with a decrease of its own would be reported twice.
      if (reported.some(({ kind, exemption }) => !exemption && RATE_KINDS.includes(kind))) return [];
      const allowed = reported.filter(({ kind }) => RATE_KINDS.includes(kind));
      return timeline.measures.flatMap((measure) => {
        const { isAllowed, scenarios } = matchAllowances(measure, input.journeyId, context);
        const isAllowedOnlyHere = isAllowed && !matchAllowances(measure, undefined, context).isAllowed;
        if (isAllowedOnlyHere || allowed.some((finding) => isPartOf(finding, measure))) return [];
        const series = measure.series.filter(({ stratum }) => !isAmongScenarios(stratum.name, scenarios));
        return [{ ...measure, series, excusedAge, input }];
      });
    });
  const observations = observeCombinedDecreases(measures);
  const adjusted = adjustObservations(observations);
  return observations
    .filter((observation) => isConfirmed(observation, adjusted))
    .map(({ parts, ...observation }) => ({
      ...observation,
      inputs: parts.map(({ input }) => input),
      adjustedPValue: observation.test && adjusted.get(observation.test),
    }));
}

export function listCombinedFindings(
  verdicts: readonly ReportedJourney[],
  context: ReviewContext,
): CombinedFinding[] {
  const { emptyRuns = [], isPatronusConfigured = false, expectsTestCases = false } = context;
  const reviewed = verdicts.filter(({ input }) => input.candidate && input.candidate.status !== 'CANCELLED');
  const inputs = reviewed.map(({ input }) => input);
  // With an API key and no link in any journey, the configuration is wrong and Patronus's failures are invisible.
  const isUnlinked =
    isPatronusConfigured &&
    reviewed.length > 0 &&
    reviewed.every(({ findings }) => findings.some(({ kind }) => kind === 'NOT_LINKED'));
  const isPending = expectsTestCases || inputs.some(isUnfinished);
  const isAcceptedOnBranch = createBranchCheck(inputs, (label, age) =>
    findCombinedDecreases(
      verdicts.map(({ input, findings }) => ({
        ...analyzeJourney(insertBranch(input, label, age), context),
        findings,
      })),
      context,
    ),
  );
  const observations: (HistoryObservation & Pick<CombinedFinding, 'inputs'>)[] = [
    ...emptyRuns.map((run) => ({ ...observeEmptyRun(run), inputs: [] })),
    ...(isUnlinked
      ? [
          {
            ...createNote('NOT_LINKED', 'No Patronus result is linked to any reviewed test case', isPending),
            inputs,
          },
        ]
      : []),
    ...findCombinedDecreases(verdicts, context),
  ];
  return observations.map((observation): CombinedFinding => {
    const { isAllowed } = matchAllowances(observation, undefined, context);
    const isAccepted =
      observation.isAcceptable && isAcceptedOnBranch(observation, observation.changePoint?.excludedAges);
    const sinceAge = observation.sinceAge ?? 0;
    return {
      ...observation,
      exemption: isAccepted ? 'ACCEPTED' : undefined,
      blocking: !observation.isInformational && !isAllowed && !isAccepted,
      sinceLabel: observation.inputs.map(({ history }) => history[sinceAge - 1]?.label).find(Boolean),
    };
  });
}
