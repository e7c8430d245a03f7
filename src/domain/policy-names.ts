import { listMetrics, resolveMetrics, VENDORS, type MetricName } from '../analytics/review/evidence.ts';
import type { Policy } from '../analytics/review/policy.ts';
import { createInputError, quote, VENDOR_NAMES } from '../errors.ts';
import { describeKnownNames } from '../metric-names.ts';
import { judgeRelease } from './judged-release.ts';
import type { Project } from './project.ts';
import type { ReviewedJourney } from './reviewed-journey.ts';

/** Yields the metrics of the newest release of each journey that is not among `reviewed`. */
async function* readOtherMetrics(project: Project, reviewed: readonly ReviewedJourney[]) {
  for (const journey of await project.listJourneys()) {
    if (reviewed.some((other) => other.journey === journey && other.candidate)) continue;
    const [release] = await journey.releases.list({ count: 1, mainline: undefined });
    if (release) yield listMetrics((await judgeRelease(release, {})).evidence);
  }
}

/**
 * Rejects a name in `policy.minimums` or `policy.critical` that no journey has, since a misspelling would disable its
 * rule. One policy serves the whole project, so other journeys are read while a name remains unresolved.
 */
export async function checkMetricNames(
  project: Project,
  policy: Policy,
  reviewed: readonly ReviewedJourney[],
) {
  const entries = [
    ...(policy.minimums ?? []).flatMap(({ metric }) =>
      metric ? { argument: 'policy.minimums', name: metric } : [],
    ),
    ...(policy.critical ?? []).map((name) => ({ argument: 'policy.critical', name })),
  ];
  const known: MetricName[] = reviewed.flatMap(({ verdict }) =>
    verdict.timeline.measures.flatMap(({ metric }) => metric ?? []),
  );
  const findUnknown = () => entries.find(({ name }) => resolveMetrics(name, known).length === 0);
  if (!findUnknown()) return;
  for await (const metrics of readOtherMetrics(project, reviewed)) {
    known.push(...metrics);
    if (!findUnknown()) return;
  }
  const { argument = '', name = '' } = findUnknown() ?? {};
  const lists = VENDORS.map((vendor) => {
    const names = known.filter((metric) => metric.vendor === vendor).map((metric) => metric.name);
    return `${VENDOR_NAMES[vendor]} has ${describeKnownNames(name, names)}`;
  });
  throw createInputError(argument, `names ${quote(name)}, which no journey has. ${lists.join('. ')}`);
}
