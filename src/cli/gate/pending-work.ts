import { formatPercent, pluralize } from '../../format.ts';
import { isUnfinished, type JourneyReview, type Review, type Run } from '../review/review.ts';

/** What `--wait` is still waiting for. */
export interface PendingWork {
  /** It includes the counts, so that it changes whenever there is progress. */
  reason: string;
  /** Sampling, or shorter conversations than the baseline's, can leave a shortfall that never closes. */
  mayBePermanent?: boolean;
}

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

const isRunning = ({ findings }: Pick<Review, 'findings'>) => findings.some(isUnfinished);

const isNotStarted = ({ decision, findings }: JourneyReview) =>
  decision !== null && findings.some(({ kind }) => kind === 'NOT_RUN');

const lacksPatronusVerdicts = ({ findings }: JourneyReview) =>
  findings.some(
    ({ kind, vendor, blocking }) => blocking && vendor === 'PATRONUS' && kind.endsWith('_MISSING'),
  );

/** A conversation that errored or is undecided may have nothing to judge, so its results are not expected. */
const countAborted = ({ candidate }: JourneyReview) =>
  candidate ? candidate.outcomes.errored + candidate.outcomes.undecided : 0;

function hasFewerLinkedTestCases(journey: JourneyReview): boolean {
  const { baseline, candidate } = journey;
  if (!candidate) return false;
  const shortfall = (baseline?.linkedShare ?? 0) - (candidate.linkedShare ?? 0);
  return Math.round(shortfall * candidate.outcomes.total) > countAborted(journey);
}

function countResults(runs: Run[]) {
  const summaries = runs.flatMap(({ evaluationSummary }) => evaluationSummary ?? []);
  const byCriterion = new Map<string, number>();
  for (const { name, passRate } of summaries.flatMap(({ metrics }) => metrics))
    byCriterion.set(name, (byCriterion.get(name) ?? 0) + passRate.passed + passRate.failed);
  return { linkedCount: sum(summaries.map(({ linked }) => linked)), byCriterion };
}

/** The candidate's results, and the number expected at the baseline's results per test case, in shared criteria. */
function compareResultCounts(journey: JourneyReview) {
  const [baseline, candidate] = [countResults(journey.baselineRuns), countResults(journey.candidateRuns)];
  const criteria = [...baseline.byCriterion.keys()].filter((name) => candidate.byCriterion.has(name));
  const countShared = ({ byCriterion }: typeof baseline) =>
    sum(criteria.map((name) => byCriterion.get(name) ?? 0));
  const resultsPerTestCase = countShared(baseline) / Math.max(baseline.linkedCount, 1);
  return {
    actualCount: countShared(candidate),
    expectedCount: Math.round(resultsPerTestCase * (candidate.linkedCount - countAborted(journey))),
  };
}

function describeShortfall(journey: JourneyReview): string[] {
  const { actualCount, expectedCount } = compareResultCounts(journey);
  if (actualCount >= expectedCount && !hasFewerLinkedTestCases(journey) && !lacksPatronusVerdicts(journey))
    return [];
  const expected = actualCount < expectedCount ? ` of about ${expectedCount.toLocaleString('en')}` : '';
  const linkedRatio = formatPercent(journey.candidate?.linkedShare ?? 0);
  return [`${linkedRatio} of ${journey.journey.id} (${pluralize(actualCount, 'result')}${expected})`];
}

function findUnfinishedRuns(review: Review): string | undefined {
  const { journeys } = review;
  const outcomes = journeys.filter(isRunning).flatMap(({ candidate }) => candidate?.outcomes ?? []);
  if (outcomes.length > 0) {
    const finishedCount = sum(outcomes.map(({ total, undecided }) => total - undecided));
    return `The run is still going, with ${pluralize(finishedCount, 'test case')} done.`;
  }
  if (isRunning(review)) return 'The run has no test cases yet.';
  const notStarted = journeys.find(isNotStarted);
  if (notStarted) return `Journey ${notStarted.journey.id} has not been run yet.`;
  return journeys.some(({ decision }) => decision === 'PENDING')
    ? 'Another run of the release is still going.'
    : undefined;
}

export function findPendingWork(review: Review): PendingWork | undefined {
  const reason = findUnfinishedRuns(review);
  if (reason) return { reason };

  const shortfalls = review.journeys.flatMap(describeShortfall);
  if (shortfalls.length > 0) {
    return {
      reason: `Patronus has judged less than in the baseline: ${shortfalls.join(', ')}.`,
      mayBePermanent: !review.journeys.some(lacksPatronusVerdicts),
    };
  }
  // A first release has no baseline to compare with, and its first results may still be on their way.
  return review.findings.some(({ kind, blocking }) => blocking && kind === 'NOT_LINKED')
    ? { reason: 'Patronus has no linked result yet.', mayBePermanent: true }
    : undefined;
}
