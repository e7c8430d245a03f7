import { graphql } from '../api/graphql.ts';
import { useGatewayQuery } from '../api/use-gateway-query.ts';
import { ExpandableList } from '../components/expandable-list.tsx';
import { Link } from '../components/link.tsx';
import { ErrorNotice } from '../components/panel.tsx';
import { getDisplayName } from '../format.ts';
import { useLocation } from '../view.ts';
import { isSameCriterion, type Finding } from './queries.ts';

const COLLAPSED_FINDING_COUNT = 8;
const COLLAPSED_RELEASE_FINDING_COUNT = 2;

/** A query of its own, since a release review can take hundreds of Confident calls. */
const ReleaseFindingsQuery = graphql(`
  query ProductionAndReleases {
    productionReview {
      findings {
        criterion {
          app
          criteria
        }
        releaseFindings {
          message
          journey {
            id
            name
          }
        }
      }
    }
  }
`);

/** Each finding links to its criterion and segment, above what the newest release's review says of that criterion. */
export function Findings({ findings }: { findings: Finding[] }) {
  const isOverview = useLocation().view.production?.criterion === undefined;
  const query = useGatewayQuery(ReleaseFindingsQuery, {}, { callsPatronus: true });
  const listReleaseFindings = ({ criterion }: Finding) =>
    query.data?.productionReview?.findings.find((other) => isSameCriterion(other.criterion, criterion))
      ?.releaseFindings ?? [];

  function renderFinding(finding: Finding) {
    const { kind, message, criterion, segment } = finding;
    const releaseFindings = listReleaseFindings(finding);
    const to = {
      criterion: criterion.criteria,
      app: criterion.app ?? undefined,
      segment: segment ?? undefined,
    };
    return (
      <li key={JSON.stringify([kind, criterion])}>
        <Link class="row finding bad" to={{ production: to }}>
          <span class="icon" aria-hidden="true">
            !
          </span>
          <span>
            {message} {isOverview && kind === 'PASS_RATE_FELL' && <span class="read">Read the failures</span>}
          </span>
        </Link>
        {releaseFindings.length > 0 && (
          <div class="symptoms">
            <p class="hint">The newest release's review also has findings on it</p>
            <ExpandableList items={releaseFindings} collapsedCount={COLLAPSED_RELEASE_FINDING_COUNT}>
              {({ message, journey }) => (
                <li key={`${journey?.id} ${message}`}>
                  <Link class="row release-finding" to={{ journey: journey?.id }}>
                    <span>
                      {journey && <b dir="auto">{getDisplayName(journey)}: </b>}
                      {message}
                    </span>
                  </Link>
                </li>
              )}
            </ExpandableList>
          </div>
        )}
      </li>
    );
  }
  const releaseErrors = query.errors.filter(({ path }) => path?.includes('releaseFindings'));
  return (
    <>
      <ExpandableList items={findings} collapsedCount={COLLAPSED_FINDING_COUNT}>
        {renderFinding}
      </ExpandableList>
      <ErrorNotice query={{ ...query, errors: releaseErrors }} />
    </>
  );
}
