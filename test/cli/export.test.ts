import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { parse } from 'csv-parse/sync';
import { describe, expect, it, vi } from 'vitest';
import { AgedAccount } from '../../src/simulator/aged/account.ts';
import { generateDataset } from '../../src/simulator/dataset.ts';
import { listen, getVendorSettings, startGateway, startVendors } from '../gateway.ts';
import { runCli, spawnCli } from '../process.ts';
import {
  createJourneyFixture,
  getIds,
  createLinkedResult,
  createRun,
  createVerdictCases,
  createPathCase,
  type JourneyFixture,
} from '../fixtures/journey.ts';

const parseCsv = (text: string) => parse<Record<string, string>>(text, { bom: true, columns: true });
const parseJsonLines = (text: string) => text.split('\n').flatMap((line) => (line ? JSON.parse(line) : []));

async function runExport(parts: JourneyFixture, ...args: string[]) {
  const { url } = await startGateway({
    dataset: createJourneyFixture(parts),
    settings: { TYPE_PREFIX: 'Eval' },
  });
  return runCli(['export', ...args, '--url', url]);
}

it('gives each of 100,000 results once, in a 256 MB heap', { timeout: 240_000 }, async () => {
  const dataset = generateDataset({ testCases: 0, unrelatedResults: 100_000 });
  // Together these texts are larger than the heap.
  const prompt = 'Be kind. '.repeat(330);
  for (const row of dataset.results) row.evaluated_model_system_prompt = prompt;
  const vendors = await startVendors({ dataset, log: false });
  const env = { ...getVendorSettings(vendors), NODE_OPTIONS: '--max-old-space-size=256' };

  const { child, exited } = spawnCli(['export', 'results', '--format', 'jsonl'], env);
  const ids = [];
  for await (const line of createInterface(child.stdout.removeAllListeners('data')))
    ids.push(JSON.parse(line).id);

  expect(await exited).toMatchObject({ code: 0, stderr: '' });
  expect(ids.sort().join()).toBe(getIds(dataset.results).sort().join());
});

describe('CSV', () => {
  it('is read back with its quotes, newlines, accents and emoji', async () => {
    const texts = ['She said "no", twice', 'one\ntwo', 'one\rtwo\r\n', 'Crème brûlée 🍮', ' padded '];
    const results = texts.map((explanation) =>
      createLinkedResult('c1', { explanation, pass: false, score_raw: -0.5 }),
    );

    const { stdout } = await runExport({ results }, 'results', '--page-size', '2');

    const rows = parseCsv(stdout);
    expect(stdout).toMatch(/^\ufeffid,createdAt,testCaseId,/);
    expect(rows.map(({ explanation }) => explanation)).toEqual(texts);
    expect(rows[0]).toMatchObject({ testCaseId: 'c1', pass: 'false', scoreRaw: '-0.5', datasetId: '' });
    expect(JSON.parse(rows[0].tags)).toEqual([{ key: 'confident_test_case_id', value: 'c1' }]);
  });

  it('keeps formulas and long ids as text, which JSON Lines leaves unchanged', async () => {
    const texts = ['=1+1', '+1', '-1', '@SUM(A1)', '\t=1'];
    const results = texts.map((explanation, index) => ({ id: `11523560095942486${index}`, explanation }));

    const csv = await runExport({ results }, 'results');
    const jsonl = await runExport({ results }, 'results', '--format', 'JSONL');

    expect(parseCsv(csv.stdout)).toMatchObject(
      results.map(({ id, explanation }) => ({ id: `'${id}`, explanation: `'${explanation}` })),
    );
    expect(parseJsonLines(jsonl.stdout)).toMatchObject(results);
  });

  it("truncates and marks a cell past Excel's limit, which JSON Lines leaves complete", async () => {
    const texts = ['a'.repeat(40_000), `=${'a'.repeat(32_766)}`, '🍮'.repeat(20_000), 'a'.repeat(32_767)];
    const results = texts.map((explanation) => ({
      explanation,
      evaluated_model_retrieved_context: [explanation],
    }));

    const csv = await runExport({ results }, 'results');
    const jsonl = await runExport({ results }, 'results', '--format', 'jsonl');

    const rows = parseCsv(csv.stdout);
    expect(Math.max(...rows.flatMap(Object.values).map(({ length }) => length))).toBe(32_767);
    expect(rows[0].explanation).toMatch(/^a+… \[truncated from 40000 characters\]$/);
    expect(rows[2].explanation).toMatch(/^🍮+… /u);
    expect(rows[3].explanation).toBe(texts[3]);
    expect(csv).toMatchObject({ code: 0, stderr: expect.stringMatching(/^Truncated 7 cells.*JSON Lines/) });
    expect(parseJsonLines(jsonl.stdout).map(({ explanation }) => explanation)).toEqual(texts);
    expect(jsonl.stderr).toBe('');
  });

  it('has its header when nothing matches', async () => {
    expect(await runExport({}, 'test-cases')).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(
        /^\ufeffid,journeyId,.*,conformance\.fitness,release,.*,patronusReasons\r\n$/,
      ),
    });
  });
});

describe('selects', () => {
  const parts = {
    runs: [createRun(1), createRun(2), createRun(3, { identifier: 'v2' })],
    cases: [
      ...createVerdictCases('run-1', 'abc', 1, 1),
      ...createVerdictCases('run-2', 'abc', 1, 1),
      createPathCase('abc', 'ad', { testRunId: 'run-3' }),
    ],
    results: [
      createLinkedResult('c1'),
      createLinkedResult('c3', { pass: false }),
      createLinkedResult('c5', { pass: true }),
      { pass: false, tags: {} },
    ],
  };

  it.each([
    [
      ['test-cases', '--page-size', '2'],
      ['c1', 'c2', 'c3', 'c4', 'c5'],
    ],
    [
      ['test-cases', '--run', 'v2'],
      ['c3', 'c4', 'c5'],
    ],
    [
      ['Test_Cases', '--journey', 'j', '--journey', 'j', '--run', ' run-2'],
      ['c3', 'c4'],
    ],
    [
      ['test-cases', '--filter', '{"outcome": ["FAILED"]}'],
      ['c2', 'c4'],
    ],
    [
      ['results', '--filter', '{"pass": false}'],
      ['2', '4'],
    ],
    [
      ['results', '--journey', 'j'],
      ['1', '2', '3'],
    ],
    [['results', '--run', 'v2', '--filter', '{"pass": true}'], ['3']],
  ])('%j', async (args, ids) => {
    const { code, stdout } = await runExport(parts, ...args);

    expect(
      parseCsv(stdout)
        .map(({ id }) => id)
        .sort(),
    ).toEqual(ids);
    expect(code).toBe(0);
  });

  it.each([
    [['runs'], 'must be results or test-cases'],
    [['results', '--format', 'xlsx'], '--format must be csv or jsonl'],
    [['results', '--filter', '{"passed": true}'], 'Did you mean "pass"'],
    [['test-cases', '--run', 'v9'], 'identifier or id "v9"'],
    [['test-cases', '--journey', 'nope'], 'no journey "nope"'],
  ])('nothing for %j, and reports the cause', async (args, message) => {
    expect(await runExport(parts, ...args)).toEqual({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining(message),
    });
  });
});

describe('--run, in an account of 1,500 days', { timeout: 120_000 }, () => {
  it.each([
    ['night-1499', ['run-0-1490', 'run-0-1499', 'run-1-1499'], 40],
    ['run-1-1498', ['run-1-1498'], 10],
    ['mistyped', [], 45],
  ])('%s reads the list of runs once, and no history', async (name, runIds, maxCalls) => {
    const account = new AgedAccount({ journeys: 2, days: 1_500 });
    account.run('run-0-1490').identifier = ' night-1499 ';
    const vendors = await startVendors({ dataset: account });
    const settings = { ...getVendorSettings(vendors), CACHE_TTL_SECONDS: '600' };

    const { code, stdout, stderr } = await runCli(
      ['export', 'test-cases', '--basic', '--run', name],
      settings,
    );

    expect(stderr).toBe(runIds.length > 0 ? '' : 'No test run has the identifier or id "mistyped".\n');
    expect(code).toBe(runIds.length > 0 ? 0 : 1);
    const expected = runIds.flatMap((id) => account.getTestCases(id)).map(({ testCaseId }) => testCaseId);
    expect(getIds(parseCsv(stdout)).sort()).toEqual(expected.sort());
    expect(vendors.served.calls).toBeLessThanOrEqual(maxCalls);
    expect(vendors.served.bytes).toBeLessThan(5e6);
  });

  it("finds a run that only Confident's list lacks", async () => {
    const vendors = await startVendors({ dataset: new AgedAccount({ days: 1_500, casesPerRun: 3 }) });
    const data = { testRuns: [], totalTestRuns: 0, page: 1, pageSize: 100 };
    vendors.fail({ status: 200, body: JSON.stringify({ success: true, data }) }, { path: /test-runs$/ });

    const { stdout } = await runCli(
      ['export', 'test-cases', '--run', 'run-0-1495'],
      getVendorSettings(vendors),
    );

    expect(parseCsv(stdout)).toHaveLength(3);
  });
});

it('reports the row count when a vendor fails midway', async () => {
  const { url, simulator } = await startGateway();
  simulator.fail({ status: 403 }, { vendor: 'patronus', when: () => simulator.calls.length > 1 });

  const { code, stdout, stderr } = await runCli(['export', 'results', '--page-size', '25', '--url', url]);

  expect(parseCsv(stdout)).toHaveLength(25);
  expect(stderr).toMatch(/^The export is incomplete: it stopped after 25 rows.\nPatronus AI answered 403/);
  expect(code).toBe(1);
});

it.each([{ status: 429 }, { status: 503 }, 'html'] as const)(
  'waits out %j midway, and repeats no row',
  async (fault) => {
    const { url, simulator, dataset } = await startGateway();
    simulator.fail(fault, { vendor: 'patronus', when: () => simulator.calls.length > 1 });
    const { output, exited } = spawnCli([
      'export',
      'results',
      '--page-size',
      '25',
      '--format',
      'jsonl',
      '--url',
      url,
    ]);

    await vi.waitFor(() => expect(output.stderr).toMatch(/^Waiting. Patronus AI/), { timeout: 40_000 });
    simulator.recover();

    const { code, stdout } = await exited;
    expect(getIds(parseJsonLines(stdout)).sort()).toEqual(getIds(dataset.results).sort());
    expect(code).toBe(0);
  },
);

it('waits out an outage while it lists the journeys', async () => {
  const { url, simulator } = await startGateway();
  simulator.fail({ status: 503 }, { times: 3 });

  const { code, stdout, stderr } = await runCli(['export', 'test-cases', '--url', url]);

  expect({ code, stderr }).toEqual({ code: 0, stderr: expect.stringMatching(/^Waiting. Confident AI/) });
  expect(parseCsv(stdout)).toHaveLength(20);
});

it('does not wait for a gateway that it never reached', async () => {
  const url = await listen((request) => request.socket.destroy());

  expect(await runCli(['export', 'results', '--url', url])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^Could not reach/),
  });
});

it('continues past a cell that cannot be read, and then fails', async () => {
  const results = [{ evaluation_duration: 'a while' }, { evaluation_duration: 'PT2S' }];

  const { code, stdout, stderr } = await runExport({ results }, 'results', '--page-size', '1');

  expect(parseCsv(stdout).map(({ evaluationDuration }) => evaluationDuration)).toEqual(['', '2']);
  expect(stderr).toMatch(/1 unreadable cell left empty.\n.*evaluation_duration/);
  expect(code).toBe(1);
});

it('stops reading, quietly, when the pipe is closed', async () => {
  const vendors = await startVendors({ dataset: generateDataset({ unrelatedResults: 10_000 }) });
  const { child, exited } = spawnCli(['export', 'results'], getVendorSettings(vendors));

  await once(child.stdout, 'data');
  child.stdout.destroy();

  expect(await exited).toMatchObject({ code: 0, stderr: '' });
  expect(vendors.calls.length).toBeLessThan(5);
});
