import { expect, it } from 'vitest';
import { startGateway } from '../gateway.ts';

const QUERY = { query: '{ __typename }' };
const PREFLIGHT = {
  'access-control-request-method': 'POST',
  'access-control-request-headers': 'authorization,content-type',
};

const start = () =>
  startGateway({
    settings: { CORS_ORIGINS: 'https://one.example, https://Two.example:443/', AUTH_TOKENS: 'token' },
  });

const getCorsHeaders = ({ headers }: Response) =>
  Object.fromEntries([...headers].filter(([name]) => name.startsWith('access-control-')));

it.each(['https://one.example', 'https://two.example'])('allows %s, without cookies', async (origin) => {
  const { url, post } = await start();

  const preflight = await fetch(`${url}/graphql`, { method: 'OPTIONS', headers: { origin, ...PREFLIGHT } });
  const answer = await post(QUERY, { headers: { origin, authorization: 'Bearer token' } });

  expect(preflight.status).toBe(204);
  expect(getCorsHeaders(preflight)).toMatchObject({
    'access-control-allow-origin': origin,
    'access-control-allow-methods': 'GET, POST',
    'access-control-allow-headers': 'authorization,content-type',
  });
  expect(getCorsHeaders(answer)).toEqual({
    'access-control-allow-origin': origin,
    'access-control-expose-headers': 'x-request-id, retry-after',
  });
});

it('lets a listed page read why it was rejected', async () => {
  const refusal = await (await start()).post(QUERY, { headers: { origin: 'https://one.example' } });

  expect(refusal.status).toBe(401);
  expect(refusal.headers.get('access-control-allow-origin')).toBe('https://one.example');
});

it.each(['null', 'https://three.example', 'http://one.example', 'https://one.example.three.example'])(
  'gives the origin %s no CORS headers',
  async (origin) => {
    const { url, post } = await start();

    const preflight = await fetch(`${url}/graphql`, { method: 'OPTIONS', headers: { origin, ...PREFLIGHT } });
    const answer = await post(QUERY, { headers: { origin, authorization: 'Bearer token' } });

    expect([getCorsHeaders(preflight), getCorsHeaders(answer)]).toEqual([{}, {}]);
  },
);

it('allows no origin by default', async () => {
  const { url } = await startGateway();
  const headers = { origin: 'https://one.example', ...PREFLIGHT };

  expect(getCorsHeaders(await fetch(`${url}/graphql`, { method: 'OPTIONS', headers }))).toEqual({});
});
