import { GraphQLError, Kind, TokenKind, type ValueNode } from 'graphql';
import { formatInstant, parseInstant } from '../instant.ts';
import { builder } from './builder.ts';

function parseDateTime(value: unknown, node?: ValueNode): string {
  const instant = typeof value === 'string' ? parseInstant(value.trim()) : undefined;
  if (instant !== undefined) return formatInstant(instant);
  // A scalar does not receive its argument's name, but a literal follows its name and a colon.
  const colon = node?.loc?.startToken.prev;
  const name = (colon?.kind === TokenKind.COLON && colon.prev?.value) || 'A DateTime';
  throw new GraphQLError(
    `${name} must be a real date with a time and a zone, such as "2026-12-01T09:30:00Z".`,
    {
      nodes: node,
      extensions: { code: 'BAD_USER_INPUT' },
    },
  );
}

builder.scalarType('DateTime', {
  description:
    'An RFC 3339 timestamp with a zone, such as `2026-12-01T09:30:00.123456Z`. Microseconds are kept, so pass it back as text, not through a JavaScript `Date`.',
  coerceOutputValue: (text) => text,
  coerceInputValue: (value) => parseDateTime(value),
  coerceInputLiteral: (node) => parseDateTime(node.kind === Kind.STRING ? node.value : undefined, node),
});

builder.scalarType('JSON', {
  description: 'Free-form JSON, as it was stored. An integer past 2^53 arrives as a string of its digits.',
  coerceOutputValue: (json) => json,
});
