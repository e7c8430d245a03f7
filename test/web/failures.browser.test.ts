import { expect, it } from 'vitest';
import { createJourneyDataset } from '../diagram/journeys.ts';
import { startGateway } from '../gateway.ts';
import { expectAccessible, expectText, getPanel, waitUntilLoaded, setUpBrowser } from './browser.ts';
import { createProject, createLinkedResult } from './projects.ts';

const newPage = setUpBrowser();

it("shows Confident's side, down to a transcript, while Patronus hangs", async () => {
  const { url, simulator } = await startGateway();
  simulator.fail('hang', { vendor: 'patronus' });
  const page = await newPage();

  await page.goto(`${url}/?journey=journey-1`);
  await getPanel(page, 'Paths').getByRole('listitem').first().click();
  await page.locator('.case').first().click();

  await getPanel(page, 'Transcript').getByRole('listitem').first().waitFor();
  expect(await getPanel(page, "Patronus's verdicts").innerText()).toContain('Loading…');
});

it('marks the statistics as partial when Patronus has judged 1 of 60', async () => {
  const dataset = {
    ...createProject({ runs: 1, casesPerPath: 60 }),
    results: [createLinkedResult('shop-1-0-00', 1)],
  };
  const { url } = await startGateway({ dataset });
  const page = await newPage();

  await page.goto(`${url}/?journey=shop`);
  await waitUntilLoaded(page);

  expect(await page.locator('.tile', { hasText: 'Passed Patronus' }).innerText()).toMatch(
    /^Passed Patronus\s+1 of 1\s+◐\s+Partial\s+Judged 1 of 60$/,
  );
  expect(await getPanel(page, 'Where the vendors disagree').innerText()).toMatch(
    /Partial\s+Patronus has judged 1 of 60.*None among the 1 conversation that both judged/s,
  );
  await expectAccessible(page);
});

it('says that Patronus failed, and recovers on request', async () => {
  const { url, simulator } = await startGateway();
  simulator.fail({ status: 403 }, { vendor: 'patronus' });
  const page = await newPage();
  await page.goto(`${url}/?journey=journey-1`);
  const agreement = getPanel(page, 'Where the vendors disagree');

  expect(await getPanel(page, 'Review').getByRole('alert').innerText()).toContain('Patronus AI');
  expect(await agreement.getByRole('alert').innerText()).toContain('Patronus AI');
  simulator.recover();
  await agreement.getByRole('button', { name: 'Try again' }).click();

  await page.getByRole('table').waitFor();
  expect(await agreement.getByRole('alert').count()).toBe(0);
});

it('reads a conversation with no Patronus key, and does not call that "no results"', async () => {
  const { url } = await startGateway({ settings: { PATRONUS_API_KEY: '' } });
  const page = await newPage();

  await page.goto(`${url}/?journey=journey-1&case=journey-1-case-00001`);

  await getPanel(page, "Confident's reasons").getByText('Role Adherence scored').waitFor();
  const verdicts = getPanel(page, "Patronus's verdicts");
  expect(await verdicts.getByRole('alert').innerText()).toContain('PATRONUS_API_KEY');
  expect(await verdicts.innerText()).not.toContain('No Patronus result');
});

it('accepts a typed id when only the results can be read, and offers to pool the runs that it cannot order', async () => {
  const { url, simulator } = await startGateway();
  simulator.fail({ status: 403 }, { vendor: 'confident', when: ({ path }) => !path.endsWith('/paths') });
  const page = await newPage();
  await page.goto(url);

  await page.getByLabel('Journey id').fill('journey-1');
  await page.keyboard.press('Enter');
  await page.getByRole('link', { name: 'pool all runs' }).click();
  await waitUntilLoaded(page);

  await page.getByText('Runs pooled, all time').waitFor();
  expect(await getPanel(page, 'Paths').innerText()).toContain('journey-1-start');
  await expectAccessible(page);
});

it.for([
  ['no journeys yet', '', { ...createJourneyDataset([], []), journeys: [] }],
  ['has not been tested yet', '?journey=shop', createJourneyDataset([['a', 'b']], [])],
  ['No mainline release began in this window', '?window=2020-01-01..2020-01-02', undefined],
  ['"2026-02-30" is not a day', '?window=2026-02-30..', undefined],
  ['no run with the id or identifier "gone"', '?run=gone', undefined],
  ['no journey "gone"', '?journey=gone', undefined],
] as const)('explains an empty page: %s', async ([message, search, dataset]) => {
  const { url } = await startGateway({ dataset });
  const page = await newPage();

  await page.goto(`${url}/${search}`);

  await expect.poll(() => page.locator('main').innerText(), { timeout: 10_000 }).toContain(message);
});

it('marks the Patronus rate as partial while one of two criteria is missing', async () => {
  const dataset = createProject({ casesPerPath: 60 });
  const firstRun = dataset.journeys[0].testCases.filter(({ testRunId }) => testRunId === 'run-1');
  dataset.results.push(
    ...firstRun.map(({ testCaseId }, index) =>
      createLinkedResult(testCaseId, 1000 + index, { criteria: 'no-pii' }),
    ),
  );
  const { url } = await startGateway({ dataset });
  const page = await newPage();

  await page.goto(`${url}/?journey=shop`);

  await expectText(
    page.locator('.tile', { hasText: 'Passed Patronus' }),
    /^Passed Patronus\s+60 of 60\s+◐\s+Partial\s+Judged 0 of 60 on no-pii$/,
  );
  await expectText(
    getPanel(page, 'Where the vendors disagree'),
    /Partial\s+Patronus has judged 0 of 60 on no-pii/,
  );
});

it('titles a window by its dates while the run list is down', async () => {
  const { url, simulator } = await startGateway({ dataset: createProject({ runs: 4 }) });
  simulator.fail({ status: 403 }, { vendor: 'confident', when: ({ path }) => !path.endsWith('/paths') });
  const page = await newPage();

  await page.goto(`${url}/?journey=shop&window=2026-11-02..2026-11-03`);

  await expectText(page.locator('.title'), 'Runs pooled, Nov 2, 2026 to Nov 3, 2026');
});

it("loads Confident's side in three tabs while Patronus hangs", async () => {
  const { url, simulator } = await startGateway({ dataset: createProject({ journeys: ['a', 'b', 'c'] }) });
  simulator.fail('hang', { vendor: 'patronus' });
  const context = (await newPage()).context();
  const timedOut: string[] = [];
  context.on('requestfailed', (request) => timedOut.push(request.postData()));

  for (const journey of ['a', 'b', 'c']) {
    const page = await context.newPage();
    await page.goto(`${url}/?journey=${journey}`);
    await getPanel(page, 'Paths').getByRole('listitem').click();
    await page.locator('.case').first().click();
    await page.getByRole('heading', { name: 'Scenario 1' }).waitFor();
  }

  expect(timedOut).toEqual([]);
});
