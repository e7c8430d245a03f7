type Path = readonly string[];

/** The gateway's SVG, reduced to its graph, with each state wrapped in a link. */
export class DiagramSvg {
  readonly svg: Element;
  readonly graph: SVGGraphicsElement;
  readonly notes: string;
  readonly hasFoldedEdges: boolean;
  readonly hasRates: boolean;
  readonly #stateLinks = new Map<string, SVGAElement>();
  readonly #edgeElements: SVGElement[];

  constructor(source: string) {
    const svg = new DOMParser().parseFromString(source, 'image/svg+xml').documentElement;
    const selectAll = (selector: string) => [...svg.querySelectorAll<SVGGraphicsElement>(selector)];
    this.svg = svg;
    [this.graph] = selectAll('.graph') as [SVGGraphicsElement];
    this.notes = selectAll('.note')
      .map(({ textContent }) => textContent)
      .join(' ');
    this.hasFoldedEdges = selectAll('.folded').length > 0;
    this.hasRates = selectAll('.rate').length > 0;
    this.#edgeElements = selectAll('.edge, .label');

    // The page renders its own legend and notes, outside the area that pans.
    for (const element of selectAll('.paper, .legend, .note, :scope > title')) element.remove();
    for (const name of ['width', 'height', 'viewBox', 'role']) svg.removeAttribute(name);

    for (const state of selectAll('.state')) {
      const link = document.createElementNS('http://www.w3.org/2000/svg', 'a');
      const lines = Array.from(state.querySelectorAll('text'), ({ textContent }) => textContent);
      link.setAttribute('aria-label', lines.join(' '));
      state.replaceWith(link);
      link.append(state);
      this.#stateLinks.set(state.dataset.state ?? '', link);
    }
  }

  setLinks(getHref: (stateId: string) => string) {
    for (const [id, link] of this.#stateLinks) link.setAttribute('href', getHref(id));
  }

  getStateLinks(path: Path): SVGAElement[] {
    return path.flatMap((id) => this.#stateLinks.get(id) ?? []);
  }

  /** Returns the id of the state that contains `target`. */
  static findStateId(target: EventTarget | null): string | undefined {
    return (target as Element | null)?.closest('a')?.querySelector<SVGElement>('.state')?.dataset.state;
  }

  tracePath(path: Path) {
    for (const [id, link] of this.#stateLinks)
      link.firstElementChild?.classList.toggle('traced', path.includes(id));
    for (const element of this.#edgeElements) element.classList.toggle('traced', isOnPath(path, element));
  }

  /** Returns the edge's description if `path` is a single edge, as a hotspot's is. */
  describeEdge(path: Path): string | undefined {
    const label = this.#edgeElements.find((element) => isOnPath(path, element) && element.matches('.label'));
    return path.length === 2 ? label?.querySelector('title')?.textContent : undefined;
  }
}

const isOnPath = (path: Path, { dataset: { from, to } }: SVGElement) =>
  path.some((id, index) => id === from && path[index + 1] === to);
