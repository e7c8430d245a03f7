import { formatInstant, MICROSECOND, type Instant } from '../../instant.ts';
import { CommandError } from '../command-error.ts';
import { toInstant } from '../time.ts';

/** Both ends are inclusive. */
export interface TimeRange {
  readonly since?: Instant;
  readonly until?: Instant;
}

export function toTimeRange(options: { since?: string; until?: string }): TimeRange | undefined {
  const since = options.since === undefined ? undefined : toInstant('--since', options.since);
  const until =
    options.until === undefined ? undefined : toInstant('--until', options.until, { isEnd: true });
  if (since !== undefined && until !== undefined && since > until)
    throw new CommandError('--since is later than --until. Swap them.');
  return since === undefined && until === undefined ? undefined : { since, until };
}

const formatBound = (bound: Instant | undefined, offset = 0n) =>
  bound === undefined ? undefined : formatInstant(bound + offset);

/** Converts `range` to a `ResultWindow`. */
export const toWindow = (range: TimeRange) => ({
  start: formatBound(range.since),
  end: formatBound(range.until),
});

/** Adds `range` to an `EvaluationFilter`, whose bounds are exclusive. */
export function addTimeRange(filter: Record<string, unknown> | undefined, range: TimeRange | undefined) {
  if (!range) return filter;
  if (filter?.afterDatetime ?? filter?.beforeDatetime)
    throw new CommandError('Give times either in --since and --until, or in --filter.');
  return {
    ...filter,
    afterDatetime: formatBound(range.since, -MICROSECOND),
    beforeDatetime: formatBound(range.until, MICROSECOND),
  };
}
