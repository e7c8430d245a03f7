import type { Random } from '../random.ts';
import type { SimulatedResult } from '../records.ts';
import { compareKeys, type Entry, type Results } from './result-index.ts';
import type { SearchRequest } from './search-request.ts';

/** Behaviour that the documentation leaves unspecified, so that a client can be tested against each variant. */
export interface SearchQuirks {
  /** For datetime and score bounds. Id bounds are always strict. */
  bounds: 'inclusive' | 'exclusive';
  /** Where rows without `created_at` come, in either direction of time. */
  undated: 'first' | 'last';
}

type Predicate = (entry: Entry) => boolean;

/** The first `limit` matches. Nothing tells the caller whether there were more. */
export function searchResults(
  results: Results,
  request: SearchRequest,
  quirks: SearchQuirks,
  random: Random,
): SimulatedResult[] {
  const predicates = createPredicates(request, quirks);
  const matches: Predicate = (entry) => predicates.every((predicate) => predicate(entry));
  const descending = request.order.startsWith('-');
  const sortKey = request.order.endsWith('created_at') ? 'time' : 'sampleId';
  const candidates = iterateByTime(results, request, descending, quirks);
  const sorted =
    sortKey === 'time' ? candidates : sortBySampleId([...candidates].filter(matches), descending);

  // Rows that tie with the last one are all collected before `limit` applies, so the page has a random subset of
  // them.
  const ties: Entry[][] = [];
  let matchCount = 0;
  for (const entry of sorted) {
    if (!matches(entry)) continue;
    const tie = ties.at(-1);
    if (tie && tie[0]?.[sortKey] === entry[sortKey]) tie.push(entry);
    else if (matchCount < request.limit) ties.push([entry]);
    else break;
    matchCount++;
  }
  return ties
    .flatMap((tie) => random.shuffle(tie))
    .slice(0, request.limit)
    .map(({ row }) => row);
}

function* iterateByTime(results: Results, request: SearchRequest, descending: boolean, quirks: SearchQuirks) {
  if (quirks.undated === 'first') yield* results.undated(request);
  yield* results.dated(request, descending);
  if (quirks.undated === 'last') yield* results.undated(request);
}

function sortBySampleId(entries: Entry[], descending: boolean): Entry[] {
  const ascending = entries.toSorted((a, b) => compareKeys(a.sampleId, b.sampleId));
  return descending ? ascending.reverse() : ascending;
}

/** As in SQL, a null is on neither side of a bound. */
function precedes<T extends number | bigint>(
  low: T | null | undefined,
  high: T | null | undefined,
  { bounds }: SearchQuirks,
): boolean {
  if (low == null || high == null) return false;
  return bounds === 'inclusive' ? low <= high : low < high;
}

/** Returns a predicate for each filter in `request`, except `tags`, which the index applies. */
function createPredicates(request: SearchRequest, quirks: SearchQuirks): Predicate[] {
  const createPredicate = <T>(
    filter: T | null | undefined,
    isMatch: (entry: Entry, filter: T) => boolean,
  ): Predicate[] => (filter == null ? [] : [(entry) => isMatch(entry, filter)]);
  const createEqualityPredicate = (key: keyof SearchRequest & keyof SimulatedResult) =>
    createPredicate(request[key], ({ row }, value) => row[key] === value);

  return [
    createEqualityPredicate('app'),
    createEqualityPredicate('project_id'),
    createEqualityPredicate('experiment_id'),
    createEqualityPredicate('dataset_id'),
    createEqualityPredicate('evaluator_id'),
    createEqualityPredicate('evaluator_family'),
    createEqualityPredicate('evaluator_profile_public_id'),
    createEqualityPredicate('evaluation_type'),
    createEqualityPredicate('explain_strategy'),
    createEqualityPredicate('pass'),
    createPredicate(request.criteria, ({ row }, name) => (row.criteria ?? row.profile_name) === name),
    createPredicate(request.profile_name, ({ row }, name) => (row.profile_name ?? row.criteria) === name),
    createPredicate(request.evaluation_run_id, ({ row }, id) => row.evaluation_run_id?.toString() === id),
    createPredicate(request.explain, ({ row }, explained) => Boolean(row.explanation) === explained),
    createPredicate(request.favorite, ({ row }, favorite) => Boolean(row.favorite) === favorite),
    createPredicate(request.evaluation_feedback_status, ({ row }, status) =>
      getFeedbackStatuses(row).includes(status),
    ),
    createPredicate(request.after_datetime, ({ time }, after) => precedes(after, time, quirks)),
    createPredicate(request.before_datetime, ({ time }, before) => precedes(time, before, quirks)),
    createPredicate(request.after_id, ({ id }, after) => id !== undefined && id > after),
    createPredicate(request.before_id, ({ id }, before) => id !== undefined && id < before),
    createPredicate(request.score_raw_min, ({ row }, min) => precedes(min, row.score_raw, quirks)),
    createPredicate(request.score_raw_max, ({ row }, max) => precedes(row.score_raw, max, quirks)),
  ].flat();
}

function getFeedbackStatuses({ evaluation_feedback: feedback }: SimulatedResult): string[] {
  return feedback == null ? ['notgiven'] : ['given', feedback ? 'positive' : 'negative'];
}
