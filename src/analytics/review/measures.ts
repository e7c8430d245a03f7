import { listMetrics, type Evidence, type MetricName, type Vendor } from './evidence.ts';
import { formatMetric, type Subject } from './finding.ts';
import type { VerdictGetter } from './pairing.ts';

/** A pass rate that the review tests for a decrease. */
export interface Measure extends Subject {
  /** The grammatical subject of a finding's message. */
  readonly label: string;
  readonly getVerdict: VerdictGetter<Evidence>;
}

type Releases = readonly (readonly Evidence[])[];

export const createMetricGetter =
  ({ vendor, name }: MetricName): VerdictGetter<Evidence> =>
  ({ metrics }) => {
    const outcome = metrics[vendor].get(name)?.outcome;
    return outcome === 'PASSED' ? true : outcome === 'FAILED' ? false : null;
  };

export const hasVerdicts = <T>(testCases: readonly T[], getVerdict: VerdictGetter<T>) =>
  testCases.some((testCase) => getVerdict(testCase) !== null);

/** Splits the metrics of `vendor` by whether they have verdicts in every one of `releases` that the vendor judged. */
function partitionMetrics(releases: Releases, metrics: readonly MetricName[], vendor: Vendor) {
  const getters = metrics.filter((metric) => metric.vendor === vendor).map(createMetricGetter);
  const judged = releases.filter((release) => getters.some((getter) => hasVerdicts(release, getter)));
  const shared = getters.filter((getter) => judged.every((release) => hasVerdicts(release, getter)));
  return { shared, unshared: getters.filter((getter) => !shared.includes(getter)) };
}

/**
 * Returns Confident's verdict as if all `releases` had the same metrics. Otherwise adding a strict metric would
 * look like a decrease, and removing one could hide a decrease.
 */
export function createSharedVerdictGetter(
  releases: Releases,
  metrics = listMetrics(releases.flat()),
): VerdictGetter<Evidence> {
  const { shared, unshared } = partitionMetrics(releases, metrics, 'CONFIDENT');
  if (shared.length === 0 || unshared.length === 0) return ({ verdict }) => verdict;
  return (testCase) => {
    const failsUnshared = testCase.verdict === false && unshared.some((get) => get(testCase) === false);
    return failsUnshared ? shared.every((get) => get(testCase) !== false) : testCase.verdict;
  };
}

/** Patronus's verdict over the shared criteria. With only one, that criterion's own measure is identical. */
function listPatronusMeasures(releases: Releases, metrics: readonly MetricName[]): Measure[] {
  const { shared } = partitionMetrics(releases, metrics, 'PATRONUS');
  if (shared.length < 2) return [];
  function getVerdict(testCase: Evidence) {
    let verdict: boolean | null = null;
    for (const get of shared) if (verdict !== false) verdict = get(testCase) ?? verdict;
    return verdict;
  }
  return [{ kind: 'PASS_RATE_FELL', vendor: 'PATRONUS', label: "Patronus's pass rate", getVerdict }];
}

/** Returns each vendor's verdict, the follow rate, and every metric of `releases`. */
export function listMeasures(releases: Releases): Measure[] {
  const metrics = listMetrics(releases.flat());
  return [
    {
      kind: 'PASS_RATE_FELL',
      vendor: 'CONFIDENT',
      label: "Confident's pass rate",
      getVerdict: createSharedVerdictGetter(releases, metrics),
    },
    ...listPatronusMeasures(releases, metrics),
    { kind: 'FOLLOW_RATE_FELL', label: 'The follow rate', getVerdict: ({ followed }) => followed },
    ...metrics.map((metric) => ({
      kind: 'METRIC_FELL' as const,
      vendor: metric.vendor,
      metric,
      label: formatMetric(metric),
      getVerdict: createMetricGetter(metric),
    })),
  ];
}

/** Whether `measure` is tested on each path, and not only on the journey. One path would repeat the journey's test. */
export const isTestedByPath = ({ kind, vendor, metric }: Subject, pathCount: number) =>
  pathCount > 1 || kind === 'FOLLOW_RATE_FELL' || (vendor === 'CONFIDENT' && !metric);

/** Tests of a metric on a path are the most numerous, so they get a smaller part of the significance level. */
export const getTestWeight = ({ metric, path }: Subject) => (metric && path ? 0.25 : 1);
