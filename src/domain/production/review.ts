import { compareCriteria, reviewTraffic, type ProductionStatus } from '../../analytics/production/review.ts';
import { ReviewWindow } from '../../analytics/production/window.ts';
import { createInputError, quote } from '../../errors.ts';
import type { MemoryUse } from '../../memory/budget.ts';
import { yieldToEventLoop } from '../../event-loop.ts';
import { toSummarySearch, type EvaluationFilter, type NullableInput } from '../evaluation-filter.ts';
import type { Project } from '../project.ts';
import { ProductionCriterion } from './criterion.ts';
import { ProductionFinding } from './finding.ts';
import { ProductionScope } from './scope.ts';
import { TrafficAggregator, type AggregatedTraffic } from './traffic-aggregator.ts';

export const DEFAULT_HOURS = 24;
export const DEFAULT_REFERENCE_DAYS = 14;
export const MAX_HOURS = 168;
export const MAX_REFERENCE_DAYS = 90;
/** How far `end` may be ahead of this machine's clock. */
const MAX_CLOCK_SKEW_MS = 60_000;

const TRAFFIC: MemoryUse = {
  label: 'the hourly counts of a production review',
  hint: 'Review one app or criterion with `filter`, or lower `referenceDays`.',
};
/** A cell, its entry in the aggregator, and its sample for each measure. */
const BYTES_PER_CELL = 500;

/** Bounds would cut into the window, and so look like missing results. */
const RANGE_FILTERS = ['afterDatetime', 'beforeDatetime', 'afterId', 'beforeId'] as const;

export type ProductionRequest = NullableInput<{
  filter: EvaluationFilter;
  hours: number;
  referenceDays: number;
  end: string;
}>;

export interface ProductionReview {
  readonly window: ReviewWindow;
  /** Undefined if the filter contradicts itself. */
  readonly scope?: ProductionScope;
  readonly status: ProductionStatus;
  readonly findings: readonly ProductionFinding[];
  readonly criteria: readonly ProductionCriterion[];
}

export async function loadProductionReview(
  project: Project,
  request: ProductionRequest,
): Promise<ProductionReview> {
  const window = toWindow(request);
  const search = toProductionSearch(request.filter);
  if (!search) return { window, status: 'NO_DATA', findings: [], criteria: [] };
  const scope = new ProductionScope(project, window, search);
  const allTraffic = (await loadTraffic(scope)).sort(compareCriteria);

  const steps = reviewTraffic(allTraffic, window);
  let step = steps.next();
  for (; !step.done; step = steps.next()) await yieldToEventLoop();
  const review = step.value;

  const criteria = allTraffic.map((traffic) => {
    const own = review.findings.filter((finding) => finding.traffic === traffic);
    const decrease = own.find(({ kind }) => kind !== 'RESULTS_MISSING');
    const criterion = new ProductionCriterion(traffic, window, decrease?.sinceMs);
    criterion.findings.push(...own.map((finding) => new ProductionFinding(finding, criterion, scope)));
    return criterion;
  });
  const findings = criteria
    .flatMap((criterion) => criterion.findings)
    .sort((a, b) => review.findings.indexOf(a.finding) - review.findings.indexOf(b.finding));
  return { window, scope, status: review.status, findings, criteria };
}

/** The criterion named `criteria` in `app`. Without `app`, the name must belong to one app, or to results with none. */
export function findCriterion(review: ProductionReview, criteria: string, app?: string | null) {
  const named = review.criteria.filter(({ traffic }) => traffic.criteria === criteria);
  const inApp = named.find(({ traffic }) => traffic.app === (app ?? null));
  if (inApp || typeof app === 'string') return inApp;
  if (named.length > 1)
    throw createInputError(
      'app',
      `is required, because ${named.length} apps have the criterion ${quote(criteria)}`,
    );
  return named[0];
}

export function assertInRange(name: string, value: number, max: number): void {
  if (value < 1 || value > max) throw createInputError(name, `must be from 1 to ${max}, but is ${value}`);
}

function toWindow(request: ProductionRequest): ReviewWindow {
  const hours = request.hours ?? DEFAULT_HOURS;
  const referenceDays = request.referenceDays ?? DEFAULT_REFERENCE_DAYS;
  assertInRange('hours', hours, MAX_HOURS);
  assertInRange('referenceDays', referenceDays, MAX_REFERENCE_DAYS);
  if (hours > 24 * referenceDays) {
    throw createInputError(
      'referenceDays',
      `must be at least ${Math.ceil(hours / 24)} to be as long as ${hours} hours`,
    );
  }
  const nowMs = Date.now();
  const endMs = request.end ? Date.parse(request.end) : nowMs;
  if (endMs > nowMs + MAX_CLOCK_SKEW_MS)
    throw createInputError('end', `must not be in the future, but is ${request.end}`);
  return new ReviewWindow(endMs, hours, referenceDays);
}

function toProductionSearch(filter: ProductionRequest['filter']) {
  const bound = RANGE_FILTERS.find((name) => filter?.[name]);
  if (bound)
    throw createInputError(
      `filter.${bound}`,
      'cannot be used here. Set end, hours and referenceDays instead',
    );
  if (filter?.experimentId) {
    throw createInputError(
      'filter.experimentId',
      'cannot be used here, because production results have no experiment',
    );
  }
  return toSummarySearch(filter);
}

async function loadTraffic(scope: ProductionScope): Promise<AggregatedTraffic[]> {
  const { evaluations, freshness, budget } = scope.project.loaders;
  const { referenceStartMs, startMs, endMs } = scope.window;
  const aggregator = new TrafficAggregator(scope.window, () =>
    budget.memory?.reserve(BYTES_PER_CELL, TRAFFIC),
  );
  const options = { unlinkedOnly: true, withTags: true };
  for (const [search, level] of [
    [scope.getSearch(referenceStartMs, startMs), freshness.evidence],
    [scope.getSearch(startMs, endMs), freshness.current],
  ] as const) {
    await evaluations.forEachStored(search, { ...options, freshness: level }, aggregator.add);
  }
  return aggregator.finish();
}
