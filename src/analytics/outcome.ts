import { computePassRate, type PassRate } from './pass-rate.ts';

export interface TestCaseVerdict {
  status: string | null;
  success: boolean | null;
}

export type Outcome = 'PASSED' | 'FAILED' | 'ERRORED' | 'UNDECIDED';

export interface Outcomes {
  total: number;
  errored: number;
  undecided: number;
  passRate: PassRate;
}

export const isRunning = ({ status }: Pick<TestCaseVerdict, 'status'>) =>
  status === 'GENERATING' || status === 'EVALUATING' || status === 'WAITING';

/** The status takes precedence: `success` is meaningless for a test case that errored or is still running. */
export function getOutcome({ status, success }: TestCaseVerdict): Outcome {
  if (status === 'ERRORED') return 'ERRORED';
  if (isRunning({ status })) return 'UNDECIDED';
  if (success === null) return 'UNDECIDED';
  return success ? 'PASSED' : 'FAILED';
}

export function getConfidentVerdict(testCase: TestCaseVerdict): boolean | null {
  const outcome = getOutcome(testCase);
  return outcome === 'PASSED' || outcome === 'FAILED' ? outcome === 'PASSED' : null;
}

export function countOutcomes(cases: readonly TestCaseVerdict[]): Outcomes {
  let [passed, failed, errored, undecided] = [0, 0, 0, 0];
  for (const testCase of cases) {
    const outcome = getOutcome(testCase);
    if (outcome === 'PASSED') passed++;
    else if (outcome === 'FAILED') failed++;
    else if (outcome === 'ERRORED') errored++;
    else undecided++;
  }
  return { total: cases.length, errored, undecided, passRate: computePassRate({ passed, failed }) };
}
