// Gives a generated journey what explaining a failure needs, and counts what the answers must add up to.
import { toTurnId } from '../../../src/simulator/dataset.ts';

const TOOL_CALL = { name: 'find_order', inputParameters: { order: 7 }, output: { found: true } };

const turnsOf = (journeyPath) =>
  journeyPath.flatMap((state, step) => [
    { role: 'user', content: `User message in ${state}` },
    { role: 'assistant', content: `Reply in ${state}`, ...(step === 0 && { toolsCalled: [TOOL_CALL] }) },
  ]);

/** Both runs get the same scenarios and a model of their own. Half of the results name their turn. */
export function addStory({ journeys: [{ testCases }], results }) {
  const byId = new Map(testCases.map((each) => [each.testCaseId, each]));
  for (const [position, testCase] of testCases.entries()) {
    testCase.name = `Test case ${Math.floor(position / 2)}`;
    testCase.turns = turnsOf(testCase.journeyPath);
  }

  const placedByCase = new Map();
  for (const [position, result] of results.entries()) {
    const { testCaseId, testRunId, journeyPath } = byId.get(result.tags.confident_test_case_id);
    result.evaluated_model_name = `model-of-${testRunId}`;
    if (journeyPath.length === 0) continue;
    const step = position % journeyPath.length;
    const isTagged = position % 2 === 0;
    result.evaluated_model_output = `Reply in ${journeyPath[step]}`;
    if (isTagged) result.tags = { ...result.tags, confident_turn_id: toTurnId(testCaseId, 2 * step + 1) };
    if (isTagged || journeyPath.filter((state) => state === journeyPath[step]).length === 1)
      placedByCase.set(testCaseId, (placedByCase.get(testCaseId) ?? 0) + 1);
  }

  return {
    scenarios: testCases.length / 2,
    // These two have a count for each test case, in the order of their ids.
    placed: testCases.map(({ testCaseId }) => placedByCase.get(testCaseId) ?? 0),
  };
}
