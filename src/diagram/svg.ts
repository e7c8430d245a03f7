import wrapAnsi from 'wrap-ansi';
import { sampleArc, routeArc } from './arcs.ts';
import {
  formatCount,
  formatEdgeCaption,
  formatEdgeLines,
  describeEdge,
  formatFailureCaption,
  formatStopsCaption,
} from './captions.ts';
import { formatPoint, createBox, type Box, type Point } from './geometry.ts';
import { toLabel } from './label.ts';
import { layOut, LINE_HEIGHT } from './layout.ts';
import type { Diagram } from './model.ts';
import {
  createArcGeometry,
  createPathGeometry,
  drawArrow,
  drawEdgeLabel,
  drawState,
  EDGE_STYLES,
  drawLine,
  MUTED_COLOUR,
  BACKGROUND_COLOUR,
  computeBadgeSize,
  SMALL_TEXT,
  computeStopsBox,
  drawText,
  type EdgeGeometry,
} from './shapes.ts';
import { getEdgeKind, type Edge, type EdgeKind } from './traffic.ts';
import { createElement } from './xml.ts';

const MARGIN = 16;
const LEGEND = { itemWidth: 118, height: 36 };
const NOTE_COLUMN_WIDTH = 6.8;

/** Returns the position of every state, the geometry of every edge, and their bounds. */
function computeGeometry(diagram: Diagram) {
  const { states, edges, unplaced, flow } = layOut(diagram);
  const boxes = new Map<string, Box>(states.map((state) => [state.id, createBox(state, state)]));
  const geometries = new Map<Edge, EdgeGeometry>(
    edges.map((edge) => [edge, createPathGeometry(edge.points, flow, edge)]),
  );
  const labels: Box[] = [
    ...states.flatMap((state) =>
      [formatStopsCaption(state) ?? []].flat().map((caption) => computeStopsBox(state, caption)),
    ),
    ...edges.map((edge) => createBox(edge, computeBadgeSize(formatEdgeLines(edge)))),
  ];
  const bends = edges.flatMap(({ points }) => points);

  for (const edge of [...unplaced, ...diagram.folded]) {
    const ends = [boxes.get(edge.from), boxes.get(edge.to)] as [Box, Box];
    const arc = routeArc(ends, computeBadgeSize(formatEdgeLines(edge)), {
      states: [...boxes.values()],
      labels,
    });
    geometries.set(edge, createArcGeometry(arc));
    labels.push(arc.label);
    bends.push(...sampleArc(arc));
  }
  return {
    states,
    courses: geometries,
    bounds: computeBounds([...states, ...labels, ...bends.map((point) => createBox(point))]),
  };
}

function computeBounds(boxes: readonly Box[]) {
  const left = Math.min(0, ...boxes.map(({ x, width }) => x - width / 2));
  const top = Math.min(0, ...boxes.map(({ y, height }) => y - height / 2));
  const right = Math.max(0, ...boxes.map(({ x, width }) => x + width / 2));
  const bottom = Math.max(0, ...boxes.map(({ y, height }) => y + height / 2));
  return { left, top, width: right - left, height: bottom - top };
}

function createNameLookup({ states }: Diagram) {
  const labels = new Map(states.map(({ id, label }) => [id, label]));
  return (id: string) => labels.get(id) ?? toLabel(null, id);
}

function drawEdges(diagram: Diagram, geometries: ReadonlyMap<Edge, EdgeGeometry>) {
  const { folded } = diagram;
  const getName = createNameLookup(diagram);
  const maxTaken = Math.max(1, ...[...geometries.keys()].map(({ taken }) => taken));
  const getGroupAttributes = (name: string, edge: Edge) => ({
    class: `${name} ${getEdgeKind(edge)} ${folded.includes(edge) ? 'folded' : ''}`,
    'data-from': edge.from,
    'data-to': edge.to,
    display: folded.includes(edge) ? 'none' : undefined,
  });
  // Lines come first, so that none is drawn across a label.
  return [
    ...[...geometries].map(([edge, geometry]) =>
      createElement(
        'g',
        getGroupAttributes('edge', edge),
        ...drawArrow(edge, geometry, 1.2 + 4 * (edge.taken / maxTaken)),
      ),
    ),
    ...[...geometries].map(([edge, { label }]) =>
      createElement(
        'g',
        getGroupAttributes('label', edge),
        createElement('title', {}, describeEdge(edge, getName)),
        ...drawEdgeLabel(edge, label),
      ),
    ),
  ];
}

function drawLegend(centre: Point) {
  const kinds = Object.keys(EDGE_STYLES) as EdgeKind[];
  return kinds.map((kind, index) => {
    const start = { x: centre.x + (index - kinds.length / 2) * LEGEND.itemWidth, y: centre.y };
    const style = { fill: MUTED_COLOUR, ...SMALL_TEXT, 'text-anchor': 'start' };
    return createElement(
      'g',
      { class: `legend ${kind}` },
      drawLine(kind, `M${formatPoint(start)}h26`, 2),
      drawText({ ...start, x: start.x + 32 }, EDGE_STYLES[kind].legend, style),
    );
  });
}

/** Returns the diagram's text alternative, for screen readers. */
function describeDiagram(diagram: Diagram): string {
  const { conversations, states, edges, notes } = diagram;
  const getName = createNameLookup(diagram);
  const moves = edges.map(
    (edge) => `${getName(edge.from)} to ${getName(edge.to)}: ${formatEdgeCaption(edge)}.`,
  );
  const statistics = states.flatMap((state) => {
    const captions = [formatFailureCaption(state), formatStopsCaption(state)].filter(Boolean);
    return captions.length > 0 ? `At ${state.label}: ${captions.join(', ')}.` : [];
  });
  return [`Conversations in all: ${formatCount(conversations)}.`, ...moves, ...statistics, ...notes].join(
    ' ',
  );
}

export function toSvg(diagram: Diagram): string {
  const { states, courses: geometries, bounds } = computeGeometry(diagram);
  const innerWidth = Math.max(bounds.width, 3 * LEGEND.itemWidth);
  const notes = diagram.notes.flatMap((note) =>
    wrapAnsi(note, Math.floor(innerWidth / NOTE_COLUMN_WIDTH)).split('\n'),
  );
  const width = Math.ceil(innerWidth + 2 * MARGIN);
  const height = Math.ceil(bounds.height + LEGEND.height + notes.length * LINE_HEIGHT + 2 * MARGIN);
  const origin = { x: (width - bounds.width) / 2 - bounds.left, y: MARGIN - bounds.top };
  const footer = { x: width / 2, y: MARGIN + bounds.height + LEGEND.height - 10 };

  return createElement(
    'svg',
    {
      xmlns: 'http://www.w3.org/2000/svg',
      role: 'img',
      width,
      height,
      viewBox: `0 0 ${width} ${height}`,
      'font-family': 'system-ui, Helvetica, Arial, sans-serif',
      'font-size': 13,
      'text-anchor': 'middle',
    },
    createElement('title', {}, diagram.title),
    createElement('desc', {}, describeDiagram(diagram)),
    createElement('rect', { class: 'paper', width, height, rx: 12, fill: BACKGROUND_COLOUR }),
    createElement(
      'g',
      { class: 'graph', transform: `translate(${formatPoint(origin)})` },
      ...drawEdges(diagram, geometries),
      ...states.map(drawState),
    ),
    ...drawLegend(footer),
    ...notes.map((note, index) =>
      drawText({ ...footer, y: footer.y + 4 + (index + 1) * LINE_HEIGHT }, note, {
        class: 'note',
        fill: MUTED_COLOUR,
        ...SMALL_TEXT,
      }),
    ),
  ).markup;
}
