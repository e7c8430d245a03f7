import { pipeline } from 'node:stream/promises';
import type { Settings } from '../../config.ts';
import { pluralize } from '../../format.ts';
import { createOptionError, toCount, toJsonObject, toList, toText } from '../arguments.ts';
import { CommandError, getErrorCode } from '../command-error.ts';
import { describeErrors } from '../graph/errors.ts';
import { withGraph, type Graph, type GraphOptions } from '../graph/graph.ts';
import { printError, showProgress } from '../printing.ts';
import { resolveTimes } from '../time.ts';
import { RESULT_COLUMNS, TEST_CASE_COLUMNS } from './columns.ts';
import { FORMATS, MAX_CELL_LENGTH } from './formats.ts';
import { readResultRows, readTestCaseRows, type Batch, type Selection } from './rows.ts';
import { addScenarioColumns, SCENARIO_COLUMNS } from './scenario-columns.ts';
import { toTimeRange } from './time-range.ts';
import { readRowsWithVerdicts, VERDICT_COLUMNS } from './verdict-columns.ts';

export interface ExportOptions extends GraphOptions {
  filter?: string;
  journey?: string[];
  run?: string;
  since?: string;
  until?: string;
  basic?: boolean;
  format: string;
  pageSize?: string;
}

const TABLES = {
  results: {
    basicColumns: RESULT_COLUMNS,
    read: readResultRows,
    joinedColumns: SCENARIO_COLUMNS,
    readJoined: (graph: Graph, selection: Selection) =>
      addScenarioColumns(graph, selection, readResultRows(graph, selection)),
  },
  'test-cases': {
    basicColumns: TEST_CASE_COLUMNS,
    read: readTestCaseRows,
    joinedColumns: VERDICT_COLUMNS,
    readJoined: readRowsWithVerdicts,
  },
};

function selectChoice<Choice>(option: string, input: string, choices: Record<string, Choice>): Choice {
  const normalizeName = (name: string) => name.toLowerCase().replace(/[\s_-]/g, '');
  const choice = Object.entries(choices).find(([name]) => normalizeName(name) === normalizeName(input));
  if (!choice) throw createOptionError(option, Object.keys(choices).join(' or '), input);
  return choice[1];
}

/** Writes a page at a time, and reads the next only as fast as standard output takes them. */
export async function exportRows(settings: Settings, table: string, options: ExportOptions): Promise<void> {
  const { basicColumns, read, joinedColumns, readJoined } = selectChoice('The table', table, TABLES);
  const columns = options.basic ? basicColumns : [...basicColumns, ...joinedColumns];
  const format = selectChoice('--format', options.format, FORMATS);
  const selection: Selection = {
    filter: resolveTimes('--filter', toJsonObject('--filter', options.filter)),
    timeRange: toTimeRange(options),
    journeyIds: toList('--journey', options.journey),
    run: toText('--run', options.run),
    pageSize: options.pageSize === undefined ? undefined : toCount('--page-size', options.pageSize),
  };
  // A journey's upstream response serves each of its pages, but a search of the account would only fill the cache.
  const isReadOnce = read === readResultRows && !selection.journeyIds && !selection.run;
  let rowCount = 0;
  let failedCellCount = 0;
  let truncatedCellCount = 0;
  let firstErrors: Batch['errors'] = [];

  const readRows = options.basic ? read : readJoined;

  async function* toChunks(batches: AsyncIterable<Batch>) {
    for await (const { rows, errors } of batches) {
      if (rows.length > 0) {
        const { text, truncatedCount } = format(rows, columns, rowCount === 0);
        truncatedCellCount += truncatedCount;
        yield text;
      }
      rowCount += rows.length;
      if (failedCellCount === 0) firstErrors = errors;
      failedCellCount += errors.length;
      // Where the rows themselves go to the terminal, they are the progress.
      if (!process.stdout.isTTY) showProgress(`${pluralize(rowCount, 'row')} so far`);
    }
    if (rowCount === 0) yield format([], columns, true).text;
  }

  try {
    await withGraph(isReadOnce ? { ...settings, CACHE_TTL_SECONDS: '0' } : settings, options, (graph) =>
      pipeline(toChunks(readRows(graph, selection)), process.stdout, { end: false }),
    );
  } catch (error) {
    if (getErrorCode(error) === 'EPIPE') return;
    if (rowCount === 0 || !(error instanceof CommandError)) throw error;
    throw new CommandError(
      `The export is incomplete: it stopped after ${pluralize(rowCount, 'row')}.\n${error.message}`,
    );
  } finally {
    showProgress('');
  }

  if (process.stderr.isTTY) console.error(`Exported ${pluralize(rowCount, 'row')}.`);
  if (truncatedCellCount > 0) {
    printError(
      `Truncated ${pluralize(truncatedCellCount, 'cell')} to a spreadsheet's limit of ${pluralize(MAX_CELL_LENGTH, 'character')}. JSON Lines (--format jsonl) has every value in full.`,
    );
  }
  if (failedCellCount > 0) {
    throw new CommandError(
      `Every row was exported, with ${pluralize(failedCellCount, 'unreadable cell')} left empty.\n${describeErrors(firstErrors)}`,
    );
  }
}
