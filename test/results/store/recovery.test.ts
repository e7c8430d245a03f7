import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, it } from 'vitest';
import { AgedAccount } from '../../../src/simulator/aged/account.ts';
import { startGateway } from '../../gateway.ts';
import { createTempDirectory } from '../../process.ts';
import { DAY_MS, NO_CACHE_HEADER, SETTLED_MS, useFakeClock } from '../account.ts';

const SUMMARY = `query ($run: ID) {
  journey(id: "j0") { testRun(id: $run) { evaluationSummary { passRate { passed failed } } } }
}`;

const getPassRate = async ({ data }, run, headers = {}) =>
  (await data(SUMMARY, { run }, headers)).journey.testRun.evaluationSummary.passRate;

it('does not return the verdict of a result whose write was rolled back for another result', async () => {
  const account = new AgedAccount({ days: 2, casesPerRun: 1, resultsPerCase: 0, productionPerDay: 0 });
  account.addResult({ testCaseId: 'case-0-0-0', criteria: 'tone', pass: true });
  account.addResult({ testCaseId: 'case-0-1-0', criteria: 'tone', pass: false });
  const DATA_DIR = createTempDirectory();
  const gateway = await startGateway({ dataset: account, settings: { DATA_DIR } });
  const fileName = readdirSync(DATA_DIR).find((name) => /^patronus-\w+\.sqlite$/.test(name));
  using database = new DatabaseSync(join(DATA_DIR, fileName));
  // The last statement of a lookup's transaction fails, as its commit does on a full disk.
  database.exec(
    "CREATE TRIGGER failure BEFORE INSERT ON complete_test_cases BEGIN SELECT RAISE(ABORT, 'full'); END",
  );
  expect((await gateway.query(SUMMARY, { run: 'run-0-0' })).errors).toHaveLength(1);
  database.exec('DROP TRIGGER failure');

  // The second request reads the store, since only its text differs from the first.
  const expected = { passed: 0, failed: 1 };
  expect(await getPassRate(gateway, 'run-0-1')).toEqual(expected);
  const { journey } = await gateway.data(
    '{ journey(id: "j0") { testRun { evaluationSummary { passRate { failed passed } } } } }',
  );
  expect(journey.testRun.evaluationSummary.passRate).toEqual(expected);
});

it.each([
  ['a lookup', 2],
  ['a scan', 20],
])('drops a deleted result by %s after the clock is set back', async (_plan, casesPerRun) => {
  const advance = useFakeClock();
  const account = new AgedAccount({ days: 2, casesPerRun, resultsPerCase: 0, productionPerDay: 0 });
  const rows = ['case-0-1-0', 'case-0-1-1'].map((testCaseId) =>
    account.addResult({ testCaseId, pass: false }),
  );
  const gateway = await startGateway({ dataset: account });
  advance(DAY_MS);
  expect(await getPassRate(gateway, 'run-0-1')).toEqual({ passed: 0, failed: 2 });
  advance(-DAY_MS);

  account.deleteResult(rows[0].id);
  expect(await getPassRate(gateway, 'run-0-1', NO_CACHE_HEADER)).toEqual({ passed: 0, failed: 1 });
  expect(await getPassRate(gateway, 'run-0-1')).toEqual({ passed: 0, failed: 1 });

  account.deleteResult(rows[1].id);
  advance(SETTLED_MS);
  expect(await getPassRate(gateway, 'run-0-1')).toEqual({ passed: 0, failed: 0 });
});
