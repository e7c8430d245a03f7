import { toEvidence, type Evidence } from '../analytics/review/evidence.ts';
import type { AcceptedBranch, ReleaseEvidence } from '../analytics/review/input.ts';
import { hasCode } from '../errors.ts';
import { groupByRunId } from '../runs/coverage.ts';
import { getEndMs } from '../runs/timeline.ts';
import { yieldToEventLoop } from '../event-loop.ts';
import type { TestCase } from '../vendors/confident/wire.ts';
import type { LinkedJudgement } from '../results/judgement.ts';
import { EVERYTHING } from './evaluation-filter.ts';
import { EvaluationSummary } from './evaluation-summary.ts';
import type { JourneySelection } from './release-selection.ts';
import type { Release } from './release.ts';

/** How many of the newest releases are read in full when a criterion's results arrive late. */
const FULLY_READ_RELEASE_COUNT = 5;
/** A release of the history counts the results recorded up to this long after its run ended. */
const EVIDENCE_DELAY_MS = 10 * 60_000;

type Judgements = ReadonlyMap<TestCase, readonly LinkedJudgement[]>;

/** A release with both vendors' verdicts. */
export interface JudgedRelease extends ReleaseEvidence {
  readonly release: Release;
  /** The evidence for each of `release.laterAttempts`. */
  readonly laterAttempts: readonly (readonly Evidence[])[];
  readonly isAccepted: boolean;
  /** Null when Patronus has no key. */
  readonly patronus: EvaluationSummary | null;
}

export interface JudgedSelection extends Omit<
  JourneySelection,
  'candidate' | 'history' | 'acceptedBranches'
> {
  readonly acceptedBranches: readonly AcceptedBranch[];
  readonly candidate?: JudgedRelease;
  /** Newest first. Except for a named baseline, these have only the results recorded during their runs. */
  readonly history: readonly JudgedRelease[];
}

function ignoreNotConfigured(error: unknown): null {
  if (hasCode(error, 'NOT_CONFIGURED')) return null;
  throw error;
}

const listAllAttempts = (release: Release) => [
  ...new Set([release.testCases, ...release.laterAttempts].flat()),
];

/** Loads every Patronus result that is linked to `release`. */
const loadAllJudgements = (release: Release): Promise<Judgements> =>
  release.journey.project.loaders.evaluations.judgements(listAllAttempts(release), EVERYTHING);

/** Loads the results recorded during each run of `release`, which bounds the cost of an old release. */
async function loadTimelyJudgements(release: Release): Promise<Judgements> {
  const { evaluations } = release.journey.project.loaders;
  const byRunId = groupByRunId(listAllAttempts(release));
  const parts = await Promise.all(
    release.listings.map((listing) =>
      evaluations.loadEvidence(byRunId.get(listing.id) ?? [], {
        fromMs: listing.startMs,
        toMs: getEndMs(listing) + EVIDENCE_DELAY_MS,
      }),
    ),
  );
  return new Map(parts.flatMap((part) => [...part]));
}

/** An annotation is a person's note, not a judge's verdict. */
const omitAnnotations = (judgements: Judgements): Judgements =>
  new Map(
    Array.from(judgements, ([testCase, results]) => [
      testCase,
      results.filter(({ evaluationType }) => evaluationType !== 'annotation'),
    ]),
  );

/** Reads both vendors concurrently. Releases that are judged in one tick share a Patronus batch. */
export async function judgeRelease(
  release: Release,
  { acceptedRunIds }: Pick<JourneySelection, 'acceptedRunIds'>,
  loading = release.isEvidence ? loadTimelyJudgements(release) : loadAllJudgements(release),
): Promise<JudgedRelease> {
  const { testRuns, budget } = release.journey.project.loaders;
  const testCases = listAllAttempts(release);
  const [metrics, judgements] = await Promise.all([
    testRuns.metricOutcomes(testCases, release.isEvidence ? 'evidence' : 'current'),
    loading.then(omitAnnotations, ignoreNotConfigured),
  ]);
  await yieldToEventLoop();
  // The evidence of earlier journeys may have used up the request's memory.
  if (budget.exceeded) throw budget.exceeded;
  const byTestCase = new Map(
    testCases.map((testCase, index) => [
      testCase,
      toEvidence(testCase, metrics[index] ?? [], judgements?.get(testCase) ?? []),
    ]),
  );
  const selectEvidence = (attempt: readonly TestCase[]) =>
    attempt.flatMap((testCase) => byTestCase.get(testCase) ?? []);
  return {
    release,
    label: release.label,
    status: release.status,
    brokenRunStatus: release.brokenRunStatus,
    evidence: selectEvidence(release.testCases),
    laterAttempts: release.laterAttempts.map(selectEvidence),
    isAccepted: release.runs.some(({ testRunId }) => acceptedRunIds?.has(testRunId)),
    patronus: judgements && new EvaluationSummary(release, judgements),
  };
}

/** Judges a journey's candidate and history. Call it for all journeys in one tick, so that they share reads. */
export async function judgeSelection(selection: JourneySelection): Promise<JudgedSelection> {
  const [candidate, history, acceptedBranches] = await Promise.all([
    selection.candidate && judgeRelease(selection.candidate, selection),
    Promise.all(selection.history.map((release) => judgeRelease(release, selection))),
    Promise.all(
      (selection.acceptedBranches ?? []).map(async (release) => ({
        ...(await judgeRelease(release, selection)),
        successorCount: selection.history.filter(({ startMs }) => startMs > release.startMs).length,
      })),
    ),
  ]);
  return { ...selection, candidate, history, acceptedBranches };
}

/** Returns the mean number of results of each criterion for each test case of `releases`. */
function computeResultRates(releases: readonly JudgedRelease[]): Map<string, number> {
  const testCaseCount = releases.reduce((count, { evidence }) => count + evidence.length, 0);
  const counts = new Map<string, number>();
  for (const { release, patronus } of releases) {
    for (const { name } of release.testCases.flatMap((testCase) => patronus?.getJudgements(testCase) ?? []))
      counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  return new Map(Array.from(counts, ([name, count]) => [name, count / testCaseCount]));
}

/**
 * Reads `selected`, a release of the history, in full, and returns it with the history that contains it.
 *
 * A criterion that has under half of the baseline's results for each test case in the rest of the history is
 * probably recorded long after its runs. The newest releases are then read in full, and the others omit it.
 */
export async function loadBaseline(selection: JudgedSelection, selected: JudgedRelease) {
  const { journey, history } = selection;
  const baseline = selected.release.isEvidence
    ? await judgeRelease(await journey.releases.verify(selected.release), selection)
    : selected;
  const historyRates = computeResultRates(history.filter((judged) => judged !== selected));
  const lateCriteria = new Set(
    [...computeResultRates([baseline])].flatMap(([name, rate]) =>
      (historyRates.get(name) ?? 0) < rate / 2 ? name : [],
    ),
  );
  const completed = history.map(async (judged, index) => {
    if (judged === selected) return baseline;
    const { release, patronus } = judged;
    if (lateCriteria.size === 0) return judged;
    if (index < FULLY_READ_RELEASE_COUNT) return judgeRelease(release, selection, loadAllJudgements(release));
    const selectTimely = (testCase: TestCase) =>
      patronus?.getJudgements(testCase).filter(({ name }) => !lateCriteria.has(name)) ?? [];
    const judgements = new Map(
      listAllAttempts(release).map((testCase) => [testCase, selectTimely(testCase)]),
    );
    return judgeRelease(release, selection, Promise.resolve(judgements));
  });
  return { baseline, history: await Promise.all(completed) };
}
