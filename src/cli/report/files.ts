import { existsSync } from 'node:fs';
import { mkdir, rm, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { parseArgs } from 'node:util';
import { quote } from '../../errors.ts';
import { toText } from '../arguments.ts';
import { CommandError, getErrorCode } from '../command-error.ts';
import { toErrorJunit } from './junit.ts';
import { toErrorMarkdown } from './markdown.ts';

const ERROR_FORMATS = { markdown: toErrorMarkdown, junit: toErrorJunit };

type ReportFormat = keyof typeof ERROR_FORMATS;

const FORMATS = Object.keys(ERROR_FORMATS) as ReportFormat[];

/** The values of `--markdown` and `--junit`. */
export type ReportPaths = Partial<Record<ReportFormat, string>>;

/** Reads the paths from arguments that may be invalid in any other way. */
export function findReportPaths(args: string[]): ReportPaths {
  const options = Object.fromEntries(FORMATS.map((format) => [format, { type: 'string' as const }]));
  const { values } = parseArgs({ args, options, strict: false });
  return Object.fromEntries(
    FORMATS.flatMap((format) => {
      const path = values[format];
      return typeof path === 'string' && !path.startsWith('-') ? [[format, path]] : [];
    }),
  );
}

/** Writes `text` to the path of `format`, if `paths` has one. */
export async function writeReport(
  paths: ReportPaths,
  format: ReportFormat,
  text: () => string,
): Promise<void> {
  const path = toText(`--${format}`, paths[format]);
  if (path === undefined) return;
  const content = text();
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, content);
  } catch (error) {
    throw new CommandError(`Cannot write --${format} to ${quote(path)} (${getErrorCode(error)}).`);
  }
}

async function writeErrorReport(paths: ReportPaths, format: ReportFormat, message: string): Promise<void> {
  const path = paths[format]?.trim() ?? '';
  const stats = existsSync(path) ? await stat(path) : undefined;
  // A device or a pipe, such as /dev/stdout, holds no earlier report.
  if (stats && !stats.isFile() && !stats.isDirectory()) return;
  await writeReport(paths, format, () => ERROR_FORMATS[format](message)).catch(async (error: unknown) => {
    // A read-only file can still be removed, and must not be posted as this run's report.
    if (stats?.isFile()) await Promise.allSettled([rm(path)]);
    throw error;
  });
}

/** Replaces every report with one that gives `message`. Rejects with the first failure, after trying all. */
export async function writeErrorReports(paths: ReportPaths, message: string): Promise<void> {
  const results = await Promise.allSettled(FORMATS.map((format) => writeErrorReport(paths, format, message)));
  for (const result of results) if (result.status === 'rejected') throw result.reason;
}
