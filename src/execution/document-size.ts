import { Kind, type DocumentNode, type FragmentDefinitionNode, type SelectionSetNode } from 'graphql';

export interface Size {
  depth: number;
  aliases: number;
  fields: number;
}

const EMPTY_SIZE: Size = { depth: 0, aliases: 0, fields: 0 };

/**
 * Returns a function that measures a selection set as if its fragments were inlined. Each fragment is measured
 * once, so exponentially nested fragments take linear time. Introspection fields count too.
 */
export function createSizeMeasurer(document: DocumentNode): (selectionSet: SelectionSetNode) => Size {
  const fragments = new Map<string, FragmentDefinitionNode>();
  for (const definition of document.definitions) {
    if (definition.kind === Kind.FRAGMENT_DEFINITION) fragments.set(definition.name.value, definition);
  }
  const sizes = new Map<SelectionSetNode, Size>();

  return function measure(selectionSet?: SelectionSetNode): Size {
    if (!selectionSet) return EMPTY_SIZE;
    const cached = sizes.get(selectionSet);
    if (cached) return cached;
    // Ends the recursion for a cyclic fragment, which validation then rejects.
    sizes.set(selectionSet, EMPTY_SIZE);

    const size = { ...EMPTY_SIZE };
    for (const selection of selectionSet.selections) {
      const isField = selection.kind === Kind.FIELD;
      const inner = measure(
        (selection.kind === Kind.FRAGMENT_SPREAD ? fragments.get(selection.name.value) : selection)
          ?.selectionSet,
      );
      size.depth = Math.max(size.depth, inner.depth + Number(isField));
      size.aliases += inner.aliases + Number(isField && selection.alias !== undefined);
      size.fields += Math.max(1, inner.fields + Number(isField));
    }
    sizes.set(selectionSet, size);
    return size;
  };
}

/** The size of each operation and fragment in a document. */
export function measureDefinitions(document: DocumentNode): Size[] {
  const measure = createSizeMeasurer(document);
  return document.definitions.flatMap((node) => ('selectionSet' in node ? measure(node.selectionSet) : []));
}
