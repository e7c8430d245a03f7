import { adjustByBenjaminiHochberg } from '../significance.ts';
import { roundPValue, type DecreaseTest } from './exact-test.ts';

/**
 * The false discovery rate of each family of tests. The tests are discrete and correlated, so together they reject
 * far less often than the sum suggests. test/analytics/review/simulation.test.ts measures the result.
 */
const SIGNIFICANCE_LEVELS = {
  /** The candidate against the baseline, when the history is too short to add evidence. */
  TWO_RELEASES: 0.05,
  BASELINE: 0.005,
  HISTORY: 0.005,
  ALL_JOURNEYS: 0.001,
  STABILITY: 0.02,
  SCORES: 0.005,
  USAGE: 0.01,
};

export interface FamilyTest extends DecreaseTest {
  readonly family: keyof typeof SIGNIFICANCE_LEVELS;
  /** Its part of the family's significance level, relative to the other tests. The default is 1. */
  readonly weight?: number;
  /** Each later attempt is adjusted separately, so that a retry cannot dilute the evidence of another attempt. */
  readonly attempt?: number;
}

export type AdjustedPValues = ReadonlyMap<FamilyTest, number>;

/**
 * Adjusts each family of `tests` by the weighted Benjamini-Hochberg procedure. A test whose `minPValue` exceeds the
 * significance level is omitted, since it would only reduce the power of the others.
 */
export function adjustPValues(tests: readonly FamilyTest[]): AdjustedPValues {
  const testable = tests.filter(({ minPValue, family }) => minPValue <= SIGNIFICANCE_LEVELS[family]);
  return new Map(
    [...Map.groupBy(testable, ({ family, attempt = 1 }) => `${family} ${attempt}`).values()].flatMap(
      (family) => {
        const meanWeight = family.reduce((sum, { weight = 1 }) => sum + weight, 0) / family.length;
        const adjusted = adjustByBenjaminiHochberg(
          family.map(({ pValue, weight = 1 }) => (pValue * meanWeight) / weight),
        );
        return family.map((test, index) => [test, roundPValue(adjusted[index] ?? 1)] as const);
      },
    ),
  );
}

export const isSignificant = (test: FamilyTest, adjusted: AdjustedPValues) =>
  (adjusted.get(test) ?? 1) <= SIGNIFICANCE_LEVELS[test.family];

interface Tested {
  readonly test?: FamilyTest;
  readonly isCertain?: boolean;
}

export const adjustObservations = (observations: readonly Tested[]) =>
  adjustPValues(observations.flatMap(({ test }) => test ?? []));

/** Whether an observation needs no test, or its test is significant. */
export const isConfirmed = ({ test, isCertain = false }: Tested, adjusted: AdjustedPValues) =>
  !test || isCertain || isSignificant(test, adjusted);

/** Returns the `observations` that are confirmed when they are adjusted together. */
export function selectConfirmed<Item extends Tested>(observations: readonly Item[]): Item[] {
  const adjusted = adjustObservations(observations);
  return observations.filter((observation) => isConfirmed(observation, adjusted));
}
