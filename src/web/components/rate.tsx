import type { ResultOf } from 'gql.tada';
import { graphql } from '../api/graphql.ts';
import { formatCount, formatRate } from '../format.ts';

export const RateFields = graphql(`
  fragment Rate on PassRate {
    passed
    failed
    rate
    lower
    upper
  }
`);

export type Rate = ResultOf<typeof RateFields>;

const NO_BREAK_SPACE = '\u00a0';

export const formatInterval = ({ rate, lower, upper }: Rate) =>
  rate === null ? 'none decided' : [formatRate(lower), 'to', formatRate(upper)].join(NO_BREAK_SPACE);

export const countVerdicts = ({ passed, failed }: Pick<Rate, 'passed' | 'failed'>) => passed + failed;

export const formatPassCount = ({ passed, failed }: Rate) =>
  `${formatCount(passed)} of ${formatCount(passed + failed)}`;

/** Plots the rate and its confidence interval on an axis from 0 to 100%. */
export function RateBar({ of: { rate, lower, upper } }: { of: Rate }) {
  return (
    <svg class="rate-bar" aria-hidden="true">
      <line class="track" x2="100%" y1="50%" y2="50%" />
      {rate !== null && lower !== null && upper !== null && (
        <>
          <line class="band" x1={`${lower * 100}%`} x2={`${upper * 100}%`} y1="50%" y2="50%" />
          <circle class="dot" cx={`${rate * 100}%`} cy="50%" r="4.5" />
        </>
      )}
    </svg>
  );
}
