import { startGateway } from '../../gateway.ts';
import { runCli } from '../../process.ts';
import {
  createJourneyFixture,
  createLinkedResult,
  createRun,
  createVerdictCases,
  type JourneyFixture,
} from '../../fixtures/journey.ts';

export const FINISHED_RUNS = [createRun(1), createRun(2)];
export const UNFINISHED_RUNS = [createRun(1), createRun(2, { status: 'IN_PROGRESS' })];
export const STEADY_CASES = [
  ...createVerdictCases('run-1', 'abc', 18, 2),
  ...createVerdictCases('run-2', 'abc', 18, 2),
];
export const REGRESSED_CASES = [
  ...createVerdictCases('run-1', 'abc', 20, 0),
  ...createVerdictCases('run-2', 'abc', 5, 15),
];

/** Without linked results, a review that has a Patronus key is held as `NOT_LINKED`. */
export const CONFIDENT_ONLY = { PATRONUS_API_KEY: undefined };

/** Returns a result of `no-pii` for each of the first `count` test cases. */
export const createResults = (count: number, isPassing: (caseNumber: number) => boolean = () => true) =>
  Array.from({ length: count }, (_, index) =>
    createLinkedResult(`c${index + 1}`, { criteria: 'patronus:no-pii', pass: isPassing(index + 1) }),
  );

export const createDataset = (parts: JourneyFixture) =>
  createJourneyFixture({ runs: FINISHED_RUNS, ...parts });

/** Starts a gateway, which has a Patronus key only if `parts` has results, and returns `runGate` for it. */
export async function startGate(parts: JourneyFixture, settings?: Record<string, string>) {
  const gateway = await startGateway({
    dataset: createDataset(parts),
    settings: { ...(!parts.results && CONFIDENT_ONLY), ...settings },
  });
  return { ...gateway, runGate: (...args: string[]) => runCli(['gate', '--url', gateway.url, ...args]) };
}
