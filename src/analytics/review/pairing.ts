import { PairMap } from '../pair-map.ts';
import { countVerdictsBy } from '../pass-rate.ts';
import { groupByPath, type Path } from '../path.ts';
import type { Sides } from '../rate-difference.ts';
import { testDecrease, type DecreaseTest } from './exact-test.ts';

/** Confident has no key that is stable across runs, so a path and a name identify the scenario. */
export interface OfScenario {
  readonly name: string;
  readonly intendedPath: Path;
}

export interface Scenario<T> {
  path: Path;
  name: string;
  /** Its test cases in each of the input lists. */
  lists: T[][];
}

export interface BothSides<T> {
  readonly baseline: readonly T[];
  readonly candidate: readonly T[];
}

/** Test cases of both sides, and the strata within which they are compared. */
export interface Paired<T> extends BothSides<T> {
  /** Undefined for a whole journey. */
  readonly path?: Path;
  readonly strata: readonly BothSides<T>[];
}

export interface PairedPath<T> extends Paired<T> {
  readonly path: Path;
}

export interface PairedJourney<T> extends Paired<T> {
  readonly paths: readonly PairedPath<T>[];
}

/** Returns null for a test case that does not count. */
export type VerdictGetter<T> = (testCase: T) => boolean | null;

/** Aligns `lists` of test cases, such as several releases, by scenario. The result is in path order. */
export function groupByScenario<T extends OfScenario>(lists: readonly (readonly T[])[]): Scenario<T>[] {
  const scenarios = new PairMap((path: Path, name: string) => ({
    path,
    name,
    lists: lists.map((): T[] => []),
  }));
  const entries = lists.flatMap((list, index) =>
    list.map((testCase) => ({ intendedPath: testCase.intendedPath, testCase, index })),
  );
  for (const { path, items } of groupByPath(entries)) {
    for (const { testCase, index } of items)
      scenarios.getOrCreate(path, testCase.name).lists[index]?.push(testCase);
  }
  return [...scenarios.values()];
}

/** Each scenario that both sides have is a stratum. The remaining test cases of each path form one more. */
export function pairSides<T extends OfScenario>({ baseline, candidate }: BothSides<T>): PairedJourney<T> {
  const scenarios = groupByScenario([baseline, candidate]).map(
    ({ path, lists: [before = [], after = []] }) => ({
      intendedPath: path,
      baseline: before,
      candidate: after,
    }),
  );
  const paths = groupByPath(scenarios).map(({ path, items }) => ({
    path,
    ...mergeStrata(items),
    strata: [...items.filter(isOnBothSides), mergeStrata(items.filter((item) => !isOnBothSides(item)))],
  }));
  return { baseline, candidate, paths, strata: paths.flatMap(({ strata }) => strata) };
}

const isOnBothSides = ({ baseline, candidate }: BothSides<unknown>) =>
  baseline.length > 0 && candidate.length > 0;

const mergeStrata = <T>(strata: readonly BothSides<T>[]): BothSides<T> => ({
  baseline: strata.flatMap(({ baseline }) => baseline),
  candidate: strata.flatMap(({ candidate }) => candidate),
});

export const countVerdicts = <T>(
  { baseline, candidate }: BothSides<T>,
  getVerdict: VerdictGetter<T>,
): Sides => ({
  baseline: countVerdictsBy(baseline, getVerdict),
  candidate: countVerdictsBy(candidate, getVerdict),
});

export const testPairedDecrease = <T>({ strata }: Paired<T>, getVerdict: VerdictGetter<T>): DecreaseTest =>
  testDecrease(strata.map((stratum) => countVerdicts(stratum, getVerdict)));

export const listFailures = <T>(testCases: readonly T[], getVerdict: VerdictGetter<T>) =>
  testCases.filter((testCase) => getVerdict(testCase) === false);
