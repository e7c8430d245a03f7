import { graphql } from './graphql.ts';
import type { ResultWindow } from './scope.ts';
import { useGatewayQuery } from './use-gateway-query.ts';

const WindowQuery = graphql(`
  query Window($journey: ID!, $window: ResultWindow, $poolsRuns: Boolean!) {
    journey(id: $journey) {
      releasePool(window: $window) @skip(if: $poolsRuns) {
        outcomes {
          total
        }
        releases {
          status
          url
        }
      }
      results(window: $window) @include(if: $poolsRuns) {
        url
        outcomes {
          total
        }
      }
    }
  }
`);

/** Counts the test cases of the releases in `window`, or with `poolsRuns` those of all its runs. */
export function useWindow(
  journey: string,
  window: ResultWindow,
  { enabled, poolsRuns }: { enabled: boolean; poolsRuns: boolean },
) {
  const query = useGatewayQuery(
    WindowQuery,
    { journey, window, poolsRuns },
    { enabled, placeholderKey: enabled ? journey : undefined },
  );
  const { releasePool, results } = (enabled ? query.data?.journey : undefined) ?? {};
  const set = releasePool ? { ...releasePool, url: releasePool.releases[0]?.url } : results;
  return { query, set, releases: releasePool?.releases, poolsRuns };
}

export type PooledWindow = ReturnType<typeof useWindow>;
