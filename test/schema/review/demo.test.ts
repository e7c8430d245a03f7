import { expect, it } from 'vitest';
import {
  DEMO_FLAKY_SCENARIO,
  DEMO_REGRESSION,
  createDemoDataset,
} from '../../../src/simulator/demo/dataset.ts';
import { startGateway } from '../../gateway.ts';
import { buildReviewQuery } from './releases.ts';

const dataset = createDemoDataset();

it.for(dataset.testRuns)('holds $identifier of the demo only where it regressed', async ({ identifier }) => {
  const { data } = await startGateway({ dataset });
  const decisionOf = (id) =>
    id === DEMO_REGRESSION.journeyId && identifier === DEMO_REGRESSION.candidate.identifier ? 'HOLD' : 'PASS';

  const { releaseReview } = await data(
    buildReviewQuery(`candidate: { identifier: "${identifier}" }`, 'journeys { journey { id } decision }'),
  );

  expect(releaseReview.journeys).toHaveLength(dataset.journeys.length);
  for (const { journey, decision } of releaseReview.journeys) expect(decision).toBe(decisionOf(journey.id));
});

it('goes in one query from the held journey to the step, the scenarios and the model', async () => {
  const { data } = await startGateway({ dataset });
  const { journeyId, stateIds, stateId, criterion, newlyFailing, baseline, candidate } = DEMO_REGRESSION;

  const { releaseReview } = await data(`{
    releaseReview {
      decision
      findings { message }
      journeys {
        journey { id scenarios(first: 1, vendor: CONFIDENT) { nodes { name flips } } }
        failureGroups { metricName state { id } scenarios { totalCount } }
        findings { kind isCause message stateIds metricName baseline { passed } candidate { passed } }
        candidateRuns { evaluationSummary { states { state { id } } } }
        scenarios(change: NEWLY_FAILING) { totalCount }
        changedSettings { name baseline candidate }
      }
    }
  }`);

  expect(releaseReview.findings).toEqual([]);
  const [held] = releaseReview.journeys;
  expect([releaseReview.decision, held.journey.id]).toEqual(['HOLD', journeyId]);
  expect(held.findings[0]).toMatchObject({
    kind: 'PASS_RATE_FELL',
    stateIds,
    baseline: { passed: baseline.passed },
    candidate: { passed: candidate.passed },
  });
  expect(held.findings.find(({ metricName }) => metricName === criterion).message).toMatch(
    /most failures are at Sends photo\.$/,
  );
  expect(held.candidateRuns[0].evaluationSummary.states[0].state.id).toBe(stateId);
  // One flaky scenario on another path newly fails at Patronus alone.
  expect(held.scenarios.totalCount).toBe(newlyFailing + 1);
  expect(held.failureGroups[0]).toEqual({
    metricName: criterion,
    state: { id: stateId },
    scenarios: { totalCount: newlyFailing },
  });
  expect(held.findings.filter(({ isCause }) => isCause)).toHaveLength(1);
  expect(held.changedSettings).toEqual([
    { name: 'model', baseline: [baseline.model], candidate: [candidate.model] },
  ]);
  expect(held.journey.scenarios.nodes).toEqual([
    { name: DEMO_FLAKY_SCENARIO.name, flips: DEMO_FLAKY_SCENARIO.flips },
  ]);
});
