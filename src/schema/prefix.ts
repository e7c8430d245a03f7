import { MapperKind, mapSchema, renameType } from '@graphql-tools/utils';
import { isSpecifiedScalarType, type GraphQLSchema } from 'graphql';
import { createPrefixer } from '../type-prefix.ts';

/** Renames all that could clash in a supergraph. Names that start with an underscore are federation's own. */
export function withPrefix(schema: GraphQLSchema, prefix: string): GraphQLSchema {
  if (!prefix) return schema;
  const names = createPrefixer(prefix);
  return mapSchema(schema, {
    [MapperKind.ROOT_OBJECT]: (type) => type,
    [MapperKind.TYPE]: (type) =>
      type.name.startsWith('_') || isSpecifiedScalarType(type)
        ? type
        : renameType(type, names.type(type.name)),
    [MapperKind.ROOT_FIELD]: (field, name) => [name.startsWith('_') ? name : names.rootField(name), field],
  });
}
