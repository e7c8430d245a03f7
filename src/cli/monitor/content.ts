/** The text that the terminal and Markdown reports share. */
import { pluralize } from '../../format.ts';
import { DAY_MS } from '../../instant.ts';
import { formatPassRate, limitItems, NO_VALUE, truncate, type ListItem } from '../report/text.ts';
import type { Criterion, Failure, Finding, Report } from './report.ts';

const MAX_RELEASE_FINDINGS = 3;
const MAX_TEXT_LENGTH = 160;

export const CRITERION_HEADINGS = ['App', 'Criterion', 'Reference', 'Current', 'Results'];

export const toCriterionCells = ({ app, criteria, reference, current, count }: Criterion) => [
  app ?? NO_VALUE,
  criteria,
  formatPassRate(reference),
  formatPassRate(current),
  String(count),
];

export function describeStatus({ status, findings, criteria, referenceStart, start, end }: Report): string {
  const countDays = (from: string, to: string) => (Date.parse(to) - Date.parse(from)) / DAY_MS;
  const hours = `the ${pluralize(Math.round(24 * countDays(start, end)), 'hour')} to ${end.slice(0, 16).replace('T', ' ')} UTC`;
  const days = `the ${pluralize(Math.round(countDays(referenceStart, start)), 'day')} before`;
  if (status === 'ALERT') return `${pluralize(findings.length, 'finding')} in ${hours}, against ${days}.`;
  if (status === 'OK') return `Nothing got worse in ${hours}, against ${days}.`;
  return criteria.length === 0
    ? `No production result in ${hours}, or in ${days}. Results with a link tag or an experiment do not count.`
    : `No criterion has verdicts or scores both in ${hours} and in ${days}.`;
}

function toFailureItem({ id, evaluatedModelOutput, explanation }: Failure): ListItem {
  const formatText = (label: string, text: string | null) =>
    text?.trim() ? { text: `${label}: ${truncate(text, MAX_TEXT_LENGTH)}` } : [];
  return {
    text: `Failed result ${id}`,
    children: [formatText('Output', evaluatedModelOutput), formatText('Judge', explanation)].flat(),
  };
}

/** What the simulations say of the criterion, and then its newest failures. */
export function listDetails({ releaseFindings, results }: Finding): ListItem[] {
  const releaseItems = (releaseFindings ?? []).map(({ journey, message }) => ({
    text: journey ? `${journey.name ?? journey.id}: ${message}` : message,
  }));
  return [
    ...(releaseItems.length > 0
      ? [
          {
            text: "The newest release's review also has findings on it",
            children: limitItems(releaseItems, MAX_RELEASE_FINDINGS, 'finding'),
          },
        ]
      : []),
    ...(results?.nodes.map(toFailureItem) ?? []),
  ];
}

export const describeDetailsError = ({ detailsError }: Report) =>
  detailsError && `Some details could not be read. The status stands. ${detailsError}`;
