// What answers must add up to, counted straight from the dataset and with none of the gateway's code.
const count = (items, test) => items.filter(test).length;
const routeOf = (path) => path.filter((state, index) => state !== path[index - 1]).join();
const isDecided = ({ status, success }) => success !== null && ['COMPLETED', null].includes(status);

export const METRIC = 'Role Adherence';
export const CRITERIA = 'patronus:is-polite';

export function journeyFacts({ id, states, paths, testCases }, results) {
  const ids = testCases.map(({ testCaseId }) => testCaseId);
  const own = new Set(ids);
  const linked = results.filter(({ tags }) => own.has(tags.confident_test_case_id));
  const casesWith = (test) =>
    new Set(linked.filter(test).map(({ tags }) => tags.confident_test_case_id)).size;
  const intended = testCases.map(({ journeyStateIds }) => journeyStateIds);
  const scores = testCases.flatMap(({ metrics }) => metrics.filter(({ name }) => name === METRIC));
  const visitedState = states.at(-1).id;
  return {
    id,
    testCaseIds: ids,
    testCases: ids.length,
    resultIds: linked.slice(0, ids.length).map((result) => result.id),
    resultsPerCase: linked.length / ids.length,
    results: results.length,
    failed: count(testCases, (each) => isDecided(each) && !each.success),
    followed: count(
      testCases,
      (each) =>
        !['GENERATING', 'WAITING'].includes(each.status) &&
        routeOf(each.journeyPath) === routeOf(each.journeyStateIds),
    ),
    intendedMoves: intended.flatMap((path) => path.slice(1)).length,
    untestedPaths: paths.length - new Set(intended.map(routeOf)).size,
    visitedState,
    visitors: count(testCases, ({ journeyPath }) => journeyPath.includes(visitedState)),
    scored: scores.length,
    failedMetric: count(scores, ({ success }) => !success),
    failedCriteria: casesWith(({ criteria, pass }) => criteria === CRITERIA && pass === false),
    judged: casesWith(({ pass }) => pass !== null),
    decided: count(testCases, isDecided),
  };
}
