/** Parses dates, times and durations as people type them. The graph itself takes only RFC 3339 timestamps. */
import parseDuration from 'parse-duration';
import { DAY_MS, formatInstant, MICROSECOND, parseInstant, type Instant } from '../instant.ts';
import { createOptionError, toCount, toText } from './arguments.ts';

const MILLISECOND = 1_000_000n;
const DAY = BigInt(DAY_MS) * MILLISECOND;

const TIME_FORMAT = 'a date such as 2027-01-07, a time such as "2027-01-07 14:00", or an age such as 7d';

const DATE_TIME =
  /^(?<year>\d{4})[-/](?<month>\d\d?)[-/](?<day>\d\d?)(?:(?:T|\s+)(?<hour>\d\d?):(?<minute>\d\d)(?<seconds>:\d\d(?:\.\d{1,9})?)?\s*(?:Z|UTC|GMT|(?<offsetHour>[+-]\d\d):?(?<offsetMinute>\d\d)?)?)?$/i;

const DAY_OFFSETS = new Map([
  ['today', 0n],
  ['yesterday', -1n],
]);

/** An amount, or a clock reading such as `1:30`, and its unit. */
const DURATION_TERM = /\d[\d.:]*\s*(\p{L}*)/gu;

/** Returns undefined unless `text` consists of amounts with known units. `parseDuration` alone skips other text. */
function parseDurationMs(text: string): number | undefined {
  const terms = text
    .replace(/(?<=\d),(?=\d{1,2}(?!\d))/, '.')
    .replace(/(?<=\d),(?=\d)/g, '')
    .replace(/^P(?:T|(\d+[DW])T?)/i, '$1')
    .replace(/^\./, '0.');
  const units = Array.from(terms.matchAll(DURATION_TERM), ([, unit = '']) => unit);
  // In `1h30`, the last unit is implied.
  const areUnitsKnown = units.every((unit, index) => (unit ? parseDuration(`1${unit}`) !== null : index > 0));
  const hasOtherText = !/^(?:[\s,]|and)*$/i.test(terms.replace(DURATION_TERM, ''));
  return areUnitsKnown && !hasOtherText ? (parseDuration(terms) ?? undefined) : undefined;
}

/** Rejects a number without a unit, which is ambiguous between seconds and minutes. */
export function toMilliseconds(option: string, input: string): number {
  const text = toText(option, input);
  const milliseconds = text === '0' ? 0 : parseDurationMs(text);
  if (milliseconds === undefined)
    throw createOptionError(option, 'a duration with its unit, such as 90s, 20m or 1h30m', input);
  return milliseconds;
}

const UNIT_MS = { hours: DAY_MS / 24, days: DAY_MS };

/** Parses a count of `unit`, or a duration that is a multiple of it: `48` and `2d` are both 48 hours. */
export function toUnitCount(option: string, input: string, unit: keyof typeof UNIT_MS): number {
  const milliseconds = parseDurationMs(input.trim());
  if (milliseconds === undefined) return toCount(option, input);
  const count = milliseconds / UNIT_MS[unit];
  if (!Number.isInteger(count) || count < 1)
    throw createOptionError(option, `a whole number of ${unit} above 0`, input);
  return count;
}

/** Returns the first and last instants that `text` denotes. They differ only for a whole day. */
function parseTimeRange(text: string, nowMs: number): [first: Instant, last: Instant] | undefined {
  const toDayRange = (start: Instant): [Instant, Instant] => [start, start + DAY - MICROSECOND];
  const now = BigInt(nowMs) * MILLISECOND;
  const dayOffset = DAY_OFFSETS.get(text.toLowerCase());
  if (dayOffset !== undefined) return toDayRange((now / DAY + dayOffset) * DAY);

  const parts = DATE_TIME.exec(text)?.groups;
  if (parts) {
    const { year = '', month, day, hour, minute, seconds = ':00', offsetHour = '+00', offsetMinute } = parts;
    const pad = (digits = '') => digits.padStart(2, '0');
    const instant = parseInstant(
      `${year}-${pad(month)}-${pad(day)}T${pad(hour)}:${pad(minute)}${seconds}${offsetHour}:${pad(offsetMinute)}`,
    );
    if (instant === undefined) return undefined;
    return hour === undefined ? toDayRange(instant) : [instant, instant];
  }

  const ageMs = /^now$/i.test(text) ? 0 : parseDurationMs(text.replace(/^(?:now\s*)?-|\s+ago$/i, ''));
  if (ageMs === undefined || !Number.isFinite(ageMs)) return undefined;
  const instant = now - BigInt(Math.round(ageMs)) * MILLISECOND;
  return [instant, instant];
}

export interface TimeOptions {
  /** For an inclusive upper bound: a date then means its last microsecond, not its first. */
  readonly isEnd?: boolean;
  readonly nowMs?: number;
}

/** Parses a date, a time, or an age before `nowMs`. A date or time without a zone is in UTC. */
export function toInstant(
  option: string,
  input: string,
  { isEnd, nowMs = Date.now() }: TimeOptions = {},
): Instant {
  const text = toText(option, input);
  if (/^-?\d+\s*M(?:\s+ago)?$/.test(text))
    throw createOptionError(option, 'written with `mo` for months or `m` for minutes', input);
  const range = parseTimeRange(text, nowMs);
  if (!range) throw createOptionError(option, TIME_FORMAT, input);
  return range[isEnd ? 1 : 0];
}

/** As `toInstant`, but returns an RFC 3339 timestamp for the graph. */
export const toTimestamp = (option: string, input: string, options?: TimeOptions) =>
  formatInstant(toInstant(option, input, options));

/** The input fields of type `DateTime`. A test holds this list to the schema. */
export const TIME_FIELDS = ['afterDatetime', 'beforeDatetime', 'start', 'end', 'until'];
const INCLUSIVE_END_FIELDS = ['end', 'until'];

/** Converts the times in the JSON of `option`: those under `timeKeys`, and under `TIME_FIELDS` in nested objects. */
export function resolveTimes(
  option: string,
  json: Record<string, unknown> | undefined,
  timeKeys: readonly string[] = TIME_FIELDS,
): Record<string, unknown> | undefined {
  const resolveValue = (key: string, value: unknown): unknown => {
    if (Array.isArray(value)) return value.map((item) => resolveValue(key, item));
    if (typeof value === 'object' && value) return resolveTimes(option, value as Record<string, unknown>);
    return typeof value === 'string' && timeKeys.includes(key)
      ? toTimestamp(`${key} in ${option}`, value, { isEnd: INCLUSIVE_END_FIELDS.includes(key) })
      : value;
  };
  return (
    json && Object.fromEntries(Object.entries(json).map(([key, value]) => [key, resolveValue(key, value)]))
  );
}

/** Returns the names of the variables that `document` declares as `DateTime`, with any type prefix. */
export const listTimeVariables = (document: string) =>
  Array.from(document.matchAll(/\$(\w+)\s*:\s*\w*DateTime\b/g), ([, name = '']) => name);
