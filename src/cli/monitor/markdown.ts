import {
  escapeMarkdown,
  fitSections,
  formatItems,
  formatTableHead,
  formatTableRow,
  MAX_COMMENT_BYTES,
} from '../report/markdown.ts';
import {
  CRITERION_HEADINGS,
  describeDetailsError,
  describeStatus,
  listDetails,
  toCriterionCells,
} from './content.ts';
import type { Report } from './report.ts';

const ICONS = { OK: '✅', ALERT: '🚨', NO_DATA: '➖' };

/** An issue or a comment: the status, each finding with its details, and a table of the criteria. */
export function toMarkdown(report: Report): string {
  const detailsError = describeDetailsError(report);
  const header = `## ${ICONS[report.status]} ${report.status}: ${describeStatus(report)}\n\n${detailsError ? `${escapeMarkdown(detailsError)}\n\n` : ''}`;
  const findings = report.findings.map((finding) => [
    `- ❌ ${escapeMarkdown(finding.message)} \`${finding.kind}\`\n`,
    formatItems(listDetails(finding), '  '),
  ]);
  const rows = report.criteria.map((criterion) =>
    formatTableRow(toCriterionCells(criterion).map(escapeMarkdown)),
  );
  const table = rows.length > 0 ? [`\n${formatTableHead(CRITERION_HEADINGS)}`, ...rows] : [];
  const { sections, isComplete } = fitSections(
    [...findings, table],
    MAX_COMMENT_BYTES - Buffer.byteLength(header),
  );
  return [
    header,
    ...sections.flat(),
    isComplete
      ? ''
      : '\n_Shortened to fit in a comment. `evalgraph monitor --json` gives the whole review._\n',
  ].join('');
}
