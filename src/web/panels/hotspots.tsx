import { Link } from '../components/link.tsx';
import { Empty, Panel } from '../components/panel.tsx';
import { DivergenceText } from '../components/state-path.tsx';
import { ExpandableList } from '../components/expandable-list.tsx';
import { createTraceHandlers, type OnTrace } from '../components/tracing.ts';
import type { View } from '../view.ts';
import type { Results } from './results.ts';

interface HotspotsProps {
  results: Results;
  view: View;
  onTrace: OnTrace;
}

export function Hotspots({ results: { query, set }, view, onTrace }: HotspotsProps) {
  const hotspots = set?.conformance.hotspots;
  return (
    <Panel title="Hotspots" hint="where they strayed" query={query}>
      {hotspots?.length === 0 && <Empty>No conversation is known to have left its path.</Empty>}
      {hotspots && (
        <ExpandableList items={hotspots} collapsedCount={3}>
          {({ count, divergence }) => {
            const { from, expected, actual } = divergence;
            const hotspot = { from: from?.id, expected: expected?.id, actual: actual?.id };
            const move = [from, actual].flatMap((state) => state?.id ?? []);
            return (
              <li key={JSON.stringify(hotspot)}>
                <Link class="row hotspot" to={{ ...view, hotspot }} {...createTraceHandlers(move, onTrace)}>
                  <span class="badge warn">{count}×</span> <DivergenceText of={divergence} />
                </Link>
              </li>
            );
          }}
        </ExpandableList>
      )}
    </Panel>
  );
}
