import type { ReleasePool } from '../../domain/release-pool.ts';
import { builder } from '../builder.ts';
import { defineDiagramField } from '../journey/diagram.ts';
import { definePathsField } from '../journey/path-result.ts';
import { JourneyReleaseRef, TestCaseSetRef } from '../refs.ts';

export const ReleasePoolRef = builder.objectRef<ReleasePool>('ReleasePool');

ReleasePoolRef.implement({
  description:
    'The test cases of several whole releases together. Cancelled runs are omitted, and a retry adds no weight.',
  interfaces: [TestCaseSetRef],
  fields: (t) => ({
    releases: t.field({
      type: [JourneyReleaseRef],
      description: 'The releases that it pools, newest first.',
      resolve: ({ releases }) => releases,
    }),
    paths: definePathsField(t, 'One for every intended path that these releases tested.'),
    diagram: defineDiagramField(t, (set) => set),
  }),
});
