import { useEffect } from 'preact/hooks';
import { pluralize } from '../../format.ts';
import type { Journeys } from '../api/journeys.ts';
import { findRelease, getReleaseName } from '../api/releases.ts';
import { formatCount, formatRate, joinParts, type Named } from '../format.ts';
import { PageHeader, SectionTabs } from '../page-header.tsx';
import { Badge, getTone } from '../components/badge.tsx';
import { Empty, Loading, Panel, ErrorNotice } from '../components/panel.tsx';
import { JourneyIdForm } from '../pickers.tsx';
import { IgnoredParametersNotice, ReviewArgumentsNotice } from '../components/link-notices.tsx';
import { Findings } from '../components/findings.tsx';
import { formatPassCount } from '../components/rate.tsx';
import { toHref, type View } from '../view.ts';
import { ReleaseForm } from './release-form.tsx';
import { JourneyRow } from './journey-row.tsx';
import { useReviews, type ProjectReview, type Row } from './reviews.ts';

const DECISION_LABELS = [
  ['HOLD', 'held'],
  ['PENDING', 'still running'],
  ['PASS', 'passed'],
  [null, 'not run'],
] as const;

function formatDecisionCounts(rows: Row[]) {
  return DECISION_LABELS.flatMap(([decision, label]) => {
    const { length } = rows.filter(({ review }) => review?.decision === decision);
    return length > 0 ? `${formatCount(length)} ${label}` : [];
  }).join(', ');
}

function Progress({
  reviewedCount,
  failedCount,
  totalCount,
}: Record<`${'reviewed' | 'failed' | 'total'}Count`, number>) {
  const status = `Reviewed ${formatCount(reviewedCount)} of ${pluralize(totalCount, 'journey')}`;
  const failures = failedCount > 0 ? `, ${formatCount(failedCount)} failed` : '';
  const isSecondStage = reviewedCount + failedCount === totalCount;
  return (
    <>
      <p class="headline">
        <label for="progress">
          {status}
          {failures}
          {isSecondStage && '. Reviewing them together…'}
        </label>
        <progress id="progress" value={reviewedCount} max={totalCount + 1} />
      </p>
      <p class="hint">Until all are in, each decision below is for that journey alone, and may change.</p>
    </>
  );
}

/** Such as "Confident passed 160 of 200 (100% → 80%)", for each vendor that has verdicts. */
function formatTotals({ baseline, candidate }: ProjectReview) {
  const ratesByVendor = {
    Confident: [baseline?.outcomes.passRate, candidate?.outcomes.passRate],
    Patronus: [baseline?.evaluationPassRate, candidate?.evaluationPassRate],
  };
  return joinParts(
    Object.entries(ratesByVendor).map(([vendor, [before, after]]) => {
      const rates = [before, after].flatMap((side) =>
        typeof side?.rate === 'number' ? formatRate(side.rate) : [],
      );
      return (
        typeof after?.rate === 'number' && `${vendor} passed ${formatPassCount(after)} (${rates.join(' → ')})`
      );
    }),
  );
}

/** A link may name a release by a run's id, which is shown as the release's identifier once that is known. */
function describeSides({ release, baseline, exact }: View, rows: Row[]) {
  const releases = rows.flatMap(({ review }) =>
    review?.candidate ? [review.candidate.release, ...review.history] : [],
  );
  const getLabel = (name?: string) => {
    const found = name && !exact ? findRelease(releases, name) : undefined;
    return found ? getReleaseName(found) : name;
  };
  return `${getLabel(release) ?? "each journey's newest release"} against ${getLabel(baseline) ?? 'its history'}`;
}

function Reviews({ journeys, view }: { journeys: Named[]; view: View }) {
  const { query, projectReview, rows, progress } = useReviews(journeys, view);
  const decision = projectReview?.decision;
  const hasFailed = !decision && query.errors.length > 0;
  const shownMessages = new Set(query.errors.map(({ message }) => message));
  return (
    <>
      <ReleaseForm view={view} rows={rows} />
      <Panel
        title="Review"
        hint={describeSides(view, rows)}
        class={`review ${getTone(decision ?? '')}`}
        query={{ ...query, isLoading: false }}
      >
        {decision && (
          <p class="headline">
            <Badge status={decision} />
            <span>
              {pluralize(rows.length, 'journey')}: <b>{formatDecisionCounts(rows)}</b>
            </span>
          </p>
        )}
        {projectReview && <p class="hint">{formatTotals(projectReview)}</p>}
        <Findings findings={projectReview?.findings ?? []} />
        {hasFailed && <p>There is no decision for the project. Any below is for that journey alone.</p>}
        {!decision && !hasFailed && <Progress {...progress} totalCount={journeys.length} />}
      </Panel>
      <div class="panel journeys">
        <p class="row journey headings hint" aria-hidden="true">
          <span>Decision</span>
          <span>Journey and worst finding</span>
          <span>Confident's pass rate</span>
          <span class="last-run">Release</span>
        </p>
        <ol aria-label="Journeys">
          {rows.map((row) => (
            <JourneyRow
              key={row.journey.id}
              row={row}
              view={view}
              isProvisional={!decision}
              error={row.errors?.find(({ message }) => !shownMessages.has(message))?.message}
            />
          ))}
        </ol>
      </div>
    </>
  );
}

/** The front page: every journey, with those that need attention first. */
export function Project({ view, journeys: query }: { view: View; journeys: Journeys }) {
  const listed = query.data?.journeys;
  const journeys =
    view.journeys?.map((id) => listed?.find((journey) => journey.id === id) ?? { id, name: null }) ?? listed;
  const isUnlisted = !journeys && !query.isLoading;
  useEffect(() => void (document.title = 'Journeys · evalgraph'), []);
  return (
    <>
      <PageHeader>
        <SectionTabs />
        {isUnlisted && <JourneyIdForm view={view} />}
      </PageHeader>
      <main>
        <h1>Journeys</h1>
        <IgnoredParametersNotice />
        <ReviewArgumentsNotice />
        <ErrorNotice query={query} />
        {query.isLoading && <Loading />}
        {isUnlisted && <Empty>The journeys could not be listed. If you know one's id, enter it above.</Empty>}
        {journeys?.length === 0 && <Empty>This Confident project has no journeys yet.</Empty>}
        {journeys && journeys.length > 0 && <Reviews key={toHref(view)} journeys={journeys} view={view} />}
      </main>
    </>
  );
}
