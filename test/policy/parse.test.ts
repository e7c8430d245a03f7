import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { parsePolicy } from '../../src/policy/parse.ts';

const PAGE = readFileSync(new URL('../../docs/policy.md', import.meta.url), 'utf8');
const [, EXAMPLE] = /```yaml\n([^]*?)```/.exec(PAGE);

const EXPECTED = {
  mainline: ['main-*'],
  accept: [{ release: 'main-71', journeyId: 'refund' }],
  critical: ['no-pii'],
  minimums: [{ passRate: 0.9 }, { metric: 'no-pii', passRate: 0.99 }],
  margin: 0.1,
  allowances: [{ kind: 'METRIC_MISSING', metric: 'Tone', untilMs: Date.UTC(2027, 1, 2) }],
  renames: [{ from: 'Policy', to: 'Policy Adherence' }],
};

const parse = (text: string) => parsePolicy(text, 'evalgraph.yaml');

it("parses the docs' example", () => expect(parse(EXAMPLE)).toEqual(EXPECTED));

it('parses bare CRs and no-break spaces', () =>
  expect(parse(EXAMPLE.replaceAll('\n', '\r').replaceAll(' ', '\u00a0'))).toEqual(EXPECTED));

it('parses block style, quotes, padding, comments and keys in any letter case', () => {
  const text = `---
# The policy
Mainline: [" main-* "]
ACCEPT:
  - Release: 'main-71' # agreed
    JOURNEY: "refund"
critical: no-pii
"minimums":
  Confident: "90 %"
  no-pii: 0,99
margin: 10 points
allow:
  Kind: Metric Missing
  metric: Tone
  until: 2027-02-02T01:00:00+01:00
renames:
  Policy: Policy Adherence
`;

  expect(parse(text)).toEqual(EXPECTED);
});

it.each(['', '# Nothing yet\n', '---\n', 'accept:\n  # - release: v1\nminimums:\n'])(
  'parses %j as empty',
  (text) => expect(parse(text)).toEqual({}),
);

it.each(['1.10', '1234e56', '0012345', 'true', 'null', '2027-01-05'])(
  'reads the release %s as typed',
  (release) => expect(parse(`accept:\n  - release: ${release}`).accept).toEqual([{ release }]),
);

it.each([
  [
    'accept:\n  - release: v1\n    jorney: a',
    '3: "jorney" is not a known key. The keys are release, journey.',
  ],
  ['accept:\n  - release: v1\n  - journey: a', '3: "release" is required.'],
  ['accept:\n  - release: v1\n    journey:', '3: "journey" must not be empty.'],
  ['\naccept: [v1]', '2: "accept" must be a mapping with the keys release, journey, not "v1".'],
  [
    'minimums:\n  Tone: 90%\n  no-pii: 120%',
    '3: "no-pii" must be from 0 to 1, or a percentage such as 95%, not "120%".',
  ],
  ['minimums: 90%', '1: "minimums" must be a mapping with names as keys'],
  ['margin:', '1: "margin" must be'],
  ['minimum:', '1: "minimum" is not a known key'],
  ['margin: 1', '1: "margin" must be under 100 points'],
  ['allow:\n  - kind: not-run\n    until: 01/02/2027', '3: "until" must be a date such as 2027-02-01'],
  ['allow:\n  - kind: not-run\n    until: 2027-02-30', '3: "until" must be a date'],
  ['critical:\n  - a\n  - { b: c }', '3: "critical" must be a single value.'],
  ['margin: 0.1\nMargin: 0.2', '2: Map keys must be unique.'],
  ['critical:\n\t- a', '2: Tabs are not allowed as indentation.'],
  ['\nmainline: *-main', '2: Put quotes around "*-main"'],
  ['- a', '1: The policy must be a mapping with the keys mainline, '],
])('rejects %j with its line', (text, message) =>
  expect(() => parse(text)).toThrow(`evalgraph.yaml:${message}`),
);

it('rejects an unknown key as the docs show', () => {
  const [, message] = /```text\n(.*)\n```/.exec(PAGE);

  expect(() => parse('mainline: main-*\n\n\nminimum: { confident: 90% }')).toThrow(message);
});

it('returns a policy or an error with a line for any edit of a valid file', () => {
  const edit = fc.tuple(
    fc.nat(EXAMPLE.length),
    fc.nat(5),
    fc.constantFrom('', ...'\n\t :-,[]{}*&!|>?#"\'', '---\n'),
  );
  fc.assert(
    fc.property(fc.array(edit, { minLength: 1, maxLength: 3 }), (edits) => {
      const text = edits.reduce(
        (current, [index, length, insertion]) =>
          current.slice(0, index) + insertion + current.slice(index + length),
        EXAMPLE,
      );
      try {
        parse(text);
      } catch (error) {
        expect(error).toMatchObject({
          name: 'SettingsError',
          message: expect.stringMatching(/^evalgraph\.yaml:\d+: /),
        });
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});
