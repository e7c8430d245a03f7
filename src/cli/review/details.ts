import { CommandError } from '../command-error.ts';
import type { GraphResponse } from '../graph/connection.ts';
import { describeErrors, omitNotConfigured } from '../graph/errors.ts';
import type { Graph } from '../graph/graph.ts';
import { suggestPolicy } from './policy-suggestion.ts';
import type { JourneyReview, Review, ReviewVariables, Run } from './review.ts';
import {
  SCENARIOS_FRAGMENT,
  toFailureGroup,
  toScenarioList,
  type FailureGroup,
  type FailureGroupData,
  type ScenarioList,
  type ScenarioListData,
} from './scenarios.ts';

export interface SettingChange {
  name: string;
  baseline: string[];
  candidate: string[];
}

/** A journey's review, with the details that explain it but do not affect its decision. */
export interface JourneyReport extends JourneyReview {
  journey: { id: string; name: string | null };
  url: string | null;
  changedSettings: SettingChange[] | null;
  uncomparedSettings: string[] | null;
  newlyFailing: ScenarioList | null;
  /** Null unless the review is held or pending. */
  failureGroups: FailureGroup[] | null;
  /** In Mermaid, and only for a held journey. */
  diagram: string | null;
}

export interface Report extends Review<JourneyReport> {
  /** The lines of the policy file that would accept a hold. */
  policySuggestion: string | null;
  /** The cause, if some details are missing. */
  detailsError: string | null;
}

interface Details {
  journey: { id: string; name: string | null };
  url: string | null;
  /** The map, as shaded by each vendor that holds a journey. */
  candidate: Partial<Record<string, string | null>> | null;
  candidateRuns: { testRunId: string }[];
  baselineRuns: { testRunId: string }[];
  changedSettings: SettingChange[] | null;
  uncomparedSettings: string[] | null;
  scenarios: ScenarioListData | null;
  failureGroups?: FailureGroupData[] | null;
}

const DETAILS = `query ReviewDetails(
  $journeyIds: [ID!], $candidate: ReleaseInput, $baseline: ReleaseInput, $policy: ReleasePolicy,
  $withGroups: Boolean!, $withConfidentMaps: Boolean!, $withPatronusMaps: Boolean!
) {
  releaseReview(journeyIds: $journeyIds, candidate: $candidate, baseline: $baseline, policy: $policy) {
    journeys {
      journey { id name }
      url
      candidate {
        identifier
        CONFIDENT: diagram(shadeBy: CONFIDENT) @include(if: $withConfidentMaps)
        PATRONUS: diagram(shadeBy: PATRONUS) @include(if: $withPatronusMaps)
      }
      candidateRuns { testRunId }
      baselineRuns { testRunId }
      changedSettings { name baseline candidate }
      uncomparedSettings
      scenarios(change: NEWLY_FAILING, first: 5) { ...Scenarios }
      failureGroups @include(if: $withGroups) {
        vendor metricName state { id name }
        scenarios(first: 3) { ...Scenarios }
      }
    }
  }
}
${SCENARIOS_FRAGMENT}`;

const toRunsKey = (journey: Record<'candidateRuns' | 'baselineRuns', Pick<Run, 'testRunId'>[]>) =>
  JSON.stringify(
    [journey.candidateRuns, journey.baselineRuns].map((runs) => runs.map((run) => run.testRunId)),
  );

const getShadingVendor = ({ decision, heldBy }: JourneyReview) =>
  decision === 'HOLD' ? (heldBy ?? 'CONFIDENT') : undefined;

function toJourneyReport(review: JourneyReview, details: Details | undefined): JourneyReport {
  // If a run started between the two queries, these are the details of another release.
  const matching = details && toRunsKey(details) === toRunsKey(review) ? details : undefined;
  const shadingVendor = getShadingVendor(review);
  return {
    ...review,
    journey: { ...review.journey, name: details?.journey.name ?? null },
    url: details?.url ?? null,
    changedSettings: matching?.changedSettings ?? null,
    uncomparedSettings: matching?.uncomparedSettings ?? null,
    newlyFailing: matching?.scenarios ? toScenarioList(matching.scenarios) : null,
    failureGroups: matching?.failureGroups?.map(toFailureGroup) ?? null,
    diagram: (shadingVendor && matching?.candidate?.[shadingVendor]) ?? null,
  };
}

/** Reads the details in a separate query, so that an error in them cannot discard the decision. */
export async function addDetails(
  graph: Graph,
  review: Review,
  variables: ReviewVariables,
  { withMaps = false, signal }: { withMaps?: boolean; signal?: AbortSignal },
): Promise<Report> {
  const shadingVendors = withMaps ? review.journeys.map(getShadingVendor) : [];
  const { data, errors } = await graph
    .query<{ releaseReview: { journeys: Details[] } | null }>({
      query: DETAILS,
      variables: {
        ...variables,
        withGroups: review.decision !== 'PASS',
        withConfidentMaps: shadingVendors.includes('CONFIDENT'),
        withPatronusMaps: shadingVendors.includes('PATRONUS'),
      },
      signal,
    })
    .catch((error: unknown): GraphResponse<never> => {
      if (!(error instanceof CommandError)) throw error;
      return { errors: [{ message: error.message }] };
    });
  const detailsById = new Map(data?.releaseReview?.journeys.map((details) => [details.journey.id, details]));
  const failures = omitNotConfigured(errors);
  return {
    ...review,
    journeys: review.journeys.map((journey) => toJourneyReport(journey, detailsById.get(journey.journey.id))),
    policySuggestion: suggestPolicy(review, Date.now(), variables.journeyIds),
    detailsError: failures.length > 0 ? describeErrors(failures) : null,
  };
}
