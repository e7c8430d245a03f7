import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { MemoryBudget } from '../../src/memory/budget.ts';
import { planMemory } from '../../src/memory/plan.ts';

const ROWS = { label: 'rows', hint: 'Ask for fewer rows.' };
const WORDS = { label: 'words', hint: 'Ask for fewer words.' };
const { signal } = new AbortController();

function openReservation(budget: MemoryBudget, bytes = 0) {
  const opened = { memory: budget.open(), preemptionError: undefined };
  opened.memory.setPreemptionHandler((reason) => (opened.preemptionError = reason));
  opened.memory.reserve(bytes, ROWS);
  return opened;
}

it('rejects a request that exceeds the budget alone, with the hint of its largest use', () => {
  const large = openReservation(new MemoryBudget(1000, 50), 300);
  large.memory.reserve(700, WORDS);
  expect(large.preemptionError).toMatchObject({
    code: 'LIMIT_EXCEEDED',
    message: expect.stringContaining(WORDS.hint),
  });
});

it('preempts the newest large request, and no small one', () => {
  const budget = new MemoryBudget(1000, 50);
  const requests = [300, 300, 300, 10].map((bytes) => openReservation(budget, bytes));
  requests[0].memory.reserve(100, ROWS);
  expect(requests.map(({ preemptionError }) => preemptionError?.code)).toEqual([
    undefined,
    undefined,
    'OVERLOADED',
    undefined,
  ]);
  expect(budget.usedBytes).toBe(710);
});

it('readmits a preempted request once the older ones have ended', async () => {
  const budget = new MemoryBudget(1000, 50);
  const [older, younger] = [500, 500].map((bytes) => openReservation(budget, bytes));
  expect(await younger.memory.waitForCapacity(signal)).toBeUndefined();

  older.memory.close();
  expect(await younger.memory.waitForCapacity(signal)).toBeDefined();
});

it('counts once an object that requests share, until the last releases it', () => {
  const budget = new MemoryBudget(1000, 50);
  const response = {};
  const holders = [openReservation(budget), openReservation(budget)];
  const getUsedBytesAfter = (change) => holders.map(({ memory }) => (change(memory), budget.usedBytes));
  expect(getUsedBytesAfter((memory) => memory.reserveShared(response, 600, ROWS))).toEqual([600, 600]);
  expect(getUsedBytesAfter((memory) => memory.release(response))).toEqual([600, 0]);
});

it('never exceeds its capacity, and is empty again when every request has ended', () => {
  const step = fc.tuple(
    fc.nat(5),
    fc.constantFrom('reserve', 'reserveShared', 'release', 'close'),
    fc.nat(3),
    fc.nat(500),
  );
  const property = fc.property(fc.array(step, { size: 'medium' }), (steps) => {
    const budget = new MemoryBudget(1000, 50);
    const objects = [{}, {}, {}, {}];
    const requests = Array.from({ length: 6 }, () => openReservation(budget));
    for (const [requestIndex, action, objectIndex, bytes] of steps) {
      const { memory } = requests[requestIndex];
      if (action === 'reserve') memory.reserve(bytes, ROWS);
      else memory[action](objects[objectIndex], bytes, WORDS);
      expect(budget.usedBytes).toBeLessThanOrEqual(1000);
    }
    for (const { memory } of requests) memory.close();
    expect(budget.usedBytes).toBe(0);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

it.each([
  [256, {}, 51, 102],
  [4096, {}, 128, 2330],
  [4096, { MEMORY_BUDGET_MB: 300 }, 100, 200],
  [256, { MEMORY_BUDGET_MB: 9999, CACHE_TTL_SECONDS: 0 }, 0, 154],
])(
  'divides a heap of %i MB, with %j, into %i MB of cache and %i MB for requests',
  (heapMb, settings, ...parts) => {
    const { cacheMb, requestBytes } = planMemory(
      { CACHE_MAX_MB: 128, CACHE_TTL_SECONDS: 5, ...settings },
      heapMb,
    );
    expect([cacheMb, requestBytes / 2 ** 20].map(Math.round)).toEqual(parts);
  },
);
