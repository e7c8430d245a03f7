import type { FieldMap } from '@pothos/core';
import type { Path } from '../../analytics/path.ts';
import { builder, nullable, type Types } from '../builder.ts';

interface JourneyState {
  readonly id: string;
  readonly journeyId: string;
}

export const toState = (journeyId: string, id?: string | null) =>
  typeof id === 'string' ? { id, journeyId } : null;

export const toStates = (journeyId: string, ids: Path): JourneyState[] =>
  ids.map((id) => ({ id, journeyId }));

export const JourneyStateRef = builder.objectRef<JourneyState>('JourneyState').implement({
  description: 'One step of a conversation, such as "Verify the order".',
  fields: (t) => ({
    id: t.exposeID('id', { description: "Confident's id for the state. It needs no vendor call." }),
    name: t.string({
      ...nullable(
        'Null, with no error, for a state since deleted. One vendor call names every state of a journey.',
      ),
      resolve: ({ id, journeyId }, _args, { project }) =>
        project
          .getJourney(journeyId)
          .loadGraph()
          .then(({ stateNames }) => stateNames.get(id)),
    }),
  }),
});

export interface Move {
  readonly journeyId: string;
  readonly from: string;
  readonly to: string;
}

/** The two ends of a move between states. */
export const defineMoveFields = (t: PothosSchemaTypes.ObjectFieldBuilder<Types, Move>): FieldMap => ({
  from: t.field({
    type: JourneyStateRef,
    description: 'The state that the move leaves.',
    resolve: ({ journeyId, from }) => ({ id: from, journeyId }),
  }),
  to: t.field({
    type: JourneyStateRef,
    description: 'The state that the move enters.',
    resolve: ({ journeyId, to }) => ({ id: to, journeyId }),
  }),
});

export const JourneyEdgeRef = builder.objectRef<Move & { when?: string | null }>('JourneyEdge').implement({
  description: "A move that the journey's design allows.",
  fields: (t) => ({
    ...defineMoveFields(t),
    when: t.exposeString('when', nullable('The reply from the app that triggers the move.')),
  }),
});
