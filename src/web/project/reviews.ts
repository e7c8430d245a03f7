import type { ResultOf } from 'gql.tada';
import { useEffect, useState } from 'preact/hooks';
import type { ResponseError } from '../api/gateway.ts';
import { graphql } from '../api/graphql.ts';
import { createLimiter } from '../api/limiter.ts';
import { useGatewayQuery, useGatewayQueries, type QueryState } from '../api/use-gateway-query.ts';
import { ReleaseFields, ReleaseNameFields } from '../api/releases.ts';
import { FindingFields, toReviewArguments } from '../api/review.ts';
import { RateFields } from '../components/rate.tsx';
import type { Named } from '../format.ts';
import type { View } from '../view.ts';

const TotalsFields = graphql(
  `
    fragment ReviewTotals on ReleaseTotals {
      outcomes {
        passRate {
          ...Rate
        }
      }
      evaluationPassRate {
        ...Rate
      }
    }
  `,
  [RateFields],
);

export type ProjectReview = NonNullable<ResultOf<typeof ProjectReviewQuery>['releaseReview']>;

const ProjectReviewQuery = graphql(
  `
    query ProjectReview(
      $journeyIds: [ID!]
      $candidate: ReleaseInput
      $baseline: ReleaseInput
      $policy: ReleasePolicy
    ) {
      releaseReview(journeyIds: $journeyIds, candidate: $candidate, baseline: $baseline, policy: $policy) {
        decision
        findings {
          ...Finding
        }
        baseline {
          ...ReviewTotals
        }
        candidate {
          ...ReviewTotals
        }
        journeys {
          journey {
            id
          }
          decision
          findings {
            blocking
            isCause
            message
          }
          candidate {
            release {
              ...Release
            }
          }
          history {
            ...ReleaseName
          }
        }
      }
    }
  `,
  [FindingFields, TotalsFields, ReleaseFields, ReleaseNameFields],
);

export type RowReview = ProjectReview['journeys'][number];

export interface Row {
  journey: Named;
  review?: RowReview;
  errors?: ResponseError[];
  /** Set for a provisional review. The age of the project's review is shown once, above the list. */
  freshness?: QueryState<unknown>['freshness'];
}

/** Leaves some of the browser's six connections for the trends and for navigation. */
const limiter = createLimiter(2);

/** A journey without a candidate is `HOLD` when it is named, but has no decision in the project's review. */
const toProvisional = (review?: RowReview) =>
  review && !review.candidate ? { ...review, decision: null, findings: [] } : review;

const DECISION_ORDER = ['HOLD', 'PENDING', undefined, 'PASS', null];

/**
 * The project's decision is one review of all journeys, whose p-values are adjusted together. With a cold cache it
 * can take minutes, so each journey is first reviewed alone, which fills the list and warms the gateway's cache.
 * After that only the project's review is polled. It is persisted, so a reload skips the first stage.
 */
export function useReviews(journeys: Named[], view: View) {
  const reviewArguments = toReviewArguments(view);
  const [isWarm, setIsWarm] = useState(false);
  const query = useGatewayQuery(
    ProjectReviewQuery,
    { journeyIds: view.journeys, ...reviewArguments },
    { enabled: isWarm, callsPatronus: true, isPersisted: true },
  );
  const projectReview = query.data?.releaseReview;
  const provisional = useGatewayQueries(
    ProjectReviewQuery,
    journeys.map(({ id }) => ({ journeyIds: [id], ...reviewArguments })),
    { enabled: !projectReview && !query.isLoading, callsPatronus: true, limiter },
  );

  const reviewedCount = provisional.filter(({ data }) => data?.releaseReview).length;
  const failedCount = provisional.filter(
    ({ data, errors }) => !data?.releaseReview && errors.length > 0,
  ).length;
  const canReviewProject = Boolean(projectReview) || reviewedCount + failedCount === journeys.length;
  useEffect(() => {
    if (canReviewProject) setIsWarm(true);
  }, [canReviewProject]);

  const rows: Row[] = projectReview
    ? projectReview.journeys.map((review) => ({
        journey: journeys.find(({ id }) => id === review.journey.id) ?? { id: review.journey.id, name: null },
        review,
      }))
    : journeys
        .map((journey, index) => ({
          journey,
          review: toProvisional(provisional[index]?.data?.releaseReview?.journeys[0]),
          errors: provisional[index]?.errors,
          freshness: provisional[index]?.freshness,
        }))
        .sort(
          (a, b) => DECISION_ORDER.indexOf(a.review?.decision) - DECISION_ORDER.indexOf(b.review?.decision),
        );
  return { query, projectReview, rows, progress: { reviewedCount, failedCount } };
}
