import { expect, it } from 'vitest';
import { startGateway } from '../../gateway.ts';
import {
  createJourneyFixture,
  getIds,
  createLinkedResult,
  createMetric,
  createRun,
  createPathCase,
} from '../../fixtures/journey.ts';

async function start(names = { a: 'Start', b: 'Sends photo', c: 'Done', d: 'Gives up' }) {
  const dataset = createJourneyFixture({
    runs: [createRun(1), createRun(2), createRun(3, { identifier: 'v2' })],
    cases: [
      createPathCase('abc', 'abc', { metrics: [createMetric('Role Adherence', 0.1)] }),
      createPathCase('abc', 'ad', { testRunId: 'run-2' }),
      createPathCase('ad', 'ad', { testRunId: 'run-3' }),
    ],
    results: [createLinkedResult('c2', { criteria: 'patronus:no-pii', pass: false })],
  });
  for (const state of dataset.journeys[0].states) state.name = names[state.id];
  const { query } = await startGateway({ dataset });
  const journey = (selection) => query(`{ journey(id: "j") { ${selection} } }`);
  return {
    journey,
    filtered: (filter) => journey(`results { testCases(filter: { ${filter} }) { nodes { id } } }`),
  };
}

it.each([
  ['failedMetric: { vendor: CONFIDENT, name: "role adherence" }', ['c1']],
  ['failedMetric: { vendor: PATRONUS, name: "Patronus:No-PII" }', ['c2']],
  ['failedMetric: { vendor: PATRONUS, name: "no-pii" }', ['c2']],
  ['testRunId: "v2", failedMetric: { vendor: CONFIDENT, name: "Role Adherence" }', []],
  ['testRunId: "v1"', ['c1']],
  ['testRunId: "V2"', ['c2', 'c3']],
  ['testRunId: "RUN-3"', ['c3']],
  ['testRunId: "v9"', []],
  ['visited: "Sends photo"', ['c1']],
  ['visited: " gives UP "', ['c2', 'c3']],
  ['visited: "deleted"', []],
  ['skipped: "Done"', ['c2']],
  ['intendedPath: ["Start", "D"]', ['c3']],
  ['divergence: { from: "start", expected: "Sends photo", actual: "d" }', ['c2']],
])('takes %s as it was meant', async (filter, ids) => {
  const { data, errors } = await (await start()).filtered(filter);

  expect(errors).toBeUndefined();
  expect(getIds(data.journey.results.testCases.nodes)).toEqual(ids);
});

it.each([
  ['CONFIDENT', 'Role Adherance', 'Confident AI has "Role Adherence" (the closest match)'],
  ['PATRONUS', 'no_pii', 'Patronus AI has "patronus:no-pii" (the closest match)'],
  ['PATRONUS', 'Role Adherence', 'Patronus AI has "patronus:no-pii"'],
])('rejects a failedMetric of %s named %s, and gives the right name', async (vendor, name, hint) => {
  const { errors } = await (await start()).filtered(`failedMetric: { vendor: ${vendor}, name: "${name}" }`);

  expect(errors.map(({ message }) => message)).toEqual([
    `filter.failedMetric names "${name}", which judged none of these test cases. ${hint}.`,
  ]);
});

it('names the ids of two states that a name could mean', async () => {
  const { filtered } = await start({ a: 'Start', b: 'done', c: 'Done', d: 'Gives up' });

  expect((await filtered('visited: "DONE"')).errors[0].message).toBe(
    'filter.visited could mean the state "b" or "c". Give one of those ids.',
  );
});

it.each([
  'testRun(id: "v1") { testRunId }',
  'testRun(identifier: "run-1") { testRunId }',
  'compare(baseline: { testRunId: "v1" }, candidate: { testRunId: "run-2" }) { baselineRun { testRunId } }',
])('takes an id or an identifier in %s', async (selection) => {
  const { journey } = (await (await start()).journey(selection)).data;

  expect(journey.testRun ?? journey.compare.baselineRun).toEqual({ testRunId: 'run-1' });
});

it('gives the right identifier for one in another letter case', async () => {
  const { errors } = await (await start()).journey('testRun(identifier: "V1") { id }');

  expect(errors[0].message).toContain('It has one with the id "run-1" and the identifier "v1".');
});
