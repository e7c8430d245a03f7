/** Selects the verdicts of both vendors on a `TestCase`. `evaluationArguments` may narrow Patronus's. */
export const selectVerdicts = (evaluationArguments = '') => `
  conversation { metrics { name success score flaky skipped reason error } }
  evaluations${evaluationArguments} { criteria metricName evaluatorId pass scoreRaw explanation }`;

interface MetricVerdict {
  name: string;
  success: boolean | null;
  score: number | null;
  flaky: boolean | null;
  skipped: boolean | null;
  reason: string | null;
  error: string | null;
}

export interface Evaluation {
  criteria: string | null;
  metricName: string | null;
  evaluatorId: string | null;
  pass: boolean | null;
  scoreRaw: number | null;
  explanation: string | null;
}

/** Each part is null if its vendor has no key or could not be read. */
export interface Verdicts {
  conversation: { metrics: MetricVerdict[] } | null;
  evaluations: Evaluation[] | null;
}

export interface Failure {
  vendor: 'CONFIDENT' | 'PATRONUS';
  name: string;
  reason: string | null;
}

export const getCriterionName = ({ criteria, metricName, evaluatorId }: Evaluation) =>
  criteria ?? metricName ?? evaluatorId ?? 'unnamed';

/** Lists the metrics that failed or errored, and the failed results. Flaky and skipped metrics decide nothing. */
export const listVerdictFailures = ({ conversation, evaluations }: Verdicts): Failure[] => [
  ...(conversation?.metrics ?? [])
    .filter(({ success, flaky, skipped, error }) => !flaky && !skipped && (success === false || error))
    .map(({ name, reason, error }) => ({ vendor: 'CONFIDENT' as const, name, reason: error || reason })),
  ...(evaluations ?? [])
    .filter(({ pass }) => pass === false)
    .map((result) => ({
      vendor: 'PATRONUS' as const,
      name: getCriterionName(result),
      reason: result.explanation,
    })),
];
