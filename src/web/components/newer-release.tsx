import { containsRun, getReleaseName, getRunId, type Releases } from '../api/releases.ts';
import type { View } from '../view.ts';
import { Link } from './link.tsx';
import { formatUnfinishedStatus } from './release.tsx';

/** Links to the same view of the newest release, when an older one is displayed. */
export function NewerRelease({
  view,
  releases: { release, runId, list },
}: {
  view: View;
  releases: Releases;
}) {
  const newest = list.nodes?.[0];
  if (view.window || !release || !newest || containsRun(newest, runId)) return null;
  if (Date.parse(newest.createdAt ?? '') <= Date.parse(release.createdAt ?? '')) return null;
  const status = formatUnfinishedStatus(newest)?.toLowerCase();
  return (
    <p class="notice calm" role="status">
      <span>
        This is <bdi>{getReleaseName(release)}</bdi>. There is a newer release.
      </span>
      <Link
        to={{ ...view, release: getRunId(newest), exact: undefined, pinned: undefined, after: undefined }}
      >
        Show <bdi>{getReleaseName(newest)}</bdi>
        {status && ` (${status})`}
      </Link>
    </p>
  );
}
