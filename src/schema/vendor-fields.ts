import type { FieldMap } from '@pothos/core';
import type { Readable } from '../vendors/unreadable.ts';
import type { Types } from './builder.ts';

type FieldBuilder<Record> = PothosSchemaTypes.ObjectFieldBuilder<Types, Record>;

/**
 * Declares the fields of a vendor's record, any of which may hold an error in place of its value. GraphQL
 * fails such a field by itself, so `t.expose` may pass it on, though Pothos's types do not know that.
 */
export const defineVendorFields = <Record>(fields: (t: FieldBuilder<Readable<Record>>) => FieldMap) =>
  fields as unknown as (t: FieldBuilder<Record>) => FieldMap;
