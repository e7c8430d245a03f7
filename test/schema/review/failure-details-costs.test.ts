import { expect, it } from 'vitest';
import { AgedAccount } from '../../../src/simulator/aged/account.ts';
import { startGateway } from '../../gateway.ts';

const CASES = 40;
const RESULTS = CASES * 5;

const wrapInJourney = (selection: string) => `{ journey(id: "j1") { ${selection} } }`;
const wrapInTestCases = (selection: string) =>
  wrapInJourney(`testRun { testCases { nodes { ${selection} } } }`);
const wrapInReview = (selection: string) =>
  `{ releaseReview(journeyIds: "j1") { journeys { ${selection} } } }`;

const STATES = 'evaluationSummary { unplaced states { resultCount } }';

/** Asks a fresh gateway, in front of three journeys with nightly runs and a busy production app. */
async function runQuery(query: string, days: number) {
  const dataset = new AgedAccount({ journeys: 3, days, casesPerRun: CASES, productionPerDay: 300 });
  const { data, simulator } = await startGateway({ dataset });
  const response = await data(query);
  return { answer: response, ...simulator.served };
}

it.each([
  ['states', 9, wrapInJourney(`testRun { ${STATES} }`)],
  ['states of three runs', 14, wrapInJourney(`testRuns(first: 3) { ${STATES} }`)],
  ["a result's turn", 9, wrapInTestCases('evaluations { turn { index } state { id } }')],
  ["a turn's results", 9, wrapInTestCases('conversation { turns { evaluations { id } } }')],
  [
    'turns of a search',
    8,
    '{ evaluationResults(filter: { app: "simulations" }) { nodes { turn { index } } } }',
  ],
  ['tool calls', 4, wrapInTestCases('conversation { evaluationCost turns { toolsCalled { name } } }')],
  ["a run's details", 3, wrapInJourney('testRun { runDuration evaluationCost datasetAlias summary }')],
  ['history', 4, wrapInTestCases('history(runs: 5) { outcome }')],
  ['flaky scenarios', 3, wrapInJourney('scenarios(runs: 5, vendor: CONFIDENT) { nodes { flips } }')],
  ['changed scenarios and settings', 60, wrapInReview('changedSettings { name } scenarios { totalCount }')],
])('asks for %s in at most %i calls, however old the account is', async (_field, most, query) => {
  const [year, decade] = [await runQuery(query, 365), await runQuery(query, 3650)];

  expect(Math.max(year.calls, decade.calls)).toBeLessThanOrEqual(most);
  expect(decade.bytes).toBeLessThan(year.bytes * 1.2);
});

it("places all of an old account's newest results", async () => {
  const { answer: response } = await runQuery(wrapInJourney(`testRun { ${STATES} }`), 365);

  const { unplaced, states } = response.journey.testRun.evaluationSummary;
  expect(unplaced).toBe(0);
  expect(states.reduce((sum, { resultCount }) => sum + resultCount, 0)).toBe(RESULTS);
});
