import { MapperKind, mapSchema, memoize1 } from '@graphql-tools/utils';
import {
  getNullableType,
  GraphQLFloat,
  GraphQLInt,
  GraphQLList,
  GraphQLNonNull,
  GraphQLScalarType,
  GraphQLSchema,
  isEnumType,
  isListType,
  isNonNullType,
  type GraphQLLeafType,
  type GraphQLOutputType,
  type GraphQLType,
} from 'graphql';

const LIST_OF_STRINGS = /^\[(ID|String)!\]$/;

const WholeList = new GraphQLScalarType({
  name: '_WholeList',
  coerceOutputValue: (list) => (Array.isArray(list) ? (list as unknown[]) : [...(list as Iterable<unknown>)]),
});

const needsSerialization = (type: GraphQLType): type is GraphQLLeafType =>
  isEnumType(type) || type === GraphQLInt || type === GraphQLFloat;

/** The JIT always serializes a custom scalar. */
const getSerializingScalar = memoize1(
  (type: GraphQLLeafType) =>
    new GraphQLScalarType({
      name: `_Serialized${type.name}`,
      coerceOutputValue: (value) => type.coerceOutputValue(value),
    }),
);

function toJitType(type: GraphQLOutputType, hasResolver: boolean): GraphQLOutputType {
  if (isNonNullType(type)) return new GraphQLNonNull(getNullableType(toJitType(type.ofType, hasResolver)));
  if (!hasResolver && LIST_OF_STRINGS.test(String(type))) return WholeList;
  if (isListType(type)) return new GraphQLList(toJitType(type.ofType, hasResolver));
  return needsSerialization(type) ? getSerializingScalar(type) : type;
}

/**
 * Returns a copy of `schema` to compile with the JIT's leaf serialization disabled. It has the same resolvers and
 * results, but strings, booleans and plain lists of strings pass through unchanged, since TypeScript has checked
 * them. Numbers and enums are still serialized, because NaN type-checks. docs/performance.md gives the gain.
 */
export const getJitSchema = memoize1((schema: GraphQLSchema) => {
  const config = schema.toConfig();
  // Unless it already knows the new scalars, mapSchema copies them for some types and not for others.
  const scalars = [WholeList, ...config.types.filter(needsSerialization).map(getSerializingScalar)];
  return mapSchema(new GraphQLSchema({ ...config, types: [...config.types, ...scalars] }), {
    [MapperKind.OBJECT_FIELD]: (field) => ({
      ...field,
      type: toJitType(field.type, Boolean(field.resolve)),
    }),
  });
});
