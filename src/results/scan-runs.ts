import type { Instant } from '../instant.ts';
import { ALL_TIME, MIN_INSTANT, MAX_INSTANT, subtractSpan, type Span } from '../vendors/patronus/span.ts';
import { fetchBackdated, findBackdated, type BackdatedRecord } from './backdated.ts';
import { toInstant, type CompactResult } from './compact-result.ts';
import type { CostModel } from './cost.ts';
import { isStrict } from './freshness.ts';
import type { ScopeReader } from './reader.ts';

/** The two vendors' clocks may differ, so a scan starts five minutes before its run. */
const CLOCK_MARGIN = toInstant(5 * 60_000);
/** The calls that `fetchBackdated` usually takes. */
const BACKDATED_COST = 2;
/** How many of the test cases for which a scan found nothing are looked up, in case their run's date is wrong. */
const MAX_CHECKS = 32;

export interface TestCaseKey {
  readonly id: string;
  readonly testRunId: string;
}

/** Test cases whose results all reached Patronus after `from`. */
interface RunStart {
  readonly from: Instant;
  readonly testCaseIds: readonly string[];
}

/** Range-scans for as many of `testCases` as is cheaper than their lookups, and records those as complete. */
export async function scanRuns(reader: ScopeReader, testCases: readonly TestCaseKey[]): Promise<void> {
  const { store, results, coverage } = reader.context;
  /** Records `testCaseIds` unless an eviction has removed some of what the scan read. */
  const saveIfCovered = (testCaseIds: readonly string[], backdated?: BackdatedRecord) =>
    store.write(() => {
      const isCovered =
        reader.findGaps([{ from: backdated?.from ?? MIN_INSTANT, to: MAX_INSTANT }]).length === 0 &&
        (!backdated || backdated.evictionCount === results.evictionCount);
      const readAt = Math.min(reader.oldestReadAt, backdated?.readAt ?? Infinity);
      if (isCovered) coverage.saveTestCases(reader.scopeId, testCaseIds, readAt);
      return isCovered;
    });
  const allIds = testCases.map(({ id }) => id);
  if (saveIfCovered(allIds) || testCases.length <= BACKDATED_COST + 1) return;

  // A search with a time bound finds no result that lacks a time.
  const canBound = () => reader.sample?.idsFollowTime === true && !results.hasUnstorable('linked');
  const starts = canBound() ? await listRunStarts(reader, testCases) : [];
  await scanCheapestSpan(reader, testCases.length, starts);
  if (saveIfCovered(allIds) || !canBound()) return;

  const coveredFrom = reader.findGaps([ALL_TIME]).at(-1)?.to ?? MIN_INSTANT;
  const covered = starts.filter((start) => start.from >= coveredFrom);
  const coveredIds = covered.flatMap(({ testCaseIds }) => testCaseIds);
  const from = covered[0]?.from;
  if (from === undefined) return;
  const model = reader.createCostModel();
  const maxRowCount = model.getLookupCost(coveredIds.length) / model.costPerScannedRow;
  const backdated =
    findBackdated(reader, from, coveredIds) ?? (await fetchBackdated(reader, from, coveredIds, maxRowCount));
  if (!backdated || !canBound() || (await hasMissedResults(reader, coveredIds, backdated))) return;
  reader.state.backdated = backdated;
  saveIfCovered(coveredIds, backdated);
}

/** Oldest first, without the runs that have no date. */
async function listRunStarts(
  { context }: ScopeReader,
  testCases: readonly TestCaseKey[],
): Promise<RunStart[]> {
  const byRun = Map.groupBy(testCases, ({ testRunId }) => testRunId);
  const starts = await Promise.all(
    Array.from(byRun, async ([runId, own]) => {
      const start = await context.runs.getStart(runId);
      return start === undefined
        ? []
        : [{ from: start - CLOCK_MARGIN, testCaseIds: own.map(({ id }) => id) }];
    }),
  );
  return starts.flat().sort((a, b) => (a.from < b.from ? -1 : 1));
}

/** A plan scans from one run's start, or from the beginning, and looks up the rest. Each round selects the cheapest. */
async function scanCheapestSpan(reader: ScopeReader, testCaseCount: number, starts: readonly RunStart[]) {
  const { state, freshness, context } = reader;
  let remainingCount = testCaseCount;
  const boundedPlans = starts.toReversed().map(({ from, testCaseIds }) => {
    remainingCount -= testCaseIds.length;
    return { from, lookupCount: remainingCount, extraCost: BACKDATED_COST };
  });
  let plans = [...boundedPlans, { from: MIN_INSTANT, lookupCount: 0, extraCost: 0 }];

  const earlierLookupCount = isStrict(freshness) ? 0 : state.lookupCount;
  const canLookUpAll = testCaseCount <= context.getCallsLeft();
  const maxCost = canLookUpAll
    ? reader.createCostModel().getLookupCost(testCaseCount + earlierLookupCount)
    : Infinity;

  function select(unread: readonly Span[], model: CostModel) {
    let best = { from: MAX_INSTANT, cost: maxCost };
    for (const { from, lookupCount, extraCost } of plans) {
      const spans = subtractSpan(unread, { from: MIN_INSTANT, to: from });
      const cost = model.getScanCost(spans) + model.getLookupCost(lookupCount) + extraCost;
      if (cost <= best.cost && lookupCount <= context.getCallsLeft()) best = { from, cost };
    }
    plans = plans.filter(({ from }) => from >= best.from);
    return subtractSpan(unread, { from: MIN_INSTANT, to: best.from });
  }

  // The oldest page gives the length of the whole scope, without which that plan has no estimate.
  const model = reader.createCostModel();
  const [oldestGap] = reader.findGaps([ALL_TIME]);
  if (starts.length === 0 && oldestGap?.from === MIN_INSTANT && maxCost > 2_000 * model.costPerScannedRow)
    await reader.scan([oldestGap], { onlyPages: 1 });
  if ((await reader.scan([ALL_TIME], { select, maxCost })) > 0) state.lookupCount = 0;
}

/** Looks up a sample of the test cases with no stored result, and tells whether one has any that both searches missed. */
async function hasMissedResults(
  reader: ScopeReader,
  testCaseIds: readonly string[],
  record: BackdatedRecord,
) {
  const emptyIds = reader.context.results.filterEmpty(testCaseIds);
  const stride = Math.ceil(emptyIds.length / MAX_CHECKS);
  const found = await Promise.all(
    emptyIds.filter((_id, index) => index % stride === 0).map((id) => reader.lookUp(id)),
  );
  const wasMissed = ({ id, createdMs, createdNs }: CompactResult) =>
    createdMs === null || (toInstant(createdMs, createdNs) < record.from && BigInt(id) < record.anchorId);
  return found.flat().some(wasMissed);
}
