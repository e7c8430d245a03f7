import { EXPECTATIONS_METRIC } from '../analytics/expectations.ts';
import { isCounted } from '../analytics/metrics.ts';
import type { Context } from '../domain/context.ts';
import { quote } from '../errors.ts';
import type { MetricOutcomes, TestCase } from '../vendors/confident/wire.ts';
import { runCheck, type OnResult } from './check-result.ts';

const MAX_RUNS_READ = 3;
const SUBJECT = 'Expectations';

function failsOnlyExpectations(metrics: MetricOutcomes = []) {
  const failed = metrics.filter((metric) => isCounted(metric) && metric.success === false);
  return failed.length === 1 && failed[0]?.name === EXPECTATIONS_METRIC;
}

/**
 * Reports whether path results count expectations, which Confident does not document. It compares the path
 * results' `testCases` with the responses of `runId` and of the newest listed runs that have expectations.
 */
export async function checkExpectations(
  { testRuns }: Context,
  onResult: OnResult,
  testCases: readonly TestCase[],
  runId: string,
): Promise<void> {
  const completed = testCases.filter(({ status }) => status === 'COMPLETED');
  const testedRunIds = new Set(completed.map(({ testRunId }) => testRunId));
  const listedRunIds = [...(testRuns.list.known?.values() ?? [])]
    .filter(({ id, hasExpectations }) => hasExpectations && testedRunIds.has(id))
    .map(({ id }) => id);
  const runIds = new Set([runId, ...listedRunIds.slice(0, MAX_RUNS_READ)]);
  const sample = completed.filter(({ testRunId }) => runIds.has(testRunId));

  const onFailure: OnResult = (result) => {
    if (result.status === 'failed') onResult(result);
  };
  const metrics = await runCheck(onFailure, SUBJECT, () => testRuns.metricOutcomes(sample), String);
  if (!metrics) return;
  const missed = sample.filter((_testCase, index) => failsOnlyExpectations(metrics[index]));
  const uncounted = missed.find(({ success }) => success !== false);

  if (uncounted) {
    const detail = `path results do not count them: test case ${quote(uncounted.id)} missed one and is not reported as failed. Test runs, releases and reviews count them; \`results\` and \`journeyResults\` do not`;
    onResult({ status: 'warning', subject: SUBJECT, detail });
  } else if (missed.length > 0) {
    onResult({ status: 'ok', subject: SUBJECT, detail: 'path results count them' });
  } else if (metrics.flat().some(({ name }) => name === EXPECTATIONS_METRIC)) {
    const detail =
      'only a test case that fails nothing but an expectation shows whether path results count them';
    onResult({ status: 'skipped', subject: SUBJECT, detail });
  } else {
    onResult({ status: 'ok', subject: SUBJECT, detail: 'the sampled test cases have none' });
  }
}
