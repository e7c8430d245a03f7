import type { ResultOf } from 'gql.tada';
import { RateFields } from '../components/rate.tsx';
import type { View } from '../view.ts';
import { graphql } from './graphql.ts';
import { ReleaseNameFields } from './releases.ts';
import { useGatewayQuery } from './use-gateway-query.ts';

export const FindingKeyFields = graphql(`
  fragment FindingKey on ReleaseFinding {
    kind
    vendor
    metricName
    stateIds
  }
`);

/** Identifies a finding in the URL by its subject, since its index changes during a run. Confident is implied. */
export const getFindingKey = ({ kind, vendor, metricName, stateIds }: ResultOf<typeof FindingKeyFields>) =>
  [kind, (metricName !== null || vendor === 'PATRONUS') && vendor, metricName, ...(stateIds ?? [])]
    .filter(Boolean)
    .join(' ')
    .trim();

export const FindingFields = graphql(
  `
    fragment Finding on ReleaseFinding {
      ...FindingKey
      blocking
      message
      isCause
      symptoms {
        message
      }
      since {
        ...ReleaseName
      }
      baseline {
        ...Rate
      }
      candidate {
        ...Rate
      }
      testCases(first: 0) {
        totalCount
      }
    }
  `,
  [FindingKeyFields, RateFields, ReleaseNameFields],
);

export type Finding = ResultOf<typeof FindingFields>;

const ReviewQuery = graphql(
  `
    query Review($journey: ID!, $candidate: ReleaseInput, $baseline: ReleaseInput, $policy: ReleasePolicy) {
      releaseReview(journeyIds: [$journey], candidate: $candidate, baseline: $baseline, policy: $policy) {
        decision
        findings {
          ...Finding
        }
        journeys {
          heldBy
          candidate {
            release {
              ...ReleaseName
            }
          }
          baseline {
            release {
              ...ReleaseName
            }
          }
          history {
            ...ReleaseName
          }
          findings {
            ...Finding
          }
        }
      }
    }
  `,
  [FindingFields, ReleaseNameFields],
);

type ReleasePolicy = ReturnType<typeof graphql.scalar<'ReleasePolicy'>>;

/** The `releaseReview` arguments that `evalgraph gate` sends for the same names. `runId` resolves `view.release`. */
export function toReviewArguments({ exact, policy, ...view }: View, runId = view.release) {
  function toReleaseInput(side: 'release' | 'baseline', containingRunId?: string) {
    const name = view[side];
    if (name && exact?.includes(side)) return { testRunIds: [name] };
    return containingRunId === undefined ? undefined : { containingRunId };
  }
  return {
    candidate: toReleaseInput('release', runId),
    baseline: toReleaseInput('baseline', view.baseline),
    policy: policy === undefined ? undefined : (JSON.parse(policy) as ReleasePolicy),
  };
}

/** The review of one journey, for the release that contains `runId`. */
export function useReview(view: View & { journey: string }, runId: string | undefined) {
  const variables = { journey: view.journey, ...toReviewArguments(view, runId) };
  const options = {
    enabled: runId !== undefined,
    callsPatronus: true,
    placeholderKey: runId && view.journey,
  };
  const query = useGatewayQuery(ReviewQuery, variables, options);
  const releaseReview = query.data?.releaseReview;
  const journeyReview = releaseReview?.journeys[0];
  // A shard with no test cases belongs to no journey, but its finding determines the decision too.
  const review = journeyReview && {
    ...journeyReview,
    decision: releaseReview.decision,
    findings: [...releaseReview.findings, ...journeyReview.findings],
  };
  // Queries for the review's details wait for it, and then find its vendor responses cached.
  const detailOptions = { ...options, enabled: review !== undefined && !query.isPlaceholder };
  return { query, variables, detailOptions, review };
}

export type ReviewState = ReturnType<typeof useReview>;
export type JourneyReview = NonNullable<ReviewState['review']>;
