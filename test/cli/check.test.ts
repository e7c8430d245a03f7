import { describe, expect, it } from 'vitest';
import { generateDataset, type Dataset, type SimulatedResult } from '../../src/simulator/dataset.ts';
import { getVendorSettings, startVendors } from '../gateway.ts';
import { runCli } from '../process.ts';

async function check(dataset: Dataset, settings = {}, ...args: string[]) {
  return runCli(['check', ...args], { ...getVendorSettings(await startVendors({ dataset })), ...settings });
}

function withResults(change: (row: SimulatedResult) => object) {
  const dataset = generateDataset();
  return { ...dataset, results: dataset.results.map((row) => ({ ...row, ...change(row) })) };
}

it('reports each endpoint and the linked test cases', async () => {
  const dataset = generateDataset();

  const { code, stdout } = await check({ ...dataset, results: dataset.results.slice(0, 30) });

  expect(stdout.match(/(?<=^ok +)(GET|POST) [^\s:]+/gm)).toEqual([
    'GET /v2/journeys',
    'GET /v2/journeys/{id}/paths',
    'GET /v2/journeys/{id}',
    'GET /v2/test-runs',
    'GET /v2/test-runs/{id}',
    'POST /v1/evaluation-results/search',
    'GET /v1/evaluation-results/{id}',
    'GET /v1/evaluator-criteria',
  ]);
  expect(stdout).toContain('10 of 20 test cases linked');
  expect(stdout).not.toMatch(/^(warn|skip|FAIL)/m);
  expect(code).toBe(0);
});

it('checks the journey named, or else the first that has been tested', async () => {
  const dataset = generateDataset({ journeys: 3 });
  dataset.journeys[0].testCases = [];

  expect((await check(dataset)).stdout).toContain('20 test cases in journey "journey-2"');
  expect((await check(dataset, {}, 'journey-3')).stdout).toContain('in journey "journey-3"');
});

it('judges the linking of a long history by a sample of its newest runs', async () => {
  const dataset = generateDataset({ testRuns: 10, testCases: 1_000, resultsPerCase: 1 });
  // The app began to tag its results with the last three runs.
  const { stdout } = await check({ ...dataset, results: dataset.results.slice(-300) });

  expect(stdout).toContain('150 of 150 sampled test cases linked');
});

it('only warns when Patronus does not list its criteria', async () => {
  const vendors = await startVendors();
  vendors.fail({ status: 404 }, { path: '/v1/evaluator-criteria' });

  expect(await runCli(['check'], getVendorSettings(vendors))).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^warn.*evaluator-criteria.*still work/m),
  });
});

it('passes with one key, and says what it skipped', async () => {
  const { code, stdout } = await check(generateDataset(), { CONFIDENT_API_KEY: '' });

  expect(stdout).toMatch(/^skip.*CONFIDENT_API_KEY is not set/m);
  expect(code).toBe(0);
});

describe('fails, and says why, on', () => {
  it('no key', async () => {
    expect(await runCli(['check'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('CONFIDENT_API_KEY'),
    });
  });

  it('a wrong key or region', async () => {
    const keys = { CONFIDENT_API_KEY: 'confident_eu_proj_planted', PATRONUS_API_KEY: 'planted' };

    const { code, stdout } = await check(generateDataset(), keys);

    expect(stdout).toMatch(/^FAIL.*VENDOR_UNAUTHORIZED.*CONFIDENT_API_KEY.*CONFIDENT_REGION/m);
    expect(stdout).toMatch(/^FAIL.*VENDOR_UNAUTHORIZED.*PATRONUS_API_KEY/m);
    expect(stdout).not.toContain('planted');
    expect(code).toBe(1);
  });

  it.each([
    ['pass', 'yes'],
    ['evaluation_duration', 'a while'],
  ])('a reply whose %s has an unexpected shape', async (field, value) => {
    const { code, stdout } = await check(withResults(() => ({ [field]: value })));

    expect(stdout).toMatch(new RegExp(`^FAIL.*search: VENDOR_BAD_RESPONSE.*${field}`, 'm'));
    expect(code).toBe(1);
  });

  it.each([
    ['other tags', withResults(() => ({ tags: { env: 'x', case: 'y' } })), {}, '"case", "env"'],
    ['no tags', withResults(() => ({ tags: {} })), {}, 'no tags at all'],
    ['other ids', withResults(() => ({ tags: { confident_test_case_id: 'x' } })), {}, 'none with the id'],
    ['a scope that is too narrow', generateDataset(), { LINK_SCOPE: '{"app":"x"}' }, 'LINK_SCOPE leaves'],
    ['no results', generateDataset({ resultsPerCase: 0 }), {}, 'holds no results'],
  ])('nothing linked because of %s', async (_name, dataset, settings, why) => {
    const { code, stdout } = await check(dataset, settings);

    expect(stdout).toMatch(new RegExp(`^FAIL.*with "confident_test_case_id".*${why}`, 'm'));
    expect(code).toBe(1);
  });
});

describe("when Patronus's search is gone", () => {
  async function checkWith(...faults: [status: number, path: string][]) {
    const vendors = await startVendors();
    for (const [status, path] of faults) vendors.fail({ status }, { path });
    return runCli(['check'], getVendorSettings(vendors));
  }

  it.each([404, 405, 410])(
    'with %i, says that it may be retired and that the newer one answers',
    async (status) => {
      const { code, stdout } = await checkWith([status, '/v1/evaluation-results']);

      expect(stdout).toMatch(/^FAIL.*evaluation-results\/search.*may have been retired/m);
      expect(stdout).toMatch(/^ok.*POST \/v1\/evaluations\/search: answers/m);
      expect(code).toBe(1);
    },
  );

  it('takes a refused filter for an answer, and a second 404 for a wrong address', async () => {
    const refused = await checkWith([404, '/v1/evaluation-results'], [422, '/v1/evaluations']);
    const missing = await checkWith([404, '/v1/evaluation']);

    expect(refused.stdout).toMatch(/^ok.*evaluations\/search: answers/m);
    expect(missing.stdout).toMatch(/^FAIL.*evaluations\/search.*PATRONUS_API_BASE_URL/m);
  });
});

describe('warns', () => {
  it('of tags that miss the link by case or spaces, though other results are linked', async () => {
    const dataset = generateDataset();
    const [{ testCaseId }] = dataset.journeys[0].testCases;
    dataset.results[0].tags = { Confident_Test_Case_ID: testCaseId };
    dataset.results[1].tags = { 'confident_test_case_id ': testCaseId };
    dataset.results[2].tags = { confident_test_case_id: `${testCaseId}\n` };

    const { stdout } = await check(dataset);

    expect(stdout).toMatch(/^warn.*"Confident_Test_Case_ID".*"confident_test_case_id ".*LINK_TAG.* 2 of/m);
    expect(stdout).toMatch(/^warn.*"journey-1-case-00001\\n".* 1 of/m);
  });

  it('of a busy account, with a scope that ends the warning', async () => {
    const busy = generateDataset({ unrelatedResults: 2_000 });

    const { code, stdout } = await check(busy);
    const [, LINK_SCOPE] = /^warn.*LINK_SCOPE=(\S+)/m.exec(stdout);
    const scoped = await check(busy, { LINK_SCOPE });

    expect(code).toBe(0);
    expect(scoped.stdout).toContain('20 of 20 test cases linked');
    expect(scoped.stdout).not.toMatch(/^warn/m);
  });

  it('when every linked result failed', async () => {
    expect((await check(withResults(() => ({ pass: false })))).stdout).toMatch(/^warn.*capture: fails-only/m);
  });

  it('once of each deprecated endpoint', async () => {
    const dataset = { ...generateDataset({ journeys: 2 }), deprecated: true };
    dataset.journeys[0].testCases = [];

    expect((await check(dataset)).stdout.match(/^warn.*paths.*deprecated/gm)).toHaveLength(1);
  });
});
