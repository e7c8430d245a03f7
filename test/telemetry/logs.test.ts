import { expect, it } from 'vitest';
import { generateDataset } from '../../src/simulator/dataset.ts';
import { startGateway } from '../gateway.ts';
import { eventually, ONE_CALL } from '../transport/probes.ts';

const parseLogs = (logs: string[]) => logs.map((line) => JSON.parse(line));

it('ties a request and its failed vendor calls together by the id that its caller is requestId', async () => {
  const { post, simulator, logs } = await startGateway();
  simulator.fail({ status: 401 });

  const response = await post({ query: `query Newest ${ONE_CALL.patronus}` });

  const requestId = response.headers.get('x-request-id');
  await eventually(() =>
    expect(parseLogs(logs)).toMatchObject([
      { level: 'warn', msg: 'vendor call', requestId, vendor: 'PATRONUS', status: 401 },
      { level: 'info', msg: 'request', requestId, operation: 'Newest', errorCodes: ['VENDOR_UNAUTHORIZED'] },
    ]),
  );
});

it.each([
  ['from-the-router.1', /^from-the-router\.1$/],
  ['has "odd" characters', /^[\da-f-]{36}$/],
])('accepts the request id %j only if its characters are safe', async (inputId, expected) => {
  const { post } = await startGateway();

  const response = await post({ query: '{ __typename }' }, { headers: { 'x-request-id': inputId } });

  expect(response.headers.get('x-request-id')).toMatch(expected);
});

it('warns once of an endpoint that Confident has deprecated', async () => {
  const { data, logs } = await startGateway({ dataset: { ...generateDataset(), deprecated: true } });

  await data(ONE_CALL.confident);
  await data(ONE_CALL.confident);

  expect(parseLogs(logs).filter(({ level }) => level === 'warn')).toMatchObject([
    { endpoint: 'GET /v2/journeys/{id}/paths', msg: expect.stringContaining('deprecated') },
  ]);
});
