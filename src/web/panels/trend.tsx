import { getRunId, type Releases } from '../api/releases.ts';
import type { Finding } from '../api/review.ts';
import { Panel } from '../components/panel.tsx';
import { RateChart } from '../components/rate-chart.tsx';
import { formatReleaseCount, toRatePoint } from '../components/release.tsx';
import type { View } from '../view.ts';

interface TrendProps {
  view: View;
  releases: Releases;
  findings: Finding[];
}

export function Trend({ view, releases: { trend, list, runId, pooled }, findings }: TrendProps) {
  const { query, nodes = [], loadMore } = trend;
  const earlierButton = loadMore && (
    <button class="quiet" onClick={loadMore}>
      Earlier releases
    </button>
  );
  return (
    <Panel
      title="Trend"
      hint={`Confident's pass rate in ${formatReleaseCount(nodes.length, pooled.releases?.length)}`}
      // The errors of `list` are shown above the panels.
      query={trend === list ? { ...query, errors: [] } : query}
      actions={earlierButton}
    >
      <RateChart
        label="Confident's pass rate by release"
        points={nodes.toReversed().map((release) => toRatePoint(view, release, release.outcomes.passRate))}
        selectedKey={view.window ? undefined : runId}
        fallKeys={findings.flatMap(
          ({ kind, vendor, since }) =>
            (kind === 'PASS_RATE_FELL' && vendor !== 'PATRONUS' && since && getRunId(since)) || [],
        )}
      />
    </Panel>
  );
}
