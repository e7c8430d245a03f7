import {
  listMetrics,
  mergeByName,
  resolveMetrics,
  VENDOR_PREFIX,
  type Evidence,
  type MetricName,
  type Vendor,
} from './evidence.ts';
import type { MetricRename } from './policy.ts';

/** Returns a metric's current name. */
export type MetricRenamer = (metric: MetricName) => string;

/** Resolves `renames` against `metrics`. A chain such as A to B and B to C applies in any order. */
export function createRenamer(
  renames: readonly MetricRename[],
  metrics: readonly MetricName[],
): MetricRenamer {
  function getCurrentName(metric: MetricName, unused: readonly MetricRename[]): string {
    const known = [
      metric,
      ...metrics.filter(({ vendor, name }) => vendor === metric.vendor && name !== metric.name),
    ];
    const rename = unused.find(({ from }) => resolveMetrics(from, known).includes(metric));
    if (!rename) return metric.name;
    const name = resolveMetrics(rename.to, known)[0]?.name ?? rename.to.replace(VENDOR_PREFIX, '').trim();
    return getCurrentName(
      { vendor: metric.vendor, name },
      unused.filter((other) => other !== rename),
    );
  }
  const cache = new Map<string, string>();
  return (metric) =>
    cache.getOrInsertComputed(`${metric.vendor}:${metric.name}`, () => getCurrentName(metric, renames));
}

/** Returns `releases` with every metric under its current name. */
export function applyRenames(releases: readonly (readonly Evidence[])[], renames: readonly MetricRename[]) {
  const renameMetric = createRenamer(renames, renames.length > 0 ? listMetrics(releases.flat()) : []);
  if (renames.length === 0) return { releases, renameMetric };
  const renameResults = ({ metrics }: Evidence, vendor: Vendor) =>
    mergeByName(Array.from(metrics[vendor], ([name, result]) => [renameMetric({ vendor, name }), result]));
  const renameTestCase = (testCase: Evidence): Evidence => ({
    ...testCase,
    metrics: {
      CONFIDENT: renameResults(testCase, 'CONFIDENT'),
      PATRONUS: renameResults(testCase, 'PATRONUS'),
    },
  });
  return { releases: releases.map((release) => release.map(renameTestCase)), renameMetric };
}
