import type { ResultOf } from 'gql.tada';
import { graphql } from './graphql.ts';
import { countVerdicts, RateFields } from '../components/rate.tsx';
import { formatCount } from '../format.ts';

export const CoverageFields = graphql(
  `
    fragment Coverage on TestCaseSet {
      outcomes {
        total
        passRate {
          ...Rate
        }
      }
      evaluationSummary {
        passRate {
          ...Rate
        }
        metrics {
          name
          evaluatorId
          passRate {
            ...Rate
          }
        }
      }
    }
  `,
  [RateFields],
);

type Coverage = ResultOf<typeof CoverageFields>;

export interface CoverageGap {
  /** Undefined if the gap is in the count of conversations with any Patronus verdict. */
  criterion?: string;
  judgedCount: number;
  totalCount: number;
}

const MIN_JUDGED_RATIO = 0.9;

/** Test cases that errored are not judged, so the denominator is those with a verdict from either vendor. */
const countJudgeable = ({ outcomes, evaluationSummary }: Coverage) =>
  Math.max(
    countVerdicts(outcomes.passRate),
    evaluationSummary ? countVerdicts(evaluationSummary.passRate) : 0,
  );

/** A criterion has one entry in `metrics` for each evaluator, and these can judge the same test cases. */
function countByCriterion(coverage: Coverage) {
  const counts = new Map<string, number>();
  for (const { name, passRate } of coverage.evaluationSummary?.metrics ?? [])
    counts.set(name, Math.min((counts.get(name) ?? 0) + countVerdicts(passRate), countJudgeable(coverage)));
  return counts;
}

/**
 * Finds the criteria that judged a smaller ratio of the test cases in `current` than in `previous`. One that judges a
 * sample may be two standard deviations below its previous ratio.
 */
export function findCriterionGaps(current: Coverage, previous?: Coverage | null): CoverageGap[] {
  if (!previous) return [];
  const counts = countByCriterion(current);
  return [...countByCriterion(previous)].flatMap(([criterion, previousCount]) => {
    const ratio = previousCount / countJudgeable(previous);
    const expectedCount = ratio * countJudgeable(current);
    const minCount = MIN_JUDGED_RATIO * expectedCount - 2 * Math.sqrt(expectedCount * (1 - ratio));
    const judgedCount = counts.get(criterion) ?? 0;
    return judgedCount < minCount ? { criterion, judgedCount, totalCount: current.outcomes.total } : [];
  });
}

/** Finds where Patronus has judged too few conversations of `current`: overall, or else by criterion. */
export function findCoverageGaps(current: Coverage, previous?: Coverage | null): CoverageGap[] {
  if (!current.evaluationSummary) return [];
  const totalCount = current.outcomes.total;
  const judgedCount = countVerdicts(current.evaluationSummary.passRate);
  // Early in a run Confident has few verdicts too, so matching its count is not sufficient.
  const minCount = Math.max(countVerdicts(current.outcomes.passRate), MIN_JUDGED_RATIO * totalCount);
  return judgedCount < minCount ? [{ judgedCount, totalCount }] : findCriterionGaps(current, previous);
}

/** Such as "1 of 60", or "0 of 60 on no-pii, and too few on 2 more". */
export function formatCoverageGaps([gap, ...others]: CoverageGap[]): string {
  if (!gap) return '';
  const counts = `${formatCount(gap.judgedCount)} of ${formatCount(gap.totalCount)}`;
  const more = others.length > 0 ? `, and too few on ${formatCount(others.length)} more` : '';
  return gap.criterion === undefined ? counts : `${counts} on ${gap.criterion}${more}`;
}
