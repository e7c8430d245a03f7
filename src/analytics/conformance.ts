import { alignRoutes } from './alignment.ts';
import { toRoute, getSharedPrefixLength, type Path } from './path.ts';

export interface TestCasePaths {
  intendedPath: Path;
  /** One state for each user turn. */
  actualPath: Path;
  status: string | null;
}

export type ConformanceKind =
  'FOLLOWED' | 'STOPPED_EARLY' | 'DIVERGED' | 'OVERRAN' | 'IN_PROGRESS' | 'INTERRUPTED' | 'NOT_RECORDED';

export interface Divergence {
  /** The last state on the path; null at the very start. */
  readonly from: string | null;
  /** Null when the intended route had ended. */
  readonly expected: string | null;
  /** Null when the conversation had ended. */
  readonly actual: string | null;
}

export interface Conformance {
  readonly kind: ConformanceKind;
  readonly divergence: Divergence | null;
  /** An index into `actualPath`; null when no turn was off the path. */
  readonly divergenceTurn: number | null;
  readonly fitness: number | null;
  readonly skippedStates: Path;
  readonly extraStates: Path;
}

// Most test cases have one of these results, so they share the object.
const FOLLOWED = createWithoutDivergence('FOLLOWED', 1);
const IN_PROGRESS = createWithoutDivergence('IN_PROGRESS', null);
const INTERRUPTED = createWithoutDivergence('INTERRUPTED', null);
const NOT_RECORDED = createWithoutDivergence('NOT_RECORDED', null);

export function computeConformance({ intendedPath, actualPath, status }: TestCasePaths): Conformance {
  const intended = toRoute(intendedPath);
  const actual = toRoute(actualPath);
  const onPath = getSharedPrefixLength(intended, actual);

  if (intended.length === 0) return NOT_RECORDED;
  // A divergence is final, so it counts even while the conversation is in progress.
  if (onPath < actual.length) {
    const kind = onPath < intended.length ? 'DIVERGED' : 'OVERRAN';
    return withDivergence(kind, intended, actual, onPath, findFirstTurn(actualPath, onPath));
  }
  if (status === 'GENERATING' || status === 'WAITING') return IN_PROGRESS;
  if (actual.length === 0) return NOT_RECORDED;
  if (onPath === intended.length) return FOLLOWED;
  if (status === 'ERRORED') return INTERRUPTED;
  return withDivergence('STOPPED_EARLY', intended, actual, onPath, null);
}

/** Returns whether the conversation followed its path, or null if that is undetermined. */
export function getFollowVerdict(kind: ConformanceKind): boolean | null {
  switch (kind) {
    case 'FOLLOWED':
      return true;
    case 'STOPPED_EARLY':
    case 'DIVERGED':
    case 'OVERRAN':
      return false;
    case 'IN_PROGRESS':
    case 'INTERRUPTED':
    case 'NOT_RECORDED':
      return null;
  }
}

function createWithoutDivergence(kind: ConformanceKind, fitness: number | null): Conformance {
  return { kind, divergence: null, divergenceTurn: null, fitness, skippedStates: [], extraStates: [] };
}

function withDivergence(
  kind: ConformanceKind,
  intended: Path,
  actual: Path,
  step: number,
  divergenceTurn: number | null,
): Conformance {
  const divergence = {
    from: intended[step - 1] ?? null,
    expected: intended[step] ?? null,
    actual: actual[step] ?? null,
  };
  const { fitness, skippedStates, extraStates } = alignRoutes(intended, actual);
  return { kind, divergence, divergenceTurn, fitness, skippedStates, extraStates };
}

/** Converts `step`, an index into the route, to an index into `path`, in which states repeat. */
function findFirstTurn(path: Path, step: number): number {
  let turn = 0;
  for (let moves = 0; moves < step; turn++) {
    if (path[turn + 1] !== path[turn]) moves++;
  }
  return turn;
}
