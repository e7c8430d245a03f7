import { queryOptions, useQueries, type UseQueryResult } from '@tanstack/preact-query';
import type { TadaDocumentNode } from 'gql.tada';
import { createContext } from 'preact';
import { useContext, useRef } from 'preact/hooks';
import { sendQuery, type ResponseError } from './gateway.ts';
import { toGraphiqlUrl } from './graphiql-link.ts';
import { limitPatronusRequest, type Limiter } from './limiter.ts';
import { getRefetchDelay, MIN_TIMEOUT_MS, updateSnapshot, type Snapshot } from './snapshot.ts';

/** Milliseconds between polls, or false while polling is paused. */
export const PollInterval = createContext<number | false>(false);

export interface QueryState<Data> {
  data?: Data | null;
  errors: ResponseError[];
  /** Whether there is neither a response nor a placeholder yet. */
  isLoading: boolean;
  /** Whether `data` is for the previous variables, while the current ones load. */
  isPlaceholder?: boolean;
  /** When `data` was received, and when it becomes stale. */
  freshness?: { receivedAt: number; staleAt: number };
  retry: () => void;
  graphiqlUrl: string;
}

export interface QueryOptions {
  /** No request is sent while this is false. */
  enabled?: boolean;
  /** With false, a successful response is used until `retry` is called. */
  isPolled?: boolean;
  /** Whether the response waits for Patronus, which subjects the request to `limitPatronusRequest`. */
  callsPatronus?: boolean;
  /** A further concurrency limit. The timeout starts when the request is sent. */
  limiter?: Limiter;
  /** While this is unchanged, the previous data is the placeholder for new variables. */
  placeholderKey?: string;
  /** Stores the response in `sessionStorage`, as the initial data after a reload. */
  isPersisted?: boolean;
}

/** How long after a poll was due the data becomes stale. */
const OVERDUE_MS = 8_000;
const PAUSED_MAX_AGE_MS = 60_000;

const runUnlimited: Limiter = (task) => task();

function readPersisted<Data>(key: string): Snapshot<Data> | undefined {
  const json = sessionStorage.getItem(key);
  return json === null ? undefined : (JSON.parse(json) as Snapshot<Data>);
}

/** If the storage is full, removes the outdated value, so that a reload fetches the data instead. */
function writePersisted(key: string, snapshot: Snapshot<unknown>) {
  sessionStorage.removeItem(key);
  try {
    sessionStorage.setItem(key, JSON.stringify(snapshot));
  } catch (error) {
    if (!(error instanceof DOMException && error.name === 'QuotaExceededError')) throw error;
  }
}

function createRequest<Data, Variables extends Record<string, unknown>>(
  document: TadaDocumentNode<Data, Variables>,
  variables: Variables,
  { enabled, isPolled = true, callsPatronus, limiter = runUnlimited, isPersisted }: QueryOptions,
  pollIntervalMs: number | false,
) {
  const graphiqlUrl = toGraphiqlUrl(document, variables);
  const intervalMs = isPolled && pollIntervalMs;
  const getPersisted = () => (isPersisted ? readPersisted<Data>(graphiqlUrl) : undefined);
  const options = queryOptions({
    queryKey: [graphiqlUrl],
    enabled,
    queryFn({ client, queryKey, signal }) {
      async function fetchSnapshot() {
        const previous = client.getQueryData<Snapshot<Data>>(queryKey) ?? getPersisted();
        const startedAt = Date.now();
        const timeoutMs = previous?.timeoutMs ?? MIN_TIMEOUT_MS;
        const response = await sendQuery(document, variables, { signal, timeoutMs });
        const snapshot = updateSnapshot(previous, response, Date.now() - startedAt);
        if (isPersisted && !response.errors && !signal.aborted) writePersisted(graphiqlUrl, snapshot);
        return snapshot;
      }
      return limiter(
        () => (callsPatronus ? limitPatronusRequest : runUnlimited)(fetchSnapshot, signal),
        signal,
      );
    },
    // Unlike `initialData`, a placeholder is not restored by `resetQueries` after the token changes.
    placeholderData: getPersisted,
    staleTime: isPolled ? 5_000 : Infinity,
    refetchInterval: ({ state }) =>
      pollIntervalMs && state.data !== undefined && getRefetchDelay(state.data, intervalMs),
    refetchOnWindowFocus: intervalMs !== false,
  });

  function toQueryState({ data: snapshot, refetch }: UseQueryResult<Snapshot<Data>>): QueryState<Data> {
    const maxAgeMs = isPolled ? (pollIntervalMs || PAUSED_MAX_AGE_MS) + OVERDUE_MS : Infinity;
    return {
      data: snapshot?.data,
      errors: snapshot?.errors ?? [],
      isLoading: !snapshot && enabled !== false,
      freshness: snapshot?.data
        ? {
            receivedAt: snapshot.receivedAt,
            staleAt: snapshot.isRetained ? 0 : snapshot.receivedAt + maxAgeMs,
          }
        : undefined,
      retry: () => void refetch(),
      graphiqlUrl,
    };
  }
  return { options, toQueryState };
}

/** Sends `document` for each of `variableSets`. Polls never overlap, and stop while the tab is hidden. */
export function useGatewayQueries<Data, Variables extends Record<string, unknown>>(
  document: TadaDocumentNode<Data, Variables>,
  variableSets: NoInfer<Variables>[],
  options: QueryOptions | ((index: number) => QueryOptions),
): QueryState<Data>[] {
  const pollIntervalMs = useContext(PollInterval);
  const requests = variableSets.map((variables, index) =>
    createRequest(
      document,
      variables,
      typeof options === 'function' ? options(index) : options,
      pollIntervalMs,
    ),
  );
  const results = useQueries({ queries: requests.map((request) => request.options) });
  return results.flatMap((result, index) => requests[index]?.toQueryState(result) ?? []);
}

/** While `state` has no response, returns the last data that was loaded under the same `placeholderKey`. */
export function usePlaceholder<Data>(state: QueryState<Data>, placeholderKey?: string): QueryState<Data> {
  const previous = useRef<{ placeholderKey?: string; data?: Data | null }>({});
  const hasResponse = state.data !== undefined || state.errors.length > 0;
  if (hasResponse || previous.current.placeholderKey !== placeholderKey)
    previous.current = { placeholderKey, data: state.data };
  const { data } = previous.current;
  if (hasResponse || placeholderKey === undefined || !data) return state;
  return { ...state, data, isLoading: false, isPlaceholder: true };
}

export function useGatewayQuery<Data, Variables extends Record<string, unknown>>(
  document: TadaDocumentNode<Data, Variables>,
  variables: NoInfer<Variables>,
  options: QueryOptions = {},
): QueryState<Data> {
  const [state] = useGatewayQueries(document, [variables], options) as [QueryState<Data>];
  return usePlaceholder(state, options.placeholderKey);
}

/** The errors of all `states`, and a `retry` for those that have any. */
export const mergeErrors = (states: Pick<QueryState<unknown>, 'errors' | 'retry'>[]) => ({
  errors: states.flatMap(({ errors }) => errors),
  retry: () => states.forEach(({ errors, retry }) => errors.length > 0 && retry()),
});
