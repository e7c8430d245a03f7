import { formatPercent, pluralize } from '../format.ts';

export const NO_VALUE = '–';

export const formatCount = (value: number) => value.toLocaleString('en');

export const formatRate = (ratio: number | null) => (ratio === null ? NO_VALUE : formatPercent(ratio));

export const formatDate = (timestamp: string | number) =>
  new Date(timestamp).toLocaleDateString('en', { dateStyle: 'medium', timeZone: 'UTC' });

export const formatDateTime = (timestamp: string | number) =>
  new Date(timestamp).toLocaleString('en', { dateStyle: 'medium', timeStyle: 'long' });

const UNIT_SECONDS = [
  ['day', 86_400],
  ['hour', 3_600],
  ['minute', 60],
] as const;

export function formatElapsed(elapsedMs: number): string {
  const seconds = Math.max(0, elapsedMs / 1000);
  const [unit, unitSeconds] = UNIT_SECONDS.find(([, length]) => seconds >= length) ?? ['second', 1];
  return `${pluralize(Math.floor(seconds / unitSeconds), unit)} ago`;
}

/** Uses as many decimals as it takes for `score` to differ from a `threshold` that it does not equal. */
export function formatScore(score: number | null, threshold: number | null = null): string[] {
  const round = (value: number | null, digits: number) =>
    value?.toLocaleString('en', { maximumFractionDigits: digits });
  let digits = 3;
  while (score !== threshold && digits < 20 && round(score, digits) === round(threshold, digits)) digits++;
  return Object.entries({ score, threshold }).flatMap(([label, value]) =>
    value === null ? [] : `${label} ${round(value, digits)}`,
  );
}

/** Preserves both ends of `name`, since names with a common prefix differ only in their suffix. */
export function truncateMiddle(name: string, maxLength: number): string {
  const graphemes = Array.from(new Intl.Segmenter().segment(name), ({ segment }) => segment);
  if (graphemes.length <= maxLength) return name;
  const half = Math.floor(maxLength / 2);
  return `${graphemes.slice(0, half - 1).join('')}…${graphemes.slice(-half).join('')}`;
}

/** Formats `STOPPED_EARLY` as "Stopped early". */
export const formatEnum = (value: string) =>
  value.charAt(0) + value.slice(1).toLowerCase().replaceAll('_', ' ');

/** Joins the truthy `parts` with a middle dot. */
export const joinParts = (parts: (string | false | null | undefined)[]) => parts.filter(Boolean).join(' · ');

export interface Named {
  id: string;
  name: string | null;
}

export const getDisplayName = ({ id, name }: Named) => name?.trim() || id;
