/** The normal quantile that leaves 2.5% in each tail. Every interval here is a 95% one. */
export const Z_95 = 1.959963984540054;

export interface Interval {
  lower: number;
  upper: number;
}

/** Wilson's score interval for a proportion. Needs at least one trial. */
export function computeWilsonInterval(successCount: number, failureCount: number): Interval {
  // Computing each bound from its own side makes it exactly 0 or 1 when all trials agree.
  return {
    lower: computeWilsonLowerBound(successCount, failureCount),
    upper: 1 - computeWilsonLowerBound(failureCount, successCount),
  };
}

export function computeWilsonLowerBound(successCount: number, failureCount: number): number {
  if (successCount === 0) return 0;
  const trials = successCount + failureCount;
  const spread = Z_95 * Math.sqrt((successCount * failureCount) / trials + Z_95 ** 2 / 4);
  return (successCount + Z_95 ** 2 / 2 - spread) / (trials + Z_95 ** 2);
}
