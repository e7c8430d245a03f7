#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command, CommanderError, Option } from 'commander';
import { getPublicMessage, isExpectedError } from './command-error.ts';
import { loadEnvFile } from './env-file.ts';
import type { ExportOptions } from './export/export.ts';
import type { GateOptions } from './gate/gate.ts';
import type { GraphOptions } from './graph/graph.ts';
import type { MonitorOptions } from './monitor/monitor.ts';
import type { QueryOptions } from './query.ts';
import type { SchemaOptions } from './schema.ts';
import type { SyncOptions } from './sync.ts';
import { inWorker } from './worker.ts';

const { version, description } = createRequire(import.meta.url)('../../package.json') as Record<
  string,
  string
>;

/** A decision command reserves the exit code 1 for a negative decision, so its errors have their own. */
const NO_DECISION_EXIT_CODE = 2;

const program = new Command('evalgraph')
  .description(
    `${description ?? ''}\nSettings come from environment variables, and from .env in the working directory.`,
  )
  .version(version ?? '', '-v, --version')
  .showHelpAfterError()
  .exitOverride()
  .hook('preAction', () => loadEnvFile('.env', process.env));

const decisionCommands: Command[] = [];

/** Returns the requested command if it exits with a decision, even if an option before its name does not parse. */
function findDecisionCommand(): Command | undefined {
  const commandNames = program.commands.map((command) => command.name());
  const requestedName = process.argv.slice(2).find((argument) => commandNames.includes(argument));
  return decisionCommands.find((command) => command.name() === requestedName);
}

const getErrorExitCode = () => (findDecisionCommand() ? NO_DECISION_EXIT_CODE : 1);

/** The paths are read from the raw arguments, since those may not parse. */
async function replaceReports(message: string): Promise<void> {
  const { findReportPaths, writeErrorReports } = await import('./report/files.ts');
  await writeErrorReports(findReportPaths(process.argv.slice(2)), message);
}

const appendValue = (value: string, previousValues: string[] = []) => [...previousValues, value];

/** Adds a command that queries the graph: in this process, at --url, or over the demo's vendors. */
const addGraphCommand = (name: string) =>
  program
    .command(name)
    .addOption(
      new Option('--url <address>', 'query a running gateway, with the token in EVALGRAPH_TOKEN').conflicts(
        'demo',
      ),
    )
    .option('--demo', 'use simulated vendors; needs no key');

/**
 * Adds a graph command that exits with a decision. CI posts its `--markdown` and `--junit` files whatever happens,
 * so they are replaced before it starts, in case it is killed, and again after any error.
 */
function addDecisionCommand(name: string): Command {
  const command = addGraphCommand(name).hook('preAction', () =>
    replaceReports(`evalgraph ${name} was stopped before it finished.`),
  );
  decisionCommands.push(command);
  return command;
}

// Each command loads only what it runs.
program
  .command('serve')
  .description('serve the graph, GraphiQL and the page, using your vendor keys')
  .action(() => inWorker(import.meta.url, async () => (await import('./serve.ts')).serve(process.env)));

program
  .command('demo')
  .description('serve the same over simulated vendors; needs no key')
  .action(() => inWorker(import.meta.url, async () => (await import('./demo.ts')).serveDemo(process.env)));

addDecisionCommand('gate')
  .description('review a release, and exit with the decision')
  .option('--journey <id>', 'a journey that must have been run; repeatable (default: all)', appendValue)
  .option('--run <identifier>', "the release's identifier, or a run's id (default: the newest)")
  .option('--baseline <identifier>', 'the release to compare with (default: the last good one)')
  .option('--wait <duration>', 'wait this long for the run and for Patronus, such as 20m')
  .option('--allow <kind>', 'a kind of finding that does not block; repeatable', appendValue)
  .option('--min <[metric=]rate>', 'the lowest pass rate to accept; repeatable', appendValue)
  .option('--margin <rate>', 'the largest fall in the pass rate that the data may leave open')
  .option('--markdown <file>', 'write a pull request comment')
  .option('--junit <file>', 'write a JUnit report')
  .option('--page-url <address>', "link to the review in this gateway's page (default: --url)")
  .option('--json', 'print the review as JSON')
  .addHelpText(
    'after',
    `
Exits 0 for PASS, 1 for HOLD, 2 with no answer and 3 for PENDING.
--allow, --min and --margin add to the policy in evalgraph.yaml or POLICY_FILE.

Examples:
  evalgraph gate --demo
  evalgraph gate --journey refund --run v1.4.0 --baseline v1.3.0 --wait 20m
  evalgraph gate --min 90% --min 'patronus:no-pii=99%' --markdown review.md`,
  )
  .action(async (options: GateOptions) => {
    process.exitCode = await (await import('./gate/gate.ts')).runGate(process.env, options);
  });

addDecisionCommand('monitor')
  .description('review production traffic, and exit with the status')
  .option('--hours <count>', 'how many hours to review', '24')
  .option('--reference-days <count>', 'how many days before those hours to compare with', '14')
  .option('--end <time>', 'when those hours end, such as 2027-01-07 or 2d (default: now)')
  .option('--filter <json>', 'an EvaluationFilter, to review only some results')
  .option('--markdown <file>', 'write a report for an issue or a comment')
  .option('--json', 'print the review as JSON')
  .addHelpText(
    'after',
    `
Exits 0 for OK, 1 for ALERT, 2 with no answer and 3 for NO_DATA.

Examples:
  evalgraph monitor --demo
  evalgraph monitor --hours 6 --filter '{"app": "support-bot"}' --markdown production.md`,
  )
  .action(async (options: MonitorOptions) => {
    process.exitCode = await (await import('./monitor/monitor.ts')).runMonitor(process.env, options);
  });

addGraphCommand('query')
  .description('run a GraphQL document, and print the answer as JSON')
  .argument('[file]', 'the document (default: standard input)')
  .option('--variables <json>', "the document's variables")
  .option('--operation <name>', 'the operation to run, if the document has several')
  .addHelpText(
    'after',
    `
Exits 1 if the answer has errors.

Examples:
  echo '{ journeys { id name } }' | evalgraph query --demo
  evalgraph query report.graphql --variables '{"journey": "refund"}'`,
  )
  .action(async (file: string | undefined, options: QueryOptions) => {
    if (!(await (await import('./query.ts')).runQuery(process.env, file, options))) process.exitCode = 1;
  });

addGraphCommand('export')
  .description('write every Patronus result or Confident test case as CSV or JSON Lines')
  .argument('<table>', 'results or test-cases')
  .option('--filter <json>', 'an EvaluationFilter for results, a TestCaseFilter for test cases')
  .option('--journey <id>', "only this journey's rows; repeatable", appendValue)
  .option('--run <identifier>', 'only the rows of runs with this identifier or id')
  .option('--since <time>', 'only rows from this date, time or age, such as 2027-01-07 or 7d')
  .option('--until <time>', 'only rows up to this date, time or age, inclusive')
  .option('--basic', 'omit the columns that take further vendor calls')
  .option('--format <format>', 'csv or jsonl', 'csv')
  .option('--page-size <count>', 'how many to ask for at once, if a limit is passed')
  .addHelpText(
    'after',
    `
CSV is for spreadsheets: an apostrophe keeps long ids and formulas as text.
JSON Lines has every value unchanged.

Examples:
  evalgraph export test-cases --demo --journey refund --run v1.4.0 > refund.csv
  evalgraph export results --filter '{"pass": false}' --format jsonl
  evalgraph export results --since 7d --filter '{"textContains": "restocking fee"}'`,
  )
  .action(async (table: string, options: ExportOptions) =>
    (await import('./export/export.ts')).exportRows(process.env, table, options),
  );

addGraphCommand('mcp')
  .description('serve read-only MCP tools to a coding agent, on standard input and output')
  .addHelpText('after', '\nExample:\n  claude mcp add evalgraph -- evalgraph mcp --demo')
  .action(async (options: GraphOptions) =>
    (await import('./mcp/mcp.ts')).serveMcp(process.env, options, version ?? ''),
  );

program
  .command('sync')
  .description('fill DATA_DIR with Patronus results and finished runs, so that other commands start warm')
  .option('--since <time>', 'how far back to read, such as 2027-01-07 or 365d', '90d')
  .option('--full', 'read stored results again too, to drop those deleted since')
  .addHelpText('after', '\nExample:\n  DATA_DIR=.evalgraph evalgraph sync --since 30d')
  .action(async (options: SyncOptions) => (await import('./sync.ts')).runSync(process.env, options));

program
  .command('check')
  .description('try each vendor endpoint with your keys, and count the linked test cases')
  .argument('[journeyId]', 'the journey to check (default: the newest that has test cases)')
  .action(async (journeyId?: string) => {
    if (!(await (await import('./check.ts')).check(process.env, journeyId))) process.exitCode = 1;
  });

program
  .command('schema')
  .description('print the subgraph schema; needs no key')
  .option('--client', 'print it without federation, for code generators')
  .addOption(new Option('--policy', 'print the JSON Schema of evalgraph.yaml').conflicts('client'))
  .action(async (options: SchemaOptions) => (await import('./schema.ts')).printSchema(process.env, options));

// A reader such as `head` may close the pipe early, which is not an error and must not change the exit code.
process.stdout.on('error', ({ code }: NodeJS.ErrnoException) => {
  if (code === 'EPIPE') return;
  console.error(`Cannot write to standard output (${String(code)}).`);
  process.exit(getErrorExitCode());
});

async function reportError(error: unknown): Promise<void> {
  const { printError, toJson } = await import('./printing.ts');
  const isUsageError = error instanceof CommanderError;
  if (isExpectedError(error)) printError(error.message);
  // Commander has already printed its own errors.
  else if (!isUsageError) console.error(error);
  const decisionCommand = findDecisionCommand();
  if (!decisionCommand) return;

  const message = isUsageError ? error.message : getPublicMessage(error);
  if (decisionCommand.opts().json) console.log(toJson({ decision: null, error: message }, 2));
  await Promise.allSettled([replaceReports(message)]);
}

try {
  await program.parseAsync();
} catch (error) {
  // With `exitOverride`, --help throws too.
  if (!(error instanceof CommanderError && error.exitCode === 0)) {
    await reportError(error);
    // An immediate exit would lose output that is still buffered for a pipe.
    process.stdout.write('', () => process.exit(getErrorExitCode()));
  }
}
