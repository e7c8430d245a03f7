import { countDecided, type VerdictCounts } from '../analytics/pass-rate.ts';
import { formatPercent } from '../format.ts';
import type { State } from './model.ts';
import { getEdgeKind, countDivergences, type Edge } from './traffic.ts';

/** More hotspots than this on one edge are shown as their sum. */
const MAX_TERMS = 3;

export const formatCount = (value: number) => value.toLocaleString('en');

/** "4 + 3 off path" is two hotspots that share a move. */
function formatOffPathLines(edge: Edge): string[] {
  const { hotspots, alreadyOffPath: alreadyOff } = edge;
  const terms =
    hotspots.length > MAX_TERMS ? [countDivergences(edge)] : hotspots.map((hotspot) => hotspot.count);
  return [
    ...(terms.length > 0 ? [`${terms.map(formatCount).join(' + ')} off path`] : []),
    ...(alreadyOff > 0 ? [`${formatCount(alreadyOff)} already off`] : []),
  ];
}

export const formatEdgeLines = (edge: Edge): string[] =>
  getEdgeKind(edge) === 'off-path'
    ? formatOffPathLines(edge)
    : [formatCount(edge.taken), ...formatOffPathLines(edge)];

/** Formats the lines of `formatEdgeLines` as one: "28 (4 off path, 3 already off)". */
export function formatEdgeCaption(edge: Edge): string {
  const offPath = formatOffPathLines(edge).join(', ');
  if (getEdgeKind(edge) === 'off-path') return offPath;
  return offPath ? `${formatCount(edge.taken)} (${offPath})` : formatCount(edge.taken);
}

/** Describes `edge` in a sentence that lists each hotspot separately. */
export function describeEdge(edge: Edge, getName: (id: string) => string): string {
  const divergences = edge.hotspots.map(
    (hotspot) =>
      `${formatCount(hotspot.count)} left their path here instead of ${hotspot.expected === null ? 'ending' : `going to ${getName(hotspot.expected)}`}`,
  );
  const earlier =
    edge.alreadyOffPath > 0 ? [`${formatCount(edge.alreadyOffPath)} had left their path earlier`] : [];
  const details = [...divergences, ...earlier].join('; ');
  return `${getName(edge.from)} to ${getName(edge.to)}: ${formatCount(edge.taken)}${details && `, of which ${details}`}.`;
}

export function formatFailureCaption({ verdicts }: State): string | undefined {
  if (!verdicts || countDecided(verdicts) === 0) return undefined;
  return `${formatPercent(verdicts.failed / countDecided(verdicts))} of ${formatCount(countDecided(verdicts))} failed`;
}

export function formatStopsCaption({ startedOffPath, stopped, errored }: State): string | undefined {
  const parts = Object.entries({ stopped, errored, 'began here': startedOffPath });
  return (
    parts.flatMap(([caption, value]) => (value > 0 ? `${formatCount(value)} ${caption}` : [])).join(', ') ||
    undefined
  );
}

/** The minimum failure rate of each shade, and its colours. */
export const SHADES = [
  { name: 'failing-most', from: 0.5, fill: '#f7b1b9', stroke: '#b81f33' },
  { name: 'failing-many', from: 0.25, fill: '#fbd5d9', stroke: '#de6b79' },
  { name: 'failing-some', from: 0.1, fill: '#fef0f1', stroke: '#eeb0b7' },
] as const;

export const getShade = (verdicts?: VerdictCounts) =>
  verdicts && SHADES.find(({ from }) => verdicts.failed / countDecided(verdicts) >= from);
