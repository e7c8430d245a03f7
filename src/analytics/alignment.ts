import { getSharedPrefixLength, type Path } from './path.ts';

export interface Alignment {
  fitness: number;
  skippedStates: Path;
  extraStates: Path;
}

/**
 * Aligns two routes on a longest common subsequence. Among several, the earliest match wins, and an intended state is
 * dropped before an actual one. At least one route must be non-empty.
 */
export function alignRoutes(intended: Path, actual: Path): Alignment {
  // A common prefix is always part of a longest common subsequence, and is usually most of it.
  const start = getSharedPrefixLength(intended, actual);
  const { skippedStates, extraStates } = findUnmatchedStates(intended.slice(start), actual.slice(start));
  const matched = intended.length - skippedStates.length;
  return { fitness: (2 * matched) / (intended.length + actual.length), skippedStates, extraStates };
}

function findUnmatchedStates(intended: Path, actual: Path): Omit<Alignment, 'fitness'> {
  if (intended.length === 0 || actual.length === 0) return { skippedStates: intended, extraStates: actual };

  const matchesFrom = computeLcsLengths(intended, actual);
  const skippedStates: string[] = [];
  const extraStates: string[] = [];
  for (let i = 0, j = 0; i < intended.length || j < actual.length;) {
    const expected = intended[i];
    const visited = actual[j];
    if (expected === visited) {
      i++;
      j++;
    } else if (expected !== undefined && matchesFrom(i + 1, j) === matchesFrom(i, j)) {
      skippedStates.push(expected);
      i++;
    } else if (visited !== undefined) {
      extraStates.push(visited);
      j++;
    }
  }
  return { skippedStates, extraStates };
}

/** Returns a function for the length of the longest common subsequence of `a.slice(i)` and `b.slice(j)`. */
function computeLcsLengths(a: Path, b: Path): (i: number, j: number) => number {
  const width = b.length + 1;
  const table = new Array<number>((a.length + 1) * width).fill(0);
  const getLength = (i: number, j: number) => table[i * width + j] ?? 0;
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      table[i * width + j] =
        a[i] === b[j] ? getLength(i + 1, j + 1) + 1 : Math.max(getLength(i + 1, j), getLength(i, j + 1));
    }
  }
  return getLength;
}
