import { filterSchema, MapperKind, mapSchema, printSchemaWithDirectives } from '@graphql-tools/utils';
import { GraphQLObjectType, printSchema, type GraphQLSchema } from 'graphql';
import type { Entity } from './federation/entity.ts';

// Subscriptions came with 2.4, and a router serves them only from a subgraph that links it.
const LINK =
  'extend schema @link(url: "https://specs.apollo.dev/federation/v2.4", import: ["@key", "@shareable"])';

const isPublic = (name: string) => !/^_[^_]/.test(name);

const omitFederation = (schema: GraphQLSchema) =>
  filterSchema({ schema, typeFilter: isPublic, rootFieldFilter: (_operation, name) => isPublic(name) });

/** For clients and their code generators, some of which cannot read federation's additions. */
export const printClientSdl = (schema: GraphQLSchema) => `${printSchema(omitFederation(schema))}\n`;

const printed = new WeakMap<GraphQLSchema, string>();

export const printSubgraphSdl = (schema: GraphQLSchema): string =>
  printed.getOrInsertComputed(
    schema,
    () => `${LINK}\n\n${printSchemaWithDirectives(withDirectives(omitFederation(schema)))}\n`,
  );

const withDirectives = (schema: GraphQLSchema) =>
  mapSchema(schema, {
    [MapperKind.OBJECT_TYPE](type) {
      const { entity, shareable } = type.extensions as { entity?: Entity; shareable?: boolean };
      const directives = {
        key: entity?.keys.map((fields) => ({ fields })) ?? [],
        shareable: shareable ? [{}] : [],
      };
      return new GraphQLObjectType({ ...type.toConfig(), extensions: { directives } });
    },
  });
