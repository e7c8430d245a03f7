import { compareMoves, countTransitions } from './conformance-summary.ts';
import type { TestCasePaths } from './conformance.ts';
import { comparePaths, groupByPath, toPathKey, type Path } from './path.ts';

/** Returns the `paths` that are no test case's intended path, in path order. */
export function findUntestedPaths(paths: readonly Path[], cases: readonly { intendedPath: Path }[]): Path[] {
  const tested = new Set(groupByPath(cases).map(({ path }) => toPathKey(path)));
  return paths.filter((path) => !tested.has(toPathKey(path))).sort(comparePaths);
}

/** Returns the `edges` that no conversation took, whatever its intended path, ordered by state ids. */
export function findUntakenEdges<E extends { from: string; to: string }>(
  edges: readonly E[],
  cases: readonly TestCasePaths[],
): E[] {
  const takenMoves = countTransitions(cases).filter(({ taken }) => taken > 0);
  const takenKeys = new Set(takenMoves.map(({ from, to }) => toPathKey([from, to])));
  return edges.filter(({ from, to }) => !takenKeys.has(toPathKey([from, to]))).sort(compareMoves);
}
