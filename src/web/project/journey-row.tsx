import { useEffect } from 'preact/hooks';
import { pluralize } from '../../format.ts';
import { createLimiter } from '../api/limiter.ts';
import {
  containsRun,
  getReleaseName,
  getRunId,
  includeRelease,
  ReleasesQuery,
  toWindowUntil,
  type Release,
} from '../api/releases.ts';
import { useGatewayQuery } from '../api/use-gateway-query.ts';
import { Badge, getTone } from '../components/badge.tsx';
import { Link } from '../components/link.tsx';
import { formatUnfinishedStatus } from '../components/release.tsx';
import { StaleBadge, TimeAgo } from '../components/time.tsx';
import { formatEnum, formatRate, getDisplayName } from '../format.ts';
import { toReviewView, type View } from '../view.ts';
import type { Row, RowReview } from './reviews.ts';
import { Sparkline } from './sparkline.tsx';

const TREND_LENGTH = 10;
const limiter = createLimiter(2);

/** The releases up to the reviewed one. They cost vendor calls, so they are refetched only when that one changes. */
function useTrend({ journey, review }: Row, view: View) {
  const candidate = review?.candidate?.release;
  const window = view.release ? toWindowUntil(candidate) : undefined;
  const query = useGatewayQuery(
    ReleasesQuery,
    { journey: journey.id, window, first: TREND_LENGTH },
    { enabled: !view.release || candidate !== undefined, isPolled: false, limiter },
  );
  const listed = query.data?.journey?.releases?.nodes;
  const candidateId = candidate && getRunId(candidate);
  const isOutdated =
    !view.release && listed && candidateId && !(listed[0] && containsRun(listed[0], candidateId));
  useEffect(() => {
    if (isOutdated) query.retry();
  }, [isOutdated, candidateId]);

  // The review is polled, so its copy of the candidate is the more recent.
  const earlier = listed?.slice(listed.findIndex((release) => containsRun(release, candidateId)) + 1);
  const releases = includeRelease<Release>(earlier ?? [], candidateId === undefined ? undefined : candidate);
  return {
    releases,
    isEmpty: listed?.length === 0,
    hasFailed: !listed && query.errors.length > 0,
    freshness: query.freshness,
  };
}

function Decision({ row: { review, errors }, isProvisional }: { row: Row; isProvisional: boolean }) {
  if (!review) return <Badge status={errors?.length ? 'REVIEW_FAILED' : 'WAITING'} />;
  if (!review.decision) return <Badge status="NOT_RUN" />;
  if (!isProvisional) return <Badge status={review.decision} />;
  return (
    <span class={`badge provisional ${getTone(review.decision)}`}>{formatEnum(review.decision)} so far</span>
  );
}

function WorstFinding({ findings, decision }: RowReview) {
  const [worst, ...others] = findings.filter(({ isCause }) => isCause);
  if (!worst) return decision && <span class="hint">No findings</span>;
  return (
    <span class={worst.blocking ? '' : 'hint'}>
      {worst.message}{' '}
      {others.length > 0 && <span class="hint others">+{pluralize(others.length, 'finding')}</span>}
    </span>
  );
}

interface JourneyRowProps {
  row: Row;
  view: View;
  isProvisional: boolean;
  error?: string;
}

export function JourneyRow({ row, view, isProvisional, error }: JourneyRowProps) {
  const { journey, review } = row;
  const trend = useTrend(row, view);
  const [newest] = trend.releases;
  // The journey's page would report an error for a candidate that this journey does not have.
  const reviewView = review && !review.candidate ? { policy: view.policy } : toReviewView(view);
  return (
    <li>
      <Link
        class={`row journey ${isProvisional ? '' : getTone(review?.decision ?? '')}`}
        to={{ ...reviewView, journey: journey.id }}
      >
        <Decision row={row} isProvisional={isProvisional} />
        <span class="about">
          <bdi class="name">{getDisplayName(journey)}</bdi>
          <StaleBadge of={row} />
          {review && <WorstFinding {...review} />}
          {error && <span class="flag">{error}</span>}
        </span>
        <span class="recent">
          {trend.hasFailed ? (
            <span class="hint">Its releases could not be read</span>
          ) : (
            newest && (
              <Sparkline rates={trend.releases.map(({ outcomes }) => outcomes.passRate.rate).toReversed()} />
            )
          )}
          {newest && <strong>{formatRate(newest.outcomes.passRate.rate)}</strong>}
        </span>
        <span class="last-run hint">
          {trend.isEmpty && !newest && 'Never run'}
          {newest?.createdAt && <TimeAgo timestamp={newest.createdAt} />}
          {newest && (
            <>
              <span class="truncate-start" title={getReleaseName(newest)}>
                <bdi>{getReleaseName(newest)}</bdi>
              </span>
              <span class="flag">{formatUnfinishedStatus(newest)}</span>
            </>
          )}
          <StaleBadge of={trend} />
        </span>
      </Link>
    </li>
  );
}
