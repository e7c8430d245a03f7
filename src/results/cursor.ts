/**
 * Where an incremental sync resumes. Patronus never changes a verdict, a score or a tag, and a new result has a
 * higher id than any before it, even if its time is backdated. So a sync reads what is dated since a mark, and what is
 * dated earlier but has a higher id than the mark.
 *
 * A result can become searchable after others with higher ids. A quick sync resumes from the `latest` mark and misses
 * it. A deep sync resumes from the `settled` mark, which stays at least `MAX_INDEXING_DELAY_MS` behind.
 */
import type { Row } from '../vendors/patronus/wire.ts';
import type { CompactResult } from './compact-result.ts';

const MAX_INDEXING_DELAY_MS = 5 * 60_000;
/** With the default `CACHE_TTL_SECONDS`, a delayed result shows within a minute. */
const DEEP_SYNC_INTERVAL_MS = 45_000;
/** While a deep sync reads no more rows than this, every sync is deep. */
const MAX_FREE_OVERLAP_ROWS = 200;

/** An id from before some time is the lowest of this many results' ids, since any one of them may be backdated. */
export const ANCHOR_ROWS = 50;

interface Mark {
  /** In decimal digits. */
  readonly afterId: string;
  readonly fromMs: number;
}

export interface Marks {
  readonly latest: Mark;
  readonly settled: Mark;
  /** The `latest` mark as of `pendingAt`, which becomes `settled` after the delay. */
  readonly pending: Mark;
  readonly pendingAt: number;
  readonly deepSyncedAt: number;
  readonly overlapRowCount: number;
}

export const minId = (a: bigint, b: bigint) => (a < b ? a : b);

const maxMark = (a: Mark, b = a): Mark => ({
  afterId: BigInt(a.afterId) > BigInt(b.afterId) ? a.afterId : b.afterId,
  fromMs: Math.max(a.fromMs, b.fromMs),
});

/**
 * Whether result ids follow the vendor's clock, which Patronus does not promise. It compares rows half a page apart,
 * since clients that upload in batches swap neighbours. Random ids pass about once in 500 tries at the fewest pairs.
 */
export function doIdsFollowTime(page: readonly Row[]): boolean {
  const half = page.length >> 1;
  const orders = page.slice(0, half).flatMap((a, index) => {
    const b = page[index + half];
    if (!a.id || !b?.id || !a.created_at || !b.created_at || a.created_at.instant === b.created_at.instant)
      return [];
    return a.created_at.instant < b.created_at.instant === BigInt(a.id) < BigInt(b.id);
  });
  return orders.length >= ANCHOR_ROWS / 2 && orders.filter(Boolean).length >= 0.8 * orders.length;
}

export const isDeepSyncDue = ({ deepSyncedAt, overlapRowCount }: Marks) =>
  overlapRowCount <= MAX_FREE_OVERLAP_ROWS || Math.abs(Date.now() - deepSyncedAt) >= DEEP_SYNC_INTERVAL_MS;

/** Derives the next marks from the rows of a read that started at `startedAt`. */
export class MarkCollector {
  rowCount = 0;
  readonly #startedAt: number;
  readonly #settledBeforeMs: number;
  #latest: Mark = { afterId: '0', fromMs: -Infinity };
  /** The newest `ANCHOR_ROWS` of those dated before `#settledBeforeMs`, newest first. */
  #anchors: { id: bigint; createdMs: number }[] = [];

  constructor(startedAt: number) {
    this.#startedAt = startedAt;
    this.#settledBeforeMs = Math.floor(startedAt) - MAX_INDEXING_DELAY_MS;
  }

  add(results: readonly CompactResult[]): void {
    const positions = toPositions(results);
    this.rowCount += results.length;
    for (const { id, createdMs } of positions)
      this.#latest = maxMark(this.#latest, {
        afterId: String(id),
        fromMs: Math.min(createdMs + 1, Date.now()),
      });
    this.#anchors = [
      ...this.#anchors,
      ...positions.filter(({ createdMs }) => createdMs < this.#settledBeforeMs),
    ]
      .sort((a, b) => b.createdMs - a.createdMs)
      .slice(0, ANCHOR_ROWS);
  }

  /** The marks of a new cursor, from the scope's newest page. */
  createMarks(newestPage: readonly CompactResult[]): Marks {
    this.add(newestPage);
    // If the page spans less than the delay, the time bound covers the rest of it.
    const anchors = this.#anchors.length > 0 ? this.#anchors : toPositions(newestPage);
    const { afterId, fromMs } = toAnchorMark(anchors);
    return {
      latest: this.#latest,
      settled: { afterId, fromMs: Math.min(fromMs, this.#settledBeforeMs) },
      pending: this.#latest,
      pendingAt: Date.now(),
      deepSyncedAt: this.#startedAt,
      overlapRowCount: toPositions(newestPage).filter(({ createdMs }) => createdMs >= fromMs).length,
    };
  }

  advanceMarks(marks: Marks, isDeep: boolean): Marks {
    const latest = maxMark(marks.latest, this.#latest);
    if (!isDeep) return { ...marks, latest };
    // After an idle period, the rows dated within it settle the mark, so that they are not all read again.
    const isAnchored = (this.#anchors[ANCHOR_ROWS - 1]?.createdMs ?? -Infinity) > marks.deepSyncedAt;
    const settled = maxMark(marks.settled, isAnchored ? toAnchorMark(this.#anchors) : undefined);
    const next = {
      ...marks,
      latest,
      settled,
      deepSyncedAt: this.#startedAt,
      overlapRowCount: this.rowCount,
    };
    if (marks.pendingAt > this.#settledBeforeMs) return next;
    return { ...next, settled: maxMark(settled, marks.pending), pending: latest, pendingAt: Date.now() };
  }
}

const toPositions = (results: readonly CompactResult[]) =>
  results.flatMap(({ id, createdMs }) => (id && createdMs !== null ? { id: BigInt(id), createdMs } : []));

const toAnchorMark = (anchors: ReturnType<typeof toPositions>): Mark => ({
  afterId: String(anchors.map(({ id }) => id).reduce(minId)),
  fromMs: Math.min(...anchors.map(({ createdMs }) => createdMs)),
});
