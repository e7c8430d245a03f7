import { expect, it } from 'vitest';
import { AgedAccount } from '../../src/simulator/aged/account.ts';
import { getVendorSettings, startVendors } from '../gateway.ts';
import { runCli } from '../process.ts';
import { LINK_TAG, listRows } from '../results/account.ts';

it("exports a journey's results in at most twice the calls of all 58,000", { timeout: 240_000 }, async () => {
  const account = new AgedAccount({ journeys: 2, days: 21, productionPerDay: 790 });
  const simulator = await startVendors({ dataset: account });
  const rows = listRows(account);

  const { code, stdout } = await runCli(
    ['export', 'results', '--journey', 'j0', '--format', 'jsonl'],
    getVendorSettings(simulator),
  );

  expect(code).toBe(0);
  expect(
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).id)
      .sort(),
  ).toEqual(rows.filter(({ tags }) => tags[LINK_TAG]?.startsWith('case-0-')).map(({ id }) => id));
  expect(simulator.served.calls).toBeLessThanOrEqual(2 * Math.ceil(rows.length / 990));
});

it.each([
  ['scans', 100],
  ['starts to scan and then joins', 4_000],
])(
  'exports each result in LINK_SCOPE once when it %s',
  { timeout: 120_000 },
  async (_plan, productionPerDay) => {
    const account = new AgedAccount({
      journeys: 2,
      days: 13,
      casesPerRun: 20,
      resultsPerCase: 1,
      productionPerDay,
    });
    account.addResult({ testCaseId: 'case-0-3-3', app: 'another' });
    const simulator = await startVendors({ dataset: account });
    const env = { ...getVendorSettings(simulator), LINK_SCOPE: '{"app":"simulations"}' };

    const { stdout } = await runCli(['export', 'results', '--journey', 'j0', '--format', 'jsonl'], env);

    const exported = stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(exported.map(({ testCaseId }) => testCaseId).sort()).toEqual(
      account.testRuns
        .flatMap(({ id }) => account.getTestCases(id, 'j0'))
        .map(({ testCaseId }) => testCaseId)
        .sort(),
    );
    expect(exported[0]).not.toHaveProperty('isLinked');
    expect(simulator.served.calls).toBeLessThanOrEqual(20);
  },
);
