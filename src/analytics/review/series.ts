import type { VerdictCounts } from '../pass-rate.ts';
import type { Path } from '../path.ts';
import type { Evidence } from './evidence.ts';
import { groupByScenario, type VerdictGetter } from './pairing.ts';

/** Test cases that are comparable across releases. */
export interface Stratum {
  readonly path: Path;
  /** The scenario's name. Undefined for the pooled scenarios of `path` that occur in only one release. */
  readonly name?: string;
  /** The test cases at each age. */
  readonly lists: readonly (readonly Evidence[])[];
}

/** The values of one measure in one stratum, aggregated by age. A higher value is worse: a failure is 1, a pass 0. */
export interface StratumSeries {
  readonly stratum: Stratum;
  readonly counts: readonly number[];
  readonly sums: readonly number[];
  /** The sums of squares. */
  readonly squares: readonly number[];
}

export type Series = readonly StratumSeries[];

/** Groups `releases`, which are indexed by age, into strata. Strata of one path share one `path` object. */
export function stratifyReleases(releases: readonly (readonly Evidence[])[]): Stratum[] {
  const strata: Stratum[] = [];
  const remainders = new Map<Path, Evidence[][]>();
  for (const scenario of groupByScenario(releases)) {
    if (scenario.lists.filter(({ length }) => length > 0).length > 1) strata.push(scenario);
    else {
      const lists = remainders.getOrInsertComputed(scenario.path, () => releases.map(() => []));
      scenario.lists.forEach((list, age) => list.forEach((testCase) => lists[age]?.push(testCase)));
    }
  }
  return [...strata, ...Array.from(remainders, ([path, lists]) => ({ path, lists }))];
}

const createZeros = ({ lists }: Stratum) => lists.map(() => 0);

export function createSeries(
  strata: readonly Stratum[],
  getValue: (testCase: Evidence) => number | undefined,
): Series {
  return strata.map((stratum) => {
    const [counts, sums, squares] = [createZeros(stratum), createZeros(stratum), createZeros(stratum)];
    stratum.lists.forEach((list, age) => {
      for (const testCase of list) {
        const value = getValue(testCase);
        if (value === undefined) continue;
        counts[age] = (counts[age] ?? 0) + 1;
        sums[age] = (sums[age] ?? 0) + value;
        squares[age] = (squares[age] ?? 0) + value * value;
      }
    });
    return { stratum, counts, sums, squares };
  });
}

export const createFailureSeries = (strata: readonly Stratum[], getVerdict: VerdictGetter<Evidence>) =>
  createSeries(strata, (testCase) => {
    const verdict = getVerdict(testCase);
    return verdict === null ? undefined : Number(!verdict);
    // 0 and 1 are their own squares, so one array serves as both.
  }).map((series) => ({ ...series, squares: series.sums }));

/** As `createSeries`, with each value replaced by its relative rank within its stratum, which bounds outliers. */
export const createRankSeries = (
  strata: readonly Stratum[],
  getValue: (testCase: Evidence) => number | undefined,
) =>
  strata.flatMap((stratum) => {
    const values = Float64Array.from(
      stratum.lists.flat().flatMap((testCase) => getValue(testCase) ?? []),
    ).sort();
    const ranks = new Map<number | undefined, number>();
    // Equal values get the mean of their ranks.
    for (let start = 0, end = 0; start < values.length; start = end) {
      while (values[end] === values[start]) end++;
      ranks.set(values[start], (start + end) / 2 / values.length);
    }
    return createSeries([stratum], (testCase) => ranks.get(getValue(testCase)));
  });

export function sumAt(values: readonly number[], ages: readonly number[]): number {
  let sum = 0;
  for (const age of ages) sum += values[age] ?? 0;
  return sum;
}

/** Returns the passes and failures of a failure series, over the releases at `ages`. */
export function countAt(series: Series, ages: readonly number[]): VerdictCounts {
  let [count, failed] = [0, 0];
  for (const { counts, sums } of series) {
    count += sumAt(counts, ages);
    failed += sumAt(sums, ages);
  }
  return { passed: count - failed, failed };
}

/** Returns `series` without the releases older than `maxAge`. */
export const truncateSeries = (series: Series, maxAge: number): Series =>
  series.map(({ stratum, counts, sums, squares }) => ({
    stratum,
    counts: counts.slice(0, maxAge + 1),
    sums: sums.slice(0, maxAge + 1),
    squares: squares.slice(0, maxAge + 1),
  }));

/** Returns the ages at which `series` has a value, in ascending order. */
export function listAges(series: Series): number[] {
  const length = series.reduce((max, { counts }) => Math.max(max, counts.length), 0);
  return Array.from({ length }, (_, age) => age).filter((age) => series.some(({ counts }) => counts[age]));
}
