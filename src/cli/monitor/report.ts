import { CommandError } from '../command-error.ts';
import { describeErrors } from '../graph/errors.ts';
import type { Graph } from '../graph/graph.ts';
import type { PassRate } from '../report/text.ts';
import { toTimestamp } from '../time.ts';

const EXAMPLE_COUNT = 3;

const QUERY = /* GraphQL */ `
  query Monitor($filter: EvaluationFilter, $hours: Int, $referenceDays: Int, $end: DateTime, $withDetails: Boolean!) {
    productionReview(filter: $filter, hours: $hours, referenceDays: $referenceDays, end: $end) {
      status
      referenceStart
      start
      end
      findings {
        kind
        message
        since
        criterion { ...Criterion }
        segment { key value reference { ...Rate } current { ...Rate } }
        results(first: ${EXAMPLE_COUNT}) @include(if: $withDetails) {
          nodes { id createdAt evaluatedModelInput evaluatedModelOutput explanation }
        }
        releaseFindings @include(if: $withDetails) { kind blocking message journey { id name } }
      }
      criteria { ...Criterion }
    }
  }
  fragment Criterion on ProductionCriterion { app criteria count reference { ...Rate } current { ...Rate } }
  fragment Rate on PassRate { passed failed rate }
`;

export type Status = 'OK' | 'ALERT' | 'NO_DATA';

export interface Criterion {
  app: string | null;
  criteria: string;
  count: number;
  reference: PassRate;
  current: PassRate;
}

export type Failure = { id: string } & Record<
  'createdAt' | 'evaluatedModelInput' | 'evaluatedModelOutput' | 'explanation',
  string | null
>;

export interface Finding {
  kind: string;
  message: string;
  since: string | null;
  criterion: Criterion;
  segment: { key: string; value: string; reference: PassRate | null; current: PassRate } | null;
  results?: { nodes: Failure[] } | null;
  releaseFindings?:
    | {
        kind: string;
        blocking: boolean;
        message: string;
        journey: { id: string; name: string | null } | null;
      }[]
    | null;
}

interface Review {
  status: Status;
  referenceStart: string;
  start: string;
  end: string;
  findings: Finding[];
  criteria: Criterion[];
}

export interface Report extends Review {
  /** Why some `results` or `releaseFindings` are absent. The status does not depend on them. */
  detailsError: string | null;
}

export interface ReviewVariables {
  filter?: Record<string, unknown>;
  hours?: number;
  referenceDays?: number;
  end?: string;
}

/** A date means the end of that day in UTC, or now if the day has not ended. */
export function toEndTimestamp(option: string, input: string): string {
  const now = new Date();
  const [first, last] = [toTimestamp(option, input), toTimestamp(option, input, { isEnd: true })];
  if (first === last || new Date(first) > now) return first;
  return new Date(Math.min(Date.parse(last) + 1, now.getTime())).toISOString();
}

/** The details are a second query, so that an error or a limit in them cannot discard the status. */
export async function readReport(
  graph: Graph,
  variables: ReviewVariables,
  signal?: AbortSignal,
): Promise<Report> {
  const { productionReview: review } = await graph.read<{ productionReview: Review }>({
    query: QUERY,
    variables: { ...variables, withDetails: false },
    signal,
  });
  if (review.findings.length === 0) return { ...review, detailsError: null };
  try {
    const { data, errors } = await graph.query<{ productionReview: Review | null }>({
      query: QUERY,
      variables: { ...variables, end: review.end, withDetails: true },
      signal,
    });
    return { ...(data?.productionReview ?? review), detailsError: errors ? describeErrors(errors) : null };
  } catch (error) {
    if (error instanceof CommandError) return { ...review, detailsError: error.message };
    throw error;
  }
}
