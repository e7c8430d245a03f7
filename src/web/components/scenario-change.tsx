import type { ResultOf } from 'gql.tada';
import { pluralize } from '../../format.ts';
import { graphql } from '../api/graphql.ts';
import { joinParts } from '../format.ts';
import { countVerdicts, formatPassCount, RateFields } from './rate.tsx';

export const ScenarioChangeFields = graphql(
  `
    fragment ScenarioComparison on ScenarioChange {
      change
      failingReleaseCount
      earlierPassRate {
        ...Rate
      }
      baseline {
        id
        outcome
      }
      candidate {
        id
      }
    }
  `,
  [RateFields],
);

export type ScenarioChange = ResultOf<typeof ScenarioChangeFields>;

/** The id of the baseline's test case to compare with, preferably one that passed. */
export const getBaselineId = ({ baseline }: ScenarioChange) =>
  (baseline.find(({ outcome }) => outcome === 'PASSED') ?? baseline[0])?.id;

/** Such as "Failed 3 releases in a row · 17 of 20 passed in the history". */
export const formatScenarioHistory = ({ failingReleaseCount, earlierPassRate }: ScenarioChange) =>
  joinParts([
    failingReleaseCount > 1 && `Failed ${pluralize(failingReleaseCount, 'release')} in a row`,
    earlierPassRate &&
      countVerdicts(earlierPassRate) > 1 &&
      `${formatPassCount(earlierPassRate)} passed in the history`,
  ]);
