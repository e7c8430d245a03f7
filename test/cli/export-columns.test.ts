import { parse } from 'csv-parse/sync';
import { expect, it } from 'vitest';
import { AgedAccount } from '../../src/simulator/aged/account.ts';
import { getVendorSettings, startVendors } from '../gateway.ts';
import { runCli } from '../process.ts';
import {
  createJourneyFixture,
  createLinkedResult,
  createMetric,
  createRun,
  createPathCase,
} from '../fixtures/journey.ts';

const FIRST_SHARD = createRun(1);
const SECOND_SHARD = createRun(2, { identifier: 'v1', createdAt: '2026-11-01T00:10:00.000Z' });

const createDataset = () =>
  createJourneyFixture({
    runs: [FIRST_SHARD, SECOND_SHARD],
    cases: [
      createPathCase('a', 'a', { name: 'Kind', success: true, metrics: [createMetric('Tone', 0.9)] }),
      createPathCase('a', 'a', {
        name: 'Rude',
        testRunId: 'run-2',
        success: false,
        metrics: [createMetric('Tone', 0.1, { reason: 'It was rude.' })],
      }),
    ],
    results: [
      createLinkedResult('c1', { criteria: 'no-pii', pass: true, score_raw: 1 }),
      createLinkedResult('c1', {
        criteria: 'no-pii',
        pass: false,
        score_raw: 0,
        explanation: 'It gave an address.',
      }),
      createLinkedResult('deleted'),
      { tags: {} },
    ],
  });

async function exportRows(args: string[], settings: object) {
  const { code, stdout, stderr } = await runCli(['export', ...args, '--format', 'jsonl'], settings);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

it("gives test cases their release and both vendors' scores and reasons, after the basic columns", async () => {
  const settings = getVendorSettings(await startVendors({ dataset: createDataset() }));

  const [kind, rude] = await exportRows(['test-cases'], settings);
  const [basic] = await exportRows(['test-cases', '--basic'], settings);
  const csvRows = parse((await runCli(['export', 'test-cases'], settings)).stdout, {
    bom: true,
    columns: true,
  });

  expect(kind).toEqual({
    ...basic,
    release: 'v1',
    releaseCreatedAt: expect.stringMatching(/^2026-11-01T00:00:00/),
    scores: { Tone: 0.9 },
    reasons: null,
    patronusPass: false,
    patronusScores: { 'no-pii': 0.5 },
    patronusReasons: 'no-pii: It gave an address.',
  });
  expect(rude).toMatchObject({
    releaseCreatedAt: kind.releaseCreatedAt,
    reasons: 'Tone: It was rude.',
    patronusPass: null,
  });
  expect(Object.keys(csvRows[0]).slice(11, 13)).toEqual(['conformance.fitness', 'release']);
  expect(csvRows[0]).toMatchObject({ scores: '{"Tone":0.9}', patronusPass: 'false' });
});

it('gives results their journey and scenario, even if they were recorded long after the run', async () => {
  const dataset = createDataset();
  for (const result of dataset.results) result.created_at = '2026-12-20T00:00:00Z';
  const settings = getVendorSettings(await startVendors({ dataset }));
  const [known, unknown] = [
    { journeyId: 'j', scenario: 'Kind' },
    { journeyId: null, scenario: null },
  ];

  expect(await exportRows(['results'], settings)).toMatchObject([known, known, unknown, unknown]);
  expect(await exportRows(['results', '--run', 'v1'], settings)).toMatchObject([known, known]);
});

it("leaves the other vendor's columns empty with only one key", async () => {
  const settings = getVendorSettings(await startVendors({ dataset: createDataset() }));

  const [testCase] = await exportRows(['test-cases'], { ...settings, PATRONUS_API_KEY: '' });
  const [result] = await exportRows(['results'], { ...settings, CONFIDENT_API_KEY: '' });

  expect(testCase).toMatchObject({ scores: { Tone: 0.9 }, patronusPass: null, patronusScores: null });
  expect(result).toMatchObject({ testCaseId: 'c1', journeyId: null, scenario: null });
});

it('reads each run once, though every page has test cases of several runs', async () => {
  const account = new AgedAccount({ days: 8, casesPerRun: 20, productionPerDay: 100 });
  const vendors = await startVendors({ dataset: account });

  const rows = await exportRows(['test-cases', '--page-size', '50'], getVendorSettings(vendors));

  expect(new Set(rows.map(({ id }) => id)).size).toBe(160);
  expect(rows.filter(({ scores, patronusPass }) => !scores || patronusPass === null)).toEqual([]);
  expect(vendors.calls.filter(({ path }) => path.includes('/test-runs/'))).toHaveLength(8);
  expect(vendors.served.calls).toBeLessThanOrEqual(4 * 8);
});

it('reads no history for one run of a year-old account', async () => {
  const vendors = await startVendors({
    dataset: new AgedAccount({ casesPerRun: 20, productionPerDay: 100 }),
  });

  const rows = await exportRows(['test-cases', '--run', 'run-0-363'], getVendorSettings(vendors));

  expect(rows).toMatchObject(Array(20).fill({ release: 'night-363', patronusPass: expect.any(Boolean) }));
  expect(vendors.served.calls).toBeLessThanOrEqual(15);
  expect(vendors.served.bytes).toBeLessThan(5e6);
});
