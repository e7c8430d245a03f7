import { expect, it, onTestFinished, vi } from 'vitest';
import { AgedAccount } from '../../src/simulator/aged/account.ts';
import { startGateway } from '../gateway.ts';
import { getPanel, setUpBrowser } from './browser.ts';
import { controlClock, REFRESH_SECONDS } from './clock.ts';

const newPage = setUpBrowser();
const JOURNEYS = 10;

/** Longer than a refresh takes on a busy machine, and shorter than the time between two. */
const CACHE_TTL_SECONDS = String(REFRESH_SECONDS - 5);

async function openAgedAccount(search: string, prepare?: (account: AgedAccount) => void) {
  const account = new AgedAccount({ journeys: JOURNEYS, days: 365, casesPerRun: 40, productionPerDay: 500 });
  prepare?.(account);
  const { url, simulator } = await startGateway({ dataset: account, settings: { CACHE_TTL_SECONDS } });
  const page = await newPage();
  const clock = await controlClock(page);
  await page.goto(`${url}/${search}`);
  await getPanel(page, 'Review').locator('.headline .badge').waitFor({ timeout: 100_000 });
  await clock.waitUntilIdle();

  /** Advances the gateway's clock with the page's, and returns the vendor calls that follow. */
  async function refreshPage() {
    const { now } = Date;
    vi.spyOn(Date, 'now').mockImplementation(() => now() + REFRESH_SECONDS * 1000);
    onTestFinished(() => void vi.restoreAllMocks());
    simulator.resetCalls();
    await clock.advance(REFRESH_SECONDS);
    return simulator.calls;
  }
  return { account, page, refreshPage };
}

it('refreshes a journey of an aged account in at most 15 vendor calls', { timeout: 180_000 }, async () => {
  const { account, page, refreshPage } = await openAgedAccount('?journey=j3');
  const before = account.countPatronusVerdicts('run-3-364');
  for (const { testCaseId } of account.getTestCases('run-3-364').slice(0, 5))
    account.addResult({ testCaseId, pass: false });

  const calls = await refreshPage();

  const { passed } = account.countPatronusVerdicts('run-3-364');
  expect(passed).toBeLessThan(before.passed);
  expect(await page.locator('.tile', { hasText: 'Passed Patronus' }).innerText()).toContain(
    `${passed} of 40`,
  );
  expect(await page.getByRole('alert').count()).toBe(0);
  expect(calls.length).toBeLessThanOrEqual(15);
});

it('refreshes a window of a week in at most 15 vendor calls', { timeout: 180_000 }, async () => {
  const from = new Date(Date.now() - 6 * 86_400_000).toISOString().slice(0, 10);
  const { page, refreshPage } = await openAgedAccount(`?journey=j3&window=${from}..`);

  const calls = await refreshPage();

  expect(await page.locator('.title').innerText()).toMatch(/[67] releases pooled/);
  expect(calls.length).toBeLessThanOrEqual(15);
});

it.for(['', '&history'])(
  'refreshes a journey that Patronus holds in at most 15 vendor calls: "%s"',
  { timeout: 180_000 },
  async (search) => {
    const { page, refreshPage } = await openAgedAccount(`?journey=j3${search}`, (account) => {
      for (const { testCaseId } of account.getTestCases('run-3-364'))
        account.addResult({ testCaseId, pass: false, criteria: 'patronus:no-pii' });
    });

    const calls = await refreshPage();

    expect(await getPanel(page, 'Review').innerText()).toMatch(/Hold.*no-pii/s);
    expect(await page.getByRole('alert').count()).toBe(0);
    expect(calls.length).toBeLessThanOrEqual(15);
  },
);

it(
  'refreshes the front page of an aged account in at most two vendor calls a journey',
  { timeout: 180_000 },
  async () => {
    const { account, page, refreshPage } = await openAgedAccount('');
    for (const { testCaseId } of account.getTestCases('run-3-364'))
      account.addResult({ testCaseId, pass: false, criteria: 'patronus:no-pii' });

    const calls = await refreshPage();

    expect(await page.getByRole('listitem').first().innerText()).toMatch(/Hold.*no-pii/s);
    expect(calls.length).toBeLessThanOrEqual(2 * JOURNEYS);
  },
);
