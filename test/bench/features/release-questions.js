// The review of a release, and the fields that explain it. `story.js` gives their facts.
import { sum } from '../harness/statistics.js';
import { expectCount, METRICS, ofJourney, ofResults, pageSize, RATE, total } from '../simulated/questions.js';

const ofReview = (select, compare) => (facts) => ({
  query: `query($id: ID!) { releaseReview(journeyIds: [$id]) { decision journeys { ${select(facts)} } } }`,
  variables: { id: facts.id },
  check: ({ releaseReview }) => expectCount(...compare(releaseReview.journeys[0], facts)),
});

/** A twentieth of the test cases: with their turns and results, that is near the limit on objects. */
const fewCases = (facts) => pageSize(facts) / 10;

const ofFewCases = (fields, count, fact) =>
  ofResults(
    (facts) => `testCases(first: ${fewCases(facts)}) { nodes { id ${fields} } }`,
    ({ testCases }, facts) => [total(testCases.nodes, count), sum(facts[fact].slice(0, fewCases(facts)))],
  );

const SPREAD = '{ count min p10 p50 p90 p95 max }';

export const releaseQuestions = {
  review: ofReview(
    () => `baseline { outcomes { total } } candidate { outcomes { total } linkedShare }
      findings { kind message testCases(first: 5) { nodes { id } } } metrics { candidate { name errored ${RATE} } }`,
    ({ baseline, candidate }, facts) => [baseline.outcomes.total + candidate.outcomes.total, facts.testCases],
  ),
  'review-scenarios': ofReview(
    (facts) =>
      `scenarios(first: ${pageSize(facts)}) { nodes { name change baseline { id } candidate { id } } }`,
    ({ scenarios }, facts) => [scenarios.nodes.length, facts.scenarios],
  ),
  'flaky-scenarios': ofJourney(
    (facts) => `scenarios(first: ${pageSize(facts)}) { nodes { name flips ${RATE} testCases { id } } }`,
    ({ scenarios }, facts) => [total(scenarios.nodes, ({ testCases }) => testCases.length), facts.testCases],
  ),
  states: ofResults(
    `evaluationSummary { unplaced states {
      state { name } resultCount ${RATE} ${METRICS} failedTestCases(first: 5) { nodes { id } } } }`,
    ({ evaluationSummary }, facts) => [
      total(evaluationSummary.states, ({ resultCount }) => resultCount),
      sum(facts.placed),
    ],
  ),
  'turn-results': ofFewCases(
    'conversation { turns { index evaluations { id pass } } }',
    ({ conversation }) => total(conversation.turns, ({ evaluations }) => evaluations.length),
    'placed',
  ),
  'groups-report': (facts) => ({
    query: `{ evaluationGroups(groupBy: HOUR, thenBy: [CRITERIA, MODEL], timeZone: "Europe/Berlin") {
      keys count ${RATE} score ${SPREAD} duration ${SPREAD} usageTokens } }`,
    check: ({ evaluationGroups }) =>
      expectCount(
        total(evaluationGroups, ({ duration }) => duration.count),
        facts.results,
      ),
  }),
};
