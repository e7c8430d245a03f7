import { quoteName } from '../analytics/review/finding.ts';
import type { Policy } from '../analytics/review/policy.ts';
import { isCancelled, isInProgress } from '../analytics/review/releases.ts';
import { createInputError, GatewayError, quote } from '../errors.ts';
import { DAY_MS } from '../instant.ts';
import type { NameKind, ReleaseSelector } from '../runs/journey-resolver.ts';
import { compareListings, getIdentifier, type RunFilter } from '../runs/run-list.ts';
import { toRunFacts } from '../runs/timeline.ts';
import type { Listing } from '../vendors/confident/client.ts';
import type { Journey } from './journey.ts';
import type { Project } from './project.ts';
import { checkNamedBaseline, type ProjectRun } from './release-baseline.ts';
import type { Release } from './release.ts';

export interface ReviewRequest {
  readonly journeyIds?: readonly string[];
  readonly candidate?: ReleaseSelector;
  readonly baseline?: ReleaseSelector;
  readonly policy: Policy;
}

/** The releases to compare in one journey, before their metrics and Patronus results are read. */
export interface JourneySelection {
  readonly journey: Journey;
  readonly candidate?: Release;
  /** Why there is no `candidate`. */
  readonly absence?: string;
  /** Newest first. */
  readonly history: readonly Release[];
  /** Whether the request names a baseline that this journey has. It is then `history[0]`. */
  readonly isBaselineNamed?: boolean;
  /** Whether `candidate` is off the mainline. */
  readonly isBranch?: boolean;
  readonly awaitsBaseline?: boolean;
  /** The accepted releases that are off the mainline, or newer than a named baseline. */
  readonly acceptedBranches?: readonly Release[];
  /** The ids of the runs of the accepted releases. */
  readonly acceptedRunIds?: ReadonlySet<string>;
}

export interface ReleaseSelection {
  readonly journeys: readonly JourneySelection[];
  /** Whether a run of a candidate is in progress, in any journey or in none yet. */
  readonly expectsTestCases: boolean;
  /** The candidates' runs that have not completed and have no test cases, so that no journey reports them. */
  readonly emptyRuns: readonly ProjectRun[];
}

type SideName = 'baseline' | 'candidate';

const DORMANT_AFTER_MS = 30 * DAY_MS;

export const createNotFoundError = (argument: SideName, message: string) =>
  new GatewayError('NOT_FOUND', message, { vendor: 'CONFIDENT', argument });

export function describeSelector(selector: ReleaseSelector): string {
  if ('identifier' in selector) return `with the identifier ${quote(selector.identifier)}`;
  if ('containingRunId' in selector) return `in the release of ${quote(selector.containingRunId)}`;
  return `with the id ${selector.testRunIds.slice(0, 3).map(quote).join(' or ')}`;
}

/** Finds each journey's candidate and history. */
export async function selectReleases(project: Project, request: ReviewRequest): Promise<ReleaseSelection> {
  const [journeys, namedRuns, baselineRuns] = await Promise.all([
    request.journeyIds?.map((id) => project.getJourney(id)) ?? project.listJourneys(),
    request.candidate && listProjectRuns(project, 'candidate', request.candidate),
    request.baseline ? listProjectRuns(project, 'baseline', request.baseline) : [],
  ]);
  const mainline = await project.loaders.runs.resolveMainline(request.policy.mainline);
  const candidates = await Promise.all(
    journeys.map(async ({ releases }) =>
      request.candidate ? releases.find(request.candidate) : (await releases.list({ count: 1, mainline }))[0],
    ),
  );
  const newestMs = Math.max(...candidates.map((release) => release?.startMs ?? -Infinity));
  const selections = await Promise.all(
    journeys.map(async (journey, index): Promise<JourneySelection> => {
      const candidate = candidates[index];
      if (!candidate) {
        const absence = request.candidate
          ? `has no test run ${describeSelector(request.candidate)}`
          : mainline && 'has no release on the mainline';
        return { journey, absence, history: [] };
      }
      if (!request.candidate && !request.journeyIds && newestMs - candidate.startMs > DORMANT_AFTER_MS) {
        return {
          journey,
          absence: 'was last run over 30 days before the newest run of the project',
          history: [],
        };
      }
      return selectHistory(candidate, request, mainline, baselineRuns);
    }),
  );
  const reviewed = selections.flatMap(({ candidate }) => candidate ?? []);
  const candidateRuns = namedRuns ?? (await listDefaultCandidateRuns(project, reviewed));
  const expectsTestCases = candidateRuns.some(isInProgress);
  await checkBaselineExists(request, selections, expectsTestCases);
  return {
    journeys: selections,
    expectsTestCases,
    emptyRuns: await findEmptyRuns(project, candidateRuns, reviewed),
  };
}

async function selectHistory(
  candidate: Release,
  request: ReviewRequest,
  mainline: RunFilter | undefined,
  baselineRuns: readonly ProjectRun[],
): Promise<JourneySelection> {
  const { journey } = candidate;
  const baseline = request.baseline && (await journey.releases.find(request.baseline));
  if (baseline?.sharesRunWith(candidate)) {
    if (request.candidate)
      throw createInputError('baseline and candidate', 'share a test run. Name two different releases');
    return {
      journey,
      absence: `has not been run since the baseline, ${quoteName(baseline.label)}`,
      history: [],
    };
  }
  const awaitsBaseline =
    request.baseline && (await checkNamedBaseline(baseline, candidate, baselineRuns)) === 'AWAITED';
  const isBaselineNamed = Boolean(baseline?.runs.length);
  const acceptedNames = (request.policy.accept ?? [])
    .filter(({ journeyId = journey.id }) => journeyId === journey.id)
    .map(({ release }) => release);
  const { releases, ...accepted } = await journey.releases.loadHistory({
    ...{ candidate, mainline, acceptedNames },
    baseline: isBaselineNamed ? baseline : undefined,
    // A journey that the named baseline lacks is new, so it has no history.
    isEmpty: request.baseline !== undefined && !isBaselineNamed,
  });
  const isBranch = !candidate.isOn(mainline);
  return { journey, candidate, history: releases, isBaselineNamed, isBranch, awaitsBaseline, ...accepted };
}

/** Returns the runs that `selector` names in the project, whichever journeys they tested, newest first. */
async function listProjectRuns(
  project: Project,
  side: SideName,
  selector: ReleaseSelector,
): Promise<ProjectRun[]> {
  const { runs } = project.loaders;
  async function listNamed(name: string, expectedKind: NameKind) {
    const listing = await runs.findListing(name, expectedKind);
    if (listing)
      return 'testRunIds' in selector && listing.id === name ? [listing] : runs.listPooled(listing);
    const missing = 'identifier' in selector ? selector : { testRunIds: [name] };
    throw createNotFoundError(side, `There is no test run ${describeSelector(missing)} to be the ${side}.`);
  }
  const lists = await Promise.all(
    'identifier' in selector
      ? [listNamed(selector.identifier, 'identifier')]
      : ('testRunIds' in selector ? selector.testRunIds : [selector.containingRunId]).map((name) =>
          listNamed(name, 'id'),
        ),
  );
  return toProjectRuns(lists);
}

/** Treats each default candidate as named, so that a shard with no test cases counts either way. */
async function listDefaultCandidateRuns(
  project: Project,
  candidates: readonly Release[],
): Promise<ProjectRun[]> {
  const { runs, testRuns } = project.loaders;
  const listings = [...(testRuns.list.known?.values() ?? [])];
  const newestRuns = candidates.map(
    ({ identifier, listing }) =>
      (identifier !== null && listings.find((run) => getIdentifier(run) === identifier)) || listing,
  );
  return toProjectRuns(
    await Promise.all(Array.from(new Set(newestRuns), (listing) => runs.listPooled(listing))),
  );
}

const toProjectRuns = (lists: readonly Listing[][]): ProjectRun[] =>
  [...new Set(lists.flat())]
    .sort(compareListings)
    .map((listing) => ({ id: listing.id, ...toRunFacts(listing) }));

async function findEmptyRuns(project: Project, runs: readonly ProjectRun[], candidates: readonly Release[]) {
  if (runs.every(isCancelled)) return candidates.some(({ status }) => status === 'CANCELLED') ? [] : runs;
  const reviewedIds = new Set(
    candidates.flatMap((release) => release.runs.map(({ testRunId }) => testRunId)),
  );
  const incomplete = runs.filter(
    (run) => !reviewedIds.has(run.id) && (isInProgress(run) || run.status === 'ERRORED'),
  );
  const counts = await Promise.all(incomplete.map(({ id }) => project.loaders.testRuns.countTestCases(id)));
  return incomplete.filter((_run, index) => counts[index] === 0);
}

/** One journey may be newer than the named baseline. If no journey has it, the wrong release was named. */
async function checkBaselineExists(
  { baseline, journeyIds }: ReviewRequest,
  selections: readonly JourneySelection[],
  expectsTestCases: boolean,
) {
  if (!baseline || selections.every(({ candidate }) => !candidate)) return;
  if (selections.some(({ isBaselineNamed, awaitsBaseline }) => isBaselineNamed || awaitsBaseline)) return;
  // The new journey may be the first to run, before those that have the baseline.
  const awaited = journeyIds || expectsTestCases ? selections.filter(({ candidate }) => !candidate) : [];
  const baselines = await Promise.all(awaited.map(({ journey }) => journey.releases.find(baseline)));
  if (baselines.some((release) => release?.runs.length)) return;
  throw createNotFoundError(
    'baseline',
    `No journey under review has a test run ${describeSelector(baseline)} that can be the baseline.`,
  );
}
