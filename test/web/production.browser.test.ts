import { expect, it } from 'vitest';
import { createLiveDemoDataset } from '../../src/simulator/demo/production.ts';
import { NO_CACHE, startGateway } from '../gateway.ts';
import { createTraffic, failGerman, HALLUCINATION, PATRONUS_ONLY } from '../schema/production/traffic.ts';
import { expectAccessible, expectText, getPanel, POLL_OPTIONS, setUpBrowser } from './browser.ts';

const newPage = setUpBrowser();

async function openPage(
  search: string,
  options: Parameters<typeof startGateway>[0],
  context?: Parameters<typeof newPage>[0],
) {
  const { url, simulator } = await startGateway(options);
  const page = await newPage(context);
  await page.goto(`${url}/${search}`);
  return { page, simulator };
}

const expectCount = (locator, count: number) => expect.poll(() => locator.count(), POLL_OPTIONS).toBe(count);

it("leads from the demo's front page to the fall, the release's finding and the disputed judge", async () => {
  const { page } = await openPage('', { dataset: createLiveDemoDataset() });

  await page.getByRole('link', { name: 'Production' }).click();

  await expectText(
    getPanel(page, 'Review'),
    /Alert\s+1 finding.*the tag "lang" is "de".*newest release's review.*Refund request: /s,
  );
  await expectText(
    getPanel(page, 'Judges').getByRole('listitem').first(),
    /patronus:is-helpful.*\d+ false failures/s,
  );
  const chart = page.getByRole('slider', { name: HALLUCINATION });
  await chart.press('ArrowLeft');
  expect(await chart.getAttribute('aria-valuetext')).toMatch(/the fall began here$/);
  await expectAccessible(page);
  await page
    .getByRole('link', { name: /^Refund request: / })
    .first()
    .click();
  expect(page.url()).toMatch(/\?journey=refund$/);
});

it.for([
  { colorScheme: 'light', width: 1440 },
  { colorScheme: 'dark', width: 320 },
] as const)(
  "is the front page with only a Patronus key, and opens a finding's segment: %j",
  async ({ colorScheme, width }) => {
    const dataset = createTraffic({
      edit: (draft) => ({ ...failGerman(draft), explanation: `<b>${draft.lang}</b>` }),
    });
    const { page } = await openPage(
      '',
      { dataset, settings: PATRONUS_ONLY },
      { colorScheme, viewport: { width, height: 900 } },
    );
    const failures = getPanel(page, 'Failures');
    async function expectUsable() {
      expect(await page.getByRole('alert').count()).toBe(0);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
      await expectAccessible(page);
    }
    await expectCount(failures.getByRole('listitem'), 10);
    await expectText(getPanel(page, 'Judges'), 'Nobody has marked a verdict');
    expect(await page.getByRole('link', { name: 'Journeys', exact: true }).count()).toBe(0);
    await expectUsable();

    await page.getByRole('link', { name: /Read the failures/ }).click();

    await expectText(
      getPanel(page, 'Segments').getByRole('listitem').first(),
      /lang = de\s.*Fell\s+9\d% → [12]\d%/s,
    );
    await expectCount(failures.getByText('<b>de</b>'), 10);
    await expectUsable();
    await page.reload();
    await page.getByRole('link', { name: 'lang = fr' }).click();
    await expectCount(failures.getByText('<b>fr</b>'), 10);
  },
);

it('searches the failures, pages to the last, and restores the list on Back', async () => {
  const dataset = createTraffic({
    edit: ({ hoursAgo, lang }) =>
      hoursAgo % 50 === 0 && lang === 'fr' && { passRate: 0, evaluated_model_output: 'A Restocking fee' },
  });
  const { page } = await openPage('?production', { dataset, settings: PATRONUS_ONLY });
  const failures = getPanel(page, 'Failures');
  const searchBox = failures.getByRole('searchbox');
  await expectText(getPanel(page, 'Review'), /OK\s+Nothing got worse/);

  await searchBox.fill(' restocking ');
  await searchBox.press('Enter');
  await expectCount(failures.getByText('A Restocking fee'), 10);
  expect(await searchBox.evaluate((input) => input === document.activeElement)).toBe(true);
  await failures.getByRole('button', { name: 'Show more' }).click();
  await expectText(failures, /All 14$/);

  await searchBox.fill('absent');
  await searchBox.press('Enter');
  await expectText(failures, 'No failure contains that text.');
  await page.goBack();
  await expectText(failures, 'A Restocking fee');
  expect(await searchBox.inputValue()).toBe('restocking');
});

it('shows an outage as an error with no status, and recovers', async () => {
  const { url, simulator } = await startGateway({
    dataset: createTraffic(),
    settings: { ...PATRONUS_ONLY, ...NO_CACHE },
  });
  simulator.fail({ status: 503 });
  const page = await newPage();
  await page.goto(url);
  const review = getPanel(page, 'Review');

  await expectText(review.getByRole('alert'), 'Patronus AI');
  expect(await review.locator('.badge').count()).toBe(0);

  simulator.recover();
  await review.getByRole('button', { name: 'Try again' }).click();
  await expectText(review, 'Nothing got worse');
});

it('explains an empty account, an unknown criterion and a parameter that does not apply', async () => {
  const { page } = await openPage('?production&release=v1', { dataset: createTraffic({ edit: () => [] }) });
  await expectText(getPanel(page, 'Review'), /No data\s+There is nothing to compare yet/);
  await expectText(page.getByRole('alert'), 'release=v1');

  await page.goto(new URL('?production&criterion=gone', page.url()).href);
  await expectText(getPanel(page, 'Pass rate'), 'This criterion has no production result');
});
