import {
  createResult,
  createTestCase,
  type Dataset,
  type SimulatedCase,
  type SimulatedResult,
  type SimulatedRun,
} from '../../src/simulator/dataset.ts';
import { createJourneyDataset } from '../diagram/journeys.ts';

const DAY_MS = 86_400_000;
const FIRST_RUN_MS = Date.parse('2026-11-01T09:00:00Z');

interface TestCasePosition {
  /** From 1. */
  run: number;
  /** From 0, as is `index`, the scenario's number on that path. */
  path: number;
  index: number;
  journey: string;
}

interface ProjectOptions {
  journeys?: string[];
  paths?: string[][];
  runs?: number;
  casesPerPath?: number;
  /** Overrides the fields of each run, by its number. Its test cases and results follow its `createdAt`. */
  changeRun?: (run: number) => Partial<SimulatedRun> | false;
  /** Overrides the fields of each Patronus result of a test case. The default is one that passed. */
  judge?: (position: TestCasePosition) => Partial<SimulatedResult>[];
  /** Overrides the fields of a passing test case. With null the test case is omitted. */
  change?: (position: TestCasePosition) => Partial<SimulatedCase> | null | false;
}

/**
 * Daily runs from November 1, from `run-1` (identifier `v1`), that test the same scenarios of each journey.
 * The test cases of `shop` are `shop-<run>-<path>-<index>`, with two digits for the index.
 */
export function createProject({
  journeys = ['shop'],
  paths = [['start', 'end']],
  runs = 2,
  casesPerPath = 10,
  changeRun,
  judge = () => [{}],
  change,
}: ProjectOptions = {}): Dataset {
  const testRuns = Array.from({ length: runs }, (_, day) => ({
    id: `run-${day + 1}`,
    identifier: `v${day + 1}`,
    createdAt: new Date(FIRST_RUN_MS + day * DAY_MS).toISOString(),
    status: 'COMPLETED',
    ...changeRun?.(day + 1),
  }));
  const results: SimulatedResult[] = [];
  const createTestCases = (journey: string) =>
    testRuns.flatMap(({ id, createdAt }, day) =>
      paths.flatMap((journeyStateIds, path) =>
        Array.from({ length: casesPerPath }, (_, index) => {
          const position = { run: day + 1, path, index, journey };
          const changes = change?.(position);
          if (changes === null) return [];
          const testCaseId = `${journey}-${day + 1}-${path}-${String(index).padStart(2, '0')}`;
          const created_at = new Date(
            Date.parse(createdAt) + 30_000 + (results.length % 20_000),
          ).toISOString();
          for (const fields of judge(position))
            results.push(createLinkedResult(testCaseId, results.length, { created_at, ...fields }));
          return createTestCase({
            testCaseId,
            testRunId: id,
            name: `Scenario ${index + 1}`,
            journeyStateIds,
            updatedAt: new Date(Date.parse(createdAt) + 60_000).toISOString(),
            ...changes,
          });
        }).flat(),
      ),
    );
  const [design] = createJourneyDataset(paths, []).journeys;
  const simulated = journeys.map((id) => ({
    ...design,
    id,
    name: id.toUpperCase(),
    testCases: createTestCases(id),
  }));
  return { journeys: simulated, testRuns, results };
}

/** Makes run `run` a shard or retry of the run before it, which began ten minutes earlier. */
export const poolWithPrevious = (run: number): Partial<SimulatedRun> => ({
  identifier: `v${run - 1}`,
  createdAt: new Date(FIRST_RUN_MS + (run - 2) * DAY_MS + 600_000).toISOString(),
});

/**
 * `releaseCount` releases of 30 scenarios and `criterionCount` criteria. Scenarios 1 to 8 fail Patronus's `criterion-3`
 * from release `brokenFrom` on, when the model and prompt change. Scenario 9 fails Confident in every third release.
 */
export function createHistoryProject({ releaseCount, criterionCount, brokenFrom }: Record<string, number>) {
  const prompt = 'You are the assistant of a shop. Answer from the order system only. '.repeat(8);
  return createProject({
    runs: releaseCount,
    casesPerPath: 30,
    change({ run, index }) {
      const success = !(index === 8 && run % 3 === 0);
      return {
        success,
        metrics: [{ name: 'Tone', score: success ? 0.9 : 0.2, threshold: 0.5, success, reason: 'Checked.' }],
      };
    },
    judge: ({ run, index }) =>
      Array.from({ length: criterionCount }, (_, criterion) => ({
        criteria: `criterion-${criterion + 1}`,
        ...(criterion === 2 &&
          index < 8 &&
          run >= brokenFrom && { pass: false, score_raw: 0, explanation: 'It invents a fee.' }),
        evaluated_model_name: run >= brokenFrom ? 'atlas-mini' : 'atlas-large',
        evaluated_model_system_prompt: `${prompt}Be ${run >= brokenFrom ? 'brief' : 'kind'}. ${prompt}`,
      })),
  });
}

export const FAILED = { success: false };

/** A Patronus result for a test case of `createProject`, dated during its run. */
export function createLinkedResult(
  testCaseId: string,
  number: number,
  fields: Parameters<typeof createResult>[0] = {},
) {
  const run = Number(testCaseId.split('-').at(-3));
  return createResult({
    id: String(run * 1_000_000 + number),
    created_at: new Date(FIRST_RUN_MS + (run - 1) * DAY_MS + 30_000 + number).toISOString(),
    tags: { confident_test_case_id: testCaseId },
    ...fields,
  });
}
