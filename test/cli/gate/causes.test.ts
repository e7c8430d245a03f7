import { expect, it } from 'vitest';
import { createClient } from '../../gateway.ts';
import { runCli } from '../../process.ts';
import { createCases, buildDataset, createPassingCases } from '../../schema/review/releases.ts';
import { connectMcp } from '../mcp-client.ts';
import { parseMarkdown, readReports, toRenderedText } from './read-reports.ts';

/** `Scenario 0` to `Scenario 19`, of which `toneFailures` fail Tone, and `safetyFailures` fail Safety. */
const createRelease = (toneFailures: number[] = [], safetyFailures: number[] = []) =>
  createCases(20, (index) => ({
    name: `Scenario ${index}`,
    metrics: { Tone: !toneFailures.includes(index), Safety: !safetyFailures.includes(index) },
  }));

it('shows one cause once, with its other findings under it', async () => {
  const failures = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9];
  const { url, terminal, markdown, junit } = await readReports(
    buildDataset([createRelease(), createRelease(failures)]),
  );
  const json = JSON.parse((await runCli(['gate', '--url', url, '--json'])).stdout);
  const mcp = await (await connectMcp(['--url', url])).readData('review_release');

  const [cause, ...symptoms] = json.journeys[0].findings.filter(({ blocking }) => blocking);
  expect(symptoms.length).toBeGreaterThan(0);
  expect(cause).toMatchObject({ isCause: true, symptoms: symptoms.map(({ message }) => ({ message })) });
  expect(terminal.match(/✗/g)).toHaveLength(1);
  expect(terminal).toContain(`✗ ${cause.message} ${cause.kind}\n    - ${symptoms[0].message}`);
  expect(markdown.match(/^- ❌/gm)).toHaveLength(1);
  expect(markdown).toMatch(/^- ❌.*\n {2}- /m);
  expect(junit).toMatch(/It also shows as:[^]*Cause: /);
  expect(mcp.journeys[0].findings.filter(({ blocking }) => blocking)).toMatchObject([
    { message: cause.message, symptoms: symptoms.map(({ message }) => ({ message })) },
  ]);
});

it("gives the totals on a pass, and each journey's counts", async () => {
  const createJourneys = (passedCount: number) =>
    ['j', 'k'].flatMap((journey) => createPassingCases(passedCount, 20, { journey }));
  const { url, terminal, markdown, junit } = await readReports(
    buildDataset([createJourneys(19), createJourneys(18)]),
  );
  const mcp = await (await connectMcp(['--url', url])).readData('review_release');

  for (const report of [terminal, toRenderedText(markdown), junit]) {
    expect(report).toContain('38/40 (95%) → 36/40 (90%)');
    expect(report.split('19/20 (95%) → 18/20 (90%)')).toHaveLength(3);
    expect(report).not.toContain('To accept');
  }
  expect(mcp).toMatchObject({
    decision: 'PASS',
    totals: { baseline: { confident: { passed: 38 } }, candidate: { confident: { passed: 36 } } },
  });
});

it('lists scenarios by metric, then by stability and number, with how long each has failed', async () => {
  const flaky = [11, 12, 13, 14, 15, 16];
  const history = [
    createRelease([1], flaky),
    ...Array.from({ length: 7 }, () => createRelease()),
    createRelease([1, 2, 10, 17], flaky),
  ];
  const { terminal, markdown, junit } = await readReports(buildDataset(history));
  const lasting = await readReports(buildDataset([...history, history.at(-1)]));

  const expectedLines = [
    /Tone.*: 4 scenarios/,
    /Scenario 2 \(new in this release; passed 8 of 8 before\)/,
    /Scenario 10 /,
    /Scenario 17 /,
    /And 1 more scenario\./,
    /Safety.*: 6 scenarios/,
    /Scenario 11 \(new in this release; passed 7 of 8 before\)/,
  ];
  for (const report of [terminal, toRenderedText(markdown), junit])
    expect(report).toMatch(new RegExp(expectedLines.map(({ source }) => source).join('[^]*')));
  expect(lasting.terminal).toContain('Scenario 2 (failing for 2 releases, since v9; passed 8 of 9 before)');
});

it('shades the map and lists the scenarios by Patronus when it alone holds the release', async () => {
  const createJudged = (failedCount: number) =>
    createCases(20, (index) => ({
      criteria: { 'no-pii': index >= failedCount },
      result: { explanation: index < failedCount ? 'It gave an address.' : null },
    }));
  const { url, terminal, markdown } = await readReports(buildDataset([createJudged(0), createJudged(10)]));
  const query =
    '{ journey(id: "j") { release { patronus: diagram(shadeBy: PATRONUS) confident: diagram(shadeBy: CONFIDENT) } } }';
  const { patronus, confident } = (await createClient(url).data(query)).journey.release;

  expect(terminal).toMatch(/no-pii.*: 10 scenarios\n.*s0 \(.*\) — It gave an address\./);
  expect(patronus).not.toBe(confident);
  expect(parseMarkdown(markdown).find(({ lang }) => lang === 'mermaid').text).toBe(patronus);
});

it('says that a prompt which varies between test cases was not compared', async () => {
  const createTemplated = (template: string) =>
    createCases(20, (index) => ({
      criteria: { tone: true },
      result: { evaluated_model_system_prompt: `${template} Customer ${template.length * 100 + index}.` },
    }));

  const { terminal } = await readReports(
    buildDataset([createTemplated('Be kind.'), createTemplated('Be brief.')]),
  );

  expect(terminal).toContain('systemPrompt: ');
});
