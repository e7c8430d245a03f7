import { readFileSync } from 'node:fs';
import type { GraphQLField } from 'graphql';
import { expect, it } from 'vitest';
import { generateDataset } from '../../src/simulator/dataset.ts';
import { EXAMPLES } from '../../src/http/examples.ts';
import { startGateway } from '../gateway.ts';

/** Enough fields that the gateway runs the query with graphql-js and does not compile it. */
const toUncompiled = (query: string) => query.replace(/(query[^{]*)\{/, `$1{ ${'__typename '.repeat(501)}`);
const compiled = (query: string) => query.replace(/(query[^{]*)\{/, '$1{ __typename ');

const EDGE_CASE_QUERIES: [string, object?][] = [
  [
    `query ($no: Boolean!) { a: journey(id: "journey-1") { id ...Name @skip(if: $no) ...Name } b: journey(id: "journey-1") { id ...Name @include(if: false) } }
     fragment Name on Journey { name }`,
    { no: true },
  ],
  [
    'query ($first: Int, $order: EvaluationOrder) { evaluationResults(first: $first, orderBy: $order) { nodes { id } } }',
    {},
  ],
  [
    'query ($value: String!, $pass: Boolean) { evaluationResults(filter: { pass: $pass, tags: [{ key: "confident_test_case_id", value: $value }] }) { nodes { id } } }',
    { value: 'journey-1-case-00003' },
  ],
  [
    'query ($id: ID!) { journeys(ids: [$id, "missing", "journey-1"]) { id results { outcomes { total } } } }',
    { id: 'journey-1' },
  ],
  ['query ($id: ID! = 7) { journeys(ids: "journey-1") { id } evaluationResult(id: $id) { id } }'],
  ['query { then: journey(id: "journey-1") { then: results { then: id constructor: url toString: id } } }'],
  [
    'query { journey(id: "journey-1") { results { ... on TestCaseSet { __typename outcomes { total } } outcomes { errored } } } }',
  ],
  [
    'query ($all: [_Any!]!) { _entities(representations: $all) { ... on Journey { name } } }',
    { all: [{ __typename: 'Journey', id: 'journey-1' }] },
  ],
  ...EXAMPLES.map((query) => [query.replace(/^#.*/gm, '')] as [string]),
];

const JIT_INCOMPATIBLE_QUERIES: [string, object?][] = [
  ['query ($first: Int = 2) { evaluationResults(first: $first) { nodes { id } } }', { first: null }],
  [
    'query ($id: ID!) { _entities(representations: [{ __typename: "Journey", id: $id }]) { ... on Journey { name } } }',
    { id: 'journey-1' },
  ],
  ['query { journey(id: "journey-1") { __proto__: id } }'],
];

/** A plugin that records which library calls the root fields' resolvers, as the call stack shows it. */
function createExecutorSpy() {
  const seen = new Set<string>();
  function onSchemaChange({ schema }) {
    for (const field of Object.values<GraphQLField<unknown, unknown>>(schema.getQueryType().getFields())) {
      const { resolve } = field;
      field.resolve = (...args) => {
        seen.add(/node_modules\/(graphql|graphql-jit)\//.exec(new Error().stack)?.[1]);
        return resolve(...args);
      };
    }
  }
  return { seen, plugin: { onSchemaChange } };
}

async function startComparison() {
  const { seen, plugin } = createExecutorSpy();
  const dataset = generateDataset({ testCases: 60, awkward: true });
  const gateway = await startGateway({ dataset, plugins: [plugin] });
  return async (text: string, variables?: object) => {
    seen.clear();
    const { data, errors = [] } = await gateway.query(text, variables);
    const answer = {
      data: JSON.stringify(data),
      errors: errors.map(({ message, path }) => ({ message, path })),
    };
    return { answer, ranBy: [...seen] };
  };
}

it.each(EDGE_CASE_QUERIES)(
  'returns the same data and errors compiled or not: %s',
  async (query, variables) => {
    const run = await startComparison();

    const { answer, ranBy } = await run(toUncompiled(query), variables);

    expect(ranBy).toEqual(['graphql']);
    expect(answer.data).toContain('"__typename":"Query"');
    expect(await run(compiled(query), variables)).toEqual({ answer, ranBy: ['graphql-jit'] });
  },
);

it.each([
  ['completionTime', NaN],
  ['status', 'NO_SUCH_STATUS'],
])('reports a %s that does not fit its type, compiled or not', async (name, value) => {
  const onSchemaChange = ({ schema }) =>
    void (schema.getType('TestCase').getFields()[name].resolve = () => value);
  const { query } = await startGateway({ plugins: [{ onSchemaChange }] });
  const text = `query { testCase(id: "journey-1-case-00001") { ${name} } }`;

  for (const form of [compiled, toUncompiled]) {
    expect(await query(form(text))).toMatchObject({
      data: { testCase: { [name]: null } },
      errors: [{ path: ['testCase', name] }],
    });
  }
});

it.each(JIT_INCOMPATIBLE_QUERIES)(
  'leaves to graphql-js what the JIT gets wrong: %s',
  async (query, variables) => {
    const run = await startComparison();

    const { answer } = await run(toUncompiled(query), variables);

    expect(answer.data).toContain('"__typename":"Query"');
    expect(await run(compiled(query), variables)).toEqual({ answer, ranBy: ['graphql'] });
  },
);

it.each([
  'query ($v: TestCaseOutcome = FAILED) { journey(id: "journey-1") { results { testCases(filter: { outcome: [$v] }) { totalCount } } } }',
  'query ($v: String = "k") { evaluationResults(filter: { tags: [{ key: $v, value: "v" }] }) { nodes { id } } }',
  'query ($v: String = "v") { evaluationResults(filter: { tags: [{ key: "k", value: $v }] }) { nodes { id } } }',
  'query ($v: ID = "journey-1") { journeys(ids: [$v]) { id } }',
  'query ($v: Boolean = true) { journey(id: "journey-1") { name @include(if: $v) } }',
])('rejects null for a default that stands where null may not: %s', async (query) => {
  const gateway = await startGateway();

  expect((await gateway.query(query, { v: null })).codes).toEqual(['BAD_USER_INPUT']);
  expect((await gateway.query(query, {})).errors).toBeUndefined();
});

it('reads operationName the same whether or not the query is known', async () => {
  const gateway = await startGateway();
  const sendQuery = async (query: string, operationName: unknown) => {
    const { data, errors } = await (await gateway.post({ query, operationName })).json();
    return data?.__typename ?? errors[0].extensions.code;
  };

  expect(await sendQuery('{ __typename }', '')).toBe('Query');
  expect(await sendQuery('query A { __typename }', 'A')).toBe('Query');
  expect(await sendQuery('A { __typename }', 'A query')).toBe('GRAPHQL_PARSE_FAILED');
  expect(await sendQuery('{ __typename }', { toString: 1 })).toBe('BAD_REQUEST');
});

it.each([
  '__MAGIC_NAN__',
  '__MAGIC_INFINITY__',
  '__MAGIC_DATE__1);process.exit(1);(',
  '${process.env}`\'"\\\u2028',
])('passes the string literal %j on unchanged', async (value) => {
  const gateway = await startGateway();

  await gateway.data(
    `{ evaluationResults(filter: { tags: [{ key: "k", value: ${JSON.stringify(value)} }] }) { nodes { id } } }`,
  );

  expect(JSON.parse(gateway.simulator.calls[0].body).tags).toEqual({ k: value });
});

it('runs the operation named, when a document has several', async () => {
  const gateway = await startGateway();
  const query = 'query A { journey(id: "a") { id } } query B { journey(id: "b") { id } }';

  for (const operationName of ['A', 'B', 'A']) {
    const { data } = await (await gateway.post({ query, operationName })).json();
    expect(data.journey.id).toBe(operationName.toLowerCase());
  }
});

it('locks one copy of graphql-jit, newer than those that put literals into generated code', () => {
  const { packages } = JSON.parse(readFileSync(new URL('../../package-lock.json', import.meta.url), 'utf8'));
  const versions = Object.keys(packages).flatMap((path) =>
    path.endsWith('/graphql-jit') ? packages[path].version : [],
  );

  expect(versions).toEqual(['0.10.2']);
});

it('rejects a mutation as invalid', async () => {
  const gateway = await startGateway();

  const { status, codes } = await gateway.query(
    'mutation { a }',
    {},
    { accept: 'application/graphql-response+json' },
  );

  expect({ status, codes }).toEqual({ status: 400, codes: ['GRAPHQL_VALIDATION_FAILED'] });
});

it('describes the real schema, not the one that it compiles against', async () => {
  const gateway = await startGateway();

  const { __type } = await gateway.data(
    '{ __type(name: "TestCase") { fields { name type { ofType { kind } } } } }',
  );

  expect(__type.fields).toContainEqual({ name: 'intendedPath', type: { ofType: { kind: 'LIST' } } });
});
