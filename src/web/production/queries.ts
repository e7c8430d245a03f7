import type { ResultOf } from 'gql.tada';
import { graphql } from '../api/graphql.ts';
import { RateFields } from '../components/rate.tsx';

export const PeriodFields = graphql(
  `
    fragment Period on ProductionPeriod {
      start
      end
      averageScore
      passRate {
        ...Rate
      }
    }
  `,
  [RateFields],
);

export const FindingFields = graphql(`
  fragment ProductionFindingRow on ProductionFinding {
    kind
    message
    since
    criterion {
      app
      criteria
    }
    segment {
      key
      value
    }
  }
`);

export const OverviewQuery = graphql(
  `
    query Production {
      productionReview {
        status
        findings {
          ...ProductionFindingRow
        }
        criteria {
          app
          criteria
          reference {
            ...Rate
          }
          current {
            ...Rate
          }
          periods {
            ...Period
          }
        }
      }
    }
  `,
  [FindingFields, PeriodFields, RateFields],
);

export const CriterionQuery = graphql(
  `
    query ProductionCriterion($criteria: String!, $app: String) {
      productionReview {
        criterion(criteria: $criteria, app: $app) {
          app
          reference {
            ...Rate
          }
          current {
            ...Rate
          }
          findings {
            ...ProductionFindingRow
          }
          periods(hours: 6) {
            ...Period
          }
          segments {
            key
            value
            reference {
              ...Rate
            }
            current {
              ...Rate
            }
            periods {
              ...Period
            }
          }
        }
      }
    }
  `,
  [FindingFields, PeriodFields, RateFields],
);

export type Period = ResultOf<typeof PeriodFields>;
export type Finding = ResultOf<typeof FindingFields>;

export const isSameCriterion = (a: Finding['criterion'], b: Finding['criterion']) =>
  a.app === b.app && a.criteria === b.criteria;

export const isSameSegment = (a?: Finding['segment'], b?: Finding['segment']) =>
  Boolean(a) && a?.key === b?.key && a?.value === b?.value;

/** Such as "lang = de" for the key `tag:lang`. */
export const formatSegment = ({ key, value }: NonNullable<Finding['segment']>) =>
  `${key.replace(/^tag:/, '')} = ${value}`;
