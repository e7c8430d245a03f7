import { Kind, specifiedScalarTypes, visit, type DocumentNode } from 'graphql';

/** Returns functions that apply a `prefix` such as `Eval` to the names of our types and root fields. */
export const createPrefixer = (prefix: string) => ({
  type: (name: string) => prefix + name,
  rootField: (name: string) =>
    prefix
      ? prefix.charAt(0).toLowerCase() + prefix.slice(1) + name.charAt(0).toUpperCase() + name.slice(1)
      : name,
});

const createNameNode = (value: string) => ({ kind: Kind.NAME, value }) as const;

/** Rewrites one of our own documents for a gateway with a TYPE_PREFIX. Aliases keep the response's shape. */
export function prefixDocument(document: DocumentNode, prefix: string): DocumentNode {
  if (!prefix) return document;
  const names = createPrefixer(prefix);
  return visit(document, {
    NamedType: {
      leave: (type) =>
        specifiedScalarTypes.some(({ name }) => name === type.name.value)
          ? type
          : { ...type, name: createNameNode(names.type(type.name.value)) },
    },
    OperationDefinition(operation) {
      const selections = operation.selectionSet.selections.map((field) =>
        field.kind === Kind.FIELD
          ? {
              ...field,
              alias: field.alias ?? field.name,
              name: createNameNode(names.rootField(field.name.value)),
            }
          : field,
      );
      return { ...operation, selectionSet: { ...operation.selectionSet, selections } };
    },
  });
}
