import type { Coverage } from '../../domain/journey-results.ts';
import { builder } from '../builder.ts';
import { JourneyEdgeRef, JourneyStateRef, toStates } from './journey-state.ts';

export const CoverageRef = builder.objectRef<Coverage>('JourneyCoverage').implement({
  description: "The parts of a journey's design that these results say nothing about.",
  fields: (t) => ({
    untestedPaths: t.field({
      type: t.listRef(t.listRef(JourneyStateRef)),
      description: "The journey's paths that no test case was meant for.",
      resolve: ({ journeyId, untestedPaths }) => untestedPaths.map((path) => toStates(journeyId, path)),
    }),
    untakenEdges: t.expose('untakenEdges', {
      type: [JourneyEdgeRef],
      description: "The journey's edges that no conversation took.",
    }),
    pathsTruncated: t.exposeBoolean('pathsTruncated', {
      description: 'True when Confident cut its list of paths at 50, so that more may be untested.',
    }),
  }),
});
