import { createBox, type Box, type Point } from './geometry.ts';

/** A quadratic curve from the border of one state to that of another, and the box of its label. */
export interface Arc {
  start: Point;
  control: Point;
  end: Point;
  label: Box;
}

/** Candidate offsets of the control point from the chord, and of the label along the curve, in order of preference. */
const CURVE_OFFSETS = [50, 110, 180, 260, 360, 500].flatMap((curveOffset) => [curveOffset, -curveOffset]);
const LABEL_POSITIONS = [0.5, 0.35, 0.65, 0.2, 0.8];
const SAMPLE_POSITIONS = Array.from({ length: 39 }, (_, index) => (index + 1) / 40);

/** The minimum distance from other states. A line that touches a state appears to start there. */
const CLEARANCE = { width: 16, height: 16 };

/** An overlapped label costs more than a line that passes behind a state. */
const COST = { hiddenLabel: 20, hiddenSample: 1 };

const isOverlapping = (a: Box, b: Box) =>
  2 * Math.abs(a.x - b.x) < a.width + b.width && 2 * Math.abs(a.y - b.y) < a.height + b.height;

function getBorderPoint(box: Box, toward: Point): Point {
  const [dx, dy] = [toward.x - box.x, toward.y - box.y];
  const ratio = Math.min(box.width / 2 / Math.abs(dx), box.height / 2 / Math.abs(dy));
  return { x: box.x + dx * ratio, y: box.y + dy * ratio };
}

function createCurve(from: Box, to: Box, curveOffset: number) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const normalScale = curveOffset / Math.hypot(dx, dy);
  const control = { x: from.x + dx / 2 - dy * normalScale, y: from.y + dy / 2 + dx * normalScale };
  return { start: getBorderPoint(from, control), control, end: getBorderPoint(to, control) };
}

function evaluateCurve({ start, control, end }: Omit<Arc, 'label'>, t: number): Point {
  const [a, b, c] = [(1 - t) * (1 - t), 2 * t * (1 - t), t * t];
  return { x: a * start.x + b * control.x + c * end.x, y: a * start.y + b * control.y + c * end.y };
}

/** Returns the arc between `from` and `to` that least overlaps the `drawn` boxes. `size` is that of its label. */
export function routeArc(
  [from, to]: readonly [Box, Box],
  size: Omit<Box, keyof Point>,
  drawn: { states: readonly Box[]; labels: readonly Box[] },
): Arc {
  const overlapsAny = (box: Box, others: readonly Box[]) => others.some((other) => isOverlapping(box, other));
  const candidates = CURVE_OFFSETS.map((curveOffset) => {
    const curve = createCurve(from, to, curveOffset);
    const createLabelBox = (t: number) => createBox(evaluateCurve(curve, t), size);
    const freePosition = LABEL_POSITIONS.find(
      (t) => !overlapsAny(createLabelBox(t), drawn.states) && !overlapsAny(createLabelBox(t), drawn.labels),
    );
    const hiddenSamples = SAMPLE_POSITIONS.filter((t) =>
      overlapsAny(createBox(evaluateCurve(curve, t), CLEARANCE), drawn.states),
    );
    const cost =
      hiddenSamples.length * COST.hiddenSample + (freePosition === undefined ? COST.hiddenLabel : 0);
    return { ...curve, label: createLabelBox(freePosition ?? 0.5), cost };
  });
  return candidates.reduce((best, candidate) => (candidate.cost < best.cost ? candidate : best));
}

/** Returns sample points of `arc`, for computing the diagram's bounds. */
export const sampleArc = (arc: Arc): Point[] => SAMPLE_POSITIONS.map((t) => evaluateCurve(arc, t));
