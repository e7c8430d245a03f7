import { hash } from 'node:crypto';
import { ApolloClient, gql, HttpLink, InMemoryCache } from '@apollo/client';
import { PersistedQueryLink } from '@apollo/client/link/persisted-queries';
import { Client, fetchExchange } from '@urql/core';
import { persistedExchange } from '@urql/exchange-persisted';
import { expect, it } from 'vitest';
import { startGateway } from '../gateway.ts';

const QUERY = 'query Name($id: ID!) { journey(id: $id) { name } }';
const VARIABLES = { id: 'journey-1' };

const sha256 = (text: string) => hash('sha256', text);
const byHash = (query: string) => ({
  extensions: { persistedQuery: { version: 1, sha256Hash: sha256(query) } },
});
const withText = (query: string) => ({ query, ...byHash(query) });

async function getErrorCode(gateway, body: object, headers = {}) {
  const { errors } = await (await gateway.post({ variables: VARIABLES, ...body }, { headers })).json();
  return errors?.[0].extensions.code;
}

const CLIENTS = {
  'Apollo Client'(uri, fetch, useGETForHashedQueries) {
    const link = new PersistedQueryLink({ sha256, useGETForHashedQueries }).concat(
      new HttpLink({ uri, fetch }),
    );
    const client = new ApolloClient({ link, cache: new InMemoryCache() });
    return () => client.query({ query: gql(QUERY), variables: VARIABLES, fetchPolicy: 'no-cache' });
  },
  urql(url, fetch, preferGet) {
    const exchanges = [persistedExchange({ preferGetForPersistedQueries: preferGet }), fetchExchange];
    const client = new Client({ url, fetch, exchanges, preferGetMethod: preferGet });
    return () => client.query(QUERY, VARIABLES).toPromise();
  },
};

it.each([
  ['Apollo Client', 'GET'],
  ['Apollo Client', 'POST'],
  ['urql', 'GET'],
  ['urql', 'POST'],
])('lets %s send the text once, and from then on only its hash by %s', async (client, method) => {
  const gateway = await startGateway();
  const sent = [];
  function record(url, init) {
    const text = init.body ? JSON.parse(init.body).query : new URL(url).searchParams.get('query');
    sent.push(text ? 'text' : `hash by ${init.method}`);
    return fetch(url, init);
  }
  const ask = CLIENTS[client](`${gateway.url}/graphql`, record, method === 'GET');

  const answers = [await ask(), await ask()];

  expect(answers.map(({ data }) => data.journey.name)).toEqual(['Journey 1', 'Journey 1']);
  expect(sent).toEqual([`hash by ${method}`, 'text', `hash by ${method}`]);
});

it("stores no text under another text's hash", async () => {
  const gateway = await startGateway();

  expect(await getErrorCode(gateway, { ...byHash(QUERY), query: '{ __typename }' })).toBe(
    'PERSISTED_QUERY_MISMATCH',
  );
  expect(await getErrorCode(gateway, byHash(QUERY))).toBe('PERSISTED_QUERY_NOT_FOUND');
});

it('evicts the least recently used queries once its store is full', async () => {
  const gateway = await startGateway();
  const large = Array.from({ length: 10 }, (_, index) => `{ __typename } # ${String(index).repeat(500_000)}`);
  await getErrorCode(gateway, withText(QUERY));

  for (const query of large) {
    await getErrorCode(gateway, withText(query));
    expect(await getErrorCode(gateway, byHash(QUERY))).toBeUndefined();
  }

  expect(await getErrorCode(gateway, byHash(large[0]))).toBe('PERSISTED_QUERY_NOT_FOUND');
  expect(await getErrorCode(gateway, byHash(large[9]))).toBeUndefined();
});

it('requires a token before it stores a query or runs one', async () => {
  const gateway = await startGateway({ settings: { AUTH_TOKENS: 'secret' } });
  const token = { authorization: 'Bearer secret' };

  expect(await getErrorCode(gateway, withText(QUERY))).toBe('UNAUTHENTICATED');
  expect(await getErrorCode(gateway, byHash(QUERY), token)).toBe('PERSISTED_QUERY_NOT_FOUND');
  expect(await getErrorCode(gateway, withText(QUERY), token)).toBeUndefined();
  expect(await getErrorCode(gateway, byHash(QUERY))).toBe('UNAUTHENTICATED');
});

it('applies the limits to a stored query', async () => {
  const gateway = await startGateway({ settings: { MAX_DEPTH: '1' } });

  expect(await getErrorCode(gateway, withText(QUERY))).toBe('LIMIT_EXCEEDED');
  expect(await getErrorCode(gateway, byHash(QUERY))).toBe('LIMIT_EXCEEDED');
});

it('rejects a query that is not a string', async () => {
  const gateway = await startGateway();

  expect(await getErrorCode(gateway, { ...byHash(QUERY), query: 1 })).toBe('BAD_REQUEST');
});
