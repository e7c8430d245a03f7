import { findHotspots } from '../analytics/conformance-summary.ts';
import { computeConformance, type TestCasePaths } from '../analytics/conformance.ts';
import { PairMap } from '../analytics/pair-map.ts';
import { groupByPath, type Path } from '../analytics/path.ts';

/** Every count is of conversations. One that loops over an edge counts once. */
export interface Edge {
  readonly from: string;
  readonly to: string;
  /** The journey's design has this move. */
  designed: boolean;
  /** It is on some test case's intended path. */
  intended: boolean;
  taken: number;
  /** The conversations that diverged by this move, grouped by their expected state. Largest first. */
  hotspots: { expected: string | null; count: number }[];
  /** The conversations that had diverged earlier, and whose intended path lacks this move. */
  alreadyOffPath: number;
}

/** Counts of the divergences and errors at a state that involve no move. */
export interface Stops {
  /** Began here, though their path starts elsewhere. */
  startedOffPath: number;
  /** Ended here, on their path but before its end. */
  stopped: number;
  errored: number;
}

export type EdgeKind = 'on-path' | 'off-path' | 'untaken';

export const countDivergences = ({ hotspots }: Edge) => hotspots.reduce((sum, { count }) => sum + count, 0);

export const countOffPath = (edge: Edge) => countDivergences(edge) + edge.alreadyOffPath;

/** An edge is `on-path` if any conversation took it as intended. Its label still counts those that diverged by it. */
export const getEdgeKind = (edge: Edge): EdgeKind =>
  edge.taken === 0 ? 'untaken' : countOffPath(edge) === edge.taken ? 'off-path' : 'on-path';

/** Counts conversations for each edge and state. It uses `findHotspots`, so that a diagram and the hotspots agree. */
export function countTraffic(
  allTestCases: readonly TestCasePaths[],
  designed: readonly { from: string; to: string }[],
) {
  const edges = new PairMap((from: string, to: string): Edge => ({
    from,
    to,
    designed: false,
    intended: false,
    taken: 0,
    hotspots: [],
    alreadyOffPath: 0,
  }));
  const stops = new Map<string, Stops>();
  function getStops(id: string): Stops {
    const found = stops.get(id) ?? { startedOffPath: 0, stopped: 0, errored: 0 };
    stops.set(id, found);
    return found;
  }

  /** Staying in a state is not a move. */
  function getPathEdges(path: Path): Set<Edge> {
    const pathEdges = new Set<Edge>();
    path.forEach((to, index) => {
      const from = path[index - 1];
      if (from !== undefined && from !== to) pathEdges.add(edges.getOrCreate(from, to));
    });
    return pathEdges;
  }

  for (const { from, to } of designed) if (from !== to) edges.getOrCreate(from, to).designed = true;

  const firstDivergences = new Map<TestCasePaths, Edge>();
  for (const { divergence, testCases } of findHotspots(allTestCases, computeConformance)) {
    const { from, expected, actual } = divergence;
    if (from !== null && actual !== null) {
      const edge = edges.getOrCreate(from, actual);
      edge.hotspots.push({ expected, count: testCases.length });
      for (const testCase of testCases) firstDivergences.set(testCase, edge);
    } else if (from !== null) getStops(from).stopped += testCases.length;
    else if (actual !== null) getStops(actual).startedOffPath += testCases.length;
  }

  for (const { path, items } of groupByPath(allTestCases)) {
    const intended = getPathEdges(path);
    for (const edge of intended) edge.intended = true;
    for (const testCase of items) {
      for (const edge of getPathEdges(testCase.actualPath)) {
        edge.taken++;
        // A conversation with no intended path cannot be off path.
        if (path.length > 0 && !intended.has(edge) && edge !== firstDivergences.get(testCase))
          edge.alreadyOffPath++;
      }
      const last = testCase.actualPath.at(-1);
      if (testCase.status === 'ERRORED' && last !== undefined) getStops(last).errored++;
    }
  }
  return { edges: edges.values(), stopsAt: getStops };
}
