import { toTurnId } from '../records.ts';
import type { Dataset, SimulatedCase, SimulatedMetric, SimulatedRun, SimulatedTurn } from '../records.ts';
import { getRunVerdict, toExpectationsData, toExpectationsScores } from './expectations.ts';
import { computeMetricTotals } from './metric-totals.ts';

export function toTestRunListItem(run: SimulatedRun, dataset: Dataset) {
  const testCases = listRunTestCases(run, dataset);
  return {
    ...run,
    ...computeRunTotals(testCases),
    expectationsScores: toExpectationsScores(testCases),
    evaluationCost: sumCosts(testCases),
    datasetAlias: run.datasetAlias ?? null,
    testFile: null,
    summary: Array.isArray(run.summary)
      ? { summaryOverview: { summary: run.summary, actionItems: [] }, topicSummaries: [] }
      : (run.summary ?? null),
  };
}

/** Has no id or creation time, omits null fields, and does not say which results are flaky. */
export function toTestRunV1(run: SimulatedRun, dataset: Dataset) {
  const testCases = listRunTestCases(run, dataset);
  return {
    identifier: run.identifier ?? undefined,
    status: run.status,
    ...computeRunTotals(testCases),
    testCases: testCases.map((testCase) => ({
      id: testCase.testCaseId,
      name: testCase.name,
      scenario: testCase.scenario ?? undefined,
      expectedOutcome: testCase.expectedOutcome ?? undefined,
      userDescription: testCase.userDescription ?? undefined,
      additionalMetadata: testCase.additionalMetadata ?? undefined,
      evaluationCost: sumCosts([testCase]) ?? undefined,
      success: getRunVerdict(testCase) ?? undefined,
      runDuration: testCase.completionTime ?? undefined,
      turns: getTurns(testCase).map((turn) => ({ ...turn, id: undefined })),
      metricsData: testCase.metrics.map((metric) => ({
        ...toMetricResult(metric, testCase),
        reason: metric.reason ?? undefined,
        error: metric.error ?? undefined,
        skipped: metric.skipped,
      })),
    })),
  };
}

export function toTestRunV2(run: SimulatedRun, dataset: Dataset) {
  return {
    ...toTestRunListItem(run, dataset),
    testCases: listRunTestCases(run, dataset).map((testCase) => ({
      id: testCase.testCaseId,
      name: testCase.name,
      scenario: testCase.scenario ?? null,
      expectedOutcome: testCase.expectedOutcome ?? null,
      userDescription: testCase.userDescription ?? null,
      additionalMetadata: testCase.additionalMetadata ?? null,
      evaluationCost: sumCosts([testCase]),
      success: getRunVerdict(testCase),
      expectationsData: toExpectationsData(testCase),
      runDuration: testCase.completionTime,
      turns: getTurns(testCase).map((turn, index) => ({
        id: toTurnId(testCase.testCaseId, index),
        ...turn,
      })),
      metricsData: testCase.metrics.map((metric) => ({
        ...toMetricResult(metric, testCase),
        reason: metric.reason ?? null,
        error: metric.error ?? null,
        errorType: metric.error ? 'EVALUATION_MODEL_ERROR' : null,
        skipped: metric.skipped ?? false,
        flaky: metric.flaky ?? false,
      })),
    })),
  };
}

/** A run is not tied to a journey, so its test cases may be in any of them. */
function listRunTestCases(run: SimulatedRun, { journeys }: Dataset): SimulatedCase[] {
  return journeys.flatMap(({ testCases }) => testCases.filter(({ testRunId }) => testRunId === run.id));
}

function computeRunTotals(testCases: SimulatedCase[]) {
  return {
    multiTurn: true,
    testsPassed: testCases.filter((testCase) => getRunVerdict(testCase) === true).length,
    testsFailed: testCases.filter((testCase) => getRunVerdict(testCase) === false).length,
    totalTests: testCases.length,
    runDuration: testCases.reduce((seconds, { completionTime }) => seconds + (completionTime ?? 0), 0),
    metricsScores: computeMetricTotals(testCases).map(({ name, scores, passed, failed, errored }) => ({
      metric: name,
      scores,
      passes: passed,
      fails: failed,
      errors: errored,
    })),
  };
}

/** To a millionth of a dollar. Null when no metric has a cost. */
function sumCosts(testCases: SimulatedCase[]): number | null {
  let total: number | null = null;
  for (const { metrics } of testCases) {
    for (const { evaluationCost } of metrics)
      if (evaluationCost != null) total = (total ?? 0) + evaluationCost;
  }
  return total && Math.round(total * 1e6) / 1e6;
}

function getTurns({ turns, journeyPath }: SimulatedCase): SimulatedTurn[] {
  return (
    turns ??
    journeyPath.flatMap((stateId) => [
      { role: 'user', content: `User message in ${stateId}` },
      { role: 'assistant', content: `Reply in ${stateId}` },
    ])
  );
}

function toMetricResult(metric: SimulatedMetric, { testCaseId }: SimulatedCase) {
  const { name, score, threshold, success, evaluationModel, evaluationCost } = metric;
  const id = `${testCaseId}:${name}`;
  return { id, name, score, threshold, success, strictMode: false, evaluationModel, evaluationCost };
}
