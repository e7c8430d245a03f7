import { graphql } from '../api/graphql.ts';
import { getRunId, type Releases } from '../api/releases.ts';
import type { Scope } from '../api/scope.ts';
import { useGatewayQuery } from '../api/use-gateway-query.ts';
import { RateFields } from '../components/rate.tsx';
import { CoverageFields, findCoverageGaps } from '../api/coverage.ts';

const EvaluatedFields = graphql(
  `
    fragment Evaluated on TestCaseSet {
      ...Coverage
      evaluationSummary {
        linked
        passRate {
          ...Rate
        }
        agreement {
          bothPassed
          bothFailed
          onlyConfidentPassed
          onlyPatronusPassed
          kappa
        }
        unplaced
        states {
          state {
            id
            name
          }
          passRate {
            ...Rate
          }
          metrics {
            name
            passRate {
              failed
            }
          }
        }
      }
    }
  `,
  [RateFields, CoverageFields],
);

const EvaluationsQuery = graphql(
  `
    query Evaluations(
      $journey: ID!
      $run: ID
      $window: ResultWindow
      $pooled: Boolean!
      $poolsReleases: Boolean!
      $poolsRuns: Boolean!
      $previousRun: ID
      $hasPrevious: Boolean!
    ) {
      journey(id: $journey) {
        release(containingRunId: $run) @skip(if: $pooled) {
          ...Evaluated
        }
        previous: release(containingRunId: $previousRun) @include(if: $hasPrevious) {
          ...Coverage
        }
        releasePool(window: $window) @include(if: $poolsReleases) {
          ...Evaluated
        }
        results(window: $window) @include(if: $poolsRuns) {
          ...Evaluated
        }
      }
    }
  `,
  [EvaluatedFields, CoverageFields],
);

/** The statistics that need Patronus. The `previous` release defines which criteria are expected. */
export function useEvaluations(scope: Scope, { previous: previousRelease, trend }: Releases) {
  const previousRun = previousRelease && !scope.pooled ? getRunId(previousRelease) : undefined;
  const query = useGatewayQuery(
    EvaluationsQuery,
    { ...scope, previousRun, hasPrevious: previousRun !== undefined },
    { enabled: !trend.query.isLoading, callsPatronus: true, placeholderKey: scope.journey },
  );
  const { release, releasePool, results, previous } = query.data?.journey ?? {};
  const set = release ?? releasePool ?? results;
  const isLoading = !query.data && query.errors.length === 0;
  return {
    query: { ...query, isLoading },
    summary: set?.evaluationSummary,
    gaps: set ? findCoverageGaps(set, previous) : [],
  };
}

export type Evaluations = ReturnType<typeof useEvaluations>;
