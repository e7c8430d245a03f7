/** Judges releases at one threshold for each Confident metric, so that changing a threshold changes no rate. */
import { mode } from 'simple-statistics';
import { listMetrics, listResults, type Evidence, type MetricEvidence } from './evidence.ts';

type Releases = readonly (readonly Evidence[])[];

/** 1 if a higher score is better, and -1 if a lower one is. */
export type Direction = 1 | -1;

/** Infers the direction from the verdicts and thresholds of `results`, or else from their verdicts and scores. */
export function inferDirection(results: readonly MetricEvidence[]): Direction | undefined {
  let votes = 0;
  const totals = { PASSED: { sum: 0, count: 0 }, FAILED: { sum: 0, count: 0 } };
  for (const { outcome, score, threshold } of results) {
    if (score === undefined || (outcome !== 'PASSED' && outcome !== 'FAILED')) continue;
    if (threshold !== undefined) votes += Math.sign(score - threshold) * (outcome === 'PASSED' ? 1 : -1);
    totals[outcome].sum += score;
    totals[outcome].count++;
  }
  const evidence = votes || totals.PASSED.sum / totals.PASSED.count - totals.FAILED.sum / totals.FAILED.count;
  return evidence > 0 ? 1 : evidence < 0 ? -1 : undefined;
}

export interface CommonThreshold {
  readonly threshold: number;
  readonly direction: Direction;
  /** Each release's most frequent threshold. A test case with another one has its own, and is not judged again. */
  readonly thresholdsByAge: readonly (number | undefined)[];
}

/**
 * Selects the strictest threshold of the history up to `maxAge`. One that failed most test cases is ignored: no
 * decrease could show at it.
 */
function selectThreshold(releases: Releases, name: string, maxAge: number): CommonThreshold | undefined {
  const resultsByAge = releases.map((release) => listResults(release, { vendor: 'CONFIDENT', name }));
  const thresholdsByAge = resultsByAge.map((results) => {
    const thresholds = results.map(({ threshold }) => threshold).filter((value) => value !== undefined);
    return thresholds.length > 0 ? mode(thresholds) : undefined;
  });
  if (new Set(thresholdsByAge.filter((value) => value !== undefined)).size < 2) return undefined;
  const direction = inferDirection(resultsByAge.flat()) ?? 1;
  const history = resultsByAge.flatMap((results, age) => {
    const threshold = thresholdsByAge[age];
    const isMostlyFailing = 2 * results.filter(({ outcome }) => outcome === 'FAILED').length > results.length;
    return age > 0 && age <= maxAge && threshold !== undefined ? [{ threshold, isMostlyFailing }] : [];
  });
  const [strictest = history[0]] = history
    .filter(({ isMostlyFailing }) => !isMostlyFailing)
    .sort((a, b) => direction * (b.threshold - a.threshold));
  return strictest && { threshold: strictest.threshold, direction, thresholdsByAge };
}

function rejudgeTestCase(testCase: Evidence, age: number, common: ReadonlyMap<string, CommonThreshold>) {
  const results = new Map(testCase.metrics.CONFIDENT);
  const changedOutcomes = new Set<string>();
  for (const [name, { threshold, direction, thresholdsByAge }] of common) {
    const result = results.get(name);
    if (result?.score === undefined || (result.outcome !== 'PASSED' && result.outcome !== 'FAILED')) continue;
    if (result.threshold === undefined || result.threshold === threshold) continue;
    if (result.threshold !== thresholdsByAge[age]) continue;
    const outcome = direction * (result.score - threshold) >= 0 ? 'PASSED' : 'FAILED';
    if (outcome !== result.outcome) changedOutcomes.add(outcome);
    results.set(name, { ...result, outcome });
  }
  if (changedOutcomes.size === 0) return testCase;
  const passesAll = results.values().every(({ outcome }) => outcome !== 'FAILED');
  const verdict = testCase.verdict === null ? null : passesAll;
  return { ...testCase, verdict, metrics: { ...testCase.metrics, CONFIDENT: results } };
}

/** Returns `releases`, which are indexed by age, with new outcomes, and the threshold applied to each changed metric. */
export function applyCommonThresholds(releases: Releases, maxAge: number) {
  const common = new Map<string, CommonThreshold>();
  for (const { vendor, name } of listMetrics(releases[0] ?? [])) {
    const selected = vendor === 'CONFIDENT' && selectThreshold(releases, name, maxAge);
    if (selected) common.set(name, selected);
  }
  return {
    thresholds: common,
    releases:
      common.size === 0
        ? releases
        : releases.map((release, age) => release.map((testCase) => rejudgeTestCase(testCase, age, common))),
  };
}
