import { parseInstant } from '../instant.ts';
import type { SimulatedResult } from '../records.ts';
import type { SearchRequest } from './search-request.ts';

/** A row with its sort keys parsed once. */
export interface Entry {
  row: SimulatedResult;
  id: bigint | undefined;
  time: bigint | undefined;
  sampleId: bigint | undefined;
}

/** The filters that an index may use to skip rows. It must apply `tags`; the search tests the others again. */
export type IndexFilter = Pick<
  SearchRequest,
  | 'tags'
  | 'after_datetime'
  | 'before_datetime'
  | 'after_id'
  | 'before_id'
  | 'app'
  | 'criteria'
  | 'pass'
  | 'evaluation_feedback_status'
>;

/** One account's Patronus results. */
export interface Results {
  get(id: string): SimulatedResult | undefined;
  /** Ordered by `created_at`. */
  dated(filter: IndexFilter, descending: boolean): Iterable<Entry>;
  undated(filter: IndexFilter): Entry[];
  /** Rows that between them have every criterion and revision in use. */
  listCriteriaRows(): Iterable<SimulatedResult>;
}

interface Timeline {
  /** Oldest first. */
  dated: Entry[];
  undated: Entry[];
}

export type TagCase = 'exact' | 'ignored';

/** Indexes rows by id, tag and time, so that a search's cost depends on its matches and not on the account's size. */
export class ResultIndex implements Results {
  readonly size: number;
  readonly #tagCase: TagCase;
  readonly #byId = new Map<string, SimulatedResult>();
  readonly #byTag = new Map<string, Timeline>();
  readonly #all = createTimeline();

  constructor(rows: SimulatedResult[], tagCase: TagCase) {
    this.size = rows.length;
    this.#tagCase = tagCase;

    for (const entry of rows.map(toEntry).sort((a, b) => compareKeys(a.time, b.time))) {
      const partition = entry.time === undefined ? 'undated' : 'dated';
      this.#byId.set(entry.row.id, entry.row);
      this.#all[partition].push(entry);
      for (const tag of new Set(this.#toTagKeys(entry.row.tags))) {
        const timeline = this.#byTag.get(tag) ?? createTimeline();
        timeline[partition].push(entry);
        this.#byTag.set(tag, timeline);
      }
    }
  }

  get(id: string): SimulatedResult | undefined {
    return this.#byId.get(id);
  }

  *dated({ tags, after_datetime: after, before_datetime: before }: IndexFilter, descending: boolean) {
    const { dated } = this.#findByTags(tags);
    const findFirstIndex = (time: bigint) =>
      findPartitionPoint(0, dated.length, (index) => compareKeys(dated[index]?.time, time) >= 0);
    const start = after == null ? 0 : findFirstIndex(after);
    const end = before == null ? dated.length : findFirstIndex(before + 1n);
    for (let step = 0; step < end - start; step++)
      yield dated[descending ? end - 1 - step : start + step] as Entry;
  }

  undated({ tags }: IndexFilter): Entry[] {
    return this.#findByTags(tags).undated;
  }

  listCriteriaRows(): Iterable<SimulatedResult> {
    return this.#byId.values();
  }

  /** Returns the rows that have all of `tags`. */
  #findByTags(tags: SimulatedResult['tags']): Timeline {
    const requiredKeys = this.#toTagKeys(tags);
    const [rarest = this.#all] = requiredKeys
      .map((tag) => this.#byTag.get(tag) ?? createTimeline())
      .sort((a, b) => a.dated.length - b.dated.length);
    if (requiredKeys.length <= 1) return rarest;

    const hasAllTags = ({ row }: Entry) => {
      const rowKeys = this.#toTagKeys(row.tags);
      return requiredKeys.every((tag) => rowKeys.includes(tag));
    };
    return { dated: rarest.dated.filter(hasAllTags), undated: rarest.undated.filter(hasAllTags) };
  }

  #toTagKeys(tags: SimulatedResult['tags']): string[] {
    const keys = Object.entries(tags ?? {}).map((pair) => JSON.stringify(pair));
    return this.#tagCase === 'ignored' ? keys.map((key) => key.toLowerCase()) : keys;
  }
}

/** Ascending, with a missing key greater than any other, as in PostgreSQL. */
export function compareKeys(a: bigint | undefined, b: bigint | undefined): number {
  if (a === b) return 0;
  if (a === undefined) return 1;
  if (b === undefined) return -1;
  return a < b ? -1 : 1;
}

/** Returns the first index from `low` to `high` (exclusive) at which the monotonic `predicate` is true, or `high`. */
export function findPartitionPoint(low: number, high: number, predicate: (index: number) => boolean): number {
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (predicate(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

function createTimeline(): Timeline {
  return { dated: [], undated: [] };
}

function toEntry(row: SimulatedResult): Entry {
  return {
    row,
    id: toInteger(row.id),
    time: parseInstant(row.created_at ?? ''),
    sampleId: toInteger(row.dataset_sample_id),
  };
}

/** Lenient, so that a test can insert a malformed row and check how the client handles it. */
function toInteger(value: string | number | bigint | null | undefined): bigint | undefined {
  const digits = String(value);
  return /^-?\d+$/.test(digits) ? BigInt(digits) : undefined;
}
