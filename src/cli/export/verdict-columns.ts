import type { GraphQLFormattedError } from 'graphql';
import pRetry from 'p-retry';
import { getPatronusVerdict } from '../../analytics/agreement.ts';
import { quote } from '../../errors.ts';
import { isTransientGraphError, omitNotConfigured, ResponseError } from '../graph/errors.ts';
import type { Graph } from '../graph/graph.ts';
import {
  getCriterionName,
  listVerdictFailures,
  selectVerdicts,
  type Evaluation,
  type Verdicts,
} from '../review/failures.ts';
import { getReleaseLabel, type ReleaseName } from '../review/review.ts';
import { readTestCaseRows, RETRY_OPTIONS, type Batch, type Row, type Selection } from './rows.ts';

export const VERDICT_COLUMNS = [
  'release',
  'releaseCreatedAt',
  'scores',
  'reasons',
  'patronusPass',
  'patronusScores',
  'patronusReasons',
];

const TEST_CASES_PER_PAGE = 1_000;
const MAX_CONCURRENT_RUNS = 4;

/** Only a run counts expectations, so only it can decide these conditions of a filter. */
const VERDICT_CONDITIONS = ['outcome', 'hasFailure'];

const RUN_VERDICTS = `query ExportVerdicts($journeyId: ID!, $testRunId: ID, $filter: TestCaseFilter, $first: Int, $after: String) {
  journey(id: $journeyId) {
    testRun(id: $testRunId) {
      release { identifier createdAt testRuns { testRunId } }
      testCases(filter: $filter, first: $first, after: $after) {
        nodes { id outcome success ${selectVerdicts()} }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
}`;

interface RunPage {
  release: (ReleaseName & { createdAt: string | null }) | null;
  testCases: {
    nodes: (Verdicts & { id: string; outcome: string; success: boolean | null })[];
    pageInfo: { hasNextPage: boolean; endCursor: string | null };
  };
}

async function readRunPage(graph: Graph, variables: Record<string, unknown>) {
  const response = await graph.query<{ journey: { testRun: Partial<RunPage> | null } | null }>({
    query: RUN_VERDICTS,
    variables,
  });
  const errors = omitNotConfigured(response.errors);
  const { release = null, testCases } = response.data?.journey?.testRun ?? {};
  const transientErrors = errors.filter(isTransientGraphError);
  if (transientErrors.length > 0) throw new ResponseError(transientErrors);
  if (!testCases) throw new ResponseError(errors);
  return { release, ...testCases, errors };
}

/** A criterion may judge several turns of a conversation. */
function computeMeanScores(evaluations: Evaluation[]) {
  const scored = evaluations.filter(({ scoreRaw }) => scoreRaw !== null);
  return Object.fromEntries(
    [...Map.groupBy(scored, getCriterionName)].map(([name, results]) => [
      name,
      results.reduce((sum, { scoreRaw }) => sum + (scoreRaw ?? 0), 0) / results.length,
    ]),
  );
}

function toVerdictColumns(release: RunPage['release'], verdicts: Verdicts): Row {
  const { conversation, evaluations } = verdicts;
  const failures = listVerdictFailures(verdicts);
  const joinReasons = (vendor: string) =>
    failures
      .filter((failure) => failure.vendor === vendor)
      .map(({ name, reason }) => (reason ? `${name}: ${reason}` : name))
      .join('\n') || null;
  return {
    release: release && getReleaseLabel(release),
    releaseCreatedAt: release?.createdAt ?? null,
    scores: conversation && Object.fromEntries(conversation.metrics.map(({ name, score }) => [name, score])),
    reasons: joinReasons('CONFIDENT'),
    patronusPass: evaluations && getPatronusVerdict(evaluations),
    patronusScores: evaluations && computeMeanScores(evaluations),
    patronusReasons: joinReasons('PATRONUS'),
  };
}

/** `rows` are test cases of one journey in one run. */
async function completeRun(graph: Graph, { filter, pageSize }: Selection, rows: Row[]): Promise<Batch> {
  const { journeyId, testRunId } = rows[0] ?? {};
  const variables: Row = { journeyId, testRunId, filter, first: pageSize ?? TEST_CASES_PER_PAGE };
  const columnsById = new Map<unknown, Row>();
  const errors: GraphQLFormattedError[] = [];
  for (let hasNextPage = true; hasNextPage;) {
    const page = await pRetry(() => readRunPage(graph, variables), RETRY_OPTIONS);
    for (const { id, outcome, success, ...verdicts } of page.nodes)
      columnsById.set(id, { outcome, success, ...toVerdictColumns(page.release, verdicts) });
    errors.push(...page.errors);
    variables.after = page.pageInfo.endCursor;
    hasNextPage = page.pageInfo.hasNextPage;
  }
  const hasVerdictCondition = VERDICT_CONDITIONS.some((name) => name in (filter ?? {}));
  const matchingRows = hasVerdictCondition ? rows.filter(({ id }) => columnsById.has(id)) : rows;
  for (const { id } of matchingRows.filter((row) => !columnsById.has(row.id)))
    errors.push({ message: `Test case ${quote(String(id))} changed during the export.` });
  return { rows: matchingRows.map((row) => ({ ...row, ...columnsById.get(row.id) })), errors };
}

/**
 * Reads test cases with `VERDICT_COLUMNS`. Both vendors are read by run, and a page has test cases of any run. So each
 * journey's rows are buffered and regrouped, and each run is read once.
 */
export async function* readRowsWithVerdicts(graph: Graph, selection: Selection): AsyncGenerator<Batch> {
  async function* completeJourney(rows: Row[]) {
    const runs = [...Map.groupBy(rows, ({ testRunId }) => testRunId).values()];
    for (let index = 0; index < runs.length; index += MAX_CONCURRENT_RUNS) {
      const group = runs.slice(index, index + MAX_CONCURRENT_RUNS);
      yield* await Promise.all(group.map((runRows) => completeRun(graph, selection, runRows)));
    }
  }

  const filter = Object.fromEntries(
    Object.entries(selection.filter ?? {}).filter(([name]) => !VERDICT_CONDITIONS.includes(name)),
  );
  let journeyRows: Row[] = [];
  for await (const { rows, errors } of readTestCaseRows(graph, { ...selection, filter })) {
    if (rows[0] && rows[0].journeyId !== journeyRows[0]?.journeyId) {
      yield* completeJourney(journeyRows);
      journeyRows = [];
    }
    journeyRows.push(...rows);
    yield { rows: [], errors };
  }
  yield* completeJourney(journeyRows);
}
