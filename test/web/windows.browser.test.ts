import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import type { Dataset } from '../../src/simulator/dataset.ts';
import { startGateway } from '../gateway.ts';
import { expectAccessible, getPanel, waitUntilLoaded, setUpBrowser } from './browser.ts';
import { FAILED, createProject, poolWithPrevious } from './projects.ts';

const newPage = setUpBrowser();

async function openPage(dataset: Dataset, search: string) {
  const { url } = await startGateway({ dataset });
  const page = await newPage();
  await page.goto(`${url}/?journey=shop${search}`);
  return { page };
}

const getDates = (page: Page) =>
  Promise.all(['From', 'To (UTC)'].map((label) => page.getByLabel(label).inputValue()));

it('reviews the one release that a window holds', async () => {
  const dataset = createProject({ runs: 4, change: ({ run }) => run === 3 && FAILED });
  const { page } = await openPage(dataset, '&window=2026-11-03..2026-11-03');
  await waitUntilLoaded(page);

  await page.getByText('1 release pooled').waitFor();
  expect(await getPanel(page, 'Review').innerText()).toMatch(
    /Hold\s+v3 \(Nov 3, 2026\) against v2 \(Nov 2, 2026\)/,
  );
});

it('opens a window on the last week, and retains it when the journey changes', async () => {
  const { page } = await openPage(createProject({ journeys: ['shop', 'help'], runs: 12 }), '');
  await waitUntilLoaded(page);

  await page.getByRole('combobox', { name: 'Release' }).selectOption('window');
  await page.getByText('7 releases pooled').waitFor();
  await page.getByRole('combobox', { name: 'Journey' }).selectOption('help');

  await page.getByRole('heading', { name: 'HELP' }).waitFor();
  await page.getByText('7 releases pooled').waitFor();
  expect(await getDates(page)).toEqual(['2026-11-06', '']);
});

it('explains reversed dates in its own words, and swaps them', async () => {
  const { page } = await openPage(createProject({ runs: 4 }), '&window=..');

  await page.getByLabel('From').fill('2026-11-03');
  await page.getByLabel('To (UTC)').fill('2026-11-02');
  await page.getByRole('button', { name: 'Apply' }).click();
  expect(await page.getByRole('alert').innerText()).toMatch(
    /^The From date is after the To date.\s+Swap them$/,
  );
  await expectAccessible(page);
  await page.getByRole('link', { name: 'Swap them' }).click();

  await page.getByText('2 releases pooled').waitFor();
  expect(await getDates(page)).toEqual(['2026-11-02', '2026-11-03']);
});

it('drops dates that were typed but not applied when Back is pressed', async () => {
  const { page } = await openPage(createProject({ runs: 4 }), '&window=2026-11-01..2026-11-03');
  await page.getByLabel('From').fill('2026-11-02');
  await page.getByRole('button', { name: 'Apply' }).click();
  await page.getByText('2 releases pooled').waitFor();

  await page.getByLabel('To (UTC)').fill('2026-11-20');
  await page.goBack();

  await page.getByText('3 releases pooled').waitFor();
  expect(await getDates(page)).toEqual(['2026-11-01', '2026-11-03']);
});

it("omits cancelled runs and retries from a window's tiles and lists", async () => {
  const dataset = createProject({
    runs: 4,
    changeRun: (run) => (run === 3 ? poolWithPrevious(run) : run === 4 && { status: 'CANCELLED' }),
    change: ({ run }) => run === 2 && FAILED,
  });
  const { page } = await openPage(dataset, '&window=..');
  await waitUntilLoaded(page);

  await page.getByText('2 releases pooled').waitFor();
  expect(await page.locator('.tiles').innerText()).toMatch(
    /Conversations\s+20\s.*Confident\s+50%\s+10 of 20/is,
  );
  await getPanel(page, 'Paths').getByRole('listitem').click();
  await page.locator('.case').first().waitFor();
  expect(await page.locator('.case').count()).toBe(20);
});

it('counts all releases of a window that is longer than a page of the trend', async () => {
  const { page } = await openPage(createProject({ runs: 23, casesPerPath: 1 }), '&window=..');

  await getPanel(page, 'Trend').getByText('in the newest 20 of 23 releases').waitFor();
  await getPanel(page, 'Flaky').getByText('in 23 releases up to v23').waitFor();
});
