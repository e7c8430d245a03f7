import { expect, it } from 'vitest';
import {
  DEMO_FLAKY_SCENARIO,
  DEMO_REGRESSION,
  createDemoDataset,
} from '../../../src/simulator/demo/dataset.ts';
import { startGateway } from '../../gateway.ts';

it("goes from the demo's held journey to the step, the scenarios and the model, in one query", async () => {
  const { data } = await startGateway({ dataset: createDemoDataset() });
  const { journeyId, stateId, criterion, tool, newlyFailing, baseline, candidate } = DEMO_REGRESSION;

  const { releaseReview } = await data(`{ releaseReview { journeys {
    decision
    journey { id scenarios(first: 1, vendor: CONFIDENT) { nodes { name flips } } }
    changedSettings { name baseline candidate }
    candidateRuns { evaluationSummary { states { state { id } metrics { name passRate { failed } } } } }
    scenarios(change: NEWLY_FAILING, first: ${newlyFailing}) { nodes { candidate {
      evaluations(filter: { pass: false }) { criteria state { id } turn { toolsCalled { name output } } }
    } } }
  } } }`);

  const [held, ...others] = releaseReview.journeys;
  expect(others.map(({ decision }) => decision)).toEqual(['PASS', 'PASS']);
  expect(held).toMatchObject({
    decision: 'HOLD',
    journey: {
      id: journeyId,
      scenarios: { nodes: [{ name: DEMO_FLAKY_SCENARIO.name, flips: DEMO_FLAKY_SCENARIO.flips }] },
    },
    changedSettings: [{ name: 'model', baseline: [baseline.model], candidate: [candidate.model] }],
  });
  expect(held.candidateRuns[0].evaluationSummary.states[0]).toEqual({
    state: { id: stateId },
    metrics: expect.arrayContaining([{ name: criterion, passRate: { failed: newlyFailing } }]),
  });
  const toolsCalled = [{ name: tool, output: { error: expect.any(String) } }];
  const failure = { criteria: criterion, state: { id: stateId }, turn: { toolsCalled } };
  expect(held.scenarios.nodes).toEqual(Array(newlyFailing).fill({ candidate: [{ evaluations: [failure] }] }));
});
