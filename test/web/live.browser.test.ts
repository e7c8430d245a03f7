import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import type { Dataset } from '../../src/simulator/dataset.ts';
import { NO_CACHE, startGateway } from '../gateway.ts';
import { expectAccessible, getPanel, waitUntilLoaded, setUpBrowser } from './browser.ts';
import { controlClock, REFRESH_SECONDS } from './clock.ts';
import { FAILED, createProject, createLinkedResult } from './projects.ts';

const newPage = setUpBrowser();
const LIST = '&path=start&path=end';

function markInProgress(dataset: Dataset) {
  dataset.testRuns.at(-1).status = 'IN_PROGRESS';
  return dataset;
}

async function openWithClock(dataset: Dataset, search = '') {
  const { url, simulator } = await startGateway({ dataset, settings: NO_CACHE });
  const page = await newPage({ viewport: { width: 1440, height: 700 } });
  const clock = await controlClock(page);
  await page.goto(`${url}/?journey=shop${search}`);
  await waitUntilLoaded(page);
  await clock.waitUntilIdle();
  await clock.takeSentQueries();
  return { page, clock, simulator };
}

const setVisibility = (page: Page, value: DocumentVisibilityState) =>
  page.evaluate((state) => {
    Object.defineProperty(document, 'visibilityState', { value: state, configurable: true });
    document.dispatchEvent(new Event('visibilitychange', { bubbles: true }));
  }, value);

it('polls quickly during a run, and slowly after it', async () => {
  const { page, clock, simulator } = await openWithClock(
    markInProgress(createProject({ change: ({ run, index }) => (run === 2 && index > 3 ? null : false) })),
  );
  await page.getByText('every 5 s').waitFor();
  expect(await getPanel(page, 'Review').innerText()).toContain('Pending');

  simulator.setDataset(createProject({ change: ({ run, index }) => run === 2 && index === 9 && FAILED }));
  await clock.advance(40);

  expect(await getPanel(page, 'Paths').innerText()).toContain('9 of 10 passed');
  expect(await getPanel(page, 'Review').innerText()).toContain('Pass');
  await clock.advance(125);
  await page.getByText('every 60 s').waitFor();
});

it('shows a Patronus result that arrives after the run, when nothing has changed at Confident', async () => {
  const { page, clock, simulator } = await openWithClock(createProject({ judge: () => [] }));
  await getPanel(page, 'Where the vendors disagree').getByText('No Patronus result is linked').waitFor();

  simulator.setDataset({
    ...createProject(),
    results: [createLinkedResult('shop-2-0-00', 1, { pass: false })],
  });
  await clock.advance(REFRESH_SECONDS);

  await page.getByText('Read 1 disagreement').waitFor();
});

it('retains a failed shard in the review when another shard of its release arrives', async () => {
  function createShardedProject(runs: number) {
    const dataset = createProject({
      runs,
      paths: [
        ['start', 'end'],
        ['start', 'help'],
      ],
      change: ({ run, path }) => run > 1 && (path === run - 2 ? run === 2 && FAILED : null),
    });
    for (const run of dataset.testRuns.slice(2))
      Object.assign(run, { identifier: 'v2', createdAt: '2026-11-02T09:00:30Z' });
    for (const item of dataset.journeys[0].testCases)
      if (item.testRunId === 'run-3') item.updatedAt = '2026-11-02T09:01:30Z';
    return dataset;
  }
  const { page, clock, simulator } = await openWithClock(createShardedProject(2));
  // The other panels' responses precede the review's, as they usually do.
  const listed = page.locator('.tile', { hasText: '10 of 20' }).first();
  await page.route('**/graphql', async (route) => {
    if (route.request().postData().includes('query Review')) await listed.waitFor({ state: 'attached' });
    await route.continue();
  });

  simulator.setDataset(createShardedProject(3));
  await clock.advance(REFRESH_SECONDS);

  await expect
    .poll(() => getPanel(page, 'Review').innerText(), { timeout: 20_000 })
    .toMatch(/Hold\s+v2 \(Nov 2, 2026, 2 runs\).*fell from 10 of 10 to 0 of 10/s);
});

it("marks Patronus's one verdict as partial while Confident has decided no more", async () => {
  const undecided = createProject({
    runs: 1,
    casesPerPath: 60,
    change: ({ index }) => index > 0 && { success: null },
  });
  const { page } = await openWithClock(
    markInProgress({ ...undecided, results: [createLinkedResult('shop-1-0-00', 1)] }),
  );

  await page.getByText('59 undecided').first().waitFor();
  expect(await page.locator('.tile', { hasText: 'Passed Patronus' }).innerText()).toMatch(
    /Partial\s+Judged 1 of 60$/,
  );
});

it('sends no request while hidden or paused, and refetches when visible again', async () => {
  const { page, clock } = await openWithClock(createProject());

  await setVisibility(page, 'hidden');
  await clock.advance(600);
  expect(await clock.takeSentQueries()).toEqual([]);

  await page.getByLabel('Live').uncheck();
  await clock.advance(1);
  await setVisibility(page, 'visible');
  await clock.advance(600);
  expect(await clock.takeSentQueries()).toEqual([]);
  await getPanel(page, 'Paths').getByText('As of 20 minutes ago').waitFor();

  await page.getByLabel('Live').check();
  await clock.advance(1);
  await setVisibility(page, 'visible');
  await clock.waitUntilIdle();
  expect(await clock.takeSentQueries()).toContain('Results');
});

it('marks data as stale while a response is overdue, then times out and retries', async () => {
  const { page, clock } = await openWithClock(markInProgress(createProject()));
  const paths = getPanel(page, 'Paths');
  await page.route('**/graphql', (route) =>
    route.request().postData().includes('query Results') ? undefined : route.continue(),
  );

  await Promise.all([
    page.waitForRequest((item) => item.postData().includes('query Results')),
    page.clock.fastForward(10_000),
  ]);
  await page.clock.fastForward(10_000);
  await paths.getByText(/As of \d+ seconds ago/).waitFor();
  expect((await clock.takeSentQueries()).filter((name) => name === 'Results')).toHaveLength(1);

  await page.clock.fastForward(10_000);
  await paths.getByText('The request timed out after 20 seconds').waitFor();
  expect(await paths.innerText()).toContain('10 of 10 passed');

  await page.unrouteAll();
  await paths.getByRole('alert').waitFor({ state: 'hidden' });
  expect(await paths.innerText()).not.toContain('As of');
});

const turns = Array.from({ length: 40 }, (_, index) => ({
  role: index % 2 ? 'assistant' : 'user',
  content: `Line ${index}`,
}));

it.for([
  ['list', LIST, '.case', 25],
  ['conversation', '&case=shop-2-0-00', '.turn', 40],
] as const)(
  'retains an open %s and its scroll position through a 503, marked with its age',
  async ([, search, row, rows]) => {
    const { page, clock, simulator } = await openWithClock(
      createProject({ casesPerPath: 30, change: () => ({ turns }) }),
      search,
    );
    const drawer = page.getByRole('dialog');
    const getRowTop = async () => Math.round((await drawer.locator(row).nth(15).boundingBox()).y);
    await drawer.locator(row).nth(15).scrollIntoViewIfNeeded();
    const top = await getRowTop();

    simulator.fail({ status: 503 }, { vendor: 'confident' });
    await clock.advance(REFRESH_SECONDS);

    const { y } = await drawer.getByText('As of 1 minute ago').first().boundingBox();
    expect([y > 0, y < 700]).toEqual([true, true]);
    expect(await drawer.getByRole('alert').first().innerText()).toContain('Confident AI');
    expect(await drawer.locator(row).count()).toBe(rows);
    expect(await getRowTop()).toBe(top);
    await expectAccessible(page);

    simulator.recover();
    await drawer.getByText('As of').first().waitFor({ state: 'hidden', timeout: 40_000 });
    expect(await getRowTop()).toBe(top);
  },
);

it.for([
  ['', '{"message":"Bad Gateway"}'],
  ['?journey=shop', '{"errors":"upstream is down","data":7}'],
  ['?journey=shop', 'null'],
])('opens "%s" behind a proxy that responds 502 with %s, and recovers by itself', async ([search, body]) => {
  const { url } = await startGateway({ dataset: createProject() });
  const page = await newPage({ expectedErrors: /status of 502/ });
  const clock = await controlClock(page);
  await page.route('**/graphql', (route) =>
    route.fulfill({ status: 502, contentType: 'application/json', body }),
  );
  await page.goto(`${url}/${search}`);
  expect(await page.getByRole('alert').innerText()).toContain('HTTP 502');

  await page.unrouteAll();
  await clock.advance(11);

  await getPanel(page, 'Review').getByText('Pass', { exact: false }).first().waitFor();
  expect(await page.getByRole('alert').count()).toBe(0);
});

it('opens during an outage at Confident, and recovers within 30 seconds of its end', async () => {
  const { url, simulator } = await startGateway({ dataset: createProject() });
  simulator.fail({ status: 503 }, { vendor: 'confident' });
  const page = await newPage();
  const clock = await controlClock(page);
  await page.goto(url);
  expect(await page.getByRole('alert').innerText()).toContain('Confident AI');
  await expectAccessible(page);

  simulator.recover();
  await clock.advance(11);

  await page.getByText('1 journey: 1 passed').waitFor();
});

it('pins an open list to its release when the list of runs fails or a new run starts, and offers the newer', async () => {
  const { page, clock, simulator } = await openWithClock(createProject(), LIST);
  const drawer = page.getByRole('dialog');
  const expectRun = async (run: number) => {
    await drawer.getByText(`shop-${run}-0-00`).waitFor();
    expect(await drawer.locator('header').innerText()).toContain(`of v${run}`);
  };

  simulator.fail({ status: 403 }, { path: /test-runs$/ });
  await clock.advance(REFRESH_SECONDS);
  await page.getByRole('alert').first().waitFor();
  await expectRun(2);

  simulator.recover();
  simulator.setDataset(markInProgress(createProject({ runs: 3 })));
  await clock.advance(REFRESH_SECONDS);
  await drawer.getByText('There is a newer release').waitFor();
  await expectRun(2);
  await page.reload();
  await expectRun(2);

  await drawer.getByRole('link', { name: 'Show v3 (in progress)' }).click();
  await expectRun(3);
});

it('follows the newest run again once a list closes', async () => {
  const { page, clock, simulator } = await openWithClock(createProject(), LIST);
  simulator.setDataset(createProject({ runs: 3 }));
  await clock.advance(REFRESH_SECONDS);

  await page.keyboard.press('Escape');

  await page.locator('.title').getByText('v3').waitFor();
  expect(new URL(page.url()).search).toBe('?journey=shop');
});
