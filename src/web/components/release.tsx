import { pluralize } from '../../format.ts';
import { getReleaseName, getRunId, type Release, type ReleaseName } from '../api/releases.ts';
import { formatDate, formatEnum } from '../format.ts';
import { toReleaseView, type View } from '../view.ts';
import type { RatePoint } from './rate-chart.tsx';
import type { Rate } from './rate.tsx';

/** Such as "In progress". It is undefined for a completed release. */
export const formatUnfinishedStatus = ({ status }: Pick<Release, 'status'>) =>
  status && status !== 'COMPLETED' ? formatEnum(status) : undefined;

/** The name of `release`, with its date and its count of runs. */
export function ReleaseLabel({ release }: { release: ReleaseName }) {
  const { createdAt, testRuns } = release;
  const details = [
    createdAt && formatDate(createdAt),
    testRuns.length > 1 && pluralize(testRuns.length, 'run'),
  ].filter(Boolean);
  return (
    <>
      <b>
        <bdi>{getReleaseName(release)}</bdi>
      </b>
      {details.length > 0 && <span class="hint"> ({details.join(', ')})</span>}
    </>
  );
}

/** A point of a `RateChart`, which opens `release` in the journey of `view`. */
export function toRatePoint(
  view: View,
  release: ReleaseName & Pick<Release, 'status'>,
  rate?: Rate | null,
): RatePoint {
  const runId = getRunId(release);
  return {
    key: runId ?? '',
    label: getReleaseName(release),
    detail: release.createdAt ? formatDate(release.createdAt) : undefined,
    rate,
    caveat: formatUnfinishedStatus(release),
    to: toReleaseView(view, runId),
  };
}

/** Such as "20 releases", or "the newest 20 of 45 releases". */
export const formatReleaseCount = (shownCount: number, totalCount = shownCount) =>
  totalCount > shownCount
    ? `the newest ${shownCount} of ${pluralize(totalCount, 'release')}`
    : pluralize(shownCount, 'release');
