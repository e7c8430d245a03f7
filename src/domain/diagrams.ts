import { PairMap } from '../analytics/pair-map.ts';
import { toMermaid } from '../diagram/mermaid.ts';
import { buildDiagram, type Design } from '../diagram/model.ts';
import { createConfidentShading, createPatronusShading, type Shading } from '../diagram/shading.ts';
import { GatewayError, type Vendor } from '../errors.ts';
import { createLimitError, type Limits } from '../limits.ts';
import { yieldToEventLoop } from '../event-loop.ts';
import { EVERYTHING } from './evaluation-filter.ts';
import type { Journey } from './journey.ts';
import type { TestCaseSet } from './test-case-set.ts';

export const DEFAULT_DETOURS = 12;

export interface DiagramStyle {
  format?: 'MERMAID' | 'SVG' | null;
  shadeBy?: Vendor | null;
  detours?: number | null;
}

/** Returns the design of `journey`. If it cannot be read, the diagram is drawn from the results alone, with a note. */
async function loadDesign(journey: Journey): Promise<Design | undefined> {
  try {
    return { ...(await journey.loadGraph()), edges: await journey.loadEdges() };
  } catch (error) {
    if (error instanceof GatewayError && error.extensions.vendor) return undefined;
    throw error;
  }
}

async function loadShading(set: TestCaseSet, vendor?: Vendor | null): Promise<Shading | undefined> {
  if (vendor !== 'PATRONUS') return vendor ? createConfidentShading(set.testCases) : undefined;
  const summary = await set.loadEvaluationSummary(EVERYTHING);
  const { states, unplaced } = await summary.loadStates();
  return createPatronusShading(states, { linked: summary.linked, total: set.testCases.length, unplaced });
}

/** Draws one request's diagrams, each once. */
export class Diagrams {
  readonly #limits: Limits;
  readonly #drawn = new PairMap<TestCaseSet, string, { text?: Promise<string> }>(() => ({}));
  #layouts = 0;

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  draw(set: TestCaseSet, style: DiagramStyle): Promise<string> {
    const drawn = this.#drawn.getOrCreate(set, JSON.stringify([style.format, style.shadeBy, style.detours]));
    return (drawn.text ??=
      style.format === 'SVG' ? this.#renderSvg(set, style) : this.#loadModel(set, style).then(toMermaid));
  }

  async #loadModel(set: TestCaseSet, { shadeBy, detours }: DiagramStyle) {
    const maxSize = this.#limits.MAX_DIAGRAM_SIZE;
    const [design, shading] = await Promise.all([loadDesign(set.journey), loadShading(set, shadeBy)]);
    const options = { design, shading, detours: detours ?? DEFAULT_DETOURS, maxSize };
    const diagram = buildDiagram(set.journey.id, set.testCases, options);
    if (diagram.states.length + diagram.edges.length > maxSize) {
      const hint = 'The journey has more states than that. Split it in Confident.';
      throw createLimitError(this.#limits, 'MAX_DIAGRAM_SIZE', undefined, hint);
    }
    return diagram;
  }

  /** A layout blocks the event loop, so each one yields to other requests first. */
  async #renderSvg(set: TestCaseSet, style: DiagramStyle) {
    if (++this.#layouts > this.#limits.MAX_SVG_DIAGRAMS)
      throw createLimitError(this.#limits, 'MAX_SVG_DIAGRAMS');
    const [diagram, { toSvg }] = await Promise.all([
      this.#loadModel(set, style),
      import('../diagram/svg.ts'),
    ]);
    await yieldToEventLoop();
    return toSvg(diagram);
  }
}
