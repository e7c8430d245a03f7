import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { GraphQLError } from 'graphql';
import { describe, expect, it } from 'vitest';
import { getVendorSettings, startGateway, startVendors } from '../../gateway.ts';
import { runCli, createTempDirectory, spawnCli } from '../../process.ts';
import { createMetric, createRun, createVerdictCases, type JourneyFixture } from '../../fixtures/journey.ts';
import {
  CONFIDENT_ONLY,
  createDataset,
  createResults,
  FINISHED_RUNS,
  REGRESSED_CASES,
  startGate,
  STEADY_CASES,
  UNFINISHED_RUNS,
} from './fixtures.ts';

it('holds the demo, and leads with the decision and the worst finding', async () => {
  const { code, stdout, stderr } = await runCli(['gate', '--demo']);

  expect(stdout).toMatch(/^HOLD {2}1 of 3 journeys held\.\n› .*Sends photo/);
  expect(stdout).toContain('v1.4.0 against v1.3.0');
  expect(stdout).not.toContain('Only Confident');
  expect({ code, stderr }).toEqual({ code: 1, stderr: '' });
});

it.each<[string, number, JourneyFixture]>([
  ['PASS', 0, { cases: STEADY_CASES }],
  ['HOLD', 1, { cases: REGRESSED_CASES }],
  ['PENDING', 3, { cases: STEADY_CASES, runs: UNFINISHED_RUNS }],
])('exits for %s with %i, with no server and with only a Confident key', async (decision, code, parts) => {
  const vendors = await startVendors({ dataset: createDataset({ ...parts }) });

  const result = await runCli(['gate'], { ...getVendorSettings(vendors), ...CONFIDENT_ONLY });

  expect(result).toEqual({ code, stdout: expect.stringMatching(new RegExp(`^${decision} `)), stderr: '' });
  expect(result.stdout).toMatch(/^.*Only Confident was read: PATRONUS_API_KEY is not set\.\n/);
  expect(result.stdout).not.toContain('could not be read');
});

it('finds the TYPE_PREFIX of a gateway, sends its token, and bypasses its cache', async () => {
  const settings = { TYPE_PREFIX: 'my_', AUTH_TOKENS: 'sesame', CACHE_TTL_SECONDS: '600' };
  const { url, simulator } = await startGate({ cases: STEADY_CASES }, settings);
  const runGate = () => runCli(['gate', '--url', url, '--json'], { EVALGRAPH_TOKEN: 'sesame' });

  const before = await runGate();
  simulator.setDataset(
    createDataset({
      runs: [...FINISHED_RUNS, createRun(3)],
      cases: [...STEADY_CASES, ...createVerdictCases('run-3', 'abc', 0, 20)],
    }),
  );
  const after = await runGate();

  expect(JSON.parse(before.stdout).decision).toBe('PASS');
  expect(JSON.parse(after.stdout)).toMatchObject({
    decision: 'HOLD',
    journeys: [{ journey: { id: 'j', name: 'Hand-made' }, candidate: { identifier: 'v3' } }],
  });
});

it('takes a run by its identifier or its id', async () => {
  const { runGate } = await startGate({
    runs: [...FINISHED_RUNS, createRun(3)],
    cases: [...REGRESSED_CASES, ...createVerdictCases('run-3', 'abc', 5, 15)],
  });

  expect(await runGate('--run', 'run-3', '--baseline', ' v2 ')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('v3 against v2'),
  });
  expect(await runGate('--run', 'run-3', '--baseline', 'run-1')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('v3 against v1'),
  });
});

it('reports a run that has no test cases yet, and a journey that was not run', async () => {
  const dataset = createDataset({
    runs: [...FINISHED_RUNS, createRun(3, { status: 'IN_PROGRESS' })],
    cases: STEADY_CASES,
  });
  dataset.journeys.push({ ...dataset.journeys[0], id: 'idle', name: 'Idle', testCases: [] });
  const { url } = await startGateway({ dataset, settings: CONFIDENT_ONLY });
  const runGate = (...args: string[]) =>
    runCli(['gate', '--url', url, '--markdown', 'a.md', '--junit', 'a.xml', ...args]);

  expect(await runGate('--run', 'v3')).toMatchObject({
    code: 3,
    stdout: expect.stringMatching(/^PENDING.*\n› .*run-3.*no test cases/),
  });
  expect(await runGate()).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/1 not run[^]*NOT RUN {2}Idle/),
  });
  expect(await runGate('--journey', 'j,idle')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^HOLD.*\n› Idle: /),
  });
});

it('passes the policy options to the review', async () => {
  const cases = STEADY_CASES.map((testCase) => ({
    ...testCase,
    metrics: [createMetric('Role Adherence', testCase.success ? 1 : 0)],
  }));
  const { runGate } = await startGate({ cases, results: createResults(40, (number) => number % 10 > 0) });
  const listBlocking = async (...args: string[]) =>
    JSON.parse((await runGate('--json', ...args)).stdout)
      .journeys[0].findings.filter((finding) => finding.blocking)
      .map(({ kind, metricName }) => metricName ?? kind);

  expect(await listBlocking('--min', '90%', '--min', 'patronus:no-pii=0.9')).toEqual([]);
  expect((await listBlocking('--min', 'NO-PII = 91 %', '--min', 'role adherence>=91')).sort()).toEqual([
    'Role Adherence',
    'patronus:no-pii',
  ]);
  expect(await listBlocking('--min', '0.95', '--margin', '5%', '--allow', 'below-minimum')).toEqual([
    'MARGIN_NOT_MET',
  ]);
});

it('keeps its decision when some of the details, or all, cannot be read', async () => {
  function onParams({ params, setResult }) {
    if (params.query.includes('ReviewDetails')) setResult({ errors: [new GraphQLError('Refused.')] });
  }
  const broken = await startGateway({
    dataset: createDataset({ cases: STEADY_CASES }),
    settings: CONFIDENT_ONLY,
    plugins: [{ onParams }],
  });
  const limited = await startGate({ cases: REGRESSED_CASES }, { MAX_DIAGRAM_SIZE: '1' });

  expect(await runCli(['gate', '--url', broken.url])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^PASS[^]*Some details could not be read.*Refused/),
  });
  expect(await limited.runGate('--markdown', 'review.md')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^HOLD[^]*Some details could not be read.*MAX_DIAGRAM_SIZE/),
  });
});

it('keeps its exit code when its output pipe is closed', async () => {
  const { url } = await startGate({ cases: STEADY_CASES, runs: UNFINISHED_RUNS });
  const { child, exited } = spawnCli(['gate', '--url', url]);
  child.stdout.destroy();

  expect(await exited).toMatchObject({ code: 3, stderr: '' });
});

describe('exits 2, with the cause,', () => {
  it.each([
    [['--run', 'v9'], 'identifier "v9"'],
    [['--baseline', 'v9', '--wait', '1h'], 'identifier "v9"'],
    [['--journey', 'nope', '--wait', '1h'], 'journey "nope"'],
    [['--min', 'no-pi=0.9'], '"patronus:no-pii"'],
    [['--allow', 'metric-fel'], 'METRIC_FELL'],
    [['--run', ''], '--run is empty'],
    [['--wait', '20'], '--wait must be a duration with its unit'],
    [['--jurney', 'j'], 'Did you mean --journey?'],
    [['--demo'], 'cannot be used with'],
    [['--junit', '.'], 'Cannot write --junit to "."'],
  ])('for %j', async (args, cause) => {
    const { runGate } = await startGate({ cases: STEADY_CASES, results: createResults(40) });

    expect(await runGate(...args)).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(cause) });
  });

  it('with no key', async () => {
    expect(await runCli(['gate'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('CONFIDENT_API_KEY'),
    });
  });

  it.each([
    ['PATRONUS_API_KEY', ''],
    ['PATRONUS_API_KEY', ' "" '],
    ['CONFIDENT_API_KEY', ''],
    ['POLICY_FILE', ''],
  ])('when %s is %j, as a missing CI secret arrives', async (name, value) => {
    const vendors = await startVendors({ dataset: createDataset({ cases: STEADY_CASES }) });

    expect(await runCli(['gate'], { ...getVendorSettings(vendors), [name]: value })).toEqual({
      code: 2,
      stdout: '',
      stderr: expect.stringMatching(new RegExp(`^${name} is set but empty`)),
    });
  });
});

it('accepts an empty key that another source fills in, or that it does not use', async () => {
  const parts = { cases: STEADY_CASES, results: createResults(40) };
  const { simulator, url } = await startGate(parts);
  const { CONFIDENT_API_KEY, PATRONUS_API_KEY, ...urls } = getVendorSettings(simulator);
  const emptyKeys = { CONFIDENT_API_KEY: '', PATRONUS_API_KEY: '' };
  const directory = createTempDirectory();
  writeFileSync(join(directory, '.env'), `PATRONUS_API_KEY=${PATRONUS_API_KEY}`);

  const local = await runCli(
    ['gate'],
    { ...urls, ...emptyKeys, CONFIDENT_PROJ_API_KEY: CONFIDENT_API_KEY },
    directory,
  );
  const remote = await runCli(['gate', '--url', url], emptyKeys);

  expect([local.code, remote.code]).toEqual([0, 0]);
});
