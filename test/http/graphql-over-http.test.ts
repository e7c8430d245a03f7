import { auditServer } from 'graphql-http';
import { expect, it } from 'vitest';
import { startGateway } from '../gateway.ts';

it('passes every graphql-http audit: MUST, SHOULD and MAY', async () => {
  const { url } = await startGateway();

  const results = await auditServer({ url: `${url}/graphql` });

  expect(results).toHaveLength(61);
  expect(results.flatMap((each) => (each.status === 'ok' ? [] : `${each.name}: ${each.reason}`))).toEqual([]);
});

it.each([
  [undefined, 'application/json'],
  ['*/*', 'application/json'],
  ['application/graphql-response+json, application/json', 'application/graphql-response+json'],
  ['application/graphql-response+json;q=0.5, application/json', 'application/json'],
  ['text/event-stream', 'text/event-stream'],
])('responds to a query that accepts %s with %s', async (accept, type) => {
  const gateway = await startGateway();

  const response = await gateway.post({ query: '{ __typename }' }, { headers: accept && { accept } });

  expect(response.headers.get('content-type').split(';')[0]).toBe(type);
  expect(await response.text()).toContain('{"data":{"__typename":"Query"}}');
});

it('gives partial data the status 200, so that clients read it', async () => {
  const gateway = await startGateway({ settings: { PATRONUS_API_KEY: '' } });

  const { status, data, codes } = await gateway.query(
    '{ journeys { id } evaluationGroups { count } }',
    {},
    { accept: 'application/graphql-response+json' },
  );

  expect({ status, codes }).toEqual({ status: 200, codes: ['NOT_CONFIGURED'] });
  expect(data).toEqual({ journeys: [{ id: 'journey-1' }], evaluationGroups: null });
});

// Yoga knows its health check by how a URL ends.
it('responds to a query whose URL ends in /health', async () => {
  const { url } = await startGateway();

  const response = await fetch(`${url}/graphql?query={__typename}&from=/health`);

  expect(await response.json()).toEqual({ data: { __typename: 'Query' } });
});

it.each(['QUERY', 'PUT'])('rejects %s, and names the methods that it takes', async (method) => {
  const { url } = await startGateway();

  const response = await fetch(`${url}/graphql`, {
    method,
    headers: { 'content-type': 'application/json' },
    body: '{"query":"{ __typename }"}',
  });

  expect([response.status, response.headers.get('allow')]).toEqual([405, 'GET, POST']);
});

it.each([
  ['PROPAGATE', 200, undefined],
  ['HALT', 400, 'BAD_REQUEST'],
  ['NULL', 400, 'BAD_REQUEST'],
])('responds to onError: %s with %i, over GET and POST', async (onError, status, code) => {
  const { url, post } = await startGateway();
  const params = { query: '{ __typename }', onError };

  for (const response of [await post(params), await fetch(`${url}/graphql?${new URLSearchParams(params)}`)]) {
    const { errors } = await response.json();
    expect([response.status, errors?.[0].extensions.code]).toEqual([status, code]);
  }
});
