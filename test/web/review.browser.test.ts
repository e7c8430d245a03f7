import { expect, it } from 'vitest';
import { DEMO_FLAKY_SCENARIO, DEMO_REGRESSION, createDemoDataset } from '../../src/simulator/demo/dataset.ts';
import { startGateway } from '../gateway.ts';
import { expectAccessible, expectText, getPanel, waitUntilLoaded, setUpBrowser } from './browser.ts';
import { FAILED, createProject, createLinkedResult } from './projects.ts';

const newPage = setUpBrowser();

async function openPage(dataset = createDemoDataset(), journey = 'refund') {
  const gateway = await startGateway({ dataset });
  const page = await newPage();
  await page.goto(`${gateway.url}/?journey=${journey}`);
  await waitUntilLoaded(page);
  return { ...gateway, page };
}

it.for([
  { colorScheme: 'light', width: 1440, TYPE_PREFIX: '' },
  { colorScheme: 'dark', width: 360, TYPE_PREFIX: 'Eval' },
] as const)(
  'leads from the front page to the held journey, its failing step and a conversation: %j',
  async ({ colorScheme, width, TYPE_PREFIX }) => {
    const { url } = await startGateway({ dataset: createDemoDataset(), settings: { TYPE_PREFIX } });
    const page = await newPage({ colorScheme, viewport: { width, height: 900 } });
    const expectReadable = async () => {
      await expectAccessible(page);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    };
    await page.goto(url);

    await page.getByText('3 journeys: 1 held, 2 passed').waitFor();
    await expectReadable();
    await page.getByRole('list', { name: 'Journeys' }).getByRole('link').first().click();

    await waitUntilLoaded(page);
    expect(await getPanel(page, 'Review').innerText()).toMatch(/Hold\s+v1.4.0 .* against v1.3.0/);
    expect(await getPanel(page, 'What changed').innerText()).toMatch(/model\s+atlas-large → atlas-mini/);
    await expectReadable();
    const step = getPanel(page, 'Failing steps').getByRole('listitem').first();
    expect(await step.innerText()).toMatch(/^Sends photo.*17 of 28 failed, 15 on patronus:hallucination/s);
    await step.click();

    await page.getByText('1 to 17 of 17').waitFor();
    await expectReadable();
    await page.locator('.case', { hasText: 'Followed' }).first().click();

    const turn = page.locator('.turn', {
      has: page.locator('.verdict.bad', { hasText: DEMO_REGRESSION.criterion }),
    });
    expect(await turn.innerText()).toMatch(/restocking fee/);
    expect(await getPanel(page, 'Transcript').innerText()).toContain(`Called ${DEMO_REGRESSION.tool}`);
    await expectReadable();
  },
);

it("shows each cause with its symptoms under it, and opens each one's test cases", async () => {
  const { page, data } = await openPage();
  const { releaseReview } = await data(
    '{ releaseReview(journeyIds: ["refund"]) { journeys { findings { isCause message testCases(first: 25) { nodes { name } } } } } }',
  );
  const { findings } = releaseReview.journeys[0];
  const rows = getPanel(page, 'Review').locator('.finding');
  for (const more of await getPanel(page, 'Review')
    .getByRole('button', { name: /Show all/ })
    .all())
    await more.click();
  expect(findings.length).toBeGreaterThan(2);
  expect(await rows.count()).toBe(findings.length);
  expect(await page.locator('.symptoms .finding').count()).toBe(
    findings.filter(({ isCause }) => !isCause).length,
  );
  expect(await rows.first().innerText()).toContain(findings.find(({ isCause }) => isCause).message);

  for (const { message, testCases } of findings) {
    await rows.filter({ hasText: message }).click();
    await page.getByRole('dialog').getByText(message).waitFor();
    await expect
      .poll(() => page.locator('.case > span > bdi').allTextContents(), { timeout: 20_000 })
      .toEqual(testCases.nodes.map(({ name }) => name));
  }
});

it('puts a newly failing scenario beside its baseline conversation, and names the flaky one', async () => {
  const { page } = await openPage();
  expect(await getPanel(page, 'Newly failing').innerText()).toContain(
    `${DEMO_REGRESSION.newlyFailing + 1} scenarios`,
  );
  const flaky = getPanel(page, 'Flaky').getByRole('listitem').filter({ hasText: DEMO_FLAKY_SCENARIO.name });
  await expectText(flaky, `${DEMO_FLAKY_SCENARIO.flips} flips`);

  const scenario = getPanel(page, 'Newly failing').getByRole('listitem').first();
  await expectText(scenario, /restocking fee.*4 of 4 passed in the history/s);
  const name = await scenario.locator('.name').innerText();
  await scenario.click();

  const [before, after] = [getPanel(page, `Baseline: ${name}`), getPanel(page, `Selected: ${name}`)];
  expect(await before.locator('.headline').innerText()).toMatch(/v1.3.0\s+✓\s+Passed/);
  expect(await after.locator('.headline').innerText()).toMatch(/v1.4.0\s+✕\s+Failed/);
  expect((await before.boundingBox()).y).toBe((await after.boundingBox()).y);
  await waitUntilLoaded(page);
  await expectAccessible(page);
});

const paths = ['a', 'b', 'c', 'd', 'e', 'f'].map((end) => ['start', end]);

it('shows all of five paths that fell, worst first', async () => {
  const failures = [10, 11, 12, 16, 20, 0];
  const dataset = createProject({
    paths,
    casesPerPath: 20,
    change: ({ run, path, index }) => run === 2 && index < failures[path] && FAILED,
  });
  const { page } = await openPage(dataset, 'shop');

  const onPaths = await getPanel(page, 'Review')
    .locator('.finding')
    .filter({ hasText: 'START' })
    .locator('strong')
    .allInnerTexts();
  expect(onPaths).toEqual(['0%', '20%', '40%', '45%', '50%']);
  expect(await getPanel(page, 'Paths').locator('.state-path').allInnerTexts()).toEqual(
    ['E', 'D', 'C', 'B'].map((end) => `START → ${end}`),
  );
});

it('ranks first a path whose test cases all errored', async () => {
  const errored = { status: 'ERRORED', success: null };
  const dataset = createProject({
    paths,
    change: ({ run, path, index }) => run === 2 && (path === 5 ? errored : index < 2 && FAILED),
  });
  const { page } = await openPage(dataset, 'shop');

  expect(await getPanel(page, 'Paths').getByRole('listitem').first().innerText()).toMatch(
    /^START → F.*10 errored\s+Verdicts missing/s,
  );
});

it('shows a changed system prompt as a diff, and its unchanged part on request', async () => {
  const start = 'You are the assistant of a shop. '.repeat(30);
  const dataset = createProject();
  dataset.results = dataset.journeys[0].testCases.map(({ testCaseId, testRunId }, index) =>
    createLinkedResult(testCaseId, index, {
      evaluated_model_system_prompt: start + (testRunId === 'run-1' ? 'Be kind.' : 'Be brief.'),
    }),
  );
  const { page } = await openPage(dataset, 'shop');

  const diff = getPanel(page, 'What changed').locator('.text-diff');
  await expectText(diff, /^… .{20,60} Be kindbrief\./);
  expect([await diff.locator('del').innerText(), await diff.locator('ins').innerText()]).toEqual([
    'kind',
    'brief',
  ]);
  await diff.getByRole('button', { name: 'Show all' }).click();
  expect(await diff.innerText()).toContain(start);
});

it('says so when neither side has settings or metrics to compare', async () => {
  const { page } = await openPage(createProject({ judge: () => [] }), 'shop');

  await expect
    .poll(() => getPanel(page, 'What changed').innerText(), { timeout: 20_000 })
    .toContain('no recorded settings or metrics');
});

it('marks each row of a finding as newly or still failing, and opens it beside its baseline conversation', async () => {
  const dataset = createProject({
    casesPerPath: 20,
    change: ({ run, index }) => index < (run === 1 ? 1 : 12) && FAILED,
  });
  const { page } = await openPage(dataset, 'shop');

  await getPanel(page, 'Review')
    .getByRole('link', { name: /Read 12 test cases/ })
    .first()
    .click();

  await page.locator('.scenario-change').first().waitFor();
  const changes = await page.locator('.scenario-change .badge').allInnerTexts();
  expect(changes).toEqual(['Still failing', ...Array(11).fill('↓\nNewly failing')]);
  await expectAccessible(page);
  await page.locator('.case').nth(1).click();
  await expectText(getPanel(page, 'Baseline: Scenario 2').locator('.headline'), /v1\s+✓\s+Passed/);
  await page.getByRole('link', { name: 'Next conversation' }).click();
  await expectText(getPanel(page, 'Baseline: Scenario 3').locator('.headline'), /v1\s+✓\s+Passed/);
});

it('pages through 110 newly failing scenarios', async () => {
  const { page } = await openPage(
    createProject({ casesPerPath: 110, change: ({ run }) => run === 2 && FAILED }),
    'shop',
  );
  const list = getPanel(page, 'Newly failing');

  await list.getByRole('button', { name: 'Show 25 of 110' }).click();
  for (const count of [25, 50, 75, 100]) {
    await list.getByText(`${count} of 110`).waitFor();
    await list.getByRole('button', { name: 'Show more' }).click();
  }

  await list.getByText('Scenario 110').waitFor();
  expect(new Set(await list.locator('.name').allInnerTexts()).size).toBe(110);
});

it.for(['Confident', 'Patronus'])(
  'shades the map by %s when only that vendor holds the release',
  async (vendor) => {
    const turns = ['a', 'b', 'c', 'd'].map((content, index) => ({
      role: index % 2 ? 'assistant' : 'user',
      content,
    }));
    const dataset = createProject({
      change: ({ run }) => ({ turns, success: run === 1 || vendor !== 'Confident' }),
      judge: ({ run }) => [{ evaluated_model_output: 'd', pass: run === 1 || vendor !== 'Patronus' }],
    });
    const { page } = await openPage(dataset, 'shop');

    await getPanel(page, 'Journey map').getByRole('button', { name: vendor, pressed: true }).waitFor();
    expect(await page.locator('.state[data-state=end]').textContent()).toContain('100% of 10 failed');
  },
);
