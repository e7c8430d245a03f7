import type { ArgBuilder, FieldMap, ObjectRef } from '@pothos/core';
import { toPathKey } from '../../analytics/path.ts';
import type { ScenarioKey } from '../../analytics/review/scenarios.ts';
import type { InJourney } from '../../domain/conformance-summary.ts';
import type { Context } from '../../domain/context.ts';
import { createInputError } from '../../errors.ts';
import { validateBeforeExecution } from '../arguments.ts';
import { builder, type Types } from '../builder.ts';
import { implementConnection, type Connection } from '../connection.ts';
import { readScenarioCursor, encodeScenarioCursor } from '../cursor.ts';
import { JourneyStateRef, toStates } from '../journey/journey-state.ts';
import { definePageArguments, toTestCasePageSize } from '../test-case/test-case-connection.ts';

export const createKeyFields = <Scenario extends InJourney<ScenarioKey>>(
  t: PothosSchemaTypes.ObjectFieldBuilder<Types, Scenario>,
): FieldMap => ({
  name: t.string({ description: 'The name that its test cases share.', resolve: ({ name }) => name }),
  states: t.field({
    type: [JourneyStateRef],
    description: 'The intended path that they share.',
    resolve: ({ journeyId, path }) => toStates(journeyId, path),
  }),
});

export function createScenarioConnection<Node extends ScenarioKey>(
  nodeRef: ObjectRef<Types, Node>,
  description: string,
) {
  const ref = builder.objectRef<Connection<Node> & { totalCount: number }>(`${nodeRef.name}Connection`);
  implementConnection(ref, nodeRef, description, (t) => ({
    totalCount: t.exposeInt('totalCount', { description: 'How many match, over all pages.' }),
  }));
  return ref;
}

export const createPageArguments = (arg: ArgBuilder<Types>) => ({
  first: definePageArguments(arg).first,
  after: arg.string({
    description: 'The `endCursor` of the page before.',
    ...validateBeforeExecution(readScenarioCursor),
  }),
});

const toScenarioKey = ({ name, path }: ScenarioKey) => toPathKey([name, ...path]);

/**
 * A new release changes the order of scenarios. A cursor therefore holds a scenario's key and rank, and is rejected
 * if they no longer match, since continuing would skip some scenarios and repeat others.
 */
export function getScenarioPage<Scenario extends ScenarioKey>(
  journeyId: string,
  scenarios: readonly Scenario[],
  { first, after }: { first?: number | null; after?: string | null },
  { limits }: Context,
) {
  const last = typeof after === 'string' ? readScenarioCursor(after) : undefined;
  const scenarioAtRank = last && scenarios[last.rank];
  if (last && (!scenarioAtRank || toScenarioKey(scenarioAtRank) !== last.key)) {
    throw createInputError(
      'after',
      'is from a list of scenarios that has since changed. Start again from the first page',
    );
  }
  const start = last ? last.rank + 1 : 0;
  const end = start + toTestCasePageSize(first, limits);
  const nodes = scenarios
    .slice(start, end)
    .map((scenario, index) => ({ ...scenario, journeyId, rank: start + index }));
  return {
    nodes,
    hasNextPage: end < scenarios.length,
    hasPreviousPage: start > 0,
    totalCount: scenarios.length,
    getCursor: (node: (typeof nodes)[number]) => encodeScenarioCursor(node.rank, toScenarioKey(node)),
  };
}
