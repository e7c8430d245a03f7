import { createInputError } from '../../errors.ts';
import {
  validateBeforeExecution,
  idListLimit,
  toId,
  toOptionalId,
  toWindow,
  WindowInput,
} from '../arguments.ts';
import { builder, nullable } from '../builder.ts';
import { defineEntity, readKeyField } from '../federation/entity.ts';
import { JourneyRef, JourneyResultsRef, TestRunResultRef } from '../refs.ts';
import {
  defineReleaseField,
  defineReleasePoolField,
  defineReleasesField,
} from '../release/release-fields.ts';
import { compareField } from '../review/comparison.ts';
import { defineScenariosField } from '../review/scenarios.ts';
import { isSelected } from '../selection.ts';
import { toRunName } from '../test-run/listed-test-run.ts';
import { JourneyEdgeRef, JourneyStateRef } from './journey-state.ts';

const DEFAULT_RUN_COUNT = 10;
const MAX_RUNS = 1_000;

function toRunCount(first?: number | null): number {
  const count = first ?? DEFAULT_RUN_COUNT;
  if (count >= 0 && count <= MAX_RUNS) return count;
  throw createInputError('first', `must be from 0 to ${MAX_RUNS}. For older runs, use results(window:)`);
}

JourneyRef.implement({
  description:
    'A Confident AI journey: the states that a conversation can pass through, and how its tests went.',
  extensions: defineEntity({
    keys: ['id'],
    load: (reference, { project }) => project.getJourney(toId('id', readKeyField(reference, 'id'))),
  }),
  fields: (t) => ({
    id: t.exposeID('id', { description: "Confident's id for the journey, as in its address there." }),
    name: t.string({
      ...nullable(
        'Unique in the project. It shares one vendor call with `description`, `states` and `edges`.',
      ),
      resolve: (journey) => journey.loadName(),
    }),
    description: t.string({
      ...nullable("The author's note on the journey, if there is one."),
      resolve: async (journey) => (await journey.loadGraph()).description,
    }),
    states: t.field({
      type: [JourneyStateRef],
      ...nullable('The states that the journey has today. Older results may name others.'),
      resolve: async (journey) =>
        (await journey.loadGraph()).states.map(({ id }) => ({ id, journeyId: journey.id })),
    }),
    edges: t.field({
      type: [JourneyEdgeRef],
      ...nullable('The moves between states that the journey allows today.'),
      resolve: (journey) => journey.loadEdges(),
    }),
    results: t.field({
      type: JourneyResultsRef,
      ...nullable(
        'The test cases of every run, pooled; for recent runs, use `testRun` or `testRuns`. An unknown journey is `NOT_FOUND`.',
      ),
      args: {
        window: t.arg({
          type: WindowInput,
          description: 'Leave it out for all time, which is slow in an old account.',
        }),
      },
      resolve: (journey, { window }, _context, info) =>
        journey.loadResults(toWindow('window', window), {
          withStatus: isSelected(info, 'testRuns', 'status'),
        }),
    }),
    testRun: t.field({
      type: TestRunResultRef,
      ...nullable(
        'One run of this journey: the newest, unless one is named. Null if there is none yet; an unknown one is `NOT_FOUND`.',
      ),
      args: {
        id: t.arg.id({ description: "Confident's id for the run. An identifier works too." }),
        identifier: t.arg.string({ description: 'In place of `id`: gives the newest run with this label.' }),
      },
      async resolve({ runs }, args) {
        const id = toOptionalId('id', args.id);
        const identifier = args.identifier?.trim();
        if (identifier === '')
          throw createInputError('identifier', 'is empty. Leave it out for the newest run');
        if (id !== undefined && identifier !== undefined)
          throw createInputError('id and identifier', 'cannot both be given');

        if (id !== undefined) return runs.getByName(id, 'id');
        if (identifier !== undefined) return runs.getByName(identifier, 'identifier');
        return (await runs.listNewest(1))[0];
      },
    }),
    testRuns: t.field({
      type: [TestRunResultRef],
      ...nullable(
        'Its most recent runs, newest first. The cost follows `first`, however old the journey is.',
      ),
      args: {
        first: t.arg.int({
          defaultValue: DEFAULT_RUN_COUNT,
          description: 'The most to return, from 0 to 1,000.',
          ...validateBeforeExecution(toRunCount),
        }),
      },
      resolve: ({ runs }, { first }) => runs.listNewest(toRunCount(first)),
    }),
    testRunsNamed: t.field({
      type: [TestRunResultRef],
      ...nullable(
        'Its run with this id, or else all its runs with this identifier, however old, newest first.',
      ),
      args: { name: t.arg.string({ required: true, description: "A run's id or identifier." }) },
      resolve: ({ runs }, { name }) => runs.listNamed(toRunName(name)),
    }),
    release: defineReleaseField(t),
    releases: defineReleasesField(t),
    releasePool: defineReleasePoolField(t),
    compare: compareField(t),
    scenarios: defineScenariosField(t),
  }),
});

builder.queryFields((t) => ({
  journey: t.field({
    type: JourneyRef,
    ...nullable('One journey. This calls no vendor, so an unknown id is reported by the fields under it.'),
    args: { id: t.arg.id({ required: true, description: "Confident's id for the journey." }) },
    resolve: (_root, { id }, { project }) => project.getJourney(toId('id', id)),
  }),
  journeys: t.field({
    type: [JourneyRef],
    ...nullable('Every journey of the project, newest first, or the ones named.'),
    args: {
      ids: t.arg.idList({
        description: 'Gives these journeys in this order, with no vendor call.',
        ...idListLimit,
      }),
    },
    resolve: (_root, { ids }, { project }) =>
      ids?.map((id) => project.getJourney(toId('ids', id))) ?? project.listJourneys(),
  }),
}));
