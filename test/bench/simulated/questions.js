// A question takes a journey's facts and gives a `query`, its `variables` and a `check` of the data.
import assert from 'node:assert/strict';
import { sum } from '../harness/statistics.js';
import { CRITERIA, METRIC } from './facts.js';

export const RATE = 'passRate { passed failed rate lower upper }';
const OUTCOMES = `outcomes { total errored undecided ${RATE} }`;
export const METRICS = `metrics { name averageScore ${RATE} }`;
const KINDS = ['followed', 'diverged', 'overran', 'stoppedEarly', 'interrupted', 'inProgress', 'notRecorded'];

export const total = (items, count) => sum(items.map(count));
const decided = ({ passed, failed }) => passed + failed;

/** Half a journey's test cases, which at the larger size is the most that one page or list may hold. */
export const pageSize = (facts) => facts.testCases / 2;

export const expectCount = (actual, expected) =>
  assert.equal(actual, expected, `Counted ${actual}, not ${expected}.`);

/** `compare(answer, facts)` gives the count found and the count expected. */
export const ofJourney = (select, compare) => (facts) => ({
  query: `query($id: ID!) { journey(id: $id) { ${select(facts)} } }`,
  variables: { id: facts.id },
  check: ({ journey }) => expectCount(...compare(journey, facts)),
});

export const ofResults = (select, compare) =>
  ofJourney(
    (facts) => `results { ${typeof select === 'string' ? select : select(facts)} }`,
    ({ results }, facts) => compare(results, facts),
  );

const ofTestCases = (fields, compare) =>
  ofResults(
    (facts) => `testCases(first: ${pageSize(facts)}) { nodes { id ${fields} } }`,
    ({ testCases }, facts) => compare(testCases.nodes, facts),
  );

const filtered = (filter, fact) =>
  ofResults(
    (facts) => `testCases(filter: { ${filter(facts)} }) { totalCount nodes { id } }`,
    ({ testCases }, facts) => [testCases.totalCount, facts[fact]],
  );

const compared = (measure) =>
  ofJourney(
    () => `compare(measure: ${measure}) {
      verdict difference lower upper pValue baseline { total } candidate { total }
      paths { stateIds verdict difference adjustedPValue } }`,
    ({ compare }, facts) => [compare.baseline.total + compare.candidate.total, facts.testCases],
  );

export const questions = {
  outcomes: ofResults(OUTCOMES, ({ outcomes }, facts) => [decided(outcomes.passRate), facts.decided]),
  conformance: ofResults(
    `conformance { ${KINDS.join(' ')} averageFitness followRate { rate lower upper } }`,
    ({ conformance }, facts) => [total(KINDS, (kind) => conformance[kind]), facts.testCases],
  ),
  hotspots: ofResults(
    `conformance { diverged overran stoppedEarly hotspots {
      count divergence { from { name } expected { name } actual { name } } testCases(first: 5) { nodes { id } } } }`,
    ({ conformance: { hotspots, diverged, overran, stoppedEarly } }) => [
      total(hotspots, ({ count }) => count),
      diverged + overran + stoppedEarly,
    ],
  ),
  transitions: ofResults(
    'conformance { transitions { from { name } to { name } intended taken } }',
    ({ conformance }, facts) => [
      total(conformance.transitions, ({ intended }) => intended),
      facts.intendedMoves,
    ],
  ),
  'worst-paths': ofResults(
    `paths(orderBy: WORST_FIRST) { states { name } ${OUTCOMES} ${METRICS} }`,
    ({ paths }, facts) => [total(paths, ({ outcomes }) => outcomes.total), facts.testCases],
  ),
  coverage: ofResults(
    'coverage { untestedPaths { name } untakenEdges { from { name } to { name } } }',
    ({ coverage }, facts) => [coverage.untestedPaths.length, facts.untestedPaths],
  ),
  'test-runs': ofResults(
    `testRuns { testRunId identifier createdAt status ${OUTCOMES} }`,
    ({ testRuns }, facts) => [total(testRuns, ({ outcomes }) => outcomes.total), facts.testCases],
  ),
  'run-metrics': ofResults(`testRuns { ${METRICS} }`, ({ testRuns }, facts) => [
    total(
      testRuns.flatMap((run) => run.metrics),
      ({ name, passRate }) => (name === METRIC ? decided(passRate) : 0),
    ),
    facts.scored,
  ]),
  'test-cases': ofTestCases(
    'name outcome status intendedPath actualPath completionTime conformance { kind fitness }',
    (nodes, facts) => [nodes.length, pageSize(facts)],
  ),
  conversation: ofTestCases(
    'conversation { scenario turns { role content state { name } } metrics { name score reason } }',
    (nodes, facts) => [nodes.filter(({ conversation }) => conversation).length, pageSize(facts)],
  ),
  'evaluation-summary': ofResults(
    `evaluationSummary { linked unlinked ${RATE} ${METRICS} agreement { kappa bothPassed bothFailed } }`,
    ({ evaluationSummary }, facts) => [decided(evaluationSummary.passRate), facts.judged],
  ),
  'compare-pass-rate': compared('PASS_RATE'),
  'compare-follow-rate': compared('FOLLOW_RATE'),
  'compare-evaluations': compared('EVALUATION_PASS_RATE'),
  'filter-outcome': filtered(() => 'outcome: FAILED, nameContains: "case"', 'failed'),
  'filter-conformance': filtered(() => 'conformance: FOLLOWED', 'followed'),
  'filter-visited': filtered((facts) => `visited: "${facts.visitedState}"`, 'visitors'),
  'filter-metric': filtered(() => `failedMetric: { vendor: CONFIDENT, name: "${METRIC}" }`, 'failedMetric'),
  'filter-criteria': filtered(
    () => `failedMetric: { vendor: PATRONUS, name: "${CRITERIA}" }`,
    'failedCriteria',
  ),
  join: ofTestCases('outcome evaluations { id criteria pass scoreRaw }', (nodes, facts) => [
    total(nodes, ({ evaluations }) => evaluations.length),
    pageSize(facts) * facts.resultsPerCase,
  ]),
  groups: (facts) => ({
    query: `{ evaluationGroups(groupBy: CRITERIA) { key count averageScore ${RATE} } }`,
    check: ({ evaluationGroups }) =>
      expectCount(
        total(evaluationGroups, ({ count }) => count),
        facts.results,
      ),
  }),
  'way-back': (facts) => ({
    query: `query($first: Int) { evaluationResults(first: $first, filter: { app: "simulations" }) {
      nodes { testCaseId testCase { id outcome } } } }`,
    variables: { first: pageSize(facts) / 10 },
    check: ({ evaluationResults: { nodes } }) =>
      expectCount(
        nodes.filter(({ testCaseId, testCase }) => testCase.id === testCaseId).length,
        pageSize(facts) / 10,
      ),
  }),
  'entities-test-cases': entities('TestCase', 'outcome', 'testCaseIds', ({ id }) => ({ journeyId: id })),
  'entities-results': entities('EvaluationResult', 'pass', 'resultIds', () => ({})),
};

function entities(type, field, idsFact, otherKeys) {
  return (facts) => {
    const ids = facts[idsFact].slice(0, pageSize(facts));
    return {
      query: `query($all: [_Any!]!) { _entities(representations: $all) { ... on ${type} { id ${field} } } }`,
      variables: { all: ids.map((id) => ({ __typename: type, id, ...otherKeys(facts) })) },
      check: ({ _entities }) =>
        expectCount(_entities.filter(({ id }, index) => id === ids[index]).length, ids.length),
    };
  };
}
