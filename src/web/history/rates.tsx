import { useState } from 'preact/hooks';
import { pluralize } from '../../format.ts';
import { getRunId } from '../api/releases.ts';
import type { Finding } from '../api/review.ts';
import { Badge } from '../components/badge.tsx';
import { ExpandableList } from '../components/expandable-list.tsx';
import { Empty, Loading, Panel } from '../components/panel.tsx';
import { RateChart } from '../components/rate-chart.tsx';
import { StaleBadge } from '../components/time.tsx';
import { formatEnum } from '../format.ts';
import { DEFAULT_HISTORY_LENGTH } from '../url-parameters.ts';
import { navigate, type View } from '../view.ts';
import type { RateHistory, Series } from './use-rate-history.ts';

const FALL_KINDS = ['PASS_RATE_FELL', 'FOLLOW_RATE_FELL', 'METRIC_FELL', 'SCENARIOS_BROKE', 'FIRST_FAILURE'];

function isFallOf({ kind, vendor, metricName }: Finding, series: Series): boolean {
  if (!FALL_KINDS.includes(kind)) return false;
  if (series.measure === 'METRIC') return vendor === series.vendor && metricName === series.metricName;
  if (series.measure === 'FOLLOW_RATE') return kind === 'FOLLOW_RATE_FELL';
  return kind !== 'FOLLOW_RATE_FELL' && vendor === series.vendor;
}

type Chart = Series & { fallKeys: string[] };

/** Every axis includes 50%, so that most charts have the same scale. */
const MAX_AXIS_MIN = 0.5;
const COLLAPSED_CHART_COUNT = 8;

const countFailures = ({ points }: Series) =>
  points.reduce((count, { rate }) => count + (rate?.failed ?? 0), 0);

/** Orders the rates that fell first, then by failure count and name. */
const compareCharts = (a: Chart, b: Chart) =>
  Number(b.fallKeys.length > 0) - Number(a.fallKeys.length > 0) ||
  countFailures(b) - countFailures(a) ||
  a.name.localeCompare(b.name, 'en', { numeric: true });

interface RatesProps {
  history: RateHistory;
  findings: Finding[];
  view: View;
  length: number;
}

/** Small multiples of every rate, with one shared cursor. */
export function Rates({
  history: { query, patronusQuery, releases, series, hasEarlier },
  findings,
  view,
  length,
}: RatesProps) {
  const cursor = useState<string>();
  const charts = series.map((item): Chart => ({
    ...item,
    fallKeys: [
      ...new Set(
        findings.flatMap(
          (finding) => (finding.since && isFallOf(finding, item) && getRunId(finding.since)) || [],
        ),
      ),
    ],
  }));
  const metricCharts = charts.filter(({ measure }) => measure === 'METRIC').sort(compareCharts);
  function renderChart({ name, vendor, measure, points, fallKeys }: Chart) {
    const label = measure === 'METRIC' ? `${name}, ${formatEnum(vendor)}` : name;
    return (
      <li key={label}>
        <h3>
          <bdi title={name}>{name}</bdi>
          {measure === 'METRIC' && <span class="hint">{formatEnum(vendor)}</span>}
          {fallKeys.length > 0 && <Badge status="FELL" />}
        </h3>
        <RateChart
          label={label}
          points={points}
          fallKeys={fallKeys}
          cursor={cursor}
          maxAxisMin={MAX_AXIS_MIN}
        />
      </li>
    );
  }
  const actions = (
    <>
      {patronusQuery.errors.length > 0 && <StaleBadge of={patronusQuery} />}
      {hasEarlier && (
        <button
          class="quiet"
          onClick={() => navigate({ ...view, history: length + DEFAULT_HISTORY_LENGTH }, { replace: true })}
        >
          Earlier releases
        </button>
      )}
    </>
  );
  const hint = `${hasEarlier ? 'the newest' : 'all'} ${pluralize(releases.length, 'release')}, with 95% intervals`;
  return (
    <Panel title="Rates" hint={releases.length > 0 && hint} query={query} actions={actions}>
      {query.data && releases.length === 0 && <Empty>No mainline release began in this period.</Empty>}
      {releases.length > 0 && (
        <>
          <ol class="charts totals">
            {charts
              .filter(({ measure }) => measure !== 'METRIC')
              .sort((a, b) => b.measure.localeCompare(a.measure))
              .map(renderChart)}
          </ol>
          <ExpandableList
            class="charts"
            items={metricCharts}
            collapsedCount={Math.max(
              COLLAPSED_CHART_COUNT,
              metricCharts.filter(({ fallKeys }) => fallKeys.length > 0).length,
            )}
          >
            {renderChart}
          </ExpandableList>
          {(patronusQuery.isLoading || patronusQuery.isPlaceholder) && <Loading />}
        </>
      )}
    </Panel>
  );
}
