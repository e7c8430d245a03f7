import { computePassRate } from '../../analytics/pass-rate.ts';
import type { ReviewFinding } from '../../domain/review-finding.ts';
import { builder, nullable } from '../builder.ts';
import { VendorEnum } from '../evaluation/metric-result.ts';
import { PassRateRef } from '../evaluation/pass-rate.ts';
import { JourneyStateRef, toState, toStates } from '../journey/journey-state.ts';
import { JourneyRef, JourneyReleaseRef } from '../refs.ts';
import {
  definePageArguments,
  getTestCasePage,
  TestCaseConnectionRef,
} from '../test-case/test-case-connection.ts';

export const FindingKindEnum = builder.enumType('ReleaseFindingKind', {
  description: 'What a review found. A rate "fell" when it is lower by more than chance explains.',
  values: {
    PASS_RATE_FELL: {
      description:
        "A vendor's pass rate fell on a path, in the journey or over all journeys, at once or gradually, and has not recovered.",
    },
    FOLLOW_RATE_FELL: { description: 'The follow rate fell in the journey or on a path.' },
    METRIC_FELL: { description: 'The pass rate of one Confident metric or Patronus criterion fell.' },
    NEW_AND_FAILING: {
      description: 'A path or metric that the baseline lacks clearly fails more than it passes.',
    },
    VERDICTS_MISSING: {
      description:
        'The share of test cases with a verdict fell, clearly over 10% errored or are undecided, or none has a verdict.',
    },
    TEST_CASES_MISSING: { description: "The journey or a path has under half of the baseline's test cases." },
    METRIC_MISSING: { description: 'A metric or criterion of the baseline has no verdict now.' },
    BELOW_MINIMUM: { description: "A pass rate is below one of the policy's minimums." },
    MARGIN_NOT_MET: { description: "The data leaves open a larger fall than the policy's margin." },
    RUN_FAILED: {
      description: 'A run of the candidate errored and was not made up for, or all were cancelled.',
    },
    RUN_UNFINISHED: { description: 'A run is still going, so the decision has to wait. It never blocks.' },
    NOT_RUN: { description: 'The journey has no candidate. It blocks only if the journey was named.' },
    NO_BASELINE: { description: 'There is no earlier release to compare with. It never blocks.' },
    NOT_LINKED: {
      description:
        'Patronus has no key, or no result on either side. It blocks, as a finding of the whole review, if Patronus has a key and no reviewed journey has a result.',
    },
    SCENARIOS_BROKE: {
      description:
        'Scenarios that were stable in the history now fail, by either vendor: several at once, or one for several releases in a row.',
    },
    FIRST_FAILURE: {
      description:
        'A metric or criterion that never failed in the history now does. It blocks if it judged 12 or more of those releases.',
    },
    CRITICAL_FAILED: {
      description: "One of the policy's `critical` metrics failed on a test case, or lost all its verdicts.",
    },
    SCORE_FELL: {
      description:
        "A metric's scores moved towards failing by a tenth of their scale. It blocks if the failing direction is known.",
    },
    DURATION_ROSE: { description: 'The median conversation time rose by half. It never blocks.' },
    COST_ROSE: { description: "The judges' median cost for a test case rose by half. It never blocks." },
    JUDGE_CHANGED: { description: "A judge's model, revision or threshold changed. It never blocks." },
    SCENARIOS_REMOVED: { description: 'Scenarios of the baseline are gone. It never blocks.' },
  },
});

export const FindingRef = builder.objectRef<ReviewFinding>('ReleaseFinding');

FindingRef.implement({
  description: 'One thing that a review found.',
  fields: (t) => {
    const createRateField = (side: 'baseline' | 'candidate') =>
      t.field({
        type: PassRateRef,
        ...nullable(
          `The ${side}'s test cases by the rate in question. For \`VERDICTS_MISSING\`, \`passed\` counts those with a verdict and \`failed\` those without.`,
        ),
        resolve: ({ finding }) => finding[side] && computePassRate(finding[side]),
      });
    return {
      kind: t.field({
        type: FindingKindEnum,
        description: 'What was found.',
        resolve: ({ finding }) => finding.kind,
      }),
      blocking: t.boolean({
        description: 'Whether it holds the release.',
        resolve: ({ finding }) => finding.blocking,
      }),
      message: t.string({
        description:
          'One plain sentence, with the counts. States go by their ids where their names cannot be read.',
        resolve: (finding) => finding.getMessage(),
      }),
      isCause: t.exposeBoolean('isCause', {
        description: "False if it is among another finding's `symptoms`.",
      }),
      symptoms: t.expose('symptoms', {
        type: [FindingRef],
        description: 'The findings that are mostly about the same test cases. They are also in `findings`.',
      }),
      isAcceptable: t.boolean({
        description: "Whether naming the candidate in the policy's `accept` stops it from blocking.",
        resolve: ({ finding }) => finding.isAcceptable ?? false,
      }),
      since: t.expose('since', {
        type: JourneyReleaseRef,
        ...nullable(
          'The release at which it began, which may be the candidate. It is exact among the newest 12 of the history. Null for a finding that has no beginning, such as a minimum.',
        ),
      }),
      journey: t.field({
        type: JourneyRef,
        ...nullable('The journey that the finding is about. Null for a finding of the whole review.'),
        resolve: ({ source }) => source?.journey,
      }),
      failingState: t.field({
        type: JourneyStateRef,
        ...nullable('For a Patronus criterion, the state that has most of the new failures, if one does.'),
        resolve: async (finding) =>
          finding.source && toState(finding.source.journey.id, (await finding.getFailingState())?.stateId),
      }),
      stateIds: t.idList({
        ...nullable('The intended path, when the finding is about one.'),
        resolve: ({ finding }) => finding.path,
      }),
      states: t.field({
        type: [JourneyStateRef],
        ...nullable('The same states, for their names.'),
        resolve: ({ finding, source }) => finding.path && source && toStates(source.journey.id, finding.path),
      }),
      metricName: t.string({
        ...nullable('The metric or criterion, when the finding is about one.'),
        resolve: ({ finding }) => finding.metric?.name,
      }),
      vendor: t.field({
        type: VendorEnum,
        ...nullable('The vendor of that metric, or of the verdicts that the finding is about.'),
        resolve: ({ finding }) => finding.metric?.vendor ?? finding.vendor,
      }),
      baseline: createRateField('baseline'),
      candidate: createRateField('candidate'),
      adjustedPValue: t.float({
        ...nullable(
          "The one-sided test behind the finding, adjusted with the review's other tests of its family by Benjamini-Hochberg.",
        ),
        resolve: ({ finding }) => finding.adjustedPValue,
      }),
      testCases: t.field({
        type: TestCaseConnectionRef,
        ...nullable("The candidate's test cases to read first: those that failed, or that lack the verdict."),
        args: definePageArguments(t.arg),
        resolve: ({ testCases }, page, context) => getTestCasePage(testCases, page, context),
      }),
    };
  },
});
