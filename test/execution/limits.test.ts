import { getIntrospectionQuery } from 'graphql';
import { describe, expect, it } from 'vitest';
import { generateDataset } from '../../src/simulator/dataset.ts';
import { NO_CACHE, startGateway } from '../gateway.ts';
import { EVERY_JOURNEY, JOIN, times } from '../transport/probes.ts';

const repeatText = (count: number, word: (index: number) => string) => times(count, word).join(' ');

const createLimitErrorMatcher = (limit: string, code = 'LIMIT_EXCEEDED') => [
  { message: expect.stringContaining(limit), extensions: { code } },
];

describe('a limit that is checked before execution', () => {
  const JOURNEY = 'journey(id: "journey-1")';
  const createQueryWithDepth = (depth: number) => {
    const fields = times(depth - 2, (level) => (level % 2 ? 'journey {' : 'results {'));
    return `{ ${JOURNEY} { ${fields.join(' ')} id ${'}'.repeat(depth)}`;
  };
  const createQueryWithAliases = (count: number) =>
    `{ ${JOURNEY} { ${repeatText(count, (index) => `a${index}: name`)} } }`;
  const createQueryWithFields = (count: number) => `{ ${JOURNEY} { ${'name '.repeat(count - 1)} } }`;
  const createQueryWithTokens = (count: number) =>
    `{ journeys(ids: [${'"journey-1" '.repeat(count - 12)}]) { name } }`;
  const createQueryWithIds = (count: number) =>
    `{ journeys(ids: [${'"journey-1" '.repeat(count)}]) { name } }`;

  it.each([
    ['MAX_DEPTH', 15, createQueryWithDepth, {}],
    ['MAX_ALIASES', 100, createQueryWithAliases, {}],
    ['MAX_FIELDS', 5_000, createQueryWithFields, {}],
    ['MAX_TOKENS', 10_000, createQueryWithTokens, {}],
    ['MAX_IDS', 10_000, createQueryWithIds, { MAX_TOKENS: '20000' }],
  ])('%s is %i, is enforced before any call, and can be raised', async (limit, most, queryOf, settings) => {
    const { query, data, simulator } = await startGateway({ settings });
    const raised = await startGateway({ settings: { ...settings, [limit]: String(most + 1) } });

    expect((await query(queryOf(most + 1))).errors).toMatchObject(createLimitErrorMatcher(limit));
    expect(simulator.calls).toEqual([]);
    await data(queryOf(most));
    await raised.data(queryOf(most + 1));
  });

  it.each([
    ['MAX_TEST_CASES_PER_PAGE', '{ journeys { results { testCases(first: 10001) { totalCount } } } }'],
    ['MAX_RESULTS_PER_PAGE', '{ evaluationResults(first: 1001) { nodes { id } } }'],
  ])('%s makes a larger page bad input, and can be raised', async (limit, text) => {
    const { query, simulator } = await startGateway();

    expect((await query(text)).errors).toMatchObject(createLimitErrorMatcher(limit, 'BAD_USER_INPUT'));
    expect(simulator.calls).toEqual([]);
    await (await startGateway({ settings: { [limit]: '20000' } })).data(text);
  });

  it.each([
    ['MAX_ALIASES', `{ ...__schema ...__schema } fragment __schema on Query ${createQueryWithAliases(51)}`],
    [
      'MAX_DEPTH',
      `query IntrospectionQuery { ...__type } fragment __type on Query ${createQueryWithDepth(16)}`,
    ],
    ['MAX_DEPTH', `${'{ a '.repeat(3_000)}${'}'.repeat(3_000)}`],
    [
      'MAX_FIELDS',
      `{ ...F0 } fragment F13 on Query { __typename }
      ${repeatText(13, (index) => `fragment F${index} on Query { ...F${index + 1} ...F${index + 1} }`)}`,
    ],
  ])('%s cannot be bypassed (%#)', async (limit, text) => {
    expect((await (await startGateway()).query(text)).errors).toMatchObject(createLimitErrorMatcher(limit));
  });

  it('names the limit on validation for a field that is repeated hundreds of times', async () => {
    const { query, data } = await startGateway();
    const repeated = (count: number) => `{ ${JOURNEY} { ${'results { id } '.repeat(count)} } }`;

    expect((await query(repeated(700))).errors).toMatchObject(
      createLimitErrorMatcher('validation work limit'),
    );
    await data(repeated(100));
  });

  it('leaves a cyclic fragment to validation', async () => {
    const { query } = await startGateway();

    expect((await query('{ ...F } fragment F on Query { ...F }')).codes).toEqual([
      'GRAPHQL_VALIDATION_FAILED',
    ]);
  });

  it('allows the full introspection query', async () => {
    const { data } = await startGateway();
    const text = getIntrospectionQuery({
      specifiedByUrl: true,
      directiveIsRepeatable: true,
      schemaDescription: true,
      inputValueDeprecation: true,
      oneOf: true,
    });

    expect((await data(text)).__schema.queryType.name).toBe('Query');
  });

  it('MAX_BODY_MB returns 413, and can be raised', async () => {
    const text = `{ __typename } # ${'x'.repeat(2 ** 20)}`;

    expect(await (await startGateway()).query(text)).toMatchObject({
      status: 413,
      errors: createLimitErrorMatcher('MAX_BODY_MB'),
    });
    await (await startGateway({ settings: { MAX_BODY_MB: '1.1' } })).data(text);
  });
});

describe('a limit that is reached during execution', () => {
  const dataset = generateDataset({ journeys: 10 });
  const RESULTS = '{ evaluationResults(first: 600) { nodes { id } } }';
  const LONG_TEXTS = `{ evaluationResults { nodes { ${repeatText(20, (n) => `a${n}: evaluatedModelInput`)} } } }`;

  it.each([
    ['MAX_VENDOR_CALLS', '10', '11', EVERY_JOURNEY],
    ['MAX_RESULTS_READ', '59', '60', JOIN],
    ['MAX_RESULTS_READ', '599', '600', RESULTS],
    ['MAX_OBJECTS', '600', '601', RESULTS],
    ['MAX_ANSWER_MB', '0.04', '0.1', LONG_TEXTS],
  ])('%s of %s returns one error and no data, where %s is enough (%#)', async (limit, low, enough, text) => {
    const { query, data, simulator } = await startGateway({ dataset, settings: { [limit]: low } });

    expect(await query(text)).toMatchObject({ data: null, errors: createLimitErrorMatcher(limit) });
    await data('{ journeys { id } }');
    await (await startGateway({ simulator, settings: { [limit]: enough } })).data(text);
  });

  it('makes no call past MAX_VENDOR_CALLS', async () => {
    const { query, simulator } = await startGateway({ dataset, settings: { MAX_VENDOR_CALLS: '4' } });

    expect((await query(EVERY_JOURNEY)).codes).toEqual(['LIMIT_EXCEEDED']);
    expect(simulator.calls.length).toBeLessThanOrEqual(4);
  });

  it('counts failed fields, which hold memory as objects do', async () => {
    const { query, data, simulator } = await startGateway({ settings: { ...NO_CACHE, MAX_OBJECTS: '150' } });
    await data(JOIN);
    simulator.fail({ status: 422 }, { vendor: 'patronus' });

    expect((await query(JOIN)).errors).toMatchObject(createLimitErrorMatcher('MAX_OBJECTS'));
  });
});
