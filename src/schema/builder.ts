import SchemaBuilder from '@pothos/core';
import type { Context } from '../domain/context.ts';
import type { Reference } from './federation/entity.ts';

export const builder = new SchemaBuilder<{
  Context: Context;
  DefaultFieldNullability: false;
  Scalars: {
    ID: { Input: string; Output: string };
    DateTime: { Input: string; Output: string };
    JSON: { Input: unknown; Output: unknown };
    _Any: { Input: Reference; Output: Reference };
  };
}>({ defaultFieldNullability: false });

export type Types = typeof builder.$inferSchemaTypes;

/** Options for a field that may be null: one that the vendor may omit, or that has to call one. */
export const nullable = (description: string) => ({ description, nullable: true }) as const;

builder.queryType({
  description:
    'Confident AI journeys and Patronus AI evaluation results as one read-only graph. A field that calls a vendor is null, with an error beside it, when that vendor fails.',
});
