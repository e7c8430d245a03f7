import { expect, it } from 'vitest';
import { AgedAccount } from '../../src/simulator/aged/account.ts';
import { generateDataset } from '../../src/simulator/dataset.ts';
import { NO_CACHE, startGateway } from '../gateway.ts';
import { EVERY_JOURNEY, times } from './probes.ts';

it('waits out pauses longer than the timeout on the retry of a rate-limited query, and only then', async () => {
  const { query, data, simulator } = await startGateway({
    dataset: generateDataset({ journeys: 12, testCases: 2, resultsPerCase: 0 }),
    settings: { ...NO_CACHE, VENDOR_TIMEOUT_MS: '2000' },
  });
  const pauseAtJourney5 = () =>
    simulator.fail({ status: 429, headers: { 'retry-after': '3' } }, { path: /journey-5\//, times: 1 });
  pauseAtJourney5();
  expect((await query(EVERY_JOURNEY)).codes).toEqual(['VENDOR_RATE_LIMITED']);

  pauseAtJourney5();
  const { journeys } = await data(EVERY_JOURNEY);

  expect(journeys).toEqual(times(12, () => ({ results: { outcomes: { total: 2 } } })));
  expect(simulator.calls.filter(({ status }) => status === 429)).toHaveLength(2);
  pauseAtJourney5();
  expect((await query(EVERY_JOURNEY)).codes).toEqual(['VENDOR_RATE_LIMITED']);
});

it('waits out a pause in a multi-page scan on the retry', async () => {
  const account = new AgedAccount({ days: 2, casesPerRun: 1, productionPerDay: 3_000 });
  const { query, data, simulator } = await startGateway({
    dataset: account,
    settings: { VENDOR_TIMEOUT_MS: '3000', VENDOR_CONCURRENCY: '2' },
  });
  const GROUPS = '{ evaluationGroups(groupBy: APP, filter: { app: "production" }) { count } }';
  simulator.fail({ status: 429, headers: { 'x-ratelimit-monthly-remaining-requests': '0' } }, { times: 1 });
  expect((await query(GROUPS)).codes).toEqual(['VENDOR_RATE_LIMITED']);
  simulator.resetCalls();
  const isMidScan = () => simulator.served.bytes > 2 ** 20;
  simulator.fail({ status: 429, headers: { 'retry-after': '4' } }, { when: isMidScan, times: 1 });

  const { evaluationGroups } = await data(GROUPS);

  expect(evaluationGroups).toEqual([
    { count: [...account.results.dated({ app: 'production' }, false)].length },
  ]);
  expect(simulator.calls.filter(({ status }) => status === 429)).toHaveLength(1);
});
