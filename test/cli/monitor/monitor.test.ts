import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { marked } from 'marked';
import { describe, expect, it } from 'vitest';
import { getVendorSettings, startGateway, startVendors } from '../../gateway.ts';
import { runCli, createTempDirectory } from '../../process.ts';
import { createTraffic, failGerman, HALLUCINATION, PATRONUS_ONLY } from '../../schema/production/traffic.ts';
import { connectMcp } from '../mcp-client.ts';

async function startAccount(options?) {
  const simulator = await startVendors({ dataset: createTraffic(options) });
  const { PATRONUS_API_KEY, PATRONUS_API_BASE_URL } = getVendorSettings(simulator);
  const directory = createTempDirectory();
  return {
    simulator,
    markdownPath: join(directory, 'report.md'),
    runMonitor: (args: string[] = [], settings = {}) =>
      runCli(['monitor', ...args], { PATRONUS_API_KEY, PATRONUS_API_BASE_URL, ...settings }, directory),
  };
}

describe('evalgraph monitor', () => {
  it("reports the demo's fall, its segment, its failures and the release's finding", async () => {
    const { code, stdout } = await runCli(['monitor', '--demo']);
    expect(code).toBe(1);
    expect(stdout).toMatch(/^ALERT {2}1 finding in the 24 hours to .* UTC, against the 14 days before\.\n/);
    expect(stdout).toMatch(
      /✗ "patronus:hallucination" .* fell from 9\d% to 8\d% since .*, all of it where the tag "lang" is "de"/,
    );
    expect(stdout).toMatch(
      /The newest release's review also has findings on it\n +- (.*\n +- )?Refund.*"patronus:hallucination"/,
    );
    expect(stdout.match(/Failed result \d+/g)).toHaveLength(3);
    expect(stdout).toMatch(/production +patronus:is-helpful +\d+\/\d+ \(\d+%\) +\d+\/\d+ \(\d+%\) +\d+/);
  });

  it.for([
    ['OK', 0, undefined],
    ['ALERT', 1, failGerman],
    ['NO_DATA', 3, () => []],
  ] as const)('exits for %s with %i, with only a Patronus key', async ([status, code, edit]) => {
    const { runMonitor, markdownPath } = await startAccount({ edit });
    const result = await runMonitor(['--json', '--markdown', markdownPath]);
    expect(result).toMatchObject({ code, stderr: '' });
    expect(JSON.parse(result.stdout)).toMatchObject({ status, detailsError: null });
    expect(readFileSync(markdownPath, 'utf8')).toMatch(new RegExp(`^## \\S+ ${status}: `));
  });

  it('exits 2 in an outage, and replaces an earlier report', async () => {
    const { runMonitor, simulator, markdownPath } = await startAccount();
    writeFileSync(markdownPath, '## ✅ OK');
    simulator.fail({ status: 503 });
    expect(await runMonitor(['--markdown', markdownPath])).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining('Patronus AI'),
    });
    expect(readFileSync(markdownPath, 'utf8')).toMatch(/^## ⚠️ No decision/);
  });

  it('still exits 1 when only Confident is down, and says what is absent', async () => {
    const { runMonitor, simulator } = await startAccount({ edit: failGerman });
    simulator.fail({ status: 503 }, { vendor: 'confident' });
    const { code, stdout } = await runMonitor([], getVendorSettings(simulator));
    expect(code).toBe(1);
    expect(stdout).toContain('Failed result');
    expect(stdout).toContain('Some details could not be read. The status stands. Confident AI');
  });

  it('takes a window as people type it, and a filter', async () => {
    const { runMonitor } = await startAccount({
      endMs: Date.parse('2026-12-10T00:00:00Z'),
      edit: failGerman,
    });
    const filter = JSON.stringify({ tags: [{ key: 'lang', value: 'fr' }] });
    const { stdout } = await runMonitor([
      '--json',
      '--end',
      '2026-12-09',
      '--hours',
      '6h',
      '--reference-days',
      '7 days',
      '--filter',
      filter,
    ]);
    expect(JSON.parse(stdout)).toMatchObject({
      status: 'OK',
      referenceStart: '2026-12-02T18:00:00.000Z',
      end: '2026-12-10T00:00:00.000Z',
      criteria: [{ count: 12 }],
    });
  });

  it.for([
    [['--hours', '90m'], '--hours must be a whole number of hours above 0, not "90m".'],
    [['--hours', '500'], 'hours must be from 1 to 168, but is 500.'],
  ] as const)('exits 2 for %j', async ([args, message]) => {
    const { runMonitor } = await startAccount({ edit: () => [] });
    expect(await runMonitor([...args])).toMatchObject({ code: 2, stderr: `${message}\n` });
  });

  it("keeps the vendor's text inert in the terminal and in Markdown", async () => {
    const text = '<b>x</b> | [y](https://example.com)\n\u001b[31m';
    const { runMonitor, markdownPath } = await startAccount({
      edit: (draft) => ({
        ...failGerman(draft),
        app: text,
        explanation: text,
        tags: { lang: draft.lang + text },
      }),
    });
    const { code, stdout } = await runMonitor(['--markdown', markdownPath]);
    const html = marked.parse(readFileSync(markdownPath, 'utf8'));
    expect(code).toBe(1);
    expect(stdout).not.toContain('\u001b');
    expect(html).toContain('&lt;b&gt;x');
    expect(html).not.toMatch(/<b>|<a /);
    expect(html.match(/<td>/g)).toHaveLength(5);
  });
});

it('serves review_production over MCP, through a gateway with a TYPE_PREFIX', async () => {
  const { url } = await startGateway({
    dataset: createTraffic({ edit: (draft) => ({ ...failGerman(draft), explanation: 'x'.repeat(10_000) }) }),
    settings: { ...PATRONUS_ONLY, TYPE_PREFIX: 'Eval' },
  });
  const { readData } = await connectMcp(['--url', url]);

  expect(await readData('review_production', { criteria: HALLUCINATION, end: 'today' })).toMatchObject({
    status: 'ALERT',
    findings: [
      {
        segment: { key: 'tag:lang', value: 'de' },
        newestFailures: Array(3).fill({ explanation: `${'x'.repeat(399)}…` }),
      },
    ],
  });
  expect(await readData('review_production', { app: 'staging' })).toMatchObject({ status: 'NO_DATA' });
});
