import { expect, it, onTestFinished, vi } from 'vitest';
import { createGraph } from '../../src/app.ts';
import { getVendorSettings, startGateway, startVendors } from '../gateway.ts';

const TOTAL = 'query Total($id: ID! = "journey-1") { journey(id: $id) { results { outcomes { total } } } }';
const getTotal = (total: number) => ({ data: { journey: { results: { outcomes: { total } } } } });

it.each([
  [{ query: TOTAL }, {}, undefined],
  [{ query: `${TOTAL} query Other { __typename }`, operationName: 'Other' }, {}, undefined],
  [{ query: TOTAL, variables: { id: 'unknown' } }, {}, 'NOT_FOUND'],
  [{ query: TOTAL, variables: { id: null } }, {}, 'BAD_USER_INPUT'],
  [{ query: '{' }, {}, 'GRAPHQL_PARSE_FAILED'],
  [{ query: '{ nothing }' }, {}, 'GRAPHQL_VALIDATION_FAILED'],
  [{ query: TOTAL, operationName: 'Other' }, {}, 'OPERATION_RESOLUTION_FAILURE'],
  [{ query: TOTAL }, { MAX_DEPTH: '2' }, 'LIMIT_EXCEEDED'],
  [{ query: TOTAL }, { MAX_OBJECTS: '2' }, 'LIMIT_EXCEEDED'],
  [{ query: TOTAL + ' '.repeat(2000) }, { MAX_BODY_MB: '0.001' }, 'LIMIT_EXCEEDED'],
])('returns what a client gets over HTTP (%#)', async (request, settings, code) => {
  const { gateway, post } = await startGateway({ settings });

  const result = await gateway.execute(request);

  expect(result).toStrictEqual(await (await post(request)).json());
  expect(result.errors?.[0].extensions.code).toBe(code);
});

it('bypasses the cache with noCache', async () => {
  const { gateway, dataset } = await startGateway({ settings: { CACHE_TTL_SECONDS: '60' } });
  await gateway.execute({ query: TOTAL });
  dataset.journeys[0].testCases.pop();

  expect(await gateway.execute({ query: TOTAL })).toEqual(getTotal(20));
  expect(await gateway.execute({ query: TOTAL, noCache: true })).toEqual(getTotal(19));
});

it('rejects once its signal is aborted, without waiting for the vendor', async () => {
  const { gateway, simulator } = await startGateway({ settings: { VENDOR_TIMEOUT_MS: '600000' } });
  simulator.fail('hang');
  const controller = new AbortController();
  const result = gateway.execute({ query: TOTAL, signal: controller.signal });
  await vi.waitFor(() => expect(simulator.calls).toHaveLength(1), 10_000);

  controller.abort(new Error('Stopped.'));

  await expect(result).rejects.toThrow('Stopped.');
});

it('is waited for when the gateway closes', async () => {
  const { gateway, simulator } = await startGateway({ settings: { SHUTDOWN_TIMEOUT_SECONDS: '30' } });
  simulator.fail({ delayMs: 200 });

  const [result] = await Promise.all([gateway.execute({ query: TOTAL }), gateway.close()]);

  expect(result).toEqual(getTotal(20));
});

it('rejects a subscription, and says where to send it', async () => {
  const { gateway, simulator } = await startGateway();

  const { errors } = await gateway.execute({
    query: 'subscription { journeyResults(journeyId: "1") { id } }',
  });

  expect(errors[0].message).toContain('running gateway');
  expect(simulator.calls).toEqual([]);
});

it('needs none of the settings for serving in createGraph, which logs to standard error', async () => {
  const simulator = await startVendors();
  const stderr = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => stderr.mockRestore());
  const serving = { HOST: '0.0.0.0', PORT: 'tcp://10.0.0.1:80', AUTH_ISSUER: 'alone' };
  const graph = await createGraph({ ...getVendorSettings(simulator), ...serving });
  onTestFinished(() => graph.close());
  simulator.fail({ status: 503 }, { times: 1 });

  expect(await graph.execute({ query: TOTAL })).toEqual(getTotal(20));
  expect(stderr).toHaveBeenCalledWith(expect.stringContaining('"msg":"vendor call"'));
  await expect(createGraph({ CALLER_KEYS: 'true' })).rejects.toThrow('Set CONFIDENT_API_KEY');
});
