import type { Metric } from './metrics.ts';
import { getConfidentVerdict } from './outcome.ts';
import { countDecided, countVerdictsBy } from './pass-rate.ts';
import { groupByPath, isSamePath, type Path } from './path.ts';
import { listMetrics, type Evidence } from './review/evidence.ts';
import { createMetricGetter, createSharedVerdictGetter, hasVerdicts } from './review/measures.ts';
import type { BothSides } from './review/pairing.ts';

type TestCase = Parameters<typeof getConfidentVerdict>[0] & { readonly intendedPath: Path };
type Total = Pick<Metric, 'name' | 'tally'> & { readonly intendedPath: Path };

/** The totals are used only if a metric can lack a verdict on at most this ratio of a side's test cases. */
const MAX_UNJUDGED_RATIO = 1 / 2;

const countVerdicts = (testCases: readonly TestCase[]) =>
  countDecided(countVerdictsBy(testCases, getConfidentVerdict));

/**
 * Whether Confident's totals for a path show that both sides were judged there by the same metrics. `testCases`
 * are all that the totals cover, which may be more than the sides. Those with no verdict, such as errored ones,
 * may still have added to a total, so they must be too few to be mistaken for a side that lacks the metric.
 */
export function haveSameMetrics(
  { baseline, candidate }: BothSides<TestCase>,
  testCases: readonly TestCase[],
  totals: readonly Total[],
): boolean {
  return groupByPath([...testCases, ...totals]).every(({ path, items }) => {
    const verdictsByMetric = new Map<string, number>();
    const covered: TestCase[] = [];
    for (const item of items) {
      if (!('tally' in item)) covered.push(item);
      else verdictsByMetric.set(item.name, (verdictsByMetric.get(item.name) ?? 0) + countDecided(item.tally));
    }
    const smallerSide = Math.min(
      ...[baseline, candidate].map((side) =>
        countVerdicts(side.filter((item) => isSamePath(item.intendedPath, path))),
      ),
    );
    const mostLacking = covered.length - Math.min(...verdictsByMetric.values(), covered.length);
    const undecided = covered.length - countVerdicts(covered);
    return smallerSide === 0 || mostLacking <= Math.min(undecided, smallerSide * MAX_UNJUDGED_RATIO);
  });
}

/**
 * Returns Confident's verdicts on one path's test cases, by id, computed from the metrics that both sides have there.
 * `hasLostFailures` is set if a metric that failed in the baseline no longer judges the path.
 */
export function computeSharedVerdicts(path: BothSides<Evidence>) {
  const { baseline, candidate } = path;
  const getVerdict = createSharedVerdictGetter([baseline, candidate]);
  const isLost = (measure: ReturnType<typeof createMetricGetter>) =>
    baseline.some((item) => measure(item) === false) && !hasVerdicts(candidate, measure);
  return {
    verdicts: [...baseline, ...candidate].map((item) => [item.id, getVerdict(item)] as const),
    hasLostFailures:
      hasVerdicts(candidate, getVerdict) && listMetrics(baseline).map(createMetricGetter).some(isLost),
  };
}
