import { expect, it } from 'vitest';
import {
  createJourneyFixture,
  createMetric,
  createRun,
  startJourney,
  createVerdictCases,
  createPathCase,
} from '../../fixtures/journey.ts';

const queryConversations = (selection: string) => `testCases { nodes { conversation { ${selection} } } }`;
const turns = [
  { role: 'assistant', content: 'Welcome.' },
  { role: 'user', content: 'It broke.' },
  { role: 'user', content: 'Hello?' },
  { role: 'assistant', content: 'Which order?' },
  { role: 'user', content: 'Number 7.' },
];

it("gives the turns, each user turn's state and Confident's reasons", async () => {
  const story = { scenario: 'A broken lamp', expectedOutcome: 'A refund' };
  const metrics = [createMetric('Tone', 0.2, { reason: 'Curt.', error: null })];
  const { results } = await startJourney({
    cases: [createPathCase('ab', 'aab', { ...story, turns, metrics })],
  });

  const { testCases } = await results(
    queryConversations(`scenario expectedOutcome turns { role content state { name } }
      metrics { name score threshold success reason error }`),
  );

  const states = [null, { name: 'A' }, { name: 'A' }, null, { name: 'B' }];
  expect(testCases.nodes[0].conversation).toEqual({
    ...story,
    turns: turns.map((turn, index) => ({ ...turn, state: states[index] })),
    metrics,
  });
});

it.each(['ab', 'aabc'])('gives three user turns no states when the recorded path is %s', async (actual) => {
  const { results } = await startJourney({ cases: [createPathCase('abc', actual, { turns })] });

  const { testCases } = await results(queryConversations('turns { state { id } }'));

  expect(testCases.nodes[0].conversation.turns).toEqual(Array(5).fill({ state: null }));
});

it('reads each run once, however many fields want its conversations', async () => {
  const { results, simulator } = await startJourney({
    cases: [...createVerdictCases('run-1', 'abc', 20, 0), ...createVerdictCases('run-2', 'ad', 20, 0)],
  });

  await results(
    `${queryConversations('turns { role }')} testRuns { metrics { name } ${queryConversations('scenario')} }`,
  );

  const paths = simulator.callsTo('/v2/test-runs/').map(({ path }) => path);
  expect(paths.sort()).toEqual(['/v2/test-runs/run-1', '/v2/test-runs/run-2']);
});

it('is null for a test case that is not stored yet, and an error for a finished one', async () => {
  const { tryJourney, simulator } = await startJourney({
    cases: [{ status: 'GENERATING' }, { status: 'COMPLETED' }],
  });
  simulator.fail(
    { status: 200, body: '{"success":true,"data":{"testCases":[]}}' },
    { path: '/v2/test-runs/' },
  );

  const { data, errors } = await tryJourney(`results { ${queryConversations('scenario')} }`);

  expect(data.journey.results.testCases.nodes).toEqual([{ conversation: null }, { conversation: null }]);
  expect(errors).toMatchObject([
    { message: expect.stringContaining('"c2"'), extensions: { code: 'NOT_FOUND' } },
  ]);
});

it('looks past a cached run for a test case that has just been added', async () => {
  const cases = [{ scenario: 'First' }, { scenario: 'Second' }];
  const { results, journey, simulator } = await startJourney(
    { cases: cases.slice(0, 1) },
    { CACHE_TTL_SECONDS: '600' },
  );
  await results(queryConversations('scenario'));
  simulator.setDataset(createJourneyFixture({ cases }));

  const later = await journey(
    `results(window: { start: "2026-01-01T00:00:00Z" }) { ${queryConversations('scenario')} }`,
  );

  expect(later.results.testCases.nodes.map(({ conversation }) => conversation)).toEqual(cases);
});

it.each(['v2', 'v1'])('gives tool calls, context and costs from a %s run', async (version) => {
  const call = {
    name: 'find_order',
    inputParameters: { id: 7 },
    output: { late: true },
    reasoning: 'To check.',
  };
  const details = { userDescription: 'In a hurry', additionalMetadata: { tier: 'gold' } };
  const judge = { evaluationModel: 'judge-1', evaluationCost: 0.25 };
  const { results, simulator } = await startJourney({
    cases: [
      {
        ...details,
        metrics: [createMetric('Tone', 1, judge), createMetric('Aim', 1, judge)],
        turns: [
          turns[1],
          { role: 'assistant', content: '', toolsCalled: [call], retrievalContext: ['Policy.'] },
        ],
      },
    ],
  });
  if (version === 'v1') simulator.fail({ status: 404 }, { path: '/v2/test-runs/' });

  const { testCases } = await results(
    queryConversations(`userDescription additionalMetadata evaluationCost metrics { evaluationModel evaluationCost }
      turns { index retrievalContext toolsCalled { name inputParameters output reasoning } }`),
  );

  expect(testCases.nodes[0].conversation).toEqual({
    ...details,
    evaluationCost: 0.5,
    metrics: [judge, judge],
    turns: [
      { index: 0, retrievalContext: [], toolsCalled: [] },
      { index: 1, retrievalContext: ['Policy.'], toolsCalled: [call] },
    ],
  });
});

it.each([[['Slow.', 'Curt.']], ['Slow.']])(
  "gives a run's duration, cost, dataset and summary %j",
  async (summary) => {
    const judged = { completionTime: 2, metrics: [createMetric('Tone', 1, { evaluationCost: 0.25 })] };
    const { journey } = await startJourney({
      cases: [judged, judged],
      runs: [createRun(1, { datasetAlias: 'shop', summary })],
    });

    expect(await journey('testRun { runDuration evaluationCost datasetAlias summary }')).toEqual({
      testRun: { runDuration: 4, evaluationCost: 0.5, datasetAlias: 'shop', summary: [summary].flat() },
    });
  },
);
