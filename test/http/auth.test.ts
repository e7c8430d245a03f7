import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from 'jose';
import { describe, expect, it } from 'vitest';
import { listen, startGateway } from '../gateway.ts';
import { eventually, ONE_CALL } from '../transport/probes.ts';

const QUERY = ONE_CALL.confident;
const toAuthHeader = (token: string) => ({ authorization: `Bearer ${token}` });

describe('bearer tokens', () => {
  const start = () => startGateway({ settings: { AUTH_TOKENS: 'first-token, second-token' } });

  it.each(['Bearer first-token', 'bearer  second-token'])('accepts "%s"', async (authorization) => {
    await (await start()).data(QUERY, {}, { authorization });
  });

  it.each(['', 'Bearer', 'Bearer first', 'Bearer first-token2', 'Basic first-token', 'first-token'])(
    'answers "%s" with 401, and calls no vendor',
    async (authorization) => {
      const { post, simulator } = await start();

      const response = await post({ query: QUERY }, { headers: { authorization } });

      expect(response.status).toBe(401);
      expect(response.headers.get('www-authenticate')).toBe('Bearer');
      expect((await response.json()).errors).toMatchObject([{ extensions: { code: 'UNAUTHENTICATED' } }]);
      expect(simulator.calls).toEqual([]);
    },
  );

  it('guards the graph and the metrics, but neither the health routes nor GraphiQL', async () => {
    const { url, simulator } = await start();
    const getStatus = async (path: string, headers = {}) => {
      const response = await fetch(url + path, { headers });
      await response.arrayBuffer();
      return response.status;
    };
    const byGet = `/graphql?query=${encodeURIComponent(QUERY)}`;

    expect(await getStatus(byGet)).toBe(401);
    expect(await getStatus(byGet, { accept: 'text/event-stream' })).toBe(401);
    expect(await getStatus('/graphql?query={__schema{types{name}}}')).toBe(401);
    expect(await getStatus('/metrics')).toBe(401);
    expect(await getStatus('/metrics', toAuthHeader('first-token'))).toBe(200);
    expect(await getStatus('/healthz')).toBe(200);
    expect(await getStatus('/readyz')).toBe(200);
    expect(await getStatus(byGet, { accept: 'text/html', 'accept-encoding': 'identity' })).toBe(200);
    expect(simulator.calls).toEqual([]);
  });
});

describe('JWTs', async () => {
  const [ours, theirs] = [await generateKeyPair('ES256'), await generateKeyPair('ES256')];
  const publicKey = { ...(await exportJWK(ours.publicKey)), kid: 'current' };
  const now = () => Math.floor(Date.now() / 1000);
  const claims = (changes = {}) => ({ iss: 'our-issuer', aud: 'evalgraph', exp: now() + 600, ...changes });
  const sign = (changes = {}, key: CryptoKey | Uint8Array = ours.privateKey, header = {}) =>
    new SignJWT(claims(changes)).setProtectedHeader({ alg: 'ES256', kid: 'current', ...header }).sign(key);

  async function start(settings = {}, keys: object[] = [publicKey]) {
    const issuer = { reads: 0, status: 200 };
    const AUTH_JWKS_URL = await listen((_req, res) => {
      issuer.reads++;
      res.writeHead(issuer.status).end(JSON.stringify({ keys }));
    });
    const jwt = { AUTH_JWKS_URL, AUTH_ISSUER: 'our-issuer', AUTH_AUDIENCE: 'evalgraph' };
    return { ...(await startGateway({ settings: { ...jwt, ...settings } })), issuer };
  }

  it('accepts good tokens of either kind, and reads the keys once', async () => {
    const { data, issuer } = await start({ AUTH_TOKENS: 'fixed-token' });

    await data(QUERY, {}, toAuthHeader(await sign()));
    await data(QUERY, {}, toAuthHeader(await sign({ aud: ['another', 'evalgraph'] })));
    await data(QUERY, {}, toAuthHeader('fixed-token'));

    expect(issuer.reads).toBe(1);
  });

  it.each([
    ['has expired', () => sign({ exp: now() - 1 })],
    ['never expires', () => sign({ exp: undefined })],
    ['is not valid yet', () => sign({ nbf: now() + 300 })],
    ['has another issuer', () => sign({ iss: 'their-issuer' })],
    ['has another audience', () => sign({ aud: 'another' })],
    ['is unsigned', () => new UnsecuredJWT(claims()).encode()],
    ['is signed with another key', () => sign({}, theirs.privateKey)],
    ['names an unknown key', () => sign({}, theirs.privateKey, { kid: 'unknown' })],
    ['uses the public key as a secret', () => sign({}, Buffer.from(publicKey.x), { alg: 'HS256' })],
    ['is no JWT', () => 'a.b.c'],
  ])('responds to one that %s with 401, and calls no vendor', async (_name, makeToken) => {
    const { query, simulator } = await start();

    const answer = await query(QUERY, {}, toAuthHeader(await makeToken()));

    expect(answer).toMatchObject({ status: 401, codes: ['UNAUTHENTICATED'] });
    expect(simulator.calls).toEqual([]);
  });

  it('accepts a new token from an issuer whose clock is ahead', async () => {
    await (await start()).data(QUERY, {}, toAuthHeader(await sign({ nbf: now() + 2, iat: now() + 2 })));
  });

  it('tries each key of the set for a token that names none', async () => {
    const older = await generateKeyPair('ES256');
    const { query } = await start({}, [{ ...(await exportJWK(older.publicKey)), kid: 'older' }, publicKey]);
    const sendQuery = async (key: CryptoKey, changes = {}) =>
      query(QUERY, {}, toAuthHeader(await sign(changes, key, { kid: undefined })));

    expect((await sendQuery(ours.privateKey)).status).toBe(200);
    expect((await sendQuery(older.privateKey)).status).toBe(200);
    expect((await sendQuery(theirs.privateKey)).status).toBe(401);
    expect((await sendQuery(ours.privateKey, { exp: now() - 1 })).errors[0].message).toContain('expired');
    expect((await sendQuery(ours.privateKey, { aud: 'another' })).errors[0].message).toContain('"aud"');
  });

  it('stops trusting a token that it has seen once that expires', async () => {
    const { query, data } = await start();
    const exp = now() + 3;
    const headers = toAuthHeader(await sign({ exp }));
    await data(QUERY, {}, headers);

    await eventually(() => expect(now()).toBeGreaterThanOrEqual(exp));

    expect((await query(QUERY, {}, headers)).status).toBe(401);
  });

  it('does not report an invalid token while the keys cannot be read', async () => {
    const { query, data, issuer, simulator } = await start();
    const headers = toAuthHeader(await sign());
    issuer.status = 500;

    expect(await query(QUERY, {}, headers)).toMatchObject({ status: 503, codes: ['AUTH_UNAVAILABLE'] });
    expect(simulator.calls).toEqual([]);
    issuer.status = 200;
    await data(QUERY, {}, headers);
  });
});
