import { expect, it } from 'vitest';
import { AgedAccount } from '../src/simulator/aged/account.ts';
import { startGateway } from './gateway.ts';
import { runCli } from './process.ts';
import { getIds, createLinkedResult, startJourney } from './fixtures/journey.ts';

const results = [
  createLinkedResult('c1', {
    evaluated_model_name: 'Atlas-Mini',
    evaluated_model_input: 'Die Straße ist gesperrt',
  }),
  createLinkedResult('c1', {
    evaluated_model_name: 'atlas',
    evaluated_model_selected_model: 'atlas-mini',
    pass: false,
  }),
  createLinkedResult('c1', {
    evaluated_model_id: 'atlas-large',
    evaluated_model_output: 'A Restocking FEE of 15% (net)',
  }),
  createLinkedResult('c1', { explanation: 'It invents a restocking fee at the cafe\u0301.' }),
  createLinkedResult('c1', { evaluated_model_system_prompt: 'Never charge a restocking fee.' }),
];
const newerTraffic = Array.from({ length: 1_200 }, (_, index) => ({
  evaluated_model_name: 'other',
  created_at: new Date(Date.UTC(2026, 11, 1, 0, index)).toISOString(),
}));

const LISTS_QUERY = `query ($filter: EvaluationFilter) {
  evaluationResults(filter: $filter) { nodes { id } }
  journey(id: "j") { results { testCases { nodes { evaluations(filter: $filter) { id } } } } }
}`;
const AGGREGATES_QUERY = `query ($filter: EvaluationFilter) {
  evaluationGroups(filter: $filter, groupBy: APP) { passRate { passed failed } }
  journey(id: "j") { results { evaluationSummary(filter: $filter) { metrics { passRate { passed failed } } } } }
}`;

it.each([
  [{ model: ' ATLAS-mini ' }, ['1', '2']],
  [{ model: 'atlas-large' }, ['3']],
  [{ model: 'atlas' }, []],
  [{ textContains: 'restocking fee' }, ['3', '4']],
  [{ textContains: 'STRASSE' }, ['1']],
  [{ textContains: 'Café' }, ['4']],
  [{ textContains: '15% (net)' }, ['3']],
  [{ textContains: '.*' }, []],
  [{ textContains: 'fee', model: 'atlas-large' }, ['3']],
])('lists the results that match %j, behind newer traffic', async (filter, ids) => {
  const { data } = await startJourney({ cases: [{}], results: [...results, ...newerTraffic] });

  const { evaluationResults, journey } = await data(LISTS_QUERY, { filter });

  expect(getIds(evaluationResults.nodes)).toEqual(ids.toReversed());
  expect(getIds(journey.results.testCases.nodes[0].evaluations)).toEqual(ids);
});

it('gives each result the model that the filter matches', async () => {
  const { data } = await startJourney({ results });

  const { evaluationResults } = await data(
    '{ evaluationResults(orderBy: CREATED_AT_ASC) { nodes { model } } }',
  );

  expect(evaluationResults.nodes.map(({ model }) => model)).toEqual([
    'Atlas-Mini',
    'atlas-mini',
    'atlas-large',
    null,
    null,
  ]);
});

it('filters groups and summaries by model, also after unfiltered ones were read', async () => {
  const { data } = await startJourney({ cases: [{}], results });
  await data(AGGREGATES_QUERY);

  const { evaluationGroups, journey } = await data(AGGREGATES_QUERY, { filter: { model: 'atlas-mini' } });

  expect(evaluationGroups).toEqual([{ passRate: { passed: 1, failed: 1 } }]);
  expect(journey.results.evaluationSummary.metrics).toEqual([{ passRate: { passed: 1, failed: 1 } }]);
});

it.each([
  '{ evaluationGroups(filter: { textContains: "fee" }) { count } }',
  '{ journey(id: "j") { results { evaluationSummary(filter: { textContains: "fee" }) { metrics { name } } } } }',
])('rejects textContains in %s', async (document) => {
  const { query } = await startJourney({ cases: [{}], results });

  expect((await query(document)).errors[0].message).toContain('filter.textContains applies only to lists');
});

it('pages through sparse matches without loss', async () => {
  const rows = newerTraffic.map((row, index) => ({
    ...row,
    explanation: index % 200 === 0 ? 'A fee' : null,
  }));
  const { data } = await startJourney({ results: rows });
  const readPage = async (after) =>
    (
      await data(
        `query ($after: String) { evaluationResults(filter: { textContains: "FEE" }, first: 4, after: $after) {
          nodes { id } pageInfo { hasNextPage endCursor }
        } }`,
        { after },
      )
    ).evaluationResults;

  const firstPage = await readPage(null);
  const lastPage = await readPage(firstPage.pageInfo.endCursor);

  expect(getIds([...firstPage.nodes, ...lastPage.nodes])).toEqual(['1001', '801', '601', '401', '201', '1']);
  expect([firstPage.pageInfo.hasNextPage, lastPage.pageInfo.hasNextPage]).toEqual([true, false]);
});

it.each([
  [{ model: 'suport-bot' }, /"suport-bot".*models are "support-bot" \(the closest match\).*afterDatetime/],
  [{ textContains: 'no such text' }, /"no such text".*afterDatetime/],
])('stops %j from scanning a whole old account', async (filter, message) => {
  const dataset = new AgedAccount({ productionPerDay: 5_000 });
  const { query, simulator } = await startGateway({ dataset, settings: { MAX_RESULTS_READ: '1000' } });

  const { errors } = await query(
    'query ($filter: EvaluationFilter) { evaluationResults(filter: $filter) { nodes { id } } }',
    { filter },
  );

  expect(errors[0].message).toMatch(message);
  expect(simulator.served.calls).toBeLessThanOrEqual(3);
});

it.each([
  [{ textContains: 'restocking fee' }, [], ['3', '4']],
  [{ model: 'ATLAS-mini', pass: true }, [], ['1']],
  [{ model: 'atlas-large', textContains: 'fee' }, ['--journey', 'j'], ['3']],
])('exports the results that match %j %j, past MAX_RESULTS_READ others', async (filter, args, ids) => {
  const traffic = Array.from({ length: 3_600 }, (_, index) => ({
    created_at: new Date(Date.UTC(2026, 11, 1, 0, index)).toISOString(),
  }));
  const { url } = await startJourney(
    { cases: [{}], results: [...results, ...traffic] },
    { MAX_RESULTS_READ: '1100' },
  );

  const output = await runCli([
    'export',
    'results',
    ...args,
    '--filter',
    JSON.stringify(filter),
    '--format',
    'jsonl',
    '--url',
    url,
  ]);

  const rows = output.stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(output).toMatchObject({ code: 0, stderr: '' });
  expect(getIds(rows)).toEqual(ids);
  expect(rows[0]).not.toHaveProperty('model');
});
