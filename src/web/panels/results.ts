import { graphql } from '../api/graphql.ts';
import type { Scope } from '../api/scope.ts';
import { useGatewayQuery } from '../api/use-gateway-query.ts';
import { RateFields } from '../components/rate.tsx';
import { DivergenceFields } from '../components/state-path.tsx';

const PathFields = graphql(
  `
    fragment Path on PathResult {
      states {
        id
        name
      }
      outcomes {
        errored
        undecided
        passRate {
          ...Rate
        }
      }
    }
  `,
  [RateFields],
);

const TotalsFields = graphql(
  `
    fragment Totals on TestCaseSet {
      outcomes {
        total
        errored
        undecided
        passRate {
          ...Rate
        }
      }
      conformance {
        followRate {
          ...Rate
        }
        hotspots {
          count
          divergence {
            ...DivergenceStates
          }
        }
      }
    }
  `,
  [RateFields, DivergenceFields],
);

const ResultsQuery = graphql(
  `
    query Results(
      $journey: ID!
      $run: ID
      $window: ResultWindow
      $pooled: Boolean!
      $poolsReleases: Boolean!
      $poolsRuns: Boolean!
    ) {
      journey(id: $journey) {
        release(containingRunId: $run) @skip(if: $pooled) {
          ...Totals
          paths(orderBy: WORST_FIRST) {
            ...Path
          }
        }
        releasePool(window: $window) @include(if: $poolsReleases) {
          ...Totals
          paths(orderBy: WORST_FIRST) {
            ...Path
          }
        }
        results(window: $window) @include(if: $poolsRuns) {
          ...Totals
          paths(orderBy: WORST_FIRST) {
            ...Path
          }
        }
      }
    }
  `,
  [TotalsFields, PathFields],
);

/** The statistics that need only Confident, in a query that never waits for Patronus. */
export function useResults(scope: Scope) {
  const query = useGatewayQuery(ResultsQuery, { ...scope }, { placeholderKey: scope.journey });
  const { release, releasePool, results } = query.data?.journey ?? {};
  return { query, set: release ?? releasePool ?? results };
}

export type Results = ReturnType<typeof useResults>;
