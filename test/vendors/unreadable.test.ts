import { describe, expect, it } from 'vitest';
import { createLinkedResult, createMetric, createRun, startJourney } from '../fixtures/journey.ts';

const withOneChanged = (changes: object) =>
  startJourney({ cases: [{}, {}], results: [createLinkedResult('c1'), createLinkedResult('c2', changes)] });

const listFailedFields = (errors) => errors?.map(({ path }) => path.at(-1));

const TOTALS = `
  evaluationGroups { count passRate { passed } }
  journey(id: "j") { results { evaluationSummary { linked passRate { passed } metrics { passRate { passed } } } } }`;

const RIGHT_TOTALS = {
  evaluationGroups: [{ count: 2, passRate: { passed: 2 } }],
  journey: {
    results: {
      evaluationSummary: { linked: 2, passRate: { passed: 2 }, metrics: [{ passRate: { passed: 2 } }] },
    },
  },
};

describe('a Patronus result', () => {
  it.each([
    [{ evaluated_model_retrieved_context: 'One.' }, 'evaluatedModelRetrievedContext', ['One.']],
    [
      { evaluated_model_retrieved_context: ['One.', { page: 2 }] },
      'evaluatedModelRetrievedContext',
      ['One.', '{"page":2}'],
    ],
    [{ additional_info: { extra: [1] } }, 'additionalInfo { extra }', { extra: [1] }],
    [
      { tags: { confident_test_case_id: 'c2', attempt: 2, live: false, ids: [1], none: null } },
      'tags { value }',
      ['c2', '2', 'false', '[1]'].map((value) => ({ value })),
    ],
  ])('with %j is read as it was meant', async (changes, selection, value) => {
    const { data } = await withOneChanged(changes);

    expect(await data(`{ ${TOTALS} evaluationResult(id: 2) { value: ${selection} } }`)).toEqual({
      ...RIGHT_TOTALS,
      evaluationResult: { value },
    });
  });

  it.each([
    [{ usage_tokens: 3e9 }, 'usageTokens'],
    [{ usage_tokens: 'many' }, 'usageTokens'],
    [{ score_raw: 'high' }, 'scoreRaw'],
    [{ favorite: 'yes' }, 'favorite'],
    [{ explain_strategy: 1 }, 'explainStrategy'],
    [{ criteria_revision: 'latest' }, 'criteriaRevision'],
    [{ dataset_sample_id: 1.5 }, 'datasetSampleId'],
    [{ evaluated_model_output: { text: 'Hi' } }, 'evaluatedModelOutput'],
    [{ evaluated_model_attachments: ['a.png'] }, 'evaluatedModelAttachments { url }'],
    [{ additional_info: 'none' }, 'additionalInfo { extra }'],
  ])('with %j fails that field alone, and only when it is asked for', async (changes, selection) => {
    const { data, query } = await withOneChanged(changes);

    const asked = await query(
      `{ evaluationResults(orderBy: CREATED_AT_ASC) { nodes { pass value: ${selection} } } }`,
    );

    expect(await data(`{ ${TOTALS} }`)).toEqual(RIGHT_TOTALS);
    expect(asked.data.evaluationResults.nodes).toMatchObject([{ pass: true }, { pass: true, value: null }]);
    expect(asked.errors).toMatchObject([
      { path: ['evaluationResults', 'nodes', 1, 'value'], extensions: { code: 'VENDOR_BAD_RESPONSE' } },
    ]);
  });

  it.each([
    [{ score_raw: 'high' }, ['averageScore', 'score', 'mean']],
    [{ evaluation_duration: 'soon' }, ['duration']],
    [{ usage_tokens: 'many' }, ['usageTokens']],
  ])('with %j fails only the totals that need it', async (changes, fields) => {
    const { query } = await withOneChanged(changes);

    const { data, errors } = await query(`{ ${TOTALS}
      evaluationGroups { averageScore score { p50 } duration { p50 } usageTokens }
      journey(id: "j") { results { evaluationSummary { metrics { mean: averageScore } } } }
    }`);

    expect(data).toMatchObject(RIGHT_TOTALS);
    expect(listFailedFields(errors).sort()).toEqual(fields.toSorted());
  });

  it('with tags that are no object fails `tag` alone, and the page for `tags`, which cannot be null', async () => {
    const { query } = await withOneChanged({ tags: 'live' });
    const queryField = (field) =>
      query(`{ evaluationResults(orderBy: CREATED_AT_ASC) { nodes { id ${field} } } }`);

    const [one, all] = [
      await queryField('tag(key: "confident_test_case_id")'),
      await queryField('tags { key }'),
    ];

    expect(one.data.evaluationResults.nodes).toEqual([
      { id: '1', tag: 'c1' },
      { id: '2', tag: null },
    ]);
    expect(listFailedFields(one.errors)).toEqual(['tag']);
    expect(all).toMatchObject({ data: { evaluationResults: null }, codes: ['VENDOR_BAD_RESPONSE'] });
    expect(listFailedFields(all.errors)).toEqual(['tags']);
  });

  it('with a verdict that cannot be read is counted, but gives no rate', async () => {
    const { data, query } = await withOneChanged({ pass: 'maybe' });

    expect(await data('{ evaluationGroups { count } }')).toEqual({ evaluationGroups: [{ count: 2 }] });
    expect(await query(`{ ${TOTALS} }`)).toMatchObject({
      data: { evaluationGroups: null, journey: { results: { evaluationSummary: null } } },
      codes: ['VENDOR_BAD_RESPONSE'],
    });
  });

  it("with a verdict that cannot be read spoils no other test case's summary", async () => {
    const { journey } = await startJourney({
      cases: [{ testRunId: 'run-1' }, ...Array(20).fill({ testRunId: 'run-2' })],
      results: [createLinkedResult('c1', { pass: 'maybe' }), createLinkedResult('c2')],
    });

    expect(await journey('testRun { evaluationSummary { linked } }')).toEqual({
      testRun: { evaluationSummary: { linked: 1 } },
    });
  });

  it('with a time that cannot be read counts wherever its time plays no part', async () => {
    const { data, query, simulator, dataset } = await withOneChanged({});
    const results = [dataset.results[0], { ...dataset.results[1], created_at: 'noon' }];
    simulator.fail({ status: 200, body: JSON.stringify({ results }) }, { path: '/v1/evaluation-results' });

    expect(await data(`{ ${TOTALS} }`)).toEqual(RIGHT_TOTALS);
    expect((await query('{ evaluationGroups(groupBy: DAY) { count } }')).codes).toEqual([
      'VENDOR_BAD_RESPONSE',
    ]);
  });
});

describe('a Confident conversation', () => {
  const TRANSCRIPT = `scenario evaluationCost metrics { name score reason success }
    turns { role content retrievalContext toolsCalled { name reasoning } }`;

  it.each([
    [{ scenario: ['Late'] }, 'scenario'],
    [{ turns: [{ role: 'user', content: [{ type: 'image' }] }] }, 'content'],
    [{ turns: [{ role: 'user', toolsCalled: [{ name: 'find', reasoning: 1 }] }] }, 'reasoning'],
    [{ turns: [{ role: 'user', toolsCalled: ['find'] }] }, 'toolsCalled'],
    [{ turns: [{ content: 'No role' }] }, 'turns'],
    [{ metrics: [createMetric('Tone', 1, { reason: { text: 'Kind.' } })] }, 'reason'],
    [{ metrics: [createMetric('Tone', 1, { score: 'high' })] }, 'score'],
  ])('with %j fails that field alone, and only when it is asked for', async (changes, field) => {
    const metrics = [createMetric('Tone', 1)];
    const { journey, tryJourney } = await startJourney({
      cases: [
        { scenario: 'Fine', metrics },
        { metrics, ...changes },
      ],
    });

    const { data, errors } = await tryJourney(
      `testRun { testCases { nodes { conversation { ${TRANSCRIPT} } } } }`,
    );

    expect(listFailedFields(errors)).toEqual([field]);
    expect(data.journey.testRun.testCases.nodes[0].conversation.scenario).toBe('Fine');
    expect(await journey('testRun { metrics { passRate { passed } } }')).toEqual({
      testRun: { metrics: [{ passRate: { passed: 2 } }] },
    });
  });

  it('with a verdict that cannot be read gives its run no metrics', async () => {
    const { tryJourney } = await startJourney({
      cases: [{ metrics: [createMetric('Tone', 1, { success: 'yes' })] }],
    });

    expect(await tryJourney('testRun { metrics { name } }')).toMatchObject({
      data: { journey: { testRun: { metrics: null } } },
      codes: ['VENDOR_BAD_RESPONSE'],
    });
  });
});

it("fails only a run's detail that cannot be read", async () => {
  const { tryJourney } = await startJourney({
    cases: [{}],
    runs: [createRun(1, { summary: 7, datasetAlias: 'shop' })],
  });

  const { data, errors } = await tryJourney('testRun { identifier datasetAlias summary }');

  expect(data.journey.testRun).toEqual({ identifier: 'v1', datasetAlias: 'shop', summary: null });
  expect(listFailedFields(errors)).toEqual(['summary']);
});
