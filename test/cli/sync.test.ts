import { once } from 'node:events';
import { spawn } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { AgedAccount } from '../../src/simulator/aged/account.ts';
import { getVendorSettings, startGateway, startVendors } from '../gateway.ts';
import { BIN, runCli, createTempDirectory, spawnCli } from '../process.ts';
import { groupRows, listRows } from '../results/account.ts';

const BY_MONTH =
  '{ evaluationGroups(groupBy: MONTH, thenBy: [CRITERIA]) { keys passRate { passed failed } } }';
/** A sync, and a search for results older than `SYNC_ALL` reads. */
const WARM_CALL_COUNT = 3;
const SYNC_ALL = ['sync', '--since', '2y'];

async function start(shape = {}, settings = {}) {
  const account = new AgedAccount({ days: 20, casesPerRun: 1, productionPerDay: 400, ...shape });
  const simulator = await startVendors({ dataset: account });
  const env = {
    ...getVendorSettings(simulator),
    CONFIDENT_API_KEY: '',
    DATA_DIR: createTempDirectory(),
    ...settings,
  };

  /** Checks a new gateway's report of the whole account, and returns its vendor calls. */
  async function checkReport() {
    simulator.resetCalls();
    const { data, gateway } = await startGateway({ simulator, settings: env });
    const expected = groupRows(listRows(account), (row) => [row.created_at.slice(0, 7), row.criteria]);
    expect((await data(BY_MONTH)).evaluationGroups).toEqual(expected);
    await gateway.close();
    return simulator.served.calls;
  }
  return { account, simulator, env, checkReport };
}

describe('sync', { timeout: 120_000 }, () => {
  it('stores the runs of a project that is too large for one review', async () => {
    const { simulator, env } = await start({ journeys: 10, casesPerRun: 40, productionPerDay: 1 });
    const settings = { ...env, ...getVendorSettings(simulator), MEMORY_BUDGET_MB: '12' };
    const { query } = await startGateway({ simulator, settings: { MEMORY_BUDGET_MB: '12' } });
    expect((await query('{ releaseReview { decision } }')).codes).toEqual(['LIMIT_EXCEEDED']);

    const { code, stdout, stderr } = await runCli(SYNC_ALL, settings);

    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    expect(stdout).toContain('Stored the Confident runs');
  });

  it("lets a new process report a year in 10 calls, and a journey's 90 nights in 50", async () => {
    const shape = { days: 365, casesPerRun: 10, resultsPerCase: 3, productionPerDay: 10 };
    const { account, simulator, env, checkReport } = await start(shape);
    const bothKeys = { ...env, ...getVendorSettings(simulator) };

    const { code, stdout, stderr } = await runCli(SYNC_ALL, bothKeys);

    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    expect(stdout).toMatch(
      /^Read [\d,]+ Patronus results. The store is complete since .* UTC.\nStored the Confident runs/,
    );
    expect(await checkReport()).toBeLessThanOrEqual(10);

    simulator.resetCalls();
    const { data } = await startGateway({ simulator, settings: bothKeys });
    const { journey } = await data(
      '{ journey(id: "j0") { testRuns(first: 90) { testRunId evaluationSummary { passRate { passed failed } } } } }',
    );
    expect(journey.testRuns).toHaveLength(90);
    for (const { testRunId, evaluationSummary } of journey.testRuns)
      expect(evaluationSummary.passRate).toEqual(account.countPatronusVerdicts(testRunId));
    expect(simulator.served.calls).toBeLessThanOrEqual(50);
    expect(simulator.callsTo('patronus').length).toBeLessThanOrEqual(2);
  });

  it('resumes after kill -9 at any point, without fetching what it had stored', async () => {
    const { simulator, env, checkReport } = await start({ days: 40 });
    let killCount = 0;
    for (const [callCount, delayMs] of [
      [1, 0],
      [1, 60],
      [2, 0],
      [4, 30],
      [6, 90],
    ]) {
      const { child, exited } = spawnCli(SYNC_ALL, env);
      simulator.resetCalls();
      const timer = setInterval(() => {
        if (simulator.calls.length >= callCount) setTimeout(() => child.kill('SIGKILL'), delayMs);
      }, 2);
      if ((await exited).code === null) killCount++;
      clearInterval(timer);
    }
    expect(killCount).toBeGreaterThanOrEqual(3);

    const { code, stdout } = await runCli(SYNC_ALL, env);

    expect(code).toBe(0);
    expect(Number(/[\d,]+/.exec(stdout)?.[0].replace(',', ''))).toBeLessThan(15_000);
    expect(await checkReport()).toBeLessThanOrEqual(WARM_CALL_COUNT);
  });

  it('shares a new directory with another process', async () => {
    const { env, checkReport } = await start();

    const outcomes = await Promise.all([runCli(SYNC_ALL, env), runCli(SYNC_ALL, env), checkReport()]);

    expect(outcomes.slice(0, 2)).toMatchObject([{ code: 0 }, { code: 0 }]);
    expect(await checkReport()).toBeLessThanOrEqual(WARM_CALL_COUNT);
  });

  it('names a disk that takes no more, and keeps what it had stored', async () => {
    const { simulator, env, checkReport } = await start();
    // The file size limit, in blocks of 512 bytes, makes writes fail as they do on a full disk.
    const limited = spawn(
      '/bin/sh',
      ['-c', 'ulimit -f 1500; exec "$@"', 'sh', process.execPath, BIN, ...SYNC_ALL],
      { env },
    );
    const [[code], stderr] = await Promise.all([once(limited, 'close'), limited.stderr.toArray()]);
    expect(code).toBe(1);
    expect(stderr.join('')).toMatch(/^The store patronus-\w+.sqlite in DATA_DIR .*(free space|full disk)/);

    await checkReport();

    // The account has about 16 MB of results.
    expect(simulator.served.bytes).toBeLessThan(14e6);
  });

  it('drops an archived result that was deleted only with --full', async () => {
    const { account, env, checkReport } = await start();
    await runCli(SYNC_ALL, env);
    account.deleteResult(listRows(account)[0].id);
    await runCli(SYNC_ALL, env);
    await expect(checkReport()).rejects.toThrow(/to deeply equal/);

    expect(await runCli([...SYNC_ALL, '--full'], env)).toMatchObject({ code: 0 });

    expect(await checkReport()).toBeLessThanOrEqual(WARM_CALL_COUNT);
  });

  it("reads Confident's archived runs again only with --full, whatever the cache settings", async () => {
    const { simulator, env } = await start({ days: 6, productionPerDay: 0 }, { CACHE_SETTLED_SECONDS: '0' });
    async function countRunReads(...flags) {
      simulator.resetCalls();
      const settings = { ...env, ...getVendorSettings(simulator), PATRONUS_API_KEY: '' };
      expect(await runCli(['sync', ...flags], settings)).toMatchObject({ code: 0 });
      return simulator.calls.filter(({ path }) => path.endsWith('/test-runs/run-0-1')).length;
    }

    expect([await countRunReads(), await countRunReads(), await countRunReads('--full')]).toEqual([1, 0, 1]);
  });

  it('says when STORE_MAX_MB evicts some of what it read', async () => {
    const { env, checkReport } = await start({}, { STORE_MAX_MB: '0.5' });

    expect(await runCli(SYNC_ALL, env)).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('Raise STORE_MAX_MB'),
    });
    await checkReport();
  });

  it('needs DATA_DIR', async () => {
    const { env } = await start({}, { DATA_DIR: '' });

    expect(await runCli(['sync'], env)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^Set DATA_DIR/),
    });
  });
});
