import { expect, it } from 'vitest';
import { EXAMPLES } from '../../src/http/examples.ts';
import {
  DEMO_COVERAGE_GAP,
  DEMO_DISAGREEMENTS,
  DEMO_HOTSPOT,
  DEMO_REGRESSION,
  createDemoDataset,
} from '../../src/simulator/demo/dataset.ts';
import { startGateway } from '../gateway.ts';
import { getIds } from '../fixtures/journey.ts';

const dataset = createDemoDataset();
const refund = dataset.journeys.find(({ id }) => id === DEMO_REGRESSION.journeyId)!;
const createNamedState = (stateId: string) => ({
  name: refund.states.find(({ id }) => id === stateId)!.name,
});
const brokenPath = DEMO_REGRESSION.stateIds.map(createNamedState);

const queryTab = (operation: string) => EXAMPLES.find((example) => example.includes(`query ${operation} `))!;

/** The demo's hotspot and disagreements are counted over all its runs. */
const toPooledQuery = (query: string) => query.replace('testRun {', 'results {');

async function runQuery(query: string) {
  const { data } = await startGateway({ dataset });
  const { journeys } = await data(query);
  return {
    answer: journeys.find(({ name }) => name === refund.name),
    others: journeys.filter(({ name }) => name !== refund.name),
  };
}

it('opens on the review, which holds the broken journey and names the changed model', async () => {
  const { data } = await startGateway({ dataset });

  const { decision, journeys } = (await data(EXAMPLES[0])).releaseReview;

  expect(decision).toBe('HOLD');
  expect(journeys[0]).toMatchObject({ journey: { name: refund.name }, decision: 'HOLD' });
  expect(journeys[0].changedSettings).toContainEqual({
    name: 'model',
    baseline: ['atlas-large'],
    candidate: ['atlas-mini'],
  });
  expect(journeys[0].scenarios.nodes).toHaveLength(3);
});

it('finds the failing step, with the tool call behind it', async () => {
  const [worst] = (await runQuery(queryTab('FailingStep'))).answer.testRun.evaluationSummary.states;

  expect(worst).toMatchObject({
    state: createNamedState('refund-photo'),
    passRate: { passed: 11, failed: 17 },
  });
  expect(worst.failedTestCases.nodes[0].evaluations[0].turn.toolsCalled).toMatchObject([
    { name: 'get_refund_terms' },
  ]);
});

it('ranks the broken path worst in the newest run', async () => {
  const { identifier, passed, failed } = DEMO_REGRESSION.candidate;

  const { testRun } = (await runQuery(queryTab('WorstPaths'))).answer;

  expect(testRun.identifier).toBe(identifier);
  expect(testRun.paths[0]).toMatchObject({ states: brokenPath, outcomes: { passRate: { passed, failed } } });
});

it('finds the hotspot, with a conversation that shows it', async () => {
  const { from, expected, actual, count } = DEMO_HOTSPOT;

  const [hotspot] = (await runQuery(toPooledQuery(queryTab('Hotspots')))).answer.results.conformance.hotspots;

  expect(hotspot).toMatchObject({
    count,
    divergence: {
      from: createNamedState(from),
      expected: createNamedState(expected),
      actual: createNamedState(actual),
    },
  });
  expect(hotspot.testCases.nodes[0].conversation.turns.map(({ state }) => state)).toContainEqual(
    createNamedState(actual),
  );
});

it("finds the disagreements, with both vendors' sides", async () => {
  const { onlyConfidentPassed, onlyPatronusPassed } = DEMO_DISAGREEMENTS;

  const { agreement } = (await runQuery(toPooledQuery(queryTab('Disagreements')))).answer.results
    .evaluationSummary;

  expect(agreement).toMatchObject({ onlyConfidentPassed, onlyPatronusPassed });
  expect(agreement.disagreements.nodes).toHaveLength(3);
  for (const { outcome, conversation, evaluations } of agreement.disagreements.nodes) {
    expect(conversation.metrics.some(({ success }) => success === false)).toBe(outcome === 'FAILED');
    expect(evaluations.some(({ pass }) => pass === false)).toBe(outcome === 'PASSED');
  }
});

it('finds the regression, on its own path and in no other journey', async () => {
  const { answer, others } = await runQuery(queryTab('Regression'));

  expect(answer.compare).toMatchObject({
    verdict: 'REGRESSED',
    baselineRun: { identifier: DEMO_REGRESSION.baseline.identifier },
    candidateRun: { identifier: DEMO_REGRESSION.candidate.identifier },
  });
  expect(answer.compare.paths.filter(({ verdict }) => verdict === 'REGRESSED')).toMatchObject([
    { states: brokenPath },
  ]);
  expect(others.map(({ compare }) => compare.verdict)).not.toContain('REGRESSED');
});

it('finds the path that was never tested', async () => {
  const { journeyId, untestedPath, untakenEdge } = DEMO_COVERAGE_GAP;
  const { data } = await startGateway({ dataset });

  const { journey } = await data(`{ journey(id: "${journeyId}") { results {
    coverage { untestedPaths { id } untakenEdges { from { id } to { id } } }
  } } }`);

  const { untestedPaths, untakenEdges } = journey.results.coverage;
  expect(untestedPaths.map(getIds)).toEqual([untestedPath]);
  expect(untakenEdges).toEqual([{ from: { id: untakenEdge.from }, to: { id: untakenEdge.to } }]);
});
