import type { GraphQLUnionType } from 'graphql';
import { Journey } from '../../domain/journey.ts';
import { Release } from '../../domain/release.ts';
import { TestRun } from '../../domain/test-run.ts';
import { createInputError } from '../../errors.ts';
import { settleAll } from '../../loaders/keyed-loader.ts';
import { idListLimit } from '../arguments.ts';
import { builder } from '../builder.ts';
import type { Entity } from './entity.ts';
import {
  EvaluationResultRef,
  JourneyRef,
  JourneyReleaseRef,
  TestCaseRef,
  TestRunResultRef,
} from '../refs.ts';
import { printSubgraphSdl } from '../sdl.ts';

builder.scalarType('_Any', {
  description: "An entity's `__typename` and key fields.",
  coerceOutputValue: (reference) => reference,
});

function getEntityRef(value: object) {
  if (value instanceof Journey) return JourneyRef;
  if (value instanceof Release) return JourneyReleaseRef;
  if (value instanceof TestRun) return TestRunResultRef;
  return 'testRunId' in value ? TestCaseRef : EvaluationResultRef;
}

const EntityUnion = builder.unionType('_Entity', {
  description: 'The types that other subgraphs can refer to.',
  types: [JourneyRef, JourneyReleaseRef, TestRunResultRef, TestCaseRef, EvaluationResultRef],
  resolveType: (value, _context, { schema }) => {
    // Requests share these objects, so they are not tagged with a type. The served name may have a TYPE_PREFIX.
    const { name } = getEntityRef(value);
    return (schema.getType('_Entity') as GraphQLUnionType).getTypes().find((type) => type.name.endsWith(name))
      ?.name;
  },
});

const ServiceRef = builder.objectRef<{ sdl: string }>('_Service').implement({
  description: 'This subgraph, for a router to compose.',
  fields: (t) => ({ sdl: t.exposeString('sdl', { description: 'Its schema, with federation directives.' }) }),
});

builder.queryFields((t) => ({
  _service: t.field({
    type: ServiceRef,
    description: 'For Apollo Federation routers.',
    resolve: (_root, _args, _context, { schema }) => ({ sdl: printSubgraphSdl(schema) }),
  }),
  _entities: t.field({
    type: [EntityUnion],
    nullable: { list: false, items: true },
    description:
      'For Apollo Federation routers. Gives the entities in order; one that fails takes no other with it.',
    args: {
      representations: t.arg({
        type: ['_Any'],
        required: true,
        description: 'The entities wanted.',
        ...idListLimit,
      }),
    },
    resolve: (_root, { representations }, context, { schema }) =>
      settleAll(representations, async (reference) => {
        const { __typename: typeName } = reference;
        const entity =
          typeof typeName === 'string' && (schema.getType(typeName)?.extensions.entity as Entity | undefined);
        if (!entity)
          throw createInputError(
            'The __typename of a representation',
            'must name an entity of this subgraph',
          );
        return entity.load(reference, context);
      }) as never,
  }),
}));
