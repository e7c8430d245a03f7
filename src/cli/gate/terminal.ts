import { styleText } from 'node:util';
import { pluralize } from '../../format.ts';
import { toPlainLine } from '../printing.ts';
import {
  dimText,
  formatBadge,
  indentText,
  joinBlocks,
  toItemLines,
  toListLines,
} from '../report/terminal.ts';
import type { JourneyReport } from '../review/details.ts';
import { groupByCause, type Cause, type Finding } from '../review/review.ts';
import {
  ALL_JOURNEYS,
  CONFIDENT_PASSED,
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

const COLORS = { PASS: 'green', HOLD: 'red', PENDING: 'yellow', 'NOT RUN': 'gray' } as const;

const formatDecision = (decision: keyof typeof COLORS) => formatBadge(decision, COLORS[decision]);

function toCauseLines(cause: Cause): string[] {
  const { blocking, message, kind } = cause.finding;
  return [
    indentText(4, `${toPlainLine(message)} ${dimText(kind)}`, blocking ? styleText('red', '✗') : '·'),
    ...toItemLines(listSymptoms(cause), 6).map(dimText),
  ];
}

function toFindingLines(findings: Finding[]): string[] {
  const causes = groupByCause(findings);
  const omittedCount = causes.length - MAX_CAUSES;
  return [
    ...causes.slice(0, MAX_CAUSES).flatMap(toCauseLines),
    ...(omittedCount > 0
      ? [dimText(`    And ${pluralize(omittedCount, 'more finding')}, which --json lists.`)]
      : []),
  ];
}

const toCountLines = (counts: [string, string][]) =>
  counts.map(([label, values]) => `  ${dimText(label.padEnd(17))} ${values}`);

function toJourneyLines(journey: JourneyReport, isCompact: boolean): string[] {
  const skippedRuns = describeSkippedRuns(journey);
  const counts = listCounts(journey);
  const heading = [
    formatDecision(getDecisionLabel(journey)),
    styleText('bold', getJourneyName(journey)),
    describeReleases(journey),
    isCompact && counts.find(([label]) => label === CONFIDENT_PASSED)?.[1],
  ];
  return [
    heading.filter(Boolean).join('  '),
    ...toFindingLines(journey.findings),
    ...(skippedRuns ? [indentText(4, skippedRuns, '·')] : []),
    ...toCountLines(isCompact ? [] : counts),
    ...listDetails(journey).flatMap((list) => toListLines(list, 2)),
    ...(journey.url && journey.decision === 'HOLD' ? [`  ${dimText(toPlainLine(journey.url))}`] : []),
  ];
}

export function toTerminal(report: GateReport): string {
  const mainCause = describeMainCause(report);
  const { detailsError, journeys, policySuggestion } = report;
  const totals = listTotals(report);
  // Among several journeys, those that need no attention are compact, so that the others stay on screen.
  const isCompact = ({ decision }: JourneyReport) => journeys.length > 1 && (decision ?? 'PASS') === 'PASS';
  return joinBlocks([
    [
      `${formatDecision(report.decision)}  ${describeDecision(report)}`,
      ...(mainCause ? [indentText(2, toPlainLine(mainCause), '›')] : []),
    ],
    ...journeys.filter((journey) => !isCompact(journey)).map((journey) => toJourneyLines(journey, false)),
    [
      ...(totals.length > 0 ? [styleText('bold', ALL_JOURNEYS)] : []),
      ...toFindingLines(report.findings),
      ...toCountLines(totals),
    ],
    journeys.filter(isCompact).flatMap((journey) => toJourneyLines(journey, true)),
    listPassingChanges(report).flatMap((list) => toListLines(list, 0)),
    detailsError
      ? [indentText(0, `Some details could not be read. The decision stands. ${toPlainLine(detailsError)}`)]
      : [],
    report.pageUrl ? [`${dimText('Open the review:')} ${report.pageUrl}`] : [],
    // Neither indented nor wrapped, so that it can be pasted.
    policySuggestion ? [dimText(`# ${POLICY_SUGGESTION_TITLE}`), policySuggestion] : [],
  ]);
}
