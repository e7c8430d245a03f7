import { subtractSpan, type Span } from '../vendors/patronus/span.ts';
import { toInstant, type CompactResult } from './compact-result.ts';
import type { CostModel } from './cost.ts';
import type { ScopeReader } from './reader.ts';

/** Spans closer than this always merge, which saves counting the rows between each pair. */
const MIN_COUNTED_GAP = toInstant(10_000);

/** A span of time in which the results of one test case are needed. */
export interface TestCaseSpan extends Span {
  readonly testCaseId: string;
}

interface Cluster {
  readonly from: Span['from'];
  to: Span['to'];
  readonly testCaseIds: Set<string>;
}

export const toTestCaseSpan = ({ testCaseId, createdMs }: CompactResult): TestCaseSpan => ({
  testCaseId: testCaseId ?? '',
  from: toInstant(createdMs ?? 0),
  to: toInstant((createdMs ?? 0) + 1),
});

/** Merges `spans` into clusters wherever the rows between two of them cost less than a call. Oldest first. */
export function planClusters(reader: ScopeReader, spans: readonly TestCaseSpan[]) {
  /** Whether scanning `parts` costs less than `maxCost`. Stored rows are a lower bound of what the vendor has. */
  function isCheaperThan(parts: readonly Span[], maxCost: number, model: CostModel) {
    const maxRowCount = maxCost / model.costPerScannedRow;
    const countRows = (part: Span) =>
      Math.max(model.estimateRows(part), reader.context.results.count(part, maxRowCount));
    return parts.reduce((sum, part) => sum + countRows(part), 0) < maxRowCount;
  }

  const initialModel = reader.createCostModel();
  const clusters: Cluster[] = [];
  for (const { from, to, testCaseId } of spans.toSorted((a, b) => (a.from < b.from ? -1 : 1))) {
    const last = clusters.at(-1);
    if (
      last &&
      (from - last.to < MIN_COUNTED_GAP || isCheaperThan([{ from: last.to, to: from }], 1, initialModel))
    ) {
      last.testCaseIds.add(testCaseId);
      if (to > last.to) last.to = to;
    } else clusters.push({ from, to, testCaseIds: new Set([testCaseId]) });
  }

  /** Whether the `unread` parts of `cluster` cost less than its test cases' lookups. */
  const isWorthScanning = ({ testCaseIds }: Cluster, unread: readonly Span[], model: CostModel) =>
    isCheaperThan(unread, model.getLookupCost(testCaseIds.size) - 1, model) && testCaseIds.size > 1;
  return { clusters, isWorthScanning };
}

/** Range-scans the clusters of `spans` that are worth it. */
export async function scanClusters(reader: ScopeReader, spans: readonly TestCaseSpan[]): Promise<void> {
  const { clusters, isWorthScanning } = planClusters(reader, spans);
  const select = (unread: readonly Span[], model: CostModel) =>
    clusters.flatMap((cluster) => {
      const parts = subtractSpan(unread, cluster).reduce(subtractSpan, [...unread]);
      return isWorthScanning(cluster, parts, model) ? parts : [];
    });
  const maxCost = reader
    .createCostModel()
    .getLookupCost(new Set(spans.map(({ testCaseId }) => testCaseId)).size);
  await reader.scan(
    clusters.map(({ from, to }) => ({ from, to })),
    { select, maxCost },
  );
}
