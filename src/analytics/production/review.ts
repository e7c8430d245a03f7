import { compareText } from '../../text-order.ts';
import { DecreaseDetector, type Decrease } from './decrease.ts';
import { findMissingResults, type MissingResults } from './missing-results.ts';
import { selectScoredCells, toScoreSamples, toVerdictSamples } from './samples.ts';
import type { CriterionTraffic } from './traffic.ts';
import type { ReviewWindow } from './window.ts';

/** In the order in which findings are listed. */
export const PRODUCTION_FINDING_KINDS = ['PASS_RATE_FELL', 'SCORE_FELL', 'RESULTS_MISSING'] as const;

export type ProductionStatus = 'OK' | 'ALERT' | 'NO_DATA';

/**
 * The nominal probability that a healthy day has a finding of each kind, over all criteria and segments. The sum
 * leaves a margin below 5%, because rates near 100% have a heavier lower tail than the t-test assumes.
 */
const FALSE_ALARM_PROBABILITIES = { passRate: 0.02, score: 0.005 };

export type TrafficFinding = { readonly traffic: CriterionTraffic } & (
  | ({ readonly kind: 'PASS_RATE_FELL' | 'SCORE_FELL' } & Decrease)
  | ({ readonly kind: 'RESULTS_MISSING' } & MissingResults)
);

export interface TrafficReview {
  readonly status: ProductionStatus;
  readonly findings: readonly TrafficFinding[];
}

export const compareCriteria = (a: CriterionTraffic, b: CriterionTraffic) =>
  compareText(a.app, b.app) || compareText(a.criteria, b.criteria);

/** Yields between the steps of each criterion, so that the caller can let other work run. */
export function* reviewTraffic(
  criteria: readonly CriterionTraffic[],
  window: ReviewWindow,
): Generator<void, TrafficReview> {
  const tests = [];
  for (const traffic of criteria) {
    const scoreSamples = toScoreSamples(selectScoredCells(traffic.cells, window.startMs));
    const score = new DecreaseDetector('score', scoreSamples, window);
    yield;
    const passRate = new DecreaseDetector('passRate', toVerdictSamples(traffic.cells), window);
    yield;
    tests.push({ traffic, passRate, score });
  }
  const comparedCount = tests.filter(
    ({ passRate, score }) => passRate.isComparable || score.isComparable,
  ).length;

  const findings: TrafficFinding[] = [];
  for (const test of tests) {
    const { traffic } = test;
    const findDecrease = (measure: 'passRate' | 'score') =>
      test[measure].findDecrease(FALSE_ALARM_PROBABILITIES[measure] / comparedCount);
    const rateDecrease = findDecrease('passRate');
    const decrease = rateDecrease ?? findDecrease('score');
    if (decrease)
      findings.push({ kind: rateDecrease ? 'PASS_RATE_FELL' : 'SCORE_FELL', traffic, ...decrease });
    const missing = findMissingResults(traffic.cells, window);
    if (missing) findings.push({ kind: 'RESULTS_MISSING', traffic, ...missing });
    yield;
  }
  findings.sort(compareFindings);
  return { status: findings.length > 0 ? 'ALERT' : comparedCount > 0 ? 'OK' : 'NO_DATA', findings };
}

const compareFindings = (a: TrafficFinding, b: TrafficFinding) =>
  PRODUCTION_FINDING_KINDS.indexOf(a.kind) - PRODUCTION_FINDING_KINDS.indexOf(b.kind) ||
  b.affectedCount - a.affectedCount ||
  compareCriteria(a.traffic, b.traffic);
