import { describe, expect, it } from 'vitest';
import { generateDataset } from '../../src/simulator/dataset.ts';
import { startGateway } from '../gateway.ts';

const createEntitiesQuery = (fields: string) =>
  `query ($representations: [_Any!]!) { _entities(representations: $representations) { ${fields} } }`;
const IDS = createEntitiesQuery(
  '__typename ... on Journey { id } ... on TestCase { id } ... on EvaluationResult { id }',
);
const EVALUATIONS = createEntitiesQuery('... on TestCase { id evaluations { testCaseId } }');

const JOURNEY = { __typename: 'Journey', id: 'journey-1' };
const TEST_CASE = { __typename: 'TestCase', id: 'journey-1-case-00001' };

const createReferences = ({ id: journeyId, testCases }, key = { journeyId }) =>
  testCases.map(({ testCaseId: id }) => ({ __typename: 'TestCase', id, ...key })).reverse();

describe('references', () => {
  it('come back under the same ids, in order, whatever their type and key', async () => {
    const gateway = await startGateway();
    const result = { __typename: 'EvaluationResult', id: String(gateway.dataset.results[7].id) };
    const representations = [result, TEST_CASE, JOURNEY, { ...TEST_CASE, journeyId: 'journey-1' }, result];

    const { _entities } = await gateway.data(IDS, { representations });

    expect(_entities).toEqual([result, TEST_CASE, JOURNEY, TEST_CASE, result]);
  });

  it('to releases and runs return the objects that gave their ids', async () => {
    const gateway = await startGateway();
    const fields = '__typename id outcomes { total }';
    const { journey } = await gateway.data(`{ journey(id: "journey-1") {
      release { ${fields} }
      testRun { ${fields} testRunId journeyId }
      results(window: { start: "2020-01-01T00:00:00Z" }) { testRuns { ${fields} } }
    } }`);
    const { testRunId, journeyId, ...testRun } = journey.testRun;
    const expected = [journey.release, testRun, ...journey.results.testRuns];
    const representations = [
      ...expected.map(({ __typename, id }) => ({ __typename, id })),
      { __typename: 'TestRunResult', testRunId, journeyId },
    ];

    const { _entities } = await gateway.data(createEntitiesQuery(`... on TestCaseSet { ${fields} }`), {
      representations,
    });

    expect(_entities).toEqual([...expected, testRun]);
    const swapped = [
      { __typename: 'TestRunResult', id: journey.release.id },
      { __typename: 'JourneyRelease', id: testRun.id },
    ];
    expect(await gateway.query(IDS, { representations: swapped })).toMatchObject({
      data: { _entities: [null, null] },
      codes: ['BAD_USER_INPUT'],
    });
  });

  it('to 200 test cases of a journey resolve, with evaluations, in at most 3 vendor calls', async () => {
    const gateway = await startGateway({ dataset: generateDataset({ journeys: 2, testCases: 200 }) });
    const representations = createReferences(gateway.dataset.journeys[0]);

    const { _entities } = await gateway.data(EVALUATIONS, { representations });

    expect(_entities).toEqual(
      representations.map(({ id }) => ({ id, evaluations: Array(3).fill({ testCaseId: id }) })),
    );
    expect(gateway.simulator.calls.length).toBeLessThanOrEqual(3);
  });

  it('by id alone read each journey once, even beside some that name theirs', async () => {
    const gateway = await startGateway({ dataset: generateDataset({ journeys: 3, testCases: 70 }) });
    const { journeys } = gateway.dataset;
    const representations = [
      ...journeys.flatMap((journey) => createReferences(journey, {})),
      ...createReferences(journeys[1]),
    ];

    const { _entities } = await gateway.data(IDS, { representations });

    expect(_entities.map(({ id }) => id)).toEqual(representations.map(({ id }) => id));
    expect(gateway.simulator.calls.map(({ path }) => path).sort()).toEqual([
      '/v2/journeys',
      ...journeys.map(({ id }) => `/v2/journeys/${id}/paths`),
    ]);
  });

  it.each([
    ['NOT_FOUND', { ...TEST_CASE, id: 'unknown' }],
    ['NOT_FOUND', { __typename: 'TestRunResult', testRunId: 'unknown', journeyId: 'journey-1' }],
    ['BAD_USER_INPUT', { __typename: 'JourneyRelease', id: 'v1' }],
    ['NOT_FOUND', { ...TEST_CASE, journeyId: 'unknown' }],
    ['NOT_FOUND', { __typename: 'EvaluationResult', id: '1' }],
    ['BAD_USER_INPUT', { __typename: 'EvaluationResult', id: 2 ** 60 }],
    ['BAD_USER_INPUT', { __typename: 'Journey', id: '..' }],
    ['BAD_USER_INPUT', { __typename: 'Journey' }],
    ['BAD_USER_INPUT', { __typename: 'PageInfo', id: '1' }],
    ['BAD_USER_INPUT', 'journey-1'],
  ])('fail alone, with %s: %j', async (code, reference) => {
    const gateway = await startGateway();

    const { data, errors } = await gateway.query(IDS, { representations: [TEST_CASE, reference, JOURNEY] });

    expect(data._entities).toEqual([TEST_CASE, null, JOURNEY]);
    expect(errors).toMatchObject([{ path: ['_entities', 1], extensions: { code } }]);
  });

  it('may be written in the document, around variables', async () => {
    const gateway = await startGateway();

    const data = await gateway.data(
      'query ($id: ID) { _entities(representations: [{ __typename: "Journey", id: $id }]) { ... on Journey { name } } }',
      { id: 'journey-1' },
    );

    expect(data._entities).toEqual([{ name: 'Journey 1' }]);
  });
});

describe('_entities', () => {
  const nested = `${'results { journey { '.repeat(7)} id ${'} }'.repeat(7)}`;
  const aliased = Array.from({ length: 101 }, (_, index) => `name${index}: name`).join(' ');

  it.each([
    ['MAX_DEPTH', nested, 1],
    ['MAX_ALIASES', aliased, 1],
    ['MAX_IDS', 'name', 10_001],
  ])('is refused past %s with one error, before any vendor call', async (limit, fields, count) => {
    const gateway = await startGateway();

    const { data, errors } = await gateway.query(createEntitiesQuery(`... on Journey { ${fields} }`), {
      representations: Array(count).fill(JOURNEY),
    });

    expect(data).toBeUndefined();
    expect(errors).toMatchObject([
      { message: expect.stringContaining(limit), extensions: { code: 'LIMIT_EXCEEDED' } },
    ]);
    expect(gateway.simulator.calls).toEqual([]);
  });

  it.each(['MAX_OBJECTS', 'MAX_RESULTS_READ', 'MAX_VENDOR_CALLS'])(
    'stops at %s with one error',
    async (limit) => {
      const gateway = await startGateway({ settings: { [limit]: '1' } });

      const { data, errors } = await gateway.query(EVALUATIONS, {
        representations: createReferences(gateway.dataset.journeys[0]),
      });

      expect(data).toBeNull();
      expect(errors).toMatchObject([{ message: expect.stringContaining(limit) }]);
    },
  );

  it.each([IDS, '{ _service { sdl } }'])('needs a token: %s', async (query) => {
    const gateway = await startGateway({ settings: { AUTH_TOKENS: 'secret' } });
    const variables = { representations: [TEST_CASE] };

    expect((await gateway.query(query, variables)).status).toBe(401);
    expect(gateway.simulator.calls).toEqual([]);
    await gateway.data(query, variables, { authorization: 'Bearer secret' });
  });
});
