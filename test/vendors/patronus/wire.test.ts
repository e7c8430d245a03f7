import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { startGateway } from '../../gateway.ts';

// Written by hand from the vendor's documented shape, so that it shares no mistake with the simulator.
const EVERY_FIELD = readFileSync(new URL('../../fixtures/patronus-result.json', import.meta.url), 'utf8');

const FIELDS = `
  id testCaseId logId app projectId experimentId createdAt evaluatorId evaluatorFamily evaluatorProfilePublicId
  criteria criteriaRevision profileName evaluatedModelSystemPrompt evaluatedModelRetrievedContext
  evaluatedModelInput evaluatedModelOutput evaluatedModelGoldAnswer evaluatedModelAttachments { url mediaType usageType }
  evaluatedModelId evaluatedModelName evaluatedModelProvider evaluatedModelParams evaluatedModelSelectedModel
  explainStrategy pass scoreRaw textOutput evaluationMetadata explanation evaluationDuration explanationDuration
  additionalInfo { positions extra confidenceInterval { strategy alpha lower median upper } }
  evaluationRunId datasetId datasetSampleId tags { key value } tag(key: "dataset-version") inherited: tag(key: "toString")
  external favorite evaluationFeedback usageTokens metricName metricDescription evaluationType annotationCriteriaId`;

async function readRow(row: string, fields = FIELDS) {
  const gateway = await startGateway();
  gateway.simulator.fail({ status: 200, body: `{"results":[${row}],"evaluation_result":${row}}` });
  const { data, errors, codes } = await gateway.query(`{
    evaluationResults { nodes { ${fields} } }
    evaluationResult(id: "115235600959424861") { ${fields} }
  }`);
  expect(data.evaluationResults?.nodes[0] ?? null).toEqual(data.evaluationResult);
  return { result: data.evaluationResult, errors, codes, gateway };
}

it('gives every documented field its exact value', async () => {
  const { result, errors, gateway } = await readRow(EVERY_FIELD);

  expect(errors).toBeUndefined();
  expect(gateway.simulator.callsTo('/v1/evaluation-results/115235600959424861')).toHaveLength(1);
  expect(result).toEqual({
    id: '115235600959424861',
    testCaseId: null,
    logId: '14b5977f-7a80-40ca-bb79-eca6c2abdb34',
    app: 'support-bot',
    projectId: '405d8375-3514-403b-8c43-83ae74cfe0e9',
    experimentId: '9007199254740995',
    createdAt: '2025-10-08T14:26:04.330010Z',
    evaluatorId: 'judge-large-2024-08-08',
    evaluatorFamily: 'Judge',
    evaluatorProfilePublicId: 'fe6c9202-ffdb-40d8-8a8e-7e5c0b0c2a11',
    criteria: 'patronus:is-concise',
    criteriaRevision: 3,
    profileName: 'system:is-concise',
    evaluatedModelSystemPrompt: 'Be brief.',
    evaluatedModelRetrievedContext: ['Refunds take 5 days.', '返金は5日です。'],
    evaluatedModelInput: 'Où est mon remboursement ? 🙂',
    evaluatedModelOutput: 'In 5 days.',
    evaluatedModelGoldAnswer: '',
    evaluatedModelAttachments: [
      { url: 'https://files.example.com/a.png', mediaType: 'image/png', usageType: 'evaluated_model_input' },
    ],
    evaluatedModelId: 'model-1',
    evaluatedModelName: 'Support bot',
    evaluatedModelProvider: 'example',
    evaluatedModelParams: { temperature: 0.2, top_p: 1 },
    evaluatedModelSelectedModel: 'example-large',
    explainStrategy: 'ON_FAIL',
    pass: false,
    scoreRaw: 0.25,
    textOutput: 'wordy',
    additionalInfo: {
      positions: [[0, 4], null],
      extra: { snake_key: 1 },
      confidenceInterval: { strategy: 'full-history', alpha: 0.05, lower: 0.1, median: 0.2, upper: 0.4 },
    },
    evaluationMetadata: { then: 'later', trace: '12345678901234567891', note: '"id": 12345678901234567891' },
    explanation: 'It repeats itself.',
    evaluationDuration: 4.44,
    explanationDuration: 90_061.5,
    evaluationRunId: '115235600959424863',
    datasetId: 'refund-questions',
    datasetSampleId: '9007199254740993',
    tags: [
      { key: 'model_version', value: '1.0' },
      { key: 'dataset-version', value: 'a b' },
      { key: '__proto__', value: 'kept' },
    ],
    tag: 'a b',
    inherited: null,
    external: false,
    favorite: true,
    evaluationFeedback: false,
    usageTokens: 687,
    metricName: 'Concision',
    metricDescription: 'Says it once.',
    evaluationType: 'patronus_evaluation',
    annotationCriteriaId: '0b1d0c52-55f1-4a3a-9d0e-3f5b8f7d6e21',
  });
});

it('returns null for all that a bare result omits', async () => {
  const { result, errors } = await readRow('{"id":115235600959424861}');

  expect(errors).toBeUndefined();
  expect(Object.entries(result).filter(([, value]) => value !== null)).toEqual([
    ['id', '115235600959424861'],
    ['tags', []],
  ]);
});

it.each([
  ['"profile_name":"system:old"', 'criteria', 'system:old'],
  ['"explain_strategy":"on-tuesdays"', 'explainStrategy', 'UNKNOWN'],
  ['"created_at":"2026-01-02T03:04:05"', 'createdAt', '2026-01-02T03:04:05.000000Z'],
  ['"created_at":"2026-01-02 03:04:05.123456789+02:00"', 'createdAt', '2026-01-02T01:04:05.123456789Z'],
  ['"evaluation_duration":1.5', 'evaluationDuration', 1.5],
  ['"evaluation_duration":"2.5"', 'evaluationDuration', 2.5],
  ['"evaluation_duration":"PT2M"', 'evaluationDuration', 120],
  ['"dataset_sample_id":"row-7"', 'datasetSampleId', 'row-7'],
  ['"evaluated_model_retrieved_context":"One."', 'evaluatedModelRetrievedContext', ['One.']],
  ['"evaluation_metadata":[1]', 'evaluationMetadata', [1]],
  ['"score_raw":100000000000000000000', 'scoreRaw', 1e20],
])('reads %s', async (json, field, expected) => {
  const { result } = await readRow(`{"id":"1",${json}}`, field);
  expect(result).toEqual({ [field]: expected });
});

it.each([
  ['"pass":"SECRET"', 'pass'],
  ['"tags":["SECRET"]', 'tags'],
  ['"evaluation_duration":"SECRET"', 'evaluation_duration'],
])('names the field, and not its value, when a response has %s', async (json, field) => {
  const { errors, codes } = await readRow(`{"id":"1",${json}}`, 'pass tags { key } evaluationDuration');

  expect(codes).toEqual(['VENDOR_BAD_RESPONSE']);
  expect(errors.map(({ message }) => message)).toEqual([
    expect.stringContaining(field),
    expect.stringContaining(field),
  ]);
  expect(JSON.stringify(errors)).not.toContain('SECRET');
});

it.each([404, 405, 410])(
  'says that the endpoints may have been retired when they answer %i',
  async (status) => {
    const gateway = await startGateway();
    gateway.simulator.fail({ status });

    const { errors } = await gateway.query('{ evaluationResult(id: 7) { id } evaluationGroups { key } }');

    const retired = { message: expect.stringContaining('may have been retired') };
    expect(errors).toMatchObject([retired, retired]);
  },
);

it('fails a page that is ordered by a time that cannot be read, but gives the result by its id', async () => {
  const gateway = await startGateway();
  const row = '{"id":"1","pass":true,"created_at":"SECRET"}';
  gateway.simulator.fail({ status: 200, body: `{"results":[${row}],"evaluation_result":${row}}` });

  const { data, errors } = await gateway.query(
    '{ evaluationResults { nodes { id } } evaluationResult(id: 1) { pass createdAt } }',
  );

  expect(data).toEqual({ evaluationResults: null, evaluationResult: { pass: true, createdAt: null } });
  expect(errors.map(({ message }) => message)).toEqual(Array(2).fill(expect.stringContaining('created_at')));
  expect(JSON.stringify(errors)).not.toContain('SECRET');
});

it('reports a missing result as not found, and a missing search endpoint as rejected', async () => {
  const gateway = await startGateway();
  expect((await gateway.query('{ evaluationResult(id: 7) { id } }')).codes).toEqual(['NOT_FOUND']);

  gateway.simulator.fail({ status: 404 });
  const { data, codes } = await gateway.query('{ evaluationResults { nodes { id } } }');
  expect({ data, codes }).toEqual({ data: { evaluationResults: null }, codes: ['VENDOR_REJECTED'] });
});
