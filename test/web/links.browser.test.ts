import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { startGateway } from '../gateway.ts';
import { runCli } from '../process.ts';
import { expectAccessible, expectText, getPanel, setUpBrowser } from './browser.ts';
import { createProject, FAILED, poolWithPrevious } from './projects.ts';

const newPage = setUpBrowser();

/** `shop` breaks in v3 and is fixed in v5. Run 7 is the second shard of v6, and fails in `help`. */
const dataset = createProject({
  journeys: ['shop', 'help', 'faq'],
  runs: 7,
  casesPerPath: 20,
  changeRun: (run) => run === 7 && poolWithPrevious(run),
  change({ journey, run, index }) {
    if (run >= 6 && index < 10 === (run === 7)) return null;
    return (journey === 'shop' ? run === 3 || run === 4 : journey === 'help' && run === 7) && FAILED;
  },
});

async function openPage(search: string) {
  const gateway = await startGateway({ dataset });
  const page = await newPage();
  await page.goto(`${gateway.url}/${search}`);
  return { ...gateway, page };
}

const getDecision = (page: Page) => getPanel(page, 'Review').locator('.headline .badge');

it.for([
  ['?release=v4', { candidate: { identifier: 'v4' } }, 'HOLD'],
  ['?release=run-4&baseline=v3', { candidate: { identifier: 'v4' }, baseline: { identifier: 'v3' } }, 'PASS'],
  ['?run=v3&baseline=v1', { candidate: { identifier: 'v3' }, baseline: { identifier: 'v1' } }, 'HOLD'],
  ['?release=run-6', { candidate: { identifier: 'v6' } }, 'HOLD'],
  ['?release=run-6&exact=release', { candidate: { testRunIds: ['run-6'] } }, 'PASS'],
  [
    '?release=v4&journey=help&journey=faq',
    { candidate: { identifier: 'v4' }, journeyIds: ['help', 'faq'] },
    'PASS',
  ],
] as const)("shows the project's review that %s names", async ([search, variables, decision]) => {
  const { page, data } = await openPage(search);

  const { releaseReview } = await data(
    `query ($candidate: ReleaseInput, $baseline: ReleaseInput, $journeyIds: [ID!]) {
      releaseReview(candidate: $candidate, baseline: $baseline, journeyIds: $journeyIds) { decision journeys { decision journey { name } } }
    }`,
    variables,
  );

  expect(releaseReview.decision).toBe(decision);
  await expectText(getDecision(page), new RegExp(decision, 'i'));
  const rows = await page.getByRole('list', { name: 'Journeys' }).getByRole('listitem').allInnerTexts();
  expect(rows).toEqual(
    releaseReview.journeys.map(({ decision, journey }) =>
      expect.stringMatching(new RegExp(`^\\W+${decision}\\s+${journey.name}`, 'i')),
    ),
  );
});

it("selects an older release for the project, and passes it to a journey's page", async () => {
  const { page } = await openPage('');
  await getDecision(page).waitFor();

  await page.getByLabel('Release', { exact: true }).fill(' v3 ');
  await page.getByLabel('Baseline').fill('v1');
  await page.keyboard.press('Enter');

  const row = page.getByRole('link', { name: /Hold SHOP/ });
  await row.getByRole('img', { name: 'Pass rates: 100%, 100%, 0%' }).waitFor();
  await expectText(getPanel(page, 'Review'), /v3 against v1.*Confident passed 40 of 60 \(100% → 67%\)/s);
  await expectAccessible(page);
  await row.click();
  await expectText(getPanel(page, 'Review'), /Hold\s+v3 \(Nov 3, 2026\) against v1 /);
});

it('selects a baseline for a journey, and retains it through a conversation and a reload', async () => {
  const { page } = await openPage('?journey=shop&release=v4');
  await expectText(getDecision(page), 'Hold');

  await page.getByRole('combobox', { name: 'Baseline' }).selectOption('run run-3');
  await expectText(getPanel(page, 'Review'), /Pass\s+v4 .* against v3 /);
  await getPanel(page, 'Paths').getByRole('listitem').click();
  await page.locator('.case').first().click();
  await page.reload();
  await page.getByRole('heading', { name: 'Scenario 1' }).waitFor();
  await page.keyboard.press('Escape');

  await expectText(getPanel(page, 'Review'), /Pass\s+v4 .* against v3 /);
});

it("applies and discloses the link's policy", async () => {
  const policy = JSON.stringify({ minimums: [{ passRate: 0.9 }] });
  const { page } = await openPage(
    `?${new URLSearchParams({ journey: 'shop', release: 'v4', baseline: 'v3', policy })}`,
  );

  await expectText(getDecision(page), 'Hold');
  await page.getByText(`This link adds to the gateway's policy: ${policy}`).waitFor();
  await page.getByRole('link', { name: 'Review without this' }).click();
  await expectText(getDecision(page), 'Pass');
});

it('opens an older link in which `baseline` is a test case', async () => {
  const { page } = await openPage('?journey=shop&run=run-3&case=shop-3-0-00&baseline=shop-2-0-00');

  await expectText(getPanel(page, 'Baseline: Scenario 1').locator('.headline'), /v2\s+✓\s+Passed/);
  await expectText(getPanel(page, 'Selected: Scenario 1').locator('.headline'), /v3\s+✕\s+Failed/);
  expect(await page.getByRole('alert').count()).toBe(0);
});

it.for([
  ['?relase=v3', 'not applied: relase=v3'],
  ['?journey=shop&release=v3&window=..', 'not applied: release=v3'],
  ['?journey=shop&case=shop-3-0-00&failed', 'not applied: failed'],
  ['?journey=shop&baseline=gone', '"gone"'],
  ['?release=gone', '"gone"'],
])('reports a parameter of %s that it cannot apply', async ([search, message]) => {
  const { page } = await openPage(search);

  await page.getByRole('alert').filter({ hasText: message }).last().waitFor();
});

it.for([
  [['--run', 'v4'], 'Hold', /v4 against its history.*1 held, 2 passed/s],
  [
    ['--run', 'v4', '--baseline', 'v3', '--journey', 'shop', '--min', 'confident=90%'],
    'Hold',
    /v4 .* against v3 .*90%/s,
  ],
] as const)(
  "opens the link of `gate %j` on the gate's decision",
  async ([options, decision, expectedText]) => {
    const { url } = await startGateway({ dataset });
    const report = JSON.parse((await runCli(['gate', '--json', '--url', url, ...options], {})).stdout);
    const page = await newPage();

    await page.goto(report.pageUrl);

    expect(report.decision).toBe(decision.toUpperCase());
    await expectText(getDecision(page), decision);
    await expectText(getPanel(page, 'Review'), expectedText);
    expect(await page.getByRole('alert').count()).toBe(0);
  },
);
