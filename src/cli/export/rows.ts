import type { GraphQLFormattedError } from 'graphql';
import pRetry, { type Options as RetryOptions } from 'p-retry';
import { createContentMatcher, type ContentFilter } from '../../content-filter.ts';
import { quote } from '../../errors.ts';
import { DAY_MS } from '../../instant.ts';
import { CommandError } from '../command-error.ts';
import {
  GatewayUnavailableError,
  isTransientError,
  isTransientGraphError,
  ResponseError,
} from '../graph/errors.ts';
import type { Graph } from '../graph/graph.ts';
import { printError } from '../printing.ts';
import { RESULT_COLUMNS, toSelectionSet, TEST_CASE_COLUMNS, type Columns } from './columns.ts';
import { addTimeRange, toWindow, type TimeRange } from './time-range.ts';

export type Row = Record<string, unknown>;

export interface Batch {
  rows: Row[];
  /** Each is about one cell that could not be read, and is null in its row. */
  errors: readonly GraphQLFormattedError[];
}

export interface Selection {
  filter?: Record<string, unknown>;
  journeyIds?: string[];
  run?: string;
  timeRange?: TimeRange;
  pageSize?: number;
}

interface Page<Node> {
  nodes: Node[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

/** The data of either of the paged queries. */
interface PageData<Node> {
  evaluationResults?: Page<Node> | null;
  journey?: { set: { testCases: Page<Node> | null } | null } | null;
}

/** Patronus returns 1,000 rows a call, of which a few overlap the previous page. */
const RESULTS_PER_PAGE = 990;
const TEST_CASES_PER_PAGE = 5_000;
/** Fewer, since each brings all of its results. */
const JUDGED_TEST_CASES_PER_PAGE = 250;

/** About how many results a scan reads for the cost of one test case's lookup, in calls and bytes. */
const RESULTS_PER_LOOKUP = 125;

const PAGE_INFO = 'pageInfo { hasNextPage endCursor }';

const createResultsQuery = (
  columns: Columns,
) => `query ExportResults($filter: EvaluationFilter, $first: Int, $after: String) {
  evaluationResults(filter: $filter, orderBy: CREATED_AT_ASC, first: $first, after: $after) {
    nodes { ${toSelectionSet(columns)} } ${PAGE_INFO}
  }
}`;

const JOURNEYS = 'query ExportJourneys { journeys { id } }';

const TEST_CASE_IDS = `query ExportTestCaseIds($journeyId: ID!, $first: Int, $after: String) {
  journey(id: $journeyId) { set: results { testCases(first: $first, after: $after) { nodes { id } ${PAGE_INFO} } } }
}`;

const NEWEST_RESULT = `query ExportNewestResult($filter: EvaluationFilter) {
  evaluationResults(filter: $filter, orderBy: CREATED_AT_DESC, first: 1) { nodes { createdAt } }
}`;

const NAMED_RUNS = `query ExportRuns($journeyId: ID!, $name: String!) {
  journey(id: $journeyId) { testRunsNamed(name: $name) { testRunId } }
}`;

/** `$filter` selects either the test cases or their results, so its type and position vary. */
function createTestCasesQuery(rowType: 'testCases' | 'results', isOneRun: boolean) {
  const [filterType, filter, fields] =
    rowType === 'testCases'
      ? ['TestCaseFilter', 'filter: $filter', toSelectionSet(TEST_CASE_COLUMNS)]
      : ['EvaluationFilter', '', `evaluations(filter: $filter) { ${toSelectionSet(RESULT_COLUMNS)} }`];
  const [runVariable, set] = isOneRun
    ? ['$testRunId: ID', 'testRun(id: $testRunId)']
    : ['$window: ResultWindow', 'results(window: $window)'];
  return `query ExportTestCases($journeyId: ID! ${runVariable} $filter: ${filterType}, $first: Int, $after: String) {
    journey(id: $journeyId) {
      set: ${set} { testCases(first: $first, after: $after ${filter}) { nodes { ${fields} } ${PAGE_INFO} } }
    }
  }`;
}

/** A cell's path ends in its row's index and its field. Any other error may have dropped entire rows. */
const isCellError = ({ path = [] }: GraphQLFormattedError) =>
  typeof path.at(-2) === 'number' && path.at(-1) !== 'evaluations';

/** A long export meets rate limits and short outages, so each request is retried for two minutes. */
export const RETRY_OPTIONS: RetryOptions = {
  retries: 8,
  maxTimeout: 30_000,
  shouldRetry({ error, attemptNumber }) {
    if (error instanceof GatewayUnavailableError && error.wasNeverReached) return false;
    if (!isTransientError(error)) return false;
    if (attemptNumber === 1) printError(`Waiting. ${error.message}`);
    return true;
  },
};

const readWithRetries = <Data>(graph: Graph, query: string, variables?: Record<string, unknown>) =>
  pRetry(() => graph.read<Data>({ query, variables }), RETRY_OPTIONS);

async function readPage<Node>(graph: Graph, query: string, variables: Record<string, unknown>) {
  const { data, errors = [] } = await graph.query<PageData<Node>>({ query, variables });
  const page = data?.evaluationResults ?? data?.journey?.set?.testCases;
  const pageErrors = errors.filter((error) => !isCellError(error) || isTransientGraphError(error));
  if (!page || pageErrors.length > 0) throw new ResponseError(pageErrors.length > 0 ? pageErrors : errors);
  return { ...page, errors };
}

async function* readPages<Node>(graph: Graph, query: string, variables: Record<string, unknown>) {
  const pageVariables = { ...variables };
  for (;;) {
    const { nodes, errors, pageInfo } = await pRetry(
      () => readPage<Node>(graph, query, pageVariables),
      RETRY_OPTIONS,
    );
    yield { nodes, errors };
    if (!pageInfo.hasNextPage) return;
    pageVariables.after = pageInfo.endCursor;
  }
}

/** Each journey, or each of its runs with the identifier or id `run`: shards and retries share one. */
async function* listTestCaseSets(graph: Graph, { journeyIds, run }: Selection) {
  const ids =
    journeyIds ??
    (await readWithRetries<{ journeys: { id: string }[] }>(graph, JOURNEYS)).journeys.map(({ id }) => id);
  let isRunFound = false;
  for (const journeyId of new Set(ids)) {
    if (run === undefined) {
      yield { journeyId };
      continue;
    }
    const { journey } = await readWithRetries<{ journey: { testRunsNamed: { testRunId: string }[] } }>(
      graph,
      NAMED_RUNS,
      { journeyId, name: run },
    );
    for (const { testRunId } of journey.testRunsNamed) {
      isRunFound = true;
      yield { journeyId, testRunId };
    }
  }
  if (run !== undefined && !isRunFound)
    throw new CommandError(
      `No test run${journeyIds ? ' of that journey' : ''} has the identifier or id ${quote(run)}.`,
    );
}

async function* readTestCasePages<Node>(
  graph: Graph,
  rowType: 'testCases' | 'results',
  selection: Selection,
) {
  const { filter, run, timeRange, pageSize } = selection;
  if (timeRange && run !== undefined)
    throw new CommandError('--since and --until cannot be combined with --run for test cases.');
  const window = timeRange && toWindow(timeRange);
  const query = createTestCasesQuery(rowType, run !== undefined);
  const first = pageSize ?? (rowType === 'testCases' ? TEST_CASES_PER_PAGE : JUDGED_TEST_CASES_PER_PAGE);
  for await (const set of listTestCaseSets(graph, selection))
    yield* readPages<Node>(graph, query, { ...set, window, filter, first });
}

export async function* readTestCaseRows(graph: Graph, selection: Selection): AsyncGenerator<Batch> {
  for await (const { nodes, errors } of readTestCasePages<Row>(graph, 'testCases', selection))
    yield { rows: nodes, errors };
}

/** The account's results or, for a journey or a run, those linked to its test cases. */
export async function* readResultRows(
  graph: Graph,
  { timeRange, ...selection }: Selection,
): AsyncGenerator<Batch> {
  const filter = addTimeRange(selection.filter, timeRange);
  if (!selection.journeyIds && !selection.run)
    return yield* readAccountResults(graph, filter, selection.pageSize);

  const exportedIds = new Set<unknown>();
  if (!selection.run && (yield* scanJourneyResults(graph, { ...selection, filter }, exportedIds))) return;
  const pages = readTestCasePages<{ evaluations: Row[] }>(graph, 'results', { ...selection, filter });
  for await (const { nodes, errors } of pages)
    yield {
      rows: nodes.flatMap(({ evaluations }) => evaluations).filter(({ id }) => !exportedIds.has(id)),
      errors,
    };
}

/**
 * A page of a long history has test cases from all its runs, and costs a lookup for each. So this selects the
 * journeys' results from the account's, for as long as that seems cheaper. Returns whether it exported all of them.
 */
async function* scanJourneyResults(
  graph: Graph,
  { journeyIds = [], filter, pageSize }: Selection,
  exportedIds: Set<unknown>,
): AsyncGenerator<Batch, boolean> {
  const testCaseIds = new Set<unknown>();
  for (const journeyId of journeyIds) {
    for await (const { nodes } of readPages<Row>(graph, TEST_CASE_IDS, {
      journeyId,
      first: pageSize ?? TEST_CASES_PER_PAGE,
    }))
      for (const { id } of nodes) testCaseIds.add(id);
  }
  if (testCaseIds.size <= JUDGED_TEST_CASES_PER_PAGE) return false;

  const getTime = (row?: Row) => Date.parse(String(row?.createdAt));
  const newest = await readWithRetries<PageData<Row>>(graph, NEWEST_RESULT, {
    filter: splitContentFilter(filter)[1],
  });
  const endMs = getTime(newest.evaluationResults?.nodes[0]);
  let [startMs, scannedCount] = [NaN, 0];
  for await (const { rows, errors, nodes } of readAccountResults(graph, filter, pageSize, ['isLinked'])) {
    const isSelected = (row?: Row) => row?.isLinked === true && testCaseIds.has(row.testCaseId);
    const selected = rows.flatMap(({ isLinked, ...row }) => (isSelected({ isLinked, ...row }) ? [row] : []));
    for (const { id } of selected) exportedIds.add(id);
    yield {
      rows: selected,
      errors: errors.filter(({ path = [] }) => isSelected(nodes[Number(path.at(-2))])),
    };

    // Runs come in bursts, so the account's size is extrapolated only from a day or more.
    startMs ||= getTime(nodes[0]);
    const scannedMs = getTime(nodes.at(-1)) - startMs;
    const expectedCount =
      (scannedCount += nodes.length) * (scannedMs >= DAY_MS ? (endMs - startMs) / scannedMs : 1);
    if (expectedCount > testCaseIds.size * RESULTS_PER_LOOKUP) return false;
  }
  return true;
}

/** Yields each page's matching `rows`, and all its `nodes`, to which the paths of its `errors` refer. */
async function* readAccountResults(
  graph: Graph,
  filter: Selection['filter'],
  pageSize = RESULTS_PER_PAGE,
  extraColumns: Columns = [],
) {
  // The graph limits how many results one request may skip, so sparse matches are selected here, from full pages.
  const [contentFilter, graphFilter] = splitContentFilter(filter);
  const matchesContent = createContentMatcher(contentFilter);
  const query = createResultsQuery([
    ...RESULT_COLUMNS,
    ...extraColumns,
    ...(contentFilter.model ? ['model'] : []),
  ]);
  for await (const { nodes, errors } of readPages<Row>(graph, query, {
    filter: graphFilter,
    first: pageSize,
  })) {
    const rows = nodes.flatMap(({ model, ...row }) =>
      matchesContent(model, [row.evaluatedModelInput, row.evaluatedModelOutput, row.explanation])
        ? [row]
        : [],
    );
    yield { rows, errors, nodes };
  }
}

/** Separates `model` and `textContains` from `filter`. An invalid value stays in it, for the graph to reject. */
function splitContentFilter(filter: Record<string, unknown> = {}): [ContentFilter, Record<string, unknown>] {
  const { content = [], other = [] } = Object.groupBy(Object.entries(filter), ([key, value]) =>
    ['model', 'textContains'].includes(key) && typeof value === 'string' && value.trim()
      ? 'content'
      : 'other',
  );
  return [Object.fromEntries(content), Object.fromEntries(other)];
}
