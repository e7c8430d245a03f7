import { expect, it } from 'vitest';
import { generateDataset, createResult } from '../../src/simulator/dataset.ts';
import { startGateway } from '../gateway.ts';
import { eventually, JOIN, ONE_CALL, createSearchQuery, times } from '../transport/probes.ts';

const CACHED = { CACHE_TTL_SECONDS: '600' };
const NO_CACHE = { 'cache-control': 'no-cache' };
const FETCHED_AT = '{ journey(id: "journey-1") { results { fetchedAt } } }';

it('serves a repeated query with no call, and with the original fetchedAt', async () => {
  const { data, simulator } = await startGateway({ latencyMs: 5, settings: CACHED });
  const first = await data(FETCHED_AT);

  expect(await data(FETCHED_AT)).toEqual(first);
  expect(simulator.calls).toHaveLength(1);
});

it('is bypassed by no-cache, whose response it then caches', async () => {
  const { data, simulator } = await startGateway({ latencyMs: 5, settings: CACHED });
  const first = await data(FETCHED_AT);

  const fresh = await data(FETCHED_AT, {}, NO_CACHE);

  expect(fresh).not.toEqual(first);
  expect(await data(FETCHED_AT)).toEqual(fresh);
  expect(simulator.calls).toHaveLength(2);
});

it('expires a response after CACHE_TTL_SECONDS', async () => {
  const { data } = await startGateway({ settings: { CACHE_TTL_SECONDS: '0.3' } });
  const first = await data(FETCHED_AT);

  await eventually(async () => expect(await data(FETCHED_AT)).not.toEqual(first));
});

it('distinguishes searches by their body', async () => {
  const { data } = await startGateway({ settings: CACHED });

  expect((await data(createSearchQuery('simulations'))).evaluationResults.nodes).toHaveLength(60);
  expect((await data(createSearchQuery('production'))).evaluationResults.nodes).toEqual([]);
});

it('evicts the oldest responses to stay within CACHE_MAX_MB', async () => {
  const results = times(10, (index) =>
    createResult({ id: String(index + 1), app: String(index), evaluated_model_output: 'x'.repeat(200_000) }),
  );
  const { data, simulator } = await startGateway({
    dataset: { ...generateDataset(), results },
    settings: { ...CACHED, CACHE_MAX_MB: '2' },
  });
  for (const { app } of results) await data(createSearchQuery(app));

  await data(createSearchQuery(9));
  expect(simulator.calls).toHaveLength(10);
  await data(createSearchQuery(0));
  expect(simulator.calls).toHaveLength(11);
});

it('is not mutated by the queries that read a response', async () => {
  const { data } = await startGateway({ dataset: generateDataset({ awkward: true }), settings: CACHED });
  const queries = [
    JOIN,
    ONE_CALL.patronus,
    '{ evaluationResults(orderBy: DATASET_SAMPLE_ID_DESC) { nodes { id tags { key } } } }',
    '{ evaluationResults(orderBy: DATASET_SAMPLE_ID_ASC) { nodes { id } } }',
    '{ journeys { results { paths(orderBy: WORST_FIRST) { stateIds metrics { name } } } } }',
    '{ journeys { results { paths { stateIds } testRuns { id } conformance { hotspots { count } } } } }',
  ];
  const expected = [];
  for (const query of queries) expected.push(await data(query, {}, NO_CACHE));

  for (const [index, query] of [...queries.entries()].reverse())
    expect(await data(query)).toEqual(expected[index]);
});

it('returns each older row once when a result combines cached and new pages', async () => {
  const dataset = generateDataset({ testCases: 900, awkward: true });
  const { data, query, simulator } = await startGateway({ dataset, settings: CACHED });
  // Only the first page of the sweep is read, and so cached, before more results arrive.
  simulator.fail({ delayMs: 0 }, { vendor: 'patronus', times: 1 });
  simulator.fail({ status: 422 }, { vendor: 'patronus' });
  await query(JOIN);
  const firstPage = simulator.callsTo('patronus')[0].body;
  const backdated = dataset.results.slice(0, 700).map((row, index) => ({ ...row, id: String(index + 1) }));
  simulator.setDataset({ ...dataset, results: [...dataset.results, ...backdated] });
  simulator.recover();
  simulator.resetCalls();

  const { nodes } = (await data(JOIN)).journey.results.testCases;

  const ids = nodes.flatMap(({ evaluations }) => evaluations.map(({ id }) => id));
  const given = new Set(ids);
  expect(given.size).toBe(ids.length);
  expect(dataset.results.filter(({ id }) => !given.has(id))).toEqual([]);
  expect(simulator.callsTo('patronus').map(({ body }) => body)).not.toContain(firstPage);
});
