import { useEffect, useState } from 'preact/hooks';

type Path = readonly string[];

/** The state ids that the map highlights. */
export interface Trace {
  /** The first non-empty one of the hovered, selected and default paths. */
  path: Path;
  /** The path of the open list of test cases. The map pans to it. */
  listPath: Path;
  /** The path that the map opens on. */
  defaultPath: Path;
  isDefault: boolean;
  setHoveredPath: (path: Path) => void;
  /** Defined while a selection remains from a list that was closed. */
  clearSelection?: () => void;
}

/** `listPath` is undefined while no list is open. It remains selected after its list closes. */
export function useTrace(listPath: Path | undefined, defaultPath: Path = []): Trace {
  const [hoveredPath, setHoveredPath] = useState<Path>([]);
  const [retainedPath, setRetainedPath] = useState<Path>([]);
  useEffect(() => listPath && setRetainedPath(listPath), [JSON.stringify(listPath)]);

  const path = [hoveredPath, listPath ?? retainedPath].find(({ length }) => length > 0);
  return {
    path: path ?? defaultPath,
    listPath: listPath ?? [],
    defaultPath,
    isDefault: !path && defaultPath.length > 0,
    setHoveredPath,
    clearSelection: !listPath && retainedPath.length > 0 ? () => setRetainedPath([]) : undefined,
  };
}
