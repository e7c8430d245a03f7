import { useQueryClient } from '@tanstack/preact-query';
import type { TadaDocumentNode } from 'gql.tada';
import { useState } from 'preact/hooks';
import { toGraphiqlUrl } from './graphiql-link.ts';
import type { Snapshot } from './snapshot.ts';
import {
  mergeErrors,
  useGatewayQueries,
  usePlaceholder,
  type QueryOptions,
  type QueryState,
} from './use-gateway-query.ts';

interface Connection<Node> {
  nodes: Node[];
  totalCount?: number;
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

interface PagedQueryOptions<Data, Node> extends QueryOptions {
  getConnection: (data: Data) => Connection<Node> | null | undefined;
  /** Polls only the first page. For lists that grow at their start, where a new node changes every later cursor. */
  isOnlyFirstPagePolled?: boolean;
  /** Loads this many pages without a call to `loadMore`. */
  minPageCount?: number;
}

export interface PagedList<Node> {
  query: QueryState<unknown>;
  nodes?: Node[];
  totalCount?: number;
  pageCount: number;
  /** Undefined after the last page. */
  loadMore?: () => void;
}

/** The concatenated pages of a connection. The page count is reset when `placeholderKey` changes. */
export function usePagedQuery<Data, Variables extends { after?: string | null }, Node>(
  document: TadaDocumentNode<Data, Variables>,
  variables: NoInfer<Variables>,
  { getConnection, isOnlyFirstPagePolled, minPageCount = 1, ...options }: PagedQueryOptions<Data, Node>,
): PagedList<Node> & { firstPage?: Data } {
  const client = useQueryClient();
  const { placeholderKey } = options;
  const [requested, setRequested] = useState({ placeholderKey, pageCount: 1 });
  const pageCount = Math.max(
    minPageCount,
    requested.placeholderKey === placeholderKey ? requested.pageCount : 1,
  );

  const variableSets = [variables];
  for (const pageVariables of variableSets) {
    const data = client.getQueryData<Snapshot<Data>>([toGraphiqlUrl(document, pageVariables)])?.data;
    const pageInfo = data ? getConnection(data)?.pageInfo : undefined;
    if (pageInfo?.hasNextPage && variableSets.length < pageCount)
      variableSets.push({ ...variables, after: pageInfo.endCursor });
  }
  const states = useGatewayQueries(document, variableSets, (index) =>
    index > 0 && isOnlyFirstPagePolled ? { ...options, isPolled: false } : options,
  ) as [QueryState<Data>, ...QueryState<Data>[]];

  const [firstState] = states;
  const isLoading = states.some((state) => state.isLoading);
  const pages = firstState.data && states.flatMap(({ data }) => data ?? []);
  const query = usePlaceholder(
    {
      ...firstState,
      ...mergeErrors(states),
      isLoading,
      data: isLoading ? undefined : (pages as Data[] | null),
    },
    placeholderKey,
  );
  const connections = query.data?.flatMap((page) => getConnection(page) ?? []) ?? [];
  const loadMore = () => setRequested({ placeholderKey, pageCount: connections.length + 1 });
  return {
    query,
    firstPage: query.data?.[0],
    nodes: connections.length > 0 ? connections.flatMap(({ nodes }) => nodes) : undefined,
    totalCount: connections[0]?.totalCount,
    pageCount,
    loadMore: connections.at(-1)?.pageInfo.hasNextPage ? loadMore : undefined,
  };
}
