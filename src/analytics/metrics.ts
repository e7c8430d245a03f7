import { compareText } from '../text-order.ts';
import { Mean, type Statistic } from './mean.ts';
import { PairMap } from './pair-map.ts';
import { addVerdict, countDecided, type VerdictCounts } from './pass-rate.ts';

/** One shape for a Confident metric and a Patronus criterion. Lists of them are ordered by name, then evaluator. */
export interface Metric {
  vendor: 'CONFIDENT' | 'PATRONUS';
  name: string;
  evaluatorId: string | null;
  averageScore: Statistic;
  tally: VerdictCounts;
  /** Known only where Confident's individual results were read. */
  errored?: number;
}

/** The result of one Confident metric on one test case. */
export interface MetricOutcome {
  name: string;
  score: Statistic;
  success: boolean | null;
  error: string | Error | null;
  skipped: boolean | null;
  flaky: boolean | null;
}

/** The result of one Patronus evaluator on one output. */
export interface Judgement {
  name: string;
  evaluatorId: string | null;
  pass: boolean | null;
  score: Statistic;
}

/** Pools Confident's `metrics` over paths. It sends no count of scores, so each average is weighted by its verdicts. */
export function poolMetrics(metrics: readonly Metric[]): Metric[] {
  const totals = createTotals();
  for (const { name, evaluatorId, averageScore, tally } of metrics) {
    const total = totals.getOrCreate(name, evaluatorId);
    total.tally.passed += tally.passed;
    total.tally.failed += tally.failed;
    total.score.add(averageScore, countDecided(tally));
  }
  return toMetrics('CONFIDENT', totals);
}

/** Whether a result counts in its metric's statistics. */
export function isCounted(result: MetricOutcome): boolean {
  return !isDropped(result) && !result.error;
}

export function isDropped({ skipped, flaky }: MetricOutcome): boolean {
  return skipped === true || flaky === true;
}

/** Counts as Confident does: a metric that only ever errored is listed, with no verdicts. */
export function computeConfidentMetrics(results: Iterable<MetricOutcome>): Metric[] {
  const totals = createTotals();
  for (const result of results) {
    if (isDropped(result)) continue;
    const total = totals.getOrCreate(result.name, null);
    total.errored = (total.errored ?? 0) + (isCounted(result) ? 0 : 1);
    if (!isCounted(result)) continue;
    addVerdict(total.tally, result.success);
    total.score.add(result.score);
  }
  return toMetrics('CONFIDENT', totals);
}

/** Groups `judgements` by criterion and evaluator, since each evaluator has its own score scale. */
export function computePatronusMetrics(judgements: Iterable<Judgement>): Metric[] {
  const totals = createTotals();
  for (const { name, evaluatorId, pass, score } of judgements) {
    const total = totals.getOrCreate(name, evaluatorId);
    addVerdict(total.tally, pass);
    total.score.add(score);
  }
  return toMetrics('PATRONUS', totals);
}

function createTotals() {
  return new PairMap((name: string, evaluatorId: string | null) => ({
    name,
    evaluatorId,
    tally: { passed: 0, failed: 0 },
    score: new Mean<Error>(),
    errored: undefined as number | undefined,
  }));
}

function toMetrics(vendor: Metric['vendor'], totals: ReturnType<typeof createTotals>): Metric[] {
  return totals
    .values()
    .map(({ name, evaluatorId, score, tally, errored }) => ({
      vendor,
      name,
      evaluatorId,
      averageScore: score.getValue(),
      tally,
      errored,
    }))
    .sort((a, b) => compareText(a.name, b.name) || compareText(a.evaluatorId, b.evaluatorId));
}
