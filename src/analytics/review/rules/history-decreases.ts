import { formatPercent } from '../../../format.ts';
import { MIN_RATE_DECREASE } from '../../effect-size.ts';
import { countDecided, computePassRate } from '../../pass-rate.ts';
import { findChangePoint, type ChangePoint, type SearchOptions } from '../change-point.ts';
import type { Vendor } from '../evidence.ts';
import { formatCounts, getSubjectKey, type Observation } from '../finding.ts';
import { getTestWeight, isTestedByPath } from '../measures.ts';
import type { FamilyTest } from '../multiple-testing.ts';
import { countAt, truncateSeries, type Series } from '../series.ts';
import { listCandidateTestCases, selectPath, type MeasureSeries, type Timeline } from '../timeline.ts';

/** The p-value at which an accepted release counts as having had a decrease. */
const ACCEPTED_DECREASE_P_VALUE = 0.05;

export interface HistoryObservation extends Observation {
  readonly changePoint?: ChangePoint;
}

/** A journey's series, and the age up to which its decreases are excused. */
export interface ExcusedSeries {
  readonly series: Series;
  readonly excusedAge: number | undefined;
}

/** Finds the change point of all `parts` together. If an excused release had a decrease, the search restarts there. */
export function findUnexcusedChange(parts: readonly ExcusedSeries[], options: SearchOptions) {
  const allSeries = parts.flatMap(({ series }) => series);
  const change = findChangePoint(allSeries, options);
  const age = Math.min(...parts.map(({ excusedAge }) => excusedAge ?? Infinity));
  if (!change || age === Infinity) return change;
  const hadDecrease =
    change.sinceAge >= age ||
    (findChangePoint(allSeries, options, age)?.pValue ?? 1) <= ACCEPTED_DECREASE_P_VALUE;
  if (!hadDecrease) return change;
  return findChangePoint(
    parts.flatMap(({ series, excusedAge }) => truncateSeries(series, excusedAge ?? Infinity)),
    options,
  );
}

function observeChange(
  { kind, vendor, metric, label, path }: MeasureSeries,
  parts: readonly (ExcusedSeries & Pick<MeasureSeries, 'getVerdict'>)[],
  family: FamilyTest['family'],
  excludedAges?: readonly number[],
): HistoryObservation[] {
  const changePoint = findUnexcusedChange(parts, { kind: 'RATE', excludedAges });
  if (!changePoint) return [];
  const { sinceAge, referenceAges, difference, pValue } = changePoint;
  const series = parts.flatMap((part) => part.series);
  const [reference, candidate] = [countAt(series, referenceAges), countAt(series, [0])];
  const [referenceRate, candidateRate] = [
    computePassRate(reference).rate ?? 0,
    computePassRate(candidate).rate ?? 0,
  ];
  const from =
    referenceAges.length === 1
      ? formatCounts(reference)
      : `${formatPercent(referenceRate)} over ${referenceAges.length} earlier releases`;
  const isLarge = difference >= MIN_RATE_DECREASE - 1e-9;
  return [
    {
      kind,
      vendor,
      metric,
      path,
      changePoint,
      sinceAge,
      baseline: countAt(series, referenceAges.slice(0, 1)),
      candidate,
      test: {
        family,
        pValue: isLarge ? pValue : 1,
        minPValue: 0,
        weight: getTestWeight({ kind, metric, path }),
      },
      testCases: parts.flatMap((part) =>
        listCandidateTestCases(part.series).filter((testCase) => part.getVerdict(testCase) === false),
      ),
      affectedCount: difference * countDecided(candidate),
      isAcceptable: true,
      describe: (location) =>
        candidateRate < referenceRate
          ? `${label} fell from ${from} to ${formatCounts(candidate)} ${location}`
          : `${label} fell by ${Math.round(100 * difference)} points on like test cases ${location}, which a changed mix hides in the totals`,
    },
  ];
}

/** Tests every rate of a journey, and of its paths, for a sudden, lasting or gradual decrease. */
export function observeHistoryDecreases({ releases, measures, paths }: Timeline, excusedAge?: number) {
  // With two releases, this would repeat the test against the baseline.
  if (releases.length < 3) return [];
  // A vendor's verdict shows the end of a regression more clearly than one metric or path does. It is tested first.
  const excludedAges = new Map<Vendor | undefined, readonly number[] | undefined>();
  return measures.flatMap((measure) =>
    [undefined, ...(isTestedByPath(measure, paths.length) ? paths : [])].flatMap((path) => {
      const { vendor, metric, series, getVerdict } = measure;
      const parts = [{ series: selectPath(series, path), excusedAge, getVerdict }];
      const observations = observeChange({ ...measure, path }, parts, 'HISTORY', excludedAges.get(vendor));
      if (!metric && !path) excludedAges.set(vendor, observations[0]?.changePoint?.excludedAges);
      return observations;
    }),
  );
}

/** Tests each rate over all journeys together. `measures` holds one item for each journey and rate. */
export function observeCombinedDecreases<Part extends MeasureSeries & ExcusedSeries>(
  measures: readonly Part[],
) {
  return [...Map.groupBy(measures, getSubjectKey).values()].flatMap((parts) =>
    parts[0] && parts.length > 1
      ? observeChange(parts[0], parts, 'ALL_JOURNEYS').map((observation) => ({
          ...observation,
          parts,
          describe: () => observation.describe(`over ${parts.length} journeys together`),
        }))
      : [],
  );
}
