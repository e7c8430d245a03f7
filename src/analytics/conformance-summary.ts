import { compareText } from '../text-order.ts';
import type { Conformance, ConformanceKind, Divergence, TestCasePaths } from './conformance.ts';
import { Mean } from './mean.ts';
import { PairMap } from './pair-map.ts';
import { computePassRate, type PassRate } from './pass-rate.ts';
import type { Path } from './path.ts';

export interface ConformanceSummary {
  followed: number;
  stoppedEarly: number;
  diverged: number;
  overran: number;
  inProgress: number;
  interrupted: number;
  notRecorded: number;
  followRate: PassRate;
  averageFitness: number | null;
}

export interface Hotspot<T> {
  divergence: Divergence;
  testCases: T[];
}

/** A move between two states, with the numbers of test cases that intended it and that took it. */
export interface Transition {
  from: string;
  to: string;
  intended: number;
  taken: number;
}

export function summarizeConformance<T>(
  cases: readonly T[],
  getConformance: (testCase: T) => Conformance,
): ConformanceSummary {
  const counts: Record<ConformanceKind, number> = {
    FOLLOWED: 0,
    STOPPED_EARLY: 0,
    DIVERGED: 0,
    OVERRAN: 0,
    IN_PROGRESS: 0,
    INTERRUPTED: 0,
    NOT_RECORDED: 0,
  };
  const meanFitness = new Mean();
  for (const testCase of cases) {
    const { kind, fitness } = getConformance(testCase);
    counts[kind]++;
    meanFitness.add(fitness);
  }
  return {
    followed: counts.FOLLOWED,
    stoppedEarly: counts.STOPPED_EARLY,
    diverged: counts.DIVERGED,
    overran: counts.OVERRAN,
    inProgress: counts.IN_PROGRESS,
    interrupted: counts.INTERRUPTED,
    notRecorded: counts.NOT_RECORDED,
    followRate: computePassRate({
      passed: counts.FOLLOWED,
      failed: counts.STOPPED_EARLY + counts.DIVERGED + counts.OVERRAN,
    }),
    averageFitness: meanFitness.getValue(),
  };
}

/** Most frequent first, then by state ids. The test cases of a hotspot keep their order. */
export function findHotspots<T>(
  cases: readonly T[],
  getConformance: (testCase: T) => Conformance,
): Hotspot<T>[] {
  const forks = new PairMap<string | null, string | null, Map<string | null, Hotspot<T>>>(() => new Map());
  const hotspots: Hotspot<T>[] = [];
  for (const testCase of cases) {
    const { divergence } = getConformance(testCase);
    if (!divergence) continue;
    const byActual = forks.getOrCreate(divergence.from, divergence.expected);
    let hotspot = byActual.get(divergence.actual);
    if (!hotspot) {
      byActual.set(divergence.actual, (hotspot = { divergence, testCases: [] }));
      hotspots.push(hotspot);
    }
    hotspot.testCases.push(testCase);
  }
  return hotspots.sort(
    (a, b) => b.testCases.length - a.testCases.length || compareDivergences(a.divergence, b.divergence),
  );
}

function compareDivergences(a: Divergence, b: Divergence): number {
  return (
    compareText(a.from, b.from) || compareText(a.expected, b.expected) || compareText(a.actual, b.actual)
  );
}

/** Ordered by state ids. A test case that loops over a move counts once. */
export function countTransitions(cases: readonly TestCasePaths[]): Transition[] {
  const moves = new PairMap((from: string, to: string) => ({
    from,
    to,
    intended: { count: 0, lastCase: -1 },
    taken: { count: 0, lastCase: -1 },
  }));

  function countMoves(path: Path, side: 'intended' | 'taken', caseIndex: number): void {
    let from: string | undefined;
    for (const to of path) {
      if (from !== undefined && from !== to) {
        const counter = moves.getOrCreate(from, to)[side];
        if (counter.lastCase !== caseIndex) counter.count++;
        counter.lastCase = caseIndex;
      }
      from = to;
    }
  }

  cases.forEach(({ intendedPath, actualPath }, index) => {
    countMoves(intendedPath, 'intended', index);
    countMoves(actualPath, 'taken', index);
  });
  return moves
    .values()
    .map(({ from, to, intended, taken }) => ({ from, to, intended: intended.count, taken: taken.count }))
    .sort(compareMoves);
}

export function compareMoves(a: Pick<Transition, 'from' | 'to'>, b: Pick<Transition, 'from' | 'to'>): number {
  return compareText(a.from, b.from) || compareText(a.to, b.to);
}
