import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { NO_CACHE, startGateway } from '../gateway.ts';
import { expectAccessible, expectText, getPanel, setUpBrowser } from './browser.ts';
import { controlClock, REFRESH_SECONDS } from './clock.ts';
import { FAILED, createProject } from './projects.ts';

const newPage = setUpBrowser();

const getRows = (page: Page) => page.getByRole('list', { name: 'Journeys' }).getByRole('listitem');
const getRow = (page: Page, name: string) =>
  getRows(page).filter({ has: page.getByText(name, { exact: true }) });

/** Delays the matching `ProjectReview` requests until the returned function is called. */
async function delayRequests(page: Page, isDelayed: (variables: { journeyIds?: string[] }) => boolean) {
  let release: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route('**/graphql', async (route) => {
    const { query, variables } = route.request().postDataJSON();
    if (query.includes('query ProjectReview') && isDelayed(variables)) await released;
    await route.continue();
  });
  return release;
}

it('lists every journey at once, fills in with progress, and ends with those that need attention first', async () => {
  const dataset = createProject({
    journeys: ['fine', 'slow', 'untested', 'broken'],
    runs: 3,
    change: ({ journey, run }) =>
      journey === 'untested' ? null : journey === 'broken' && run === 3 && FAILED,
  });
  const { url, data } = await startGateway({ dataset });
  const page = await newPage();
  await page.clock.setSystemTime('2026-11-03T12:30:00Z');
  const release = await delayRequests(page, ({ journeyIds }) => journeyIds?.[0] === 'slow');
  await page.goto(url);

  await page.getByRole('progressbar', { name: 'Reviewed 3 of 4 journeys' }).waitFor();
  expect(await getRows(page).locator('.badge').allInnerTexts()).toEqual([
    'Hold so far',
    'Waiting',
    'Pass so far',
    'Not run',
  ]);
  await expectAccessible(page);
  release();

  await page.getByText('4 journeys: 1 held, 2 passed, 1 not run').waitFor();
  const { journeys } = (
    await data('{ releaseReview { journeys { journey { name } findings { message } } } }')
  ).releaseReview;
  expect(await getRows(page).locator('.name').allInnerTexts()).toEqual(
    journeys.map(({ journey }) => journey.name),
  );
  await getRow(page, 'BROKEN').getByRole('img', { name: 'Pass rates: 100%, 100%, 0%' }).waitFor();
  expect(await getRows(page).first().innerText()).toMatch(/Hold\s+BROKEN.*3 hours ago\s+v3$/s);
  expect(await getRows(page).first().innerText()).toContain(journeys[0].findings[0].message);
});

it('does not present a journey as held when only a review of it alone would hold it', async () => {
  // Six of twenty break: p = 1/64, which is a fall in one journey, and chance among twelve that each have some noise.
  const journeys = ['dipped', ...Array.from({ length: 11 }, (_, index) => `other${index}`)];
  const dataset = createProject({
    journeys,
    casesPerPath: 20,
    change: ({ journey, run, index }) =>
      (journey === 'dipped' ? run === 2 && index < 6 : index < 8 && index % 2 === run % 2) && FAILED,
  });
  const { url } = await startGateway({ dataset });
  const page = await newPage();
  const release = await delayRequests(page, ({ journeyIds }) => !journeyIds);
  await page.goto(url);

  await page.getByText('Reviewing them together').waitFor();
  expect(await getRow(page, 'DIPPED').innerText()).toMatch(/^Hold so far/);
  expect(await getPanel(page, 'Review').innerText()).not.toMatch(/Hold|held|Pass/);
  release();

  await page.getByText('12 journeys: 12 passed').waitFor();
  expect(await getRow(page, 'DIPPED').innerText()).toMatch(/^✓\s+Pass\s+DIPPED\s+.*fell/);
});

it('shows no decision for the project while one journey cannot be read, and shows the others', async () => {
  const { url, simulator } = await startGateway({ dataset: createProject({ journeys: ['fine', 'closed'] }) });
  simulator.fail({ status: 403 }, { path: /closed\/paths$/ });
  const page = await newPage();

  await page.goto(url);

  await page.getByText('There is no decision for the project').waitFor();
  expect(await getPanel(page, 'Review').getByRole('alert').innerText()).toContain('Confident AI');
  expect(await getRows(page).locator('.badge').allInnerTexts()).toEqual(['!\nReview failed', 'Pass so far']);
  await expectAccessible(page);
});

it("shows the age of a journey's own decision once it cannot be refreshed", async () => {
  const { url, simulator } = await startGateway({
    dataset: createProject({ journeys: ['fine', 'closed'] }),
    settings: NO_CACHE,
  });
  simulator.fail({ status: 403 }, { path: /closed\/paths$/ });
  const page = await newPage();
  const clock = await controlClock(page);
  await page.goto(url);
  await page.getByText('There is no decision for the project').waitFor();

  simulator.fail({ status: 403 }, { vendor: 'confident' });
  await clock.advance(REFRESH_SECONDS);

  expect(await getRow(page, 'FINE').innerText()).toMatch(/^Pass so far\s+FINE\s+As of \d minutes? ago/);
});

it('shows the rate of the held release, and not that of a later run that was cancelled', async () => {
  function createProjectEndingIn(status: string) {
    const dataset = createProject({ runs: 3, change: ({ run }) => run === 2 && FAILED });
    dataset.testRuns[2].status = status;
    return dataset;
  }
  const { url, simulator } = await startGateway({
    dataset: createProjectEndingIn('IN_PROGRESS'),
    settings: NO_CACHE,
  });
  const page = await newPage();
  const clock = await controlClock(page);
  await page.goto(url);
  await page.getByText('1 journey: 1 still running').waitFor();
  await getRow(page, 'SHOP').locator('.last-run').getByText('In progress').waitFor();

  simulator.setDataset(createProjectEndingIn('CANCELLED'));
  await clock.advance(REFRESH_SECONDS);

  await page.getByText('1 journey: 1 held').waitFor();
  await expectText(getRow(page, 'SHOP'), /\s0%.*v2$/s);
  await getRow(page, 'SHOP').getByRole('img', { name: 'Pass rates: 100%, 0%', exact: true }).waitFor();
});

it('refreshes with one review, and reads a trend again only for a journey that ran', async () => {
  const journeys = ['quiet', 'busy'];
  const { url, simulator } = await startGateway({ dataset: createProject({ journeys }), settings: NO_CACHE });
  const page = await newPage();
  const clock = await controlClock(page);
  await page.goto(url);
  await page.getByText('2 journeys: 2 passed').waitFor();
  await clock.waitUntilIdle();
  await clock.takeSentQueries();

  simulator.setDataset(
    createProject({
      journeys,
      runs: 3,
      change: ({ journey, run }) => run === 3 && (journey === 'busy' ? FAILED : null),
    }),
  );
  await clock.advance(REFRESH_SECONDS);

  await page.getByText('2 journeys: 1 held, 1 passed').waitFor();
  await getRow(page, 'BUSY').getByRole('img', { name: 'Pass rates: 100%, 100%, 0%' }).waitFor();
  expect((await clock.takeSentQueries()).sort()).toEqual(['Journeys', 'ProjectReview', 'Releases']);
});

it('shows the decisions immediately after a reload, without reviewing each journey again', async () => {
  const dataset = createProject({
    journeys: ['fine', 'broken'],
    change: ({ journey, run }) => journey === 'broken' && run === 2 && FAILED,
  });
  const { url } = await startGateway({ dataset });
  const page = await newPage();
  const clock = await controlClock(page);
  await page.goto(url);
  await page.getByText('2 journeys: 1 held, 1 passed').waitFor();
  const release = await delayRequests(page, () => true);

  await page.reload();

  await page.getByText('2 journeys: 1 held, 1 passed').waitFor();
  release();
  await clock.waitUntilIdle();
  expect((await clock.takeSentQueries()).filter((name) => name === 'ProjectReview')).toHaveLength(1);
});

it('counts a review that timed out as failed', async () => {
  const { url } = await startGateway({ dataset: createProject({ journeys: ['fine', 'slow'] }) });
  const page = await newPage();
  await page.clock.install();
  await delayRequests(page, ({ journeyIds }) => journeyIds?.[0] !== 'fine');
  await page.goto(url);
  await page.getByText('Reviewed 1 of 2 journeys').waitFor();

  await page.clock.fastForward(21_000);

  await page.getByText('Reviewed 1 of 2 journeys, 1 failed').waitFor();
  await expectText(getRow(page, 'SLOW'), /Review failed.*timed out after 20 seconds/s);
});

it('says why a journey that last ran 45 days ago has no decision', async () => {
  const dataset = createProject({
    journeys: ['active', 'dormant'],
    runs: 46,
    casesPerPath: 1,
    change: ({ journey, run }) => (journey === 'dormant' && run > 1 ? null : false),
  });
  const { url } = await startGateway({ dataset });
  const page = await newPage();

  await page.goto(url);

  await expectText(getRow(page, 'DORMANT'), /^Not run.*over 30 days before the newest run/s);
});

it('shows the decisions when sessionStorage is full', async () => {
  const { url } = await startGateway({ dataset: createProject() });
  const page = await newPage();
  await page.addInitScript(() => sessionStorage.setItem('', 'x'.repeat(5 * 2 ** 20 - 10)));

  await page.goto(url);

  await page.getByText('1 journey: 1 passed').waitFor();
  expect(await page.evaluate(() => sessionStorage.length)).toBe(1);
});
