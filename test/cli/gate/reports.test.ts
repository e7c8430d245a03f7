import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { toErrorMarkdown } from '../../../src/cli/report/markdown.ts';
import { describeSettingChange } from '../../../src/cli/gate/setting-changes.ts';
import { toPlainLine } from '../../../src/cli/printing.ts';
import { formatRate } from '../../../src/web/format.ts';
import {
  createJourneyFixture,
  createLinkedResult,
  createMetric,
  createRun,
  createVerdictCases,
} from '../../fixtures/journey.ts';
import { parseMarkdown, parseXml, readReports, toRenderedText } from './read-reports.ts';

/** Twenty scenarios that pass in the first run, of which fifteen fail in the second, after a change of model. */
function createRegressedDataset(text: (plainName: string) => string) {
  const cases = [
    ...createVerdictCases('run-1', 'abc', 20, 0),
    ...createVerdictCases('run-2', 'abc', 5, 15),
  ].map((testCase, index) => ({
    ...testCase,
    name: text(`Scenario ${index % 20}`),
    metrics: [createMetric(text('Tone'), testCase.success ? 1 : 0, { reason: text('It was rude.') })],
  }));
  const results = cases.map(({ testRunId }, index) =>
    createLinkedResult(`c${index + 1}`, {
      pass: true,
      evaluated_model_name: text(testRunId === 'run-1' ? 'large' : 'small'),
    }),
  );
  const dataset = createJourneyFixture({
    runs: [createRun(1), createRun(2, { identifier: text('v2') })],
    cases,
    results,
  });
  const [journey] = dataset.journeys;
  for (const named of [journey, ...journey.states]) named.name = text(named.name);
  return dataset;
}

it("gives the findings, both sides' counts, the changed model and the newly failing scenarios", async () => {
  const { terminal, markdown, junit } = await readReports(createRegressedDataset((name) => name));

  for (const report of [terminal, toRenderedText(markdown), junit]) {
    expect(report).toContain('v2 against v1');
    expect(report).toContain('20/20 (100%) → 5/20 (25%)');
    expect(report).toContain('model: large → small');
    expect(report).toMatch(
      /failing scenarios \(15\)[^]*Tone.*: 15 scenarios[^]*Scenario \d+ \(.*\) — It was rude\./,
    );
  }
  expect(markdown).toMatch(/^## 🛑 HOLD: 1 of 1 journey held\.\n\n> Hand-made: .*A \\> B \\> C/);
  expect(markdown).toMatch(/Hand-made&nbsp;\[↗\]\(<https:\/\/app\.confident-ai\.com\/.*\/journeys\/j>\)/);
  expect(markdown).toContain('```mermaid\nflowchart');

  const elements = parseXml(junit);
  const tests = elements.filter(({ tag }) => tag === 'testcase');
  const failures = elements.filter(({ tag }) => tag === 'failure');
  expect(tests.map(({ name }) => name.split(':')[0])).toEqual(
    expect.arrayContaining(['Release decision', 'PASS_RATE_FELL', 'METRIC_FELL']),
  );
  expect(failures).toHaveLength(terminal.match(/ [A-Z]+_[A-Z_]+$/gm).length + 2);
  expect(elements[0]).toMatchObject({ tests: String(tests.length), failures: String(failures.length) });
});

it('gives JUnit tests names that are unique, and the same in the next build', async () => {
  async function listTestNames(failedCount: number, identifier: string) {
    const dataset = createJourneyFixture({
      runs: [createRun(1), createRun(2, { identifier })],
      cases: [
        ...createVerdictCases('run-1', 'abc', 20, 0),
        ...createVerdictCases('run-2', 'abc', 20 - failedCount, failedCount),
      ],
    });
    const [journey] = dataset.journeys;
    const testCases = journey.testCases.map((testCase) => ({
      ...testCase,
      testCaseId: `k-${testCase.testCaseId}`,
    }));
    dataset.journeys.push({ ...journey, id: 'k', testCases });
    const tests = parseXml((await readReports(dataset)).junit).filter(({ tag }) => tag === 'testcase');
    return tests.map(({ classname, name }) => `${classname} / ${name}`).sort();
  }

  const names = await listTestNames(15, 'v2');

  expect(names).toContain('Hand-made (k) / PASS_RATE_FELL: confident on a > b > c');
  expect(new Set(names).size).toBe(names.length);
  expect(await listTestNames(16, 'v3')).toEqual(names);
});

it('rounds a rate as the page does', async () => {
  const { terminal } = await readReports(
    createJourneyFixture({ cases: createVerdictCases('run-1', 'abc', 149, 1) }),
  );

  expect(terminal).toContain(`149/150 (${formatRate(149 / 150)})`);
});

it('keeps names and reasons as text in every report', async () => {
  const { terminal, markdown, junit } = await readReports(
    createRegressedDataset(() => '@all #1 <img src=x>|[a](b)\n# ``` ]]>&lt;\x1b[2J\x9b\u202e\0'),
  );

  expect(terminal).toContain('@all #1 <img src=x>|[a](b) # ``` ]]>&lt; [2J');
  for (const report of [terminal, markdown.split('<details>')[0], junit])
    expect(report).not.toMatch(/(?!\n)[\p{Cc}\u202e]/u);

  const tokens = parseMarkdown(markdown);
  const filterTokens = (type: string) => tokens.filter((token) => token.type === type);
  expect(filterTokens('html').map(({ raw }) => raw.trim())).toEqual([
    '<details><summary>Map</summary>',
    '</details>',
    expect.stringMatching(/^<details><summary>To accept this hold[\w ,.]*<\/summary>$/),
    '</details>',
  ]);
  expect(
    filterTokens('link').filter(({ href }) => !href.startsWith('https://app.confident-ai.com/')),
  ).toMatchObject([{ href: expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+\/\?release=run-2$/) }]);
  expect(filterTokens('heading')).toHaveLength(2);
  expect(filterTokens('table')[0].rows[0][3].text).toBe('20 → 20');
  expect(toRenderedText(markdown)).not.toMatch(/@all|#1/);

  expect(parseXml(junit)[1].name).toContain('<img src=x>|[a](b) # ``` ]]>&lt;');
});

it('shows any text in Markdown as it was written', () => {
  const fragment = fc.constantFrom(
    ...'\\`*_[]()<>&|~$#!{}-+=/.:@ 1a\n',
    'http://',
    'www.',
    'a.com',
    '&amp;',
    '---',
  );
  fc.assert(
    fc.property(fc.array(fragment, { minLength: 1 }), (fragments) => {
      const text = fragments.join('');
      const markdown = toErrorMarkdown(text);
      const kinds = new Set(parseMarkdown(markdown).map(({ type }) => type));
      expect(['heading', 'space', 'blockquote', 'paragraph', 'text', 'escape']).toEqual(
        expect.arrayContaining([...kinds]),
      );
      expect(toRenderedText(markdown).replaceAll('\u2060', '')).toBe(`⚠️ No decision${toPlainLine(text)}`);
    }),
    { seed: 1, numRuns: 1_000 },
  );
});

it('fits 40 held journeys in a GitHub comment, each with its worst finding', async () => {
  const parts = Array.from({ length: 40 }, (_, index) => {
    const { journeys, testRuns } = createRegressedDataset((name) => `${name} ${'été & <long> '.repeat(4)}`);
    const [journey] = journeys;
    journey.id = `j${index}`;
    for (const testCase of journey.testCases) testCase.testCaseId += journey.id;
    return { journeys, testRuns, results: [] };
  });

  const { markdown } = await readReports({
    ...parts[0],
    journeys: parts.flatMap(({ journeys }) => journeys),
  });

  expect(Buffer.byteLength(markdown)).toBeLessThan(65_536);
  expect(parseMarkdown(markdown).find(({ type }) => type === 'table').rows).toHaveLength(40);
  expect(markdown.match(/^### .*\n\n- ❌/gm)).toHaveLength(40);
  expect(markdown).toContain('Shortened to fit');
});

it('shows two long prompts from where they differ', () => {
  const start = 'You are a helpful agent of the shop. '.repeat(20);

  expect(
    describeSettingChange({
      name: 'systemPrompt',
      baseline: [`${start}Never guess.`],
      candidate: [`${start}Be brief.`],
    }),
  ).toBe('systemPrompt: …agent of the shop. Never guess. → …agent of the shop. Be brief.');
});
