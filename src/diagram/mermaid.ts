import { formatEdgeCaption, formatFailureCaption, getShade, SHADES, formatStopsCaption } from './captions.ts';
import { createKeyLookup, type Diagram, type State } from './model.ts';
import { getEdgeKind, type EdgeKind } from './traffic.ts';

const ARROWS: Record<EdgeKind, string> = { 'on-path': '==>', 'off-path': '-.->', untaken: '-.->' };

const LINK_STYLES: Partial<Record<EdgeKind, string>> = {
  'off-path': 'stroke:#e8590c,stroke-width:2px',
  untaken: 'stroke:#9ca3af,stroke-width:1px,opacity:0.6',
};

/**
 * Quotes do not stop Mermaid from reading HTML, Markdown, maths and icons in a label, nor from taking a line
 * that holds "direction TB" for a statement. Its numeric entities do.
 */
const SYNTAX = /[!-/:-@[-`{-~]|(?<=direction) /g;

/** Mermaid uses these pairs as placeholders for entities, so an invisible word joiner is put between them. */
const PLACEHOLDERS = /ﬂ(?=°)|¶(?=ß)/g;

const escapeLabel = (text: string) =>
  text.replace(SYNTAX, (character) => `#${character.charCodeAt(0)};`).replace(PLACEHOLDERS, '$&\u2060');

function formatNode(state: State): string {
  const statistics = [formatFailureCaption(state)?.replace(/[<>]/, escapeLabel), formatStopsCaption(state)];
  const lines = [escapeLabel(state.label), ...statistics.filter(Boolean)];
  const className = state.visited ? getShade(state.verdicts)?.name : 'unvisited';
  return `("${lines.join('<br>')}")${className ? `:::${className}` : ''}`;
}

export function toMermaid(diagram: Diagram): string {
  const { states, edges, notes } = diagram;
  const getKey = createKeyLookup(diagram);

  const linkStyles = Object.entries(LINK_STYLES).flatMap(([kind, style]) => {
    const indexes = edges.flatMap((edge, index) => (getEdgeKind(edge) === kind ? [index] : []));
    return indexes.length > 0 ? [`linkStyle ${indexes.join()} ${style}`] : [];
  });
  const shades = SHADES.filter((shade) => states.some(({ verdicts }) => getShade(verdicts) === shade));

  return [
    'flowchart TD',
    ...states.map((state) => getKey(state.id) + formatNode(state)),
    ...edges.map(
      (edge) =>
        `${getKey(edge.from)} ${ARROWS[getEdgeKind(edge)]}|"${formatEdgeCaption(edge)}"| ${getKey(edge.to)}`,
    ),
    ...(notes.length > 0 ? [`notes["${notes.join('<br>')}"]`] : []),
    ...linkStyles,
    // The text's colour is fixed too, or a dark theme would write in white on these light fills.
    ...shades.map(({ name, fill, stroke }) => `classDef ${name} fill:${fill},stroke:${stroke},color:#1b2130`),
    'classDef unvisited stroke-dasharray:3 3,opacity:0.6',
  ].join('\n  ');
}
