import { isIP } from 'node:net';
import { z } from 'zod';
import { rethrowUnless } from './errors.ts';
import { LIMITS, type Limit } from './limits.ts';
import { unquote } from './unquote.ts';

/** Settings by their variable names, as in `process.env`. */
export type Settings = Readonly<Record<string, string | undefined>>;

export class SettingsError extends Error {
  override name = 'SettingsError';
}

const MAX_TIMER_MS = 2 ** 31 - 1;

function defineDecimal(min: number, max = Number.MAX_SAFE_INTEGER) {
  const error = `must be a number ${max === Number.MAX_SAFE_INTEGER ? `of at least ${min}` : `from ${min} to ${max}`}`;
  return z
    .string()
    .regex(/^\d*\.?\d+$/, `${error}, in plain digits`)
    .transform(Number)
    .pipe(z.number(error).min(min, error).max(max, error));
}

const defineInteger = (min: number, max?: number) =>
  z.string().regex(/^\d+$/, 'must be a whole number, in plain digits').pipe(defineDecimal(min, max));

const defineEnum = <const Value extends string>(...values: [Value, ...Value[]]) =>
  z
    .string()
    .toLowerCase()
    .pipe(z.enum(values, `must be one of ${values.join(', ')}`));

const defineList = (item: z.ZodType<string, string>) =>
  z
    .string()
    .transform((text) => text.split(',').flatMap((part) => unquote(part) || []))
    .pipe(z.array(item).min(1, 'must list at least one value'));

const flag = z.stringbool('must be true or false').default(false);

export const secret = z.string().regex(/^[\x21-\x7e]+$/, 'must be printable ASCII with no spaces');

const freeText = z
  .string()
  .regex(/^(?!["'`“‘]).*(?<!["'`”’])$/s, 'must have matching straight quotes, or none');

const httpUrl = z.url({ protocol: /^https?$/, error: 'must be a URL that starts with http:// or https://' });

const bareUrl = httpUrl
  .transform((text) => new URL(text))
  .refine((url) => !url.search && !url.hash && !url.username && !url.password, {
    error: 'must have no query, fragment, user or password',
  });

const baseUrl = bareUrl.transform((url) => url.origin + url.pathname.replace(/\/+$/, ''));

const origin = bareUrl
  .refine((url) => url.pathname === '/' && !url.host.includes('*'), {
    error: 'must list exact origins such as https://app.example.com, with no path or wildcard',
  })
  .transform((url) => url.origin);

const proxyUrl = z
  .string()
  .transform((text) => (text.includes('://') ? text : `http://${text}`))
  .pipe(z.url({ protocol: /^(https?|socks5?)$/, error: 'must be the URL of a proxy' }));

const host = z
  .string()
  .toLowerCase()
  .transform((text) => text.replace(/^\[(.*)\]$/, '$1'))
  .refine((text) => isIP(text) > 0 || /^[\w.-]+$/.test(text), 'must be a host name or address, with no port');

const SCOPE_EXAMPLE = 'must be JSON with any of app, projectId and tags, such as {"app":"simulations"}';

const linkScope = z
  .string()
  .transform((text, context): unknown => {
    try {
      return JSON.parse(text);
    } catch (error) {
      rethrowUnless(error, SyntaxError);
      context.addIssue(SCOPE_EXAMPLE);
      return z.NEVER;
    }
  })
  .pipe(
    z.strictObject(
      {
        app: z.string(SCOPE_EXAMPLE).trim().min(1, SCOPE_EXAMPLE).optional(),
        projectId: z
          .string(SCOPE_EXAMPLE)
          .trim()
          .toLowerCase()
          .pipe(z.guid("must give projectId as the project's UUID, not its name"))
          .optional(),
        tags: z.record(z.string(), z.string('must give each tag a string'), SCOPE_EXAMPLE).optional(),
      },
      SCOPE_EXAMPLE,
    ),
  );

const limits = Object.fromEntries(
  Object.entries(LIMITS).map(([name, limit]) => [
    name,
    (name.endsWith('_MB') ? defineDecimal(0.001, 500) : defineInteger(1)).default(limit.default),
  ]),
) as Record<Limit, z.ZodDefault<ReturnType<typeof defineDecimal>>>;

const settings = z.object({
  HOST: host.default('127.0.0.1'),
  PORT: defineInteger(0, 65_535).default(4000),
  CONFIDENT_API_KEY: secret.optional(),
  CONFIDENT_BASE_URL: baseUrl.optional(),
  CONFIDENT_REGION: defineEnum('us', 'eu', 'au').optional(),
  PATRONUS_API_KEY: secret.optional(),
  PATRONUS_API_BASE_URL: baseUrl.optional(),
  LINK_TAG: freeText.default('confident_test_case_id'),
  LINK_SCOPE: linkScope.default({}),
  POLICY_FILE: freeText.optional(),
  CACHE_TTL_SECONDS: defineDecimal(0, 86_400).default(5),
  CACHE_SETTLED_SECONDS: defineDecimal(0, 86_400).default(900),
  CACHE_MAX_MB: defineDecimal(0, 1_000_000).default(128),
  DATA_DIR: freeText.optional(),
  STORE_MAX_MB: defineDecimal(0.25, 10_000_000).optional(),
  MEMORY_BUDGET_MB: defineDecimal(1, 1_000_000).optional(),
  MEMORY_WAIT_SECONDS: defineDecimal(0, 86_400).default(30),
  REDIS_URL: z
    .url({ protocol: /^rediss?$/, error: 'must be a URL that starts with redis:// or rediss://' })
    .refine((text) => /^\/?\d*$/.test(URL.parse(text)?.pathname ?? ''), 'must name its database by number')
    .optional(),
  VENDOR_TIMEOUT_MS: defineInteger(1, MAX_TIMER_MS).default(15_000),
  VENDOR_CONCURRENCY: defineInteger(1, 10_000).default(32),
  POLL_INTERVAL_SECONDS: defineDecimal(0.01, 86_400).default(2),
  MONITOR_INTERVAL_SECONDS: defineDecimal(0.01, 86_400).optional(),
  SEND_TIMEOUT_SECONDS: defineDecimal(0.01, 86_400).default(10),
  SHUTDOWN_TIMEOUT_SECONDS: defineDecimal(0, 86_400).default(25),
  HTTP_PROXY: proxyUrl.optional(),
  HTTPS_PROXY: proxyUrl.optional(),
  NO_PROXY: freeText.optional(),
  AUTH_TOKENS: defineList(secret).default([]),
  AUTH_JWKS_URL: httpUrl.optional(),
  AUTH_ISSUER: freeText.optional(),
  AUTH_AUDIENCE: freeText.optional(),
  AUTH_DISABLED: flag,
  CALLER_KEYS: flag,
  CORS_ORIGINS: defineList(origin).default([]),
  TYPE_PREFIX: z
    .string()
    .regex(/^[A-Za-z]\w*$/, 'must be a letter followed by letters, digits or underscores')
    .default(''),
  LOG_LEVEL: defineEnum('trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent').default('info'),
  OTEL_EXPORTER_OTLP_ENDPOINT: z.string().optional(),
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: z.string().optional(),
  OTEL_TRACES_EXPORTER: z.string().optional(),
  ...limits,
});

export type Config = z.output<typeof settings>;

export const SETTING_NAMES = Object.keys(settings.shape);

/** The alternative variable names that tools and the vendors' SDKs use for a setting. */
const ALIASES: Settings = {
  CONFIDENT_API_KEY: 'CONFIDENT_PROJ_API_KEY',
  PATRONUS_API_BASE_URL: 'PATRONUS_API_URL',
  HTTP_PROXY: 'http_proxy',
  HTTPS_PROXY: 'https_proxy',
  NO_PROXY: 'no_proxy',
};

const JWT_SETTINGS = ['AUTH_JWKS_URL', 'AUTH_ISSUER', 'AUTH_AUDIENCE'] as const;

/** Returns a setting's value, and the variable name under which it was set. */
export function readSetting(input: Settings, setting: string): { name: string; value?: string } {
  for (const name of [setting, ALIASES[setting] ?? setting]) {
    const text = input[name]?.trim() ?? '';
    // Outside quotes and JSON, this is a comment that `docker --env-file` has left in the value.
    if (/^[^"'`{].*\s#|^#\s/s.test(text)) {
      throw new SettingsError(`${name} holds a # comment. Move it to a line of its own.`);
    }
    if (unquote(text)) return { name, value: unquote(text) };
  }
  return { name: setting };
}

/** Messages name the variable and never repeat its value, which may be a secret. */
export function parseConfig(input: Settings): Config {
  const variables = new Map(SETTING_NAMES.map((setting) => [setting, readSetting(input, setting)]));
  const values = [...variables].map(([setting, { value }]) => [setting, value]);
  const { data: config, error } = settings.safeParse(Object.fromEntries(values));
  if (error) {
    const problems = error.issues.map(
      ({ path, message }) => `${variables.get(String(path[0]))?.name ?? ''} ${message}.`,
    );
    throw new SettingsError([...new Set(problems)].join('\n'));
  }
  const missing = JWT_SETTINGS.filter((name) => !config[name]);
  if (missing.length > 0 && missing.length < JWT_SETTINGS.length) {
    throw new SettingsError(
      `${missing.join(' and ')} must be set too: JWTs need ${JWT_SETTINGS.join(', ')}.`,
    );
  }
  if (config.AUTH_DISABLED && hasAuth(config)) {
    throw new SettingsError('AUTH_DISABLED contradicts AUTH_TOKENS or AUTH_JWKS_URL. Unset one of them.');
  }
  return config;
}

const SERVING_SETTING = /^(HOST|PORT|AUTH_\w+|CORS_ORIGINS|CALLER_KEYS|MONITOR_INTERVAL_SECONDS)$/;

/** The settings of a command that serves nothing, to which a bad PORT or missing auth does not matter. */
export function parseLocalConfig(input: Settings): Config {
  const config = parseConfig(
    Object.fromEntries(Object.entries(input).filter(([name]) => !SERVING_SETTING.test(name))),
  );
  if (!hasVendorKey(config)) throw new SettingsError('Set CONFIDENT_API_KEY, PATRONUS_API_KEY or both.');
  return config;
}

export const hasAuth = (config: Config) =>
  config.AUTH_TOKENS.length > 0 || config.AUTH_JWKS_URL !== undefined;

const hasVendorKey = (config: Config) => Boolean(config.CONFIDENT_API_KEY ?? config.PATRONUS_API_KEY);

export const isLoopback = (host: string) => /^(localhost|::1|(::ffff:)?127(\.\d{1,3}){3})$/i.test(host);

/** Rejects settings under which a gateway would be useless, or open to the network. */
export function assertServable(config: Config): void {
  if (!hasVendorKey(config) && !config.CALLER_KEYS) {
    throw new SettingsError(
      'Set CONFIDENT_API_KEY, PATRONUS_API_KEY or both, or CALLER_KEYS=true. To try evalgraph with no key, run "evalgraph demo".',
    );
  }
  if (config.MONITOR_INTERVAL_SECONDS !== undefined && !hasVendorKey(config)) {
    throw new SettingsError(
      "MONITOR_INTERVAL_SECONDS needs CONFIDENT_API_KEY or PATRONUS_API_KEY. It cannot use callers' keys.",
    );
  }
  if (hasVendorKey(config) && !isLoopback(config.HOST) && !hasAuth(config) && !config.AUTH_DISABLED) {
    throw new SettingsError(
      'HOST is not loopback, so anyone who can reach it could read all that your vendor keys can. Set AUTH_TOKENS or AUTH_JWKS_URL, or AUTH_DISABLED=true if something else guards it.',
    );
  }
}
