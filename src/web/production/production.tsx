import { useEffect } from 'preact/hooks';
import { pluralize } from '../../format.ts';
import { useGatewayQuery } from '../api/use-gateway-query.ts';
import { Badge, getTone } from '../components/badge.tsx';
import { IgnoredParametersNotice } from '../components/link-notices.tsx';
import { Link } from '../components/link.tsx';
import { Empty, Panel } from '../components/panel.tsx';
import { joinParts } from '../format.ts';
import { PageHeader, SectionTabs } from '../page-header.tsx';
import type { ProductionView } from '../view.ts';
import { ChartList, formatChange, PeriodChart } from './charts.tsx';
import { Failures } from './failures.tsx';
import { Findings } from './findings.tsx';
import { Judges } from './judges.tsx';
import { CriterionQuery, formatSegment, isSameCriterion, isSameSegment, OverviewQuery } from './queries.ts';

const PERIODS = 'the last 24 hours against the 14 days before';
const STATUS_TEXTS = {
  OK: 'Nothing got worse.',
  NO_DATA:
    'There is nothing to compare yet. Production results are those with no link tag and no experiment.',
};

function Overview({ view }: { view: ProductionView }) {
  const query = useGatewayQuery(OverviewQuery, {}, { callsPatronus: true });
  const review = query.data?.productionReview;
  const hasSeveralApps = new Set(review?.criteria.map(({ app }) => app)).size > 1;
  const charts = review?.criteria.map((criterion) => ({
    ...criterion,
    name: criterion.criteria,
    detail: hasSeveralApps ? criterion.app : undefined,
    to: { criterion: criterion.criteria, app: criterion.app ?? undefined },
    findings: review.findings.filter((finding) => isSameCriterion(finding.criterion, criterion)),
  }));
  return (
    <>
      <h1>Production</h1>
      <Panel title="Review" hint={PERIODS} class={`review ${getTone(review?.status ?? '')}`} query={query}>
        {review && (
          <p class="headline">
            <Badge status={review.status} />
            {review.status === 'ALERT' ? (
              <b>{pluralize(review.findings.length, 'finding')}</b>
            ) : (
              STATUS_TEXTS[review.status]
            )}
          </p>
        )}
        {review?.status === 'ALERT' && <Findings findings={review.findings} />}
      </Panel>
      {charts && charts.length > 0 && (
        <>
          <Panel
            title="Criteria"
            hint="pass rates by day, with 95% intervals"
            query={{ ...query, errors: [] }}
          >
            <ChartList charts={charts} />
          </Panel>
          <div class="production-columns">
            <Failures view={view} />
            <Judges />
          </div>
        </>
      )}
      {charts?.length === 0 && <Judges />}
    </>
  );
}

function Criterion({ view, criteria }: { view: ProductionView; criteria: string }) {
  const query = useGatewayQuery(CriterionQuery, { criteria, app: view.app }, { callsPatronus: true });
  const review = query.data?.productionReview;
  const criterion = review?.criterion;
  // The only value of a key usually covers all results, and would repeat the criterion's chart.
  const charts = criterion?.segments
    .filter(
      ({ current, reference }) => !reference || JSON.stringify(current) !== JSON.stringify(criterion.current),
    )
    .map(({ key, value, ...rates }) => {
      const isSelected = isSameSegment(view.segment, { key, value });
      return {
        ...rates,
        name: formatSegment({ key, value }),
        isSelected,
        to: { ...view, segment: isSelected ? undefined : { key, value } },
        findings: criterion.findings.filter(({ segment }) => isSameSegment(segment, { key, value })),
      };
    });
  return (
    <>
      <h1>
        <Link to={{ production: {} }}>Production</Link> / <bdi>{criteria}</bdi>
      </h1>
      <Panel
        title="Pass rate"
        hint={
          criterion && joinParts([criterion.app, formatChange(criterion), 'by 6 hours, with 95% intervals'])
        }
        class="criterion"
        query={query}
      >
        {review && !criterion && query.errors.length === 0 && (
          <Empty>This criterion has no production result in the last 15 days.</Empty>
        )}
        {criterion && criterion.findings.length > 0 && <Findings findings={criterion.findings} />}
        {criterion && (
          <PeriodChart label={criteria} periods={criterion.periods} findings={criterion.findings} />
        )}
      </Panel>
      {charts && charts.length > 0 && (
        <Panel
          title="Segments"
          hint="pass rates by day. Select one for its failures"
          query={{ ...query, errors: [] }}
        >
          <ChartList charts={charts} />
        </Panel>
      )}
      {criterion && <Failures view={view} />}
    </>
  );
}

/** What got worse in real traffic. It is the front page if Confident has no key, which `hasJourneys` tells. */
export function Production({ view, hasJourneys }: { view: ProductionView; hasJourneys: boolean }) {
  const { criterion, app } = view;
  useEffect(() => void (document.title = joinParts([criterion, 'Production', 'evalgraph'])), [criterion]);
  return (
    <>
      <PageHeader>{hasJourneys && <SectionTabs isProduction />}</PageHeader>
      <main class="production">
        <IgnoredParametersNotice />
        {criterion === undefined ? (
          <Overview view={view} />
        ) : (
          <Criterion key={JSON.stringify([criterion, app])} view={view} criteria={criterion} />
        )}
      </main>
    </>
  );
}
