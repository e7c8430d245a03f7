import { toTestRunListItem } from './confident/test-runs.ts';
import { ResultIndex, type Results, type TagCase } from './patronus/result-index.ts';
import type { Dataset, SimulatedCase, SimulatedJourney, SimulatedRun } from './records.ts';

/** Milliseconds since 1970. Both ends are included. */
export interface Period {
  startMs: number;
  endMs: number;
}

/** The data that one API key can read, whether stored or generated on demand. */
export interface Account {
  readonly deprecated?: boolean;
  readonly journeys: SimulatedJourney[];
  readonly testRuns: SimulatedRun[];
  readonly results: Results;
  /** Returns a superset of the test cases of `journey` that were last updated in `period`. */
  listTestCasesNear(journey: SimulatedJourney, period: Period): SimulatedCase[];
  /** Returns a dataset that has at least the test cases of `run`. */
  getRunDataset(run: SimulatedRun): Dataset;
  getRunListItem(run: SimulatedRun): object;
}

/** Returns a live view of `dataset`: rows that a test adds or removes are served from the next call. */
export function createStoredAccount(dataset: Dataset, tagCase: TagCase): Account {
  let index: ResultIndex | undefined;
  return {
    get deprecated() {
      return dataset.deprecated;
    },
    get journeys() {
      return dataset.journeys;
    },
    get testRuns() {
      return dataset.testRuns;
    },
    get results() {
      if (index?.size !== dataset.results.length) index = new ResultIndex(dataset.results, tagCase);
      return index;
    },
    listTestCasesNear: (journey) => journey.testCases,
    getRunDataset: () => dataset,
    getRunListItem: (run) => toTestRunListItem(run, dataset),
  };
}
