import { isCounted, type MetricOutcome } from './metrics.ts';
import type { TestCaseVerdict } from './outcome.ts';

/** The Confident metric under which a test case's expectations are counted together. */
export const EXPECTATIONS_METRIC = 'Expectations';

/**
 * Returns `testCase` with a `success` that accounts for its expectations, which Confident's path results
 * may ignore. `metrics` are its results in the run's own response. An unchanged test case keeps its identity.
 */
export function applyExpectations<TestCase extends TestCaseVerdict>(
  testCase: TestCase,
  metrics: readonly MetricOutcome[],
): TestCase {
  const expectations = metrics.find(({ name }) => name === EXPECTATIONS_METRIC);
  if (!expectations || testCase.success === false) return testCase;
  const verdict = isCounted(expectations) ? expectations.success : null;
  // Met expectations decide only a test case that has no other metric.
  const success = verdict === true && metrics.length > 1 ? testCase.success : verdict;
  return success === testCase.success ? testCase : { ...testCase, success };
}
