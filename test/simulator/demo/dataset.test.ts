import { describe, expect, it } from 'vitest';
import type { SimulatedCase } from '../../../src/simulator/dataset.ts';
import {
  DEMO_COVERAGE_GAP,
  DEMO_DISAGREEMENTS,
  DEMO_FLAKY_SCENARIO,
  DEMO_HOTSPOT,
  DEMO_REGRESSION,
  createDemoDataset,
} from '../../../src/simulator/demo/dataset.ts';

const { journeys, results } = createDemoDataset();

const getTestCases = (journeyId: string) => journeys.find(({ id }) => id === journeyId)?.testCases ?? [];
const getResults = ({ testCaseId }: SimulatedCase) =>
  results.filter(({ tags }) => tags?.confident_test_case_id === testCaseId);
const hasIntendedPath = (stateIds: readonly string[]) => (testCase: SimulatedCase) =>
  testCase.journeyStateIds.join() === stateIds.join();
const hasMove = (from: string, to: string) => (testCase: SimulatedCase) =>
  testCase.journeyPath.join().includes(`${from},${to}`);

describe('the demo', () => {
  it('is small, and the same every time', () => {
    expect(journeys.map(({ id }) => id)).toEqual(['refund', 'delivery', 'account']);
    expect(results.length).toBeLessThan(3500);
    expect(createDemoDataset().results).toEqual(results);
  });

  it('holds the regression it declares', () => {
    const { journeyId, stateIds, baseline, candidate } = DEMO_REGRESSION;
    const onPath = getTestCases(journeyId).filter(hasIntendedPath(stateIds));

    for (const { testRunId, passed, failed } of [baseline, candidate]) {
      const getRunTestCases = onPath.filter((testCase) => testCase.testRunId === testRunId);
      expect(getRunTestCases.filter(({ success }) => success === true)).toHaveLength(passed);
      expect(getRunTestCases.filter(({ success }) => success === false)).toHaveLength(failed);
    }
  });

  it('gives the regression a changed model and a failing tool call', () => {
    const { journeyId, tool, newlyFailing, baseline, candidate } = DEMO_REGRESSION;
    const getRunTestCases = (id: string) =>
      getTestCases(journeyId).filter(({ testRunId }) => testRunId === id);
    const listFailedCalls = (id: string) =>
      getRunTestCases(id)
        .flatMap(({ turns }) => turns?.flatMap(({ toolsCalled }) => toolsCalled ?? []))
        .filter((call) => call.name === tool && 'error' in call.output);

    for (const { testRunId, model } of [baseline, candidate]) {
      const models = getRunTestCases(testRunId)
        .flatMap(getResults)
        .map((row) => row.evaluated_model_name);
      expect(new Set(models)).toEqual(new Set([model]));
    }
    expect(listFailedCalls(baseline.testRunId)).toHaveLength(0);
    expect(listFailedCalls(candidate.testRunId)).toHaveLength(newlyFailing);
  });

  it('has one scenario whose verdict changes with every release', () => {
    const all = journeys.flatMap(({ testCases }) => testCases);
    const getVerdicts = (name: string) =>
      all.filter((testCase) => testCase.name === name).map(({ success }) => success);
    const alternates = (name: string) =>
      getVerdicts(name).every((verdict, run, list) => verdict !== null && verdict !== list[run - 1]);

    expect([...new Set(all.map(({ name }) => name))].filter(alternates)).toEqual([DEMO_FLAKY_SCENARIO.name]);
    expect(getVerdicts(DEMO_FLAKY_SCENARIO.name)).toHaveLength(DEMO_FLAKY_SCENARIO.flips + 1);
  });

  it('holds the hotspot it declares', () => {
    const { journeyId, from, actual, count } = DEMO_HOTSPOT;

    expect(getTestCases(journeyId).filter(hasMove(from, actual))).toHaveLength(count);
  });

  it('holds the disagreements it declares', () => {
    const { journeyId, onlyConfidentPassed, onlyPatronusPassed } = DEMO_DISAGREEMENTS;
    const disputed = getTestCases(journeyId).filter((testCase) => {
      const linked = getResults(testCase);
      return linked.length > 0 && testCase.success === linked.some(({ pass }) => !pass);
    });

    expect(disputed.filter(({ success }) => success)).toHaveLength(onlyConfidentPassed);
    expect(disputed.filter(({ success }) => !success)).toHaveLength(onlyPatronusPassed);
  });

  it('holds the coverage gap it declares', () => {
    const { journeyId, untestedPath, untakenEdge } = DEMO_COVERAGE_GAP;

    expect(journeys.find(({ id }) => id === journeyId)?.paths).toContainEqual(untestedPath);
    expect(getTestCases(journeyId).some(hasIntendedPath(untestedPath))).toBe(false);
    expect(getTestCases(journeyId).some(hasMove(untakenEdge.from, untakenEdge.to))).toBe(false);
  });

  it('leaves the newest delivery run fit to release', () => {
    const newest = getTestCases('delivery').filter(({ testRunId }) => testRunId === 'run-5');

    expect(newest.every(({ status }) => status === 'COMPLETED')).toBe(true);
    expect(newest.filter(({ success }) => !success)).toHaveLength(1);
  });

  it('has a user turn for each state visited, and Patronus results that quote the conversation', () => {
    for (const testCase of journeys.flatMap(({ testCases }) => testCases)) {
      const lines = testCase.turns?.map(({ content }) => content) ?? [];

      expect(lines).toHaveLength(2 * testCase.journeyPath.length);
      expect(lines.join()).not.toMatch(/[{}]/);
      for (const { evaluated_model_output } of getResults(testCase))
        expect(lines).toContain(evaluated_model_output);
    }
  });
});
