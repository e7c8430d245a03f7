import type { ComponentChildren } from 'preact';
import type { QueryState } from '../api/use-gateway-query.ts';
import { formatCount, formatRate, NO_VALUE } from '../format.ts';
import { StaleBadge } from '../components/time.tsx';
import { Badge } from '../components/badge.tsx';
import { formatInterval, RateBar, formatPassCount, type Rate } from '../components/rate.tsx';
import { formatCoverageGaps } from '../api/coverage.ts';
import type { Evaluations } from './evaluations.ts';
import type { Results } from './results.ts';

interface TileProps {
  label: string;
  query: QueryState<unknown>;
  value?: string;
  children: ComponentChildren;
}

function Tile({ label, query, value, children }: TileProps) {
  return (
    <div class="tile" aria-busy={query.isPlaceholder}>
      <dt class="spread">
        {label} <StaleBadge of={query} />
      </dt>
      <dd>
        <strong>{value ?? NO_VALUE}</strong>
        {value === undefined ? (
          <span class="hint">{query.isLoading ? 'Loading…' : 'Not available'}</span>
        ) : (
          children
        )}
      </dd>
    </div>
  );
}

function RateTile({ rate, ...tile }: Pick<TileProps, 'label' | 'query'> & { rate?: Rate }) {
  return (
    <Tile {...tile} value={rate && formatRate(rate.rate)}>
      {rate && <RateBar of={rate} />}
      <span class="hint">{rate && `${formatPassCount(rate)} · ${formatInterval(rate)}`}</span>
    </Tile>
  );
}

/** A rate over part of the verdicts would be mistaken for the release's, so it is shown as counts. */
function PatronusTile({ query, summary, gaps }: Evaluations) {
  const tile = { label: 'Passed Patronus', query };
  if (!summary || gaps.length === 0) return <RateTile {...tile} rate={summary?.passRate} />;
  const hasVerdicts = summary.passRate.rate !== null;
  return (
    <Tile {...tile} value={hasVerdicts ? formatPassCount(summary.passRate) : NO_VALUE}>
      {hasVerdicts && <Badge status="PARTIAL" />}
      <span class="hint">Judged {formatCoverageGaps(gaps)}</span>
    </Tile>
  );
}

export function Totals({
  results: { query, set },
  evaluations,
}: {
  results: Results;
  evaluations: Evaluations;
}) {
  const outcomes = set?.outcomes;
  return (
    <dl class="tiles">
      <Tile label="Conversations" query={query} value={outcomes && formatCount(outcomes.total)}>
        <span class="hint">
          {outcomes &&
            `${formatCount(outcomes.errored)} errored · ${formatCount(outcomes.undecided)} undecided`}
        </span>
      </Tile>
      <RateTile label="Passed Confident" query={query} rate={outcomes?.passRate} />
      <PatronusTile {...evaluations} />
      <RateTile label="Kept to their path" query={query} rate={set?.conformance.followRate} />
    </dl>
  );
}
