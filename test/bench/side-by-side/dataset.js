// Seeded data in the vendors' wire format. Figures stay comparable only while it stays the same.

export const TEST_CASE_TAG = 'confident_test_case_id';
const LINKED_APP = 'support-bot';

const PATHS = [
  ['greet', 'identify', 'refund', 'verify', 'approve'],
  ['greet', 'identify', 'refund', 'verify', 'deny'],
  ['greet', 'identify', 'track', 'resolve'],
  ['greet', 'identify', 'complain', 'escalate'],
];
const METRICS = ['Conversation Completeness', 'Role Adherence'];
const CRITERIA = ['patronus:hallucination', 'patronus:is-polite', 'patronus:no-pii'];
const WORDS = 'order refund parcel café invoice "quoted" delayed account policy 返金 address card'.split(' ');
const EPOCH_MICROS = Date.UTC(2026, 10, 1) * 1000;
const FIRST_ID = 115_300_000_000_000_001n; // past 2^53, so a float cannot tell neighbours apart

function seededRandom(seed) {
  let state = seed >>> 0;
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

function formatMicros(micros) {
  const seconds = new Date(Math.floor(micros / 1e6) * 1000).toISOString().slice(0, 19);
  return `${seconds}.${String(micros % 1e6).padStart(6, '0')}Z`;
}

/** The `index`th Patronus result, one every 1,237 microseconds. */
function evaluationResult(index, fields, random) {
  const text = (words) =>
    Array.from({ length: words }, () => WORDS[Math.floor(random() * WORDS.length)]).join(' ');
  const score = Math.round(random() * 1000) / 1000;
  const criteria = CRITERIA[index % CRITERIA.length];
  return {
    id: String(FIRST_ID + BigInt(index)),
    log_id: `14b5977f-7a80-40ca-bb79-${String(index).padStart(12, '0')}`,
    app: LINKED_APP,
    project_id: '405d8375-3514-403b-8c43-83ae74cfe0e9',
    experiment_id: null,
    created_at: formatMicros(EPOCH_MICROS + index * 1237),
    evaluator_id: 'judge-large-2024-08-08',
    profile_name: criteria,
    criteria,
    criteria_revision: 1,
    evaluated_model_system_prompt: text(20),
    evaluated_model_retrieved_context: [text(20)],
    evaluated_model_input: text(15),
    evaluated_model_output: text(30),
    evaluated_model_gold_answer: null,
    evaluated_model_attachments: null,
    explain_strategy: 'always',
    pass: score >= 0.2,
    score_raw: score,
    text_output: null,
    additional_info: { positions: null, extra: null, confidence_interval: null },
    evaluation_metadata: null,
    explanation: text(25),
    evaluation_duration: `PT${(0.2 + random() * 4).toFixed(3)}S`,
    explanation_duration: 'PT0S',
    evaluation_run_id: null,
    evaluator_family: 'Judge',
    evaluator_profile_public_id: null,
    evaluated_model_id: null,
    evaluated_model_name: 'support-bot',
    evaluated_model_provider: null,
    evaluated_model_params: null,
    evaluated_model_selected_model: null,
    dataset_id: null,
    dataset_sample_id: null,
    tags: {},
    external: false,
    favorite: false,
    evaluation_feedback: null,
    usage_tokens: 300 + (index % 400),
    metric_name: null,
    metric_description: null,
    evaluation_type: 'patronus_evaluation',
    annotation_criteria_id: null,
    ...fields,
  };
}

function testCase(journeyId, index, random) {
  const intended = PATHS[index % PATHS.length];
  const roll = random();
  const walked =
    roll < 0.7 ? intended : roll < 0.85 ? intended.slice(0, 3) : [...intended.slice(0, 2), 'smalltalk'];
  return {
    testCaseId: `${journeyId}-case-${index}`,
    testRunId: `${journeyId}-run-${Math.floor(index / PATHS.length) % 2}`,
    name: `${intended.at(-1)} #${index}`,
    journeyStateIds: intended,
    journeyPath: walked.flatMap((state) => (random() < 0.3 ? [state, state] : [state])),
    status: 'COMPLETED',
    success: random() < (walked === intended ? 0.9 : 0.4),
    completionTime: Math.round(50 + random() * 200) / 10,
  };
}

function pathMetrics(testCases) {
  return PATHS.flatMap((path) => {
    const cases = testCases.filter((each) => each.journeyStateIds === path);
    const passed = cases.filter((each) => each.success).length;
    if (cases.length === 0) return [];
    return METRICS.map((name) => ({
      journeyStateIds: path,
      name,
      avgScore: passed / cases.length,
      passed,
      failed: cases.length - passed,
    }));
  });
}

/**
 * @param journeys `{ id, testCases, evaluationsEach }[]`; linked results carry the test-case tag.
 * @param experiments `{ id, results }[]`: results that belong to no test case.
 */
export function generate({ journeys = [], experiments = [] }) {
  const random = seededRandom(1);
  const dataset = { journeys: {}, results: [] };
  const add = (fields) => dataset.results.push(evaluationResult(dataset.results.length, fields, random));
  for (const { id, testCases: count, evaluationsEach = 0 } of journeys) {
    const testCases = Array.from({ length: count }, (_, index) => testCase(id, index, random));
    dataset.journeys[id] = { testCases, metrics: pathMetrics(testCases) };
    for (const { testCaseId } of testCases) {
      const tags = { [TEST_CASE_TAG]: testCaseId };
      for (let n = 0; n < evaluationsEach; n++) add({ tags });
    }
  }
  for (const { id, results } of experiments) {
    for (let n = 0; n < results; n++)
      add({ app: null, experiment_id: id, dataset_sample_id: n, tags: { model_version: '1.0.0' } });
  }
  return dataset;
}
