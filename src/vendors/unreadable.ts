/**
 * Much of what a vendor stores came from its users' code, so one field of one record can have any shape.
 * Such a field is decoded to an error in place of its value. GraphQL fails a field whose value is an
 * error, so only the queries that ask for it notice.
 */
import type { z } from 'zod';
import { createBadResponseError, GatewayError, type Vendor } from '../errors.ts';

export type OrUnreadable<Value> = Value | GatewayError;

/** A record as it is when all of its own fields could be read. */
export type Readable<Record> = { [Field in keyof Record]: Exclude<Record[Field], Error> };

type Tolerant<Shape extends z.ZodRawShape> = {
  [Field in keyof Shape]: z.ZodType<OrUnreadable<z.output<Shape[Field]>>>;
};

/** Makes each field of a shape fail on its own. The error names the field, and never quotes its value. */
export function tolerant<Shape extends Record<string, z.ZodType>>(vendor: Vendor, shape: Shape) {
  const fields = Object.entries(shape).map(([name, field]) => [
    name,
    field.catch(createBadResponseError(vendor, `${name} is not as documented`)),
  ]);
  return Object.fromEntries(fields) as Tolerant<Shape>;
}

export const isUnreadable = (value: unknown) => value instanceof GatewayError;

/** For code that needs a field's value. It throws if the field could not be read. */
export function readable<Value>(value: OrUnreadable<Value>): Value {
  if (value instanceof GatewayError) throw value;
  return value;
}
