import { describe, expect, it } from 'vitest';
import { AgedAccount } from '../../../src/simulator/aged/account.ts';
import { startGateway } from '../../gateway.ts';
import { getIds, createLinkedResult, startJourney } from '../../fixtures/journey.ts';

const results = [
  createLinkedResult('c1', { criteria: 'acme:tone', criteria_revision: 1 }),
  createLinkedResult('c1', { criteria: 'acme:tone:2' }),
  createLinkedResult('c2', { criteria: 'acme:tone', criteria_revision: 2 }),
  createLinkedResult('c2', { criteria: 'acme:tone:12', criteria_revision: 12 }),
  createLinkedResult('c2', { criteria: 'tier:3', criteria_revision: 1 }),
];

const createTraffic = (criteria: string) =>
  Array.from({ length: 1500 }, (_, index) => ({
    criteria,
    created_at: new Date(Date.UTC(2026, 11, 1, 0, index)).toISOString(),
  }));

it('takes name:2 for one criterion, with its revision', async () => {
  const { data } = await startJourney({ cases: [{}, {}], results });

  const response = await data(`{
    evaluationResults(orderBy: CREATED_AT_ASC) { nodes { criteria criteriaRevision } }
    evaluationGroups { key count }
    journey(id: "j") { results { evaluationSummary { metrics { name } } } }
  }`);

  expect(response.evaluationResults.nodes.map(Object.values)).toEqual([
    ['acme:tone', 1],
    ['acme:tone', 2],
    ['acme:tone', 2],
    ['acme:tone', 12],
    ['tier:3', 1],
  ]);
  expect(response.evaluationGroups).toEqual([
    { key: 'acme:tone', count: 4 },
    { key: 'tier:3', count: 1 },
  ]);
  expect(response.journey.results.evaluationSummary.metrics).toEqual([
    { name: 'acme:tone' },
    { name: 'tier:3' },
  ]);
});

it.each([
  ['acme:tone', ['1', '2', '3', '4']],
  ['acme:tone:2', ['2', '3']],
  ['tier:3', ['5']],
  ['ACME:Tone:2', ['2', '3']],
])(
  'filters by %s alike in searches, groups and the join, however busy the account',
  async (criteria, ids) => {
    const { data } = await startJourney({
      cases: [{}, {}],
      results: [...results, ...createTraffic('other')],
    });

    const response = await data(
      `query ($filter: EvaluationFilter) {
      evaluationResults(filter: $filter, orderBy: CREATED_AT_ASC) { nodes { id } }
      evaluationGroups(filter: $filter) { count }
      journey(id: "j") { results { testCases { nodes { evaluations(filter: $filter) { id } } } } }
    }`,
      { filter: { criteria } },
    );

    expect(getIds(response.evaluationResults.nodes)).toEqual(ids);
    expect(response.evaluationGroups[0]?.count ?? 0).toBe(ids.length);
    expect(
      getIds(response.journey.results.testCases.nodes.flatMap(({ evaluations }) => evaluations)),
    ).toEqual(ids);
  },
);

const COUNT_QUERY = `query ($filter: EvaluationFilter) {
  evaluationResults(filter: $filter, first: 1000) { nodes { id } }
  evaluationGroups(filter: $filter) { count }
  journey(id: "j") { results {
    evaluationSummary(filter: $filter) { metrics { name } }
    testCases { nodes { evaluations(filter: $filter) { id } } }
  } }
}`;
const CRITERIA_PATH = '/v1/evaluator-criteria';

const createResults = (count, fields) =>
  Array.from({ length: count }, () => createLinkedResult('c1', fields));

describe.each([
  ['listed', undefined],
  ['not listed (404)', { status: 404 }],
  ['not listed (403)', { status: 403 }],
])('when the criteria are %s', (_name, fault) => {
  it.each([
    [
      'tone',
      200,
      [...createResults(140, { criteria: 'tone:7' }), ...createResults(60, { criteria: 'tone' })],
    ],
    ['tone', 2, createResults(2, { criteria: 'tone:21' })],
    [
      'tone',
      2,
      [
        createLinkedResult('c1', { criteria: 'tone', criteria_revision: 40 }),
        createLinkedResult('c1', { criteria: 'tone:41' }),
      ],
    ],
    [
      'tone',
      2,
      [createLinkedResult('c1', { criteria: 'tone' }), createLinkedResult('c1', { criteria: 'tone:500' })],
    ],
    [
      'no-pii',
      2,
      [
        createLinkedResult('c1', { criteria: 'patronus:no-pii' }),
        createLinkedResult('c1', { criteria: 'patronus:no-pii:3' }),
      ],
    ],
    [' Patronus:TONE ', 1, [createLinkedResult('c1', { criteria: 'tone' })]],
    ['latency', 1, [createLinkedResult('c1', { criteria: 'latency', evaluation_type: 'client_evaluation' })]],
  ])('"%s" matches all %i results behind newer traffic (case %#)', async (criteria, count, results) => {
    const { data, simulator } = await startJourney({
      cases: [{}],
      results: [...results, ...createTraffic('other').slice(0, 150)],
    });
    if (fault) simulator.fail(fault, { path: CRITERIA_PATH });

    const { evaluationResults, evaluationGroups, journey } = await data(COUNT_QUERY, {
      filter: { criteria },
    });

    expect(evaluationResults.nodes).toHaveLength(count);
    expect(evaluationGroups).toEqual([{ count }]);
    expect(journey.results.testCases.nodes[0].evaluations).toHaveLength(count);
    expect(journey.results.evaluationSummary.metrics).toHaveLength(1);
  });
});

it('finds revisions behind rows so large that pages shrink', async () => {
  const largeRows = createTraffic('tone')
    .slice(0, 90)
    .map((row) => ({ ...row, evaluated_model_input: 'x'.repeat(200_000) }));
  const { data } = await startJourney({ results: [{ criteria: 'tone:7' }, ...largeRows] });

  expect(await data('{ evaluationGroups(filter: { criteria: "tone" }) { count } }')).toEqual({
    evaluationGroups: [{ count: 91 }],
  });
});

it.each(['CREATED_AT_ASC', 'CREATED_AT_DESC'])(
  'pages through interleaved stored names by %s',
  async (order) => {
    const results = createTraffic('tone')
      .slice(0, 11)
      .map((row, index) => ({ ...row, criteria: ['tone', 'tone:2', 'tone:2', 'tone:5'][index % 4] }));
    const { data } = await startJourney({ results });

    const ids = [];
    for (let pageInfo = { hasNextPage: true, endCursor: null }; pageInfo.hasNextPage;) {
      const { evaluationResults } = await data(
        `query ($after: String) {
        evaluationResults(filter: { criteria: "tone" }, orderBy: ${order}, first: 3, after: $after) {
          nodes { id } pageInfo { hasNextPage endCursor }
        }
      }`,
        { after: pageInfo.endCursor },
      );
      ids.push(...getIds(evaluationResults.nodes));
      pageInfo = evaluationResults.pageInfo;
    }

    const expected = results.map((_row, index) => String(index + 1));
    expect(ids).toEqual(order === 'CREATED_AT_ASC' ? expected : expected.toReversed());
  },
);

it.each([
  ['no-pii', 'patronus_evaluation', ['1']],
  ['no-pii', 'client_evaluation', ['1']],
  ['patronus:no-pii', 'patronus_evaluation', ['2']],
  ['NO-PII', 'patronus_evaluation', ['2', '1']],
])('prefers the exact name %s to a similar %s', async (criteria, evaluation_type, ids) => {
  const { data } = await startJourney({
    results: [{ criteria: 'no-pii', evaluation_type }, { criteria: 'patronus:no-pii' }],
  });

  expect(getIds((await data(COUNT_QUERY, { filter: { criteria } })).evaluationResults.nodes)).toEqual(ids);
});

it('matches every stored name of a criterion that is no longer listed', async () => {
  const unlisted = { evaluation_type: 'client_evaluation', criteria_revision: 7 };
  const { data } = await startJourney({
    results: [
      { ...unlisted, criteria: 'tone:7' },
      { ...unlisted, criteria: 'tone' },
    ],
  });

  expect((await data(COUNT_QUERY, { filter: { criteria: 'tone' } })).evaluationGroups).toEqual([
    { count: 2 },
  ]);
});

it('reads past the first page of the list of criteria', async () => {
  const results = Array.from({ length: 1001 }, (_, index) => ({ criteria: `check-${index}:2` }));
  const { data, simulator } = await startJourney({ results });

  expect(await data('{ evaluationGroups(filter: { criteria: "check-1000" }) { count } }')).toEqual({
    evaluationGroups: [{ count: 1 }],
  });
  expect(simulator.callsTo(CRITERIA_PATH).map(({ query }) => query.offset)).toEqual(['0', '1000']);
});

it.each([
  [
    'acme:tome',
    'names "acme:tome", which is no criterion of this account. Patronus AI has "acme:tone" (the closest match), "tier:3".',
  ],
  [
    'tier',
    'names "tier", which is no criterion of this account. Patronus AI has "tier:3" (the closest match), "acme:tone".',
  ],
  ['acme:tone:13', 'names revision 13 of "acme:tone", whose last revision is 12.'],
])('rejects the unknown name %s in every field, and gives the right one', async (criteria, message) => {
  const { query } = await startJourney({ cases: [{}], results });

  const { errors, codes } = await query(COUNT_QUERY, { filter: { criteria } });

  expect(codes).toEqual(['BAD_USER_INPUT']);
  expect(errors.map((error) => error.message)).toEqual(Array(4).fill(`filter.criteria ${message}`));
});

describe('in an old account', () => {
  const PAGE = 'query ($filter: EvaluationFilter) { evaluationResults(filter: $filter) { nodes { id } } }';

  function startAgedGateway() {
    const dataset = new AgedAccount({ productionPerDay: 5_000 });
    const created_at = new Date(Date.now() - 200 * 86_400_000).toISOString();
    dataset.addResult({ criteria: 'tone:21', criteria_revision: 21, created_at });
    return startGateway({ dataset, settings: { MAX_RESULTS_READ: '3000' } });
  }

  it.each([
    ['patronus:no-pii', 100, 4],
    ['no-pii', 100, 5],
    ['tone:21', 1, 4],
    ['mistyped', undefined, 3],
  ])('reads a page of %s without reading other criteria', async (criteria, count, maxCalls) => {
    const { query, simulator } = await startAgedGateway();

    const { data } = await query(PAGE, { filter: { criteria } });

    expect(data.evaluationResults?.nodes.length).toBe(count);
    expect(simulator.served.calls).toBeLessThanOrEqual(maxCalls);
    expect(simulator.served.bytes).toBeLessThan(600_000);
  });

  it('rejects a locally matched page that lies behind too many other results, with a hint that works', async () => {
    const { query, data, simulator } = await startAgedGateway();
    simulator.fail({ status: 404 }, { path: CRITERIA_PATH });

    const { errors, codes } = await query(PAGE, { filter: { criteria: 'tone:9' } });

    expect(codes).toEqual(['LIMIT_EXCEEDED']);
    expect(errors[0].message).toMatch(/3,000 evaluation results.*"tone:9".*afterDatetime.*MAX_RESULTS_READ/);
    expect(simulator.callsTo('/v1/evaluation-results').length).toBeLessThanOrEqual(6);
    const afterDatetime = new Date(Date.now() - 3_600_000).toISOString();
    expect(await data(PAGE, { filter: { criteria: 'tone:9', afterDatetime } })).toEqual({
      evaluationResults: { nodes: [] },
    });
  });
});
