import { useState } from 'preact/hooks';
import { pluralize } from '../../format.ts';
import { graphql } from '../api/graphql.ts';
import type { ReviewState } from '../api/review.ts';
import { mergeErrors, useGatewayQueries } from '../api/use-gateway-query.ts';
import { usePagedQuery } from '../api/use-paged-query.ts';
import { ExpandableList } from '../components/expandable-list.tsx';
import { Link } from '../components/link.tsx';
import { Empty, Panel } from '../components/panel.tsx';
import {
  formatScenarioHistory,
  getBaselineId,
  ScenarioChangeFields,
} from '../components/scenario-change.tsx';
import { StatePath } from '../components/state-path.tsx';
import { formatCount } from '../format.ts';
import type { View } from '../view.ts';

const NewlyFailingQuery = graphql(
  `
    query NewlyFailing(
      $journey: ID!
      $candidate: ReleaseInput
      $baseline: ReleaseInput
      $policy: ReleasePolicy
      $after: String
    ) {
      releaseReview(journeyIds: [$journey], candidate: $candidate, baseline: $baseline, policy: $policy) {
        journeys {
          fixed: scenarios(change: [FIXED], first: 0) {
            totalCount
          }
          scenarios(change: [NEWLY_FAILING], first: 25, after: $after) {
            totalCount
            pageInfo {
              hasNextPage
              endCursor
            }
            nodes {
              ...ScenarioComparison
              name
              states {
                id
                name
              }
              failure {
                testCase {
                  id
                }
              }
            }
          }
        }
      }
    }
  `,
  [ScenarioChangeFields],
);

const ReasonsQuery = graphql(`
  query FailureReasons(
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
            failure {
              metricName
              reason
              testCase {
                id
              }
            }
          }
        }
      }
    }
  }
`);

const COLLAPSED_COUNT = 4;
const REASON_BATCH_SIZE = 25;

/** Each Patronus reason costs a vendor call, so they are fetched only for the visible rows, and are not polled. */
function useReasons(testCaseIds: string[], { variables, detailOptions }: ReviewState) {
  // The collapsed rows are a batch of their own, so that expanding the list does not fetch them again.
  const batches = Map.groupBy(testCaseIds, (_id, index) =>
    Math.floor((index - COLLAPSED_COUNT) / REASON_BATCH_SIZE),
  );
  const queries = useGatewayQueries(
    ReasonsQuery,
    [...batches.values()].map((batch) => ({ ...variables, testCaseIds: batch })),
    { ...detailOptions, isPolled: false },
  );
  const failures = queries
    .flatMap(({ data }) => data?.releaseReview?.journeys[0]?.scenarios?.nodes ?? [])
    .flatMap(({ failure }) => failure ?? []);
  const reasonsById = new Map(
    failures.map(({ testCase, metricName, reason }) => [
      testCase.id,
      [metricName, reason].filter(Boolean).join(': '),
    ]),
  );
  return { queries, reasonsById };
}

export function NewlyFailing({ reviewState, view }: { reviewState: ReviewState; view: View }) {
  const { query, firstPage, nodes, totalCount, loadMore } = usePagedQuery(
    NewlyFailingQuery,
    reviewState.variables,
    {
      ...reviewState.detailOptions,
      getConnection: (data) => data.releaseReview?.journeys[0]?.scenarios,
    },
  );
  const [isExpanded, setIsExpanded] = useState(false);
  const visible = query.isPlaceholder
    ? []
    : (nodes?.slice(0, isExpanded ? undefined : COLLAPSED_COUNT) ?? []);
  const reasons = useReasons(
    visible.flatMap(({ failure }) => failure?.testCase.id ?? []),
    reviewState,
  );
  const fixedCount = firstPage?.releaseReview?.journeys[0]?.fixed?.totalCount ?? 0;
  const hint =
    totalCount !== undefined &&
    `${pluralize(totalCount, 'scenario')} that passed in the baseline; ${formatCount(fixedCount)} fixed`;
  return (
    <Panel
      title="Newly failing"
      hint={hint}
      query={{ ...query, ...mergeErrors([query, ...reasons.queries]) }}
    >
      {totalCount === 0 && <Empty>No scenario that passed in the baseline fails now.</Empty>}
      <ExpandableList
        items={nodes ?? []}
        collapsedCount={COLLAPSED_COUNT}
        expansion={[isExpanded, setIsExpanded]}
        totalCount={totalCount}
        loadMore={loadMore}
      >
        {(scenario) => {
          const { name, states, failure, candidate } = scenario;
          const testCase = (failure?.testCase ?? candidate[0])?.id;
          return (
            <li key={testCase}>
              <Link class="row scenario" to={{ ...view, testCase, beside: getBaselineId(scenario) }}>
                <bdi class="name">{name}</bdi>
                <span class="read">Compare</span>
                <bdi class="reason">{reasons.reasonsById.get(testCase ?? '')}</bdi>
                <span class="hint">
                  <StatePath states={states} />
                </span>
                <span class="hint">{formatScenarioHistory(scenario)}</span>
              </Link>
            </li>
          );
        }}
      </ExpandableList>
    </Panel>
  );
}
