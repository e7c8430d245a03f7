import { z } from 'zod';

const ISO_8601 = /^(?!0000)(\d{4}-\d\d-\d\dT\d\d:\d\d:[0-5]\d)(?:\.(\d{1,9}))?(Z|[+-]\d\d:\d\d)?$/;

/** Nanoseconds since 1970, because a `Date` stops at milliseconds. Text without a zone is read as UTC. */
export function parseInstant(text: string): bigint | undefined {
  const [, dateTime, fraction = '', zone = 'Z'] = ISO_8601.exec(text) ?? [];
  if (!dateTime) return undefined;
  const epochMs = Date.parse(dateTime + zone);
  // `Date` rolls 30 February and 24:00 over to a later day.
  if (Number.isNaN(epochMs) || !new Date(`${dateTime}Z`).toISOString().startsWith(dateTime)) return undefined;
  return BigInt(epochMs) * 1_000_000n + BigInt(fraction.padEnd(9, '0'));
}

/** A timestamp in a request. */
export const instantSchema = z
  .string()
  .transform(parseInstant)
  .pipe(z.bigint('Expected an ISO 8601 date and time'));

/** Six fraction digits, as Patronus writes them. */
export function formatMicroseconds(epochUs: number): string {
  const millisecondText = new Date(Math.floor(epochUs / 1000)).toISOString().slice(0, -1);
  return `${millisecondText}${String(epochUs % 1000).padStart(3, '0')}Z`;
}
