import { pluralize } from '../../format.ts';
import { formatCount, getDisplayName, formatRate } from '../format.ts';
import { Link } from '../components/link.tsx';
import { Empty, Panel } from '../components/panel.tsx';
import { RateBar } from '../components/rate.tsx';
import { ExpandableList } from '../components/expandable-list.tsx';
import { createTraceHandlers, type OnTrace } from '../components/tracing.ts';
import type { View } from '../view.ts';
import { formatCoverageGaps } from '../api/coverage.ts';
import type { Evaluations } from './evaluations.ts';

interface StepsProps {
  evaluations: Evaluations;
  view: View;
  onTrace: OnTrace;
}

/** The states at which Patronus failed a turn. `Agreement` shows this query's errors and its empty state. */
export function Steps({ evaluations: { query, summary, gaps }, view, onTrace }: StepsProps) {
  if (!query.isLoading && !(summary?.linked && summary.states)) return null;
  const failing = summary?.states?.filter(({ passRate }) => passRate.failed > 0) ?? [];
  const hasNoStates = summary?.states?.length === 0;
  const caveats = [
    gaps.length > 0 && `Partial: Patronus has judged ${formatCoverageGaps(gaps)}.`,
    Boolean(summary?.unplaced) &&
      `${pluralize(summary?.unplaced ?? 0, 'result')} could not be placed at a step.`,
  ].filter(Boolean);
  return (
    <Panel title="Failing steps" hint="by Patronus, worst first" query={{ ...query, errors: [] }}>
      {hasNoStates && (
        <p class="hint">
          To see which step fails, tag Patronus's results with <code>confident_turn_id</code>.
        </p>
      )}
      {!hasNoStates && failing.length === 0 && <Empty>No reply is known to have failed at a step.</Empty>}
      <ExpandableList items={failing} collapsedCount={2}>
        {({ state, passRate, metrics }) => {
          const [worst] = metrics.toSorted((a, b) => b.passRate.failed - a.passRate.failed);
          return (
            <li key={state.id}>
              <Link
                class="row path"
                to={{ ...view, state: state.id, failedOnly: true }}
                {...createTraceHandlers([state.id], onTrace)}
              >
                <bdi class="state-path">{getDisplayName(state)}</bdi>
                <strong>
                  {formatRate(passRate.rate)} <span class="hint">passed</span>
                </strong>
                <span class="hint">
                  {formatCount(passRate.failed)} of {formatCount(passRate.passed + passRate.failed)} failed,{' '}
                  {formatCount(worst?.passRate.failed ?? 0)} on <bdi>{worst?.name}</bdi>
                </span>
                <RateBar of={passRate} />
              </Link>
            </li>
          );
        }}
      </ExpandableList>
      {caveats.length > 0 && <p class="hint">{caveats.join(' ')}</p>}
    </Panel>
  );
}
