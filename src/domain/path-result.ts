import type { Metric } from '../analytics/metrics.ts';
import { compareWorstFirst } from '../analytics/pass-rate.ts';
import { groupByPath, type Path } from '../analytics/path.ts';
import type { PathMetric, TestCase } from '../vendors/confident/wire.ts';
import { TestCaseSet } from './test-case-set.ts';

export const toMetric = ({ name, averageScore, tally }: PathMetric): Metric => ({
  vendor: 'CONFIDENT',
  name,
  evaluatorId: null,
  averageScore,
  tally,
});

/** The test cases of a set that have one intended path. */
export class PathResult extends TestCaseSet {
  readonly path: Path;
  readonly #reported: readonly PathMetric[];

  constructor(windowResults: TestCaseSet, path: Path, items: readonly (TestCase | PathMetric)[]) {
    const testCases = items.filter((item) => 'id' in item);
    super(windowResults.journey, testCases, { ...windowResults.selection, path });
    this.path = path;
    this.#reported = items.filter((item) => 'tally' in item);
  }

  /** Confident's own totals cover an entire window, so those of a run or a release are computed here. */
  loadMetrics(): Metric[] | Promise<Metric[]> {
    const { testRunId, release } = this.selection;
    return (testRunId ?? release) ? this.loadConfidentMetrics() : this.#reported.map(toMetric);
  }
}

/** In path order. Confident's `metrics` may name a path that has no test case. */
export const splitByPath = (set: TestCaseSet, metrics: readonly PathMetric[] = []) =>
  groupByPath([...set.testCases, ...metrics]).map(({ path, items }) => new PathResult(set, path, items));

/** An errored test case counts as failed, so that a path on which all of them errored sorts first. */
const withErrors = ({ outcomes: { passRate, errored } }: PathResult) => ({
  passed: passRate.passed,
  failed: passRate.failed + errored,
});

export const sortPathsWorstFirst = (paths: readonly PathResult[]) =>
  paths.toSorted((a, b) => compareWorstFirst(withErrors(a), withErrors(b)));
