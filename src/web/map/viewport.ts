import { select, type Selection } from 'd3-selection';
import { zoom, zoomIdentity, type D3ZoomEvent } from 'd3-zoom';

/** The diagram's smallest font is 12 px, which this scale renders at 11 px or more. */
const MIN_LEGIBLE_SCALE = 0.93;
const MAX_SCALE = 2.5;
const MARGIN = 16;

function getBoundingBox(boxes: readonly DOMRect[]): DOMRect {
  const x = Math.min(...boxes.map((box) => box.x)) - MARGIN;
  const y = Math.min(...boxes.map((box) => box.y)) - MARGIN;
  const right = Math.max(...boxes.map((box) => box.x + box.width)) + MARGIN;
  const bottom = Math.max(...boxes.map((box) => box.y + box.height)) + MARGIN;
  return new DOMRect(x, y, right - x, bottom - y);
}

/** A wheel event without Ctrl scrolls the page, except in full screen. A trackpad pinch is a wheel event with Ctrl. */
const isZoomGesture = (event: MouseEvent) =>
  event.type === 'wheel'
    ? event.ctrlKey || event.metaKey || document.fullscreenElement !== null
    : !event.button;

/** The pan and zoom transform. It outlives the frame and the diagram, so new data does not reset it. */
export class Viewport {
  readonly #zoom = zoom<HTMLElement, unknown>()
    .filter(isZoomGesture)
    // The default treats a wheel event with Ctrl as a pinch, so that one mouse notch zooms by a factor of four.
    .wheelDelta(({ deltaY }: WheelEvent) => Math.max(-0.3, Math.min(0.3, -deltaY / 100)))
    .clickDistance(4)
    .on('zoom', ({ transform }: D3ZoomEvent<HTMLElement, unknown>) => {
      if (transform.toString() !== this.#transform.toString()) this.#isPositioned = true;
      this.#transform = transform;
      this.#graph?.setAttribute('transform', transform.toString());
    });
  #frame?: Selection<HTMLElement, unknown, null, undefined>;
  #graph?: SVGGraphicsElement;
  #bounds = new DOMRect();
  #transform = zoomIdentity;
  /** Whether the user or `reveal` has positioned the viewport. */
  #isPositioned = false;

  attach(frame: HTMLElement, graph: SVGGraphicsElement) {
    const isFirstAttach = !this.#frame;
    this.#frame = select(frame).call(this.#zoom);
    this.#graph = graph;
    this.#bounds = getBoundingBox([graph.getBBox()]);
    const { left, top, right, bottom } = this.#bounds;
    this.#zoom.translateExtent([
      [left, top],
      [right, bottom],
    ]);
    this.#frame.call(this.#zoom.transform, this.#transform);
    if (!isFirstAttach) return;
    this.resetScale();
    this.#isPositioned = false;
  }

  /** Fits the diagram in the frame, but not below `MIN_LEGIBLE_SCALE`. */
  resetScale() {
    this.#scaleTo(Math.max(MIN_LEGIBLE_SCALE, Math.min(1, this.#getFitScale())));
  }

  fitDiagram() {
    this.#scaleTo(Math.min(1, this.#getFitScale()));
  }

  zoomBy(factor: number) {
    this.#scaleTo(this.#transform.k * factor);
  }

  panBy(x: number, y: number) {
    this.#frame?.call(this.#zoom.translateBy, x / this.#transform.k, y / this.#transform.k);
  }

  /** Reveals `states` only if nothing has positioned the viewport yet. */
  revealInitially(states: readonly SVGGraphicsElement[]) {
    if (!this.#isPositioned) this.reveal(states);
  }

  /** Pans to `states` unless they are visible. Paths share their prefixes, so a path that does not fit shows its suffix. */
  reveal(states: readonly SVGGraphicsElement[]) {
    const visible = this.#getVisibleRect();
    const boxes = states.map((state) => state.getBBox());
    const suffixes = boxes.map((_box, index) => getBoundingBox(boxes.slice(index)));
    const target =
      suffixes.find(({ width, height }) => width <= visible.width && height <= visible.height) ??
      suffixes.at(-1);
    if (!target) return;
    this.#isPositioned = true;
    const { left, top, right, bottom } = target;
    if (left >= visible.left && top >= visible.top && right <= visible.right && bottom <= visible.bottom)
      return;
    this.#frame?.call(this.#zoom.translateTo, (left + right) / 2, (top + bottom) / 2);
  }

  /** The frame's rectangle in diagram coordinates. */
  #getVisibleRect(): DOMRect {
    const { clientWidth = 0, clientHeight = 0 } = this.#frame?.node() ?? {};
    const { k } = this.#transform;
    return new DOMRect(...this.#transform.invert([0, 0]), clientWidth / k, clientHeight / k);
  }

  #getFitScale(): number {
    const { width, height } = this.#getVisibleRect();
    return this.#transform.k * Math.min(width / this.#bounds.width, height / this.#bounds.height);
  }

  #scaleTo(scale: number) {
    this.#zoom.scaleExtent([Math.min(MIN_LEGIBLE_SCALE, this.#getFitScale()), MAX_SCALE]);
    this.#frame?.call(this.#zoom.scaleTo, scale);
  }
}
