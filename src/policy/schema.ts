import { z } from 'zod';
import { FINDING_KINDS } from '../analytics/review/finding.ts';
import { DAY_MS } from '../instant.ts';
import {
  MARGIN_FORMAT,
  parseMargin,
  parseRate,
  RATE_FORMAT,
  toEnumValue,
  toKebabCase,
  toMinimumMetric,
} from './values.ts';

// The file is parsed with YAML's failsafe schema, so `1.10` and `1234e56` arrive as the strings that were typed.
// The other scalar types are declared for editors, which validate the JSON Schema against YAML's core types.

const scalar = z
  .union([z.string(), z.number()], 'must be a single value')
  .transform((value) => String(value).trim());

const name = scalar.pipe(z.string().min(1, 'must not be empty'));

/** A scalar that `parse` converts. `parse` returns undefined for a value that is not in `format`. */
const parseScalar = <Value>(parse: (text: string) => Value | undefined, format: string) =>
  scalar.transform((text, context) => {
    const value = parse(text);
    if (value === undefined) context.addIssue(`must be ${format}`);
    return value as Value;
  });

/** A list, or a single item without brackets. */
const toListSchema = <Item extends z.ZodType>(item: Item) =>
  z.preprocess((value) => [value].flat(), z.array(item)).meta({ acceptsSingleItem: true });

const toMapSchema = <Value extends z.ZodType>(value: Value, example: string) =>
  z.record(z.string().trim().min(1), value, `must be a mapping with names as keys, such as ${example}`);

function toObjectSchema<Shape extends z.ZodRawShape>(shape: Shape) {
  const keys = Object.keys(shape).join(', ');
  return z.strictObject(shape, {
    error: ({ code }) =>
      code === 'unrecognized_keys'
        ? `is not a known key. The keys are ${keys}`
        : `must be a mapping with the keys ${keys}`,
  });
}

/** A date expires at its end, in UTC. A timestamp needs a zone. */
function parseExpiryMs(text: string): number | undefined {
  if (z.iso.date().safeParse(text).success) return Date.parse(text) + DAY_MS;
  return z.iso.datetime({ offset: true }).safeParse(text).success ? Date.parse(text) : undefined;
}

const KIND_NAMES = FINDING_KINDS.map(toKebabCase);

const parseFindingKind = (text: string) => FINDING_KINDS.find((kind) => kind === toEnumValue(text));

const acceptance = toObjectSchema({
  release: name.describe("A run's id, or an identifier that names only one release."),
  journey: name.optional().describe("A journey's id. By default, every journey."),
}).transform(({ release, journey }) => ({ release, journeyId: journey }));

const allowance = toObjectSchema({
  kind: parseScalar(parseFindingKind, `one of ${KIND_NAMES.join(', ')}`).meta({
    description: 'The kind of finding.',
    examples: KIND_NAMES,
  }),
  metric: name.optional().describe('Only findings about this metric or criterion.'),
  journey: name.optional().describe('Only findings in the journey with this id.'),
  scenario: name.optional().describe('Only findings about the scenario with this name.'),
  until: parseScalar(parseExpiryMs, 'a date such as 2027-02-01, or a timestamp such as 2027-02-01T09:00:00Z')
    .optional()
    .describe('The last day on which it applies, in UTC, or the timestamp at which it expires.'),
}).transform(({ journey, until, ...scope }) => ({ ...scope, journeyId: journey, untilMs: until }));

export const policyFileSchema = toObjectSchema({
  mainline: toListSchema(name)
    .optional()
    .describe("Globs for the identifiers of the mainline's releases. By default, every release."),
  accept: toListSchema(acceptance).optional().describe('Releases whose falls are accepted.'),
  critical: toListSchema(name).optional().describe('Metrics and criteria that no test case may fail.'),
  minimums: toMapSchema(parseScalar(parseRate, RATE_FORMAT), '{ confident: 90%, no-pii: 99% }')
    .transform((rates) =>
      Object.entries(rates).map(([metric, passRate]) => ({ metric: toMinimumMetric(metric), passRate })),
    )
    .optional()
    .describe("The lowest pass rate for each metric or criterion. `confident` means Confident's verdicts."),
  margin: parseScalar(parseMargin, MARGIN_FORMAT)
    .optional()
    .describe("The largest fall in Confident's pass rate that the data may leave open. 0.1 is ten points."),
  allow: toListSchema(allowance).optional().describe('Findings that are listed but do not block.'),
  renames: toMapSchema(name, '{ Policy: Policy Adherence }')
    .transform((names) => Object.entries(names).map(([from, to]) => ({ from, to })))
    .optional()
    .describe('Renamed metrics and criteria, from the old name to the new.'),
})
  .transform(({ allow, ...policy }) => ({ ...policy, allowances: allow }))
  .meta({ title: 'evalgraph policy', description: 'The release policy in evalgraph.yaml.' });

export const createPolicyJsonSchema = () =>
  z.toJSONSchema(policyFileSchema, {
    io: 'input',
    target: 'draft-7',
    override({ jsonSchema }) {
      if (!jsonSchema.acceptsSingleItem) return;
      const { items, type } = jsonSchema;
      for (const key of ['acceptsSingleItem', 'items', 'type']) Reflect.deleteProperty(jsonSchema, key);
      Object.assign(jsonSchema, { anyOf: [{ type, items }, items] });
    },
  });
