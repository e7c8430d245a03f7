import { expect, it, vi } from 'vitest';
import { listen, getVendorSettings, startGateway, startVendors } from '../../gateway.ts';
import { runCli, spawnCli } from '../../process.ts';
import { createCases, buildDataset } from '../../schema/review/releases.ts';
import { createRun } from '../../fixtures/journey.ts';
import {
  CONFIDENT_ONLY,
  createDataset,
  createResults,
  startGate,
  STEADY_CASES,
  UNFINISHED_RUNS,
} from './fixtures.ts';

const waitForMessage = (output: { stderr: string }, text: string) =>
  vi.waitFor(() => expect(output.stderr).toContain(text), { timeout: 60_000 });

it(
  'waits for the run to appear and finish, through an outage, and then for Patronus',
  { timeout: 180_000 },
  async () => {
    const { url, simulator } = await startGate({
      runs: [createRun(1)],
      cases: STEADY_CASES.slice(0, 20),
      results: createResults(20),
    });
    const { output, exited } = spawnCli(['gate', '--url', url, '--run', 'v2', '--wait', '10 min']);

    await waitForMessage(output, 'identifier "v2"');
    simulator.setDataset(
      createDataset({ runs: UNFINISHED_RUNS, cases: STEADY_CASES.slice(0, 25), results: createResults(20) }),
    );
    await waitForMessage(output, '5 test cases done');
    simulator.fail({ status: 503 });
    await waitForMessage(output, 'answered 503');
    simulator.setDataset(createDataset({ cases: STEADY_CASES, results: createResults(38) }));
    simulator.recover();
    await waitForMessage(output, 'Patronus has judged less than in the baseline: 90% of j');
    simulator.setDataset(createDataset({ cases: STEADY_CASES, results: createResults(40) }));

    expect(await exited).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^PASS[^]*20\/20 \(100%\) → 20\/20/),
    });
  },
);

it('reports the review as it stands at the deadline', async () => {
  const { runGate } = await startGate({ cases: STEADY_CASES, runs: UNFINISHED_RUNS });

  expect(await runGate('--wait', '1s')).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('The wait is over'),
  });
  expect(await runGate('--wait', '1s', '--run', 'v9')).toMatchObject({ code: 2, stdout: '' });
});

it('waits for a named journey that a run has yet to reach', async () => {
  const runningRun = { cases: createCases(5, { journey: 'k' }), status: 'IN_PROGRESS' };
  const { url } = await startGateway({
    dataset: buildDataset([createCases(5), runningRun]),
    settings: CONFIDENT_ONLY,
  });

  expect(await runCli(['gate', '--url', url, '--journey', 'j', '--run', 'v2', '--wait', '1s'])).toMatchObject(
    {
      code: 3,
      stderr: expect.stringContaining('The wait is over. Journey j has not been run yet.'),
    },
  );
});

it('stops waiting for a small shortfall that Patronus is not making up', async () => {
  const { runGate } = await startGate({ cases: STEADY_CASES, results: createResults(39) });

  expect(await runGate('--wait', '8s')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('Nothing more is arriving'),
  });
});

it('waits for the last turns of partly judged conversations, and holds when they fail', async () => {
  const baselineResults = Array(5).fill(createResults(20)).flat();
  const createTurn = (isPassing?: (caseNumber: number) => boolean) => createResults(40, isPassing).slice(20);
  const partialResults = [...baselineResults, ...createTurn(), ...createTurn(), ...createTurn()];
  const lastResults = [...createTurn(), ...createTurn((caseNumber) => caseNumber % 2 === 0)];
  const vendors = await startVendors({
    dataset: createDataset({ cases: STEADY_CASES, results: partialResults }),
  });
  const { output, exited } = spawnCli(['gate', '--wait', '10m'], getVendorSettings(vendors));

  await waitForMessage(output, '100% of j (60 results of about 100)');
  vendors.setDataset(createDataset({ cases: STEADY_CASES, results: [...partialResults, ...lastResults] }));

  expect(await exited).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('20/20 (100%) → 10/20 (50%)'),
  });
});

it('decides on a read that bypasses the cache of its own process', async () => {
  const vendors = await startVendors({
    dataset: createDataset({ cases: STEADY_CASES, results: createResults(39) }),
  });
  const { output, exited } = spawnCli(['gate', '--wait', '3s'], getVendorSettings(vendors));

  // A cached poll cannot see these results, which replace earlier ones, before the wait times out.
  await waitForMessage(output, 'Waiting');
  const results = createResults(39, (caseNumber) => caseNumber <= 20);
  vendors.setDataset(createDataset({ cases: STEADY_CASES, results }));

  expect(await exited).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('20/20 (100%) → 0/19 (0%)'),
  });
});

it("waits out a vendor's maintenance page", async () => {
  const vendors = await startVendors({
    dataset: createDataset({ cases: STEADY_CASES, results: createResults(40) }),
  });
  vendors.fail('html');
  const { output, exited } = spawnCli(['gate', '--wait', '10m'], getVendorSettings(vendors));

  await waitForMessage(output, 'it is not JSON');
  vendors.recover();

  expect(await exited).toMatchObject({ code: 0 });
});

it('waits out a maintenance page in front of the gateway, but not a wrong address', async () => {
  const { gateway } = await startGate({ cases: STEADY_CASES });
  let requestCount = 0;
  const url = await listen((request, response) => {
    if ([1, 3].includes(++requestCount)) response.end('<h1>Back soon</h1>');
    else gateway.handler(request, response);
  });
  const runGate = () => runCli(['gate', '--url', url, '--wait', '10m']);

  expect(await runGate()).toMatchObject({ code: 2, stderr: expect.stringContaining('Check --url') });
  expect(await runGate()).toMatchObject({ code: 0, stderr: expect.stringMatching(/^Waiting.*HTTP 200/) });
});

it('does not wait for an unknown journey that has the same name as the run', async () => {
  const { runGate } = await startGate({ cases: STEADY_CASES });

  expect(await runGate('--run', 'v2', '--journey', 'v2', '--wait', '10m')).toEqual({
    code: 2,
    stdout: '',
    stderr: expect.stringMatching(/^[^\n]*no journey "v2"/),
  });
});
