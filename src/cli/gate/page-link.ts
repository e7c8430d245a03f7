import type { Report } from '../review/details.ts';
import type { ReviewVariables } from '../review/review.ts';

/** Common proxies reject a request line of over 8 kB. */
const MAX_URL_LENGTH = 8_000;

export interface GateReport extends Report {
  /** The same review in the gateway's page, if its address is known. */
  pageUrl: string | null;
}

/** Returns a run that every candidate has, so that the link does not move on to a later release. */
function findSharedRunId({ journeys }: Report): string | undefined {
  const [firstRuns = [], ...otherRuns] = journeys
    .map(({ candidateRuns }) => candidateRuns.map(({ testRunId }) => testRunId))
    .filter((ids) => ids.length > 0);
  return firstRuns.find((id) => otherRuns.every((ids) => ids.includes(id)));
}

/** Returns the identifier of every candidate, if they have the same one, as shards of separate journeys do. */
function findSharedIdentifier({ journeys }: Report): string | undefined {
  const identifiers = new Set(journeys.flatMap(({ candidate }) => (candidate ? [candidate.identifier] : [])));
  return identifiers.size === 1 ? ([...identifiers][0] ?? undefined) : undefined;
}

const omitEmptyLists = (_key: string, value: unknown) =>
  Array.isArray(value) && value.length === 0 ? undefined : value;

/** Returns null if the link would be too long, since one without its policy could show another decision. */
export function createPageUrl(endpoint: URL, variables: ReviewVariables, report: Report): string | null {
  const policy = JSON.stringify(variables.policy, omitEmptyLists);
  const parameters = {
    journey: variables.journeyIds,
    release: findSharedRunId(report) ?? variables.candidate?.identifier ?? findSharedIdentifier(report),
    // Naming a baseline excuses its falls, so one that the review selected is not named.
    baseline: variables.baseline?.identifier,
    policy: policy === '{}' ? undefined : policy,
  };
  const url = new URL('.', endpoint);
  for (const [name, values] of Object.entries(parameters))
    for (const value of [values ?? []].flat()) url.searchParams.append(name, value);
  return url.href.length > MAX_URL_LENGTH ? null : url.href;
}
