import { isInSegment, TAG_PREFIX, type Segment } from '../../analytics/production/traffic.ts';
import { getMetricName } from '../../vendors/patronus/criteria.ts';
import type { Page, PageRequest } from '../../vendors/patronus/read-page.ts';
import { applyScope } from '../../vendors/patronus/search.ts';
import type { EvaluationResult } from '../../vendors/patronus/wire.ts';
import type { ProductionScope } from './scope.ts';
import { getJudgeAndModelLabels, isProductionResult, type AggregatedTraffic } from './traffic-aggregator.ts';

export interface FailureSelection {
  /** By default, every app and criterion. */
  readonly traffic?: AggregatedTraffic;
  readonly segment?: Segment;
  readonly textContains?: string;
  /** By default, the start of the reference. */
  readonly fromMs?: number;
}

/** One page of the failed production results in the window of `scope`. Returns null if nothing can match. */
export async function loadFailures(
  scope: ProductionScope,
  { traffic, segment, textContains, fromMs = scope.window.referenceStartMs }: FailureSelection,
  request: Omit<PageRequest, 'search'>,
): Promise<Page | null> {
  const { evaluations, link } = scope.project.loaders;
  const tags = segment?.key.startsWith(TAG_PREFIX)
    ? { [segment.key.slice(TAG_PREFIX.length)]: segment.value }
    : undefined;
  const range = scope.getSearch(fromMs, scope.window.endMs);
  const criteria = range.criteria ?? (traffic?.hasCriteriaName ? traffic.criteria : undefined);
  const search = applyScope(
    { ...range, criteria, textContains, pass: false },
    { app: traffic?.app ?? undefined, tags },
  );
  const predicate = (result: EvaluationResult) =>
    link.testCaseIdOf(result) === undefined &&
    isProductionResult(result) &&
    (!traffic || ((result.app ?? null) === traffic.app && getMetricName(result) === traffic.criteria)) &&
    (tags !== undefined || isInSegment(getJudgeAndModelLabels(result), segment));
  return search && evaluations.page({ ...request, search, predicate });
}
