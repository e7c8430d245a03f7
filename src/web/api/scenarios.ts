import type { ResultOf, VariablesOf } from 'gql.tada';
import { graphql } from './graphql.ts';
import { getReleaseName, ReleaseNameFields } from './releases.ts';
import { usePagedQuery } from './use-paged-query.ts';

/** The maximum of the `runs` argument. */
export const MAX_RELEASE_COUNT = 100;

const ScenarioFields = graphql(`
  fragment Scenario on JourneyScenario {
    name
    flips
    isBroken
    failingReleaseCount
    states {
      id
      name
    }
    verdicts {
      passed
      testCase {
        id
      }
    }
  }
`);

export type Scenario = ResultOf<typeof ScenarioFields>;

const ScenariosQuery = graphql(
  `
    query Scenarios(
      $journey: ID!
      $run: ID
      $releaseCount: Int!
      $vendor: EvaluationVendor
      $orderBy: ScenarioOrder!
      $minFlips: Int!
      $after: String
    ) {
      journey(id: $journey) {
        columns: scenarios(containingRunId: $run, runs: $releaseCount, vendor: $vendor, first: 1) {
          nodes {
            verdicts {
              release {
                ...ReleaseName
              }
            }
          }
        }
        scenarios(
          containingRunId: $run
          runs: $releaseCount
          vendor: $vendor
          orderBy: $orderBy
          minFlips: $minFlips
          first: 25
          after: $after
        ) {
          totalCount
          pageInfo {
            hasNextPage
            endCursor
          }
          nodes {
            ...Scenario
          }
        }
      }
    }
  `,
  [ScenarioFields, ReleaseNameFields],
);

/** Pages through `Journey.scenarios`. `releaseNames` correspond by index to the `verdicts` of each scenario. */
export function useScenarios(variables: VariablesOf<typeof ScenariosQuery>, enabled = true) {
  const { firstPage, ...list } = usePagedQuery(ScenariosQuery, variables, {
    enabled,
    getConnection: (data) => data.journey?.scenarios,
    callsPatronus: variables.vendor !== 'CONFIDENT',
    placeholderKey: variables.journey,
  });
  const columns = firstPage?.journey?.columns?.nodes[0]?.verdicts ?? [];
  return { ...list, releaseNames: columns.map(({ release }) => getReleaseName(release)) };
}

/** The test case at `index`, which defaults to the newest failure, beside the nearest pass if it failed. */
export function selectConversations(
  { verdicts }: Scenario,
  index = Math.max(
    0,
    verdicts.findIndex(({ passed }) => passed === false),
  ),
) {
  const selected = verdicts[index];
  const olderFirst = [...verdicts.slice(index), ...verdicts.slice(0, index).reverse()];
  const pass = selected?.passed === false ? olderFirst.find(({ passed }) => passed) : undefined;
  return {
    testCase: (selected?.testCase ?? olderFirst.find(({ testCase }) => testCase)?.testCase)?.id,
    beside: pass?.testCase?.id,
  };
}
