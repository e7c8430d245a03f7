import { expect, it } from 'vitest';
import type { Dataset, SimulatedCase } from '../../src/simulator/dataset.ts';
import { NO_CACHE, startGateway } from '../gateway.ts';
import { expectAccessible, expectText, getPanel, waitUntilLoaded, setUpBrowser } from './browser.ts';
import { controlClock, REFRESH_SECONDS } from './clock.ts';
import { createProject, createLinkedResult } from './projects.ts';

const newPage = setUpBrowser();
const LIST = '&path=start&path=end';

async function openPage(dataset: Dataset, search: string, width = 1440) {
  const { url } = await startGateway({ dataset });
  const page = await newPage({ viewport: { width, height: 800 } });
  await page.goto(`${url}/?journey=shop${search}`);
  await waitUntilLoaded(page);
  return page;
}

function openConversation(
  testCase: Partial<SimulatedCase>,
  results: Parameters<typeof createLinkedResult>[2][] = [],
) {
  const dataset = createProject({ runs: 1, casesPerPath: 1, change: () => testCase });
  dataset.results = results.map((fields, index) => createLinkedResult('shop-1-0-00', index, fields));
  return openPage(dataset, '&case=shop-1-0-00');
}

const createTurns = (...texts: string[]) =>
  texts.map((content, index) => ({ role: index % 2 ? 'assistant' : 'user', content }));

it.for([1440, 360])('returns from a conversation to the same row, at %i px', async (width) => {
  const page = await openPage(createProject({ casesPerPath: 78 }), LIST, width);
  await page.getByRole('link', { name: 'Next page' }).click();
  await page.getByText('26 to 50 of 78').waitFor();
  const row = page.locator('.case').nth(23);

  for (const leave of [() => page.getByRole('link', { name: '← Test cases' }).click(), () => page.goBack()]) {
    await row.click();
    await page.getByText('49 of 78').waitFor();
    await leave();

    await page.getByText('26 to 50 of 78').waitFor();
    expect(await page.locator(':focus').innerText()).toContain('Scenario 49');
    const { y, height } = await row.boundingBox();
    expect([y > 50, y + height <= 800]).toEqual([true, true]);
  }
  await expectAccessible(page);
});

it('pages a list both ways, also from a shared link', async () => {
  const page = await openPage(createProject({ casesPerPath: 78 }), LIST);
  async function goToPage(name: string, position: string) {
    await page.getByRole('link', { name }).click();
    await page.getByText(position).waitFor();
  }

  for (const position of ['26 to 50', '51 to 75', '76 to 78 of 78']) await goToPage('Next page', position);
  expect(await page.getByRole('link', { name: 'Next page' }).isDisabled()).toBe(true);
  await page.reload();
  for (const position of ['51 to 75', '26 to 50', '1 to 25 of 78']) await goToPage('Previous page', position);
  expect(await page.getByRole('link', { name: 'Previous page' }).isDisabled()).toBe(true);
});

it('steps from one conversation to the next, across the end of a page', async () => {
  const page = await openPage(createProject({ casesPerPath: 30 }), `${LIST}&case=shop-2-0-24`);

  await page.getByRole('link', { name: 'Next conversation' }).click();
  await page.getByRole('heading', { name: 'Scenario 26' }).waitFor();
  await page.getByRole('link', { name: 'Previous conversation' }).click();
  await page.getByText('25 of 30').waitFor();
  await page.getByRole('link', { name: 'Previous conversation' }).focus();
  await page.keyboard.press('Enter');
  await page.getByText('24 of 30').waitFor();
  await page.keyboard.press('Enter');

  await page.getByRole('heading', { name: 'Scenario 23' }).waitFor();
});

it('shows a turn that only called a tool, and each verdict at the turn that it judged', async () => {
  const turns = [
    ...createTurns('Hello', 'Hi there', 'Where is it?'),
    {
      role: 'assistant',
      content: '',
      toolsCalled: [{ name: 'find_order', inputParameters: { id: 7 }, output: 'lost' }],
    },
    { role: 'assistant', content: 'It is on its way.' },
  ];
  const page = await openConversation({ turns }, [
    { criteria: 'is-polite', evaluated_model_output: 'Hi there' },
    {
      criteria: 'is-true',
      evaluated_model_output: 'It is on its way.',
      pass: false,
      explanation: 'It is lost.',
    },
    { criteria: 'is-short', evaluated_model_output: 'Never said' },
  ]);

  const shown = await page.locator('.turn').allInnerTexts();
  expect(shown[1]).toMatch(/Hi there.*Passed\s+is-polite$/s);
  expect(shown[3]).toMatch(/Called find_order\s+With\s+{"id":7}\s+Got\s+lost$/);
  expect(shown[4]).toMatch(/Failed\s+is-true.*It is lost\.$/s);
  expect(await getPanel(page, "Patronus's verdicts").innerText()).toMatch(
    /1 verdict could not be matched to one turn:\s+is-short/,
  );
  await page.getByRole('button', { name: /is-true Failed It is lost. Turn 5/ }).click();
  expect(await page.locator(':focus').innerText()).toContain('It is lost.');
  await expectAccessible(page);
});

it('never shows a score as equal to the threshold that it missed', async () => {
  const metrics = [0.6996, 0.699_999_96, 0.123_456].map((score, index) => ({
    name: `M${index}`,
    score,
    threshold: 0.7,
    success: false,
  }));
  const page = await openConversation({ metrics });

  expect(await getPanel(page, "Confident's reasons").locator('.hint').allInnerTexts()).toEqual([
    'score 0.6996 · threshold 0.7',
    'score 0.69999996 · threshold 0.7',
    'score 0.123 · threshold 0.7',
  ]);
});

it('runs Arabic from right to left', async () => {
  const arabic = 'أين طلبي رقم 5؟';
  const metrics = [{ name: 'Tone', score: 0, threshold: 1, success: false, reason: arabic }];
  const page = await openConversation({
    name: arabic,
    scenario: arabic,
    turns: createTurns(arabic, 'On its way.'),
    metrics,
  });
  const getDirections = (text: string) =>
    page
      .getByRole('dialog')
      .getByText(text, { exact: true })
      .evaluateAll((elements) => elements.map((item) => getComputedStyle(item).direction));

  expect(await getDirections(arabic)).toEqual(['rtl', 'rtl', 'rtl', 'rtl']);
  expect(await getDirections('On its way.')).toEqual(['ltr']);
});

it('keeps an explanation on the screen when the judged reply is long', async () => {
  const reply = 'A very long reply. '.repeat(500);
  const page = await openConversation({}, [
    { pass: false, explanation: 'It rambles.', evaluated_model_output: reply },
  ]);
  const verdicts = getPanel(page, "Patronus's verdicts");

  const { y, height } = await verdicts.getByRole('listitem').boundingBox();
  expect(await verdicts.innerText()).toContain('It rambles.');
  expect(y + height).toBeLessThan(800);
  await verdicts.getByRole('button', { name: 'Show all' }).click();
  expect(await verdicts.textContent()).toContain(reply);
});

it('says why no turn is marked when the turns and the path differ in number', async () => {
  const page = await openConversation({
    journeyPath: ['start', 'start', 'start'],
    turns: createTurns('a', 'b', 'c', 'd'),
  });

  expect(await getPanel(page, 'Transcript').innerText()).toContain(
    'Confident recorded 3 states for 2 user turns',
  );
});

it('shows each missed expectation with its condition, reason and evidence', async () => {
  const page = await openConversation({
    expectations: [
      { kind: 'MUST', condition: 'Greet the customer', status: 'pass', reason: 'It says hello.' },
      {
        kind: 'MUST_NOT',
        condition: 'Promise a refund',
        status: 'fail',
        reason: 'It promised one.',
        evidence: 'You will get it back.',
      },
    ],
  });

  const rows = await getPanel(page, "Confident's reasons").getByRole('listitem').allInnerTexts();
  expect(rows).toEqual([
    expect.stringMatching(
      /^Must not: Promise a refund.*Failed.*It promised one\.\s+Evidence\s+You will get it back\.$/s,
    ),
    expect.stringMatching(/^Must: Greet the customer.*Passed.*It says hello\.$/s),
  ]);
});

it('retains Previous and Next when an insertion shifts the open test case to the next page', async () => {
  const dataset = createProject({ casesPerPath: 30, change: ({ index }) => (index === 3 ? null : false) });
  const { url, simulator } = await startGateway({ dataset, settings: NO_CACHE });
  const page = await newPage();
  const clock = await controlClock(page);
  await page.goto(`${url}/?journey=shop${LIST}&case=shop-2-0-25`);
  await page.getByText('25 of 29').waitFor();
  await page.getByRole('link', { name: 'Next conversation' }).focus();

  simulator.setDataset(createProject({ casesPerPath: 30 }));
  await clock.advance(REFRESH_SECONDS);

  await page.getByText('26 of 30').waitFor();
  expect(await page.getByRole('link', { name: 'Previous conversation' }).getAttribute('href')).toContain(
    'shop-2-0-24',
  );
  await page.keyboard.press('Enter');
  await page.getByRole('heading', { name: 'Scenario 27' }).waitFor();
});

it.for([
  ['page', '', ['26 to 50 of 52', '51 to 52 of 52']],
  ['conversation', '&case=shop-2-0-23', ['25 of 52', '26 of 52', '27 of 52']],
] as const)('retains focus on Next %s across the end of a page', async ([noun, search, positions]) => {
  const page = await openPage(createProject({ casesPerPath: 52 }), LIST + search);
  const next = page.getByRole('link', { name: `Next ${noun}` });
  await next.focus();

  for (const position of positions) {
    await next.and(page.locator('[href]')).waitFor();
    await page.keyboard.press('Enter');
    await expectText(page.locator('.pager'), position);
    expect(await page.locator(':focus').innerText()).toBe('Next');
  }
});

it('goes to the front page from "All journeys" while a list is open', async () => {
  const page = await openPage(createProject(), LIST);

  await page.locator('.crumb').click();

  await page.getByText('1 journey: 1 passed').waitFor();
  expect(new URL(page.url()).search).toBe('');
});

it('restores the scroll position when a path is closed on a phone, and does not wrap a rate', async () => {
  const paths = [...'abcdefghij'].map((end) => ['start', end]);
  const page = await openPage(createProject({ paths, casesPerPath: 1 }), '', 320);
  await getPanel(page, 'Paths').getByRole('button', { name: 'Show all 10' }).click();
  const row = getPanel(page, 'Paths').getByRole('listitem').nth(8);
  await row.scrollIntoViewIfNeeded();
  const { y } = await row.boundingBox();

  await row.click();
  await page.locator('.case').waitFor();
  await page.getByRole('button', { name: 'Close' }).click();

  await page.getByRole('dialog').waitFor({ state: 'hidden' });
  expect((await row.boundingBox()).y).toBe(y);
  const heights = await page
    .locator('.tile strong')
    .evaluateAll((elements) => elements.map(({ clientHeight }) => clientHeight));
  expect(new Set(heights).size).toBe(1);
});
