import * as fc from 'fast-check';
import { getNamedType, isInputObjectType } from 'graphql';
import { expect, it } from 'vitest';
import {
  listTimeVariables,
  resolveTimes,
  TIME_FIELDS,
  toMilliseconds,
  toTimestamp,
  toUnitCount,
} from '../../src/cli/time.ts';
import { createSchema } from '../../src/schema/schema.ts';
import { startGateway } from '../gateway.ts';
import { runCli, spawnCli } from '../process.ts';
import { createJourneyFixture, createLinkedResult } from '../fixtures/journey.ts';

const nowMs = Date.parse('2027-01-08T12:30:00Z');

it.each([
  '90m',
  ' 90 M ',
  '90 minutes',
  '1h30m',
  '1h30',
  '1h 30min',
  '1 hour, 30 minutes',
  '1.5h',
  '1,5h',
  '5400s',
  '5,400s',
  'PT1H30M',
])('parses the duration %j', (text) => expect(toMilliseconds('--wait', text)).toBe(5_400_000));

it.each(['20', '1:30', 'soon', '20 mintues', '1h 30 mintues', 'Jan 7', 'P1M', '-5m', ' '])(
  'rejects the duration %j',
  (text) => expect(() => toMilliseconds('--wait', text)).toThrow('--wait'),
);

it.each([
  ['2027-01-07', '2027-01-07T00:00:00Z'],
  [' 2027/1/7 ', '2027-01-07T00:00:00Z'],
  ['2027-01-07 9:05', '2027-01-07T09:05:00Z'],
  ['2027-01-07t14:00:30 UTC', '2027-01-07T14:00:30Z'],
  ['2027-01-07T14:00+0100', '2027-01-07T13:00:00Z'],
  ['2027-01-07 14:00:00 -05', '2027-01-07T19:00:00Z'],
  ['Yesterday', '2027-01-07T00:00:00Z'],
  ['today', '2027-01-08T00:00:00Z'],
  ['now', '2027-01-08T12:30:00Z'],
  ['7d', '2027-01-01T12:30:00Z'],
  ['-7D', '2027-01-01T12:30:00Z'],
  ['now-7d', '2027-01-01T12:30:00Z'],
  ['P7D', '2027-01-01T12:30:00Z'],
  ['1 week ago', '2027-01-01T12:30:00Z'],
  ['1d 12h', '2027-01-07T00:30:00Z'],
  ['30m', '2027-01-08T12:00:00Z'],
])('parses the time %j', (text, expected) => {
  expect(Date.parse(toTimestamp('--since', text, { nowMs }))).toBe(Date.parse(expected));
});

it.each([
  '01/07/2027',
  '7.1.2027',
  '2027-02-30',
  '2027-01-07 25:00',
  '2027-01-07 2pm',
  '2027-01-07 14:00 CET',
  '7',
  '20270107',
  '7 dyas',
  'in 7d',
  '7 Jan',
  'constructor',
  '',
])('rejects the time %j', (text) =>
  expect(() => toTimestamp('--since', text)).toThrow(/^--since (must be a date|is empty)/),
);

it.each([
  ['48', 'hours', 48],
  ['6 Hours', 'hours', 6],
  ['2d', 'hours', 48],
  ['2w', 'days', 14],
])('parses %j as a count of %s', (text, unit, expected) => {
  expect(toUnitCount('--count', text, unit)).toBe(expected);
});

it.each(['90m', '0h', '0', '1.5', '-2h', 'day'])('rejects %j as a count of hours', (text) => {
  expect(() => toUnitCount('--hours', text, 'hours')).toThrow('--hours must be a whole number');
});

it('rejects M, which could mean months or minutes', () => {
  expect(() => toTimestamp('--since', '3M')).toThrow('`mo` for months');
});

it('extends only a date to its end', () => {
  expect(toTimestamp('--until', '2027-01-07', { isEnd: true })).toBe('2027-01-07T23:59:59.999999Z');
  expect(toTimestamp('--until', '2027-01-07 00:00', { isEnd: true })).toBe('2027-01-07T00:00:00.000000Z');
});

it('leaves an RFC 3339 timestamp unchanged, to the microsecond', () => {
  const dateArbitrary = fc.date({ min: new Date(0), max: new Date('2100-01-01'), noInvalidDate: true });
  fc.assert(
    fc.property(dateArbitrary, fc.integer({ min: 100, max: 999 }), (date, microseconds) => {
      const text = date.toISOString().replace('Z', `${microseconds}Z`);
      expect(toTimestamp('--since', text)).toBe(text);
    }),
    { seed: 1 },
  );
});

it("lists exactly the schema's input fields of type DateTime", () => {
  const fields = Object.values(createSchema().getTypeMap())
    .filter(isInputObjectType)
    .flatMap((type) => Object.values(type.getFields()));

  expect(
    new Set(fields.filter(({ type }) => getNamedType(type).name === 'DateTime').map(({ name }) => name)),
  ).toEqual(new Set(TIME_FIELDS));
  expect(
    fields.filter(({ name, type }) => TIME_FIELDS.includes(name) && getNamedType(type).name !== 'DateTime'),
  ).toEqual([]);
});

it('converts only the variables and input fields that are times', () => {
  const timeVariables = listTimeVariables(
    'query ($from: EvalDateTime!, $start: String, $window: ResultWindow) { a }',
  );
  const variables = {
    from: '2027-01-07',
    start: '7d',
    window: { start: null, end: '2027-01-07' },
    ids: ['7d'],
  };

  expect(resolveTimes('--variables', variables, timeVariables)).toEqual({
    ...variables,
    from: '2027-01-07T00:00:00.000000Z',
    window: { start: null, end: '2027-01-07T23:59:59.999999Z' },
  });
  expect(() => resolveTimes('--filter', { afterDatetime: 'soon' })).toThrow(
    'afterDatetime in --filter must be',
  );
});

it('is used by query and export', async () => {
  const timestamps = [
    '2026-11-01T23:59:59.999999Z',
    '2026-11-02T00:00:00Z',
    '2026-11-02T23:59:59.999999Z',
    '2026-11-03T00:00:00Z',
  ];
  const dataset = createJourneyFixture({
    cases: timestamps.map((updatedAt) => ({ updatedAt })),
    results: [...timestamps, new Date().toISOString()].map((created_at) =>
      createLinkedResult('c1', { created_at }),
    ),
  });
  const { url } = await startGateway({ dataset });
  async function exportIds(...args) {
    const { stdout, stderr } = await runCli(['export', ...args, '--format', 'jsonl', '--url', url]);
    return (
      stderr ||
      stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line).id)
    );
  }
  const oneDay = ['--since', '2026-11-02', '--until', '2026-11-02'];
  const { child, exited } = spawnCli(['query', '--url', url, '--variables', '{"since": "1h"}']);
  child.stdin.end(
    'query ($since: DateTime) { evaluationResults(filter: { afterDatetime: $since }) { nodes { id } } }',
  );

  expect(JSON.parse((await exited).stdout).data.evaluationResults.nodes).toEqual([{ id: '5' }]);
  expect(await exportIds('results', ...oneDay)).toEqual(['2', '3']);
  expect(await exportIds('results', '--journey', 'j', ...oneDay)).toEqual(['2', '3']);
  expect(await exportIds('test-cases', ...oneDay)).toEqual(['c2', 'c3']);
  expect(await exportIds('results', '--filter', '{"afterDatetime": "1h"}')).toEqual(['5']);
  expect(await exportIds('results', '--since', '1d', '--until', '7d')).toContain(
    '--since is later than --until',
  );
});
