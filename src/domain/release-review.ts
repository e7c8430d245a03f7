import type { Decision } from '../analytics/review/decision.ts';
import { reviewRelease } from '../analytics/review/review.ts';
import { REVIEW_HISTORY } from '../loaders/review-memory.ts';
import { yieldToEventLoop } from '../event-loop.ts';
import { JourneyReview } from './journey-review.ts';
import { judgeSelection, loadBaseline } from './judged-release.ts';
import { checkMetricNames } from './policy-names.ts';
import type { Project } from './project.ts';
import {
  createNotFoundError,
  describeSelector,
  selectReleases,
  type JourneySelection,
  type ReviewRequest,
} from './release-selection.ts';
import { linkCauses, ReviewFinding } from './review-finding.ts';
import type { JudgedJourney } from './reviewed-journey.ts';

export interface ReleaseReview {
  readonly decision: Decision;
  readonly findings: readonly ReviewFinding[];
  readonly journeys: readonly JourneyReview[];
}

/** The approximate heap size of the evidence and series of one test case, and of each of its metrics. */
const BYTES_PER_TEST_CASE = 700;
const BYTES_PER_METRIC = 160;

async function loadInput(selection: JourneySelection): Promise<JudgedJourney> {
  const judged = await judgeSelection(selection);
  const bytes = [judged.candidate, ...judged.history]
    .flatMap((release) => release?.evidence ?? [])
    .reduce(
      (sum, { metrics }) =>
        sum + BYTES_PER_TEST_CASE + BYTES_PER_METRIC * (metrics.CONFIDENT.size + metrics.PATRONUS.size),
      0,
    );
  selection.journey.project.loaders.budget.memory?.reserve(bytes, REVIEW_HISTORY);
  return { ...judged, journeyId: selection.journey.id };
}

async function completeBaseline(input: JudgedJourney, baselineAge: number): Promise<JudgedJourney> {
  const selected = input.history[baselineAge - 1];
  return selected ? { ...input, history: (await loadBaseline(input, selected)).history } : input;
}

/** Selects each journey's releases and reads their evidence. The rules are in analytics/review. */
export async function loadReview(project: Project, request: ReviewRequest): Promise<ReleaseReview> {
  const { policy } = request;
  const { journeys: selections, expectsTestCases, emptyRuns } = await selectReleases(project, request);
  const inputs = await Promise.all(selections.map(loadInput));
  const context = {
    policy,
    nowMs: Date.now(),
    areJourneysNamed: request.journeyIds !== undefined,
    isPatronusConfigured: inputs.every(({ candidate }) => candidate?.patronus !== null),
    expectsTestCases,
    emptyRuns,
  };
  const review = await reviewRelease(inputs, context, {
    loadBaseline: completeBaseline,
    yieldControl: yieldToEventLoop,
  });
  if (!review.decision) {
    const selector = request.candidate ? ` ${describeSelector(request.candidate)}` : '';
    throw createNotFoundError('candidate', `No journey has a test run${selector} that can be the candidate.`);
  }

  const journeys = review.journeys.map((verdict) => new JourneyReview(verdict));
  // A metric that is absent from an unfinished run may still appear.
  const isFinished = !expectsTestCases && inputs.every(({ candidate }) => candidate?.status !== 'UNFINISHED');
  if (isFinished) await checkMetricNames(project, policy, journeys);
  const findings = review.findings.map(
    (finding) =>
      new ReviewFinding(
        finding,
        finding.inputs.flatMap((input) => journeys.find(({ verdict }) => verdict.input === input) ?? []),
      ),
  );
  return { decision: review.decision, findings: linkCauses(findings), journeys };
}
