import { z } from 'zod';
import { addDetails, type JourneyReport } from '../review/details.ts';
import {
  getReleaseLabel,
  groupByCause,
  readReview,
  toReviewVariables,
  type Cause,
  type Finding,
  type Totals,
} from '../review/review.ts';
import { createInputSchema, defineTool, nameSchema } from './tool.ts';

const MAX_CAUSES = 5;

const toFindingSummary = ({
  kind,
  blocking,
  message,
  vendor,
  metricName,
  stateIds,
  since,
  testCases,
}: Finding) => ({
  kind,
  blocking,
  message,
  metric: metricName === null ? undefined : { vendor, name: metricName },
  path: stateIds ?? undefined,
  since: since ? getReleaseLabel(since) : undefined,
  testCaseCount: testCases?.totalCount,
  firstTestCaseIds: testCases?.nodes.map(({ id }) => id),
});

const toCauseSummary = ({ finding, symptoms }: Cause) => ({
  ...toFindingSummary(finding),
  symptoms: symptoms.length > 0 ? symptoms.map(toFindingSummary) : undefined,
});

const toTotalsSummary = (totals: Totals | null) =>
  totals && {
    testCases: totals.outcomes.total,
    confident: totals.outcomes.passRate,
    patronus: totals.evaluationPassRate,
    followedPath: totals.followRate,
  };

/** The only journey is complete. Among several, each has its worst causes, and a passing one has no scenarios. */
function toJourneySummary(report: JourneyReport, isOnlyJourney: boolean) {
  const { journey, decision, candidateRuns, baselineRuns, changedSettings, uncomparedSettings } = report;
  const causes = groupByCause(report.findings);
  const shownCauses = isOnlyJourney ? causes : causes.slice(0, MAX_CAUSES);
  const withScenarios = isOnlyJourney || decision !== 'PASS';
  return {
    journeyId: journey.id,
    name: journey.name,
    decision,
    findings: shownCauses.map(toCauseSummary),
    findingsLeftOut: causes.length - shownCauses.length || undefined,
    candidateRuns,
    baselineRuns,
    changedSettings,
    uncomparedSettings: uncomparedSettings?.length ? uncomparedSettings : undefined,
    newlyFailingScenarios: withScenarios ? report.newlyFailing : undefined,
    failureGroups: withScenarios
      ? report.failureGroups?.map(({ vendor, metricName, state, scenarios }) => ({
          metric: metricName === null ? undefined : { vendor, name: metricName },
          step: state?.name ?? state?.id,
          scenarioCount: scenarios.totalCount,
          firstTestCaseIds: scenarios.nodes.map(({ testCaseId }) => testCaseId),
        }))
      : undefined,
  };
}

export const reviewRelease = defineTool({
  name: 'review_release',
  description:
    "Start here. Says whether a release of an LLM app is fit to ship (PASS, HOLD or PENDING) under the team's policy, from Confident AI's journey tests and Patronus AI's evaluations. It gives each cause with its symptoms, the totals, changed settings and newly failing scenarios, the most stable first. With no arguments, it reviews each journey's newest mainline release against its history.",
  input: createInputSchema({
    journeyIds: z.array(nameSchema).min(1).optional().describe('Only these journeys.'),
    run: nameSchema
      .optional()
      .describe("The release's identifier, such as a version or a commit, or a test run's id."),
    baseline: nameSchema.optional().describe('The release to compare it with, named in the same way.'),
  }),
  async run({ graph, policy }, { journeyIds, run, baseline }, signal) {
    const variables = toReviewVariables({ journeyIds, run, baseline, policy });
    const report = await addDetails(graph, await readReview(graph, variables, { signal }), variables, {
      signal,
    });
    const { decision, findings, journeys, policySuggestion, detailsError } = report;
    return {
      data: {
        decision,
        findings: groupByCause(findings).map(toCauseSummary),
        totals: { baseline: toTotalsSummary(report.baseline), candidate: toTotalsSummary(report.candidate) },
        journeys: journeys.map((journey) => toJourneySummary(journey, journeys.length === 1)),
        policySuggestion: policySuggestion ?? undefined,
        detailsError: detailsError ?? undefined,
      },
      hint: [
        "Pass a test case's id to read_conversation, or a finding's metric and path to list_failures. Name one journey in journeyIds for all of its findings.",
        policySuggestion &&
          'policySuggestion would accept the hold in evalgraph.yaml without fixing it. Add it only if the user asks.',
      ]
        .filter(Boolean)
        .join(' '),
    };
  },
});
