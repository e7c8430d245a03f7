import { getOutcome } from '../../analytics/outcome.ts';
import { toSearch } from '../../domain/evaluation-filter.ts';
import type { TestCase } from '../../vendors/confident/wire.ts';
import { validateBeforeExecution, toId, toOptionalId } from '../arguments.ts';
import { builder, nullable } from '../builder.ts';
import { EvaluationFilterInput } from '../evaluation/evaluation-filter.ts';
import { defineEntity, readKeyField } from '../federation/entity.ts';
import {
  EvaluationResultRef,
  JourneyRef,
  JourneyReleaseRef,
  TestCaseRef,
  TestRunResultRef,
} from '../refs.ts';
import { defineHistoryField } from '../review/scenarios.ts';
import { defineVendorFields } from '../vendor-fields.ts';
import { ConformanceRef } from './conformance.ts';
import { ConversationRef } from './conversation.ts';
import { countExpectations } from './count-expectations.ts';

export const TestCaseStatusEnum = builder.enumType('TestCaseStatus', {
  description: 'How far Confident has come with a test case.',
  values: {
    GENERATING: { description: 'The conversation is being simulated.' },
    EVALUATING: { description: 'The conversation is over, and is being scored.' },
    WAITING: { description: 'An answer from the app is outstanding.' },
    COMPLETED: { description: 'Simulated and scored.' },
    ERRORED: { description: 'Stopped by an error.' },
    UNKNOWN: { description: 'A status that Confident has added since this release.' },
  },
});

export const TestCaseOutcomeEnum = builder.enumType('TestCaseOutcome', {
  description: "Confident's status and verdict as one value.",
  values: {
    PASSED: { description: 'Finished, and passed its metrics and expectations.' },
    FAILED: { description: 'Finished, and failed a metric or missed an expectation.' },
    ERRORED: { description: 'Stopped by an error. It counts in no pass rate.' },
    UNDECIDED: { description: 'Still running, or finished with no verdict. It counts in no pass rate.' },
  },
});

TestCaseRef.implement({
  description: 'One simulated conversation in one test run.',
  extensions: defineEntity({
    keys: ['id journeyId', 'id'],
    load: (reference, { project }) =>
      project.testCase(
        toId('id', readKeyField(reference, 'id')),
        reference.journeyId == null ? undefined : toId('journeyId', readKeyField(reference, 'journeyId')),
      ),
  }),
  fields: defineVendorFields<TestCase>((t) => ({
    id: t.exposeID('id', {
      description: "Confident's `testCaseId`: the value that links Patronus results to it.",
    }),
    journeyId: t.exposeID('journeyId', {
      description: 'Store it beside `id`: with both, a lookup reads only that journey.',
    }),
    journey: t.field({
      type: JourneyRef,
      description: 'The journey that it tests.',
      resolve: ({ journeyId }, _args, { project }) => project.getJourney(journeyId),
    }),
    testRunId: t.exposeID('testRunId', {
      description: 'The run that holds it. Pass it to `Journey.testRun`.',
    }),
    testRun: t.field({
      type: TestRunResultRef,
      ...nullable("Its journey's part of the run that holds it."),
      resolve: ({ journeyId, testRunId }, _args, { project }) =>
        project.getJourney(journeyId).runs.getByName(testRunId),
    }),
    release: t.field({
      type: JourneyReleaseRef,
      ...nullable('The release that its run belongs to. Null if Confident no longer knows the run.'),
      resolve: ({ journeyId, testRunId }, _args, { project }) =>
        project.getJourney(journeyId).releases.find({ containingRunId: testRunId }),
    }),
    name: t.exposeString('name', { description: 'Its label at Confident. Not unique.' }),
    intendedPath: t.exposeIDList('intendedPath', {
      description: 'The states it was meant to visit, from the root.',
    }),
    actualPath: t.exposeIDList('actualPath', {
      description:
        'The state of each user turn, so ids repeat while the talk stays put. Empty if none was recorded.',
    }),
    status: t.expose('status', { type: TestCaseStatusEnum, ...nullable('Null when Confident gives none.') }),
    success: t.exposeBoolean(
      'success',
      nullable("Confident's verdict; null until there is one. Prefer `outcome`."),
    ),
    completionTime: t.exposeFloat(
      'completionTime',
      nullable('How long it ran, in seconds; null if not recorded.'),
    ),
    outcome: t.field({
      type: TestCaseOutcomeEnum,
      description: 'Status and verdict together, as the pass rates count them.',
      resolve: getOutcome,
    }),
    conformance: t.field({
      type: ConformanceRef,
      description: 'Whether it kept to its intended path, and if not, where it left it.',
      resolve: (testCase, _args, { project }) => ({
        ...project.getConformance(testCase),
        journeyId: testCase.journeyId,
      }),
    }),
    conversation: t.field({
      type: ConversationRef,
      ...nullable(
        'The transcript and its scores, at one vendor call per test run. Null until Confident has stored it.',
      ),
      resolve: (testCase, _args, { project }) => project.loadConversation(testCase),
    }),
    evaluations: t.field({
      type: [EvaluationResultRef],
      ...nullable(
        'All the Patronus results tagged with its id, oldest first. Empty means none; null means an error.',
      ),
      args: {
        filter: t.arg({
          type: EvaluationFilterInput,
          description: 'Keeps only the results that match.',
          ...validateBeforeExecution(toSearch),
        }),
      },
      resolve: (testCase, { filter }, { project, evaluations }, { fieldNodes }) =>
        evaluations.ofTestCase(testCase, project.getFieldSearch(fieldNodes[0], filter)),
    }),
    history: defineHistoryField(t),
  })),
});

builder.queryField('testCase', (t) =>
  t.field({
    type: TestCaseRef,
    ...nullable('One test case. An unknown one is `NOT_FOUND`.'),
    args: {
      id: t.arg.id({ required: true, description: "Confident's `testCaseId`." }),
      journeyId: t.arg.id({ description: 'Its journey. Without it, every journey of the project is read.' }),
    },
    resolve: async (_root, { id, journeyId }, { project }, info) => {
      const testCase = await project.testCase(toId('id', id), toOptionalId('journeyId', journeyId));
      return countExpectations(testCase, project, info);
    },
  }),
);
