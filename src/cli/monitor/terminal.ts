import { styleText } from 'node:util';
import stringWidth from 'string-width';
import { toPlainLine } from '../printing.ts';
import { dimText, formatBadge, indentText, joinBlocks, toItemLines } from '../report/terminal.ts';
import { truncate } from '../report/text.ts';
import {
  CRITERION_HEADINGS,
  describeDetailsError,
  describeStatus,
  listDetails,
  toCriterionCells,
} from './content.ts';
import type { Criterion, Finding, Report } from './report.ts';

const COLORS = { OK: 'green', ALERT: 'red', NO_DATA: 'yellow' } as const;
const MAX_CELL_LENGTH = 50;

const toFindingLines = (finding: Finding) => [
  indentText(4, `${toPlainLine(finding.message)} ${dimText(finding.kind)}`, styleText('red', '✗')),
  ...toItemLines(listDetails(finding), 6),
];

function toTableLines(criteria: Criterion[]): string[] {
  if (criteria.length === 0) return [];
  const rows = [CRITERION_HEADINGS, ...criteria.map(toCriterionCells)].map((cells) =>
    cells.map((cell) => truncate(cell, MAX_CELL_LENGTH)),
  );
  const widths = CRITERION_HEADINGS.map((_, column) =>
    Math.max(...rows.map((cells) => stringWidth(cells[column] ?? ''))),
  );
  const padCell = (cell: string, column: number) =>
    cell + ' '.repeat((widths[column] ?? 0) - stringWidth(cell));
  return rows.map((cells, row) => {
    const line = `  ${cells.map(padCell).join('  ')}`.trimEnd();
    return row === 0 ? dimText(line) : line;
  });
}

export function toTerminal(report: Report): string {
  const detailsError = describeDetailsError(report);
  return joinBlocks([
    [`${formatBadge(report.status, COLORS[report.status])}  ${describeStatus(report)}`],
    ...report.findings.map(toFindingLines),
    toTableLines(report.criteria),
    detailsError ? [indentText(0, toPlainLine(detailsError))] : [],
  ]);
}
