import type { Locator, Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { DEMO_HOTSPOT, createDemoDataset } from '../../src/simulator/demo/dataset.ts';
import {
  MARKUP_NAMES,
  createMarkupJourney,
  createDenseJourney,
  createLargeJourney,
} from '../diagram/journeys.ts';
import { NO_CACHE, startGateway } from '../gateway.ts';
import {
  expectAccessible,
  expectText,
  POLL_OPTIONS,
  getPanel,
  waitUntilLoaded,
  setUpBrowser,
} from './browser.ts';
import { controlClock, REFRESH_SECONDS } from './clock.ts';
import { createProject, FAILED } from './projects.ts';

const newPage = setUpBrowser();

async function openPage(dataset, search = '?journey=shop', context?: Parameters<typeof newPage>[0]) {
  const gateway = await startGateway({ dataset });
  const page = await newPage(context);
  await page.goto(`${gateway.url}/${search}`);
  await waitUntilLoaded(page);
  return page;
}

const getMapPanel = (page: Page) => getPanel(page, 'Journey map');
const getState = (page: Page, id: string) => page.locator(`.state[data-state="${id}"]`);
const getTracedIds = (page: Page) =>
  page.locator('.state.traced').evaluateAll((elements) => elements.map(({ dataset }) => dataset.state));

/** The position of `part` relative to the map's frame, and whether it is fully visible. */
const getPosition = (part: Locator) =>
  part.evaluate((element) => {
    const [inner, outer] = [element, element.closest('.diagram')].map((item) => item.getBoundingClientRect());
    const [x, y] = [inner.x - outer.x, inner.y - outer.y].map(Math.round);
    return { x, y, isInView: x >= 0 && y >= 0 && inner.right <= outer.right && inner.bottom <= outer.bottom };
  });

const getMinFontSize = (page: Page) =>
  page
    .locator('.diagram text')
    .evaluateAll((elements: SVGTextElement[]) =>
      Math.min(
        ...elements.map((text) => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a),
      ),
    );

it.for([
  { colorScheme: 'light', width: 1440 },
  { colorScheme: 'dark', width: 320 },
] as const)(
  'opens 45 states on the worst path, with no label under 11 px: %j',
  async ({ colorScheme, width }) => {
    const page = await openPage(createLargeJourney(), undefined, {
      colorScheme,
      viewport: { width, height: 800 },
    });

    await expect.poll(() => getTracedIds(page), POLL_OPTIONS).toEqual(['s0', 's1', 's3', 's41']);
    expect(await page.locator('.state').count()).toBe(45);
    expect(await getPosition(getState(page, 's41'))).toMatchObject({ isInView: true });
    expect(await getMinFontSize(page)).toBeGreaterThanOrEqual(11);
    expect(await getState(page, 's41').textContent()).toContain('71% of 7 failed');
    expect(await getState(page, 's3').textContent()).toContain('3 stopped');
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    await expectAccessible(page);
  },
);

it('zooms, pans, fits and fills the screen, and retains its viewport across releases', async () => {
  const page = await openPage(createLargeJourney());
  const worst = getState(page, 's41');
  await expect.poll(() => getTracedIds(page), POLL_OPTIONS).toContain('s41');
  const opening = await getMinFontSize(page);

  await getMapPanel(page).getByRole('button', { name: 'Zoom in' }).click();
  expect(await getMinFontSize(page)).toBeGreaterThan(opening);
  await getMapPanel(page).getByRole('button', { name: 'Zoom out' }).click();

  await worst.hover();
  const [before, box] = [await getPosition(worst), await worst.boundingBox()];
  await page.mouse.down();
  await page.mouse.move(box.x + box.width / 2 - 50, box.y + box.height / 2 + 30, { steps: 2 });
  await page.mouse.up();
  const dragged = await getPosition(worst);
  expect([dragged.x - before.x, dragged.y - before.y]).toEqual([
    expect.closeTo(-50, -1),
    expect.closeTo(30, -1),
  ]);
  expect(page.url()).not.toContain('state=');

  for (let step = 0; step < 7; step++) await page.locator('.diagram').press('ArrowDown');
  const panned = await getPosition(worst);
  expect(panned).toMatchObject({ x: dragged.x, isInView: false });

  const drawn = await page.locator('.diagram desc').textContent();
  await page.getByRole('combobox', { name: 'Release' }).selectOption('run run-1');
  await expect.poll(() => page.locator('.diagram desc').textContent(), POLL_OPTIONS).not.toBe(drawn);
  await expect.poll(() => getPosition(worst), POLL_OPTIONS).toEqual(panned);

  await getMapPanel(page).getByRole('button', { name: 'Fit' }).click();
  for (const id of ['s0', 's12', 's44'])
    expect(await getPosition(getState(page, id))).toMatchObject({ isInView: true });

  await getMapPanel(page).getByRole('button', { name: 'Full screen' }).click();
  await expect.poll(() => getMinFontSize(page), POLL_OPTIONS).toBeGreaterThanOrEqual(11);
  expect((await page.locator('.diagram').boundingBox()).width).toBeGreaterThan(1400);
});

it('traces and reveals a selected path, while its list is open and after', async () => {
  const page = await openPage(createLargeJourney());
  const row = getPanel(page, 'Paths')
    .getByRole('link', { name: /passed/ })
    .nth(2);
  const path = new URLSearchParams(await row.getAttribute('href')).getAll('path');
  const end = getState(page, path.at(-1));

  await row.click();
  await page.locator('.case').first().hover();

  expect(await getTracedIds(page)).toEqual(path);
  expect(await getPosition(end)).toMatchObject({ isInView: true });
  const { x, y, width, height } = await end.boundingBox();
  const onTop = await page.evaluate(
    (point) => document.elementFromPoint(point.x, point.y)?.closest<SVGElement>('.state')?.dataset.state,
    { x: x + width / 2, y: y + height / 2 },
  );
  expect(onTop).toBe(path.at(-1));

  await page.keyboard.press('Escape');
  await page.waitForURL((url) => !url.searchParams.has('path'));
  expect(await getTracedIds(page)).toEqual(path);

  await getMapPanel(page).getByRole('button', { name: 'Clear trace' }).click();
  await expect.poll(() => getTracedIds(page), POLL_OPTIONS).toEqual(['s0', 's1', 's3', 's41']);
});

it('unfolds the detour of a rare hotspot, and all of them on request', async () => {
  const page = await openPage(createLargeJourney(1), '?journey=shop&at=s5&expected=s13&actual=s25');
  const shown = page.locator('.label.folded:visible');

  expect(await shown.locator('text').allTextContents()).toEqual(['1 off path']);
  await page.keyboard.press('Escape');
  await getMapPanel(page).getByRole('button', { name: 'Rare detours' }).click();

  expect(await shown.count()).toBeGreaterThan(20);
});

it("agrees with a hotspot, and opens a failing step's conversations", async () => {
  const { count } = DEMO_HOTSPOT;
  const page = await openPage(createDemoDataset(), '?journey=refund&window=..');

  await getPanel(page, 'Hotspots')
    .getByRole('link', { name: `${count}×` })
    .focus();
  await expect
    .poll(() => page.locator('.label.traced text').allTextContents(), POLL_OPTIONS)
    .toEqual([`${count} off path`]);
  await getMapPanel(page)
    .locator('.map-notes', { hasText: `${count} left their path here instead of going to Gets return label` })
    .waitFor();

  await page.getByRole('combobox', { name: 'Release' }).selectOption('run run-5');
  await getMapPanel(page).getByRole('button', { name: 'Patronus', pressed: true }).waitFor();
  await getMapPanel(page)
    .getByRole('link', { name: /Sends photo 61% of 28 failed/ })
    .press('Enter');

  await page.waitForURL(/state=refund-photo/);
  await page.locator('.case').first().waitFor();
});

it("shows Confident's rates while Patronus hangs", async () => {
  const gateway = await startGateway({ dataset: createDemoDataset() });
  gateway.simulator.fail('hang', { vendor: 'patronus' });
  const page = await newPage();

  await page.goto(`${gateway.url}/?journey=refund`);

  await getMapPanel(page)
    .getByRole('link', { name: /Reports damage 61% of 28 failed/ })
    .waitFor();
  await getMapPanel(page).getByRole('button', { name: 'Patronus' }).click();
  await getMapPanel(page).getByText('waiting for Patronus').waitFor();
  expect(await page.locator('.map-notes').textContent()).toContain('as Confident judged them');
});

it('shows names as text, and links states whatever their ids', async () => {
  const dataset = createMarkupJourney();
  const page = await openPage(dataset);

  expect(await page.locator('.state .name').first().textContent()).toBe(MARKUP_NAMES[0]);
  const href = await page.locator('.diagram a').first().getAttribute('href');
  expect(new URLSearchParams(href).get('state')).toBe(dataset.journeys[0].states[0].id);
  expect(await page.locator('.diagram img').count()).toBe(0);
});

it('draws a journey of 70 states and 195 edges with its top hotspots', async () => {
  const page = await openPage(createDenseJourney({ stateCount: 70, edgeCount: 195 }));

  expect(await page.locator('.state').count()).toBe(70);
  expect(await page.locator('.label.off-path:not(.folded) text').allTextContents()).toEqual([
    '5 off path',
    '4 off path',
    '3 off path',
  ]);
});

async function openWithClock(dataset) {
  const { url, simulator } = await startGateway({ dataset, settings: NO_CACHE });
  const page = await newPage();
  const clock = await controlClock(page);
  await page.goto(`${url}/?journey=shop`);
  await waitUntilLoaded(page);
  return { page, clock, simulator };
}

it('retains the viewport, an expanded list and full screen when a row is hovered or a new run arrives', async () => {
  const paths = Array.from({ length: 20 }, (_, index) => ['start', `mid${index}`, `end${index}`]);
  const createRuns = (runs: number) =>
    createProject({
      paths,
      runs,
      casesPerPath: 1,
      change: ({ run, path }) => path === (run === 2 ? 0 : 19) && FAILED,
    });
  const { page, clock, simulator } = await openWithClock(createRuns(2));
  await getPanel(page, 'Paths').getByRole('button', { name: 'Show all 20' }).click();
  await page.locator('.diagram').press('ArrowDown');
  const position = await getPosition(getState(page, 'start'));

  await getPanel(page, 'Paths').getByRole('listitem').last().hover();
  await expect.poll(() => getTracedIds(page), POLL_OPTIONS).not.toContain('end0');
  expect(await getPosition(getState(page, 'start'))).toEqual(position);

  await getMapPanel(page).getByRole('button', { name: 'Full screen' }).click();
  await getMapPanel(page).getByRole('button', { name: 'Full screen', pressed: true }).waitFor();
  await page.locator('.diagram').press('ArrowDown');
  const fullScreenPosition = await getPosition(getState(page, 'start'));
  simulator.setDataset(createRuns(3));
  await clock.advance(REFRESH_SECONDS);

  await expect.poll(() => getState(page, 'end19').textContent(), POLL_OPTIONS).toContain('100% of 1 failed');
  expect(await page.locator(':fullscreen').count()).toBe(1);
  expect(await getPosition(getState(page, 'start'))).toEqual(fullScreenPosition);
  expect(await page.locator('[aria-label=Paths] li').count()).toBe(20);
});

it("shows a vendor's failure in full screen, and updates Confident's counts while Patronus is down", async () => {
  const dataset = createProject({
    runs: 1,
    change: () => ({
      turns: [
        { role: 'user', content: 'a' },
        { role: 'assistant', content: 'b' },
        { role: 'user', content: 'c' },
        { role: 'assistant', content: 'd' },
      ],
    }),
  });
  for (const result of dataset.results) result.evaluated_model_output = 'd';
  const { page, clock, simulator } = await openWithClock(dataset);
  await getMapPanel(page).getByRole('button', { name: 'Patronus', pressed: true }).waitFor();
  await getMapPanel(page).getByRole('button', { name: 'Full screen' }).click();
  const fullScreen = page.locator(':fullscreen');

  simulator.fail({ status: 403 }, { vendor: 'patronus' });
  simulator.setDataset(createProject({ runs: 1, casesPerPath: 12 }));
  await clock.advance(REFRESH_SECONDS);
  await expectText(fullScreen.getByRole('alert'), 'Patronus AI');
  expect(await fullScreen.locator('.label text').textContent()).toBe('12');

  simulator.fail({ status: 403 }, { vendor: 'confident' });
  await clock.advance(REFRESH_SECONDS);
  await expectText(fullScreen, /As of \d minutes? ago.*Confident AI/s);
  expect(await fullScreen.locator('.label text').textContent()).toBe('12');
});
