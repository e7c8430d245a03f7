import { useState } from 'preact/hooks';
import { pluralize } from '../../format.ts';
import { MAX_RELEASE_COUNT, selectConversations, useScenarios, type Scenario } from '../api/scenarios.ts';
import { Link } from '../components/link.tsx';
import { Panel } from '../components/panel.tsx';
import { formatReleaseCount } from '../components/release.tsx';
import { StatePath } from '../components/state-path.tsx';
import { VendorSwitch } from '../components/vendor-switch.tsx';
import { VerdictStrip } from '../components/verdict-strip.tsx';
import { formatCount } from '../format.ts';
import { navigate, type View } from '../view.ts';

const VENDOR_OPTIONS = ['EITHER', 'CONFIDENT', 'PATRONUS'] as const;

function describePattern({ flips, failingReleaseCount, isBroken, verdicts }: Scenario) {
  if (flips > 1) return pluralize(flips, 'flip');
  if (flips === 1) return !isBroken && (failingReleaseCount > 0 ? 'Failing' : 'Fixed');
  if (failingReleaseCount > 0) return 'Never passed';
  return verdicts.some(({ passed }) => passed) ? 'Never failed' : 'No verdict';
}

function ScenarioRow({
  scenario,
  releaseNames,
  view,
}: {
  scenario: Scenario;
  releaseNames: string[];
  view: View;
}) {
  /** A click on a cell opens that release's conversation. The row's link opens the newest failure. */
  function openCell({ target }: MouseEvent) {
    const index = Number((target as HTMLElement).dataset.index);
    if (scenario.verdicts[index]?.testCase) navigate({ ...view, ...selectConversations(scenario, index) });
  }
  return (
    <li class="grid-row" onClick={openCell}>
      <Link to={{ ...view, ...selectConversations(scenario) }}>
        <bdi class="name">{scenario.name}</bdi>
        <span class="hint truncate-start">
          <bdi>
            <StatePath states={scenario.states} />
          </bdi>
        </span>
      </Link>
      <VerdictStrip scenario={scenario} releaseNames={releaseNames} />
      <span class="pattern hint">
        {scenario.isBroken && <b class="bad">Failed last {formatCount(scenario.failingReleaseCount)}</b>}
        {describePattern(scenario)}
      </span>
    </li>
  );
}

interface ScenarioGridProps {
  view: View & { journey: string };
  /** A run id of the newest release of the grid. */
  runId?: string;
  releaseCount: number;
}

export function ScenarioGrid({ view, runId, releaseCount }: ScenarioGridProps) {
  const [vendor, setVendor] = useState<(typeof VENDOR_OPTIONS)[number]>('EITHER');
  const {
    query,
    nodes = [],
    totalCount = 0,
    loadMore,
    releaseNames,
  } = useScenarios({
    journey: view.journey,
    run: runId,
    releaseCount: Math.min(releaseCount, MAX_RELEASE_COUNT),
    vendor: vendor === 'EITHER' ? undefined : vendor,
    orderBy: 'BROKEN_FIRST',
    minFlips: 0,
  });
  return (
    <Panel
      title="Scenarios"
      hint={
        nodes.length > 0 &&
        `over ${formatReleaseCount(releaseNames.length, releaseCount > MAX_RELEASE_COUNT ? releaseCount : undefined)}, the broken first. A tall mark is a failure`
      }
      query={query}
      actions={<VendorSwitch options={VENDOR_OPTIONS} selected={vendor} onSelect={setVendor} />}
    >
      {nodes.length > 0 && (
        <>
          <p class="grid-row hint" aria-hidden="true">
            <span class="grid-axis">
              {[...new Set([releaseNames.length - 1, 0])].map((index) => (
                <bdi key={index}>{releaseNames[index]}</bdi>
              ))}
            </span>
          </p>
          <ol>
            {nodes.map((scenario) => (
              <ScenarioRow
                key={JSON.stringify([scenario.name, scenario.states])}
                {...{ scenario, releaseNames, view }}
              />
            ))}
          </ol>
          <p class="list-actions">
            {loadMore && <button onClick={loadMore}>Show more</button>}
            <span class="hint">
              {formatCount(nodes.length)} of {pluralize(totalCount, 'scenario')}
            </span>
          </p>
        </>
      )}
    </Panel>
  );
}
