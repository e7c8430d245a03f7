import { compareNaturally } from '../../text-order.ts';
import { Mean } from '../mean.ts';
import type { Metric } from '../metrics.ts';
import { computePassRate, countVerdictsBy, compareWorstFirst, type PassRate } from '../pass-rate.ts';
import { comparePaths, type Path } from '../path.ts';
import { listMetrics, listResults, type Evidence } from './evidence.ts';
import { createMetricGetter } from './measures.ts';
import { groupByScenario, type BothSides, type OfScenario, type VerdictGetter } from './pairing.ts';

/** In the order in which they are listed. */
const SCENARIO_CHANGE_KINDS = [
  'NEWLY_FAILING',
  'FIXED',
  'STILL_FAILING',
  'UNDECIDED',
  'ADDED',
  'REMOVED',
  'STILL_PASSING',
] as const;

export type ScenarioChangeKind = (typeof SCENARIO_CHANGE_KINDS)[number];

export interface ScenarioKey {
  readonly path: Path;
  readonly name: string;
}

export interface ScenarioChange extends ScenarioKey, BothSides<Evidence> {
  readonly change: ScenarioChangeKind;
  /** Over the history. */
  readonly earlierPassRate: PassRate;
  /** The ages of the consecutive releases, from the candidate, in which it fails. Those with no verdict are skipped. */
  readonly failingAges: readonly number[];
}

export interface ScenarioRecord<T> extends ScenarioKey {
  readonly passRate: PassRate;
  readonly flips: number;
  /** For each input release, its verdict and a test case that has that verdict, if the scenario ran. */
  readonly verdicts: readonly { readonly passed: boolean | null; readonly testCase?: T }[];
  /** The consecutive failures from the first input release. Releases with no verdict are skipped. */
  readonly failingReleaseCount: number;
  /** In the order of the input releases. */
  readonly testCases: readonly T[];
}

const compareKeys = (a: ScenarioKey, b: ScenarioKey) =>
  comparePaths(a.path, b.path) || compareNaturally(a.name, b.name);

/** One failure fails the scenario. */
function getScenarioVerdict<T>(testCases: readonly T[], getVerdict: VerdictGetter<T>): boolean | null {
  const { passed, failed } = countVerdictsBy(testCases, getVerdict);
  return failed > 0 ? false : passed > 0 ? true : null;
}

const getConfidentVerdict = ({ verdict }: Evidence) => verdict;

/** A test case fails if either vendor fails it. Patronus judges single answers, so it cannot pass one alone. */
const getCombinedVerdict = ({ verdict, metrics }: Evidence) =>
  metrics.PATRONUS.values().some(({ outcome }) => outcome === 'FAILED') ? false : verdict;

const hasBroken = ({ baseline, candidate }: BothSides<Evidence>, getVerdict: VerdictGetter<Evidence>) =>
  getScenarioVerdict(baseline, getVerdict) === true && getScenarioVerdict(candidate, getVerdict) === false;

/** Returns the verdict by which a scenario newly fails, if any. One that another judge always failed still counts. */
function findBrokenVerdict(sides: BothSides<Evidence>) {
  if (getScenarioVerdict(sides.candidate, getCombinedVerdict) !== false) return undefined;
  const criteria = listMetrics(sides.candidate).filter(({ vendor }) => vendor === 'PATRONUS');
  return [getCombinedVerdict, getConfidentVerdict, ...criteria.map(createMetricGetter)].find((getVerdict) =>
    hasBroken(sides, getVerdict),
  );
}

function classifyUnbroken(
  { baseline, candidate }: BothSides<Evidence>,
  isFinished: boolean,
): ScenarioChangeKind {
  if (baseline.length === 0) return 'ADDED';
  if (candidate.length === 0 && isFinished) return 'REMOVED';
  const [before, after] = [baseline, candidate].map((side) => getScenarioVerdict(side, getCombinedVerdict));
  if (before === null || after === null) return 'UNDECIDED';
  return before ? 'STILL_PASSING' : after ? 'FIXED' : 'STILL_FAILING';
}

/**
 * Returns every scenario of the candidate or the baseline, by kind of change and then by path and name. The newly
 * failing are first ordered by their pass rate before they began to fail. `releases` is indexed by age.
 */
export function listScenarioChanges(
  releases: readonly (readonly Evidence[])[],
  baselineAge: number | undefined,
  isFinished: boolean,
): ScenarioChange[] {
  const changes = groupByScenario(releases).flatMap(({ path, name, lists }) => {
    const sides = { baseline: (baselineAge && lists[baselineAge]) || [], candidate: lists[0] ?? [] };
    if (sides.baseline.length + sides.candidate.length === 0) return [];
    const brokenVerdict = findBrokenVerdict(sides);
    const getVerdict = brokenVerdict ?? getCombinedVerdict;
    const verdicts = lists.map((list) => getScenarioVerdict(list, getVerdict));
    const passAge = verdicts.includes(true) ? verdicts.indexOf(true) : verdicts.length;
    const failingAges = verdicts[0] === false ? [...verdicts.slice(0, passAge).keys()] : [];
    return {
      path,
      name,
      ...sides,
      change: brokenVerdict ? 'NEWLY_FAILING' : classifyUnbroken(sides, isFinished),
      earlierPassRate: computePassRate(countVerdictsBy(lists.slice(1).flat(), getVerdict)),
      failingAges: failingAges.filter((age) => verdicts[age] === false),
      stability:
        (brokenVerdict && computePassRate(countVerdictsBy(lists.slice(passAge).flat(), getVerdict)).rate) ??
        0,
    } as const;
  });
  const getRank = ({ change }: ScenarioChange) => SCENARIO_CHANGE_KINDS.indexOf(change);
  return changes.sort((a, b) => getRank(a) - getRank(b) || b.stability - a.stability || compareKeys(a, b));
}

/** Returns the metrics and criteria that the candidate fails, with those that the baseline did not fail first. */
export function listFailedMetrics({
  baseline,
  candidate,
}: BothSides<Evidence>): (Metric & { isNew: boolean })[] {
  return listMetrics(candidate)
    .map((metric) => {
      const results = listResults(candidate, metric);
      const meanScore = new Mean();
      for (const { score = null } of results) meanScore.add(score);
      return {
        ...metric,
        evaluatorId: (metric.vendor === 'PATRONUS' && results[0]?.judge) || null,
        averageScore: meanScore.getValue(),
        tally: countVerdictsBy(candidate, createMetricGetter(metric)),
        isNew: getScenarioVerdict(baseline, createMetricGetter(metric)) !== false,
      };
    })
    .filter(({ tally }) => tally.failed > 0)
    .sort((a, b) => Number(b.isNew) - Number(a.isNew));
}

/** Returns every scenario of `releases`, which come newest first, by most flips and then worst pass rate. */
export function listScenarioRecords<T extends OfScenario>(
  releases: readonly (readonly T[])[],
  getVerdict: VerdictGetter<T>,
): ScenarioRecord<T>[] {
  return groupByScenario(releases)
    .map(({ path, name, lists }) => {
      const verdicts = lists.map((list) => {
        const passed = getScenarioVerdict(list, getVerdict);
        return { passed, testCase: list.find((testCase) => getVerdict(testCase) === passed) };
      });
      const decided = verdicts.flatMap(({ passed }) => passed ?? []);
      const testCases = lists.flat();
      return {
        path,
        name,
        verdicts,
        testCases,
        flips: decided.filter((passed, index) => index > 0 && passed !== decided[index - 1]).length,
        failingReleaseCount: decided.includes(true) ? decided.indexOf(true) : decided.length,
        passRate: computePassRate(countVerdictsBy(testCases, getVerdict)),
      };
    })
    .sort((a, b) => b.flips - a.flips || compareWorstFirst(a.passRate, b.passRate) || compareKeys(a, b));
}

/** The probability of the scenario's current failures at its earlier, Laplace-smoothed failure rate. */
function computeStreakProbability({ verdicts, failingReleaseCount }: ScenarioRecord<unknown>): number {
  const earlier = verdicts.flatMap(({ passed }) => passed ?? []).slice(failingReleaseCount);
  const failureRate = (earlier.filter((passed) => !passed).length + 1) / (earlier.length + 2);
  return earlier.length === 0 ? 1 : failureRate ** failingReleaseCount;
}

const MAX_BROKEN_PROBABILITY = 0.05;

export const isBroken = (record: ScenarioRecord<unknown>) =>
  computeStreakProbability(record) < MAX_BROKEN_PROBABILITY;

/** Orders first the scenarios whose current failures are least probable by chance. The sort is stable. */
export const sortBrokenFirst = <T>(records: readonly ScenarioRecord<T>[]) =>
  records.toSorted((a, b) => computeStreakProbability(a) - computeStreakProbability(b));
