import { compareText } from '../text-order.ts';

export type Period = 'HOUR' | 'DAY' | 'WEEK' | 'MONTH';

export const QUARTER_HOUR_MS = 900_000;

/**
 * Whether a name is `UTC` or an IANA `Area/City`, in any letter case. Abbreviations are rejected, since
 * `BST` may mean Britain or Bangladesh, and `EST` is a zone with no summer time.
 */
export function isTimeZone(name: string): boolean {
  try {
    return createOffsetFormat(name).resolvedOptions().timeZone === 'UTC'
      ? !/^[+-]/.test(name)
      : name.includes('/');
  } catch (error) {
    if (error instanceof RangeError) return false;
    throw error;
  }
}

const createOffsetFormat = (timeZone: string) =>
  new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });

function formatPeriod(period: Period, offsetFormat: Intl.DateTimeFormat, epochMs: number): string {
  const offset = /[+-]\d\d:\d\d/.exec(offsetFormat.format(epochMs))?.[0] ?? '+00:00';
  // Its UTC fields are the local date and time.
  const local = new Date(epochMs - Date.parse(`1970-01-01T00:00${offset}`));
  if (period === 'WEEK') local.setUTCDate(local.getUTCDate() - ((local.getUTCDay() + 6) % 7));
  const dateTime = local.toISOString();
  // The offset distinguishes the two hours with the same local time when daylight saving time ends.
  if (period === 'HOUR') return `${dateTime.slice(0, 13)}:00${offset}`;
  return dateTime.slice(0, period === 'MONTH' ? 7 : 10);
}

/** Returns a function that formats the `period` of `timeZone` that contains a timestamp. Weeks start on Monday. */
export function createPeriodFormatter(period: Period, timeZone: string): (epochMs: number) => string {
  const offsetFormat = createOffsetFormat(timeZone);
  // Every zone's offsets and transitions are multiples of a quarter hour, so each quarter hour is formatted once.
  const names = new Map<number, string>();
  return (epochMs) =>
    names.getOrInsertComputed(Math.floor(epochMs / QUARTER_HOUR_MS), (quarter) =>
      formatPeriod(period, offsetFormat, quarter * QUARTER_HOUR_MS),
    );
}

/**
 * Orders the names of hours by their instant, with null last. As text, the hour that repeats when daylight saving
 * time ends would be reversed east of Greenwich. The names of longer periods are in order as text.
 */
export const compareHours = (a: string | null, b: string | null): number =>
  (a !== null && b !== null && Date.parse(a) - Date.parse(b)) || compareText(a, b);
