import { getRunId, toWindowUntil, type Releases } from '../api/releases.ts';
import type { ReviewState } from '../api/review.ts';
import { toWindow } from '../api/scope.ts';
import { Review } from '../panels/review.tsx';
import { toOverview, type View } from '../view.ts';
import { Falls } from './falls.tsx';
import { Rates } from './rates.tsx';
import { ScenarioGrid } from './scenario-grid.tsx';
import { useRateHistory } from './use-rate-history.ts';

interface HistoryProps {
  view: View & { journey: string };
  releases: Releases;
  reviewState: ReviewState;
  /** The number of releases. */
  length: number;
}

/** The releases that end at the selected one, or those of the window. */
export function History({ view: fullView, releases: { release, runId }, reviewState, length }: HistoryProps) {
  const view = { ...toOverview(fullView), journey: fullView.journey };
  const window = view.window ? toWindow(view.window) : toWindowUntil(view.release ? release : undefined);
  const history = useRateHistory(view, window, length, release?.isMainline === false ? runId : undefined);
  const findings = reviewState.review?.findings ?? [];
  const finishedCount = history.releases.filter(
    (item) => item.status === 'COMPLETED' || getRunId(item) === runId,
  ).length;
  return (
    <div class="overview">
      {release && (
        <div class="pair">
          <Review reviewState={reviewState} view={view} />
          <Falls reviewState={reviewState} view={view} />
        </div>
      )}
      <Rates history={history} findings={findings} view={view} length={length} />
      {finishedCount > 0 && <ScenarioGrid view={view} runId={runId} releaseCount={finishedCount} />}
    </div>
  );
}
