import type { FieldMap, ObjectRef } from '@pothos/core';
import { createInputError } from '../errors.ts';
import type { Limits } from '../limits.ts';
import { builder, nullable, type Types } from './builder.ts';

export const DEFAULT_PAGE_SIZE = 100;

export interface Connection<Node> {
  readonly nodes: readonly Node[];
  readonly hasNextPage: boolean;
  readonly hasPreviousPage: boolean;
  getCursor(node: Node): string;
}

export function toPageSize(
  first: number | null | undefined,
  limits: Limits,
  limit: 'MAX_TEST_CASES_PER_PAGE' | 'MAX_RESULTS_PER_PAGE',
): number {
  const size = first ?? DEFAULT_PAGE_SIZE;
  if (size >= 0 && size <= limits[limit]) return size;
  throw createInputError(
    'first',
    `must be from 0 to ${limits[limit]} (${limit}). Read more by passing endCursor as after`,
  );
}

function getCursorAt(connection: Connection<unknown>, index: number) {
  return connection.nodes.length > 0 ? connection.getCursor(connection.nodes.at(index)) : null;
}

const PageInfoRef = builder.objectRef<Connection<unknown>>('PageInfo').implement({
  description: 'Where a page lies in its list. Lists are paged forwards only.',
  extensions: { shareable: true },
  fields: (t) => ({
    hasNextPage: t.exposeBoolean('hasNextPage', {
      description: 'Whether passing `endCursor` as `after` gives more.',
    }),
    hasPreviousPage: t.exposeBoolean('hasPreviousPage', {
      description: 'Whether this page follows another.',
    }),
    startCursor: t.string({
      ...nullable("The first node's cursor; null on an empty page."),
      resolve: (connection) => getCursorAt(connection, 0),
    }),
    endCursor: t.string({
      ...nullable("The last node's cursor; null on an empty page."),
      resolve: (connection) => getCursorAt(connection, -1),
    }),
  }),
});

/** Adds to `ref` the fields of a Relay connection over `nodeRef`, and defines its edge type. */
export function implementConnection<Node extends object, Page extends Connection<Node>>(
  ref: ObjectRef<Types, Page>,
  nodeRef: ObjectRef<Types, Node>,
  description: string,
  moreFields?: (t: PothosSchemaTypes.ObjectFieldBuilder<Types, Page>) => FieldMap,
): void {
  const EdgeRef = builder.objectRef<{ node: Node; page: Page }>(`${nodeRef.name}Edge`).implement({
    description: 'One node of a page, with its cursor.',
    fields: (t) => ({
      cursor: t.string({
        description: 'Pass it as `after` to go on from this node.',
        resolve: ({ node, page }) => page.getCursor(node),
      }),
      node: t.field({ type: nodeRef, description: 'The node itself.', resolve: ({ node }) => node as never }),
    }),
  });

  builder.objectType(ref, {
    description,
    fields: (t) => ({
      ...moreFields?.(t),
      nodes: t.field({
        type: [nodeRef],
        description: 'The nodes of this page.',
        resolve: ({ nodes }) => nodes as never,
      }),
      edges: t.field({
        type: [EdgeRef],
        description: 'The same nodes, each with its cursor.',
        resolve: (page) => page.nodes.map((node) => ({ node, page })),
      }),
      pageInfo: t.field({
        type: PageInfoRef,
        description: 'How to get the next page.',
        resolve: (page) => page,
      }),
    }),
  });
}
