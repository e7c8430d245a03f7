import type { SimulatedCase } from '../records.ts';

const meetsExpectations = ({ expectations = [] }: SimulatedCase) =>
  expectations.every(({ status }) => status === 'pass');

/** The verdict in a run's response, which counts expectations. Path results send `success` unchanged. */
export const getRunVerdict = (testCase: SimulatedCase) => meetsExpectations(testCase) && testCase.success;

/** Undefined for a test case with no expectations. */
export function toExpectationsData(testCase: SimulatedCase) {
  const { expectations } = testCase;
  if (!expectations) return undefined;
  const success = meetsExpectations(testCase);
  const hasError = expectations.some(({ status }) => status === 'unable_to_evaluate');
  return {
    success,
    score: Number(success),
    reason: success ? 'Every expectation was met.' : 'Not every expectation was met.',
    error: hasError ? 'An expectation could not be evaluated.' : null,
    evaluationModel: null,
    evaluationCost: null,
    verdicts: expectations.map((expectation) => ({ reason: null, evidence: null, ...expectation })),
  };
}

/** Undefined for a run with no expectations. The real shape is unknown, so clients must not depend on this one. */
export function toExpectationsScores(testCases: SimulatedCase[]) {
  const judged = testCases.filter(({ expectations }) => expectations);
  const passes = judged.filter(meetsExpectations).length;
  return judged.length > 0 ? { passes, fails: judged.length - passes } : undefined;
}
