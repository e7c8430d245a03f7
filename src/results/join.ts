/**
 * The join: finding the Patronus results whose link tag names one of a batch of test cases.
 *
 * Patronus can search for only one tag value at a time. A lookup does that: a call for each test case, and no wasted
 * rows. A range scan reads every result in a span of time: few calls, but many bytes. A batch takes these steps:
 *
 * 1. Sync the store with what has arrived since it was last read (`incremental-sync.ts`), or else read the newest
 *    page. In a small account, that is everything.
 * 2. Scan from the start of the runs that are not complete, while that is cheaper than lookups (`scan-runs.ts`).
 * 3. Scan again around the results that were read too long ago to rule out their deletion (`clusters.ts`).
 * 4. Look up the rest.
 *
 * Nothing is lost, because a test case counts as complete only after its own lookup, or once all the time since its
 * run began has been read, with the results that were backdated to before that (`backdated.ts`).
 */
import { yieldToEventLoop } from '../event-loop.ts';
import { MAX_PAGE_SIZE } from '../vendors/patronus/search.ts';
import { ALL_TIME, MAX_INSTANT, type Span } from '../vendors/patronus/span.ts';
import { scanClusters, toTestCaseSpan, type TestCaseSpan } from './clusters.ts';
import { toInstant, type CompactResult } from './compact-result.ts';
import { createCompactFilter } from './filter.ts';
import { isStrict } from './freshness.ts';
import { attachCursor } from './incremental-sync.ts';
import { ScopeReader } from './reader.ts';
import { scanRuns, type TestCaseKey } from './scan-runs.ts';

/** Up to three lookups run side by side, and take no longer than one page. */
export const MIN_SCANNED_BATCH = 4;
/** Bounds the scan that earlier batches' lookups can justify. */
const MAX_COUNTED_LOOKUPS = 1_000;
/** The test cases that are read from the store between turns of the event loop. */
const SLICE_TEST_CASES = 500;

/** With a `window`, only the results dated in it are needed. In one batch, either all have one or none does. */
export interface JoinKey extends TestCaseKey {
  readonly window?: Span;
}

/** Returns a reader that accepts only what was read since `reader`'s request could no longer rule out a deletion. */
function createVerifier({ context, scope, freshness, onRows }: ScopeReader): ScopeReader {
  const verifier = new ScopeReader(context, scope, {
    ...freshness,
    additionsSince: freshness.deletionsSince,
  });
  return Object.assign(verifier, { onRows });
}

/**
 * Returns a value or an error for each of `keys`, in their order. `convert` receives one test case's results in the
 * reader's scope, in no particular order, and what it throws fails only that test case.
 */
export async function joinTestCases<Value>(
  reader: ScopeReader,
  keys: readonly JoinKey[],
  convert: (results: readonly CompactResult[]) => Value,
): Promise<(Value | Error)[]> {
  const { store, results, coverage, linkTag, onPlan } = reader.context;
  const isInScope = createCompactFilter(reader.scope, linkTag);
  const values = new Map<JoinKey, Value | Error>();
  const getPending = () => keys.filter((key) => !values.has(key));
  function resolve(key: JoinKey, found: readonly CompactResult[]) {
    try {
      values.set(key, convert(found));
    } catch (error) {
      values.set(key, error as Error);
    }
  }

  /** Resolves the keys that the store can answer. Returns the keys that are incomplete, and the results that are stale. */
  async function resolveStored() {
    const scopeIds = reader.scopes.map(({ id }) => id);
    const [incomplete, stale]: [JoinKey[], TestCaseSpan[]] = [[], []];
    const pending = getPending();
    for (let start = 0; start < pending.length; start += SLICE_TEST_CASES) {
      if (start > 0) await yieldToEventLoop();
      store.read(() => {
        const coveredWindows = new Map<Span, boolean>();
        const isCovered = (window: Span) =>
          !results.hasUnstorable('invalid') && reader.findGaps([window]).length === 0;
        for (const key of pending.slice(start, start + SLICE_TEST_CASES)) {
          const readAt = coverage.getTestCaseReadAt(scopeIds, key.id) ?? -Infinity;
          if (readAt >= reader.minReadAt) reader.oldestReadAt = Math.min(reader.oldestReadAt, readAt);
          else if (!key.window || !coveredWindows.getOrInsertComputed(key.window, isCovered)) {
            incomplete.push(key);
            continue;
          }
          const found = results
            .listByTestCase(key.id)
            .filter((each) => isInScope(each) && isInWindow(each, key));
          const expired = found.filter(
            (each) => !store.isFresh(reader.freshness, each.readAt, each.createdMs),
          );
          if (expired.length === 0) resolve(key, found);
          for (const result of expired) stale.push(toTestCaseSpan(result));
        }
      });
    }
    return { incomplete, stale };
  }

  await prepareReader(reader, keys.length);
  const first = await resolveStored();
  const { incomplete } = first;
  const windows = incomplete.flatMap(({ id, window }) => (window ? { ...window, testCaseId: id } : []));
  if (incomplete.length > 0)
    await (windows.length > 0 ? scanClusters(reader, windows) : scanRuns(reader, incomplete));
  const { stale, incomplete: unscanned } = incomplete.length > 0 ? await resolveStored() : first;
  if (stale.length > 0) {
    await scanClusters(createVerifier(reader), stale);
    await resolveStored();
  }

  const rest = getPending();
  if (incomplete.length === 0) onPlan('remembered');
  else if (unscanned.length < incomplete.length) onPlan('sweep');
  else if (incomplete.length >= MIN_SCANNED_BATCH) onPlan('abandoned_sweep');
  if (rest.length > 0) onPlan('lookup');
  reader.state.lookupCount = Math.min(reader.state.lookupCount + unscanned.length, MAX_COUNTED_LOOKUPS);
  await Promise.all(
    rest.map((key) =>
      reader.lookUp(key.id).then(
        (found) =>
          resolve(
            key,
            found.filter((each) => isInWindow(each, key)),
          ),
        (error: unknown) => values.set(key, error as Error),
      ),
    ),
  );
  await results.evictOldest();
  return keys.map((key) => values.get(key) as Value | Error);
}

function isInWindow({ createdMs, createdNs, error }: CompactResult, { window }: JoinKey): boolean {
  if (!window || createdMs === null) return !window || error !== undefined;
  const createdAt = toInstant(createdMs, createdNs);
  return window.from <= createdAt && createdAt < window.to;
}

/** Attaches a cursor or, failing that, reads the newest page, which opens one and gives the cost rule its sample. */
function prepareReader(reader: ScopeReader, batchSize: number): Promise<void> {
  return reader.state.runOpening(async () => {
    const model = reader.createCostModel();
    const lookupCost = model.getLookupCost(batchSize);
    await attachCursor(reader, lookupCost);
    if (reader.cursor || batchSize < MIN_SCANNED_BATCH) return;
    const newestGap = reader.findGaps([ALL_TIME]).at(-1);
    // A short range read may have covered the newest results without taking a sample.
    if (newestGap?.to !== MAX_INSTANT)
      return newestGap && !reader.sample ? reader.scanNewestPage() : undefined;
    // A batch this large is unlikely to fit one page, so the oldest page is read beside the newest.
    const isLarge = batchSize > MAX_PAGE_SIZE / 4;
    // A strict read reuses nothing, so a batch that costs less than the page has no use for it.
    if (reader.sample && isStrict(reader.freshness) && lookupCost < MAX_PAGE_SIZE * model.costPerScannedRow)
      return;
    await reader.scan([ALL_TIME], { onlyPages: isLarge ? 2 : 1 });
    // With no run list yet, a bounded scan takes three more calls, so a second page pays for a smaller batch too.
    if (!isLarge && batchSize > MAX_PAGE_SIZE / 8 && reader.context.runs.listKnown().length === 0)
      await reader.scan([ALL_TIME], { onlyPages: 1 });
  });
}
