// What each workload asks for, the data behind it, and the answer every gateway must give.
import { generate, TEST_CASE_TAG } from './dataset.js';

const ids = (prefix, length = 64) => Array.from({ length }, (_, index) => `${prefix}-${index}`);
const pick = (fields) => (row) => Object.fromEntries(fields.map((field) => [field, row[field]]));

export const CASE_FIELDS = [
  'testCaseId',
  'testRunId',
  'name',
  'journeyStateIds',
  'journeyPath',
  'status',
  'success',
  'completionTime',
];
export const METRIC_FIELDS = ['journeyStateIds', 'name', 'avgScore', 'passed', 'failed'];
export const RESULT_FIELDS = [
  'id',
  'created_at',
  'evaluator_id',
  'criteria',
  'pass',
  'score_raw',
  'explanation',
  'evaluated_model_input',
  'evaluated_model_output',
  'tags',
];
export const JOIN_CASE_FIELDS = ['testCaseId', 'name', 'success'];
export const JOIN_RESULT_FIELDS = ['id', 'criteria', 'pass', 'score_raw'];

const sortedBy = (key) => (rows) => rows.toSorted((a, b) => (key(a) < key(b) ? -1 : 1));
const byId = sortedBy((row) => row.id);
const byCase = sortedBy((row) => row.testCaseId);
const byMetric = sortedBy((row) => `${row.journeyStateIds} ${row.name}`);

const journey = (testCases, journeys) => ({
  operation: 'journey',
  connections: 16,
  ids: ids('journey', journeys),
  dataset: () => generate({ journeys: ids('journey', journeys).map((id) => ({ id, testCases })) }),
  expected: (dataset, id) => dataset.journeys[id],
  normalize: (answer) => ({
    testCases: byCase(answer.testCases).map(pick(CASE_FIELDS)),
    metrics: byMetric(answer.metrics).map(pick(METRIC_FIELDS)),
  }),
});

const search = {
  operation: 'search',
  connections: 16,
  ids: ids('experiment'),
  dataset: () => generate({ experiments: ids('experiment').map((id) => ({ id, results: 200 })) }),
  expected: (dataset, id) => dataset.results.filter((result) => result.experiment_id === id),
  normalize: (results) => byId(results).map(pick(RESULT_FIELDS)),
};

const join = (unrelated) => ({
  operation: 'join',
  connections: 1,
  latencyMs: 50,
  ids: ['journey'],
  dataset: () =>
    generate({
      journeys: [{ id: 'journey', testCases: 500, evaluationsEach: 3 }],
      experiments: [{ id: 'unrelated', results: unrelated }],
    }),
  expected(dataset, id) {
    const linked = dataset.results.filter((result) => result.tags[TEST_CASE_TAG]);
    const evaluationsOf = (testCaseId) =>
      linked.filter((result) => result.tags[TEST_CASE_TAG] === testCaseId);
    return dataset.journeys[id].testCases.map((each) => ({
      ...each,
      evaluations: evaluationsOf(each.testCaseId),
    }));
  },
  normalize: (testCases) =>
    byCase(testCases).map((each) => ({
      ...pick(JOIN_CASE_FIELDS)(each),
      evaluations: byId(each.evaluations).map(pick(JOIN_RESULT_FIELDS)),
    })),
});

export const workloads = {
  small: journey(20),
  large: journey(2000),
  search,
  join: join(0),
  'join-busy': join(50_000),
  dashboard: { ...journey(2000, 8), settings: { CACHE_TTL_SECONDS: '5' } },
};
