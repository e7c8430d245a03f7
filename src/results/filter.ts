import { compareText } from '../text-order.ts';
import { getStoredCriteria } from '../vendors/patronus/criteria.ts';
import { createMatcher, type Search } from '../vendors/patronus/search.ts';
import { EXPLAIN_STRATEGIES, type Row } from '../vendors/patronus/wire.ts';
import { memoizeByAttributes, parseTags, toInstant, type CompactResult } from './compact-result.ts';

/** The search fields that `matcher` leaves to the vendor, each with the row's value that it must equal. */
const VENDOR_MATCHED_FIELDS = {
  experiment_id: (row) => row.experiment_id,
  evaluation_run_id: (row) => row.evaluation_run_id,
  evaluator_id: (row) => row.evaluator_id,
  evaluator_family: (row) => row.evaluator_family,
  evaluator_profile_public_id: (row) => row.evaluator_profile_public_id,
  storedCriteria: getStoredCriteria,
  profile_name: (row) => row.profile_name ?? row.criteria,
  dataset_id: (row) => row.dataset_id,
  pass: (row) => row.pass,
  explain: (row) => Boolean(row.explanation),
  explain_strategy: (row) => (EXPLAIN_STRATEGIES as Record<string, string>)[row.explain_strategy as string],
  favorite: (row) => row.favorite === true,
} satisfies { [Field in keyof Search]: (row: Row) => unknown };

const getFeedbackStatuses = ({ evaluation_feedback: feedback }: Row) =>
  typeof feedback === 'boolean' ? ['given', feedback ? 'positive' : 'negative'] : ['notgiven'];

/** Tests every field of `search`, for rows that the vendor returned to a broader one. */
export function createRowFilter(search: Search): (row: Row) => boolean {
  const matches = createMatcher(search);
  const feedbackStatus = search.evaluation_feedback_status;
  const checks = Object.entries(VENDOR_MATCHED_FIELDS)
    .map(([field, getValue]) => ({ expected: search[field as keyof Search], getValue }))
    .filter(({ expected }) => expected !== undefined);
  return (row) =>
    matches(row) &&
    checks.every(({ expected, getValue }) => getValue(row) === expected) &&
    (feedbackStatus === undefined || getFeedbackStatuses(row).includes(feedbackStatus));
}

/** The fields of a search that are not decided by a result's `attributes`. */
const PER_RESULT_FIELDS = new Set<string>([
  ...['after_datetime', 'before_datetime', 'after_id', 'before_id'],
  ...['score_raw_min', 'score_raw_max', 'tags'],
]);

function selectFields(search: Search, isSelected: (field: string) => boolean): Search {
  const entries = Object.entries(search).filter(([field, value]) => value !== undefined && isSelected(field));
  return Object.fromEntries(entries.sort(([a], [b]) => compareText(a, b)));
}

export const hasPerResultFields = (search: Search) =>
  Object.keys(selectFields(search, (field) => PER_RESULT_FIELDS.has(field))).length > 0;

/** The same test for compact results. `search` must not have `textContains`. */
export function createCompactFilter(search: Search, linkTag: string): (result: CompactResult) => boolean {
  const matchesAttributes = memoizeByAttributes(
    createRowFilter(selectFields(search, (field) => !PER_RESULT_FIELDS.has(field))),
  );
  if (!hasPerResultFields(search)) return ({ attributes }) => matchesAttributes(attributes);
  const matchesRest = createMatcher(selectFields(search, (field) => PER_RESULT_FIELDS.has(field)));
  return (result) => {
    const { id, createdMs, createdNs, score, error, attributes } = result;
    if (!matchesAttributes(attributes)) return false;
    const createdAt = createdMs === null ? null : { instant: toInstant(createdMs, createdNs), text: '' };
    const tags = search.tags && parseTags(result, linkTag);
    return matchesRest({ id, created_at: createdAt, score_raw: score, tags, ...(error && { error }) });
  };
}

/** People change favourites and feedback, and no incremental sync can detect that. */
export const hasMutableFields = (search: Search) =>
  search.favorite !== undefined || search.evaluation_feedback_status !== undefined;

/** Whether a range read for `search` can use the store. An id bound would make a scope that nothing else shares. */
export const isStorable = (search: Search) =>
  !hasMutableFields(search) && search.after_id === undefined && search.before_id === undefined;

/** Fields that are never sent to the vendor, and time bounds, which a scope's ranges record. */
const UNSCOPED_FIELDS = new Set<string>([
  ...['after_datetime', 'before_datetime', 'criteria', 'isCriteriaUnresolved', 'model'],
]);

/** The vendor-side filter under which results are read for `search`, with its keys in a canonical order. */
export const toScope = (search: Search) => selectFields(search, (field) => !UNSCOPED_FIELDS.has(field));

/** Whether every result that matches `narrowScope` also matches `broadScope`. */
export function containsScope({ tags = {}, ...fields }: Search, narrowScope: Search): boolean {
  return (
    Object.entries(fields).every(([field, value]) => narrowScope[field as keyof Search] === value) &&
    Object.entries(tags).every(([key, value]) => narrowScope.tags?.[key] === value)
  );
}
