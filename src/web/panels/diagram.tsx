import { useMemo, useState } from 'preact/hooks';
import { graphql } from '../api/graphql.ts';
import type { Scope } from '../api/scope.ts';
import { mergeErrors, useGatewayQuery } from '../api/use-gateway-query.ts';
import { isNotConfigured, Panel } from '../components/panel.tsx';
import { VendorSwitch } from '../components/vendor-switch.tsx';
import { DiagramCanvas } from '../map/diagram-canvas.tsx';
import { DiagramSvg } from '../map/diagram-svg.ts';
import type { Trace } from '../map/use-trace.ts';
import { Viewport } from '../map/viewport.ts';
import type { View } from '../view.ts';

const DiagramQuery = graphql(`
  query Diagram(
    $journey: ID!
    $run: ID
    $window: ResultWindow
    $pooled: Boolean!
    $poolsReleases: Boolean!
    $poolsRuns: Boolean!
    $shadeBy: EvaluationVendor!
    $byPatronus: Boolean!
  ) {
    journey(id: $journey) {
      release(containingRunId: $run) @skip(if: $pooled) {
        diagram(format: SVG, shadeBy: $shadeBy)
        evaluationSummary @include(if: $byPatronus) {
          linked
          unlinked
        }
      }
      releasePool(window: $window) @include(if: $poolsReleases) {
        diagram(format: SVG, shadeBy: $shadeBy)
        evaluationSummary @include(if: $byPatronus) {
          linked
          unlinked
        }
      }
      results(window: $window) @include(if: $poolsRuns) {
        diagram(format: SVG, shadeBy: $shadeBy)
        evaluationSummary @include(if: $byPatronus) {
          linked
          unlinked
        }
      }
    }
  }
`);

const VENDORS = ['CONFIDENT', 'PATRONUS'] as const;
type Vendor = (typeof VENDORS)[number];

function useDiagram(scope: Scope, shadeBy: Vendor, enabled: boolean) {
  const byPatronus = shadeBy === 'PATRONUS';
  const query = useGatewayQuery(
    DiagramQuery,
    { ...scope, shadeBy, byPatronus },
    { enabled, callsPatronus: byPatronus, placeholderKey: scope.journey },
  );
  const { release, releasePool, results } = query.data?.journey ?? {};
  const { diagram, evaluationSummary } = release ?? releasePool ?? results ?? {};
  const diagramSvg = useMemo(() => (diagram ? new DiagramSvg(diagram) : undefined), [diagram]);
  return { query, diagramSvg, evaluationSummary };
}

interface DiagramProps {
  scope: Scope;
  view: View;
  trace: Trace;
  /** The vendor whose findings hold the release. */
  heldBy?: Vendor | null;
}

/**
 * Each vendor's shading is a separate query with the same layout, so the map never waits for Patronus. The default
 * is `heldBy`, or else Patronus once it covers half of the conversations, since it locates the failing turn.
 */
export function Diagram({ scope, view, trace, heldBy }: DiagramProps) {
  const [viewport] = useState(() => new Viewport());
  const [selectedVendor, setSelectedVendor] = useState<Vendor>();
  const confident = useDiagram(scope, 'CONFIDENT', true);
  const patronus = useDiagram(scope, 'PATRONUS', selectedVendor !== 'CONFIDENT');

  // Confident's diagram is the fallback whenever it can be more current than Patronus's.
  const isOutdated =
    patronus.query.errors.length > 0 || (patronus.query.isPlaceholder && !confident.query.isPlaceholder);
  const isPatronusUsable = patronus.diagramSvg !== undefined && !isOutdated;
  const { linked = 0, unlinked = 0 } = patronus.evaluationSummary ?? {};
  const isPatronusPreferred = heldBy ? heldBy === 'PATRONUS' : linked >= unlinked;
  const isPatronusDefault = isPatronusUsable && patronus.diagramSvg?.hasRates && isPatronusPreferred;
  const vendor = selectedVendor ?? (isPatronusDefault ? 'PATRONUS' : 'CONFIDENT');
  const { query, diagramSvg } = vendor === 'PATRONUS' && isPatronusUsable ? patronus : confident;

  const isWaiting = vendor === 'PATRONUS' && !isPatronusUsable && patronus.query.errors.length === 0;
  const showsPatronusErrors = selectedVendor
    ? vendor === 'PATRONUS'
    : !patronus.query.errors.some(isNotConfigured);
  return (
    <Panel
      title="Journey map"
      hint={isWaiting ? 'waiting for Patronus' : 'conversations per move'}
      query={{ ...query, ...mergeErrors(showsPatronusErrors ? [confident.query, patronus.query] : [query]) }}
      actions={<VendorSwitch options={VENDORS} selected={vendor} onSelect={setSelectedVendor} />}
    >
      {diagramSvg && <DiagramCanvas diagramSvg={diagramSvg} viewport={viewport} view={view} trace={trace} />}
    </Panel>
  );
}
