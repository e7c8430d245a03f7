export type OnTrace = (path: string[]) => void;

/** Event handlers that trace `path` on the map while their element is hovered or focused. */
export function createTraceHandlers(path: string[], onTrace: OnTrace) {
  const [startTrace, stopTrace] = [() => onTrace(path), () => onTrace([])];
  return { onMouseEnter: startTrace, onFocus: startTrace, onMouseLeave: stopTrace, onBlur: stopTrace };
}
