import { OLDEST_FIRST, sortRows } from '../vendors/patronus/order.ts';
import { paginate } from '../vendors/patronus/paging.ts';
import { scanAll } from '../vendors/patronus/scan.ts';
import { applyScope, type Search } from '../vendors/patronus/search.ts';
import { ALL_TIME, restrictToSpan } from '../vendors/patronus/span.ts';
import { toResult, getTag, type EvaluationResult, type Row } from '../vendors/patronus/wire.ts';
import { planClusters, toTestCaseSpan } from './clusters.ts';
import type { CompactResult } from './compact-result.ts';
import { createCompactFilter, createRowFilter } from './filter.ts';
import { joinTestCases, MIN_SCANNED_BATCH, type JoinKey } from './join.ts';
import type { ScopeReader } from './reader.ts';

/**
 * Joins `keys` to the results that match `search`, with their texts. The join says which results there are and when,
 * and those that it did not fetch on the way are then fetched by cluster or by lookup, through the response cache.
 */
export async function joinFullResults(
  reader: ScopeReader,
  keys: readonly JoinKey[],
  search: Search,
): Promise<(EvaluationResult[] | Error)[]> {
  const { cachedSearchPage, linkTag, onRetained, onPlan } = reader.context;
  const matches = createRowFilter(search);
  /** By test case and then by id. A row that was fetched but does not match is null. */
  const fetched = new Map(keys.map(({ id }) => [id, new Map<string, Row | null>()]));
  function retain(rows: readonly Row[], ownerId?: string) {
    for (const row of rows) {
      const own = fetched.get(ownerId ?? getTag(row, linkTag) ?? '');
      if (!own || own.has(row.id)) continue;
      own.set(row.id, matches(row) ? row : null);
      if (own.get(row.id)) onRetained(row);
    }
  }

  const failures = new Map<string, Error>();
  const lookupIds = new Set<string>();
  // The join puts a scope's newest page in the response cache, and saves no sample if that is all of it.
  const isOneCachedPage = () => !reader.sample && reader.findGaps([ALL_TIME]).length === 0;
  if (keys.length < MIN_SCANNED_BATCH && !isOneCachedPage()) {
    onPlan('lookup');
    for (const { id } of keys) lookupIds.add(id);
  } else {
    const unstoredFields = {
      favorite: undefined,
      evaluation_feedback_status: undefined,
      textContains: undefined,
    };
    const mayMatch = createCompactFilter({ ...search, ...unstoredFields }, linkTag);
    const isMissing = ({ id, testCaseId }: CompactResult) => !fetched.get(testCaseId ?? '')?.has(id);
    reader.onRows = retain;
    const lists = await joinTestCases(reader, keys, (results) =>
      results.filter((each) => isMissing(each) && mayMatch(each)),
    );
    for (const [index, list] of lists.entries())
      if (list instanceof Error) failures.set(keys[index]?.id ?? '', list);

    const missing = lists.flatMap((list) => (list instanceof Error ? [] : list.filter(isMissing)));
    const { clusters, isWorthScanning } = planClusters(reader, missing.map(toTestCaseSpan));
    const model = reader.createCostModel();
    const isCached = isOneCachedPage();
    await Promise.all(
      clusters.map(async (cluster) => {
        const clusterSearch = isCached ? reader.scope : restrictToSpan(search, cluster);
        if (isCached || isWorthScanning(cluster, [cluster], model))
          await scanAll(cachedSearchPage, clusterSearch, ({ rows }) => retain(rows));
        else for (const id of cluster.testCaseIds) lookupIds.add(id);
      }),
    );
  }

  async function lookUp(id: string) {
    const own = applyScope(search, { tags: { [linkTag]: id } });
    for await (const { rows } of own ? paginate(cachedSearchPage, own, 1) : []) retain(rows, id);
  }
  await Promise.all(
    [...lookupIds].map((id) => lookUp(id).catch((error: unknown) => failures.set(id, error as Error))),
  );

  return keys.map(({ id }) => {
    const rows = [...(fetched.get(id)?.values() ?? [])].filter((row) => row !== null);
    const invalid = rows.find((row) => 'error' in row && !row.id);
    return (
      failures.get(id) ??
      (invalid && 'error' in invalid ? invalid.error : sortRows(rows.map(toResult), OLDEST_FIRST))
    );
  });
}
