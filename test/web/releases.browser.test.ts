import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import type { Dataset } from '../../src/simulator/dataset.ts';
import { NO_CACHE, startGateway } from '../gateway.ts';
import { createTempDirectory } from '../process.ts';
import {
  expectAccessible,
  POLL_OPTIONS,
  expectText,
  getPanel,
  waitUntilLoaded,
  setUpBrowser,
} from './browser.ts';
import { controlClock, REFRESH_SECONDS } from './clock.ts';
import { FAILED, createProject, poolWithPrevious } from './projects.ts';

const newPage = setUpBrowser();

async function openPage(dataset: Dataset, search: string, width = 1440) {
  const { url, simulator } = await startGateway({ dataset });
  const page = await newPage({ viewport: { width, height: 900 } });
  await page.goto(`${url}/?journey=shop${search}`);
  return { page, simulator };
}

const getTrend = (page: Page) => getPanel(page, 'Trend').getByRole('slider');

/** Waits until the trend's current point is `name`, and checks that its dot is inside the chart. */
async function expectTrendAt(page: Page, name: string) {
  await expect.poll(() => getTrend(page).getAttribute('aria-valuetext'), POLL_OPTIONS).toMatch(`${name}: `);
  const index = Number(await getTrend(page).getAttribute('aria-valuenow')) - 1;
  const [chart, dot] = [
    await getTrend(page).boundingBox(),
    await getTrend(page).locator('.dot').nth(index).boundingBox(),
  ];
  expect(dot.x).toBeGreaterThanOrEqual(chart.x);
  expect(dot.x + dot.width).toBeLessThanOrEqual(chart.x + chart.width + 1);
}

it.for([
  [1440, '', 'v60'],
  [360, '', 'v60'],
  [360, '&run=run-7', 'v7'],
] as const)(
  'shows the selected one of 60 releases in the trend, at %i px with "%s"',
  async ([width, search, name]) => {
    const { page } = await openPage(createProject({ runs: 60, casesPerPath: 2 }), search, width);

    await expectTrendAt(page, name);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
  },
);

it('shows the oldest offered release in the trend, after the releases before it', async () => {
  const { page } = await openPage(createProject({ runs: 30, casesPerPath: 2 }), '');
  await waitUntilLoaded(page);

  await page.getByRole('combobox', { name: 'Release' }).selectOption('run run-11');

  await page.getByText("Confident's pass rate in 11 releases").waitFor();
  await expectTrendAt(page, 'v11');
});

it('shows a release that arrives in a window in the trend', async () => {
  const { url, simulator } = await startGateway({
    dataset: createProject({ runs: 25, casesPerPath: 1 }),
    settings: NO_CACHE,
  });
  const page = await newPage({ viewport: { width: 360, height: 900 } });
  const clock = await controlClock(page);
  await page.goto(`${url}/?journey=shop&window=2026-11-10..`);
  await expectTrendAt(page, 'v25');

  simulator.setDataset(createProject({ runs: 26, casesPerPath: 1 }));
  await clock.advance(REFRESH_SECONDS);

  await expectTrendAt(page, 'v26');
});

it('pages past 100 releases, and opens the first from the trend by keyboard', async () => {
  const { page } = await openPage(createProject({ runs: 105, casesPerPath: 1 }), '');

  for (const count of [20, 40, 60, 80, 100]) {
    await page.getByText(`pass rate in ${count} releases`).waitFor();
    await getPanel(page, 'Trend').getByRole('button', { name: 'Earlier releases' }).click();
  }
  await page.getByText('pass rate in 105 releases').waitFor();
  await getTrend(page).press('Home');
  await getTrend(page).press('Enter');

  await page.getByText('This is v1. There is a newer release.').waitFor();
});

const getConfidentTile = (page: Page) => page.locator('.tile', { hasText: 'Passed Confident' });

it.for(['', '&run=run-2', '&run=run-3', '&release=v2'])(
  'shows both shards of a release in every panel, with "%s"',
  async (search) => {
    const dataset = createProject({
      runs: 3,
      paths: [
        ['start', 'end'],
        ['start', 'help'],
      ],
      changeRun: (run) => run === 3 && poolWithPrevious(run),
      change: ({ run, path }) =>
        run > 1 && (path === run - 2 ? run === 2 && { ...FAILED, journeyPath: ['start', 'help'] } : null),
    });
    const { page } = await openPage(dataset, search);

    await expectText(getPanel(page, 'Review'), /Hold\s+v2 \(Nov 2, 2026, 2 runs\)/);
    await expectText(getConfidentTile(page), /50%\s+10 of 20/);
    await expectText(getPanel(page, 'Hotspots'), /10×\s+After START, went to HELP instead of END/);
    expect(await getTrend(page).getAttribute('aria-valuetext')).toMatch(/^v2: 50%/);
    expect(await page.locator('.diagram desc').textContent()).toContain('Conversations in all: 20.');
    expect(await page.getByRole('combobox', { name: 'Release' }).locator('option').count()).toBe(4);
    await getPanel(page, 'Paths').getByRole('listitem').first().click();
    await page.getByText('1 to 10 of 10').waitFor();
  },
);

it('counts a retried scenario once, by its first verdict', async () => {
  const dataset = createProject({
    runs: 3,
    changeRun: (run) => run === 3 && poolWithPrevious(run),
    change: ({ run, index }) => (run === 3 && index >= 7 ? null : run === 2 && index < 7 && FAILED),
  });
  const { page } = await openPage(dataset, '');

  await expectText(getConfidentTile(page), /30%\s+3 of 10/);
  await expectText(getPanel(page, 'Review'), /Hold\s+v2 \(Nov 2, 2026, 2 runs\)/);
});

it('omits a cancelled run from the panels and the trend, and explains a link to it', async () => {
  const dataset = createProject({
    runs: 3,
    casesPerPath: 12,
    changeRun: (run) => run === 3 && { status: 'CANCELLED' },
    change: ({ run, index }) => run === 2 && index < 9 && FAILED,
  });
  const { page } = await openPage(dataset, '');

  await expectText(getConfidentTile(page), /25%\s+3 of 12/);
  expect(await getTrend(page).getAttribute('aria-valuemax')).toBe('2');

  await page.goto(`${page.url()}&run=run-3`);
  await expectText(page.locator('.title'), /v3\s+Cancelled/);
  await expectText(getPanel(page, 'Review'), /Hold.*cancelled/s);
  expect(await page.locator('main').innerText()).not.toContain('100%');
  await expectAccessible(page);
});

it("opens on the mainline's newest release, and shows a branch's release from its link", async () => {
  const POLICY_FILE = join(createTempDirectory(), 'evalgraph.yaml');
  writeFileSync(POLICY_FILE, 'mainline: v*');
  const dataset = createProject({
    runs: 4,
    changeRun: (run) => run === 4 && { identifier: 'fix-typo' },
    change: ({ run }) => run === 4 && FAILED,
  });
  const { url } = await startGateway({ dataset, settings: { POLICY_FILE } });
  const page = await newPage();

  await page.goto(`${url}/?journey=shop`);
  await expectText(getPanel(page, 'Review'), /Pass\s+v3 /);
  await expectTrendAt(page, 'v3');

  await page.goto(`${url}/?journey=shop&release=fix-typo`);
  await expectText(getPanel(page, 'Review'), /Hold\s+fix-typo .* against v3 /);
  await expectTrendAt(page, 'fix-typo');
  await page.getByRole('link', { name: 'History', exact: true }).click();
  await expectText(getPanel(page, 'Rates'), /Passed Confident.{0,12}\s0%\s+fix-typo/s);
});

it('plots the complete release when a window ends during its run', async () => {
  const dataset = createProject({
    runs: 3,
    change: ({ run, index }) => run === 2 && index >= 2 && { ...FAILED, updatedAt: '2026-11-03T00:10:00Z' },
    changeRun: (run) => run === 2 && { createdAt: '2026-11-02T23:50:00Z' },
  });
  const { page } = await openPage(dataset, '&window=2026-11-01..2026-11-02');

  await expectTrendAt(page, 'v2');
  expect(await getTrend(page).getAttribute('aria-valuetext')).toMatch(/^v2: 20%.*2 of 10/);
});

it.for([
  ['', 'No scenario has gone back and forth'],
  ['&release=v5', /in 5 releases up to v5.*Scenario 1\s+4 flips.*Scenario 2\s+2 flips/s],
  ['&window=2026-11-03..2026-11-05', /in 3 releases up to v5.*Scenario 1\s+2 flips/s],
] as const)(
  'lists the flaky scenarios of either vendor for the selected releases: "%s"',
  async ([search, expected]) => {
    const dataset = createProject({
      runs: 16,
      casesPerPath: 3,
      change: ({ run, index }) => index === 0 && [2, 4].includes(run) && FAILED,
      judge: ({ run, index }) => [{ pass: !(index === 1 && run === 3) }],
    });
    const { page } = await openPage(dataset, search);

    await expectText(getPanel(page, 'Flaky'), expected);
  },
);

it.for(['v29', 'v2'])('opens the run with the identifier %s', async (identifier) => {
  const { page } = await openPage(createProject({ runs: 30, casesPerPath: 2 }), `&run=${identifier}`);
  await waitUntilLoaded(page);

  expect(await page.getByRole('combobox', { name: 'Release' }).inputValue()).toBe(
    `run run-${identifier.slice(1)}`,
  );
  expect(await getPanel(page, 'Review').innerText()).toMatch(new RegExp(`Pass\\s+${identifier} `));
  expect(await page.getByRole('alert').count()).toBe(0);
});

it('reviews a run with its shards, and an older run apart when its identifier is used again', async () => {
  const dataset = createProject({ runs: 4, change: ({ run }) => run === 2 && FAILED });
  for (const run of dataset.testRuns) run.identifier = 'nightly';
  dataset.testRuns[2].createdAt = '2026-11-04T08:50:00Z';
  for (const each of dataset.journeys[0].testCases)
    if (each.testRunId === 'run-3') each.updatedAt = '2026-11-04T08:51:00Z';
  const { page } = await openPage(dataset, '&run=run-3');

  await getPanel(page, 'Review').getByText('nightly (Nov 4, 2026, 2 runs)').waitFor();
  await page.getByRole('combobox', { name: 'Release' }).selectOption('run run-2');

  await getPanel(page, 'Review').getByText('nightly (Nov 2, 2026) against nightly (Nov 1, 2026)').waitFor();
  expect(await getPanel(page, 'Review').innerText()).toContain('Hold');
});

/** Runs 2 and 3 are shards that begin ten minutes apart, and every run is called `nightly`. */
function createShardedNightlies(change: Parameters<typeof createProject>[0]['change']) {
  const dataset = createProject({ runs: 4, casesPerPath: 20, change });
  for (const run of dataset.testRuns) run.identifier = 'nightly';
  dataset.testRuns[2].createdAt = '2026-11-02T09:10:00Z';
  return dataset;
}

it.for(['run-2', 'run-3'])('reviews %s with its shards after its identifier is used again', async (id) => {
  const dataset = createShardedNightlies(({ run, index }) => {
    if (run === 2) return index < 10 ? {} : null;
    return run === 3 && (index < 10 ? null : FAILED);
  });
  const { page } = await openPage(dataset, `&run=${id}`);
  const review = getPanel(page, 'Review');

  expect(await review.locator('.headline').innerText()).toMatch(
    /Hold\s+nightly \(Nov 2, 2026, 2 runs\) against nightly \(Nov 1, 2026\)/,
  );
  await review
    .getByRole('link', { name: /Read 10 test cases/ })
    .first()
    .click();
  await page.getByText('1 to 10 of 10').waitFor();
});

it('holds a release whose shard errored before it had any test cases', async () => {
  const dataset = createShardedNightlies(({ run }) => (run === 3 ? null : {}));
  dataset.testRuns[2].status = 'ERRORED';
  const { page } = await openPage(dataset, '&run=run-2');
  const review = getPanel(page, 'Review');

  expect(await review.locator('.headline').innerText()).toContain('Hold');
  expect(await review.innerText()).toContain('Test run "run-3" errored before it had any test cases.');
});

it('distinguishes long names that differ only at the end', async () => {
  const start = 'customer-support-assistant-release-candidate-for-europe';
  const dataset = createProject({ journeys: ['shop', 'help'], runs: 12 });
  for (const run of dataset.testRuns) run.identifier = `${start}-${run.identifier}`;
  for (const journey of dataset.journeys) journey.name = `${start}-${journey.id}`;
  const { page } = await openPage(dataset, '', 360);
  await waitUntilLoaded(page);

  const options = await page.locator('option').allTextContents();
  expect(options).toContain('customer-support-…te-for-europe-help');
  expect(options).toContain('customer-supp…for-europe-v12 · Nov 12, 2026');
  const label = getPanel(page, 'Trend').locator('.truncate-start');
  const [box, text] = [await label.boundingBox(), await label.locator('bdi').boundingBox()];
  expect(text.width).toBeGreaterThan(box.width);
  expect(text.x + text.width).toBeLessThanOrEqual(box.x + box.width);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
});
