import { computeWilsonInterval, computeWilsonLowerBound } from './interval.ts';

export interface VerdictCounts {
  passed: number;
  failed: number;
}

/** The rate and its 95% Wilson interval are null when there are no verdicts. */
export interface PassRate extends VerdictCounts {
  rate: number | null;
  lower: number | null;
  upper: number | null;
}

export function countDecided({ passed, failed }: VerdictCounts): number {
  return passed + failed;
}

export function computePassRate({ passed, failed }: VerdictCounts): PassRate {
  if (passed + failed === 0) return { passed, failed, rate: null, lower: null, upper: null };
  const { lower, upper } = computeWilsonInterval(passed, failed);
  return { passed, failed, rate: passed / (passed + failed), lower, upper };
}

/** Items without a verdict count on neither side. */
export function countVerdictsBy<T>(
  items: readonly T[],
  getVerdict: (item: T) => boolean | null,
): VerdictCounts {
  const counts = { passed: 0, failed: 0 };
  for (const item of items) addVerdict(counts, getVerdict(item));
  return counts;
}

export const sumCounts = (counts: readonly VerdictCounts[]): VerdictCounts => ({
  passed: counts.reduce((sum, { passed }) => sum + passed, 0),
  failed: counts.reduce((sum, { failed }) => sum + failed, 0),
});

export function addVerdict(counts: VerdictCounts, verdict: boolean | null): void {
  if (verdict === true) counts.passed++;
  else if (verdict === false) counts.failed++;
}

/** Orders by the lower bound of the failure rate, so 40 failures in 50 precede 1 in 1. No verdicts sort last. */
export function compareWorstFirst(a: VerdictCounts, b: VerdictCounts): number {
  return getMinFailureRate(b) - getMinFailureRate(a);
}

function getMinFailureRate(counts: VerdictCounts): number {
  return countDecided(counts) === 0 ? -1 : computeWilsonLowerBound(counts.failed, counts.passed);
}
