import { compareMoves } from '../analytics/conformance-summary.ts';
import type { TestCasePaths } from '../analytics/conformance.ts';
import type { VerdictCounts } from '../analytics/pass-rate.ts';
import { formatCount } from './captions.ts';
import { toLabel } from './label.ts';
import type { Shading } from './shading.ts';
import { countTraffic, countDivergences, type Edge, type Stops } from './traffic.ts';

/** The journey's designed graph. */
export interface Design {
  readonly name?: string | null;
  readonly stateNames: ReadonlyMap<string, string>;
  readonly edges: readonly { from: string; to: string }[];
}

export interface State extends Stops {
  readonly id: string;
  readonly label: string;
  readonly visited: boolean;
  readonly designed: boolean;
  readonly verdicts?: VerdictCounts;
}

export interface Diagram {
  readonly title: string;
  readonly conversations: number;
  readonly states: readonly State[];
  readonly edges: readonly Edge[];
  /** Rare detours between those states. They are drawn hidden, and a page can show them. */
  readonly folded: readonly Edge[];
  /** Notes on what the diagram omits or counts. They are drawn in it, so that a copy includes them. */
  readonly notes: readonly string[];
}

export interface DiagramOptions {
  design?: Design;
  shading?: Shading;
  /** The maximum number of detours to draw. */
  detours: number;
  /** The maximum of states plus edges. Only the design's states can take a diagram past it. */
  maxSize: number;
}

const NO_DESIGN = 'The journey could not be read, so states show their ids and untaken edges may be missing.';

const DESIGN_TRUNCATED =
  'The journey has too many edges to draw, so some that no conversation took are omitted.';

const isDetour = ({ designed, intended }: Edge) => !designed && !intended;

/** The ratio of `maxSize` that the design's edges cannot use, so that the top hotspots always fit. */
const HOTSPOT_RESERVE_RATIO = 0.1;

const getHotspotReserve = (maxSize: number) =>
  Math.floor(Math.min(maxSize * HOTSPOT_RESERVE_RATIO, Number.MAX_SAFE_INTEGER));

/**
 * Selects the design's edges that fit in `maxSize`, starting with one incoming edge for each state. The selection
 * depends on the design alone, so the layout is the same for every run.
 */
function selectDesignEdges({ design, maxSize }: DiagramOptions): Design['edges'] {
  if (!design) return [];
  const capacity = Math.max(0, maxSize - getHotspotReserve(maxSize) - design.stateNames.size);
  const edges = design.edges.filter(({ from, to }) => from !== to);
  if (edges.length <= capacity) return design.edges;
  const firstIncoming = new Map(edges.toReversed().map((edge) => [edge.to, edge]));
  const isFirstIncoming = (edge: Design['edges'][number]) => Number(firstIncoming.get(edge.to) === edge);
  return edges.toSorted((a, b) => isFirstIncoming(b) - isFirstIncoming(a)).slice(0, capacity);
}

/** Orders intended moves first, then hotspots, then the moves that followed them. */
const compareImportance = (a: Edge, b: Edge) =>
  Number(b.intended) - Number(a.intended) ||
  countDivergences(b) - countDivergences(a) ||
  b.taken - a.taken ||
  compareMoves(a, b);

/** Draws every designed edge, then the top hotspots, then the other edges that `detours` and `maxSize` allow. */
function selectEdges(allEdges: readonly Edge[], starts: readonly string[], options: DiagramOptions) {
  const { design, detours, maxSize } = options;
  const edges = allEdges.filter(({ designed }) => designed);
  const ids = new Set([...(design?.stateNames.keys() ?? []), ...edges.flatMap(({ from, to }) => [from, to])]);
  const getCapacity = () => maxSize - ids.size - edges.length;
  const omitted: Edge[] = [];

  const undesigned = allEdges.filter(({ designed }) => !designed).sort(compareImportance);
  const allDetours = undesigned.filter(isDetour);
  const topDetours = allDetours.slice(0, Math.min(detours, getHotspotReserve(maxSize)));
  // With more than `detours`, those of a single conversation are all omitted: any choice among them is arbitrary.
  const minTaken = allDetours.length > detours ? 2 : 1;
  let detourCount = 0;
  const isRare = (edge: Edge) => isDetour(edge) && (edge.taken < minTaken || ++detourCount > detours);
  for (const edge of new Set([...topDetours, ...undesigned])) {
    const size = 1 + [edge.from, edge.to].filter((id) => !ids.has(id)).length;
    if (size > getCapacity() || isRare(edge)) {
      omitted.push(edge);
    } else {
      edges.push(edge);
      ids.add(edge.from).add(edge.to);
    }
  }
  // The state of a one-state path has no edge that would add it.
  for (const id of starts) if (getCapacity() > 0) ids.add(id);

  const folded = omitted
    .filter(({ from, to }) => ids.has(from) && ids.has(to))
    .slice(0, Math.max(0, getCapacity()));
  return { ids, edges: edges.sort(compareMoves), folded, omitted };
}

function describeOmitted(omitted: readonly Edge[]): string {
  const maxTaken = omitted.reduce((max, { taken }) => Math.max(max, taken), 0);
  const frequency = maxTaken === 1 ? 'one conversation' : `at most ${formatCount(maxTaken)} conversations`;
  return `Rare moves folded away: ${formatCount(omitted.length)}, each made by ${frequency}.`;
}

export function buildDiagram(
  journeyId: string,
  testCases: readonly TestCasePaths[],
  options: DiagramOptions,
): Diagram {
  const { design, shading } = options;
  const designEdges = selectDesignEdges(options);
  const traffic = countTraffic(testCases, designEdges);
  const visited = new Set(testCases.flatMap(({ actualPath }) => actualPath));
  const starts = new Set(
    testCases.flatMap(({ intendedPath, actualPath }) => [intendedPath[0] ?? [], actualPath[0] ?? []].flat()),
  );
  const { ids, edges, folded, omitted } = selectEdges(traffic.edges, [...starts].sort(), options);
  // The design's order comes first, because it starts at the root state.
  const ordered = new Set([...(design?.stateNames.keys() ?? []), ...[...ids].sort()]);

  return {
    title: toLabel(design?.name, journeyId),
    conversations: testCases.length,
    states: [...ordered].map((id) => ({
      id,
      label: toLabel(design?.stateNames.get(id), id),
      visited: visited.has(id),
      designed: design?.stateNames.has(id) ?? false,
      verdicts: shading?.verdictsByState.get(id),
      ...traffic.stopsAt(id),
    })),
    edges,
    folded,
    notes: [
      shading?.note ?? [],
      omitted.length > 0 ? describeOmitted(omitted) : [],
      design && designEdges.length < design.edges.length ? DESIGN_TRUNCATED : [],
      design ? [] : NO_DESIGN,
    ].flat(),
  };
}

/** Returns a lookup from state id to a short key that, unlike a vendor's id, is valid in any syntax. */
export function createKeyLookup({ states }: Pick<Diagram, 'states'>): (id: string) => string {
  const indexes = new Map(states.map(({ id }, index) => [id, index]));
  return (id) => `s${String(indexes.get(id))}`;
}
