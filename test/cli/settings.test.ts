import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { createGateway } from '../../src/app.ts';
import { loadEnvFile } from '../../src/cli/env-file.ts';
import { parseConfig } from '../../src/config.ts';
import { getVendorSettings, startGateway, startVendors } from '../gateway.ts';
import { runCli, createTempDirectory, serveCli } from '../process.ts';

it.each([
  ['PORT', '80a'],
  ['PORT', '65536'],
  ['HOST', 'localhost:4000'],
  ['CONFIDENT_API_KEY', 'SECRET key'],
  ['PATRONUS_API_KEY', '“SECRET”'],
  ['CONFIDENT_REGION', 'mars'],
  ['CONFIDENT_BASE_URL', 'api.example.com'],
  ['PATRONUS_API_BASE_URL', 'https://user:SECRET@example.com'],
  ['LINK_SCOPE', '{app:simulations}'],
  ['LINK_SCOPE', '{"project_id":"a"}'],
  ['LINK_SCOPE', '{"projectId":"Global"}'],
  ['LINK_SCOPE', '{"tags":{"run":1}}'],
  ['CACHE_TTL_SECONDS', '0,5'],
  ['VENDOR_CONCURRENCY', '0'],
  ['REDIS_URL', 'localhost:6379'],
  ['AUTH_TOKENS', ' , '],
  ['AUTH_DISABLED', 'maybe'],
  ['AUTH_ISSUER', 'https://issuer.example.com'],
  ['CORS_ORIGINS', '*'],
  ['TYPE_PREFIX', '__x'],
  ['MAX_DEPTH', '1.5'],
  ['CONFIDENT_PROJ_API_KEY', 'SECRET key'],
  ['LINK_TAG', '"case_id'],
  ['LINK_TAG', '“case_id”'],
  ['LINK_TAG', 'case_id # a note'],
  ['LINK_TAG', '# a note'],
])('names %s when it is %j, and repeats no secret', (name, value) => {
  expect(() => parseConfig({ [name]: value })).toThrow(new RegExp(`^(?!.*SECRET).*${name}`));
});

it('reads values as people type them, and an empty one as unset', () => {
  expect(
    parseConfig({
      PORT: '',
      HOST: ' LocalHost ',
      PATRONUS_API_KEY: 'key\r\n',
      PATRONUS_API_URL: 'HTTPS://Example.com/patronus/',
      CALLER_KEYS: 'TRUE',
      LOG_LEVEL: 'Warn',
      AUTH_TOKENS: 'a, b,',
      CORS_ORIGINS: 'https://App.example.com/ , http://localhost:3000',
    }),
  ).toMatchObject({
    PORT: 4000,
    HOST: 'localhost',
    PATRONUS_API_KEY: 'key',
    PATRONUS_API_BASE_URL: 'https://example.com/patronus',
    CALLER_KEYS: true,
    LOG_LEVEL: 'warn',
    AUTH_TOKENS: ['a', 'b'],
    CORS_ORIGINS: ['https://app.example.com', 'http://localhost:3000'],
  });
});

it("reads the name that Confident's own client gives the key, after ours", () => {
  const parseKey = (settings) => parseConfig(settings).CONFIDENT_API_KEY;

  expect(parseKey({ CONFIDENT_API_KEY: '', CONFIDENT_PROJ_API_KEY: 'project' })).toBe('project');
  expect(parseKey({ CONFIDENT_API_KEY: 'ours', CONFIDENT_PROJ_API_KEY: 'project' })).toBe('ours');
});

describe('quotes, as docker --env-file passes them on', () => {
  const PLAIN = {
    PORT: '8080',
    HOST: '',
    CONFIDENT_API_KEY: 'key',
    PATRONUS_API_URL: 'https://example.com/patronus',
    LINK_TAG: 'case_id',
    LINK_SCOPE: '{"app":"no #1"}',
    AUTH_TOKENS: 'a,b',
    AUTH_JWKS_URL: 'https://example.com/keys',
    AUTH_ISSUER: 'issuer',
    AUTH_AUDIENCE: 'evalgraph',
    NO_PROXY: 'localhost',
    CALLER_KEYS: 'true',
    MAX_BODY_MB: '0.5',
  };

  it.each(['"$&"', "'$&'", ' "$&"  # a note\r'])('are dropped from every setting: %j', (form) => {
    const quoted = Object.entries(PLAIN).map(([name, value]) => [name, value.replace(/^.*$/, form)]);

    expect(parseConfig(Object.fromEntries(quoted))).toEqual(parseConfig(PLAIN));
  });

  it('are dropped from each item of a list', () => {
    expect(parseConfig({ AUTH_TOKENS: '"a", "b"' }).AUTH_TOKENS).toEqual(['a', 'b']);
  });

  it('are dropped from the variables that OpenTelemetry reads for itself', () => {
    const env = { OTEL_SERVICE_NAME: '"evals"', OTHER: '"kept"' };

    loadEnvFile(join(createTempDirectory(), '.env'), env);

    expect(env).toEqual({ OTEL_SERVICE_NAME: 'evals', OTHER: '"kept"' });
  });

  it('do not stop the join', async () => {
    const { data } = await startGateway({ settings: { LINK_TAG: '"confident_test_case_id"' } });

    const { journey } = await data(
      '{ journey(id: "journey-1") { results { evaluationSummary { linked } } } }',
    );

    expect(journey.results.evaluationSummary.linked).toBe(20);
  });
});

describe('off loopback', () => {
  const open = { HOST: '0.0.0.0', PATRONUS_API_KEY: 'key' };

  it('does not start with a vendor key and no auth', async () => {
    await expect(createGateway(open)).rejects.toThrow(/AUTH_TOKENS.*AUTH_DISABLED/);
  });

  it.each([
    { AUTH_TOKENS: 'token' },
    { AUTH_DISABLED: 'true' },
    { PATRONUS_API_KEY: '', CALLER_KEYS: 'true' },
  ])('starts with %j', async (settings) => {
    const gateway = await createGateway({ ...open, ...settings });
    await expect(gateway.close()).resolves.toBeUndefined();
  });
});

describe('.env', () => {
  const SAVED_AS = {
    'plain UTF-8': (text: string) => text,
    'CRLF with a BOM': (text: string) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
    "PowerShell's UTF-16": (text: string) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
    'a shell script': (text: string) => text.replace(/^(\w+)=(.*)$/gm, "export $1 = '$2'  # a note"),
  };

  it.each(Object.entries(SAVED_AS))(
    'works saved as %s, and fills in only what is unset',
    async (_form, save) => {
      const settings = {
        AUTH_TOKENS: 'token',
        ...getVendorSettings(await startVendors()),
        LINK_SCOPE: '{"app":"other"}',
        PORT: '1',
      };
      const directory = createTempDirectory();
      writeFileSync(
        join(directory, '.env'),
        save(
          Object.entries(settings)
            .map((pair) => `${pair.join('=')}\n`)
            .join(''),
        ),
      );
      const gateway = await serveCli('serve', { AUTH_TOKENS: '' }, directory);
      const query = '{ testCase(id: "journey-1-case-00001") { evaluations { id } } }';

      expect((await gateway.query(query)).status).toBe(401);
      expect(await gateway.data(query, {}, { authorization: 'Bearer token' })).toEqual({
        testCase: { evaluations: [] },
      });
    },
  );

  it('is ignored when it is a directory', async () => {
    const directory = createTempDirectory();
    mkdirSync(join(directory, '.env'));
    expect((await runCli(['schema'], {}, directory)).code).toBe(0);
  });
});
