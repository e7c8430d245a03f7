import type { Finding } from '../api/review.ts';
import { formatCount, formatRate, formatEnum } from '../format.ts';
import { Link } from '../components/link.tsx';
import { Panel } from '../components/panel.tsx';
import { formatInterval, RateBar, formatPassCount } from '../components/rate.tsx';
import { StatePath } from '../components/state-path.tsx';
import { ExpandableList } from '../components/expandable-list.tsx';
import { createTraceHandlers, type OnTrace } from '../components/tracing.ts';
import type { View } from '../view.ts';
import type { Results } from './results.ts';

interface PathsProps {
  results: Results;
  findings: Finding[];
  view: View;
  onTrace: OnTrace;
}

export function Paths({ results: { query, set }, findings, view, onTrace }: PathsProps) {
  return (
    <Panel title="Paths" hint="worst first, with 95% intervals" query={query}>
      <ExpandableList items={set?.paths ?? []} collapsedCount={4}>
        {({ states, outcomes: { passRate, errored, undecided } }) => {
          const path = states.map(({ id }) => id);
          const key = JSON.stringify(path);
          const finding = findings.find(
            ({ blocking, stateIds }) => blocking && JSON.stringify(stateIds) === key,
          );
          const facts = [
            passRate.rate !== null && `${formatPassCount(passRate)} passed · ${formatInterval(passRate)}`,
            errored > 0 && `${formatCount(errored)} errored`,
            undecided > 0 && `${formatCount(undecided)} undecided`,
          ];
          return (
            <li key={key}>
              <Link class="row path" to={{ ...view, path }} {...createTraceHandlers(path, onTrace)}>
                <StatePath states={states} />
                <strong>{formatRate(passRate.rate)}</strong>
                <span class="hint">
                  {facts.filter(Boolean).join(' · ')}{' '}
                  {finding && <span class="badge bad">{formatEnum(finding.kind)}</span>}
                </span>
                <RateBar of={passRate} />
              </Link>
            </li>
          );
        }}
      </ExpandableList>
    </Panel>
  );
}
