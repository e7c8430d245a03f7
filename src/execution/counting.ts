import {
  defaultFieldResolver,
  getNamedType,
  getNullableType,
  isIntrospectionType,
  isLeafType,
  isListType,
  isNonNullType,
  isObjectType,
  Kind,
  type FieldNode,
  type GraphQLField,
  type GraphQLFieldResolver,
  type GraphQLResolveInfo,
  type GraphQLSchema,
  type SelectionSetNode,
} from 'graphql';
import type { Budget } from '../loaders/budget.ts';
import type { Context } from '../domain/context.ts';

type Field = GraphQLField<unknown, Context>;

/** A field's JSON overhead besides its name: two quotes, a colon, a comma and a value such as `null`. */
const BYTES_PER_FIELD = 8;

// A promise or an error takes the memory of several objects, and one query can ask for millions of either.
const OBJECTS_PER_PROMISE = 4;
const OBJECTS_PER_ERROR = 6;

function estimateSelectionBytes(
  selectionSet: SelectionSetNode | undefined,
  info: GraphQLResolveInfo,
  names: Set<string>,
): number {
  let bytes = 0;
  for (const selection of selectionSet?.selections ?? []) {
    if (selection.kind === Kind.FIELD) {
      const name = (selection.alias ?? selection.name).value;
      if (!names.has(name)) bytes += name.length + BYTES_PER_FIELD;
      names.add(name);
    } else {
      const fragment =
        selection.kind === Kind.INLINE_FRAGMENT ? selection : info.fragments[selection.name.value];
      bytes += estimateSelectionBytes(fragment?.selectionSet, info, names);
    }
  }
  return bytes;
}

const selectionBytesByNode = new WeakMap<FieldNode, number>();

/** An approximate lower bound on the JSON size of each object that the field returns. */
function estimateBytesPerObject(info: GraphQLResolveInfo): number {
  let bytes = 0;
  for (const node of info.fieldNodes) {
    bytes += selectionBytesByNode.getOrInsertComputed(node, () =>
      estimateSelectionBytes(node.selectionSet, info, new Set()),
    );
  }
  return bytes;
}

const getObjectCount = (value: unknown): number =>
  Array.isArray(value) ? (Array.isArray(value[0]) ? value.flat().length : value.length) : value ? 1 : 0;

/**
 * Wraps the resolver of `field` to count its objects, its pending promise and its error. Once a limit is exceeded
 * the result is discarded, so it returns the emptiest value of its type, which is far cheaper than throwing.
 */
function createCountingResolver(field: Field): GraphQLFieldResolver<unknown, Context> {
  const resolve = field.resolve ?? defaultFieldResolver;
  const isLeaf = isLeafType(getNamedType(field.type));
  const emptyValue = isListType(getNullableType(field.type))
    ? []
    : isNonNullType(field.type)
      ? undefined
      : null;

  function countValue(value: unknown, budget: Budget, info: GraphQLResolveInfo) {
    return isLeaf ||
      budget.countObjects(getObjectCount(value), estimateBytesPerObject(info)) ||
      emptyValue === undefined
      ? value
      : emptyValue;
  }

  function countFailure(error: unknown, budget: Budget) {
    if (budget.count('MAX_OBJECTS', OBJECTS_PER_ERROR) || emptyValue === undefined) throw error;
    return emptyValue;
  }

  function countPromise(promise: Promise<unknown>, budget: Budget, info: GraphQLResolveInfo) {
    budget.count('MAX_OBJECTS', OBJECTS_PER_PROMISE);
    return promise.then(
      (value) => {
        budget.count('MAX_OBJECTS', -OBJECTS_PER_PROMISE);
        return countValue(value, budget, info);
      },
      (error: unknown) => countFailure(error, budget),
    );
  }

  return (source, args, context, info) => {
    const { budget } = context;
    if (budget.exceeded && emptyValue !== undefined) return emptyValue;
    try {
      const value = resolve(source, args, context, info);
      return value instanceof Promise ? countPromise(value, budget, info) : countValue(value, budget, info);
    } catch (error) {
      return countFailure(error, budget);
    }
  };
}

/**
 * A scalar with no resolver is a property read, already counted with its parent. The JIT inlines such reads,
 * so a wrapper would double the execution time of a large result.
 */
const isPlainRead = ({ type, resolve }: Field) => !resolve && isLeafType(getNamedType(type));

/** Makes the fields of a newly built schema count against the request's running limits. */
export function withCounting(schema: GraphQLSchema): GraphQLSchema {
  for (const type of Object.values(schema.getTypeMap())) {
    if (!isObjectType(type) || isIntrospectionType(type)) continue;
    for (const field of Object.values<Field>(type.getFields())) {
      if (!isPlainRead(field)) field.resolve = createCountingResolver(field);
    }
  }
  return schema;
}
