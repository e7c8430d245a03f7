import { expect, it, onTestFinished, vi } from 'vitest';
import { AgedAccount } from '../../../src/simulator/aged/account.ts';
import { startGateway } from '../../gateway.ts';

const QUERY = '{ productionReview { status criteria { criteria count } } }';
const MINUTE_MS = 60_000;

it("reads an aged account's window once, then what is new, and the current hours again for deletions", async () => {
  vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  const account = new AgedAccount({ casesPerRun: 20, productionPerDay: 1_000 });
  const { data, simulator } = await startGateway({ dataset: account });

  async function refreshAfter(minutes: number) {
    vi.setSystemTime(Date.now() + minutes * MINUTE_MS);
    simulator.resetCalls();
    const { status, criteria } = (await data(QUERY)).productionReview;
    const addedCount = criteria.find((criterion) => criterion.criteria === 'added')?.count;
    return { status, addedCount, callCount: simulator.calls.length };
  }

  const first = await refreshAfter(0);
  expect(first.status).toBe('OK');
  expect(first.callCount).toBeLessThanOrEqual(25);

  const addedIds = [];
  for (const minutes of [1, 5, 5]) {
    addedIds.push(account.addResult({ app: 'production', criteria: 'added' }).id);
    const { addedCount, callCount } = await refreshAfter(minutes);
    expect(addedCount).toBe(addedIds.length);
    expect(callCount).toBeLessThanOrEqual(4);
  }

  account.deleteResult(addedIds[0]);
  const settled = await refreshAfter(16);
  expect(settled.addedCount).toBe(2);
  expect(settled.callCount).toBeLessThanOrEqual(6);
});
