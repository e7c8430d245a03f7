import { readable } from '../unreadable.ts';
import type { Direction } from './search.ts';
import type { Row } from './wire.ts';

export interface Order {
  readonly by: 'created_at' | 'dataset_sample_id';
  readonly direction: Direction;
}

export const OLDEST_FIRST: Order = { by: 'created_at', direction: 1 };

/** A position in an order. `key` is an instant or a sample id, which is a string only if it is not an integer. */
export interface Position {
  readonly key: bigint | string | null;
  readonly id: bigint;
}

export function getPosition(row: Row, { by }: Order): Position {
  const id = BigInt(row.id);
  if (by === 'created_at') return { key: row.created_at?.instant ?? null, id };
  const sampleId = readable(row.dataset_sample_id ?? null);
  return { key: sampleId !== null && /^-?\d+$/.test(sampleId) ? BigInt(sampleId) : sampleId, id };
}

/**
 * A total order: the key, then the id, in the same direction. Rows with no sample id come last. Rows with
 * no time come first, because only the first search, which has no time bound, can find them.
 */
export function comparePositions(a: Position, b: Position, { by, direction }: Order): number {
  if (a.key === b.key) return a.id === b.id ? 0 : a.id < b.id ? -direction : direction;
  const nullOrder = by === 'created_at' ? -1 : 1;
  if (a.key === null) return nullOrder;
  if (b.key === null) return -nullOrder;
  const isLess = typeof a.key === typeof b.key ? a.key < b.key : typeof a.key === 'bigint';
  return isLess ? -direction : direction;
}

export function sortRows<Sorted extends Row>(
  rows: readonly Sorted[],
  order: Order,
  after?: Position,
): Sorted[] {
  return rows
    .map((row) => ({ row, position: getPosition(row, order) }))
    .filter(({ position }) => !after || comparePositions(position, after, order) > 0)
    .sort((a, b) => comparePositions(a.position, b.position, order))
    .map(({ row }) => row);
}
