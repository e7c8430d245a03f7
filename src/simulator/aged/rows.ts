import { createResult } from '../records.ts';
import type { SimulatedCase, SimulatedJourney, SimulatedResult, SimulatedTurn } from '../records.ts';
import type { CaseCoordinates, Shape } from './shape.ts';

export const TEST_CASE_TAG = 'confident_test_case_id';

const TURNS = 5;
const PATHS = [
  ['refund', 'verify', 'approve'],
  ['refund', 'verify', 'deny'],
  ['track', 'locate', 'resolve'],
  ['complain', 'soothe', 'escalate'],
].map((ending) => ['greet', 'identify', ...ending]);
export const CRITERIA = ['patronus:hallucination', 'patronus:is-polite', 'patronus:no-pii'];
const PASS_RATES = { testCase: 0.9, simulation: 0.97, production: 0.9 };

const selectCyclically = <T>(choices: T[], turn: number) => choices[turn % choices.length] as T;

const toTestCaseId = ({ journey, day, scenario }: CaseCoordinates) => `case-${journey}-${day}-${scenario}`;

export function parseTestCaseId(id: string): CaseCoordinates | undefined {
  const [journey = NaN, day = NaN, scenario = NaN] = id.split('-').slice(1).map(Number);
  const coordinates = { journey, day, scenario };
  return toTestCaseId(coordinates) === id ? coordinates : undefined;
}

export function createJourney(journey: number, testCases: SimulatedCase[]): SimulatedJourney {
  const moves = PATHS.flatMap((path) =>
    path.slice(1).map((to, step) => [selectCyclically(path, step), to] as const),
  );
  return {
    id: `j${journey}`,
    name: `Journey j${journey}`,
    states: [...new Set(PATHS.flat())].map((id) => ({ id, name: id.toUpperCase() })),
    edges: [
      ...new Map(moves.map(([from, to]) => [`${from} ${to}`, { from, to, when: 'It is time' }])).values(),
    ],
    paths: PATHS,
    testCases,
  };
}

const createUserMessage = ({ scenario }: CaseCoordinates, turn: number) =>
  `Question ${turn} of scenario ${scenario}`;
const createAssistantMessage = ({ journey, day, scenario }: CaseCoordinates, turn: number) =>
  `Answer ${turn} to scenario ${scenario} in run-${journey}-${day}`;

export function generateTestCase(shape: Shape, coordinates: CaseCoordinates): SimulatedCase {
  const { journey, day, scenario } = coordinates;
  const success = shape.drawBoolean(PASS_RATES.testCase, 0, journey, day, scenario);
  const path = selectCyclically(PATHS, scenario);
  return {
    testCaseId: toTestCaseId(coordinates),
    testRunId: shape.getRunId(journey, day),
    name: `Scenario ${scenario}`,
    journeyStateIds: path,
    journeyPath: path,
    status: 'COMPLETED',
    success,
    completionTime: 1.5,
    updatedAt: new Date((shape.getStartUs(coordinates) + shape.caseUs) / 1000 - 1).toISOString(),
    metrics: [{ name: 'Role Adherence', score: Number(success), threshold: 0.5, success, reason: 'Judged.' }],
  };
}

/** Separate from `generateTestCase`, because only a run's own response includes the turns. */
export function addConversation(testCase: SimulatedCase): SimulatedCase {
  const coordinates = parseTestCaseId(testCase.testCaseId);
  if (!coordinates) return testCase;
  const turns = Array.from({ length: TURNS }).flatMap((_, turn): SimulatedTurn[] => [
    { role: 'user', content: createUserMessage(coordinates, turn) },
    { role: 'assistant', content: createAssistantMessage(coordinates, turn) },
  ]);
  return { scenario: `The customer of scenario ${coordinates.scenario}`, turns, ...testCase };
}

/** The fields that searches most often filter by. They are cheap to generate. */
export type Verdict = Required<Pick<SimulatedResult, 'app' | 'criteria' | 'pass'>>;

export const generateSimulationVerdict = (
  shape: Shape,
  coordinates: CaseCoordinates,
  resultIndex: number,
): Verdict => ({
  app: 'simulations',
  criteria: selectCyclically(CRITERIA, resultIndex),
  pass: shape.drawBoolean(
    PASS_RATES.simulation,
    1,
    coordinates.journey,
    coordinates.day,
    coordinates.scenario,
    resultIndex,
  ),
});

export const createSimulationDetails = (
  coordinates: CaseCoordinates,
  resultIndex: number,
): Partial<SimulatedResult> => ({
  tags: { [TEST_CASE_TAG]: toTestCaseId(coordinates) },
  evaluated_model_input: createUserMessage(coordinates, resultIndex % TURNS),
  evaluated_model_output: createAssistantMessage(coordinates, resultIndex % TURNS),
});

export const generateProductionVerdict = (shape: Shape, number: number): Verdict => ({
  app: 'production',
  criteria: selectCyclically(CRITERIA, number),
  pass: shape.drawBoolean(PASS_RATES.production, 2, number),
});

export const createProductionDetails = (number: number) => ({
  tags: { region: selectCyclically(['eu', 'us'], number) },
});

/** Text as real rows have it, with escapes and letters beyond Latin-1, which double its size on the heap. */
const createText = (length: number) =>
  ''.padEnd(length, 'The "express" parcel to Zürich is late, so 配送 costs nothing. ');

/** Every key that Patronus sends, at a realistic size: about 2 kB as JSON. */
const FULL_ROW = createResult({
  log_id: '7c1f0a52-93be-4d68-8a04-5e6b2d9f31c7',
  project_id: 'b2e84d10-6f3a-4c97-9d25-08a1c7e5f463',
  experiment_id: null,
  criteria_revision: 1,
  evaluator_profile_public_id: null,
  evaluated_model_system_prompt: createText(140),
  evaluated_model_retrieved_context: [createText(140)],
  evaluated_model_input: createText(100),
  evaluated_model_output: createText(193),
  evaluated_model_gold_answer: null,
  evaluated_model_attachments: null,
  evaluated_model_id: null,
  evaluated_model_name: 'support-bot',
  evaluated_model_provider: null,
  evaluated_model_params: null,
  evaluated_model_selected_model: null,
  explain_strategy: 'always',
  explanation: createText(147),
  explanation_duration: 'PT0S',
  text_output: null,
  evaluation_metadata: null,
  evaluation_run_id: null,
  dataset_id: null,
  dataset_sample_id: null,
  favorite: false,
  evaluation_feedback: null,
  usage_tokens: 300,
  metric_name: null,
  metric_description: null,
  annotation_criteria_id: null,
});

export function createFullRow(...parts: Partial<SimulatedResult>[]): SimulatedResult {
  const row = { ...FULL_ROW };
  const overrides = Object.assign({}, ...parts) as Partial<SimulatedResult>;
  row.profile_name = overrides.criteria ?? row.criteria;
  row.score_raw = overrides.pass === false ? 0.1 : 0.9;
  return Object.assign(row, overrides);
}
