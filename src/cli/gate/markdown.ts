import { pluralize } from '../../format.ts';
import {
  escapeMarkdown,
  fitSections,
  formatCollapsedCode,
  formatItems,
  formatLink,
  formatList,
  formatTableHead,
  formatTableRow,
  MAX_COMMENT_BYTES,
} from '../report/markdown.ts';
import type { JourneyReport } from '../review/details.ts';
import { groupByCause, type Cause, type Finding } from '../review/review.ts';
import {
  ALL_JOURNEYS,
  COUNT_FORMATTERS,
  describeDecision,
  describeMainCause,
  describeReleases,
  describeSkippedRuns,
  getDecisionLabel,
  getJourneyName,
  listDetails,
  listCounts,
  listPassingChanges,
  listSymptoms,
  listTotals,
  MAX_CAUSES,
  POLICY_SUGGESTION_TITLE,
} from './content.ts';
import type { GateReport } from './page-link.ts';

const ICONS = { PASS: '✅', HOLD: '🛑', PENDING: '⏳', 'NOT RUN': '➖' };

const TABLE_HEAD = formatTableHead(['Journey', 'Decision', 'Release', ...Object.keys(COUNT_FORMATTERS)]);

const formatJourneyLink = (journey: JourneyReport) => formatLink(getJourneyName(journey), journey.url);

function formatJourneyRow(journey: JourneyReport): string {
  const decision = getDecisionLabel(journey);
  return formatTableRow([
    formatJourneyLink(journey),
    `${ICONS[decision]}&nbsp;${decision}`,
    escapeMarkdown(describeReleases(journey)),
    ...listCounts(journey).map(([, values]) => escapeMarkdown(values)),
  ]);
}

const formatFinding = ({ blocking, message, kind }: Finding) =>
  `- ${blocking ? '❌' : 'ℹ️'} ${escapeMarkdown(message)} \`${kind}\`\n`;

const formatSymptoms = (cause: Cause) => formatItems(listSymptoms(cause), '  ');

/** Returns the line of the worst finding, and then the rest of the list. */
function formatFindings(findings: Finding[]): [string, string] {
  const causes = groupByCause(findings);
  const [first = '', ...rest] = causes
    .slice(0, MAX_CAUSES)
    .flatMap((cause) => [formatFinding(cause.finding), formatSymptoms(cause)]);
  const omittedCount = causes.length - MAX_CAUSES;
  return [
    first,
    rest.join('') + (omittedCount > 0 ? `- And ${pluralize(omittedCount, 'more finding')}.\n` : ''),
  ];
}

/** Returns a journey's section in parts, by descending importance. Any prefix of them is valid Markdown. */
function toSectionParts(journey: JourneyReport): string[] {
  const { findings, diagram } = journey;
  if (journey.decision === null || findings.length === 0) return [];
  const [worstFinding, otherFindings] = formatFindings(findings);
  const skippedRuns = describeSkippedRuns(journey);
  return [
    `\n### ${ICONS[getDecisionLabel(journey)]} ${formatJourneyLink(journey)}\n\n${worstFinding}`,
    otherFindings + (skippedRuns ? `- ℹ️ ${escapeMarkdown(skippedRuns)}\n` : ''),
    listDetails(journey).map(formatList).join(''),
    diagram ? formatCollapsedCode('Map', 'mermaid', diagram) : '',
  ];
}

function formatHeader(report: GateReport): string {
  const mainCause = describeMainCause(report);
  const totals = listTotals(report).map((count) => escapeMarkdown(count.join(' ')));
  return [
    `## ${ICONS[report.decision]} ${report.decision}: ${describeDecision(report)}\n\n`,
    mainCause ? `> ${escapeMarkdown(mainCause)}\n\n` : '',
    report.pageUrl ? `${formatLink('Open the review', report.pageUrl)}\n\n` : '',
    report.findings.length > 0 ? `${formatFindings(report.findings).join('')}\n` : '',
    totals.length > 0 ? `**${ALL_JOURNEYS}:** ${totals.join(' · ')}\n\n` : '',
    report.detailsError
      ? `Some details could not be read. The decision stands. ${escapeMarkdown(report.detailsError)}\n\n`
      : '',
    report.journeys.length > 0 ? TABLE_HEAD : '',
  ].join('');
}

/** A pull request comment: the decision, a table of both sides' counts, and a section for each journey with findings. */
export function toMarkdown(report: GateReport): string {
  const header = formatHeader(report);
  const changes = listPassingChanges(report).map(formatList).join('');
  const suggestion = report.policySuggestion
    ? formatCollapsedCode(POLICY_SUGGESTION_TITLE, 'yaml', report.policySuggestion)
    : '';
  const { sections, isComplete } = fitSections(
    [
      ...report.journeys.map((journey) => [formatJourneyRow(journey), ...toSectionParts(journey)]),
      // The empty parts rank it after each journey's row and worst finding.
      ['', '', suggestion],
    ],
    MAX_COMMENT_BYTES - Buffer.byteLength(header + changes),
  );
  return [
    header,
    ...sections.map(([row]) => row ?? ''),
    ...sections.flatMap(([, ...parts]) => parts),
    changes && `\n---\n${changes}`,
    isComplete ? '' : '\n_Shortened to fit in a comment. `evalgraph gate --json` gives the whole review._\n',
  ].join('');
}
