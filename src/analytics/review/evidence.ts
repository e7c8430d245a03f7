import { matchMetricNames } from '../../metric-names.ts';
import { compareText } from '../../text-order.ts';
import { computeConformance, getFollowVerdict, type TestCasePaths } from '../conformance.ts';
import { applyExpectations } from '../expectations.ts';
import type { Statistic } from '../mean.ts';
import { isCounted, isDropped, type Metric, type MetricOutcome } from '../metrics.ts';
import { getConfidentVerdict, getOutcome, type TestCaseVerdict, type Outcome } from '../outcome.ts';
import type { OfScenario } from './pairing.ts';

export const VENDORS = ['CONFIDENT', 'PATRONUS'] as const;
export type Vendor = Metric['vendor'];

/** A criterion is identified by its name alone, so its identity survives an update of its evaluator. */
export type MetricName = Pick<Metric, 'vendor' | 'name'>;

export interface ReviewedTestCase extends TestCaseVerdict, TestCasePaths {
  readonly name: string;
  readonly id: string;
  readonly testRunId: string;
  readonly completionTime?: Statistic;
}

export interface ConfidentResult extends MetricOutcome {
  readonly threshold?: Statistic;
  readonly evaluationModel?: string | Error | null;
  readonly evaluationCost?: Statistic;
}

export interface PatronusResult {
  readonly name: string;
  readonly pass: boolean | null;
  readonly score?: Statistic;
  readonly evaluatorId?: string | null;
  readonly revision?: number | null;
}

/** One metric's results on one test case. */
export interface MetricEvidence {
  readonly outcome: Outcome;
  /** The mean, if the test case has several results. */
  readonly score: number | undefined;
  readonly threshold: number | undefined;
  /** Confident's evaluation model, or Patronus's evaluator. */
  readonly judge: string | undefined;
  readonly revision: number | undefined;
}

/** The review's input for one test case. */
export interface Evidence extends OfScenario {
  readonly id: string;
  readonly testRunId: string;
  /** Confident's verdict. */
  readonly verdict: boolean | null;
  readonly followed: boolean | null;
  readonly durationSeconds: number | undefined;
  /** The sum over Confident's metrics. */
  readonly cost: number | undefined;
  readonly metrics: Readonly<Record<Vendor, ReadonlyMap<string, MetricEvidence>>>;
}

const toNumber = (value?: Statistic) => (typeof value === 'number' ? value : undefined);
const toOutcome = (success: boolean | null) => getOutcome({ status: null, success });

/** Among several results of one metric on a test case, the outcome with the lowest index applies. */
const OUTCOME_PRECEDENCE: readonly Outcome[] = ['FAILED', 'PASSED', 'ERRORED', 'UNDECIDED'];

/** Merges the results that share a name. The judge is that of the last result. */
export function mergeByName(results: readonly (readonly [string, MetricEvidence])[]) {
  const merged = new Map(results);
  if (merged.size === results.length) return merged;
  for (const [name, last] of merged) {
    const group = results.filter(([resultName]) => resultName === name).map(([, result]) => result);
    const scores = group.flatMap(({ score, judge }) => (judge === last.judge ? (score ?? []) : []));
    merged.set(name, {
      ...last,
      outcome:
        OUTCOME_PRECEDENCE.find((rank) => group.some(({ outcome }) => outcome === rank)) ?? last.outcome,
      score: scores.length > 0 ? scores.reduce((sum, score) => sum + score) / scores.length : undefined,
    });
  }
  return merged;
}

/** `patronusResults` must not include annotations. A value that failed to decode counts as absent. */
export function toEvidence(
  testCase: ReviewedTestCase,
  confidentResults: readonly ConfidentResult[],
  patronusResults: readonly PatronusResult[],
): Evidence {
  const confident = confidentResults
    .filter((result) => !isDropped(result))
    .map((result): [string, MetricEvidence] => [
      result.name,
      {
        outcome: isCounted(result) ? toOutcome(result.success) : 'ERRORED',
        score: isCounted(result) ? toNumber(result.score) : undefined,
        threshold: toNumber(result.threshold),
        judge: typeof result.evaluationModel === 'string' ? result.evaluationModel : undefined,
        revision: undefined,
      },
    ]);
  const patronus = patronusResults.map((result): [string, MetricEvidence] => [
    result.name,
    {
      outcome: toOutcome(result.pass),
      score: toNumber(result.score),
      threshold: undefined,
      judge: result.evaluatorId ?? undefined,
      revision: result.revision ?? undefined,
    },
  ]);
  const costs = confidentResults.flatMap(({ evaluationCost }) => toNumber(evaluationCost) ?? []);
  return {
    id: testCase.id,
    testRunId: testCase.testRunId,
    name: testCase.name,
    intendedPath: testCase.intendedPath,
    verdict: getConfidentVerdict(applyExpectations(testCase, confidentResults)),
    followed: getFollowVerdict(computeConformance(testCase).kind),
    durationSeconds: toNumber(testCase.completionTime),
    cost: costs.length > 0 ? costs.reduce((sum, cost) => sum + cost) : undefined,
    metrics: { CONFIDENT: mergeByName(confident), PATRONUS: mergeByName(patronus) },
  };
}

/** Returns every metric and criterion with a result in `testCases`, Confident's first, then by name. */
export function listMetrics(testCases: readonly Evidence[]): MetricName[] {
  return VENDORS.flatMap((vendor) => {
    const names = new Set<string>();
    for (const { metrics } of testCases) for (const name of metrics[vendor].keys()) names.add(name);
    return [...names].sort(compareText).map((name) => ({ vendor, name }));
  });
}

/** Returns the results of `metric` in `testCases`. */
export const listResults = (testCases: readonly Evidence[], { vendor, name }: MetricName) =>
  testCases.map(({ metrics }) => metrics[vendor].get(name)).filter((result) => result !== undefined);

export const VENDOR_PREFIX = /^\s*(confident|patronus):/i;

/** Returns the `metrics` that a policy's `name` refers to: those of `matchMetricNames`, after an optional vendor. */
export function resolveMetrics(name: string, metrics: readonly MetricName[]): MetricName[] {
  const [prefix = '', vendorName] = VENDOR_PREFIX.exec(name) ?? [];
  const candidates = metrics.filter(({ vendor }) => !vendorName || vendor === vendorName.toUpperCase());
  return candidates.filter((metric) => {
    const knownNames = candidates.filter(({ vendor }) => vendor === metric.vendor).map(({ name }) => name);
    // `patronus:` is both a vendor and the start of a managed criterion's name, so both readings apply.
    return [name, name.slice(prefix.length)].some((input) =>
      matchMetricNames(input, knownNames).includes(metric.name),
    );
  });
}
