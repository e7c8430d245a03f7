import {
  brotliCompressSync,
  brotliDecompressSync,
  deflateSync,
  gunzipSync,
  gzipSync,
  zstdCompressSync,
} from 'node:zlib';
import { request } from 'undici';
import { describe, expect, it } from 'vitest';
import { startGateway } from '../gateway.ts';

const LARGE = '{ evaluationResults { nodes { id criteria explanation createdAt } } }';
const DECODERS = { gzip: gunzipSync, br: brotliDecompressSync };

/** Unlike `fetch`, this returns the bytes as they were sent. */
async function get({ url }, query: string, acceptEncoding?: string) {
  const { headers, body } = await request(`${url}/graphql`, {
    query: { query },
    headers: { 'accept-encoding': acceptEncoding },
  });
  return { headers, bytes: Buffer.from(await body.arrayBuffer()) };
}

it.each([
  ['gzip', 'gzip'],
  ['br', 'br'],
  ['gzip, deflate, br, zstd', 'gzip'],
  ['gzip;q=0.5, br', 'br'],
  ['br;q=0, *', 'gzip'],
])('responds to Accept-Encoding: %s with %s', async (accepted, encoding) => {
  const gateway = await startGateway();

  const plain = await get(gateway, LARGE);
  const { headers, bytes } = await get(gateway, LARGE, accepted);

  expect(headers).toMatchObject({ 'content-encoding': encoding, 'content-length': String(bytes.length) });
  expect(DECODERS[encoding](bytes)).toEqual(plain.bytes);
  expect(bytes.length).toBeLessThan(plain.bytes.length / 3);
});

it.each([undefined, 'identity', 'zstd', 'gzip;q=0'])(
  'sends plain JSON for Accept-Encoding: %s',
  async (accepted) => {
    const { headers, bytes } = await get(await startGateway(), LARGE, accepted);

    expect(headers['content-encoding']).toBeUndefined();
    expect(JSON.parse(bytes.toString()).data.evaluationResults.nodes).toHaveLength(60);
  },
);

it('does not compress a small response', async () => {
  const { bytes } = await get(await startGateway(), '{ __typename }', 'gzip, br');

  expect(bytes.toString()).toBe('{"data":{"__typename":"Query"}}');
});

describe('a compressed request', () => {
  const encodeBody = (bytes: number) => JSON.stringify({ query: '{ __typename }' }).padEnd(bytes);

  async function send(encoding: string, body: Buffer) {
    const { post } = await startGateway();
    const response = await post(null, { body, headers: { 'content-encoding': encoding } });
    const { data, errors } = await response.json();
    return [response.status, data?.__typename ?? errors[0].message];
  }

  it.each([
    ['gzip', gzipSync],
    ['GZIP', gzipSync],
    ['deflate', deflateSync],
    ['br', brotliCompressSync],
    ['zstd', zstdCompressSync],
    ['identity', Buffer.from],
  ])(
    'is read as %s, up to the limit on its decoded size',
    async (encoding, compress: (text: string) => Buffer) => {
      expect(await send(encoding, compress(encodeBody(2 ** 20)))).toEqual([200, 'Query']);
      expect(await send(encoding, compress(encodeBody(2 ** 20 + 1)))).toEqual([
        413,
        expect.stringContaining('MAX_BODY_MB'),
      ]);
    },
  );

  it.each([
    ['gzip', gzipSync(encodeBody(100)).subarray(0, 20), 400, 'not valid gzip'],
    ['br', Buffer.from(encodeBody(100)), 400, 'not valid br'],
    ['zstd', Buffer.from(encodeBody(100)), 400, 'not valid zstd'],
    ['compress', Buffer.from(encodeBody(100)), 415, '"compress" is not supported'],
  ])('is rejected with the reason when %s cannot be read', async (encoding, body, status, reason) => {
    expect(await send(encoding, body)).toEqual([status, expect.stringContaining(reason)]);
  });
});
