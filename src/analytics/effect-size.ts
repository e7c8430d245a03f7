/** How large a change must be, for the release review and the production review alike. */

/** The smallest decrease of a rate that a series of releases or days can report. */
export const MIN_RATE_DECREASE = 0.03;

/** The smallest reported change of a mean score, as a ratio of its scale. */
export const MIN_SCORE_CHANGE = 0.1;

/** The scale of scores is 0 to 1, extended to include `minScore` and `maxScore`. */
export const getScoreRange = (minScore: number, maxScore: number) =>
  [Math.min(minScore, 0), Math.max(maxScore, 1)] as const;
