import { expect, it } from 'vitest';
import { DEMO_DISAGREEMENTS, DEMO_HOTSPOT, createDemoDataset } from '../../src/simulator/demo/dataset.ts';
import { generateDataset } from '../../src/simulator/dataset.ts';
import { MARKUP_NAMES, createMarkupJourney } from '../diagram/journeys.ts';
import { listen, startGateway } from '../gateway.ts';
import { expectText, getPanel, waitUntilLoaded, setUpBrowser } from './browser.ts';

const newPage = setUpBrowser();
const dataset = createDemoDataset();

async function openPage(options: Parameters<typeof startGateway>[0], search: string) {
  const gateway = await startGateway(options);
  const page = await newPage();
  await page.goto(`${gateway.url}/${search}`);
  await waitUntilLoaded(page);
  return page;
}

it('goes from a hotspot to the divergent turn, and back, by keyboard', async () => {
  const page = await openPage({ dataset }, '?journey=refund&window=..');
  const hotspot = getPanel(page, 'Hotspots').getByRole('link', { name: `${DEMO_HOTSPOT.count}×` });

  await hotspot.focus();
  await page.keyboard.press('Enter');
  await page.getByText(`1 to 25 of ${DEMO_HOTSPOT.count}`).waitFor();
  for (const key of [...Array(6).fill('Tab'), 'Enter']) await page.keyboard.press(key);

  expect(await page.locator('.turn.divergent').innerText()).toMatch(
    /Takes store credit.*Expected: Gets return label/s,
  );
  await page.keyboard.press('Escape');
  await page.waitForURL(/window=\.\.$/);
  await hotspot.and(page.locator(':focus')).waitFor();
});

it('stores its view in the URL, through a reload and the back button', async () => {
  const { onlyConfidentPassed, onlyPatronusPassed } = DEMO_DISAGREEMENTS;
  const page = await openPage({ dataset }, '?journey=delivery');

  await page.getByRole('combobox', { name: 'Journey' }).selectOption('refund');
  await page.getByRole('combobox', { name: 'Release' }).selectOption('run run-3');
  await page.getByText(/v1.2.0 .* against v1.1.0/).waitFor();
  await page.getByRole('combobox', { name: 'Release' }).selectOption('window');
  await page.getByLabel('From').fill('');
  await page.getByRole('button', { name: 'Apply' }).click();
  await page
    .getByRole('link', { name: `Read ${onlyConfidentPassed + onlyPatronusPassed} disagreements` })
    .click();
  await page.locator('.case').first().click();
  await page.locator('.verdict').first().waitFor();
  const transcript = await getPanel(page, 'Transcript').innerText();

  await page.reload();
  await page.locator('.verdict').first().waitFor();
  expect(await getPanel(page, 'Transcript').innerText()).toBe(transcript);
  await page.goBack();
  await page.getByText(`1 to 25 of ${onlyConfidentPassed + onlyPatronusPassed}`).waitFor();
});

it.for([
  ['?run=run-4', /Refund request.*v1\.3\.0/s],
  ['?journey=refund&finding=PASS_RATE_FELL', /1 to 21 of 21.*fell/s],
  ['?journey=refund&finding=METRIC_FELL+PATRONUS+patronus:hallucination', /1 to 17 of 17.*fell/s],
  ['?window=..', /Refund request.*5 releases pooled/s],
  ['?case=refund-run-5-030', /refund-run-5-030.*Transcript/s],
  [
    '?journey=refund&path=refund-start&path=refund-order&path=refund-damaged&path=refund-photo&path=refund-issued&failed',
    /1 to 17 of 17.*Test cases.*of v1\.4\.0/s,
  ],
] as const)('opens the documented view from the older link %s', async ([search, text]) => {
  const page = await openPage({ dataset }, search);

  await expectText(page.locator('main'), text);
});

it('shows names, turns, reasons and explanations as text', async () => {
  const page = await openPage({ dataset: createMarkupJourney() }, '?journey=shop');
  const text = MARKUP_NAMES.join(' ');

  expect(await page.locator('h1').textContent()).toBe(MARKUP_NAMES[1]);
  expect(await page.locator('.path bdi').allTextContents()).toEqual(MARKUP_NAMES);
  await page.locator('.path').click();
  expect(await page.locator('.case bdi').textContent()).toBe(text);
  await page.locator('.case').click();
  await getPanel(page, "Patronus's verdicts").getByRole('listitem').waitFor();
  expect(await page.locator(':not(.truncated-text) > p.prose').allTextContents()).toEqual([text, text, text]);
  expect(await page.locator('img').count()).toBe(0);
});

it.for([
  ['https://app.example.com/journeys/1', 1],
  ['javascript:alert(1)//https://', 0],
  ['data:text/html,hello', 0],
] as const)("links to the vendor's URL only if it is http or https: %s", async ([link, links]) => {
  const gateway = await startGateway();
  const testCases = [
    { testCaseId: 'a', testRunId: 'run-1', name: 'A', journeyStateIds: ['a'], journeyPath: ['a'] },
  ];
  const body = JSON.stringify({ success: true, link, data: { testCases, metrics: [] } });
  gateway.simulator.fail({ status: 200, body }, { path: /paths$/ });
  const page = await newPage();

  await page.goto(`${gateway.url}/?journey=journey-1&window=..`);
  await waitUntilLoaded(page);

  expect(await page.getByText('Open in Confident').count()).toBe(links);
});

it('pages a journey of 20,000 test cases', async () => {
  const large = generateDataset({ testCases: 20_000, testRuns: 1, resultsPerCase: 1 });
  const gateway = await startGateway({ dataset: large, settings: { CACHE_TTL_SECONDS: '60' } });
  const page = await newPage();
  const responseSizes: Promise<number>[] = [];
  page.on('requestfinished', (request) => {
    if (request.method() === 'POST')
      responseSizes.push(request.response().then(async (item) => (await item.body()).length));
  });
  await page.goto(`${gateway.url}/?journey=journey-1`);

  await page.locator('.path').first().click();
  await page.getByText('1 to 25 of 5,000').waitFor();
  const firstPage = await page.locator('.case').allInnerTexts();
  await page.getByRole('link', { name: 'Next page' }).click();
  await page.getByText('26 to 50 of 5,000').waitFor();
  await waitUntilLoaded(page);

  expect(firstPage).toHaveLength(25);
  expect(new Set([...firstPage, ...(await page.locator('.case').allInnerTexts())]).size).toBe(50);
  expect(Math.max(...(await Promise.all(responseSizes)))).toBeLessThan(50_000);
});

it.for(['/evals', '/evals/'])('works when mounted at %s', async (path) => {
  const { gateway } = await startGateway();
  const url = await listen((req, res) => {
    if (!req.url.startsWith('/evals')) return void res.writeHead(404).end();
    req.url = req.url.replace(/^\/evals\/?/, '/');
    gateway.handler(req, res);
  });
  const page = await newPage();

  await page.goto(url + path);
  await page.getByRole('link', { name: /Journey 1/ }).click();
  await page.locator('.path').first().click();

  await page.locator('.case').first().waitFor();
  expect(new URL(page.url()).pathname).toBe(path);
});

it('is one document of under 150 kB compressed, with a strict policy', async () => {
  const { url } = await startGateway();

  const { headers } = await fetch(url, { headers: { 'accept-encoding': 'gzip' } });

  expect(headers.get('content-encoding')).toBe('gzip');
  expect(Number(headers.get('content-length'))).toBeLessThan(150_000);
  expect(headers.get('content-security-policy')).toMatch(
    /^default-src 'none'; script-src 'sha256-[^']+'; style-src 'sha256-[^']+';/,
  );
});
