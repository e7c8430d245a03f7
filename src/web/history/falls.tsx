import { graphql } from '../api/graphql.ts';
import { containsRun, getReleaseName, getRunId, type ReleaseName } from '../api/releases.ts';
import type { Finding, ReviewState } from '../api/review.ts';
import { useGatewayQuery } from '../api/use-gateway-query.ts';
import { Link } from '../components/link.tsx';
import { Panel } from '../components/panel.tsx';
import { ReleaseLabel } from '../components/release.tsx';
import { ChangedSettings, SettingsFields } from '../components/settings.tsx';
import { formatEnum } from '../format.ts';
import { toReleaseView, type View } from '../view.ts';

const FallSettingsQuery = graphql(
  `
    query FallSettings($journey: ID!, $candidate: ID!, $baseline: ID!) {
      releaseReview(
        journeyIds: [$journey]
        candidate: { containingRunId: $candidate }
        baseline: { containingRunId: $baseline }
      ) {
        journeys {
          ...Settings
        }
      }
    }
  `,
  [SettingsFields],
);

interface FallProps {
  view: View & { journey: string };
  since: ReleaseName;
  /** The release of the review's history that precedes `since`. */
  previous: ReleaseName;
  findings: Finding[];
}

function Fall({ view, since, previous, findings }: FallProps) {
  const [candidate = '', baseline = ''] = [since, previous].map(getRunId);
  const query = useGatewayQuery(
    FallSettingsQuery,
    { journey: view.journey, candidate, baseline },
    { isPolled: false, callsPatronus: true },
  );
  const settings = query.data?.releaseReview?.journeys[0];
  const subjects = new Set(
    findings.map(({ kind, metricName }) => metricName ?? formatEnum(kind).replace(/ fell$/, '')),
  );
  return (
    <Panel title="Where it began" label={`Fall at ${getReleaseName(since)}`} class="changes" query={query}>
      <p>
        At <ReleaseLabel release={since} />, after <ReleaseLabel release={previous} />.{' '}
        <Link to={{ ...toReleaseView(view, candidate), baseline }}>Compare them</Link>
      </p>
      <p class="hint">Affects: {[...subjects].join(', ')}</p>
      {settings && <ChangedSettings {...settings} />}
      {settings?.changedSettings === null && <p class="hint">There are no recorded settings to compare.</p>}
    </Panel>
  );
}

/** A panel for each release at which a finding began, with the settings that changed there. */
export function Falls({
  reviewState: { review },
  view,
}: {
  reviewState: ReviewState;
  view: FallProps['view'];
}) {
  if (!review?.candidate) return null;
  const releases = [review.candidate.release, ...review.history];
  const falls = releases.flatMap((since, index) => {
    const findings = review.findings.filter(
      (finding) => finding.since && containsRun(finding.since, getRunId(since)),
    );
    const previous = releases[index + 1];
    return findings.length > 0 && previous ? { since, previous, findings } : [];
  });
  if (falls.length === 0) return null;
  return (
    <div class="lists">
      {falls.map((fall) => (
        <Fall key={getRunId(fall.since)} view={view} {...fall} />
      ))}
    </div>
  );
}
