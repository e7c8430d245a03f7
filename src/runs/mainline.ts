import { posix } from 'node:path';
import { createInputError, quote } from '../errors.ts';
import { getIdentifier, type RunFilter } from './run-list.ts';

/** Each wildcard or group multiplies the cost of a match, and a numeric range expands to any size. */
const MAX_WILDCARDS = 4;

/** Returns a filter for the runs whose identifier matches any of `globs`, in any letter case. */
export function createMainlineFilter(globs: readonly string[]): RunFilter {
  const patterns = globs.map((glob) => {
    if ((glob.match(/\*+|[{(]/g)?.length ?? 0) > MAX_WILDCARDS || /\{.*\.\./.test(glob)) {
      throw createInputError(
        'mainline',
        `glob ${quote(glob)} has over ${MAX_WILDCARDS} wildcards or a {1..9} range`,
      );
    }
    return glob.trim().toLowerCase();
  });
  const matches = new Map<string, boolean>();
  const isMatch = (identifier: string) =>
    patterns.some((pattern) => posix.matchesGlob(identifier.toLowerCase(), pattern));
  return (listing) => {
    const identifier = getIdentifier(listing);
    return identifier !== null && matches.getOrInsertComputed(identifier, isMatch);
  };
}
