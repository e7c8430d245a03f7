import { expect, it } from 'vitest';
import { generateDataset } from '../../src/simulator/dataset.ts';
import type { Fault } from '../../src/simulator/simulator.ts';
import { getVendorSettings, startVendors } from '../gateway.ts';
import { serveCli } from '../process.ts';
import { startCollector } from '../telemetry/collector.ts';
import { JOIN, ONE_CALL, createSearchQuery } from '../transport/probes.ts';

const ECHO = 'planted-key was sent with a planted prompt';

const FAULTS: Fault[] = [
  { status: 401, body: JSON.stringify({ detail: ECHO }) },
  { status: 422, body: JSON.stringify({ detail: [{ msg: ECHO }] }) },
  { status: 500, body: ECHO },
  { status: 302, headers: { location: '/planted-key' } },
  { status: 200, body: ECHO },
  { status: 200, body: JSON.stringify({ success: false, error: ECHO }) },
  { status: 200, body: JSON.stringify({ success: true, data: ECHO, results: [{ id: ECHO, pass: ECHO }] }) },
  'cut-off',
];

it('lets no key, token or prompt into an error, a log, a metric or a span', async () => {
  const dataset = generateDataset();
  for (const row of dataset.results) row.evaluated_model_input = 'a planted prompt';
  const simulator = await startVendors({
    accounts: { 'planted-key': dataset, 'planted-caller-key': dataset },
  });
  const collector = await startCollector();
  const { url, query, data, child, exited } = await serveCli('serve', {
    ...getVendorSettings(simulator),
    ...collector.settings,
    CONFIDENT_API_KEY: 'planted-key',
    PATRONUS_API_KEY: 'planted-key',
    AUTH_TOKENS: 'planted-token',
    CALLER_KEYS: 'true',
    CACHE_TTL_SECONDS: '0',
    LOG_LEVEL: 'trace',
    NODE_ENV: 'development',
  });
  const token = { authorization: 'Bearer planted-token' };
  const refusals = [
    await query(JOIN, {}, { authorization: 'Bearer planted-wrong-token' }),
    await query(JOIN, {}, { ...token, 'x-confident-api-key': 'planted-wrong-key' }),
    await query(JOIN, {}, { ...token, 'x-confident-api-key': 'planted bad key' }),
    await query(JOIN, {}, { ...token, 'x-confident-api-key': 'planted-caller-key' }),
  ];
  const prompts = await data('{ evaluationResults { nodes { evaluatedModelInput } } }', {}, token);
  await fetch(`${url}/graphql?query=${encodeURIComponent(createSearchQuery('a planted filter'))}`, {
    headers: token,
  });
  for (const fault of FAULTS) {
    simulator.fail(fault);
    refusals.push(...(await Promise.all(Object.values(ONE_CALL).map((text) => query(text, {}, token)))));
    simulator.recover();
  }
  const metrics = await (await fetch(`${url}/metrics`, { headers: token })).text();
  child.kill('SIGTERM');
  const { stdout, stderr } = await exited;

  expect(JSON.stringify(prompts)).toContain('planted');
  for (const { errors } of refusals) expect(JSON.stringify(errors)).not.toContain('planted');
  for (const text of [metrics, stdout + stderr, JSON.stringify(collector.batches)]) {
    expect(text).toContain('/v1/evaluation-results/search');
    expect(text).not.toContain('planted');
  }
});
