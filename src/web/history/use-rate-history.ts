import type { ResultOf } from 'gql.tada';
import { CoverageFields, findCriterionGaps, formatCoverageGaps } from '../api/coverage.ts';
import { graphql } from '../api/graphql.ts';
import { getRunId, ReleaseFields, ReleaseNameFields } from '../api/releases.ts';
import type { ResultWindow } from '../api/scope.ts';
import { toGraphiqlUrl } from '../api/graphiql-link.ts';
import { mergeErrors, useGatewayQuery } from '../api/use-gateway-query.ts';
import { usePagedQuery } from '../api/use-paged-query.ts';
import { isNotConfigured } from '../components/panel.tsx';
import type { RatePoint } from '../components/rate-chart.tsx';
import { RateFields, type Rate } from '../components/rate.tsx';
import { toRatePoint } from '../components/release.tsx';
import { DEFAULT_HISTORY_LENGTH } from '../url-parameters.ts';
import type { View } from '../view.ts';

const RatesFields = graphql(
  `
    fragment Rates on JourneyRelease {
      ...Release
      conformance {
        followRate {
          ...Rate
        }
      }
      metrics {
        name
        passRate {
          ...Rate
        }
      }
    }
  `,
  [ReleaseFields, RateFields],
);

/** Each vendor's part is requested separately, so that Confident's rates never wait for Patronus. */
const RateHistoryQuery = graphql(
  `
    query RateHistory(
      $journey: ID!
      $window: ResultWindow
      $first: Int!
      $after: String
      $withConfident: Boolean!
      $withPatronus: Boolean!
    ) {
      journey(id: $journey) {
        confident: releases(window: $window, first: $first, after: $after) @include(if: $withConfident) {
          nodes {
            ...Rates
          }
          pageInfo {
            hasNextPage
            endCursor
          }
        }
        patronus: releases(window: $window, first: $first, after: $after) @include(if: $withPatronus) {
          nodes {
            ...ReleaseName
            ...Coverage
          }
          pageInfo {
            hasNextPage
            endCursor
          }
        }
      }
    }
  `,
  [RatesFields, ReleaseNameFields, CoverageFields],
);

const BranchRatesQuery = graphql(
  `
    query BranchRates($journey: ID!, $run: ID) {
      journey(id: $journey) {
        release(containingRunId: $run) {
          ...Rates
          ...Coverage
        }
      }
    }
  `,
  [RatesFields, CoverageFields],
);

export interface Series {
  name: string;
  vendor: 'CONFIDENT' | 'PATRONUS';
  /** What the rate is of: a vendor's verdicts on test cases, conformance, or the metric `metricName`. */
  measure: 'PASS_RATE' | 'FOLLOW_RATE' | 'METRIC';
  metricName?: string;
  /** Oldest first. */
  points: RatePoint[];
}

type Release = ResultOf<typeof RatesFields>;
type Coverage = ResultOf<typeof CoverageFields>;

function toConfidentSeries(view: View, releases: Release[]): Series[] {
  const toPoints = (getRate: (release: Release) => Rate | undefined) =>
    releases.map((release) => toRatePoint(view, release, getRate(release)));
  const names = new Set(releases.flatMap(({ metrics }) => metrics?.map(({ name }) => name) ?? []));
  const vendor = 'CONFIDENT';
  return [
    {
      name: 'Passed Confident',
      vendor,
      measure: 'PASS_RATE',
      points: toPoints(({ outcomes }) => outcomes.passRate),
    },
    {
      name: 'Kept to their path',
      vendor,
      measure: 'FOLLOW_RATE',
      points: toPoints(({ conformance }) => conformance.followRate),
    },
    ...[...names].map((name): Series => ({
      name,
      vendor,
      measure: 'METRIC',
      metricName: name,
      points: toPoints(({ metrics }) => metrics?.find((metric) => metric.name === name)?.passRate),
    })),
  ];
}

/** `coverages` correspond by index to `releases`. */
function toPatronusSeries(view: View, releases: Release[], coverages: (Coverage | undefined)[]): Series[] {
  const metricLists = coverages.map((coverage) => coverage?.evaluationSummary?.metrics ?? []);
  const gapLists = coverages.map((coverage, index) =>
    coverage ? findCriterionGaps(coverage, coverages[index - 1]) : [],
  );
  function toPoints(getRate: (index: number) => Rate | undefined, criterion?: string) {
    return releases.map((release, index) => {
      const point = toRatePoint(view, release, getRate(index));
      const gaps =
        gapLists[index]?.filter((gap) => criterion === undefined || gap.criterion === criterion) ?? [];
      return gaps.length > 0
        ? { ...point, caveat: point.caveat ?? `partial: judged ${formatCoverageGaps(gaps)}` }
        : point;
    });
  }
  // A criterion is one series through a change of evaluator, unless some release has two evaluators for it.
  const sharedNames = new Set(
    metricLists.flatMap((metrics) =>
      metrics.map(({ name }) => name).filter((name, index, names) => names.indexOf(name) < index),
    ),
  );
  const getLabel = ({ name, evaluatorId }: { name: string; evaluatorId: string | null }) =>
    sharedNames.has(name) ? `${name} (${evaluatorId ?? 'no evaluator'})` : name;
  const criteriaByLabel = new Map(metricLists.flat().map((metric) => [getLabel(metric), metric.name]));
  if (criteriaByLabel.size === 0) return [];
  const vendor = 'PATRONUS';
  return [
    {
      name: 'Passed Patronus',
      vendor,
      measure: 'PASS_RATE',
      points: toPoints((index) => coverages[index]?.evaluationSummary?.passRate),
    },
    ...[...criteriaByLabel].map(([label, metricName]): Series => ({
      name: label,
      vendor,
      measure: 'METRIC',
      metricName,
      points: toPoints(
        (index) => metricLists[index]?.find((metric) => getLabel(metric) === label)?.passRate,
        metricName,
      ),
    })),
  ];
}

/** Every rate of both vendors over the newest `length` mainline releases of `window`, and then the release of `branchRunId`. */
export function useRateHistory(
  view: View & { journey: string },
  window: ResultWindow,
  length: number,
  branchRunId?: string,
) {
  const variables = {
    journey: view.journey,
    window,
    first: Math.min(length, DEFAULT_HISTORY_LENGTH),
    withConfident: true,
    withPatronus: true,
  };
  const options = {
    minPageCount: Math.ceil(length / variables.first),
    isOnlyFirstPagePolled: true,
    placeholderKey: view.journey,
  };
  const confident = usePagedQuery(
    RateHistoryQuery,
    { ...variables, withPatronus: false },
    {
      ...options,
      getConnection: (data) => data.journey?.confident,
    },
  );
  const patronus = usePagedQuery(
    RateHistoryQuery,
    { ...variables, withConfident: false },
    {
      ...options,
      callsPatronus: true,
      getConnection: (data) => data.journey?.patronus,
    },
  );

  const branchQuery = useGatewayQuery(
    BranchRatesQuery,
    { journey: view.journey, run: branchRunId },
    { enabled: branchRunId !== undefined, callsPatronus: true },
  );
  const branch = [branchQuery.data?.journey?.release ?? []].flat();

  const releases = [...branch, ...(confident.nodes?.slice(0, length) ?? [])].reverse();
  const coveragesByRun = new Map(
    [...branch, ...(patronus.nodes ?? [])].map((release) => [getRunId(release), release]),
  );
  const coverages = releases.map((release) => coveragesByRun.get(getRunId(release)));
  const { errors, retry } = mergeErrors([confident.query, patronus.query, branchQuery]);
  return {
    query: {
      ...confident.query,
      errors: errors.filter((error) => !isNotConfigured(error)),
      retry,
      graphiqlUrl: toGraphiqlUrl(RateHistoryQuery, variables),
    },
    patronusQuery: patronus.query,
    releases,
    hasEarlier: confident.loadMore !== undefined || (confident.nodes?.length ?? 0) > length,
    series: [...toConfidentSeries(view, releases), ...toPatronusSeries(view, releases, coverages)],
  };
}

export type RateHistory = ReturnType<typeof useRateHistory>;
