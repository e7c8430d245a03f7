import type { ResultOf } from 'gql.tada';
import { RateFields } from '../components/rate.tsx';
import type { View } from '../view.ts';
import { hasCode } from './gateway.ts';
import { graphql } from './graphql.ts';
import { toWindow, validateWindow, type ResultWindow } from './scope.ts';
import { useGatewayQuery, type QueryState } from './use-gateway-query.ts';
import { usePagedQuery, type PagedList } from './use-paged-query.ts';
import { useWindow, type PooledWindow } from './use-window.ts';

export const ReleaseNameFields = graphql(`
  fragment ReleaseName on JourneyRelease {
    identifier
    createdAt
    testRuns {
      testRunId
    }
  }
`);

export const ReleaseFields = graphql(
  `
    fragment Release on JourneyRelease {
      ...ReleaseName
      status
      isMainline
      url
      outcomes {
        total
        passRate {
          ...Rate
        }
      }
    }
  `,
  [ReleaseNameFields, RateFields],
);

export type ReleaseName = ResultOf<typeof ReleaseNameFields>;
export type Release = ResultOf<typeof ReleaseFields>;

/** The id that names `release` in URLs and queries. It is its oldest run's, which a new shard does not change. */
export const getRunId = ({ testRuns }: ReleaseName) => testRuns.at(-1)?.testRunId;

export const getReleaseName = (release: ReleaseName) =>
  release.identifier?.trim() || getRunId(release) || 'Unnamed';

export const containsRun = ({ testRuns }: ReleaseName, runId?: string) =>
  testRuns.some(({ testRunId }) => testRunId === runId);

/** `name` is a run id or else an identifier, as in the URL. */
export const findRelease = <Item extends ReleaseName>(releases: Item[] | undefined, name: string) =>
  releases?.find((release) => containsRun(release, name)) ??
  releases?.find(({ identifier }) => identifier === name);

/** Appends `release` to a list that ends before it, as a mainline list does for a branch's release. */
export const includeRelease = <Item extends ReleaseName>(releases: Item[], release?: Item | null) =>
  !release || releases.some((item) => containsRun(item, getRunId(release)))
    ? releases
    : [release, ...releases];

/** The window that ends with the start of `release`. */
export const toWindowUntil = (release?: ReleaseName | null): ResultWindow =>
  release?.createdAt ? { start: undefined, end: release.createdAt } : undefined;

export const ReleasesQuery = graphql(
  `
    query Releases($journey: ID!, $window: ResultWindow, $first: Int!, $after: String) {
      journey(id: $journey) {
        releases(window: $window, first: $first, after: $after) {
          nodes {
            ...Release
          }
          pageInfo {
            hasNextPage
            endCursor
          }
        }
      }
    }
  `,
  [ReleaseFields],
);

const NamedReleaseQuery = graphql(
  `
    query NamedRelease($journey: ID!, $name: ID!) {
      journey(id: $journey) {
        release(containingRunId: $name) {
          ...Release
        }
      }
    }
  `,
  [ReleaseFields],
);

const PAGE_SIZE = 20;

/** Mainline releases, newest first. */
function useReleaseList(journey: string, window: ResultWindow, enabled: boolean): PagedList<Release> {
  return usePagedQuery(
    ReleasesQuery,
    { journey, window, first: PAGE_SIZE },
    {
      enabled,
      getConnection: (data) => data.journey?.releases,
      isOnlyFirstPagePolled: true,
      placeholderKey: JSON.stringify([journey, window, enabled]),
    },
  );
}

function useNamedRelease(journey: string, name: string | undefined) {
  const query = useGatewayQuery(
    NamedReleaseQuery,
    { journey, name: name ?? '' },
    { enabled: name !== undefined },
  );
  const release = query.data?.journey?.release ?? undefined;
  const isMissing =
    hasCode(query.errors, 'NOT_FOUND') || (query.data && !release && query.errors.length === 0);
  const errors = isMissing
    ? [{ message: `This journey has no run with the id or identifier "${name}".` }]
    : query.errors;
  return { query: { ...query, errors }, release };
}

export interface Releases {
  /** The window's releases, or else the newest ones. */
  list: PagedList<Release>;
  /** `list` if it has the releases that precede `release`, or else those releases. */
  trend: PagedList<Release>;
  /** The selected release, or the newest of a window. */
  release?: Release;
  /** A run id of `release`. */
  runId?: string;
  /** The last finished release before `release`. */
  previous?: Release;
  /** The totals of the window, if `view` has one. */
  pooled: PooledWindow;
  /** The query that determines `release`. */
  query: QueryState<unknown>;
}

/** Resolves the release that `view` selects, without reading the journey's complete history. */
export function useReleases({ journey, window, ...view }: View & { journey: string }): Releases {
  const isWindowValid = !window || !validateWindow(window);
  const list = useReleaseList(journey, window && toWindow(window), isWindowValid);
  const pooled = useWindow(journey, window && toWindow(window), {
    enabled: window !== undefined && isWindowValid,
    poolsRuns: !list.nodes && list.query.errors.length > 0,
  });
  const name = view.pinned ?? view.release;
  const listed = name === undefined ? list.nodes?.[0] : findRelease(list.nodes, name);
  const needsLookup = !listed && name !== undefined && !list.query.isLoading;
  const named = useNamedRelease(journey, needsLookup ? name : undefined);
  const release = listed ?? named.release;

  const isAtListEnd = listed === list.nodes?.at(-1) && list.loadMore !== undefined;
  const needsOwnTrend = !window && release !== undefined && (!listed || isAtListEnd);
  const ownTrend = useReleaseList(journey, toWindowUntil(needsOwnTrend ? release : undefined), needsOwnTrend);
  const ownNodes =
    ownTrend.nodes && includeRelease(ownTrend.nodes, release?.testRuns.length ? release : undefined);
  const trend = needsOwnTrend ? { ...ownTrend, nodes: ownNodes } : list;

  const runId = release && (getRunId(release) ?? name);
  const earlier = trend.nodes?.slice(trend.nodes.findIndex((item) => containsRun(item, runId)) + 1);
  const previous = earlier?.find(({ status }) => status === 'COMPLETED');
  return { list, trend, release, runId, previous, pooled, query: needsLookup ? named.query : list.query };
}
