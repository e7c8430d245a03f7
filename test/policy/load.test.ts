import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { z } from 'zod';
import { parse } from 'yaml';
import { loadPolicy } from '../../src/policy/load.ts';
import { CONFIDENT_ONLY, startGate, STEADY_CASES } from '../cli/gate/fixtures.ts';
import { connectMcp } from '../cli/mcp-client.ts';
import { getVendorSettings, startVendors } from '../gateway.ts';
import { runCli, createTempDirectory, serveCli } from '../process.ts';

/** Holds `STEADY_CASES`, which pass 90%. */
const STRICT_POLICY = 'minimums: { confident: 95% }\n';

function createProject(content: string | Buffer, fileName = 'evalgraph.yaml') {
  const directory = createTempDirectory();
  writeFileSync(join(directory, fileName), content);
  return { directory, path: join(directory, fileName) };
}

const listBlockingKinds = ({ journeys }) =>
  journeys[0].findings.filter(({ blocking }) => blocking).map(({ kind }) => kind);

it.each(
  Object.entries({
    'UTF-8': (text: string) => text,
    'CRLF with a BOM': (text: string) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
    "PowerShell's UTF-16": (text: string) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  }),
)('loads a file saved as %s', async (_encoding, encode) => {
  const { path } = createProject(encode('mainline: main-*\ncritical:\n  - Qualité\n'));

  expect(await loadPolicy(path)).toEqual({ mainline: ['main-*'], critical: ['Qualité'] });
});

it('rejects a file in a legacy encoding, and a POLICY_FILE that does not exist', async () => {
  const { path } = createProject(Buffer.from('critical: Qualité', 'latin1'));

  await expect(loadPolicy(path)).rejects.toThrow('is not UTF-8');
  await expect(loadPolicy(`${path}.missing`)).rejects.toThrow(/^Cannot read POLICY_FILE .*ENOENT/);
});

it('gives the same decision in the gate, the server, query and MCP', async () => {
  const { simulator, url } = await startGate({ cases: STEADY_CASES });
  const settings = { ...getVendorSettings(simulator), ...CONFIDENT_ONLY };
  const { directory } = createProject(STRICT_POLICY);
  const query = '{ releaseReview { decision } }';
  writeFileSync(join(directory, 'review.graphql'), query);
  const held = { releaseReview: { decision: 'HOLD' } };

  expect(await runCli(['gate'], settings)).toMatchObject({ code: 0 });
  expect(await runCli(['gate'], settings, directory)).toMatchObject({ code: 1 });
  expect(JSON.parse((await runCli(['query', 'review.graphql'], settings, directory)).stdout).data).toEqual(
    held,
  );
  expect(await (await serveCli('serve', settings, directory)).data(query)).toEqual(held);
  const { readData } = await connectMcp(['--url', url], directory);
  expect(await readData('review_release')).toMatchObject({ decision: 'HOLD' });
});

it("adds the local file and the options to a remote gateway's file", async () => {
  const { url } = await startGate(
    { cases: STEADY_CASES },
    { POLICY_FILE: createProject(STRICT_POLICY).path },
  );
  async function listBlocking(localPolicy: string, ...args: string[]) {
    const { directory } = createProject(localPolicy, 'evalgraph.yml');
    return listBlockingKinds(
      JSON.parse((await runCli(['gate', '--url', url, '--json', ...args], {}, directory)).stdout),
    );
  }

  expect((await listBlocking('margin: 5%')).sort()).toEqual(['BELOW_MINIMUM', 'MARGIN_NOT_MET']);
  expect(await listBlocking('margin: 5%', '--allow', 'below-minimum')).toEqual(['MARGIN_NOT_MET']);
});

it.each(['gate', 'serve', 'mcp', 'check'])('stops %s at an invalid file, with the line', async (command) => {
  const { directory } = createProject('margin: 5%\nallow:\n  - kind: metric-fel\n');

  expect(
    await runCli([command], { ...getVendorSettings(await startVendors()), PORT: '0' }, directory),
  ).toEqual({
    code: command === 'gate' ? 2 : 1,
    stdout: '',
    stderr: expect.stringMatching(
      /^evalgraph\.yaml:3: "kind" must be one of .*metric-fell.*, not "metric-fel"\.\n$/,
    ),
  });
});

it('rejects two default files, of which it would ignore one', async () => {
  const { directory } = createProject(STRICT_POLICY);
  writeFileSync(join(directory, 'evalgraph.yml'), '');

  expect(await runCli(['gate', '--demo'], {}, directory)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Both evalgraph.yaml and evalgraph.yml exist'),
  });
});

it('prints a JSON Schema that accepts what an editor parses from a valid file', async () => {
  const schema = z.fromJSONSchema(JSON.parse((await runCli(['schema', '--policy'])).stdout));
  const isValid = (text: string) => schema.safeParse(parse(text)).success;

  expect(isValid('mainline: main-*\nmargin: 0.1\nminimums: { Tone: 90% }\naccept: [{ release: 71 }]')).toBe(
    true,
  );
  expect(isValid('mainline: [a, b]\nallow: [{ kind: not-run, until: 2027-02-01 }]')).toBe(true);
  expect(['minimum: {}', 'accept: [{ journey: a }]', 'critical: { a: b }'].filter(isValid)).toEqual([]);
});
