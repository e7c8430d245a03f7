import { expect, it } from 'vitest';
import { generateDataset } from '../../src/simulator/dataset.ts';
import { startGateway } from '../gateway.ts';
import { JOIN, ONE_CALL } from '../transport/probes.ts';

const keys = (key: string) => ({ 'x-confident-api-key': key, 'x-patronus-api-key': key });

const start = (settings = {}) =>
  startGateway({
    accounts: { small: generateDataset({ testCases: 5, resultsPerCase: 1 }) },
    settings: { CALLER_KEYS: 'true', CACHE_TTL_SECONDS: '600', ...settings },
  });

const getResultCounts = ({ journey }) =>
  journey.results.testCases.nodes.map((each) => each.evaluations.length);

it('serves each caller from their own project, whatever is cached', async () => {
  const { data, query } = await start();

  expect(getResultCounts(await data(JOIN))).toEqual(Array(20).fill(3));
  expect(getResultCounts(await data(JOIN, {}, keys('small')))).toEqual(Array(5).fill(1));
  expect((await query(JOIN, {}, keys('wrong'))).codes).toEqual(['VENDOR_UNAUTHORIZED']);
  expect(getResultCounts(await data(JOIN))).toEqual(Array(20).fill(3));
});

it("gives a caller who sends one key neither of the gateway's", async () => {
  const { query, simulator } = await start();

  const { errors } = await query(JOIN, {}, { 'x-confident-api-key': 'small' });

  expect(errors[0].extensions).toEqual({ code: 'NOT_CONFIGURED', vendor: 'PATRONUS' });
  expect(errors[0].message).toContain('x-patronus-api-key');
  expect(simulator.callsTo('patronus')).toEqual([]);
});

it('serves callers with no key of its own', async () => {
  const { data, query } = await start({ CONFIDENT_API_KEY: '', PATRONUS_API_KEY: '' });

  await data(JOIN, {}, keys('small'));
  expect((await query(JOIN)).codes).toEqual(['NOT_CONFIGURED']);
});

it("does not make one key wait out another's pause", async () => {
  const { data, query, simulator } = await start();
  simulator.fail({ status: 429, headers: { 'retry-after': '600' } }, { times: 1 });

  expect((await query(ONE_CALL.patronus, {}, keys('small'))).codes).toEqual(['VENDOR_RATE_LIMITED']);
  await data(ONE_CALL.patronus);
});

it.each([
  ['a key that it does not take', 'small', { CALLER_KEYS: 'false' }],
  ['an empty key', '', {}],
  ['two keys in one header', 'small, small', {}],
])('rejects %s, and does not fall back on its own', async (_name, key, settings) => {
  const { query, simulator } = await start(settings);

  expect(await query(JOIN, {}, keys(key))).toMatchObject({ status: 400, codes: ['BAD_USER_INPUT'] });
  expect(simulator.calls).toEqual([]);
});

it('does not take a vendor key for a token', async () => {
  const { query } = await start({ AUTH_TOKENS: 'token' });

  expect((await query(JOIN, {}, keys('small'))).status).toBe(401);
});
