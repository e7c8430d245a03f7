import { useEffect, useRef } from 'preact/hooks';
import { getFindingKey, type Finding, type ReviewState } from '../api/review.ts';
import type { Releases } from '../api/releases.ts';
import type { Scope } from '../api/scope.ts';
import { WIDE_VIEWPORT } from '../drill-down/drawer.tsx';
import { useTrace } from '../map/use-trace.ts';
import { hasList, toOverview, type View } from '../view.ts';
import { Agreement } from './agreement.tsx';
import { Changes } from './changes.tsx';
import { Diagram } from './diagram.tsx';
import { useEvaluations } from './evaluations.ts';
import { Hotspots } from './hotspots.tsx';
import { Paths } from './paths.tsx';
import { useResults } from './results.ts';
import { Review } from './review.tsx';
import { Flaky } from './flaky.tsx';
import { NewlyFailing } from './newly-failing.tsx';
import { Steps } from './steps.tsx';
import { Totals } from './totals.tsx';
import { Trend } from './trend.tsx';

/** Returns the state ids that the list of test cases in `view` refers to. */
function getListPath({ path, state, hotspot, finding }: View, findings: Finding[]): string[] {
  if (hotspot) return [hotspot.from, hotspot.actual].filter((id) => id !== undefined);
  if (state) return [state];
  return path ?? findings.find((item) => getFindingKey(item) === finding)?.stateIds ?? [];
}

interface OverviewProps {
  view: View;
  scope: Scope;
  releases: Releases;
  reviewState: ReviewState;
}

export function Overview({ view: fullView, scope, releases, reviewState }: OverviewProps) {
  const view = toOverview(fullView);
  const results = useResults(scope);
  const evaluations = useEvaluations(scope, releases);
  const { review } = reviewState;
  const findings = review?.findings ?? [];
  // A window pools many releases, and the findings are about one of them.
  const pathFindings = scope.pooled ? [] : findings;
  const hasBaseline = Boolean(review?.baseline);

  // If both vendors hold the release, Patronus's shading locates the failing turn.
  const isHeldByPatronus = findings.some(({ blocking, vendor }) => blocking && vendor === 'PATRONUS');
  const heldBy = isHeldByPatronus ? 'PATRONUS' : review?.heldBy;
  const worstPath =
    pathFindings.find(({ blocking, stateIds }) => blocking && stateIds)?.stateIds ??
    results.set?.paths[0]?.states.map(({ id }) => id);
  const trace = useTrace(hasList(fullView) ? getListPath(fullView, findings) : undefined, worstPath);
  const lists = { view, onTrace: trace.setHoveredPath };

  // A modal list covers the map, so scrolling to the map would only lose the scroll position.
  const mapRow = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (trace.listPath.length > 0 && WIDE_VIEWPORT.matches)
      mapRow.current?.firstElementChild?.scrollIntoView({ block: 'nearest' });
  }, [JSON.stringify(trace.listPath)]);

  return (
    <div class="overview">
      <div class="pair">
        {releases.release && <Review reviewState={reviewState} {...lists} />}
        {hasBaseline && <Changes reviewState={reviewState} />}
      </div>
      <Totals results={results} evaluations={evaluations} />
      <div ref={mapRow} class="pair map-and-lists">
        <Diagram scope={scope} view={view} trace={trace} heldBy={scope.pooled ? undefined : heldBy} />
        <div class="lists">
          <Steps evaluations={evaluations} {...lists} />
          <Paths results={results} findings={pathFindings} {...lists} />
          <Hotspots results={results} {...lists} />
        </div>
      </div>
      <div class="pair">
        {hasBaseline && <NewlyFailing reviewState={reviewState} view={view} />}
        {(releases.trend.nodes?.length ?? 0) > 2 && (
          <Flaky view={{ ...view, journey: scope.journey }} releases={releases} />
        )}
      </div>
      <div class="pair">
        {releases.release && <Trend view={view} releases={releases} findings={findings} />}
        <Agreement evaluations={evaluations} view={view} />
      </div>
    </div>
  );
}
