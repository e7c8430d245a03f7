import { createInputError } from '../../errors.ts';
import type { Context } from '../../domain/context.ts';

/** What a router sends to name one object: its `__typename` and the fields of one of its keys. */
export type Reference = Readonly<Record<string, unknown>>;

/** Set as a type's `entity` extension, this lets other subgraphs refer to the type. */
export interface Entity {
  readonly keys: readonly string[];
  readonly load: (reference: Reference, context: Context) => object | Promise<object>;
}

export const defineEntity = (definition: Entity) => ({ entity: definition });

export function readKeyField(reference: Reference, name: string): string {
  const value = reference[name];
  // A larger number has already lost digits, and would identify another object.
  if (typeof value === 'string' || Number.isSafeInteger(value)) return String(value);
  throw createInputError(`The ${name} of a representation`, 'must be a string');
}
