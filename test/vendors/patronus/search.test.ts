import { describe, expect, it } from 'vitest';
import { createResult } from '../../../src/simulator/dataset.ts';
import { startGateway } from '../../gateway.ts';

const SEARCH =
  'query ($filter: EvaluationFilter) { evaluationResults(filter: $filter, orderBy: CREATED_AT_ASC) { nodes { id } } }';
const UUID = '405d8375-3514-403b-8c43-83ae74cfe0e9';

const createDataset = (...rows: object[]) => ({
  journeys: [],
  testRuns: [],
  results: rows.map((row, index) => createResult({ id: String(index + 1), ...row })),
});

async function queryIds(gateway, filter: object) {
  return (await gateway.data(SEARCH, { filter })).evaluationResults.nodes.map(({ id }) => id);
}

it('sends every filter that Patronus has under its own name, and no other', async () => {
  const gateway = await startGateway();
  const filter = {
    app: ' support-bot ',
    projectId: UUID.toUpperCase(),
    experimentId: '12',
    evaluationRunId: '115235600959424863',
    evaluatorId: 'judge',
    evaluatorFamily: 'Judge',
    evaluatorProfilePublicId: UUID,
    criteria: 'patronus:is-polite',
    profileName: 'system:is-polite',
    afterDatetime: '2026-11-01T02:00:00.000001+02:00',
    beforeDatetime: '2026-11-02T00:00:00.999999Z',
    afterId: '115235600959424861',
    beforeId: '115235600959424867',
    explain: false,
    explainStrategy: 'ON_SUCCESS',
    pass: false,
    scoreRawMin: 0,
    scoreRawMax: 0.75,
    tags: [{ key: 'Model_Version', value: ' 1.0' }],
    datasetId: 'refunds',
    favorite: true,
    evaluationFeedbackStatus: 'NOT_GIVEN',
    evaluationType: 'annotation',
    model: 'atlas',
    textContains: 'fee',
  };
  const { __type } = await gateway.data(
    '{ __type(name: "EvaluationFilter") { inputFields(includeDeprecated: true) { name } } }',
  );
  expect(__type.inputFields.map(({ name }) => name).sort()).toEqual(Object.keys(filter).sort());

  await queryIds(gateway, filter);

  const { body } = gateway.simulator.calls.at(-1);
  expect(body).toContain('"after_id":115235600959424861,"before_id":115235600959424867');
  expect(JSON.parse(body)).toEqual({
    app: 'support-bot',
    project_id: UUID,
    experiment_id: '12',
    evaluation_run_id: '115235600959424863',
    evaluator_id: 'judge',
    evaluator_family: 'Judge',
    evaluator_profile_public_id: UUID,
    criteria: 'patronus:is-polite',
    profile_name: 'system:is-polite',
    after_datetime: '2026-11-01T00:00:00.000001Z',
    before_datetime: '2026-11-02T00:00:00.999999Z',
    after_id: expect.any(Number),
    before_id: expect.any(Number),
    explain: false,
    explain_strategy: 'on-success',
    pass: false,
    score_raw_min: expect.closeTo(0, 8),
    score_raw_max: expect.closeTo(0.75, 8),
    tags: { Model_Version: ' 1.0' },
    dataset_id: 'refunds',
    favorite: true,
    evaluation_feedback_status: 'notgiven',
    evaluation_type: 'annotation',
    order: 'created_at',
    limit: expect.any(Number),
  });
});

describe.each(['inclusive', 'exclusive'] as const)('with a vendor whose bounds are %s', (bounds) => {
  it('excludes both ends of a time range, to the microsecond', async () => {
    const toTimestamp = (micros: number) => `2026-11-01T12:00:00.00000${micros}Z`;
    const dataset = createDataset(...[1, 2, 3, 4].map((micros) => ({ created_at: toTimestamp(micros) })));
    const gateway = await startGateway({ bounds, dataset });

    expect(
      await queryIds(gateway, { afterDatetime: toTimestamp(1), beforeDatetime: toTimestamp(4) }),
    ).toEqual(['2', '3']);
  });

  it('includes both ends of a score range', async () => {
    const dataset = createDataset(
      ...[0.3 - 1e-12, 0.3, 0.7, 0.7 + 1e-12, null].map((score_raw) => ({ score_raw })),
    );
    const gateway = await startGateway({ bounds, dataset });

    expect(await queryIds(gateway, { scoreRawMin: 0.3, scoreRawMax: 0.7 })).toEqual(['2', '3']);
  });
});

it('matches tags exactly even if the vendor ignores their case', async () => {
  const dataset = createDataset({ tags: { model: 'A' } }, { tags: { model: 'a' } });
  const gateway = await startGateway({ tagCase: 'ignored', dataset });

  expect(await queryIds(gateway, { tags: [{ key: 'model', value: 'a' }] })).toEqual(['2']);
});

it('applies evaluationType even if the vendor ignores it', async () => {
  const gateway = await startGateway();
  const { results } = createDataset(
    { evaluation_type: 'annotation' },
    { evaluation_type: 'client_evaluation' },
  );
  gateway.simulator.fail({ status: 200, body: JSON.stringify({ results }) });

  expect(await queryIds(gateway, { evaluationType: 'annotation' })).toEqual(['1']);
});

it('matches nothing, with no call, when one tag is given two values', async () => {
  const gateway = await startGateway({
    dataset: createDataset({ tags: { model: 'a' } }, { tags: { model: 'b' } }),
  });
  const tags = ['a', 'b'].map((value) => ({ key: 'model', value }));

  expect(await queryIds(gateway, { tags })).toEqual([]);
  expect(gateway.simulator.calls).toEqual([]);
});
