import type { GraphQLObjectType } from 'graphql';
import { expect, it } from 'vitest';
import { withCounting } from '../../src/execution/counting.ts';
import { createSchema } from '../../src/schema/schema.ts';

// Pothos gives no resolver to a property that is exposed under its own name. Large results rely on that for speed.
it.each([
  ['TestCase', 'name', false],
  ['TestCase', 'actualPath', false],
  ['TestCase', 'conformance', true],
  ['Journey', 'name', true],
  ['EvaluationResult', 'tag', true],
])('wraps %s.%s unless it only reads a scalar from its parent: %s', (type, name, isWrapped) => {
  const schema = createSchema();
  const field = (schema.getType(type) as GraphQLObjectType).getFields()[name];
  const { resolve } = field;

  withCounting(schema);

  expect(field.resolve !== resolve).toBe(isWrapped);
});
