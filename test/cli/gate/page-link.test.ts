import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { parseSearch } from '../../../src/web/url-parameters.ts';
import { getVendorSettings } from '../../gateway.ts';
import { runCli, createTempDirectory } from '../../process.ts';
import { createProject, poolWithPrevious } from '../../web/projects.ts';
import { CONFIDENT_ONLY, createDataset, REGRESSED_CASES, startGate, STEADY_CASES } from './fixtures.ts';
import { parseMarkdown, readReports } from './read-reports.ts';

it('links every report to the reviewed release in the page of --url', async () => {
  const { url, terminal, markdown, junit } = await readReports(createDataset({ cases: REGRESSED_CASES }));
  const expectedUrl = `${url}/?release=run-2`;

  for (const report of [terminal, junit]) expect(report).toContain(`Open the review: ${expectedUrl}\n`);
  expect(parseMarkdown(markdown).map(({ href }) => href)).toContain(expectedUrl);
});

it("puts the options and the local policy in a link to --page-url, which gives the gate's decision", async () => {
  const { simulator, data } = await startGate({ cases: STEADY_CASES });
  const directory = createTempDirectory();
  writeFileSync(join(directory, 'evalgraph.yaml'), 'minimums: { confident: 95% }');
  async function readJson(...args: string[]) {
    const settings = { ...getVendorSettings(simulator), ...CONFIDENT_ONLY };
    return JSON.parse((await runCli(['gate', '--json', ...args], settings, directory)).stdout);
  }

  const options = ['--journey', 'j', '--run', 'v2', '--baseline', 'v1', '--allow', 'not-run'];
  const { decision, pageUrl } = await readJson(
    ...options,
    '--page-url',
    'https://example.com/evals?token=secret',
  );

  const { view, ignoredParameters } = parseSearch(new URL(pageUrl).search);
  expect(pageUrl).toMatch(/^https:\/\/example\.com\/evals\/\?/);
  expect(view).toMatchObject({ journey: 'j', release: 'run-2', baseline: 'v1' });
  expect(ignoredParameters).toEqual([]);
  const query = 'query($policy: ReleasePolicy) { releaseReview(policy: $policy) { decision } }';
  const { releaseReview } = await data(query, { policy: JSON.parse(view.policy) });
  expect([decision, releaseReview.decision]).toEqual(['HOLD', 'HOLD']);
  expect(await readJson()).toMatchObject({ pageUrl: null });
});

it('names the release in the link when each journey ran in its own shard', async () => {
  const dataset = createProject({
    journeys: ['shop', 'help'],
    runs: 3,
    changeRun: (run) => run === 3 && poolWithPrevious(run),
    change: ({ journey, run }) => (run === (journey === 'shop' ? 3 : 2) ? null : false),
  });

  const { url, terminal } = await readReports(dataset);

  expect(terminal).toContain(`Open the review: ${url}/?release=v2\n`);
});
