import { onTestFinished, vi } from 'vitest';
import type { AgedAccount } from '../../src/simulator/aged/account.ts';

export const LINK_TAG = 'confident_test_case_id';
export const NO_CACHE_HEADER = { 'cache-control': 'no-cache' };
export const [MINUTE_MS, DAY_MS] = [60_000, 86_400_000];
/** Just over the default `CACHE_TTL_SECONDS` and `CACHE_SETTLED_SECONDS`. */
export const [TTL_MS, SETTLED_MS] = [5_100, 901_000];

export const getDaysAgo = (days: number) => new Date(Date.now() - days * DAY_MS).toISOString();

/** Fakes `Date` until the test ends. It keeps running, and the returned function moves it forward. */
export function useFakeClock() {
  vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true, advanceTimeDelta: 5 });
  onTestFinished(() => void vi.useRealTimers());
  return (durationMs: number) => void vi.setSystemTime(Date.now() + durationMs);
}

export const listRows = (account: AgedAccount) =>
  Array.from(account.results.dated({}, false), ({ row }) => row);

/** Issues a result's id and time now. It becomes searchable only when the returned function is called. */
export function addDelayedResult(account: AgedAccount, fields: Parameters<AgedAccount['addResult']>[0]) {
  const row = account.addResult(fields);
  account.deleteResult(row.id);
  return () => account.addResult({ ...row, id: String(BigInt(row.id) + 1n) });
}

export const countVerdicts = (rows: readonly { pass?: boolean | null }[]) => ({
  passed: rows.filter(({ pass }) => pass === true).length,
  failed: rows.filter(({ pass }) => pass === false).length,
});

/** What `evaluationGroups { keys passRate { passed failed } }` must return, by its definition. */
export const groupRows = <Row extends { pass?: boolean | null }>(
  rows: Row[],
  getKeys: (row: Row) => unknown[],
) =>
  [...Map.groupBy(rows, (row) => JSON.stringify(getKeys(row)))]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([keys, own]) => ({ keys: JSON.parse(keys), passRate: countVerdicts(own) }));
