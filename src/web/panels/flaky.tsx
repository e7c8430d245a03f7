import { pluralize } from '../../format.ts';
import type { Releases } from '../api/releases.ts';
import { MAX_RELEASE_COUNT, selectConversations, useScenarios } from '../api/scenarios.ts';
import { ExpandableList } from '../components/expandable-list.tsx';
import { Link } from '../components/link.tsx';
import { Empty, Panel } from '../components/panel.tsx';
import { StatePath } from '../components/state-path.tsx';
import { VerdictStrip } from '../components/verdict-strip.tsx';
import type { View } from '../view.ts';

/** One flip is a break or a fix. */
const MIN_FLIPS = 2;
const DEFAULT_RELEASE_COUNT = 10;

/** Covers the releases that end at the selected one, or those of the window. */
export function Flaky({
  view,
  releases: { runId, pooled },
}: {
  view: View & { journey: string };
  releases: Releases;
}) {
  const windowCount =
    pooled.releases?.filter(({ status }, index) => index === 0 || status === 'COMPLETED').length ?? 1;
  const variables = {
    journey: view.journey,
    run: runId,
    releaseCount: view.window ? Math.min(windowCount, MAX_RELEASE_COUNT) : DEFAULT_RELEASE_COUNT,
    orderBy: 'FLIPS',
    minFlips: MIN_FLIPS,
  } as const;
  const byEither = useScenarios(variables);
  const isFallback = !byEither.nodes && byEither.query.errors.length > 0;
  const byConfident = useScenarios({ ...variables, vendor: 'CONFIDENT' }, isFallback);
  const { query, nodes, totalCount, loadMore, releaseNames } = isFallback ? byConfident : byEither;

  const hint =
    releaseNames[0] &&
    `by ${isFallback ? 'Confident' : 'either vendor'}, in ${pluralize(releaseNames.length, 'release')} up to ${releaseNames[0]}`;
  return (
    <Panel title="Flaky" hint={hint} query={query}>
      {totalCount === 0 && <Empty>No scenario has gone back and forth.</Empty>}
      <ExpandableList items={nodes ?? []} collapsedCount={4} totalCount={totalCount} loadMore={loadMore}>
        {(scenario) => (
          <li key={JSON.stringify([scenario.name, scenario.states])}>
            <Link class="row scenario" to={{ ...view, ...selectConversations(scenario) }}>
              <bdi class="name">{scenario.name}</bdi>
              <span class="flips">
                <VerdictStrip scenario={scenario} releaseNames={releaseNames} />
                {pluralize(scenario.flips, 'flip')}
              </span>
              <span class="hint">
                <StatePath states={scenario.states} />
              </span>
            </Link>
          </li>
        )}
      </ExpandableList>
    </Panel>
  );
}
