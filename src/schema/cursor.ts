import type { ReleasePosition } from '../domain/journey-releases.ts';
import { createInputError, rethrowUnless } from '../errors.ts';
import type { Order, Position } from '../vendors/patronus/order.ts';

/** A cursor is a position, not an offset, so it is valid on any replica and while rows arrive. */
const encode = (...parts: (string | null)[]) => Buffer.from(JSON.stringify(parts)).toString('base64url');

const createForeignCursorError = () =>
  createInputError(
    'after',
    'is not a cursor of this list in this order. Use an endCursor from the same field and orderBy',
  );

function decode(cursor: string, list: string): unknown[] {
  let parts: unknown;
  try {
    parts = JSON.parse(Buffer.from(cursor, 'base64url').toString());
  } catch (error) {
    rethrowUnless(error, SyntaxError);
    throw createForeignCursorError();
  }
  if (!Array.isArray(parts) || parts[0] !== list) throw createForeignCursorError();
  return parts.slice(1);
}

export const testCaseCursor = (id: string) => encode('testCase', id);

export function readTestCaseCursor(cursor: string): string {
  const [id] = decode(cursor, 'testCase');
  if (typeof id !== 'string') throw createForeignCursorError();
  return id;
}

export const encodeScenarioCursor = (rank: number, key: string) => encode('scenario', String(rank), key);

export function readScenarioCursor(cursor: string): { rank: number; key: string } {
  const [rank, key] = decode(cursor, 'scenario');
  if (!isInteger(rank) || typeof key !== 'string') throw createForeignCursorError();
  return { rank: Number(rank), key };
}

export const createReleaseCursor = ({ startMs, id }: ReleasePosition) =>
  encode('release', String(startMs), id);

export function readReleaseCursor(cursor: string): ReleasePosition {
  const [startMs, id] = decode(cursor, 'release');
  if (!isInteger(startMs) || Number.isNaN(new Date(Number(startMs)).getTime()) || typeof id !== 'string')
    throw createForeignCursorError();
  return { startMs: Number(startMs), id };
}

const listName = ({ by, direction }: Order) => (direction === 1 ? by : `-${by}`);
const isInteger = (part: unknown): part is string => typeof part === 'string' && /^-?\d{1,400}$/.test(part);

export const encodeResultCursor = (order: Order, { key, id }: Position) =>
  encode(listName(order), key === null ? null : String(key), String(id));

export function readResultCursor(cursor: string, order: Order): Position {
  const [key, id] = decode(cursor, listName(order));
  if (!isInteger(id)) throw createForeignCursorError();
  if (isInteger(key)) return { key: BigInt(key), id: BigInt(id) };
  if (key === null || (typeof key === 'string' && order.by === 'dataset_sample_id'))
    return { key, id: BigInt(id) };
  throw createForeignCursorError();
}
