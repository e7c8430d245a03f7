import type { Policy } from '../../analytics/review/policy.ts';
import { omitNotConfigured, ResponseError } from '../graph/errors.ts';
import type { Graph } from '../graph/graph.ts';
import type { PassRate } from '../report/text.ts';
import { toPolicyInput } from './policy-input.ts';

export type Decision = 'PASS' | 'HOLD' | 'PENDING';

export interface Metric {
  vendor: string;
  name: string;
  passRate: PassRate;
}

export interface ReleaseName {
  identifier: string | null;
  testRuns: { testRunId: string }[];
}

export interface Finding {
  kind: string;
  blocking: boolean;
  message: string;
  isCause: boolean;
  isAcceptable: boolean;
  symptoms: Pick<Finding, 'kind' | 'message'>[];
  since: ReleaseName | null;
  vendor: string | null;
  metricName: string | null;
  stateIds: string[] | null;
  testCases: { totalCount: number; nodes: { id: string }[] } | null;
}

export interface Totals {
  outcomes: { total: number; errored: number; undecided: number; passRate: PassRate };
  followRate: PassRate;
  evaluationPassRate: PassRate | null;
}

export interface Side extends Totals {
  identifier: string | null;
  /** Null if Patronus has no key. */
  linkedShare: number | null;
}

export interface Run {
  testRunId: string;
  identifier: string | null;
  /** Only `withResultCounts`. Each `passRate` counts single results. */
  evaluationSummary?: { linked: number; metrics: Metric[] } | null;
}

export interface JourneyReview {
  journey: { id: string };
  decision: Decision | null;
  heldBy: string | null;
  findings: Finding[];
  baseline: Side | null;
  candidate: Side | null;
  baselineRuns: Run[];
  candidateRuns: Run[];
  skippedRuns: Run[];
  metrics: { baseline: Metric | null; candidate: Metric | null }[];
}

export interface Review<Journey = JourneyReview> {
  decision: Decision;
  findings: Finding[];
  baseline: Totals | null;
  candidate: Totals | null;
  journeys: Journey[];
}

const TOTALS = `
  outcomes { total errored undecided passRate { ...Rate } }
  followRate { ...Rate }
  evaluationPassRate { ...Rate }`;

const REVIEW = `query Review(
  $journeyIds: [ID!], $candidate: ReleaseInput, $baseline: ReleaseInput, $policy: ReleasePolicy, $withResultCounts: Boolean!
) {
  releaseReview(journeyIds: $journeyIds, candidate: $candidate, baseline: $baseline, policy: $policy) {
    decision
    findings { ...Finding }
    baseline { ${TOTALS} }
    candidate { ${TOTALS} }
    journeys {
      journey { id }
      decision
      heldBy
      findings { ...Finding }
      baseline { ...Side }
      candidate { ...Side }
      baselineRuns { ...Run ...ResultCounts }
      candidateRuns { ...Run ...ResultCounts }
      skippedRuns { ...Run }
      metrics { baseline { ...Metric } candidate { ...Metric } }
    }
  }
}
fragment Finding on ReleaseFinding {
  kind blocking message vendor metricName stateIds adjustedPValue isCause isAcceptable
  symptoms { kind message }
  since { identifier testRuns { testRunId } }
  baseline { ...Rate }
  candidate { ...Rate }
  testCases(first: 3) { totalCount nodes { id } }
}
fragment Side on ReleaseSide { identifier ${TOTALS} linkedShare }
fragment Run on TestRunResult { testRunId identifier }
fragment ResultCounts on TestRunResult {
  evaluationSummary @include(if: $withResultCounts) { linked metrics { ...Metric } }
}
fragment Metric on MetricResult { vendor name passRate { ...Rate } }
fragment Rate on PassRate { passed failed rate }`;

export type ReviewVariables = ReturnType<typeof toReviewVariables>;

/** The graph takes a run's id in place of an identifier. */
const toReleaseInput = (identifier?: string) => (identifier === undefined ? undefined : { identifier });

export const toReviewVariables = (request: {
  journeyIds?: string[];
  run?: string;
  baseline?: string;
  policy: Policy;
}) => ({
  journeyIds: request.journeyIds,
  candidate: toReleaseInput(request.run),
  baseline: toReleaseInput(request.baseline),
  policy: toPolicyInput(request.policy),
});

export const isUnfinished = ({ kind }: Finding) => kind === 'RUN_UNFINISHED';

/** Returns the finding's metric with its vendor's prefix, as the policy names it. */
export function qualifyMetricName({ vendor, metricName }: Finding): string | null {
  const prefix = `${vendor?.toLowerCase() ?? ''}:`;
  return metricName && (metricName.startsWith(prefix) ? metricName : prefix + metricName);
}

export const getReleaseLabel = ({ identifier, testRuns: [run] }: ReleaseName) =>
  identifier?.trim() || (run?.testRunId ?? null);

/** A finding that no other explains, and the findings that it explains. */
export interface Cause {
  finding: Finding;
  symptoms: Finding[];
}

/** The query selects only enough of each symptom to find it among `findings`, which has them all. */
export const groupByCause = (findings: Finding[]): Cause[] =>
  findings
    .filter(({ isCause }) => isCause)
    .map((finding) => ({
      finding,
      symptoms: findings.filter(
        ({ isCause, kind, message }) =>
          !isCause &&
          finding.symptoms.some((symptom) => symptom.kind === kind && symptom.message === message),
      ),
    }));

export async function readReview(
  graph: Graph,
  variables: ReviewVariables,
  {
    withResultCounts = false,
    ...options
  }: { noCache?: boolean; signal?: AbortSignal; withResultCounts?: boolean },
): Promise<Review> {
  const { data, errors = [] } = await graph.query<{ releaseReview: Review | null }>({
    query: REVIEW,
    variables: { ...variables, withResultCounts },
    ...options,
  });
  if (!data?.releaseReview) throw new ResponseError(errors);
  const failures = omitNotConfigured(errors);
  if (failures.length > 0) throw new ResponseError(failures);
  return data.releaseReview;
}
