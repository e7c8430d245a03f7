import { request } from 'undici';
import { describe, expect, it, vi } from 'vitest';
import { startGateway } from '../gateway.ts';

const query = '{ journey(id: "journey-1") { name } }';

describe('without auth', () => {
  async function getStatus(url: string, host: string) {
    const { statusCode, body } = await request(url, { headers: { host } });
    await body.dump();
    return statusCode;
  }

  it.each(['localhost', 'LOCALHOST:4000', 'localhost.', '127.0.0.1:80', '[::1]:4000'])(
    'serves the Host %s',
    async (host) => {
      const { url } = await startGateway();
      expect(await getStatus(`${url}/graphql?query=${query}`, host)).toBe(200);
    },
  );

  it.each(['rebound.example', 'localhost.example', '127.0.0.1.example:4000', 'localhost:4000@example'])(
    'rejects the Host %s',
    async (host) => {
      const { url, simulator } = await startGateway();

      for (const path of [`/graphql?query=${query}`, '/metrics', '/'])
        expect(await getStatus(url + path, host)).toBe(403);
      expect(simulator.calls).toEqual([]);
    },
  );
});

it('rejects what another site can send without a preflight, before any vendor call', async () => {
  const { url, simulator } = await startGateway();
  const multipart = new FormData();
  multipart.set('operations', JSON.stringify({ query }));
  const bodies = [
    new URLSearchParams({ query }),
    multipart,
    JSON.stringify({ query }),
    new Blob([JSON.stringify({ query })]),
  ];

  for (const body of bodies)
    expect((await fetch(`${url}/graphql`, { method: 'POST', body })).status).toBe(415);
  const image = await request(`${url}/graphql?query=${query}`, {
    headers: { 'sec-fetch-site': 'cross-site' },
  });

  expect(image.statusCode).toBe(403);
  expect(simulator.calls).toEqual([]);
});

it('sends no CORS headers, and forbids storing a response', async () => {
  const { url } = await startGateway();

  for (const method of ['GET', 'OPTIONS']) {
    const { headers } = await fetch(`${url}/graphql?query=${query}`, {
      method,
      headers: { origin: 'https://example.com' },
    });
    expect([...headers.keys()].filter((name) => name.startsWith('access-control'))).toEqual([]);
    expect(headers.get('cache-control')).toBe('no-store');
  }
});

it('takes a body with a BOM, a type in any case and a trailing slash', async () => {
  const { url } = await startGateway();

  const response = await fetch(`${url}/graphql/`, {
    method: 'POST',
    headers: { 'content-type': 'Application/JSON; charset=UTF-8' },
    body: `\ufeff${JSON.stringify({ query })}\r\n`,
  });

  expect(await response.json()).toEqual({ data: { journey: { name: 'Journey 1' } } });
});

it.each(['development', 'production'])('masks an unexpected error under NODE_ENV=%s', async (environment) => {
  vi.stubEnv('NODE_ENV', environment);
  const gateway = await startGateway();
  // No input is known to reach a bug, so one is injected in the clock that `fetchedAt` is written with.
  const clock = vi.spyOn(Date.prototype, 'toISOString').mockImplementationOnce(() => {
    throw new Error('SECRET');
  });

  const { errors } = await gateway
    .query('{ journey(id: "journey-1") { results { fetchedAt } } }')
    .finally(() => {
      clock.mockRestore();
      vi.unstubAllEnvs();
    });

  expect(errors).toEqual([
    {
      message: 'Unexpected error.',
      locations: [{ line: 1, column: 40 }],
      path: ['journey', 'results', 'fetchedAt'],
      extensions: { code: 'INTERNAL_SERVER_ERROR', requestId: expect.any(String) },
    },
  ]);
  expect(gateway.logs.find((line) => line.includes('unexpected error'))).toContain(
    errors[0].extensions.requestId,
  );
  expect(gateway.logs.join()).not.toContain('SECRET');
});

it('serves GraphiQL compressed, with its examples and nothing from elsewhere', async () => {
  const { url } = await startGateway();

  const response = await fetch(`${url}/graphql`, {
    headers: { accept: 'text/html', 'accept-encoding': 'gzip' },
  });
  const html = await response.text();

  expect(response.headers.get('content-encoding')).toBe('gzip');
  expect(response.headers.get('content-security-policy')).toMatch(/^default-src 'self'[^/]*$/);
  expect(html.includes('query Regression')).toBe(true);
  expect(html.match(/^\s*<(script|link)[^>]*(src|href)="https?:/gm)).toBeNull();
});
