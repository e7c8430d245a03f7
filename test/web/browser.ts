import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { AxeBuilder } from '@axe-core/playwright';
import { chromium, type Browser, type BrowserContextOptions, type Locator, type Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';

function findChromium(): string {
  const onPath = (process.env.PATH ?? '').split(delimiter).map((directory) => join(directory, 'chromium'));
  const found = process.env.CHROMIUM || onPath.find((path) => existsSync(path));
  if (!found) throw new Error('Install Chromium, or set CHROMIUM to the path of its executable.');
  return found;
}

/** Starts Chromium for this test file, and returns a page factory. */
export function setUpBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({
      executablePath: findChromium(),
      args: [
        '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
        '--disable-gpu',
        '--disable-quic',
        '--disable-background-networking',
        '--disable-component-update',
        '--disable-sync',
      ],
    });
  });
  afterAll(() => browser?.close());

  /** The test fails on any console error that does not match `expectedErrors`, and on any request that leaves loopback. */
  return async function newPage({
    expectedErrors,
    ...options
  }: BrowserContextOptions & { expectedErrors?: RegExp } = {}) {
    const context = await browser.newContext({ viewport: { width: 1440, height: 1000 }, ...options });
    const errors: string[] = [];
    context.setDefaultTimeout(20_000);
    context.on('console', (message) => {
      if (message.type() === 'error' && !expectedErrors?.test(message.text())) errors.push(message.text());
    });
    context.on('weberror', (error) => errors.push(String(error.error())));
    // Routing would make Chromium send "Cache-Control: no-cache", which the gateway honours.
    context.on('request', (request) => {
      const { protocol, hostname } = new URL(request.url());
      if (protocol.startsWith('http') && hostname !== '127.0.0.1')
        errors.push(`Outside request to ${request.url()}`);
    });
    onTestFinished(async () => {
      await context.close();
      expect(errors).toEqual([]);
    });
    return context.newPage();
  };
}

export const getPanel = (page: Page, name: string) => page.getByRole('region', { name, exact: true });

/** Waits until the diagram is rendered and no panel is loading. */
export async function waitUntilLoaded(page: Page) {
  await page.locator('.diagram svg').waitFor();
  await page.getByText('Loading…').first().waitFor({ state: 'hidden' });
}

export const POLL_OPTIONS = { timeout: 20_000 };

/** Waits until the text of `locator` matches `expected`. */
export const expectText = (locator: Locator, expected: string | RegExp) =>
  expect.poll(() => locator.innerText(), POLL_OPTIONS).toMatch(expected);

export async function expectAccessible(page: Page) {
  const { violations } = await new AxeBuilder({ page }).analyze();
  expect(violations.map(({ id, nodes }) => [id, nodes.map(({ html }) => html)])).toEqual([]);
}
