import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { runCli, createTempDirectory, spawnCli } from '../../process.ts';
import { createResults, startGate, STEADY_CASES, UNFINISHED_RUNS } from './fixtures.ts';

const EARLIER_REPORT = 'PASS, from an earlier run';

function createEarlierReports() {
  const directory = createTempDirectory();
  const [markdown, junit] = ['review.md', 'review.xml'].map((name) => join(directory, name));
  for (const path of [markdown, junit]) writeFileSync(path, EARLIER_REPORT);
  return { markdown, junit, options: ['--markdown', markdown, `--junit=${junit}`] };
}

const readText = (path: string) => readFileSync(path, 'utf8');

it.each(['confident', 'patronus'] as const)(
  'gives the cause in every report when %s is down',
  async (vendor) => {
    const { runGate, simulator } = await startGate({ cases: STEADY_CASES, results: createResults(40) });
    simulator.fail({ status: 503 }, { vendor });
    const { markdown, junit, options } = createEarlierReports();

    const { code, stdout, stderr } = await runGate(...options, '--json');

    const cause = new RegExp(`${vendor} AI answered 503`, 'i');
    expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringMatching(cause) });
    expect(JSON.parse(stdout)).toEqual({ decision: null, error: expect.stringMatching(cause) });
    expect(readText(markdown)).toMatch(/^## .*No decision/);
    expect(readText(junit)).toMatch(/errors="1"[^]*answered 503/);
  },
);

it.each([
  [['--jurney', 'j'], 'unknown option'],
  // An unquoted, unset variable leaves --run without its value, so it consumes --markdown.
  [['--run'], 'too many arguments'],
  [['--demo', '--url', 'http://127.0.0.1'], 'cannot be used with'],
])('replaces the reports after the usage error %j', async (args, cause) => {
  const { markdown, junit, options } = createEarlierReports();

  expect(await runCli(['gate', ...args, ...options])).toMatchObject({ code: 2 });
  for (const path of [markdown, junit]) expect(readText(path)).toContain(cause);
});

it('replaces the reports after an option that precedes the command', async () => {
  const { markdown, options } = createEarlierReports();

  expect(await runCli(['--demo', 'gate', ...options])).toMatchObject({ code: 2 });
  expect(readText(markdown)).toContain('unknown option');
});

it('leaves the reports alone for --help', async () => {
  const { markdown, options } = createEarlierReports();

  expect(await runCli(['gate', ...options, '--help'])).toMatchObject({ code: 0, stderr: '' });
  expect(readText(markdown)).toBe(EARLIER_REPORT);
});

it.each(['markdown', 'junit'])(
  'fails before any vendor call if --%s is unwritable, and replaces the other',
  async (format) => {
    const { runGate, simulator } = await startGate({ cases: STEADY_CASES });
    const reports = createEarlierReports();

    expect(await runGate(...reports.options, `--${format}`, createTempDirectory())).toMatchObject({
      code: 2,
    });
    expect(readText(format === 'junit' ? reports.markdown : reports.junit)).toContain(
      `Cannot write --${format}`,
    );
    expect(simulator.calls).toEqual([]);
  },
);

it('leaves no earlier report in a read-only file', async () => {
  const { markdown, options } = createEarlierReports();
  chmodSync(markdown, 0o444);

  await runCli(['gate', ...options]);

  expect(existsSync(markdown) && readText(markdown)).not.toBe(EARLIER_REPORT);
});

it.each(['SIGTERM', 'SIGKILL'] as const)('leaves no earlier report after %s', async (signal) => {
  const { url } = await startGate({ cases: STEADY_CASES, runs: UNFINISHED_RUNS });
  const { markdown, junit, options } = createEarlierReports();
  const { child, output, exited } = spawnCli(['gate', '--url', url, '--wait', '10m', ...options]);

  await vi.waitFor(() => expect(output.stderr).toContain('Waiting'), { timeout: 30_000 });
  child.kill(signal);
  await exited;

  for (const path of [markdown, junit]) expect(readText(path)).toContain('stopped before it finished');
});
