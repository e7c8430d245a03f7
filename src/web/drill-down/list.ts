import { graphql } from '../api/graphql.ts';
import { getFindingKey, FindingKeyFields, type ReviewState } from '../api/review.ts';
import type { Releases } from '../api/releases.ts';
import type { Scope } from '../api/scope.ts';
import { useGatewayQuery } from '../api/use-gateway-query.ts';
import type { Named } from '../format.ts';
import { ScenarioChangeFields } from '../components/scenario-change.tsx';
import { DivergenceFields } from '../components/state-path.tsx';
import { hasList, toHref, type View } from '../view.ts';

/** The context in which the drawer resolves a list of test cases. */
export interface ListSource {
  scope: Scope;
  scopeName?: string;
  releases: Releases;
  reviewState: ReviewState;
  states: Named[];
}

const PageFields = graphql(
  `
    fragment Page on TestCaseConnection {
      totalCount
      offset
      previousPageCursor
      pageInfo {
        hasNextPage
        endCursor
      }
      nodes {
        id
        name
        outcome
        conformance {
          kind
          divergence {
            ...DivergenceStates
          }
        }
      }
    }
  `,
  [DivergenceFields],
);

const ListFields = graphql(
  `
    fragment List on TestCaseSet {
      testCases(filter: $filter, first: 25, after: $after) @include(if: $filtered) {
        ...Page
      }
      evaluationSummary @skip(if: $filtered) {
        agreement @include(if: $disagreements) {
          disagreements(first: 25, after: $after) {
            ...Page
          }
        }
        states @skip(if: $disagreements) {
          state {
            id
          }
          failedTestCases(first: 25, after: $after) {
            ...Page
          }
        }
      }
    }
  `,
  [PageFields],
);

const TestCasesQuery = graphql(
  `
    query TestCases(
      $journey: ID!
      $run: ID
      $window: ResultWindow
      $pooled: Boolean!
      $poolsReleases: Boolean!
      $poolsRuns: Boolean!
      $filter: TestCaseFilter
      $filtered: Boolean!
      $disagreements: Boolean!
      $after: String
    ) {
      journey(id: $journey) {
        release(containingRunId: $run) @skip(if: $pooled) {
          ...List
        }
        releasePool(window: $window) @include(if: $poolsReleases) {
          ...List
        }
        results(window: $window) @include(if: $poolsRuns) {
          ...List
        }
      }
    }
  `,
  [ListFields],
);

const FindingTestCasesQuery = graphql(
  `
    query FindingTestCases(
      $journey: ID!
      $candidate: ReleaseInput
      $baseline: ReleaseInput
      $policy: ReleasePolicy
      $after: String
    ) {
      releaseReview(journeyIds: [$journey], candidate: $candidate, baseline: $baseline, policy: $policy) {
        journeys {
          findings {
            ...FindingKey
            testCases(first: 25, after: $after) {
              ...Page
            }
          }
        }
      }
    }
  `,
  [FindingKeyFields, PageFields],
);

const ScenarioChangesQuery = graphql(
  `
    query ScenarioChanges(
      $journey: ID!
      $candidate: ReleaseInput
      $baseline: ReleaseInput
      $policy: ReleasePolicy
      $testCaseIds: [ID!]
    ) {
      releaseReview(journeyIds: [$journey], candidate: $candidate, baseline: $baseline, policy: $policy) {
        journeys {
          scenarios(testCaseIds: $testCaseIds) {
            nodes {
              ...ScenarioComparison
            }
          }
        }
      }
    }
  `,
  [ScenarioChangeFields],
);

/** The same for every page of one list. */
const getListKey = (view?: View) =>
  view && toHref({ ...view, after: undefined, testCase: undefined, beside: undefined });

function useSetList(view: View | undefined, scope: Scope) {
  const { state, path, hotspot, disagreements = false, failedOnly, after } = view ?? {};
  const filtered = !disagreements && !(state && failedOnly);
  const outcome = failedOnly ? ['FAILED' as const] : undefined;
  const filter = filtered ? { visited: state, intendedPath: path, divergence: hotspot, outcome } : undefined;
  const query = useGatewayQuery(
    TestCasesQuery,
    { ...scope, filter, filtered, disagreements, after },
    {
      enabled: view !== undefined && (scope.pooled || scope.run !== undefined),
      callsPatronus: !filtered,
      placeholderKey: getListKey(view),
    },
  );
  const { release, releasePool, results } = query.data?.journey ?? {};
  const { testCases, evaluationSummary } = release ?? releasePool ?? results ?? {};
  const atState = evaluationSummary?.states?.find((item) => item.state.id === state);
  return {
    query,
    page: testCases ?? evaluationSummary?.agreement?.disagreements ?? atState?.failedTestCases,
  };
}

function useFindingList(view: View | undefined, { variables, review }: ReviewState) {
  const enabled = view !== undefined && review !== undefined;
  const query = useGatewayQuery(
    FindingTestCasesQuery,
    { ...variables, after: view?.after },
    { enabled, callsPatronus: true, placeholderKey: getListKey(view) },
  );
  const findings = query.data?.releaseReview?.journeys[0]?.findings;
  return { query, page: findings?.find((finding) => getFindingKey(finding) === view?.finding)?.testCases };
}

/** The page of test cases that `view` selects, and the views of the adjacent pages. Without `view`, it sends nothing. */
export function useList(view: View | undefined, { scope, reviewState }: ListSource) {
  const listView = view && hasList(view) ? view : undefined;
  const setList = useSetList(listView?.finding ? undefined : listView, scope);
  const findingList = useFindingList(listView?.finding ? listView : undefined, reviewState);
  const { query, page } = listView?.finding ? findingList : setList;
  if (!listView || !page) return { query };
  return {
    query,
    page,
    previous: page.offset > 0 ? { ...view, after: page.previousPageCursor ?? undefined } : undefined,
    next: page.pageInfo.hasNextPage ? { ...view, after: page.pageInfo.endCursor ?? undefined } : undefined,
  };
}

export type List = ReturnType<typeof useList>;

/** For a finding's list, looks up how the scenario of each test case on the page changed since the baseline. */
export function useScenarioChanges(
  view: View,
  { page }: List,
  { variables, detailOptions, review }: ReviewState,
) {
  const testCaseIds = view.finding && review?.baseline ? (page?.nodes.map(({ id }) => id) ?? []) : [];
  const query = useGatewayQuery(
    ScenarioChangesQuery,
    { ...variables, testCaseIds },
    { ...detailOptions, enabled: testCaseIds.length > 0, placeholderKey: view.finding },
  );
  const scenarios = query.data?.releaseReview?.journeys[0]?.scenarios?.nodes;
  const findChange = (testCaseId?: string) =>
    scenarios?.find(({ candidate }) => candidate.some(({ id }) => id === testCaseId));
  return { query, findChange };
}

export type ScenarioChanges = ReturnType<typeof useScenarioChanges>;
