import {
  execute,
  getOperationAST,
  getVariableValues,
  GraphQLError,
  OperationTypeNode,
  type DocumentNode,
  type ExecutionResult,
  type GraphQLSchema,
  type OperationDefinitionNode,
} from 'graphql';
import type { Limits } from '../limits.ts';
import type { Context } from '../domain/context.ts';
import { createArgumentChecker } from './argument-checks.ts';
import { createSizeMeasurer } from './document-size.ts';
import { compileWithJit } from './jit.ts';

export type Variables = Record<string, unknown> | null | undefined;

/** A validated operation, prepared once and executed many times. */
export interface Operation {
  readonly name: string | undefined;
  /** Returns the errors in `variables` and in the arguments that use them, if any. */
  check(variables: Variables): readonly GraphQLError[] | undefined;
  run(
    context: Context,
    variables: Variables,
    rootValue?: unknown,
  ): ExecutionResult | Promise<ExecutionResult>;
}

export function prepareOperation(
  schema: GraphQLSchema,
  document: DocumentNode,
  name: string | null | undefined,
  limits: Limits,
): Operation {
  // Yoga has already rejected a request that selects no operation of its document.
  const node = getOperationAST(document, name) as OperationDefinitionNode;
  const operationName = node.name?.value;
  const { fields } = createSizeMeasurer(document)(node.selectionSet);
  const checkArguments = createArgumentChecker(schema, document, node, limits);
  const compiled =
    node.operation === OperationTypeNode.QUERY && compileWithJit(schema, document, operationName, fields);

  // A nullable variable with a default may fill a non-null argument, and the JIT would let null through there.
  const overridesDefaultWithNull = (variables: Variables) =>
    node.variableDefinitions?.some(
      ({ variable, defaultValue }) => defaultValue && variables?.[variable.name.value] === null,
    );

  return {
    name: operationName,
    check(variables) {
      const coerced = getVariableValues(schema, node.variableDefinitions ?? [], variables ?? {}, {
        maxErrors: 10,
      });
      if (coerced.errors) return coerced.errors;
      try {
        checkArguments(coerced.variableValues);
        return undefined;
      } catch (error) {
        if (error instanceof GraphQLError) return [error];
        throw error;
      }
    },
    run: (contextValue, variableValues, rootValue) =>
      compiled && !overridesDefaultWithNull(variableValues)
        ? compiled(undefined, contextValue, variableValues)
        : execute({ schema, document, operationName, contextValue, variableValues, rootValue }),
  };
}
