import { parseSetId } from '../../domain/test-case-set.ts';
import { createInputError } from '../../errors.ts';
import { toId } from '../arguments.ts';
import { nullable } from '../builder.ts';
import { MetricResultRef } from '../evaluation/metric-result.ts';
import { defineEntity, readKeyField } from '../federation/entity.ts';
import { defineDiagramField } from '../journey/diagram.ts';
import { definePathsField } from '../journey/path-result.ts';
import { JourneyRef, JourneyReleaseRef, TestCaseSetRef, TestRunResultRef } from '../refs.ts';
import { TestRunStatusEnum } from '../test-run/test-run-result.ts';

const RUN_STATUSES = {
  FINISHED: 'COMPLETED',
  UNFINISHED: 'IN_PROGRESS',
  ERRORED: 'ERRORED',
  CANCELLED: 'CANCELLED',
} as const;

JourneyReleaseRef.implement({
  description:
    'The runs that tested one version of the app on one journey: a run with its shards and retries. Each scenario counts once, by its first attempt that has a verdict.',
  interfaces: [TestCaseSetRef],
  extensions: defineEntity({
    keys: ['id'],
    load(reference, { project }) {
      const key = parseSetId(readKeyField(reference, 'id'));
      if (!key?.release)
        throw createInputError('The id of a representation', 'is not the id of a JourneyRelease');
      return project.getJourney(toId('id', key.journeyId)).releases.get(key.release);
    },
  }),
  fields: (t) => ({
    journey: t.expose('journey', { type: JourneyRef, description: 'The journey that was tested.' }),
    identifier: t.exposeString(
      'identifier',
      nullable('The label that its runs share. A run with none is a release by itself.'),
    ),
    createdAt: t.field({
      type: 'DateTime',
      ...nullable('When its first run began.'),
      resolve: ({ listing }) => listing.createdAt.text,
    }),
    status: t.field({
      type: TestRunStatusEnum,
      ...nullable(
        '`ERRORED` if its newest run is, else `IN_PROGRESS` while any run is, else `COMPLETED`. `CANCELLED` if every run was.',
      ),
      resolve: ({ status }) => RUN_STATUSES[status],
    }),
    isMainline: t.boolean({
      ...nullable(
        "Whether its identifier matches the policy file's `mainline`. With none set, every release does.",
      ),
      resolve: async (release, _args, { project }) => release.isOn(await project.getMainline()),
    }),
    url: t.exposeString('url', nullable("The journey's page at Confident.")),
    testRuns: t.field({
      type: [TestRunResultRef],
      description: 'Its runs with all their attempts, newest first, without the cancelled ones.',
      resolve: ({ runs }) => runs,
    }),
    paths: definePathsField(t, 'One for every intended path that this release tested.'),
    metrics: t.field({
      type: [MetricResultRef],
      ...nullable("Confident's metrics over these test cases, without skipped, flaky and errored results."),
      resolve: (release) => release.loadConfidentMetrics(),
    }),
    diagram: defineDiagramField(t, (set) => set),
  }),
});
