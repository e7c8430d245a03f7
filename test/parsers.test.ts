import * as fc from 'fast-check';
import { isInteger, parse, stringify } from 'lossless-json';
import { expect, it } from 'vitest';
import { parseConfig, SETTING_NAMES, SettingsError } from '../src/config.ts';
import { GatewayError } from '../src/errors.ts';
import { formatInstant, parseInstant } from '../src/instant.ts';
import {
  readResultCursor,
  readTestCaseCursor,
  encodeResultCursor,
  testCaseCursor,
} from '../src/schema/cursor.ts';
import { parseExactJson } from '../src/vendors/decode.ts';
import { getDurationSeconds } from '../src/vendors/patronus/duration.ts';
import { readable } from '../src/vendors/unreadable.ts';

const check = (property: fc.IProperty<unknown>) => fc.assert(property, { seed: 5, numRuns: 2000 });

/** Good samples with a few characters changed, which reach further into a parser than noise does. */
const createMutations = (...samples: string[]) =>
  fc
    .tuple(
      fc.constantFrom(...samples),
      fc.array(
        fc.tuple(
          fc.nat(60),
          fc.nat(2),
          fc
            .string({ unit: 'binary', maxLength: 2 })
            .chain((noise) => fc.constantFrom(noise, ...'0139:.-+TZe"{[')),
        ),
        { maxLength: 3 },
      ),
    )
    .map(([sample, edits]) =>
      edits.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), sample),
    );

function expectValueOrNamedError<Value>(parse: () => Value, onValue: (value: Value) => void, name: RegExp) {
  let value: Value;
  try {
    value = parse();
  } catch (error) {
    expect(error instanceof GatewayError || error instanceof SettingsError).toBe(true);
    expect(error.message).toMatch(name);
    return;
  }
  onValue(value);
}

it('writes and reads back any instant, and agrees with Date on the milliseconds', () => {
  check(
    fc.property(fc.bigInt(-62_135_596_800n * 10n ** 9n, 253_402_300_799n * 10n ** 9n), (instant) => {
      const text = formatInstant(instant);
      expect(parseInstant(text)).toBe(instant);
      expect(instant - BigInt(Date.parse(text)) * 1_000_000n).toSatisfy(
        (rest) => rest >= 0n && rest < 1_000_000n,
      );
    }),
  );
});

it('parses a timestamp to the same instant as Temporal', () => {
  const parseWithTemporal = (text: string) => {
    try {
      return Temporal.Instant.from(text).epochNanoseconds;
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
    }
  };
  const anyDigits = (max: number, length = 2) =>
    fc.nat(max).map((value) => String(value).padStart(length, '0'));
  const offset = fc
    .tuple(fc.constantFrom('+', '-'), anyDigits(25), anyDigits(61))
    .map(([s, h, m]) => `${s}${h}:${m}`);
  const zone = fc.oneof(fc.constantFrom('Z', 'z'), offset);
  const date = fc.tuple(anyDigits(9999, 4), anyDigits(13), anyDigits(32)).map((parts) => parts.join('-'));
  const time = fc.tuple(anyDigits(24), anyDigits(60), anyDigits(59)).map((parts) => parts.join(':'));
  check(
    fc.property(date, time, fc.stringMatching(/^(\.\d{1,9})?$/), zone, (day, ...rest) => {
      const text = `${day}T${rest.join('')}`;
      expect(parseInstant(text)).toBe(parseWithTemporal(text));
    }),
  );
});

it('reads a date only if that day exists', () => {
  check(
    fc.property(
      createMutations('2024-02-29T23:59:59.123456Z', '2026-11-30T00:00:00Z', '2026-01-31T10:00:00+05:30'),
      (text) => {
        const instant = parseInstant(text);
        if (instant === undefined) return;
        expect(new Date(text.slice(0, 10)).toISOString().slice(0, 10)).toBe(text.slice(0, 10));
        expect(parseInstant(formatInstant(instant))).toBeTypeOf('bigint');
      },
    ),
  );
});

it('reads back any cursor that it wrote, and names `after` for any other text', () => {
  const order = { by: 'dataset_sample_id', direction: -1 } as const;
  const position = fc.record({
    key: fc.oneof(
      fc.constant(null),
      fc.bigInt(),
      fc.string().map((text) => `row ${text}`),
    ),
    id: fc.bigInt({ min: 0n }),
  });
  check(
    fc.property(
      position,
      (input) => void expect(readResultCursor(encodeResultCursor(order, input), order)).toEqual(input),
    ),
  );
  check(
    fc.property(
      fc.string({ unit: 'binary' }),
      (id) => void expect(readTestCaseCursor(testCaseCursor(id))).toBe(id),
    ),
  );

  const forged = createMutations('["-dataset_sample_id","12","34"]', '["testCase","a"]').map((json) =>
    Buffer.from(json).toString('base64url'),
  );
  check(
    fc.property(fc.oneof(forged, fc.string()), (cursor) => {
      expectValueOrNamedError(
        () => readResultCursor(cursor, order),
        ({ id }) => expect(id).toBeTypeOf('bigint'),
        /^after /,
      );
      expectValueOrNamedError(
        () => readTestCaseCursor(cursor),
        (id) => expect(id).toBeTypeOf('string'),
        /^after /,
      );
    }),
  );
});

it('reads a duration as a finite number, or names its field', () => {
  check(
    fc.property(createMutations('PT4.44S', 'P1DT2H3M4.5S', '12.5', 'PT1e308S'), (text) =>
      expectValueOrNamedError(
        () => readable(getDurationSeconds({ id: '1', evaluation_duration: text }, 'evaluation_duration')),
        (seconds) => expect(Number.isFinite(seconds)).toBe(true),
        /evaluation_duration/,
      ),
    ),
  );
});

it('keeps every digit of any integer, and leaves the JSON around it alone', () => {
  check(
    fc.property(
      fc.bigInt(),
      fc.jsonValue({ maxDepth: 2 }),
      fc.string({ unit: 'binary' }),
      (integer, json, text) => {
        const around = JSON.stringify(json, (_key, value) =>
          typeof value === 'number' && Math.abs(value) > 2 ** 52 ? 1.5 : value,
        );
        const body = `[${JSON.stringify(`${text}":${integer}`)},${stringify({ integer })},${around}]`;
        const parseExactly = Number.isSafeInteger(Number(integer)) ? Number(integer) : String(integer);
        expect(parseExactJson('PATRONUS', body)).toEqual([
          `${text}":${integer}`,
          { integer: parseExactly },
          JSON.parse(around),
        ]);
      },
    ),
  );
  check(
    fc.property(createMutations('{"id":115235600959424861,"a":[1e400,-0.5]}'), (text) =>
      expectValueOrNamedError(
        () => parseExactJson('PATRONUS', text),
        () => void JSON.parse(text),
        /not JSON/,
      ),
    ),
  );
});

it('reads large integers as lossless-json does, among strings and numbers that look like them', () => {
  const anyDigits = fc.bigInt(-(10n ** 22n), 10n ** 22n).map(String);
  const lookalike = fc
    .array(fc.oneof(anyDigits, fc.constantFrom(...'"\\:,]} é')))
    .map((parts) => JSON.stringify(parts.join('')));
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      anyDigits,
      lookalike,
      fc
        .tuple(anyDigits, fc.constantFrom('.5', 'e2', '.12345678901234567', 'E-0000000000000001'))
        .map((parts) => parts.join('')),
      fc.array(tie('value'), { maxLength: 4 }).map((items) => `[${items.join(',\n')}]`),
      fc.tuple(lookalike, tie('value')).map(([key, item]) => `{${key}: ${item}}`),
    ),
  }));
  const parseExactly = (text) =>
    isInteger(text) && !Number.isSafeInteger(Number(text)) ? text : Number(text);

  check(
    fc.property(
      value,
      (json) => void expect(parseExactJson('PATRONUS', json)).toEqual(parse(json, null, parseExactly)),
    ),
  );
});

it('reads a large integer beside a huge string, and names a reply that is nested too deeply', () => {
  const id = '115235600959424861';
  for (const text of ['\n'.repeat(5_000_000), `${'1'.repeat(10_000_000)} `]) {
    expect(parseExactJson('PATRONUS', `[${JSON.stringify(text)},${id}]`)[1]).toBe(id);
  }
  expect(() => parseExactJson('PATRONUS', '['.repeat(50_000) + ']'.repeat(50_000))).toThrow(
    /nested too deeply/,
  );
});

it('takes any setting, or names its variable', () => {
  const values = createMutations(
    '4000',
    '0.5',
    'true',
    'https://example.com/a/',
    'redis://u:p@example.com:1/2',
    '{"tags":{"a":"b"}}',
    'a, b',
    '::1',
  );
  check(
    fc.property(fc.constantFrom(...SETTING_NAMES), values, (name, value) =>
      expectValueOrNamedError(
        () => parseConfig({ [name]: value }),
        (config) => expect(config[name]).not.toBeNaN(),
        new RegExp(name),
      ),
    ),
  );
});

it('keeps a large integer exact however late it comes, and refuses a reply that is cut short after one', () => {
  const anyDigits = '115235600959424861';

  expect(parseExactJson('PATRONUS', `["${'x'.repeat(30_000)}",${anyDigits}]`)[1]).toBe(anyDigits);
  expect(() => parseExactJson('PATRONUS', `[${anyDigits},"cut ${anyDigits} short`)).toThrow('it is not JSON');
});
