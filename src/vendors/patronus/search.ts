import { createContentMatcher, type ContentFilter } from '../../content-filter.ts';
import { floorTo, formatInstant, MICROSECOND, type Instant } from '../../instant.ts';
import { compareText } from '../../text-order.ts';
import { matchesCriteria, type CriteriaFilter } from './criteria.ts';
import { getModel, getTag, type ExplainStrategy, type FeedbackStatus, type Row, type Tags } from './wire.ts';

/** The largest `limit` that the vendor accepts. */
export const MAX_PAGE_SIZE = 1000;

/** A filter under the vendor's names. Time and id bounds are exclusive, and score bounds inclusive. */
export interface Search extends CriteriaFilter, ContentFilter {
  readonly app?: string;
  readonly project_id?: string;
  readonly experiment_id?: string;
  readonly evaluation_run_id?: string;
  readonly evaluator_id?: string;
  readonly evaluator_family?: string;
  readonly evaluator_profile_public_id?: string;
  /** Sent as the vendor's `criteria`. See `criteria-resolver.ts`. */
  readonly storedCriteria?: string;
  readonly profile_name?: string;
  readonly after_datetime?: Instant;
  readonly before_datetime?: Instant;
  readonly after_id?: bigint;
  readonly before_id?: bigint;
  readonly explain?: boolean;
  readonly explain_strategy?: ExplainStrategy;
  readonly pass?: boolean;
  readonly score_raw_min?: number;
  readonly score_raw_max?: number;
  readonly tags?: Tags;
  readonly dataset_id?: string;
  readonly favorite?: boolean;
  readonly evaluation_feedback_status?: FeedbackStatus;
  readonly evaluation_type?: string;
}

/** The parts of a search that can be ANDed with another. */
export type Scope = Pick<Search, 'app' | 'project_id' | 'tags'>;

export type Direction = 1 | -1;

export interface PageQuery {
  readonly search: Search;
  readonly direction: Direction;
  readonly limit: number;
  /** Neither reads the cache nor adds to it. */
  readonly uncached?: boolean;
  /** Does not read the cache, but adds to it. */
  readonly fresh?: boolean;
}

export interface VendorPage {
  readonly rows: readonly Row[];
  /** The limit that was sent. It is lower than the query's when the rows are too large for that many. */
  readonly limit: number;
  readonly bytes: number;
  /** When the vendor sent it, in milliseconds since 1970. */
  readonly fetchedAt: number;
}

export type SearchPage = (query: PageQuery) => Promise<VendorPage>;

/** Null when the two contradict each other, so that nothing can match. */
export function applyScope(search: Search, scope: Scope): Search | null {
  const areDifferent = (a?: string, b?: string) => a !== undefined && b !== undefined && a !== b;
  const tags = new Map(Object.entries(search.tags ?? {}));
  if (areDifferent(search.app, scope.app) || areDifferent(search.project_id, scope.project_id)) return null;
  for (const [key, value] of Object.entries(scope.tags ?? {})) {
    if (areDifferent(tags.get(key), value)) return null;
    tags.set(key, value);
  }
  return {
    ...search,
    app: search.app ?? scope.app,
    project_id: search.project_id ?? scope.project_id,
    tags: tags.size > 0 ? Object.fromEntries([...tags].sort(([a], [b]) => compareText(a, b))) : undefined,
  };
}

/** Tightens a search's id bounds. */
export function restrictIds(search: Search, { after, before }: { after?: bigint; before?: bigint }): Search {
  const { after_id: oldAfter = after, before_id: oldBefore = before } = search;
  return {
    ...search,
    after_id: after !== undefined && oldAfter !== undefined && after > oldAfter ? after : oldAfter,
    before_id: before !== undefined && oldBefore !== undefined && before < oldBefore ? before : oldBefore,
  };
}

/** Whether the bounds of `search` exclude every row. The vendor might reject such a search. */
export function isEmptyRange(search: Search): boolean {
  const areCrossed = (after?: bigint, before?: bigint) =>
    after !== undefined && before !== undefined && before - after <= 1n;
  return (
    areCrossed(search.after_datetime, search.before_datetime) || areCrossed(search.after_id, search.before_id)
  );
}

export const toSearchKey = (search: Search) =>
  JSON.stringify(search, (_key, value: unknown) => (typeof value === 'bigint' ? String(value) : value));

/** Far above a double's rounding error, and far below any difference between scores that matters. */
const getScoreMargin = (score: number) => 1e-9 * Math.max(1, Math.abs(score));

/** Ids are sent as bare integers, and exceed 2^53. */
const toJsonInteger = (id?: bigint): unknown =>
  // eslint-disable-next-line @typescript-eslint/no-unsafe-call -- The linter's TypeScript 6 lacks this method's type.
  id === undefined ? id : JSON.rawJSON(String(id));

/**
 * Serializes a query. The vendor does not document whether time and score bounds are inclusive, so the body has a
 * range that covers both cases, and `createMatcher` drops the extra rows.
 */
export function toRequestBody({ search, direction, limit }: PageQuery): string {
  const { after_datetime: after, before_datetime: before, score_raw_min: min, score_raw_max: max } = search;
  const body = {
    ...search,
    criteria: search.storedCriteria,
    storedCriteria: undefined,
    isCriteriaUnresolved: undefined,
    model: undefined,
    textContains: undefined,
    after_id: toJsonInteger(search.after_id),
    before_id: toJsonInteger(search.before_id),
    after_datetime: after === undefined ? after : formatInstant(floorTo(MICROSECOND, after)),
    before_datetime: before === undefined ? before : formatInstant(-floorTo(MICROSECOND, -before)),
    score_raw_min: min === undefined ? min : Math.max(min - getScoreMargin(min), -Number.MAX_VALUE),
    score_raw_max: max === undefined ? max : Math.min(max + getScoreMargin(max), Number.MAX_VALUE),
    order: direction === 1 ? 'created_at' : '-created_at',
    limit,
  };
  return JSON.stringify(body);
}

export const isIdInBounds = ({ after_id: after, before_id: before }: Search, id: bigint) =>
  (after === undefined || id > after) && (before === undefined || id < before);

/** Returns a predicate for the local filters, and for those that the vendor may ignore or apply loosely. */
export function createMatcher(search: Search): (row: Row) => boolean {
  const { after_datetime: after, before_datetime: before, score_raw_min: min, score_raw_max: max } = search;
  const hasIdBound = search.after_id !== undefined || search.before_id !== undefined;
  const tags = Object.entries(search.tags ?? {});
  const matchesContent = createContentMatcher(search);
  const equals = (expected?: string, actual?: unknown) => expected === undefined || expected === actual;

  return (row) => {
    // A row with a decode error matches unless its decoded fields exclude it.
    const isInvalid = 'error' in row;
    if ((row.tags || !isInvalid) && !tags.every(([key, value]) => getTag(row, key) === value)) return false;
    const instant = row.created_at?.instant;
    if (after !== undefined && (instant === undefined ? !isInvalid : instant <= after)) return false;
    if (before !== undefined && (instant === undefined ? !isInvalid : instant >= before)) return false;
    if (hasIdBound && row.id && !isIdInBounds(search, BigInt(row.id))) return false;
    const score = typeof row.score_raw === 'number' ? row.score_raw : NaN;
    return (
      !row.id ||
      ((min === undefined || score >= min) &&
        (max === undefined || score <= max) &&
        matchesCriteria(row, search) &&
        equals(search.app, row.app) &&
        equals(search.project_id, row.project_id) &&
        equals(search.evaluation_type, row.evaluation_type) &&
        matchesContent(getModel(row), [
          row.evaluated_model_input,
          row.evaluated_model_output,
          row.explanation,
        ]))
    );
  };
}
