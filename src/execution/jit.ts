import { BREAK, Kind, visit, type DocumentNode, type FieldNode, type GraphQLSchema } from 'graphql';
import { compileQuery, isCompiledQuery, type CompiledQuery } from 'graphql-jit';
import { getJitSchema } from './jit-schema.ts';

/** Compilation time is proportional to the field count, and blocks the event loop. */
const MAX_COMPILED_FIELDS = 500;

/**
 * Fields that describe the schema must see the real one. The JIT also drops the alias `__proto__`, and a
 * variable inside an untyped literal, which only `_entities` takes.
 */
const needsGraphqlJs = ({ alias, name: { value: name }, arguments: args }: FieldNode) =>
  ['__schema', '__type', '_service'].includes(name) ||
  alias?.value === '__proto__' ||
  (name === '_entities' && args?.[0]?.value.kind !== Kind.VARIABLE);

/** Compiles a query with graphql-jit. Returns undefined if graphql-js must execute it. */
export function compileWithJit(
  schema: GraphQLSchema,
  document: DocumentNode,
  operationName: string | undefined,
  fieldCount: number,
): CompiledQuery['query'] | undefined {
  let isCompilable = fieldCount <= MAX_COMPILED_FIELDS;
  visit(document, {
    Field(field) {
      if (needsGraphqlJs(field)) isCompilable = false;
      return isCompilable ? undefined : BREAK;
    },
  });
  const compiled =
    isCompilable &&
    compileQuery(getJitSchema(schema), document, operationName, { disableLeafSerialization: true });
  return compiled && isCompiledQuery(compiled) ? compiled.query : undefined;
}
