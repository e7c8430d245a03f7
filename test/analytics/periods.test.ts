import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { isTimeZone, createPeriodFormatter, type Period } from '../../src/analytics/periods.ts';
import { SEEDED } from './arbitraries.ts';

it.each<[Period, string, string, string]>([
  ['HOUR', 'UTC', '2027-01-04T00:59:59Z', '2027-01-04T00:00+00:00'],
  ['HOUR', 'Europe/Berlin', '2027-01-04T08:30:00Z', '2027-01-04T09:00+01:00'],
  ['HOUR', 'Asia/Kathmandu', '2027-01-04T03:14:59Z', '2027-01-04T08:00+05:45'],
  ['HOUR', 'Asia/Kathmandu', '2027-01-04T03:15:00Z', '2027-01-04T09:00+05:45'],
  ['HOUR', 'America/New_York', '2026-11-01T05:30:00Z', '2026-11-01T01:00-04:00'],
  ['HOUR', 'America/New_York', '2026-11-01T06:30:00Z', '2026-11-01T01:00-05:00'],
  ['DAY', 'Pacific/Kiritimati', '2026-12-31T10:00:00Z', '2027-01-01'],
  ['WEEK', 'UTC', '2027-01-03T23:59:59Z', '2026-12-28'],
  ['WEEK', 'Europe/Berlin', '2027-01-03T23:00:00Z', '2027-01-04'],
  ['MONTH', 'America/Los_Angeles', '2027-01-01T07:59:59Z', '2026-12'],
])('names the %s in %s of %s', (period, timeZone, moment, name) => {
  expect(createPeriodFormatter(period, timeZone)(Date.parse(moment))).toBe(name);
});

it.each([
  ['Europe/Berlin', '2026-03-29', 23],
  ['Europe/Berlin', '2026-10-25', 25],
  ['America/Santiago', '2026-09-06', 23],
  ['Australia/Lord_Howe', '2026-04-05', 24.5],
])('in %s, gives %s its %d hours', (timeZone, day, hours) => {
  const formatDay = createPeriodFormatter('DAY', timeZone);
  const minutes = Array.from({ length: 3 * 1440 }, (_, minute) => Date.parse(day) + (minute - 1440) * 60_000);

  expect(minutes.filter((moment) => formatDay(moment) === day)).toHaveLength(hours * 60);
});

it('gives a moment the same name whatever was asked before it', () => {
  const zones = fc.constantFrom('Asia/Kathmandu', 'America/St_Johns', 'Pacific/Chatham');
  const start = fc.integer({ min: Date.UTC(2020, 0), max: Date.UTC(2030, 0) });
  fc.assert(
    fc.property(zones, start, fc.nat(3_600_000), (timeZone, moment, laterMs) => {
      const formatHour = createPeriodFormatter('HOUR', timeZone);
      formatHour(moment);
      expect(formatHour(moment + laterMs)).toBe(createPeriodFormatter('HOUR', timeZone)(moment + laterMs));
    }),
    SEEDED,
  );
});

it('takes IANA names in any letter case, and nothing that could be misread', () => {
  expect(['UTC', 'utc', 'GMT', 'europe/berlin', 'Asia/Kolkata'].filter((name) => !isTimeZone(name))).toEqual(
    [],
  );
  expect(['', 'BST', 'IST', 'EST', '+01:00', 'Europe/Atlantis', 'Berlin'].filter(isTimeZone)).toEqual([]);
});
