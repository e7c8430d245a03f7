import { buildSchema, parse } from 'graphql';
import { expect, it } from 'vitest';
import { parseConfig } from '../../src/config.ts';
import { createInputError } from '../../src/errors.ts';
import { prepareOperation } from '../../src/execution/operation.ts';
import { validateBeforeExecution } from '../../src/schema/arguments.ts';

const schema = buildSchema('type Query { self: Query, span(from: Int = 5, to: Int): Int }');
Object.assign(
  schema.getQueryType().getFields().span,
  validateBeforeExecution(({ from, to }: { from: number; to?: number }) => {
    if (to < from) throw createInputError('to', `must be at least ${from}`);
  }),
);

it.each([
  ['{ span }', {}, undefined],
  ['{ span(from: 1, to: 2) }', {}, undefined],
  ['{ span(to: 2) }', {}, 'to must be at least 5.'],
  [
    'query ($to: Int) { ...F } fragment F on Query { self { span(from: 3, to: $to) } }',
    { to: 2 },
    'to must be at least 3.',
  ],
  ['query ($no: Boolean!) { self @skip(if: $no) { span(to: 2) } }', { no: true }, undefined],
])("passes a field's check all of its arguments, before anything runs: %s", (query, variables, message) => {
  const errors = prepareOperation(schema, parse(query), undefined, parseConfig({})).check(variables);

  expect(errors?.[0].message).toBe(message);
});
