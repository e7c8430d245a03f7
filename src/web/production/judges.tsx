import { pluralize } from '../../format.ts';
import { graphql } from '../api/graphql.ts';
import { useGatewayQuery } from '../api/use-gateway-query.ts';
import { ExpandableList } from '../components/expandable-list.tsx';
import { Empty, Panel } from '../components/panel.tsx';
import { formatInterval, formatPassCount, RateBar, RateFields } from '../components/rate.tsx';
import { formatRate, joinParts } from '../format.ts';

const FEEDBACK_DAYS = 90;
const DAY_MS = 86_400_000;
const COLLAPSED_JUDGE_COUNT = 8;

const JudgesQuery = graphql(
  `
    query Judges($since: DateTime!) {
      judgeAccuracy(filter: { afterDatetime: $since }) {
        criteria
        upheld {
          ...Rate
        }
        falsePasses
        falseFailures
      }
    }
  `,
  [RateFields],
);

/** How often people upheld each judge, least trusted first. */
export function Judges() {
  const since = new Date((Math.floor(Date.now() / DAY_MS) - FEEDBACK_DAYS) * DAY_MS).toISOString();
  const query = useGatewayQuery(JudgesQuery, { since }, { callsPatronus: true, isPolled: false });
  const judges = query.data?.judgeAccuracy;
  return (
    <Panel title="Judges" hint={`upheld by people, in the last ${FEEDBACK_DAYS} days`} query={query}>
      {judges?.length === 0 && <Empty>Nobody has marked a verdict as right or wrong in Patronus.</Empty>}
      <ExpandableList items={judges ?? []} collapsedCount={COLLAPSED_JUDGE_COUNT}>
        {({ criteria, upheld, falsePasses, falseFailures }) => (
          <li key={criteria}>
            <div class="row judge">
              <bdi class="name">{criteria}</bdi>
              <strong>{formatRate(upheld.rate)}</strong>
              <RateBar of={upheld} />
              <span class="hint">
                {joinParts([
                  formatPassCount(upheld),
                  formatInterval(upheld),
                  `${falsePasses} false ${falsePasses === 1 ? 'pass' : 'passes'}`,
                  pluralize(falseFailures, 'false failure'),
                ])}
              </span>
            </div>
          </li>
        )}
      </ExpandableList>
      {Boolean(judges?.length) && (
        <p class="hint">
          People choose what to review, often what looks wrong, so these rates hold for the reviewed verdicts
          only.
        </p>
      )}
    </Panel>
  );
}
