import { expect, it } from 'vitest';
import { startGateway } from '../gateway.ts';
import { expectAccessible, expectText, getPanel, setUpBrowser } from './browser.ts';
import { createHistoryProject, createProject, FAILED, poolWithPrevious } from './projects.ts';

const newPage = setUpBrowser();
const dataset = createHistoryProject({ releaseCount: 34, criterionCount: 3, brokenFrom: 31 });

async function openPage(search: string, context?: Parameters<typeof newPage>[0], options = { dataset }) {
  const { url, simulator } = await startGateway(options);
  const page = await newPage(context);
  await page.goto(`${url}/?journey=shop${search}`);
  return { page, simulator };
}

it.for([
  { colorScheme: 'light', width: 1440 },
  { colorScheme: 'dark', width: 320 },
] as const)(
  'shows each rate, the release where the fall began and the settings that changed there: %j',
  async ({ colorScheme, width }) => {
    const { page } = await openPage('', { colorScheme, viewport: { width, height: 900 } });

    await page.getByRole('link', { name: 'History', exact: true }).click();

    const fall = getPanel(page, 'Fall at v31');
    await expectText(fall, /At v31 .* after v30 .*criterion-3.*model\s+atlas-large → atlas-mini/s);
    expect(await fall.locator('.text-diff :is(del, ins)').allInnerTexts()).toEqual(['kind', 'brief']);
    const chart = page.getByRole('slider', { name: 'criterion-3, Patronus' });
    for (let step = 0; step < 3; step++) await chart.press('ArrowLeft');
    expect(await chart.getAttribute('aria-valuetext')).toMatch(/^v31: 73% .*22 of 30.*the fall began here$/);
    expect(
      await page.getByRole('slider', { name: 'Passed Confident' }).getAttribute('aria-valuetext'),
    ).toMatch(/^v31: 100%/);
    expect(await page.locator('.charts h3 bdi').allInnerTexts()).toEqual([
      ...['Passed Confident', 'Passed Patronus', 'Kept to their path'],
      ...['criterion-3', 'Tone', 'criterion-1', 'criterion-2'],
    ]);
    await page.getByText('25 of 30 scenarios').waitFor();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    await expectAccessible(page);
  },
);

it('distinguishes a break from a flake in the grid, pages it, and opens a cell beside a pass', async () => {
  const { page } = await openPage('&history');
  const grid = getPanel(page, 'Scenarios');
  await page.getByRole('button', { name: 'Earlier releases' }).click();
  await page.getByText('all 34 releases').waitFor();
  await expectText(grid, 'over 34 releases');

  const patterns = await grid.locator('.pattern').allInnerTexts();
  expect(patterns.slice(0, 10)).toEqual([...Array(8).fill('Failed last 4'), '22 flips', 'Never failed']);
  await grid.getByRole('button', { name: 'Show more' }).click();
  await grid.getByText('30 of 30 scenarios').waitFor();

  await grid.getByTitle('v32: Failed').first().click();
  await expectText(getPanel(page, 'Baseline: Scenario 1').locator('.headline'), /^v30/);
  await expectText(getPanel(page, 'Selected: Scenario 1'), /v32.*It invents a fee/s);
  await page.keyboard.press('Escape');

  await grid.getByRole('button', { name: 'Confident' }).click();
  await expectText(grid.getByRole('listitem').first(), /^Scenario 9.*22 flips$/s);
});

it("ends at the selected release, and shows Confident's rates while Patronus is down", async () => {
  const { url, simulator } = await startGateway({ dataset });
  simulator.fail({ status: 403 }, { vendor: 'patronus' });
  const page = await newPage();

  await page.goto(`${url}/?journey=shop&release=v6&history`);

  await expectText(getPanel(page, 'Rates'), /all 6 releases.*Patronus AI.*Passed Confident\s+97%\s+v6/s);
});

it('has one point for a sharded release, none for a cancelled run, and marks a partial one', async () => {
  const sharded = createProject({
    runs: 5,
    changeRun: (run) => (run === 3 ? poolWithPrevious(run) : run === 4 && { status: 'CANCELLED' }),
    change: ({ run, index }) =>
      run === 2 || run === 3 ? (index < 5 === (run === 2) ? run === 2 && FAILED : null) : false,
    judge: ({ run }) => (run === 5 ? [{}] : [{}, { criteria: 'no-pii' }]),
  });
  const { page } = await openPage('&history', {}, { dataset: sharded });
  const [confident, patronus] = ['Passed Confident', 'Passed Patronus'].map((name) =>
    page.getByRole('slider', { name }),
  );

  expect(await patronus.getAttribute('aria-valuetext')).toMatch(/^v5: .*partial: judged 0 of 10 on no-pii$/);
  await confident.press('ArrowLeft');
  expect(await confident.getAttribute('aria-valuetext')).toMatch(/^v2: 50% .*5 of 10/);
  expect(await confident.getAttribute('aria-valuemax')).toBe('3');
});
