import { Kind, type GraphQLResolveInfo, type SelectionSetNode } from 'graphql';

function containsPath(
  selectionSet: SelectionSetNode | undefined,
  path: string[],
  info: GraphQLResolveInfo,
): boolean {
  if (path.length === 0) return true;
  return (selectionSet?.selections ?? []).some((selection) => {
    if (selection.kind === Kind.FIELD)
      return selection.name.value === path[0] && containsPath(selection.selectionSet, path.slice(1), info);
    const fragment =
      selection.kind === Kind.INLINE_FRAGMENT ? selection : info.fragments[selection.name.value];
    return containsPath(fragment?.selectionSet, path, info);
  });
}

/** Whether the query may select the fields of `path` under the field being resolved. */
export const isSelected = (info: GraphQLResolveInfo, ...path: string[]) =>
  info.fieldNodes.some(({ selectionSet }) => containsPath(selectionSet, path, info));
