/** Matches the names of metrics and criteria as users type them. Filters, `--min`, the policy and MCP share it. */
import { closestMatch } from 'leven';
import { quote } from './errors.ts';

/** The prefix of the criteria that Patronus manages. */
export const PATRONUS_PREFIX = 'patronus:';

const MAX_NAMES_LISTED = 20;

/** The edit distance up to which a name is suggested, as a ratio of the input's length. */
const MAX_DISTANCE_RATIO = 0.4;

/** Removes surrounding spaces, letter case and `PATRONUS_PREFIX`, so that all spellings of `name` are equal. */
export function normalizeMetricName(name: string): string {
  const lowerCaseName = name.trim().toLowerCase();
  return lowerCaseName.startsWith(PATRONUS_PREFIX)
    ? lowerCaseName.slice(PATRONUS_PREFIX.length).trimStart()
    : lowerCaseName;
}

/**
 * Returns the distinct `knownNames` that `input` refers to. Two metrics may differ only by letter case or prefix, so
 * an exact match excludes the others.
 */
export function matchMetricNames(input: string, knownNames: Iterable<string>): string[] {
  const normalizedInput = normalizeMetricName(input);
  const matches = [...new Set(knownNames)].filter((name) => normalizeMetricName(name) === normalizedInput);
  const exactMatches = matches.filter((name) => name.trim() === input.trim());
  return exactMatches.length > 0 ? exactMatches : matches;
}

/** Returns the one of `knownNames` that `input` is most likely a misspelling of, if any is close. */
export function findClosestName(input: string, knownNames: Iterable<string>): string | undefined {
  const names = new Map(Array.from(knownNames, (name) => [normalizeMetricName(name), name]));
  const normalizedInput = normalizeMetricName(input);
  const maxDistance = Math.ceil(normalizedInput.length * MAX_DISTANCE_RATIO);
  const closest = closestMatch(normalizedInput, [...names.keys()], { maxDistance });
  return closest === undefined ? undefined : names.get(closest);
}

/** Lists `knownNames` for an error about the unknown name `input`. The closest name comes first, and is marked. */
export function describeKnownNames(input: string, knownNames: Iterable<string>): string {
  const names = [...new Set(knownNames)].sort();
  const closest = findClosestName(input, names);
  const items = [
    ...(closest === undefined ? [] : [`${quote(closest)} (the closest match)`]),
    ...names.filter((name) => name !== closest).map(quote),
  ];
  const omitted = items.length > MAX_NAMES_LISTED ? [`and ${items.length - MAX_NAMES_LISTED} more`] : [];
  return [...items.slice(0, MAX_NAMES_LISTED), ...omitted].join(', ') || 'none';
}
