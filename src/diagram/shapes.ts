import type { Arc } from './arcs.ts';
import { formatEdgeLines, formatFailureCaption, getShade, formatStopsCaption } from './captions.ts';
import { formatPoint, createSmoothPath, type Axis, type Box, type Point } from './geometry.ts';
import { LINE_HEIGHT, type PositionedState } from './layout.ts';
import { getEdgeKind, countOffPath, type Edge, type EdgeKind } from './traffic.ts';
import { createElement, roundCoordinate, type Attributes } from './xml.ts';

// All styles are presentation attributes, which a strict Content-Security-Policy allows and a page's stylesheet can
// override by class. The SVG draws its own background, so that it is legible on any page.
export const BACKGROUND_COLOUR = '#ffffff';
export const MUTED_COLOUR = '#5f6879';
const TEXT_COLOUR = '#1b2130';
const FAINT_COLOUR = '#a9b0bf';
const WARNING_COLOURS = { text: '#a23e07', line: '#d9560b', background: '#fff1e5' };

export const EDGE_STYLES: Record<
  EdgeKind,
  { legend: string; colour: string; text: string; dashes?: string }
> = {
  'on-path': { legend: 'As intended', colour: '#6470d8', text: TEXT_COLOUR },
  'off-path': { legend: 'Off path', colour: WARNING_COLOURS.line, text: WARNING_COLOURS.text, dashes: '7 4' },
  untaken: { legend: 'Never taken', colour: FAINT_COLOUR, text: MUTED_COLOUR, dashes: '2 4' },
};

/** The smallest font size in the diagram. */
export const SMALL_TEXT = { 'font-size': 12 };
const SMALL_LINE_HEIGHT = 14;
const ARROW_LENGTH = 8;

const drawRectangle = ({ x, y, width, height }: Box, attributes: Attributes) =>
  createElement('rect', { x: x - width / 2, y: y - height / 2, width, height, ...attributes });

export const drawText = ({ x, y }: Point, content: string, attributes: Attributes) =>
  createElement('text', { x, y, dy: '0.35em', ...attributes }, content);

export const drawLine = (kind: EdgeKind, d: string, width: number) =>
  createElement('path', {
    class: 'line',
    d,
    fill: 'none',
    stroke: EDGE_STYLES[kind].colour,
    'stroke-width': width,
    'stroke-dasharray': EDGE_STYLES[kind].dashes,
  });

/** Returns the size of a rounded badge around `lines` of small text. */
export const computeBadgeSize = (lines: readonly string[]) => ({
  width: 7.2 * Math.max(...lines.map(({ length }) => length)) + 12,
  height: lines.length * SMALL_LINE_HEIGHT + 4,
});

/** An edge's line stops at `end`, before its `tip`, so that a thick line does not cover its arrowhead. */
export interface EdgeGeometry {
  d: string;
  end: Point;
  tip: Point;
  label: Point;
}

export function createPathGeometry(points: Point[], flow: Axis, label: Point): EdgeGeometry {
  const [last, tip] = points.slice(-2) as [Point, Point];
  const end = { ...tip, [flow]: tip[flow] - Math.sign(tip[flow] - last[flow]) * ARROW_LENGTH };
  return { d: createSmoothPath(points.with(-1, end), flow), end, tip, label };
}

export function createArcGeometry({ start, control, end: tip, label }: Arc): EdgeGeometry {
  const ratio = ARROW_LENGTH / Math.hypot(control.x - tip.x, control.y - tip.y);
  const end = { x: tip.x + (control.x - tip.x) * ratio, y: tip.y + (control.y - tip.y) * ratio };
  return { d: `M${formatPoint(start)}Q${formatPoint(control)} ${formatPoint(end)}`, end, tip, label };
}

export function drawArrow(edge: Edge, { d, end, tip }: EdgeGeometry, width: number) {
  const kind = getEdgeKind(edge);
  const degrees = (Math.atan2(tip.y - end.y, tip.x - end.x) * 180) / Math.PI;
  const halfWidth = roundCoordinate(3.5 + width / 2);
  return [
    drawLine(kind, d, width),
    createElement('path', {
      class: 'head',
      d: `M0,0L-${ARROW_LENGTH},${halfWidth}V-${halfWidth}Z`,
      transform: `translate(${formatPoint(tip)}) rotate(${roundCoordinate(degrees)})`,
      fill: EDGE_STYLES[kind].colour,
    }),
  ];
}

export function drawEdgeLabel(edge: Edge, { x, y }: Point) {
  const lines = formatEdgeLines(edge);
  const hasOffPath = countOffPath(edge) > 0;
  const top = y - ((lines.length - 1) * SMALL_LINE_HEIGHT) / 2;
  return [
    drawRectangle(
      { x, y, ...computeBadgeSize(lines) },
      {
        class: hasOffPath ? 'warning' : undefined,
        rx: 9,
        fill: hasOffPath ? WARNING_COLOURS.background : BACKGROUND_COLOUR,
      },
    ),
    ...lines.map((line, index) => {
      // The first line is the total, unless all were off their path.
      const kind = index === 0 ? getEdgeKind(edge) : 'off-path';
      const style = { class: kind, fill: EDGE_STYLES[kind].text, ...SMALL_TEXT, 'font-weight': 600 };
      return drawText({ x, y: top + index * SMALL_LINE_HEIGHT }, line, style);
    }),
  ];
}

/** Returns the box of the badge that counts the stops of `state`, on its lower border. */
export const computeStopsBox = (state: PositionedState, caption: string): Box => ({
  x: state.x,
  y: state.y + state.height / 2 + 2,
  ...computeBadgeSize([caption]),
});

function drawStops(state: PositionedState) {
  const caption = formatStopsCaption(state);
  if (!caption) return [];
  const box = computeStopsBox(state, caption);
  return createElement(
    'g',
    { class: 'stops' },
    drawRectangle(box, { rx: 9, fill: WARNING_COLOURS.background, stroke: WARNING_COLOURS.line }),
    drawText(box, caption, { fill: WARNING_COLOURS.text, ...SMALL_TEXT, 'font-weight': 600 }),
  );
}

export function drawState(state: PositionedState) {
  const { id, x, y, lines, visited } = state;
  const failures = formatFailureCaption(state);
  const shade = getShade(state.verdicts);
  const top = y - ((lines.length - (failures ? 0 : 1)) * LINE_HEIGHT) / 2;
  const getLinePosition = (index: number) => ({ x, y: top + index * LINE_HEIGHT });
  const style = visited
    ? { fill: shade?.fill ?? '#f3f4fd', stroke: shade?.stroke ?? '#b4bbee' }
    : { fill: BACKGROUND_COLOUR, stroke: FAINT_COLOUR, 'stroke-dasharray': EDGE_STYLES.untaken.dashes };
  return createElement(
    'g',
    { class: `state ${visited ? (shade?.name ?? '') : 'unvisited'}`, 'data-state': id },
    drawRectangle(state, { rx: 9, ...style }),
    ...lines.map((line, index) =>
      drawText(getLinePosition(index), line, {
        class: 'name',
        fill: visited ? TEXT_COLOUR : MUTED_COLOUR,
        'unicode-bidi': 'plaintext',
      }),
    ),
    ...(failures
      ? [
          drawText(getLinePosition(lines.length), failures, {
            class: 'rate',
            fill: TEXT_COLOUR,
            ...SMALL_TEXT,
          }),
        ]
      : []),
    ...[drawStops(state)].flat(),
  );
}
