import { parseSetId } from '../../domain/test-case-set.ts';
import type { Context } from '../../domain/context.ts';
import { createInputError } from '../../errors.ts';
import { readable } from '../../vendors/unreadable.ts';
import { toId, toWindow } from '../arguments.ts';
import { builder, nullable } from '../builder.ts';
import { MetricResultRef } from '../evaluation/metric-result.ts';
import { defineEntity, readKeyField, type Reference } from '../federation/entity.ts';
import { defineDiagramField } from '../journey/diagram.ts';
import { definePathsField } from '../journey/path-result.ts';
import { JourneyRef, JourneyReleaseRef, TestCaseSetRef, TestRunResultRef } from '../refs.ts';

export const TestRunStatusEnum = builder.enumType('TestRunStatus', {
  description: 'How far a test run has come.',
  values: {
    IN_PROGRESS: { description: 'Still running, so its figures will change.' },
    COMPLETED: { description: 'Finished. Some of its test cases may still have errored.' },
    ERRORED: { description: 'Stopped by an error.' },
    CANCELLED: { description: 'Stopped by someone.' },
    UNKNOWN: { description: 'A status that Confident has added since this release.' },
  },
});

async function loadEntity(reference: Reference, { project }: Context) {
  const key =
    reference.id == null
      ? {
          journeyId: readKeyField(reference, 'journeyId'),
          testRunId: readKeyField(reference, 'testRunId'),
          start: null,
          end: null,
        }
      : parseSetId(readKeyField(reference, 'id'));
  if (!key?.testRunId)
    throw createInputError('The id of a representation', 'is not the id of a TestRunResult');
  const journey = project.getJourney(toId('journeyId', key.journeyId));
  return journey.runs.getInWindow(toId('testRunId', key.testRunId), toWindow('id', key));
}

TestRunResultRef.implement({
  description: "One journey's test cases in one test run. The run may hold other journeys' too.",
  interfaces: [TestCaseSetRef],
  extensions: defineEntity({ keys: ['id', 'testRunId journeyId'], load: loadEntity }),
  fields: (t) => ({
    testRunId: t.exposeID('testRunId', { description: "Confident's id for the run." }),
    journeyId: t.id({
      description: 'The id of the journey. With `testRunId`, it is a federation key.',
      resolve: ({ journey }) => journey.id,
    }),
    journey: t.field({
      type: JourneyRef,
      description: 'The journey that was tested.',
      resolve: ({ journey }) => journey,
    }),
    release: t.field({
      type: JourneyReleaseRef,
      ...nullable('This run with its shards and retries. Null if Confident no longer knows the run.'),
      resolve: ({ journey, testRunId }) => journey.releases.find({ containingRunId: testRunId }),
    }),
    createdAt: t.field({
      type: 'DateTime',
      ...nullable(
        'When the run began. Like `identifier` and `status`, it is null if Confident no longer knows the run.',
      ),
      resolve: async (run) => (await run.getListing())?.createdAt.text,
    }),
    identifier: t.string({
      ...nullable('The label that the run was given, such as a version or a commit.'),
      resolve: async (run) => (await run.getListing())?.identifier,
    }),
    status: t.field({
      type: TestRunStatusEnum,
      ...nullable('Trust the figures of a run only once this is `COMPLETED`.'),
      resolve: (run) => run.getStatus(),
    }),
    runDuration: t.float({
      ...nullable('How long the whole run took, in seconds, over all its journeys.'),
      resolve: async ({ testRunId }, _args, { testRuns }) =>
        readable((await testRuns.loadFullListing(testRunId))?.runDuration),
    }),
    evaluationCost: t.float({
      ...nullable('What judging the whole run cost, over all its journeys, as Confident reports it.'),
      resolve: async ({ testRunId }, _args, { testRuns }) =>
        readable((await testRuns.loadFullListing(testRunId))?.evaluationCost),
    }),
    datasetAlias: t.string({
      ...nullable('The name of the dataset that it ran, if it ran one.'),
      resolve: async ({ testRunId }, _args, { testRuns }) =>
        readable((await testRuns.loadFullListing(testRunId))?.datasetAlias),
    }),
    summary: t.stringList({
      ...nullable("The points of Confident's own overview of the whole run, if it has written one."),
      resolve: async ({ testRunId }, _args, { testRuns }) =>
        readable((await testRuns.loadFullListing(testRunId))?.summary),
    }),
    paths: definePathsField(t, 'One for every intended path that this run tested.'),
    metrics: t.field({
      type: [MetricResultRef],
      ...nullable("Confident's metrics over these test cases, without skipped, flaky and errored results."),
      resolve: (run) => run.loadConfidentMetrics(),
    }),
    diagram: defineDiagramField(t, (set) => set),
  }),
});
