import { pluralize } from '../../format.ts';
import { formatPassRate, limitItems, NO_VALUE, truncate, type TitledList } from '../report/text.ts';
import type { JourneyReport, Report } from '../review/details.ts';
import { isUnfinished, type Cause, type Finding, type Run, type Totals } from '../review/review.ts';
import { listNewlyFailing } from './scenario-list.ts';
import { listSettingChanges } from './setting-changes.ts';

// The text that the terminal, Markdown and JUnit reports have in common.

export const MAX_CAUSES = 10;
const MAX_SYMPTOMS = 5;
const MAX_NAME_LENGTH = 80;

export const getJourneyName = ({ journey }: JourneyReport) =>
  truncate(journey.name?.trim() || journey.id, MAX_NAME_LENGTH);

export const getDecisionLabel = ({ decision }: JourneyReport) => decision ?? 'NOT RUN';

const getRunName = ({ identifier, testRunId }: Run) =>
  truncate(identifier?.trim() || testRunId, MAX_NAME_LENGTH);

const getReleaseName = (runs: Run[]) =>
  runs[0] && getRunName(runs[0]) + (runs.length > 1 ? ` (${runs.length} runs)` : '');

/** Such as "v1.4.0 against v1.3.0". */
export function describeReleases({ candidateRuns, baselineRuns }: JourneyReport): string {
  const [candidate, baseline] = [candidateRuns, baselineRuns].map(getReleaseName);
  return candidate ? `${candidate}${baseline ? ` against ${baseline}` : ', with no baseline'}` : '';
}

/** Explains why the baseline is not the previous release. */
export function describeSkippedRuns({ skippedRuns }: JourneyReport): string | undefined {
  const names = [...new Set(skippedRuns.map(getRunName))];
  return names.length > 0 ? `Passed over as worse than the baseline: ${names.join(', ')}.` : undefined;
}

function describeJourneyCounts({ decision, findings, journeys }: Report): string {
  const reviewedCount = journeys.filter((journey) => journey.decision !== null).length;
  const count = journeys.filter((journey) => journey.decision === decision).length;
  const notRunCount = journeys.length - reviewedCount;
  const state = { PASS: 'passed', HOLD: 'held', PENDING: 'still running' }[decision];
  if (count > 0)
    return `${count} of ${pluralize(reviewedCount, 'journey')} ${state}${notRunCount > 0 ? `, and ${notRunCount} not run` : ''}.`;
  if (decision !== 'HOLD') return 'The run is not finished.';
  return findings.some(({ kind, blocking }) => blocking && kind === 'RUN_FAILED')
    ? 'The run failed.'
    : 'The release is held as a whole.';
}

/** The rest of a report's first line, such as "1 of 3 journeys held." */
export function describeDecision(report: Report): string {
  const lacksPatronusKey = report.journeys.some(({ candidate }) => candidate?.linkedShare === null);
  return (
    describeJourneyCounts(report) +
    (lacksPatronusKey ? ' Only Confident was read: PATRONUS_API_KEY is not set.' : '')
  );
}

/** Describes the finding that best explains the decision. The graph sorts the worst first. */
export function describeMainCause({ decision, findings, journeys }: Report): string | undefined {
  const explainsDecision = (finding: Finding) =>
    decision === 'HOLD' ? finding.blocking : isUnfinished(finding);
  const journey = journeys.find((item) => item.findings.some(explainsDecision));
  const finding = (journey?.findings ?? findings).find(explainsDecision);
  return finding && (journey ? `${getJourneyName(journey)}: ${finding.message}` : finding.message);
}

function formatTestCaseCount({ outcomes: { total, errored, undecided } }: Totals): string {
  const notes = [errored > 0 && `${errored} errored`, undecided > 0 && `${undecided} undecided`].filter(
    Boolean,
  );
  return notes.length > 0 ? `${total} (${notes.join(', ')})` : String(total);
}

export const CONFIDENT_PASSED = 'Confident passed';

export const COUNT_FORMATTERS: Record<string, (totals: Totals) => string> = {
  'Test cases': formatTestCaseCount,
  [CONFIDENT_PASSED]: (totals) => formatPassRate(totals.outcomes.passRate),
  'Patronus passed': (totals) => formatPassRate(totals.evaluationPassRate),
  'Followed path': (totals) => formatPassRate(totals.followRate),
};

/** Returns the label and "baseline → candidate" for each of `COUNT_FORMATTERS`. */
export function listCounts({
  baseline,
  candidate,
}: Record<'baseline' | 'candidate', Totals | null>): [string, string][] {
  if (!candidate) return [];
  return Object.entries(COUNT_FORMATTERS).map(([label, format]) => {
    const values = (baseline ? [baseline, candidate] : [candidate]).map(format);
    return [label, values.every((value) => value === NO_VALUE) ? NO_VALUE : values.join(' → ')];
  });
}

export const ALL_JOURNEYS = 'All journeys';

/** Returns the counts over all journeys, unless they would repeat those of the only one. */
export const listTotals = (report: Report) =>
  report.journeys.filter(({ candidate }) => candidate).length > 1 ? listCounts(report) : [];

export const listSymptoms = ({ symptoms }: Cause) =>
  limitItems(
    symptoms.map(({ kind, message }) => ({ text: `${message} ${kind}` })),
    MAX_SYMPTOMS,
    'finding',
  );

/** Lists the changed settings and newly failing scenarios. In a journey that passes, those scenarios are noise. */
export function listDetails(journey: JourneyReport): TitledList[] {
  if (journey.decision === 'PASS') return [];
  return [
    { title: 'Changed settings', items: listSettingChanges([journey]) },
    listNewlyFailing(journey),
  ].filter(({ items }) => items.length > 0);
}

/** One change of model shows in every journey, so those that pass share a list. */
export function listPassingChanges({ journeys }: Report): TitledList[] {
  const items = listSettingChanges(journeys.filter(({ decision }) => decision === 'PASS'));
  return items.length > 0 ? [{ title: 'Changed settings in the journeys that passed', items }] : [];
}

export const POLICY_SUGGESTION_TITLE =
  'To accept this hold, add these entries to the policy file, evalgraph.yaml';
