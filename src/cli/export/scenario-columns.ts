import { DAY_MS } from '../../instant.ts';
import { omitNotConfigured, ResponseError } from '../graph/errors.ts';
import type { Graph } from '../graph/graph.ts';
import { readTestCaseRows, type Batch, type Row, type Selection } from './rows.ts';

export const SCENARIO_COLUMNS = ['journeyId', 'scenario'];

/** Most test cases were last updated less than this long before their first result. */
const MARGIN_MS = 2 * DAY_MS;

const toInstant = (timeMs: number) => BigInt(timeMs) * 1_000_000n;

/** Returns the selections in which to search for test cases, the likeliest first. `firstRow` is the oldest result. */
function planSearches({ journeyIds, run, pageSize }: Selection, firstRow: Row): Selection[] {
  const selection = { journeyIds, run, pageSize };
  const boundaryMs = Date.parse(String(firstRow.createdAt)) - MARGIN_MS;
  if (journeyIds || run !== undefined || Number.isNaN(boundaryMs)) return [selection];
  return [
    { ...selection, timeRange: { since: toInstant(boundaryMs) } },
    { ...selection, timeRange: { until: toInstant(boundaryMs) } },
  ];
}

/**
 * Adds `SCENARIO_COLUMNS` to results. Each test case is read at most once, into an index. `EvaluationResult.testCase`
 * would search the whole history again for each page that has an unknown id.
 */
export async function* addScenarioColumns(
  graph: Graph,
  selection: Selection,
  batches: AsyncIterable<Batch>,
): AsyncGenerator<Batch> {
  const columnsById = new Map<unknown, Row>();
  let searches: Selection[] | undefined;

  async function indexTestCases(search: Selection) {
    try {
      for await (const { rows } of readTestCaseRows(graph, search))
        for (const { id, journeyId, name } of rows) columnsById.set(id, { journeyId, scenario: name });
    } catch (error) {
      if (!(error instanceof ResponseError) || omitNotConfigured(error.errors).length > 0) throw error;
    }
  }

  for await (const { rows, errors } of batches) {
    const taggedRows = rows.filter(({ testCaseId }) => testCaseId !== null);
    if (taggedRows[0]) searches ??= planSearches(selection, taggedRows[0]);
    while (searches?.[0] && taggedRows.some(({ testCaseId }) => !columnsById.has(testCaseId))) {
      await indexTestCases(searches[0]);
      searches.shift();
    }
    yield {
      rows: rows.map((row) => ({
        ...row,
        journeyId: null,
        scenario: null,
        ...columnsById.get(row.testCaseId),
      })),
      errors,
    };
  }
}
