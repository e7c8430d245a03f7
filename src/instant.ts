/** Nanoseconds since the Unix epoch. A `Date` would drop the microseconds that Patronus sorts and filters by. */
export type Instant = bigint;

export const MICROSECOND = 1_000n;
const MILLISECOND = 1_000_000n;
const SECOND = 1_000_000_000n;

export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;

const MIN_INSTANT = -62_135_596_800n * SECOND; // 0001-01-01
const MAX_INSTANT = 253_402_300_800n * SECOND - MICROSECOND; // the end of 9999

const RFC_3339 =
  /^(\d{4}-\d\d-(\d\d))[T ](\d\d:\d\d:[0-5]\d)(?:\.(\d{1,9}))?(Z|[+-](?:[01]\d|2[0-3]):[0-5]\d)?$/i;

/** Parses an RFC 3339 timestamp. One with no zone is in `defaultZone`, or invalid without it. */
export function parseInstant(text: string, defaultZone?: 'Z'): Instant | undefined {
  const [, date = '', day, time = '', fraction = '', zone = defaultZone] = RFC_3339.exec(text) ?? [];
  if (!day || !zone) return undefined;
  const wallClock = new Date(`${date}T${time}Z`);
  // `Date` rolls 30 February and 24:00 over to a later day.
  if (wallClock.getUTCDate() !== Number(day)) return undefined;
  const epochMs = zone.length === 1 ? wallClock.getTime() : Date.parse(`${date}T${time}${zone}`);
  return BigInt(epochMs) * MILLISECOND + BigInt(fraction.padEnd(9, '0'));
}

export const floorTo = (unit: bigint, instant: Instant) => instant - (((instant % unit) + unit) % unit);

/** Formats as RFC 3339 in UTC, to the microsecond or finer, clamped to the years 1 to 9999. */
export function formatInstant(instant: Instant): string {
  const clamped = instant < MIN_INSTANT ? MIN_INSTANT : instant > MAX_INSTANT ? MAX_INSTANT : instant;
  const wholeSecond = floorTo(SECOND, clamped);
  const fraction = String(clamped - wholeSecond).padStart(9, '0');
  const dateTime = new Date(Number(wholeSecond / MILLISECOND)).toISOString().slice(0, 19);
  return `${dateTime}.${fraction.replace(/000$/, '')}Z`;
}
