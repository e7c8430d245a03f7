import type { ResultOf } from 'gql.tada';
import { graphql } from '../api/graphql.ts';
import type { ReviewState } from '../api/review.ts';
import { useGatewayQuery } from '../api/use-gateway-query.ts';
import { formatRate, formatEnum } from '../format.ts';
import { ChangedSettings, SettingsFields } from '../components/settings.tsx';
import { Empty, Panel } from '../components/panel.tsx';
import { RateFields, formatPassCount } from '../components/rate.tsx';
import { ExpandableList } from '../components/expandable-list.tsx';

const MetricRateFields = graphql(
  `
    fragment MetricRate on MetricResult {
      name
      vendor
      passRate {
        ...Rate
      }
    }
  `,
  [RateFields],
);

const ChangesQuery = graphql(
  `
    query Changes($journey: ID!, $candidate: ReleaseInput, $baseline: ReleaseInput, $policy: ReleasePolicy) {
      releaseReview(journeyIds: [$journey], candidate: $candidate, baseline: $baseline, policy: $policy) {
        journeys {
          ...Settings
          metrics {
            baseline {
              ...MetricRate
            }
            candidate {
              ...MetricRate
            }
          }
        }
      }
    }
  `,
  [MetricRateFields, SettingsFields],
);

type Metric = ResultOf<typeof MetricRateFields> | null;
type MetricChange = Record<'baseline' | 'candidate', Metric>;

const getRate = (metric: Metric) => metric?.passRate.rate ?? null;

/** A metric that was added or removed counts as the largest decrease. */
function getDecrease({ baseline, candidate }: MetricChange) {
  const [before, after] = [getRate(baseline), getRate(candidate)];
  return before === null || after === null ? Number(before !== after) : before - after;
}

function MetricRow({ baseline, candidate }: MetricChange) {
  const { name, vendor = '' } = candidate ?? baseline ?? {};
  const formatMetric = (metric: Metric, absent: string) => (metric ? formatRate(getRate(metric)) : absent);
  return (
    <p class="spread">
      <span>
        <bdi>{name}</bdi> <span class="hint">{formatEnum(vendor)}</span>
      </span>
      <span class="change" title={candidate ? `${formatPassCount(candidate.passRate)} passed` : undefined}>
        <span class="hint">{formatMetric(baseline, 'new')} → </span>
        <b>{formatMetric(candidate, 'gone')}</b>
      </span>
    </p>
  );
}

export function Changes({ reviewState: { variables, detailOptions } }: { reviewState: ReviewState }) {
  const query = useGatewayQuery(ChangesQuery, variables, detailOptions);
  const review = query.data?.releaseReview?.journeys[0];
  const metrics = review?.metrics;
  return (
    <Panel title="What changed" hint="since the baseline" class="changes" query={query}>
      {review && <ChangedSettings {...review} />}
      {review?.changedSettings === null && metrics?.length === 0 && (
        <Empty>There are no recorded settings or metrics to compare.</Empty>
      )}
      <ExpandableList
        items={metrics?.toSorted((a, b) => getDecrease(b) - getDecrease(a)) ?? []}
        collapsedCount={4}
      >
        {(change) => (
          <li class="metric">
            <MetricRow {...change} />
          </li>
        )}
      </ExpandableList>
    </Panel>
  );
}
