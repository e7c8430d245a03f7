import { roundCoordinate } from './xml.ts';

export interface Point {
  x: number;
  y: number;
}

/** `x` and `y` are its centre. */
export interface Box extends Point {
  width: number;
  height: number;
}

/** Copies only the four fields, so that all boxes share one object shape and overlap tests stay fast. */
export const createBox = ({ x, y }: Point, { width, height } = { width: 0, height: 0 }): Box => ({
  x,
  y,
  width,
  height,
});

/** The axis along which conversations flow. */
export type Axis = keyof Point;

export const formatPoint = ({ x, y }: Point) => `${roundCoordinate(x)},${roundCoordinate(y)}`;

export const getCrossAxis = (flow: Axis): Axis => (flow === 'y' ? 'x' : 'y');

/**
 * Returns SVG path data that interpolates all `points`, so that a label stays on its edge. The end tangents are
 * parallel to `flow`. Each inner tangent takes the smaller of its two slopes, which prevents overshoot.
 */
export function createSmoothPath(points: readonly Point[], flow: Axis): string {
  const crossAxis = getCrossAxis(flow);
  const computeSlope = (a?: Point, b?: Point) =>
    a && b ? (b[crossAxis] - a[crossAxis]) / (b[flow] - a[flow]) || 0 : 0;

  function formatControlPoint(point: Point, index: number, toward: Point) {
    const [before, after] = [computeSlope(points[index - 1], point), computeSlope(point, points[index + 1])];
    const slope = before * after > 0 ? Math.sign(before) * Math.min(Math.abs(before), Math.abs(after)) : 0;
    const distance = (toward[flow] - point[flow]) * 0.6;
    return formatPoint({
      ...point,
      [flow]: point[flow] + distance,
      [crossAxis]: point[crossAxis] + slope * distance,
    });
  }

  return points
    .map((point, index) => {
      const previous = points[index - 1];
      if (!previous) return `M${formatPoint(point)}`;
      return `C${formatControlPoint(previous, index - 1, point)} ${formatControlPoint(point, index, previous)} ${formatPoint(point)}`;
    })
    .join('');
}
