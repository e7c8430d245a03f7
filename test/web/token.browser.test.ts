import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { listen, startGateway } from '../gateway.ts';
import { expectAccessible, setUpBrowser, waitUntilLoaded } from './browser.ts';
import { createProject } from './projects.ts';

const newPage = setUpBrowser();

async function submitToken(page: Page, token: string) {
  await page.getByLabel('Bearer token').fill(token);
  await page.keyboard.press('Enter');
}

it('prompts for a token, and stores it for the tab but not in the URL or localStorage', async () => {
  const token = 'a-token-that-is-long-enough-for-the-gateway';
  const { url } = await startGateway({ settings: { AUTH_TOKENS: token } });
  const page = await newPage({ expectedErrors: /status of 401/ });
  await page.goto(`${url}/?journey=journey-1`);

  await page.getByLabel('Bearer token').fill('wrong');
  await page.keyboard.press('Enter');
  await page.getByText('The last token was refused').waitFor();
  await expectAccessible(page);
  await page.keyboard.type(token);
  await page.keyboard.press('Enter');
  await waitUntilLoaded(page);
  await page.reload();
  await waitUntilLoaded(page);

  expect(page.url()).toBe(`${url}/?journey=journey-1`);
  expect(await page.content()).not.toContain(token);
  expect(await page.evaluate(() => Object.values(localStorage))).toEqual(['2']);
});

it('accepts a token pasted with "Bearer", rejects an oversized one, and lets it be changed or forgotten', async () => {
  const [first, second] = [
    'the-first-token-that-is-long-enough-to-use',
    'the-second-token-that-is-long-enough-to-use',
  ];
  const { url } = await startGateway({ settings: { AUTH_TOKENS: `${first},${second}` } });
  const page = await newPage({ expectedErrors: /status of 401/ });
  await page.goto(url);

  await submitToken(page, 'x'.repeat(20_000));
  await page.getByText('too long to be a token').waitFor();
  await submitToken(page, ` Bearer ${first} `);
  await page.getByRole('link', { name: /Journey 1/ }).waitFor();

  await page.getByRole('button', { name: 'Token' }).click();
  const [request] = await Promise.all([page.waitForRequest('**/graphql'), submitToken(page, second)]);
  expect(request.headers().authorization).toBe(`Bearer ${second}`);

  await page.getByRole('button', { name: 'Token' }).click();
  await page.getByRole('button', { name: 'Forget the token' }).click();
  await page.getByText('This gateway needs a token').waitFor();
  expect(await page.evaluate(() => sessionStorage.length)).toBe(0);
});

it('opens the linked conversation after the token prompt', async () => {
  const { url } = await startGateway({ dataset: createProject(), settings: { AUTH_TOKENS: 'sesame' } });
  const page = await newPage({ expectedErrors: /status of 401/ });
  await page.goto(`${url}/?journey=shop&case=shop-2-0-03`);

  await submitToken(page, 'sesame');

  await page.getByRole('heading', { name: 'Scenario 4' }).waitFor();
});

it('does not restore a forgotten token from a tab that was on another site', async () => {
  const { url } = await startGateway({ dataset: createProject(), settings: { AUTH_TOKENS: 'sesame' } });
  const otherSite = await listen((_request, response) => response.end('Another site'));
  const first = await newPage({ expectedErrors: /status of 401/ });
  await first.goto(url);
  await submitToken(first, 'sesame');
  const second = await first.context().newPage();
  await second.goto(url);
  await second.getByText('1 journey: 1 passed').waitFor();
  await second.goto(otherSite);

  await first.getByRole('button', { name: 'Token' }).click();
  await first.getByRole('button', { name: 'Forget the token' }).click();
  await second.goBack();
  await second.getByText('This gateway needs a token').waitFor();
  await first.reload();

  await first.getByText('This gateway needs a token').waitFor();
  for (const page of [first, second]) expect(await page.evaluate(() => sessionStorage.length)).toBe(0);
});
