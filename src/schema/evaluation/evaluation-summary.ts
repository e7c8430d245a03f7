import type { Agreement } from '../../analytics/agreement.ts';
import type { StateEvaluation } from '../../analytics/states.ts';
import type { EvaluationSummary } from '../../domain/evaluation-summary.ts';
import type { TestCase } from '../../vendors/confident/wire.ts';
import { builder, nullable } from '../builder.ts';
import { JourneyStateRef } from '../journey/journey-state.ts';
import {
  definePageArguments,
  getTestCasePage,
  TestCaseConnectionRef,
} from '../test-case/test-case-connection.ts';
import { MetricResultRef } from './metric-result.ts';
import { PassRateRef } from './pass-rate.ts';

const AgreementRef = builder.objectRef<Agreement<TestCase>>('VendorAgreement').implement({
  description: "The two vendors' verdicts side by side, over the test cases that both decided.",
  fields: (t) => ({
    bothPassed: t.exposeInt('bothPassed', { description: 'How many both passed.' }),
    bothFailed: t.exposeInt('bothFailed', { description: 'How many both failed.' }),
    onlyConfidentPassed: t.exposeInt('onlyConfidentPassed', {
      description: 'How many Confident passed and Patronus failed.',
    }),
    onlyPatronusPassed: t.exposeInt('onlyPatronusPassed', {
      description: 'How many Patronus passed and Confident failed.',
    }),
    kappa: t.exposeFloat(
      'kappa',
      nullable(
        "Cohen's kappa: 1 is full agreement, 0 no more than chance. Null when both gave one verdict throughout.",
      ),
    ),
    disagreements: t.field({
      type: TestCaseConnectionRef,
      ...nullable('The test cases on which they differ, ordered by id.'),
      args: definePageArguments(t.arg),
      resolve: ({ disagreements }, page, context) => getTestCasePage(disagreements, page, context),
    }),
  }),
});

const StateEvaluationRef = builder
  .objectRef<StateEvaluation<TestCase> & { journeyId: string }>('StateEvaluation')
  .implement({
    description: "What Patronus made of the app's answers at one state of the journey.",
    fields: (t) => ({
      state: t.field({
        type: JourneyStateRef,
        description: 'The state of the user turns that were answered.',
        resolve: ({ journeyId, stateId }) => ({ journeyId, id: stateId }),
      }),
      resultCount: t.exposeInt('resultCount', { description: 'How many results are placed here.' }),
      passRate: t.expose('passRate', {
        type: PassRateRef,
        description: 'Of conversations with a verdict here: one fails if any result placed here does.',
      }),
      metrics: t.expose('metrics', {
        type: [MetricResultRef],
        description: 'The same for each evaluator and criterion, again counting each conversation once.',
      }),
      failedTestCases: t.field({
        type: TestCaseConnectionRef,
        ...nullable('The test cases that fail here, ordered by id.'),
        args: definePageArguments(t.arg),
        resolve: ({ failedTestCases }, page, context) => getTestCasePage(failedTestCases, page, context),
      }),
    }),
  });

export const EvaluationSummaryRef = builder.objectRef<EvaluationSummary>('EvaluationSummary').implement({
  description: 'The Patronus results linked to a set of test cases, summed up.',
  fields: (t) => ({
    linked: t.int({
      description: 'How many test cases have at least one result.',
      resolve: ({ linked }) => linked,
    }),
    unlinked: t.int({
      description:
        'How many have none that match the filter. If that is all of them with no filter, the app is not tagging its results.',
      resolve: ({ unlinked }) => unlinked,
    }),
    passRate: t.field({
      type: PassRateRef,
      description: 'Of test cases: one fails if any of its results does. Those with no verdict are left out.',
      resolve: ({ passRate }) => passRate,
    }),
    metrics: t.field({
      type: [MetricResultRef],
      description: 'Of single results, for each evaluator and criterion.',
      resolve: ({ metrics }) => metrics,
    }),
    agreement: t.field({
      type: AgreementRef,
      description: 'How often Patronus and Confident reached the same verdict.',
      resolve: ({ agreement }) => agreement,
    }),
    states: t.field({
      type: [StateEvaluationRef],
      ...nullable(
        'The states whose answers were judged, worst first. It takes one vendor call per test run. See `unplaced` too.',
      ),
      resolve: async (summary) =>
        (await summary.loadStates()).states.map((state) => ({ journeyId: summary.set.journey.id, ...state })),
    }),
    unplaced: t.int({
      ...nullable(
        'How many results `states` leaves out, since they fit no single turn or its state is unknown. Tag results with `confident_turn_id` to place more.',
      ),
      resolve: async (summary) => (await summary.loadStates()).unplaced,
    }),
  }),
});
