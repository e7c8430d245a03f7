import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { isPlainClick } from '../components/link.tsx';
import { navigate, toHref, type View } from '../view.ts';
import { DiagramSvg } from './diagram-svg.ts';
import { Legend } from './legend.tsx';
import type { Trace } from './use-trace.ts';
import type { Viewport } from './viewport.ts';

const ZOOM_STEP = 1.4;
const PAN_STEPS: Partial<Record<string, [x: number, y: number]>> = {
  ArrowLeft: [80, 0],
  ArrowRight: [-80, 0],
  ArrowUp: [0, 80],
  ArrowDown: [0, -80],
};

interface DiagramCanvasProps {
  diagramSvg: DiagramSvg;
  viewport: Viewport;
  view: View;
  trace: Trace;
}

const exitFullScreen = () => document.fullscreenElement && void document.exitFullscreen();

/** The diagram in a frame that zooms and pans. */
export function DiagramCanvas({ diagramSvg, viewport, view, trace }: DiagramCanvasProps) {
  const frame = useRef<HTMLDivElement>(null);
  const [isUnfolded, setIsUnfolded] = useState(false);
  const [isFullScreen, setIsFullScreen] = useState(document.fullscreenElement !== null);

  useLayoutEffect(() => {
    if (!frame.current) return;
    const focusedId =
      frame.current.contains(document.activeElement) && DiagramSvg.findStateId(document.activeElement);
    frame.current.replaceChildren(diagramSvg.svg);
    diagramSvg.setLinks((state) => toHref({ ...view, state }));
    if (focusedId) diagramSvg.getStateLinks([focusedId])[0]?.focus({ preventScroll: true });
    viewport.attach(frame.current, diagramSvg.graph);
  }, [diagramSvg, toHref(view)]);

  useLayoutEffect(
    () => viewport.reveal(diagramSvg.getStateLinks(trace.listPath)),
    [JSON.stringify(trace.listPath)],
  );

  useLayoutEffect(() => {
    diagramSvg.tracePath(trace.path);
    viewport.revealInitially(diagramSvg.getStateLinks(trace.defaultPath));
  });

  useEffect(() => {
    function handleFullScreenChange() {
      setIsFullScreen(document.fullscreenElement !== null);
      viewport.resetScale();
      viewport.reveal(diagramSvg.getStateLinks(trace.path));
    }
    document.addEventListener('fullscreenchange', handleFullScreenChange);
    return () => document.removeEventListener('fullscreenchange', handleFullScreenChange);
  });

  function openState(event: MouseEvent) {
    const state = DiagramSvg.findStateId(event.target);
    if (state === undefined || !isPlainClick(event)) return;
    event.preventDefault();
    exitFullScreen();
    navigate({ ...view, state });
  }

  function panByKey(event: KeyboardEvent) {
    const step = PAN_STEPS[event.key];
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    viewport.panBy(...step);
  }

  /** Only for keyboard focus: panning between `pointerdown` and `pointerup` would cancel the click. */
  function revealFocusedState({ target }: FocusEvent) {
    if (target instanceof SVGAElement && target.matches(':focus-visible')) viewport.reveal([target]);
  }

  /** The panel is the full-screen element, so that its errors and stale badge remain visible. */
  const enterFullScreen = () => void frame.current?.closest('.panel')?.requestFullscreen();

  return (
    <div class="map">
      <div
        ref={frame}
        class={`diagram ${isUnfolded ? 'unfolded' : ''}`}
        role="group"
        aria-label="Diagram. Drag it, or use the arrow keys."
        tabIndex={0}
        onClick={openState}
        onKeyDown={panByKey}
        onFocusIn={revealFocusedState}
      />
      <div class="map-tools">
        <Legend />
        {trace.clearSelection && <button onClick={trace.clearSelection}>Clear trace</button>}
        {diagramSvg.hasFoldedEdges && (
          <button aria-pressed={isUnfolded} onClick={() => setIsUnfolded(!isUnfolded)}>
            Rare detours
          </button>
        )}
        <button aria-label="Zoom out" onClick={() => viewport.zoomBy(1 / ZOOM_STEP)}>
          −
        </button>
        <button aria-label="Zoom in" onClick={() => viewport.zoomBy(ZOOM_STEP)}>
          +
        </button>
        <button onClick={() => viewport.fitDiagram()}>Fit</button>
        {document.fullscreenEnabled && (
          <button aria-pressed={isFullScreen} onClick={isFullScreen ? exitFullScreen : enterFullScreen}>
            Full screen
          </button>
        )}
      </div>
      <p class="hint map-notes">
        <b>{trace.isDefault ? 'The worst path is traced.' : diagramSvg.describeEdge(trace.path)}</b>{' '}
        {diagramSvg.notes}
      </p>
    </div>
  );
}
