import type { FieldRef } from '@pothos/core';
import { listFailedMetrics } from '../../analytics/review/scenarios.ts';
import type { FailureGroup, JourneyReview, ReviewedScenario } from '../../domain/journey-review.ts';
import { ScenarioFailure } from '../../domain/scenario-failure.ts';
import type { InJourney } from '../../domain/conformance-summary.ts';
import { idListLimit, toId } from '../arguments.ts';
import { builder, nullable, type Types } from '../builder.ts';
import { MetricResultRef, VendorEnum } from '../evaluation/metric-result.ts';
import { PassRateRef } from '../evaluation/pass-rate.ts';
import { JourneyStateRef, toState } from '../journey/journey-state.ts';
import { JourneyReleaseRef, TestCaseRef } from '../refs.ts';
import {
  createKeyFields,
  createPageArguments,
  createScenarioConnection,
  getScenarioPage,
} from './scenario-connection.ts';

const ChangeKindEnum = builder.enumType('ScenarioChangeKind', {
  description: 'A scenario fails on a side if either vendor fails any of its test cases there.',
  values: {
    NEWLY_FAILING: {
      description: 'Confident or a Patronus criterion fails it now, and did not in the baseline.',
    },
    FIXED: { description: 'It failed in the baseline, and passes now.' },
    STILL_FAILING: { description: 'It fails on both sides.' },
    STILL_PASSING: { description: 'It passes on both sides.' },
    ADDED: { description: 'Only the candidate has it.' },
    REMOVED: { description: 'Only the baseline has it.' },
    UNDECIDED: {
      description: 'A side has no verdict on it, or the candidate is unfinished and has not reached it.',
    },
  },
});

const METRIC_NAME_DESCRIPTION =
  'The metric or criterion. Null if Confident failed the test case without one.';
const STATE_DESCRIPTION =
  "The step of the answer that failed. For a Confident metric, that of Patronus's first failure in the conversation. Null if it is unknown.";

const FailureRef = builder.objectRef<ScenarioFailure>('ScenarioFailure').implement({
  description: 'Why a scenario fails in the candidate.',
  fields: (t) => ({
    testCase: t.expose('testCase', { type: TestCaseRef, description: 'The test case that failed.' }),
    vendor: t.expose('vendor', { type: VendorEnum, description: 'The vendor that failed it.' }),
    metricName: t.string({ ...nullable(METRIC_NAME_DESCRIPTION), resolve: ({ metric }) => metric?.name }),
    reason: t.string({
      ...nullable("The judge's explanation, if it gave one. For Patronus, it costs a vendor call."),
      resolve: (failure) => failure.getReason(),
    }),
    state: t.field({
      type: JourneyStateRef,
      ...nullable(STATE_DESCRIPTION),
      resolve: async (failure) => toState(failure.testCase.journeyId, await failure.getStateId()),
    }),
  }),
});

const ChangeRef = builder.objectRef<InJourney<ReviewedScenario>>('ScenarioChange').implement({
  description: 'The test cases with one name and intended path, on both sides of a review.',
  fields: (t) => {
    const createSideField = (side: 'baseline' | 'candidate') =>
      t.field({
        type: [TestCaseRef],
        description: `Its test cases in the ${side}.`,
        resolve: (scenario) => scenario.source.toTestCases(scenario[side]),
      });
    return {
      ...createKeyFields(t),
      change: t.expose('change', { type: ChangeKindEnum, description: 'How its outcome changed.' }),
      baseline: createSideField('baseline'),
      candidate: createSideField('candidate'),
      failedMetrics: t.field({
        type: [MetricResultRef],
        description:
          'The metrics and criteria of either vendor that it fails in the candidate, the newly failed first. Their rates count its test cases.',
        resolve: listFailedMetrics,
      }),
      failure: t.field({
        type: FailureRef,
        ...nullable('The failure that best explains the findings. Null unless it fails in the candidate.'),
        resolve: (scenario) => ScenarioFailure.find(scenario, scenario.source),
      }),
      earlierPassRate: t.field({
        type: PassRateRef,
        ...nullable("Of its test cases in the review's history. Null if they have no verdict."),
        resolve: ({ earlierPassRate }) => (earlierPassRate.rate === null ? null : earlierPassRate),
      }),
      failingReleaseCount: t.int({
        description:
          'In how many releases in a row it has failed, among the candidate and its history. 0 if it does not fail now.',
        resolve: ({ failingAges }) => failingAges.length,
      }),
      failingSince: t.field({
        type: JourneyReleaseRef,
        ...nullable('The first of those releases.'),
        resolve: ({ failingAges, source }) => source.getRelease(failingAges.at(-1) ?? -1)?.release,
      }),
    };
  },
});

const ChangeConnectionRef = createScenarioConnection(
  ChangeRef,
  'A page of scenarios, with the newly failing first.',
);

export const FailureGroupRef = builder.objectRef<FailureGroup>('FailureGroup').implement({
  description: 'Newly failing scenarios that fail the same metric at the same step.',
  fields: (t) => ({
    vendor: t.expose('vendor', { type: VendorEnum, description: 'The vendor that failed them.' }),
    metricName: t.exposeString('metricName', nullable(METRIC_NAME_DESCRIPTION)),
    state: t.field({
      type: JourneyStateRef,
      ...nullable(STATE_DESCRIPTION),
      resolve: ({ journeyId, stateId }) => toState(journeyId, stateId),
    }),
    scenarios: t.field({
      type: ChangeConnectionRef,
      ...nullable('The most stable first.'),
      args: createPageArguments(t.arg),
      resolve: ({ journeyId, scenarios }, page, context) =>
        getScenarioPage(journeyId, scenarios, page, context),
    }),
  }),
});

export const createScenarioChangesField = (
  t: PothosSchemaTypes.ObjectFieldBuilder<Types, JourneyReview>,
): FieldRef<Types> =>
  t.field({
    type: ChangeConnectionRef,
    ...nullable(
      'Every scenario of either side: first the newly failing, by how stable they were, then the fixed, and those that still pass last.',
    ),
    args: {
      change: t.arg({
        type: [ChangeKindEnum],
        description: 'Selects only scenarios with any of these changes.',
      }),
      testCaseIds: t.arg.idList({
        description: "Selects only the scenarios of these test cases of the candidate, such as a finding's.",
        ...idListLimit,
      }),
      ...createPageArguments(t.arg),
    },
    resolve({ journey, scenarios }, { change, testCaseIds, ...page }, context) {
      const ids = testCaseIds && new Set(testCaseIds.map((id) => toId('testCaseIds', id)));
      const matches = scenarios.filter(
        (scenario) =>
          (change?.includes(scenario.change) ?? true) &&
          (!ids || scenario.candidate.some(({ id }) => ids.has(id))),
      );
      return getScenarioPage(journey.id, matches, page, context);
    },
  });
