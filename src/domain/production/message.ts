import { computePassRate, type VerdictCounts } from '../../analytics/pass-rate.ts';
import type { Decrease } from '../../analytics/production/decrease.ts';
import type { TrafficFinding } from '../../analytics/production/review.ts';
import { MODEL_KEY, REVISION_KEY, TAG_PREFIX } from '../../analytics/production/traffic.ts';
import { formatExactPercent, quoteName } from '../../analytics/review/finding.ts';
import { formatPercent, pluralize } from '../../format.ts';
import type { ProductionCriterion, ProductionResults, ProductionSegment } from './criterion.ts';

const MAX_LISTED_SEGMENTS = 5;
/** Whole percentages would distort a smaller difference. */
const MIN_ROUNDED_DIFFERENCE = 0.03;
const KEY_NAMES = new Map([
  [MODEL_KEY, 'the model'],
  [REVISION_KEY, "the judge's revision"],
]);

type Kind = 'PASS_RATE_FELL' | 'SCORE_FELL';

/** One sentence with the values of `finding`. Names from the vendor are quoted, on one line. */
export function formatMessage(finding: TrafficFinding, criterion: ProductionCriterion): string {
  const { app, criteria } = finding.traffic;
  const subject = `${quoteName(criteria)}${app === null ? '' : ` in the app ${quoteName(app)}`}`;
  const since = `since ${formatHour(finding.sinceMs)}`;
  if (finding.kind === 'RESULTS_MISSING') {
    const usual =
      finding.usualCount > 0
        ? `, where these hours usually bring ${finding.usualCount.toLocaleString('en')}`
        : '';
    const count = finding.usualCount - finding.affectedCount;
    const unjudgedCount = criterion.current.count - count;
    const unjudged =
      unjudgedCount > 0 ? ` Another ${pluralize(unjudgedCount, 'result')} had no verdict or score.` : '';
    return `Results of ${subject} are missing ${since}: ${pluralize(count, 'result')}${usual}.${unjudged}`;
  }
  const revision =
    finding.newRevision === undefined
      ? ''
      : `. It came with revision ${finding.newRevision} of the judge, so the judge may have changed and not the app`;
  const change = describeChange(finding.kind, subject, criterion, since);
  return `${change}${describeSegments(finding, criterion)}${revision}.`;
}

/** Such as "Tuesday 2027-01-05 14:00 UTC". */
function formatHour(timeMs: number): string {
  const date = new Date(timeMs);
  const weekday = date.toLocaleDateString('en', { weekday: 'long', timeZone: 'UTC' });
  return `${weekday} ${date.toISOString().slice(0, 16).replace('T', ' ')} UTC`;
}

const getRate = (counts: VerdictCounts) => computePassRate(counts).rate;

/** The reference value and the current one, each null if it does not exist. */
function formatValues(kind: Kind, { reference, current }: ProductionResults): (string | null)[] {
  if (kind === 'SCORE_FELL') {
    return [reference, current].map(({ averageScore }) =>
      averageScore === null ? null : String(Number(averageScore.toPrecision(3))),
    );
  }
  const [before, after] = [getRate(reference), getRate(current)];
  const format =
    Math.abs((before ?? Infinity) - (after ?? 0)) < MIN_ROUNDED_DIFFERENCE
      ? formatExactPercent
      : formatPercent;
  return [before, after].map((rate) => (rate === null ? null : format(rate)));
}

function describeChange(kind: Kind, subject: string, criterion: ProductionCriterion, since: string): string {
  const [before, after] = formatValues(kind, criterion);
  if (kind === 'SCORE_FELL') {
    return `Scores of ${subject} got worse ${since}${before && after ? `, averaging ${before} before and ${after} now` : ''}`;
  }
  return (getRate(criterion.current) ?? 0) < (getRate(criterion.reference) ?? 0)
    ? `${subject} fell from ${before} to ${after} ${since}`
    : `${subject} fell on like traffic ${since}, although its totals are ${before} before and ${after} now`;
}

function describeSegments(
  { kind, segments, isConfined }: Decrease & { kind: Kind },
  criterion: ProductionCriterion,
): string {
  const listed = segments.slice(0, MAX_LISTED_SEGMENTS).map((segment) => criterion.getSegment(segment));
  if (!listed[0]) return '';
  const describeValue = ({ value, results }: ProductionSegment) => {
    const [before, after] = formatValues(kind, results);
    return `${quoteName(value)}${after ? ` (${before ? `${before} to` : 'new, at'} ${after})` : ''}`;
  };
  const { key } = listed[0];
  const keyName = KEY_NAMES.get(key) ?? `the tag ${quoteName(key.slice(TAG_PREFIX.length))}`;
  const omittedCount = segments.length - listed.length;
  const values = [...listed.map(describeValue), ...(omittedCount > 0 ? [`one of ${omittedCount} more`] : [])];
  return `, ${isConfined ? 'all of it' : 'furthest'} where ${keyName} is ${values.join(' or ')}`;
}
