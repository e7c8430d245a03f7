import type { Settings } from '../../config.ts';
import { toJsonObject } from '../arguments.ts';
import { withGraph, type GraphOptions } from '../graph/graph.ts';
import { showProgress, toJson } from '../printing.ts';
import { writeReport, type ReportPaths } from '../report/files.ts';
import { resolveTimes, toUnitCount } from '../time.ts';
import { toMarkdown } from './markdown.ts';
import { readReport, toEndTimestamp, type Status } from './report.ts';
import { toTerminal } from './terminal.ts';

export interface MonitorOptions extends GraphOptions, Pick<ReportPaths, 'markdown'> {
  hours: string;
  referenceDays: string;
  end?: string;
  filter?: string;
  json?: boolean;
}

/** The exit code 2 is for any thrown error. */
const EXIT_CODES: Record<Status, number> = { OK: 0, ALERT: 1, NO_DATA: 3 };

/** Reports the production review, and returns the exit code for its status. */
export async function runMonitor(settings: Settings, options: MonitorOptions): Promise<number> {
  const variables = {
    hours: toUnitCount('--hours', options.hours, 'hours'),
    referenceDays: toUnitCount('--reference-days', options.referenceDays, 'days'),
    end: options.end === undefined ? undefined : toEndTimestamp('--end', options.end),
    filter: resolveTimes('--filter', toJsonObject('--filter', options.filter)),
  };
  const report = await withGraph(settings, options, (graph) => {
    showProgress('Reading production results');
    return readReport(graph, variables);
  }).finally(() => showProgress(''));
  await writeReport(options, 'markdown', () => toMarkdown(report));
  console.log(options.json ? toJson(report, 2) : toTerminal(report));
  return EXIT_CODES[report.status];
}
