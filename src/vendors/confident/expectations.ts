import { z } from 'zod';
import { EXPECTATIONS_METRIC } from '../../analytics/expectations.ts';
import { isUnreadable, tolerant, type OrUnreadable } from '../unreadable.ts';

const text = z.string().nullish();
const number = z.number().nullish();

const expectation = z
  .object({
    kind: z.enum(['MUST', 'MUST_NOT']),
    condition: z.string(),
    status: text,
    reason: text.catch(null),
    ...tolerant('CONFIDENT', { evidence: text }),
  })
  .transform(({ kind, status, ...details }) => ({
    ...details,
    isRequired: kind === 'MUST',
    success: status === 'pass' || status === 'fail' ? status === 'pass' : null,
  }));

export const expectationsData = z.object({
  success: z.boolean().nullish(),
  ...tolerant('CONFIDENT', {
    score: number.default(null),
    reason: text,
    error: text,
    evaluationModel: text,
    evaluationCost: number,
    verdicts: z.array(expectation).nullish(),
  }),
});

export type Expectation = z.output<typeof expectation>;

const describeMiss = ({ isRequired, condition, reason }: Expectation) =>
  `${isRequired ? 'Must' : 'Must not'}: ${condition}${reason ? ` (${reason})` : ''}`;

/** Converts a test case's expectations to one metric result, whose `reason` names each missed condition. */
export function toExpectationsMetric(data: OrUnreadable<z.output<typeof expectationsData>>) {
  const base = { name: EXPECTATIONS_METRIC, threshold: null, errorType: null, skipped: null, flaky: null };
  if (isUnreadable(data))
    return {
      ...base,
      score: data,
      success: data,
      reason: data,
      error: null,
      evaluationModel: data,
      evaluationCost: data,
    };
  const { verdicts, success, reason, error, ...details } = data;
  const missed = isUnreadable(verdicts) ? [] : (verdicts ?? []).filter((each) => each.success === false);
  // One missed condition fails them all, even if the judge failed on another.
  return missed.length > 0
    ? { ...base, ...details, success: false, error: null, reason: missed.map(describeMiss).join('\n') }
    : { ...base, ...details, success: success ?? null, error: error || null, reason };
}
