import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { createDemoDataset } from '../../src/simulator/demo/dataset.ts';
import { listen, startGateway } from '../gateway.ts';
import { setUpBrowser, POLL_OPTIONS } from './browser.ts';

const newPage = setUpBrowser();
const dataset = createDemoDataset();
const refund = dataset.journeys.find(({ id }) => id === 'refund');

const getEditor = (page: Page) => page.locator('.graphiql-query-editor .view-lines');
const getTabNames = (page: Page) => page.locator('.graphiql-tab-button').allTextContents();
const getActiveTab = (page: Page) => page.locator('.graphiql-tab-active .graphiql-tab-button').textContent();

async function openGraphiql(page: Page, address: string) {
  await page.goto(address);
  await getEditor(page).waitFor();
  return page;
}

async function pasteText(page: Page, text: string, into = getEditor(page)) {
  await into.click();
  await page.keyboard.press('Control+A');
  // Pasted, since the editor closes the brackets of what is typed.
  await page.evaluate((content) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', content);
    document.activeElement.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
  }, text);
}

/** Waits until the text has reached the browser's storage, which GraphiQL writes after a pause. */
const waitUntilSaved = (page: Page, text: string) =>
  page.waitForFunction((item) => localStorage.getItem('graphiql:tabState')?.includes(item), text);

async function readResponse(page: Page) {
  const result = page.locator('.result-window');
  await result
    .getByText(/"(data|errors)"/)
    .first()
    .waitFor();
  return (await result.innerText()).replace(/\s+/g, ' ');
}

async function executeQuery(page: Page) {
  await getEditor(page).waitFor();
  await page.getByRole('button', { name: /Execute query/ }).click();
  return readResponse(page);
}

async function followLink(page: Page, getPanel: string) {
  const [graphiql] = await Promise.all([
    page.context().waitForEvent('page'),
    page.getByRole('link', { name: `Open in GraphiQL: ${getPanel}` }).click(),
  ]);
  return graphiql;
}

it('runs its first example, and opens another at the first click', async () => {
  const { url } = await startGateway({ dataset });
  const page = await openGraphiql(await newPage(), `${url}/graphql`);
  expect(await executeQuery(page)).toContain('"decision": "HOLD"');

  await page.getByRole('button', { name: 'Hotspots' }).click({ delay: 150 });

  await expect.poll(() => getActiveTab(page), POLL_OPTIONS).toBe('Hotspots');
  expect(await executeQuery(page)).toContain('"followRate"');
});

it('runs the tab that is shown, however soon after it was opened', async () => {
  const { url } = await startGateway({ dataset });
  const page = await openGraphiql(await newPage(), `${url}/graphql`);
  await executeQuery(page);

  await page.getByRole('button', { name: 'Hotspots' }).evaluate((tab: HTMLElement) => {
    tab.click();
    document.querySelector<HTMLElement>('.graphiql-execute-button').click();
  });

  await expect.poll(() => readResponse(page), POLL_OPTIONS).toContain('"followRate"');
});

it.for(['', 'Eval'])(
  `opens a panel's link in a tab of its own with its own variables, with the prefix "%s"`,
  async (TYPE_PREFIX) => {
    const { url } = await startGateway({ dataset, settings: { TYPE_PREFIX } });
    const page = await newPage();
    await page.goto(`${url}/?journey=refund&run=run-5`);

    const total = `"total": ${refund.testCases.filter(({ testRunId }) => testRunId === 'run-5').length},`;
    const first = await followLink(page, 'Hotspots');
    expect(await executeQuery(first)).toContain(total);
    const names = await getTabNames(first);
    expect(names).toContain('Disagreements');
    expect(await getActiveTab(first)).toBe(names.at(-1));
    await pasteText(
      first,
      '{ "journey": "typed" }',
      first.locator('.graphiql-editor-tool .view-lines').first(),
    );
    await waitUntilSaved(first, 'typed');
    await first.close();

    const second = await followLink(page, 'Hotspots');
    expect(await executeQuery(second)).toContain(total);
    expect(await getTabNames(second)).toEqual([...names, names.at(-1)]);
  },
);

it('opens a link with ?query=, and reports an error at the line where it was typed', async () => {
  const { url } = await startGateway({ dataset });
  const query = '{\n  journeys {\n    id\n    nonsense\n  }\n}';

  const page = await openGraphiql(
    await newPage({ expectedErrors: /status of 400/ }),
    `${url}/graphql?query=${encodeURIComponent(query)}`,
  );

  expect(await executeQuery(page)).toContain('"line": 4, "column": 5');
});

it('accepts a token once for all of its tabs, other browser tabs and the page, never persists it, and ends streams when it is forgotten', async () => {
  const { gateway } = await startGateway({ dataset, settings: { AUTH_TOKENS: 'sesame' } });
  const streams = new Set();
  const url = await listen((request, response) => {
    if (request.headers.accept === 'text/event-stream')
      streams.add(response.on('close', () => streams.delete(response)));
    gateway.handler(request, response);
  });
  const countOpenStreams = () => streams.size;
  const page = await newPage();
  await page.goto(`${url}/graphql`);

  await page.getByLabel('Bearer token').fill(' Bearer sesame ');
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: /Show Documentation Explorer/ }).click();
  await page.getByText('Root Types').waitFor();
  const { y, height } = await page.locator('.graphiql-sidebar').boundingBox();
  expect(Math.round(y + height)).toBe(page.viewportSize().height);
  await page.getByRole('button', { name: 'Hotspots' }).click();
  expect(await executeQuery(page)).toContain('"followRate"');

  const other = await openGraphiql(await page.context().newPage(), `${url}/graphql`);
  await pasteText(other, 'subscription Live { journeyResults(journeyId: "refund") { journey { name } } }');
  await waitUntilSaved(other, 'Live');
  expect(await executeQuery(other)).toContain('Refund request');
  expect(await other.evaluate(() => JSON.stringify(localStorage) + location.href)).not.toContain('sesame');

  expect(countOpenStreams()).toBe(1);

  await page.getByRole('button', { name: 'Change or forget it' }).click();
  await other.getByLabel('Bearer token').waitFor();
  await expect.poll(countOpenStreams, POLL_OPTIONS).toBe(0);
});

it('reads the schema when a wrong token is corrected', async () => {
  const { url } = await startGateway({ dataset, settings: { AUTH_TOKENS: 'sesame' } });
  const page = await newPage({ expectedErrors: /status of 401/ });
  await page.goto(`${url}/graphql`);
  await page.getByLabel('Bearer token').fill('wrong');
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: /Show Documentation Explorer/ }).click();
  await page.getByText('Error fetching schema').waitFor();
  await page.locator('.graphiql-response').getByText('errors').first().waitFor();

  await page.getByRole('button', { name: 'Change or forget it' }).click();
  await page.getByLabel('Bearer token').fill('sesame');
  await page.keyboard.press('Enter');

  await page.getByText('Root Types').waitFor();
  expect(await page.locator('.graphiql-response').innerText()).not.toContain('errors');
});

it('preserves the queries that two browser tabs type over the same example', async () => {
  const { url } = await startGateway({ dataset });
  const left = await openGraphiql(await newPage(), `${url}/graphql`);
  const right = await openGraphiql(await left.context().newPage(), `${url}/graphql`);
  const [, ...untouched] = await getTabNames(left);

  for (const [page, name] of [
    [left, 'Draft'],
    [right, 'Right'],
    [left, 'Left'],
  ] as const) {
    await pasteText(page, `query ${name} { journeys { id } }`);
    await waitUntilSaved(page, name);
  }
  await right.reload();
  await getEditor(right).waitFor();

  expect((await getTabNames(right)).sort()).toEqual([...untouched, 'Left', 'Right'].sort());
  expect(await getActiveTab(right)).toBe('Right');
});

it("includes Patronus's verdicts and the transcript in a conversation's link", async () => {
  const { url, data } = await startGateway({ dataset });
  const page = await newPage();
  await page.goto(`${url}/?journey=refund&case=refund-run-5-030`);
  await page.locator('.turn').first().waitFor();

  const href = await page
    .getByRole('dialog')
    .getByRole('link', { name: /Open in GraphiQL/ })
    .getAttribute('href');

  const params = new URLSearchParams(new URL(href).hash.slice(1));
  const { testCase } = await data(params.get('query'), JSON.parse(params.get('variables')));
  expect(testCase.conversation.turns).toHaveLength(await page.locator('.turn').count());
  expect(testCase.evaluations.length).toBeGreaterThan(0);
});
