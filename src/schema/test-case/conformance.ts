import type { Conformance, Divergence } from '../../analytics/conformance.ts';
import { builder, nullable } from '../builder.ts';
import { JourneyStateRef, toState, toStates } from '../journey/journey-state.ts';

export const ConformanceKindEnum = builder.enumType('ConformanceKind', {
  description: 'How a conversation compares with its intended path, once repeated states are merged.',
  values: {
    FOLLOWED: { description: 'It took the whole path and nothing else.' },
    STOPPED_EARLY: { description: 'It kept to the path, but ended before the last state.' },
    DIVERGED: { description: 'It went to another state than the one intended.' },
    OVERRAN: { description: 'It took the whole path, and then went on.' },
    IN_PROGRESS: { description: 'It is on the path so far, and still running.' },
    INTERRUPTED: { description: 'It was on the path until an error stopped it.' },
    NOT_RECORDED: {
      description: 'The intended or the actual path is empty, so there is nothing to compare.',
    },
  },
});

export const DivergenceRef = builder.objectRef<Divergence & { journeyId: string }>('Divergence').implement({
  description: 'The first point at which a conversation left its path.',
  fields: (t) => {
    const defineStateField = (part: keyof Divergence, description: string) =>
      t.field({
        type: JourneyStateRef,
        ...nullable(description),
        resolve: (divergence) => toState(divergence.journeyId, divergence[part]),
      });
    return {
      from: defineStateField('from', 'The last state on the path; null when the very first one was wrong.'),
      expected: defineStateField('expected', 'The state that should have come next; null for `OVERRAN`.'),
      actual: defineStateField('actual', 'The state that came instead; null for `STOPPED_EARLY`.'),
    };
  },
});

export const ConformanceRef = builder
  .objectRef<Conformance & { journeyId: string }>('Conformance')
  .implement({
    description: 'How one conversation compares with the path that it was meant to take.',
    fields: (t) => ({
      kind: t.expose('kind', { type: ConformanceKindEnum, description: 'The comparison in one word.' }),
      divergence: t.field({
        type: DivergenceRef,
        ...nullable('Where it left the path. Set for `DIVERGED`, `STOPPED_EARLY` and `OVERRAN` only.'),
        resolve: ({ divergence, journeyId }) => divergence && { journeyId, ...divergence },
      }),
      divergenceTurn: t.exposeInt(
        'divergenceTurn',
        nullable('The first user turn off the path, as an index into `actualPath`; null when none was.'),
      ),
      fitness: t.exposeFloat(
        'fitness',
        nullable(
          'How much the two routes share, from 0 to 1. Null when in progress, interrupted or not recorded.',
        ),
      ),
      skippedStates: t.field({
        type: [JourneyStateRef],
        description: 'Intended states that it missed. Empty when `fitness` is null.',
        resolve: ({ journeyId, skippedStates }) => toStates(journeyId, skippedStates),
      }),
      extraStates: t.field({
        type: [JourneyStateRef],
        description: 'States that it visited off the path. Empty when `fitness` is null.',
        resolve: ({ journeyId, extraStates }) => toStates(journeyId, extraStates),
      }),
    }),
  });
