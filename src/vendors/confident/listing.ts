import { createBadResponseError } from '../../errors.ts';
import type { VendorResponse } from '../../transport/call.ts';

const ATTEMPTS = 3;

export interface ListPage<Item> {
  items: readonly Item[];
  total: number;
}

/** The start of a list, with nothing missing from it. */
export interface PartialList<Item> {
  /** By id, in the vendor's order. */
  readonly items: ReadonlyMap<string, Item>;
  /** The oldest of them. */
  readonly last: Item | undefined;
  readonly pages: number;
  /** The length of the complete list. */
  readonly total: number;
  readonly isComplete: boolean;
}

/**
 * Reads a newest-first list that is paged by offset, and yields what it has after each page. An item added
 * meanwhile only repeats one. But one removed would hide one, and so would a cached page that is older
 * than the page before it, so then it starts again.
 */
export async function* readPages<Item extends { id: string }>(
  readPage: (page: number, fresh: boolean) => Promise<VendorResponse<ListPage<Item>>>,
  fresh = false,
): AsyncGenerator<PartialList<Item>, PartialList<Item>> {
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const skipCache = fresh || attempt > 1;
    const items = new Map<string, Item>();
    const first = await readPage(1, skipCache);
    for (let pages = 1, reply = first, rowsRead = 0; ; pages++) {
      for (const item of reply.value.items) items.set(item.id, item);
      rowsRead += reply.value.items.length;
      const last = reply.value.items.at(-1);
      const isAtEnd = rowsRead >= reply.value.total || reply.value.items.length === 0;
      const list = { items, last, pages, total: reply.value.total };
      if (isAtEnd && items.size >= first.value.total) return { ...list, isComplete: true };
      yield { ...list, isComplete: false };
      if (isAtEnd) break;
      const next = await readPage(pages + 1, skipCache);
      if (next.value.total < reply.value.total || (!skipCache && next.fetchedAt < reply.fetchedAt)) break;
      reply = next;
    }
  }
  throw createBadResponseError('CONFIDENT', 'the pages of a list do not add up to its total');
}
