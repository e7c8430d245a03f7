import dagre from '@dagrejs/dagre';
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import { getCrossAxis, type Axis, type Box, type Point } from './geometry.ts';
import { createKeyLookup, type Diagram, type State } from './model.ts';
import type { Edge } from './traffic.ts';

interface Graph {
  setGraph(options: { rankdir: 'TB' | 'LR'; acyclicer: 'greedy'; nodesep: number; ranksep: number }): Graph;
  setNode(key: string, box: Box): void;
  setEdge(from: string, to: string, label: Box): void;
  node(key: string): Box;
  graph(): Partial<Box>;
}

// Dagre's own declarations import without file extensions, so they do not resolve under NodeNext.
const { graphlib, layout } = dagre as { graphlib: { Graph: new () => Graph }; layout(graph: Graph): void };

export const LINE_HEIGHT = 17;
const COLUMNS_PER_LINE = 20;
const MAX_LEAVES_PER_ROW = 7;

// These sizes are fixed, so that states do not move when the statistics change.
const STATISTICS_SIZE = { width: 118, height: LINE_HEIGHT };
const EDGE_LABEL_SIZE = { width: 56, height: 19 };
const SUBGRAPH_GAP = 70;

export type PositionedState = State & Box & { lines: string[] };
/** `x` and `y` are the position of its label. */
export type PositionedEdge = Edge & Point & { points: Point[] };

/** Overestimates the width of `text` at 13px, since the viewer's font is unknown. */
function estimateTextWidth(text: string): number {
  const countMatches = (pattern: RegExp) => text.match(pattern)?.length ?? 0;
  return (
    7.2 * stringWidth(text) +
    2.5 * countMatches(/\p{Lu}/gu) +
    4.5 * countMatches(/[MWmw@%\p{Emoji_Presentation}]/gu)
  );
}

/** States are wider than tall, so a journey with many leaf states is smaller with a horizontal flow. */
function selectFlowAxis(states: readonly State[], edges: readonly Edge[]): Axis {
  const sourceIds = new Set(edges.map(({ from }) => from));
  return states.length - sourceIds.size > MAX_LEAVES_PER_ROW ? 'x' : 'y';
}

/** Returns the point where an edge meets `state`: on the side that faces `next`, offset towards it. */
function computePort(state: Box, next: Point, flow: Axis): Point {
  const crossAxis = getCrossAxis(flow);
  const half = { x: state.width / 2, y: state.height / 2 };
  return {
    ...next,
    [flow]: state[flow] + Math.sign(next[flow] - state[flow]) * half[flow],
    [crossAxis]:
      state[crossAxis] +
      0.7 * half[crossAxis] * Math.tanh((next[crossAxis] - state[crossAxis]) / (2 * half[crossAxis])),
  };
}

/** Returns `states` and those of `edges` that have both ends among them. */
function createSubgraph(states: readonly State[], edges: readonly Edge[]) {
  const ids = new Set(states.map(({ id }) => id));
  return { states, edges: edges.filter(({ from, to }) => ids.has(from) && ids.has(to)) };
}

function layOutSubgraph(subgraph: ReturnType<typeof createSubgraph>, flow: Axis) {
  const getKey = createKeyLookup(subgraph);
  const graph = new graphlib.Graph().setGraph({
    rankdir: flow === 'y' ? 'TB' : 'LR',
    acyclicer: 'greedy',
    nodesep: 24,
    ranksep: 48,
  });

  // Dagre writes each position into its input object.
  const states = subgraph.states.map((state): PositionedState => {
    const lines = wrapAnsi(state.label, COLUMNS_PER_LINE, { hard: true }).split('\n');
    const width = Math.max(STATISTICS_SIZE.width, ...lines.map(estimateTextWidth)) + 20;
    const height = lines.length * LINE_HEIGHT + STATISTICS_SIZE.height + 20;
    const positioned = { ...state, lines, x: 0, y: 0, width, height };
    graph.setNode(getKey(state.id), positioned);
    return positioned;
  });
  const edges = subgraph.edges.map((edge): PositionedEdge => {
    const positioned = { ...edge, ...EDGE_LABEL_SIZE, labelpos: 'c', x: 0, y: 0, points: [] };
    graph.setEdge(getKey(edge.from), getKey(edge.to), positioned);
    return positioned;
  });

  if (states.length > 0) layout(graph);
  // Dagre ends edges at a state's centre, which routes shallow edges through neighbouring states.
  for (const edge of edges) {
    const bends = edge.points.slice(1, -1);
    const getPort = (id: string, next: Point = edge) => computePort(graph.node(getKey(id)), next, flow);
    edge.points = [getPort(edge.from, bends[0]), ...bends, getPort(edge.to, bends.at(-1))];
  }
  const { width = 0, height = 0 } = graph.graph();
  return { states, edges, size: { x: width, y: height } };
}

/**
 * Positions the designed states from the design alone, so that the layout is the same for every run. Other states,
 * such as deleted ones, form a second subgraph beside it. The remaining edges are `unplaced`, for `routeArc`.
 */
export function layOut({ states, edges }: Diagram) {
  const design = createSubgraph(
    states.filter(({ designed }) => designed),
    edges.filter(({ designed }) => designed),
  );
  const undesigned = createSubgraph(
    states.filter(({ designed }) => !designed),
    edges.filter(({ intended }) => intended),
  );
  const primary = design.states.length > 0 ? design : undesigned;
  const flow = selectFlowAxis(primary.states, primary.edges);
  const [first, second] = [layOutSubgraph(design, flow), layOutSubgraph(undesigned, flow)];

  const crossAxis = getCrossAxis(flow);
  const offset = design.states.length > 0 ? first.size[crossAxis] + SUBGRAPH_GAP : 0;
  const moved = [...second.states, ...second.edges, ...second.edges.flatMap(({ points }) => points)];
  for (const point of moved) point[crossAxis] += offset;

  const positioned = new Set([...design.edges, ...undesigned.edges]);
  return {
    flow,
    states: [...first.states, ...second.states],
    edges: [...first.edges, ...second.edges],
    unplaced: edges.filter((edge) => !positioned.has(edge)),
  };
}
