import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { DEMO_REGRESSION, createDemoDataset } from '../../../src/simulator/demo/dataset.ts';
import { NO_CACHE, startGateway } from '../../gateway.ts';
import {
  createJourneyFixture,
  getIds,
  createLinkedResult,
  startJourney,
  createPathCase,
} from '../../fixtures/journey.ts';

const createUserTurn = (content: string) => ({ role: 'user', content });
const createAssistantTurn = (content: string) => ({ role: 'assistant', content });

const turns = [
  createAssistantTurn('Welcome.'),
  createUserTurn('It broke.'),
  createAssistantTurn(''),
  createAssistantTurn('Which order?\n'),
  createUserTurn('Seven.'),
  createAssistantTurn('Sorry?'),
  createUserTurn('Order seven.'),
  createAssistantTurn('Sorry?'),
];
const conversation = createPathCase('abc', 'abc', { turns });

const createJudgedResult = (testCaseId: string, output: string | null, { turn, ...changes } = {}) => ({
  evaluated_model_output: output,
  tags: { ...createLinkedResult(testCaseId).tags, ...(turn && { confident_turn_id: turn }) },
  ...changes,
});

const PLACES = `
  evaluationSummary { unplaced states { state { id } resultCount } }
  testCases { nodes {
    evaluations { id turn { index } state { id } }
    conversation { turns { evaluations { id } } }
  } }`;

it.each([
  ['its text, whatever space surrounds it', createJudgedResult('c1', ' Which order?'), 3, 'a'],
  ['its turn id before its text', createJudgedResult('c1', 'Which order?', { turn: 'c1-turn-8' }), 7, 'c'],
  [
    'its text when its turn id is unknown',
    createJudgedResult('c1', 'Which order?', { turn: 'c2-turn-8' }),
    3,
    'a',
  ],
  [
    'the question, when the reply is repeated',
    createJudgedResult('c1', 'Sorry?', { evaluated_model_input: 'Seven.' }),
    5,
    'b',
  ],
  ['a turn but no state, for a greeting', createJudgedResult('c1', 'Welcome.'), 0, null],
  ['nothing, for a repeated reply', createJudgedResult('c1', 'Sorry?'), null, null],
  ['nothing, for a text that no turn has', createJudgedResult('c1', 'Which order'), null, null],
  [
    'nothing, for a question alone',
    createJudgedResult('c1', 'Other', { evaluated_model_input: 'Seven.' }),
    null,
    null,
  ],
  [
    "nothing, for the user's words or id",
    createJudgedResult('c1', 'Seven.', { turn: 'c1-turn-5' }),
    null,
    null,
  ],
  ['nothing, for an empty text', createJudgedResult('c1', ''), null, null],
  ['nothing, for no text', createJudgedResult('c1', null), null, null],
])('places a result by %s', async (_how, result, index, stateId) => {
  const { results } = await startJourney({ cases: [conversation], results: [result] });

  const { evaluationSummary, testCases } = await results(PLACES);

  const state = stateId && { id: stateId };
  expect(evaluationSummary).toEqual({
    unplaced: state ? 0 : 1,
    states: state ? [{ state, resultCount: 1 }] : [],
  });
  expect(testCases.nodes[0]).toEqual({
    evaluations: [{ id: '1', turn: index === null ? null : { index }, state }],
    conversation: { turns: turns.map((_turn, at) => ({ evaluations: at === index ? [{ id: '1' }] : [] })) },
  });
});

it.each(['ab', 'aabc', ''])('gives a turn but no state when the recorded path is "%s"', async (actual) => {
  const { results } = await startJourney({
    cases: [createPathCase('abc', actual, { turns })],
    results: [createJudgedResult('c1', 'Which order?')],
  });

  const { evaluationSummary, testCases } = await results(PLACES);

  expect(evaluationSummary).toEqual({ unplaced: 1, states: [] });
  expect(testCases.nodes[0].evaluations).toEqual([{ id: '1', turn: { index: 3 }, state: null }]);
});

it('counts each conversation once in a state and in its metrics, and lists the worst state first', async () => {
  const twice = createPathCase('ab', 'abb', {
    turns: ['1', '2', '3'].flatMap((step) => [
      createUserTurn(`Ask ${step}`),
      createAssistantTurn(`Say ${step}`),
    ]),
  });
  const { results } = await startJourney({
    cases: [twice, twice, twice],
    results: [
      createJudgedResult('c1', 'Say 1'),
      createJudgedResult('c1', 'Say 2', { criteria: 'true', pass: false, score_raw: 0 }),
      createJudgedResult('c1', 'Say 3', { criteria: 'true' }),
      createJudgedResult('c1', 'Say 3', { criteria: 'polite' }),
      createJudgedResult('c2', 'Say 2', { criteria: 'true' }),
      createJudgedResult('c2', 'Say 3', { criteria: 'true' }),
      createJudgedResult('c3', 'Say 2', { criteria: 'polite', pass: null }),
    ],
  });

  const { all, polite } = await results(`
    all: evaluationSummary { states {
      state { name } resultCount passRate { passed failed } failedTestCases { nodes { id } }
      metrics { name averageScore passRate { passed failed } }
    } }
    polite: evaluationSummary(filter: { criteria: "polite" }) { states { resultCount passRate { failed } } }`);

  expect(all.states.map(({ state }) => state.name)).toEqual(['B', 'A']);
  expect(all.states[0]).toMatchObject({
    resultCount: 6,
    passRate: { passed: 1, failed: 1 },
    failedTestCases: { nodes: [{ id: 'c1' }] },
    metrics: [
      { name: 'polite', averageScore: 1, passRate: { passed: 1, failed: 0 } },
      { name: 'true', averageScore: 0.75, passRate: { passed: 1, failed: 1 } },
    ],
  });
  expect(polite.states).toEqual([{ resultCount: 2, passRate: { failed: 0 } }]);
});

it('accounts for every linked result, and agrees with the results and the turns', async () => {
  const { results, simulator } = await startJourney({}, NO_CACHE);
  const line = fc.constantFrom('Yes', ' Yes', 'No', 'Maybe', '');
  const anyCase = fc
    .tuple(
      fc.array(fc.oneof(line.map(createUserTurn), line.map(createAssistantTurn)), { maxLength: 6 }),
      fc.boolean(),
    )
    .map(([said, linesUp]) => {
      const questions = said.filter(({ role }) => role === 'user').length;
      return createPathCase('abc', 'abcabca'.slice(0, questions + (linesUp ? 0 : 1)), { turns: said });
    });
  const anyResult = fc
    .tuple(fc.constantFrom('c1', 'c2'), line, line, fc.constantFrom(null, 'c1-turn-2', 'c2-turn-3'))
    .map(([id, output, input, turn]) =>
      createJudgedResult(id, output, { evaluated_model_input: input, turn }),
    );

  await fc.assert(
    fc.asyncProperty(fc.tuple(anyCase, anyCase), fc.array(anyResult), async (cases, rows) => {
      simulator.setDataset(createJourneyFixture({ cases, results: rows }));

      const { evaluationSummary: summary, testCases } = await results(PLACES);

      const all = testCases.nodes.flatMap(({ evaluations }) => evaluations);
      const countAt = (id?: string) => all.filter(({ state }) => state?.id === id).length;
      expect(summary.unplaced).toBe(countAt(undefined));
      for (const { state, resultCount } of summary.states) expect(resultCount).toBe(countAt(state.id));
      expect(summary.states.reduce((sum, item) => sum + item.resultCount, summary.unplaced)).toBe(
        rows.length,
      );
      for (const { evaluations, conversation } of testCases.nodes) {
        for (const [index, turn] of conversation.turns.entries())
          expect(getIds(turn.evaluations)).toEqual(
            getIds(evaluations.filter((item) => item.turn?.index === index)),
          );
      }
    }),
    { seed: 20_260_101, numRuns: 50 },
  );
});

it('gives no turn to a result that is untagged, or whose test case is not stored yet', async () => {
  const { data, simulator } = await startJourney({
    cases: [{ status: 'GENERATING' }],
    results: [{}, createJudgedResult('c1', 'Reply in start')],
  });
  simulator.fail(
    { status: 200, body: '{"success":true,"data":{"testCases":[]}}' },
    { path: '/v2/test-runs/' },
  );

  expect(
    await data(`{
      evaluationResults { nodes { turn { index } state { id } } }
      journey(id: "j") { results { evaluationSummary { unplaced states { resultCount } } } }
    }`),
  ).toEqual({
    evaluationResults: { nodes: Array(2).fill({ turn: null, state: null }) },
    journey: { results: { evaluationSummary: { unplaced: 1, states: [] } } },
  });
});

it('keeps the rest of a summary when the conversations cannot be read', async () => {
  const { tryJourney, simulator } = await startJourney({
    cases: [conversation],
    results: [createLinkedResult('c1')],
  });
  simulator.fail({ status: 403 }, { path: '/v2/test-runs/' });

  expect(
    await tryJourney('results { evaluationSummary { linked unplaced states { resultCount } } }'),
  ).toMatchObject({
    data: { journey: { results: { evaluationSummary: { linked: 1, unplaced: null, states: null } } } },
    codes: ['VENDOR_UNAUTHORIZED'],
  });
});

it("finds the demo's failing step, and places every result with or without a turn id", async () => {
  const { data } = await startGateway({ dataset: createDemoDataset() });
  const { journeyId, stateId, criterion, newlyFailing, candidate } = DEMO_REGRESSION;

  const { journey } = await data(`{ journey(id: "${journeyId}") {
    results { evaluationSummary { unplaced } }
    testRun { evaluationSummary { states { state { id } passRate { passed failed } metrics { name passRate { failed } } } } }
  } }`);

  expect(journey.results.evaluationSummary.unplaced).toBe(0);
  expect(journey.testRun.evaluationSummary.states[0]).toEqual({
    state: { id: stateId },
    passRate: { passed: candidate.passed, failed: candidate.failed },
    metrics: expect.arrayContaining([{ name: criterion, passRate: { failed: newlyFailing } }]),
  });
});
