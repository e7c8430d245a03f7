import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { listen, getVendorSettings, startVendors } from '../gateway.ts';
import { runCli, serveCli } from '../process.ts';

const read = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');

it('prints its version and its commands, and rejects an unknown one', async () => {
  expect((await runCli(['--version'])).stdout.trim()).toBe(JSON.parse(read('package.json')).version);
  expect(await runCli(['--help'])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/serve[^]*demo[^]*check[^]*schema/),
  });
  expect(await runCli(['server'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Did you mean serve?'),
  });
});

it.each(['gate', 'query', 'export', 'mcp'])('gives an example in the help for %s', async (command) => {
  expect(await runCli([command, '--help'])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(new RegExp(`--url[^]*Examples?:\\n.*evalgraph ${command} .*--demo`)),
  });
});

it('prints the schema with no key', async () => {
  expect((await runCli(['schema'])).stdout).toContain('type Journey @key(fields: "id")');
  expect((await runCli(['schema', '--client'])).stdout).toBe(read('schema.graphql'));
});

it('serves on loopback, and says so in a JSON log line', async () => {
  const gateway = await serveCli('serve', getVendorSettings(await startVendors()));

  expect(JSON.parse(gateway.output.stdout.split('\n')[0]).url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  expect((await fetch(`${gateway.url}/healthz`)).status).toBe(200);
  expect(await gateway.data('{ journeys { id } }')).toEqual({ journeys: [{ id: 'journey-1' }] });
});

it('exits with one plain message when it has no key, a bad setting or no port', async () => {
  const taken = new URL(await listen(() => {})).port;
  const failures = [
    [{}, /^Set CONFIDENT_API_KEY, PATRONUS_API_KEY.*\n$/],
    [{ CALLER_KEYS: 'true', PORT: 'http' }, /^PORT must be.*\n$/],
    [{ CALLER_KEYS: 'true', PORT: taken }, /^Cannot listen.*EADDRINUSE.*PORT\.\n$/],
  ] as const;

  for (const [env, message] of failures) {
    expect(await runCli(['serve'], env)).toEqual({
      code: 1,
      stdout: '',
      stderr: expect.stringMatching(message),
    });
  }
});

it("runs the demo on simulated vendors, whatever a real project's settings say", async () => {
  const real = await startVendors();
  const demo = await serveCli('demo', {
    ...getVendorSettings(real),
    HTTP_PROXY: real.url,
    LINK_TAG: 'other',
    LINK_SCOPE: '{"app":"other"}',
  });

  const { journeys } = await demo.data(
    '{ journeys { id results { paths { testCases(first: 1) { nodes { evaluations { id } } } } } } }',
  );

  expect(demo.output.stdout).toMatch(/simulated[^]*\/graphql/);
  expect(journeys.map(({ id }) => id)).toEqual(['refund', 'delivery', 'account']);
  expect(journeys[0].results.paths[0].testCases.nodes[0].evaluations).toHaveLength(3);
  expect(real.calls).toEqual([]);
});
