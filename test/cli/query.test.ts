import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { listen, getVendorSettings, startGateway, startVendors } from '../gateway.ts';
import { runCli, createTempDirectory, spawnCli } from '../process.ts';
import { createJourneyFixture, createLinkedResult } from '../fixtures/journey.ts';

function query(document: string, args: string[] = [], env = {}) {
  const { child, exited } = spawnCli(['query', ...args], env);
  child.stdin.end(document);
  return exited;
}

function saved(content: string | Buffer) {
  const path = join(createTempDirectory(), 'saved query.graphql');
  writeFileSync(path, content);
  return path;
}

const JOURNEYS = '{ journeys { id } }';

it("answers with no server, whatever a server's settings say, and logs only to standard error", async () => {
  const dataset = { ...createJourneyFixture({}), deprecated: true };
  const settings = {
    ...getVendorSettings(await startVendors({ dataset })),
    HOST: '0.0.0.0',
    LOG_LEVEL: 'warn',
  };

  const { code, stdout, stderr } = await query(JOURNEYS, [], settings);

  expect(JSON.parse(stdout)).toEqual({ data: { journeys: [{ id: 'j' }] } });
  expect(stderr).toContain('deprecated');
  expect(code).toBe(0);
});

it('keeps the demo away from a real project', async () => {
  const real = await startVendors();

  const { stdout } = await query(JOURNEYS, ['--demo'], getVendorSettings(real));

  expect(JSON.parse(stdout).data.journeys[0]).toEqual({ id: 'refund' });
  expect(real.calls).toEqual([]);
});

it('prints a partial response with its errors, and exits 1', async () => {
  const { url, simulator } = await startGateway();
  simulator.fail({ status: 403 }, { vendor: 'patronus' });

  const { code, stdout, stderr } = await query('{ journeys { id } evaluationGroups { key } }', [
    '--url',
    url,
  ]);

  expect(JSON.parse(stdout)).toMatchObject({
    data: { journeys: [{ id: 'journey-1' }], evaluationGroups: null },
    errors: [{ extensions: { code: 'VENDOR_UNAUTHORIZED' } }],
  });
  expect(stderr).toMatch(/^Patronus AI answered 403/);
  expect(code).toBe(1);
});

it('picks an operation, keeps every digit of a bare id, and escapes what a terminal would obey', async () => {
  const explanation = '\x1b[2J\x9b31m';
  const results = [createLinkedResult('c1', { id: '115235600959424861', explanation })];
  const { url } = await startGateway({ dataset: createJourneyFixture({ results }) });
  const document = 'query A { __typename } query B($id: ID!) { evaluationResult(id: $id) { explanation } }';

  const { stdout } = await query(document, [
    '--url',
    url,
    '--operation',
    'B',
    '--variables',
    '{"id": 115235600959424861}',
  ]);

  expect(JSON.parse(stdout).data).toEqual({ evaluationResult: { explanation } });
  expect(stdout).not.toMatch(/[^\n -~]/);
});

describe('a file', () => {
  const document = '{\r\n journey(id: "café") { id } }\r\n';

  it.each(['utf8', 'utf16le'] as const)('is read as %s with a byte order mark', async (encoding) => {
    const { url } = await startGateway();

    const { stdout } = await runCli([
      'query',
      saved(Buffer.from(`\ufeff${document}`, encoding)),
      '--url',
      url,
    ]);

    expect(JSON.parse(stdout).data.journey.id).toBe('café');
  });

  it('is rejected in a code page, whose accents would be misread', async () => {
    expect(await runCli(['query', saved(Buffer.from(document, 'latin1')), '--demo'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('is not UTF-8'),
    });
  });
});

it('takes the address and the token of a gateway as people paste them', async () => {
  const { url } = await startGateway({ settings: { AUTH_TOKENS: 'sesame' } });

  for (const address of [`${url}/`, ` ${url}/graphql/ `]) {
    expect(await query(JOURNEYS, ['--url', address], { EVALGRAPH_TOKEN: 'Bearer sesame\n' })).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('journey-1'),
    });
  }
});

it('reports in one line why there is no response, and never repeats a secret', async () => {
  const { url } = await startGateway({ settings: { AUTH_TOKENS: 'sesame' } });
  const signIn = await listen((_req, res) => res.end('<html>Sign in</html>'));
  const broken = await listen((req) => req.socket.destroy());
  const cutOff = await listen((req, res) => res.write('{"data":', () => req.socket.destroy()));
  const failures: [string[], object, RegExp][] = [
    [[], {}, /^Set CONFIDENT_API_KEY/],
    [['missing.graphql'], {}, /^Cannot read "missing.graphql" \(ENOENT\)/],
    [['--variables', '{a: 1}'], {}, /^--variables is not valid JSON/],
    [['--variables', '{"a": 1, "a": 2}'], {}, /^--variables is not valid JSON: Duplicate key 'a'/],
    [['--url', ''], {}, /^--url is empty/],
    [['--url', url.replace('//', '//me:planted@')], {}, /^--url must be/],
    [['--url', url], {}, /needs a token. Set EVALGRAPH_TOKEN/],
    [['--url', url], { EVALGRAPH_TOKEN: 'planted' }, /refused EVALGRAPH_TOKEN/],
    [['--url', signIn], {}, /answered HTTP 200, with no GraphQL response/],
    [['--url', broken], {}, /^Could not reach/],
    [['--url', cutOff], {}, /^Could not reach/],
  ];

  for (const [args, env, message] of failures) {
    const { code, stdout, stderr } = await query(JOURNEYS, args, env);
    expect({ code, stdout, stderr }).toEqual({ code: 1, stdout: '', stderr: expect.stringMatching(message) });
    expect(stderr).not.toMatch(/planted|\n./);
  }
});
