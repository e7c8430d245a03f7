import { expect, it } from 'vitest';
import { generateDataset } from '../../src/simulator/dataset.ts';
import { startGateway } from '../gateway.ts';

const wrapInResults = (selection: string) => `{ journey(id: "journey-1") { results { ${selection} } } }`;
const withWindow = (window: string) => `{ journey(id: "journey-1") { results(window: ${window}) { id } } }`;
const withSearch = (args: string) => `{ evaluationResults(${args}) { nodes { id } } }`;

it.each([
  ['start', withWindow('{ start: "2026-11-01" }')],
  ['end', withWindow('{ end: "2026-11-01T10:00:00" }')],
  ['start', withWindow('{ start: "2026-02-30T10:00:00Z" }')],
  ['start', withWindow('{ start: 1764547200 }')],
  ['window.start', withWindow('{ start: "2026-11-02T00:00:00Z", end: "2026-11-01T00:00:00Z" }')],
  ['window.start', withWindow('{ start: "2026-11-01T01:00:00+01:00", end: "2026-11-01T00:00:00Z" }')],
  ['id', '{ journey(id: "..") { name } }'],
  ['id', '{ journey(id: " . ") { name } }'],
  ['id', '{ journey(id: "") { name } }'],
  ['ids', '{ journeys(ids: ["a", "b\\u0000"]) { name } }'],
  ['journeyId', '{ testCase(id: "a", journeyId: "..") { name } }'],
  ['id', '{ evaluationResult(id: "../tags") { id } }'],
  ['first', withSearch('first: 1001')],
  ['first', withSearch('first: -1')],
  ['after', withSearch('after: "nonsense"')],
  ['filter.afterId', withSearch('filter: { afterId: "1e5" }')],
  ['filter.projectId', withSearch('filter: { projectId: "My project" }')],
  ['filter.evaluatorProfilePublicId', withSearch('filter: { evaluatorProfilePublicId: "x" }')],
  ['filter.app', withSearch('filter: { app: " " }')],
  ['filter.explainStrategy', withSearch('filter: { explainStrategy: UNKNOWN }')],
  ['filter.scoreRawMin', withSearch('filter: { scoreRawMin: 0.9, scoreRawMax: 0.1 }')],
  [
    'filter.afterDatetime',
    withSearch('filter: { afterDatetime: "2026-11-02T00:00:00Z", beforeDatetime: "2026-11-01T00:00:00Z" }'),
  ],
  ['first', wrapInResults('testCases(first: 10001) { totalCount }')],
  ['after', wrapInResults('paths { ... on PathResult { testCases(after: "nonsense") { totalCount } } }')],
  ['filter.beforeId', wrapInResults('testCases { nodes { evaluations(filter: { beforeId: "x" }) { id } } }')],
])('names %s, before any vendor call, in %s', async (name, query) => {
  const gateway = await startGateway();

  const { errors } = await gateway.query(query);

  expect(errors).toMatchObject([{ extensions: { code: 'BAD_USER_INPUT' }, locations: [expect.anything()] }]);
  expect(errors[0].message.split(' ')[0]).toBe(name);
  expect(gateway.simulator.calls).toEqual([]);
});

it('names the variable that holds a bad date', async () => {
  const gateway = await startGateway();

  const { errors, codes } = await gateway.query(
    `query ($since: DateTime) ${withWindow('{ start: $since }')}`,
    { since: 'yesterday' },
  );

  expect(codes).toEqual(['BAD_USER_INPUT']);
  expect(errors[0].message).toMatch(/\$since.*time and a zone/);
});

it('takes a date as people type it', async () => {
  const gateway = await startGateway();

  const clean = await gateway.data(withWindow('{ start: "2026-11-02T00:00:00Z" }'));

  expect(await gateway.data(withWindow('{ start: " 2026-11-02 00:00:00z " }'))).toEqual(clean);
});

it('does not check the arguments of a field that is skipped', async () => {
  const gateway = await startGateway();
  const query = `query ($paged: Boolean!) ${wrapInResults('id testCases(after: "") @include(if: $paged) { totalCount }')}`;

  expect((await gateway.query(query, { paged: false })).errors).toBeUndefined();
  expect((await gateway.query(query, { paged: true })).codes).toEqual(['BAD_USER_INPUT']);
});

it('refuses a cursor from another order or another list', async () => {
  const gateway = await startGateway();
  const { evaluationResults } = await gateway.data('{ evaluationResults { pageInfo { endCursor } } }');
  const after = `after: "${evaluationResults.pageInfo.endCursor}"`;

  expect((await gateway.query(withSearch(`${after}, orderBy: CREATED_AT_ASC`))).codes).toEqual([
    'BAD_USER_INPUT',
  ]);
  expect((await gateway.query(wrapInResults(`testCases(${after}) { totalCount }`))).codes).toEqual([
    'BAD_USER_INPUT',
  ]);
});

it('takes null for the default, and pages test cases by id', async () => {
  const gateway = await startGateway({ dataset: generateDataset({ testCases: 130 }) });
  const query = `query ($after: String) ${wrapInResults(
    'testCases(first: null, after: $after) { totalCount nodes { id } pageInfo { hasNextPage hasPreviousPage endCursor } }',
  )}`;

  const first = (await gateway.data(query)).journey.results.testCases;
  const second = (await gateway.data(query, { after: first.pageInfo.endCursor })).journey.results.testCases;

  expect(first).toMatchObject({
    totalCount: 130,
    nodes: { length: 100 },
    pageInfo: { hasNextPage: true, hasPreviousPage: false },
  });
  expect(second).toMatchObject({ totalCount: 130, pageInfo: { hasNextPage: false, hasPreviousPage: true } });
  expect([...first.nodes, ...second.nodes].map(({ id }) => id)).toEqual(
    gateway.dataset.journeys[0].testCases.map(({ testCaseId }) => testCaseId),
  );
});
