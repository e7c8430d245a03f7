import { pluralize } from '../../format.ts';
import { formatDate } from '../format.ts';
import type { DateRange } from '../view.ts';

export type ResultWindow = { start: string | undefined; end: string | undefined } | undefined;

/** The displayed test cases: those of the release that contains `run`, or with `pooled` those of `window`. */
export interface Scope {
  journey: string;
  pooled: boolean;
  poolsReleases: boolean;
  /** Replaces `poolsReleases` while Confident's run list, which defines the releases, is unavailable. */
  poolsRuns: boolean;
  run?: string;
  window?: ResultWindow;
}

/** Converts to complete days in UTC, with both bounds inclusive. */
export function toWindow({ from, to }: DateRange): ResultWindow {
  if (!from && !to) return undefined;
  return { start: from ? `${from}T00:00:00Z` : undefined, end: to ? `${to}T23:59:59.999Z` : undefined };
}

/** `Date` alone would parse February 30 as March 2. */
function isDay(text: string) {
  const start = new Date(`${text}T00:00:00Z`);
  return !Number.isNaN(start.getTime()) && start.toISOString().slice(0, 10) === text;
}

/** Returns an error message for an invalid range. */
export function validateWindow({ from, to }: DateRange): string | undefined {
  const invalidDay = [from, to].find((bound) => bound && !isDay(bound));
  if (invalidDay) return `"${invalidDay}" is not a day. Pick the dates above, or write them like 2026-12-01.`;
  return from && to && from > to ? 'The From date is after the To date.' : undefined;
}

/** Such as "3 releases pooled, Nov 1, 2026 to Nov 3, 2026". `releaseCount` is undefined while the run list is unavailable. */
export function formatWindow({ from, to }: DateRange, releaseCount?: number): string {
  const [start, end] = [from, to].map((day) => day && formatDate(day));
  const range =
    start && end ? `${start} to ${end}` : start ? `since ${start}` : end ? `until ${end}` : 'all time';
  return `${releaseCount === undefined ? 'Runs' : pluralize(releaseCount, 'release')} pooled, ${range}`;
}
