import { useState } from 'preact/hooks';
import { pluralize } from '../../format.ts';
import { Badge } from '../components/badge.tsx';
import { ExpandableList } from '../components/expandable-list.tsx';
import { Link } from '../components/link.tsx';
import { RateChart, type RateChartProps } from '../components/rate-chart.tsx';
import { countVerdicts, type Rate } from '../components/rate.tsx';
import { formatDate, formatRate, formatScore, joinParts } from '../format.ts';
import type { ProductionView } from '../view.ts';
import type { Finding, Period } from './queries.ts';

const COLLAPSED_CHART_COUNT = 8;

const HOUR_MS = 3_600_000;

/** Such as "24 hours to 13:02 UTC". */
const formatPeriod = ({ start, end }: Pick<Period, 'start' | 'end'>) =>
  `${pluralize((Date.parse(end) - Date.parse(start)) / HOUR_MS, 'hour')} to ${end.slice(11, 16)} UTC`;

interface PeriodChartProps extends Pick<RateChartProps, 'label' | 'cursor'> {
  periods: Period[];
  findings: Finding[];
}

/** Periods end at the time of the request, so their keys are indexes, which a poll does not change. */
export function PeriodChart({ periods, findings, ...props }: PeriodChartProps) {
  const points = periods.map(({ passRate, averageScore, ...period }, index) => ({
    key: String(index),
    label: formatPeriod(period),
    detail: formatDate(period.end),
    rate: passRate,
    caveat:
      passRate.rate === null && averageScore !== null
        ? `mean ${formatScore(averageScore).join()}`
        : undefined,
  }));
  const fallKeys = findings.flatMap(({ since }) =>
    since ? String(periods.findIndex(({ end }) => Date.parse(end) > Date.parse(since))) : [],
  );
  return <RateChart {...props} points={points} fallKeys={fallKeys} />;
}

export interface Chart {
  name: string;
  detail?: string | null;
  to: ProductionView;
  isSelected?: boolean;
  reference: Rate | null;
  current: Rate;
  periods: Period[];
  findings: Finding[];
}

export const formatChange = ({ reference, current }: Pick<Chart, 'reference' | 'current'>) =>
  reference && countVerdicts(reference) > 0
    ? `${formatRate(reference.rate)} → ${formatRate(current.rate)}`
    : countVerdicts(current) > 0 && 'new';

/** Orders the charts with findings first, then by current failures. */
const compareCharts = (a: Chart, b: Chart) =>
  b.findings.length - a.findings.length || b.current.failed - a.current.failed;

/** Small multiples of daily rates, with one shared cursor. Each title is a link to `to`. */
export function ChartList({ charts }: { charts: Chart[] }) {
  const cursor = useState<string>();
  const findingCount = charts.filter(({ findings }) => findings.length > 0).length;
  return (
    <ExpandableList
      class="charts"
      items={charts.toSorted(compareCharts)}
      collapsedCount={Math.max(COLLAPSED_CHART_COUNT, findingCount)}
    >
      {(chart) => {
        const { name, detail, to, isSelected, periods, findings } = chart;
        const label = joinParts([name, detail]);
        return (
          <li key={label} class={isSelected ? 'selected' : undefined}>
            <h3>
              <Link to={{ production: to }} title={label} aria-current={isSelected && 'true'}>
                <bdi>{name}</bdi>
              </Link>
              {findings[0] && <Badge status={findings[0].kind === 'RESULTS_MISSING' ? 'MISSING' : 'FELL'} />}
            </h3>
            <p class="hint">
              <bdi>{joinParts([detail, formatChange(chart)])}</bdi>
            </p>
            <PeriodChart label={label} periods={periods} findings={findings} cursor={cursor} />
          </li>
        );
      }}
    </ExpandableList>
  );
}
