import type { Random } from '../random.ts';
import type { SimulatedCase, SimulatedJourney } from '../records.ts';
import { computeMetricTotals } from './metric-totals.ts';

const MAX_LISTED_PATHS = 50;
const TIMESTAMPS = { createdAt: '2026-10-01T09:00:00.000Z', updatedAt: '2026-10-01T09:00:00.000Z' };

export function toJourneyListItem({ id, name, states, testCases }: SimulatedJourney) {
  return { id, name, stateCount: states.length, goldenCount: countGoldens(testCases) };
}

export function toJourneyGraph({ id, name, description, states, edges, paths, testCases }: SimulatedJourney) {
  const casesByPath = groupByPlannedPath(testCases);
  return {
    id,
    name,
    description: description ?? null,
    rootStateId: states[0]?.id ?? null,
    states: states.map((state) => ({
      ...state,
      instructions: `Play the user in the state "${state.name}".`,
      userMessage: null,
      goldenCount: countGoldens(
        testCases.filter(({ journeyStateIds }) => journeyStateIds.includes(state.id)),
      ),
      ...TIMESTAMPS,
    })),
    edges: edges.map(({ from, to, when }, index) => ({
      id: `${id}-edge-${index + 1}`,
      fromStateId: from,
      toStateId: to,
      when,
      ...TIMESTAMPS,
    })),
    paths: paths.slice(0, MAX_LISTED_PATHS).map((stateIds) => ({
      stateIds,
      goldenCount: countGoldens(casesByPath.get(JSON.stringify(stateIds))?.testCases ?? []),
      datasets: [],
    })),
    pathsTruncated: paths.length > MAX_LISTED_PATHS,
    datasets: [],
    ...TIMESTAMPS,
  };
}

/** Both lists are shuffled, since Confident promises no order. */
export function toPathResults(testCases: SimulatedCase[], random: Random) {
  const metrics = [...groupByPlannedPath(testCases).values()].flatMap((path) =>
    computeMetricTotals(path.testCases).map(({ name, scores, passed, failed }) => ({
      journeyStateIds: path.stateIds,
      name,
      avgScore: scores.length > 0 ? scores.reduce((sum, score) => sum + score) / scores.length : null,
      passed,
      failed,
    })),
  );
  return { testCases: random.shuffle(testCases).map(toPathResultRow), metrics: random.shuffle(metrics) };
}

function toPathResultRow(testCase: SimulatedCase) {
  const { testCaseId, testRunId, name, journeyStateIds, journeyPath, status, success, completionTime } =
    testCase;
  return { testCaseId, testRunId, name, journeyStateIds, journeyPath, status, success, completionTime };
}

function groupByPlannedPath(testCases: SimulatedCase[]) {
  const paths = new Map<string, { stateIds: string[]; testCases: SimulatedCase[] }>();
  for (const testCase of testCases) {
    const key = JSON.stringify(testCase.journeyStateIds);
    const path = paths.get(key) ?? { stateIds: testCase.journeyStateIds, testCases: [] };
    path.testCases.push(testCase);
    paths.set(key, path);
  }
  return paths;
}

/** A golden keeps its name from run to run. */
function countGoldens(testCases: SimulatedCase[]): number {
  return new Set(testCases.map(({ name }) => name)).size;
}
