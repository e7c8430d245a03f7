import { createInputError } from '../../errors.ts';
import type { Listing } from '../../vendors/confident/client.ts';
import { builder, nullable } from '../builder.ts';

export function toRunName(text: string): string {
  if (text.trim() === '') throw createInputError('name', "is empty. Give a run's id or identifier");
  return text.trim();
}

const ListedTestRunRef = builder.objectRef<Listing>('ListedTestRun').implement({
  description:
    "A run in the project's list, whichever journeys it tested. For its figures, use `Journey.testRun`.",
  fields: (t) => ({
    testRunId: t.exposeID('id', { description: "Confident's id for the run." }),
    createdAt: t.field({
      type: 'DateTime',
      description: 'When the run began. None of its test cases was last updated earlier.',
      resolve: ({ createdAt }) => createdAt.text,
    }),
  }),
});

builder.queryField('testRunsNamed', (t) =>
  t.field({
    type: [ListedTestRunRef],
    ...nullable(
      'The run with this id, or else every run with this identifier, newest first. It reads no test cases, but an identifier costs the whole list of runs.',
    ),
    args: { name: t.arg.string({ required: true, description: "A run's id or identifier." }) },
    resolve: (_root, { name }, { runs }) => runs.listNamed(toRunName(name)),
  }),
);
