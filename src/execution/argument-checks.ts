import {
  getArgumentValues,
  getDirectiveValues,
  GraphQLIncludeDirective,
  GraphQLSkipDirective,
  Kind,
  locatedError,
  TypeInfo,
  visit,
  visitWithTypeInfo,
  type ASTNode,
  type DocumentNode,
  type FieldNode,
  type GraphQLArgument,
  type GraphQLField,
  type GraphQLSchema,
  type OperationDefinitionNode,
  type SelectionNode,
  type SelectionSetNode,
  type VariableValues,
} from 'graphql';
import type { Limits } from '../limits.ts';
import type { ArgumentCheck } from '../schema/arguments.ts';

type Field = GraphQLField<unknown, unknown>;

const isIncluded = (node: SelectionNode, variables: VariableValues) =>
  !node.directives?.length ||
  (getDirectiveValues(GraphQLSkipDirective, node, variables)?.if !== true &&
    getDirectiveValues(GraphQLIncludeDirective, node, variables)?.if !== false);

/** A field's check receives all of its arguments. An argument's check receives its value, unless that is null or absent. */
function runChecks(field: Field, node: FieldNode, variables: VariableValues, limits: Limits) {
  const values = getArgumentValues(field, node, variables);
  function runCheck({ extensions }: Field | GraphQLArgument, value: unknown, location: ASTNode) {
    try {
      (extensions.check as ArgumentCheck | undefined)?.(value as never, limits);
    } catch (error) {
      throw locatedError(error, location);
    }
  }
  for (const argument of field.args) {
    const argumentNode = node.arguments?.find(({ name }) => name.value === argument.name);
    const value = values[argument.name];
    if (argumentNode && value !== undefined && value !== null) runCheck(argument, value, argumentNode);
  }
  runCheck(field, values, node);
}

/** Returns a function that runs the argument checks of `operation` for some variables, and throws the first error. */
export function createArgumentChecker(
  schema: GraphQLSchema,
  document: DocumentNode,
  operation: OperationDefinitionNode,
  limits: Limits,
) {
  const checkedFields = new Map<SelectionNode, Field>();
  const fragments = new Map<string, SelectionSetNode>();
  const typeInfo = new TypeInfo(schema);
  visit(
    document,
    visitWithTypeInfo(typeInfo, {
      FragmentDefinition: ({ name, selectionSet }) => void fragments.set(name.value, selectionSet),
      Field(node) {
        const field = typeInfo.getFieldDef();
        if (field && [field, ...field.args].some(({ extensions }) => extensions.check))
          checkedFields.set(node, field);
      },
    }),
  );

  function checkSelections(selectionSet: SelectionSetNode | undefined, variables: VariableValues) {
    for (const selection of selectionSet?.selections ?? []) {
      if (!isIncluded(selection, variables)) continue;
      const field = checkedFields.get(selection);
      if (field) runChecks(field, selection as FieldNode, variables, limits);
      const isSpread = selection.kind === Kind.FRAGMENT_SPREAD;
      checkSelections(isSpread ? fragments.get(selection.name.value) : selection.selectionSet, variables);
    }
  }

  return (variables: VariableValues) => {
    if (checkedFields.size > 0) checkSelections(operation.selectionSet, variables);
  };
}
