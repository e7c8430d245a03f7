/** All that one customer has stored with the two vendors. */
export interface Dataset {
  /** Listed in this order. */
  journeys: SimulatedJourney[];
  testRuns: SimulatedRun[];
  results: SimulatedResult[];
  /** Marks every Confident endpoint as due for removal. */
  deprecated?: boolean;
}

export interface SimulatedJourney {
  id: string;
  name: string;
  description?: string | null;
  /** The first is the root. */
  states: { id: string; name: string }[];
  edges: { from: string; to: string; when: string }[];
  paths: string[][];
  testCases: SimulatedCase[];
}

export interface SimulatedRun {
  id: string;
  createdAt: string;
  identifier: string | null;
  status: string;
  datasetAlias?: string | null;
  /** The points of its overview. A plain string is sent as it is, as in the vendor's example. */
  summary?: string[] | string | null;
}

export interface SimulatedCase {
  testCaseId: string;
  testRunId: string;
  name: string;
  /** The planned route. */
  journeyStateIds: string[];
  /** The route taken, one state per user turn. */
  journeyPath: string[];
  status: string | null;
  success: boolean | null;
  /** In seconds. */
  completionTime: number | null;
  /** Determines which windows include the test case. Confident never sends it. */
  updatedAt: string;
  scenario?: string | null;
  expectedOutcome?: string | null;
  userDescription?: string | null;
  additionalMetadata?: Record<string, unknown> | null;
  /** By default, one exchange for each entry of `journeyPath`. */
  turns?: SimulatedTurn[];
  metrics: SimulatedMetric[];
  /** Only a run's v2 response has them. Path results count them only if `success` does. */
  expectations?: SimulatedExpectation[];
}

export interface SimulatedExpectation {
  kind: 'MUST' | 'MUST_NOT';
  condition: string;
  status: 'pass' | 'fail' | 'unable_to_evaluate' | null;
  reason?: string | null;
  evidence?: string | null;
}

export interface SimulatedTurn {
  /** By default, what `toTurnId` returns. Only v2 sends it. */
  id?: string;
  role: string;
  content: string;
  retrievalContext?: string[] | null;
  toolsCalled?: SimulatedToolCall[] | null;
}

export interface SimulatedToolCall {
  name: string;
  inputParameters?: Record<string, unknown> | null;
  output?: unknown;
  reasoning?: string | null;
}

export interface SimulatedMetric {
  name: string;
  score: number | null;
  threshold: number | null;
  success: boolean | null;
  reason?: string | null;
  error?: string | null;
  skipped?: boolean;
  flaky?: boolean;
  evaluationModel?: string | null;
  /** In US dollars. A test case's cost and a run's are the sums of these. */
  evaluationCost?: number | null;
}

/** A Patronus row, sent verbatim: a missing key stays missing, and a bigint becomes bare digits. */
export interface SimulatedResult {
  id: string;
  log_id?: string | null;
  app?: string | null;
  project_id?: string | null;
  experiment_id?: string | null;
  created_at?: string | null;
  evaluator_id?: string | null;
  evaluator_family?: string | null;
  evaluator_profile_public_id?: string | null;
  criteria?: string | null;
  criteria_revision?: number | null;
  profile_name?: string | null;
  evaluated_model_system_prompt?: string | null;
  evaluated_model_retrieved_context?: string[] | null;
  evaluated_model_input?: string | null;
  evaluated_model_output?: string | null;
  evaluated_model_gold_answer?: string | null;
  evaluated_model_attachments?: { url: string; media_type: string; usage_type?: string | null }[] | null;
  evaluated_model_id?: string | null;
  evaluated_model_name?: string | null;
  evaluated_model_provider?: string | null;
  evaluated_model_params?: Record<string, unknown> | null;
  evaluated_model_selected_model?: string | null;
  explain_strategy?: string | null;
  pass?: boolean | null;
  score_raw?: number | null;
  text_output?: string | null;
  additional_info?: Record<string, unknown> | null;
  evaluation_metadata?: Record<string, unknown> | null;
  explanation?: string | null;
  evaluation_duration?: string | number | null;
  explanation_duration?: string | number | null;
  evaluation_run_id?: number | bigint | null;
  dataset_id?: string | null;
  dataset_sample_id?: number | bigint | null;
  tags?: Record<string, string> | null;
  external?: boolean;
  favorite?: boolean | null;
  evaluation_feedback?: boolean | null;
  usage_tokens?: number | null;
  metric_name?: string | null;
  metric_description?: string | null;
  evaluation_type?: string | null;
  annotation_criteria_id?: string | null;
}

/** The id of a test case's turn, by its index from 0. */
export const toTurnId = (testCaseId: string, index: number) => `${testCaseId}-turn-${index + 1}`;

/** A completed case that passed and, unless `journeyPath` is set, followed its path. */
export function createTestCase(overrides: Partial<SimulatedCase> = {}): SimulatedCase {
  const { testCaseId = 'case-1', journeyStateIds = ['start', 'end'] } = overrides;
  return {
    testCaseId,
    testRunId: 'run-1',
    name: `Test case ${testCaseId}`,
    journeyStateIds,
    journeyPath: [...journeyStateIds],
    status: 'COMPLETED',
    success: true,
    completionTime: 12.4,
    updatedAt: '2026-11-01T12:00:00.000Z',
    metrics: [],
    ...overrides,
  };
}

/** An untagged result that passed. */
export function createResult(overrides: Partial<SimulatedResult> = {}): SimulatedResult {
  const { criteria = 'patronus:is-helpful' } = overrides;
  return {
    id: '117434089827532801',
    app: 'simulations',
    created_at: '2026-11-01T12:00:00.000000Z',
    evaluator_id: 'judge-large-2024-08-08',
    evaluator_family: 'Judge',
    criteria,
    profile_name: criteria,
    evaluated_model_input: 'Where is my order?',
    evaluated_model_output: 'It is on its way.',
    explain_strategy: 'on-fail',
    pass: true,
    score_raw: 1,
    explanation: null,
    evaluation_duration: 'PT1.25S',
    additional_info: { positions: null, extra: null, confidence_interval: null },
    tags: {},
    external: false,
    evaluation_type: 'patronus_evaluation',
    ...overrides,
  };
}
