import type { Account, Period } from '../account.ts';
import { toTestRunListItem } from '../confident/test-runs.ts';
import type { Dataset, SimulatedCase, SimulatedJourney, SimulatedResult, SimulatedRun } from '../records.ts';
import { AgedResults } from './results.ts';
import * as rows from './rows.ts';
import { createShape, type AgedOptions, type Shape } from './shape.ts';

/** One journey's part of a run. Its test cases are generated on demand, until a test changes them. */
interface Batch {
  journey: number;
  day: number;
  stored?: SimulatedCase[];
}

export interface NewRun extends Partial<SimulatedRun> {
  /** By default `j0`. */
  journeyId?: string;
  /** Returns the changes to a generated test case, or null to omit it. */
  change?: (testCase: SimulatedCase, scenario: number) => Partial<SimulatedCase> | null;
  /** Whether Patronus has results for the test cases already. It has by default. */
  judged?: boolean;
}

/**
 * An account after months or years of nightly runs, to pass to `startSimulator` as its `dataset`.
 * Millions of rows would not fit in memory, so each is generated from its coordinates on request.
 */
export class AgedAccount implements Account {
  readonly journeys: SimulatedJourney[];
  /** Oldest first. A test may change a run's fields in place, or remove it to leave it unlisted. */
  readonly testRuns: SimulatedRun[] = [];
  readonly results: AgedResults;
  readonly #shape: Shape;
  readonly #batchesByRun = new Map<string, Batch[]>();
  #nextDay: number;

  constructor(options: AgedOptions = {}) {
    const shape = (this.#shape = createShape(options));
    this.results = new AgedResults(shape);
    this.#nextDay = shape.days;
    // A journey's own test cases serve only to count its goldens, for which one night is enough.
    this.journeys = Array.from({ length: shape.journeys }, (_, journey) =>
      rows.createJourney(journey, this.#getTestCases({ journey, day: 0 })),
    );
    for (let day = 0; day < shape.days; day++) {
      for (let journey = 0; journey < shape.journeys; journey++) {
        const createdAt = new Date(shape.getStartUs({ journey, day, scenario: 0 }) / 1000).toISOString();
        this.#addBatch({ journey, day }, { createdAt });
      }
    }
  }

  /** Starts a run now, numbered as the next night. With the id of a listed run, it adds to that run. */
  addRun({ journeyId = 'j0', change = () => ({}), judged = true, ...fields }: NewRun = {}): SimulatedRun {
    const batch: Batch = { journey: this.#getJourneyIndex(journeyId), day: this.#nextDay++ };
    const now = new Date(Math.max(Date.now(), this.#shape.nowMs)).toISOString();
    const run = this.#addBatch(batch, { createdAt: now, ...fields });
    batch.stored = this.#getTestCases(batch).flatMap((testCase, scenario) => {
      const changes = change(testCase, scenario);
      if (!changes) return [];
      const coordinates = { ...batch, scenario };
      for (let resultIndex = 0; judged && resultIndex < this.#shape.resultsPerCase; resultIndex++) {
        const verdict = rows.generateSimulationVerdict(this.#shape, coordinates, resultIndex);
        this.addResult({ ...verdict, ...rows.createSimulationDetails(coordinates, resultIndex) });
      }
      return { ...testCase, testRunId: run.id, updatedAt: now, ...changes };
    });
    return run;
  }

  run(runId: string): SimulatedRun {
    const run = this.testRuns.findLast(({ id }) => id === runId);
    if (!run) throw new Error(`The account has no run ${runId}.`);
    return run;
  }

  /** The list that the simulator serves from now on, so a test may edit it and its test cases in place. */
  editTestCases(runId: string, journeyId?: string): SimulatedCase[] {
    const [batch] = this.#getBatches(runId, journeyId);
    if (!batch) throw new Error(`The account has no test cases in ${runId}.`);
    return (batch.stored ??= this.#getTestCases(batch));
  }

  /** Records a result now, with a later id than any before. A `created_at` in the past backdates it. */
  addResult({ testCaseId, ...fields }: Partial<SimulatedResult> & { testCaseId?: string }): SimulatedResult {
    return this.results.add({ tags: testCaseId ? { [rows.TEST_CASE_TAG]: testCaseId } : {}, ...fields });
  }

  deleteResult(id: string): void {
    this.results.delete(id);
  }

  getTestCases(runId: string, journeyId?: string): SimulatedCase[] {
    return this.#getBatches(runId, journeyId).flatMap((batch) => this.#getTestCases(batch));
  }

  /** Oldest first. */
  getResults(testCaseId: string): SimulatedResult[] {
    const filter = { tags: { [rows.TEST_CASE_TAG]: testCaseId } };
    return [...this.results.dated(filter, false), ...this.results.undated(filter)].map(({ row }) => row);
  }

  /** How many of a run's test cases pass and fail by Confident's verdict. */
  countConfidentVerdicts(runId: string, journeyId?: string) {
    return countVerdicts(this.getTestCases(runId, journeyId).map(({ success }) => [success]));
  }

  /** The same by Patronus's results: a test case fails if any of them does. */
  countPatronusVerdicts(runId: string, journeyId?: string) {
    const testCases = this.getTestCases(runId, journeyId);
    return countVerdicts(
      testCases.map(({ testCaseId }) => this.getResults(testCaseId).map(({ pass }) => pass)),
    );
  }

  listTestCasesNear({ id }: SimulatedJourney, { startMs, endMs }: Period): SimulatedCase[] {
    const journey = this.#getJourneyIndex(id);
    const timeMs = ({ day }: Batch, scenario: number) =>
      this.#shape.getStartUs({ journey, day, scenario }) / 1000;
    const overlaps = (batch: Batch) =>
      timeMs(batch, 0) <= endMs && timeMs(batch, this.#shape.casesPerRun) >= startMs;
    return [...this.#batchesByRun.values()]
      .flat()
      .filter((batch) => batch.journey === journey && (batch.stored ?? overlaps(batch)))
      .flatMap((batch) => this.#getTestCases(batch));
  }

  getRunDataset(run: SimulatedRun): Dataset {
    return createRunDataset(run, this.getTestCases(run.id).map(rows.addConversation));
  }

  /** Without each test case's score, which keeps a page of the list small. */
  getRunListItem(run: SimulatedRun): object {
    return { ...toTestRunListItem(run, createRunDataset(run, this.getTestCases(run.id))), metricsScores: [] };
  }

  #addBatch(batch: Batch, fields: Partial<SimulatedRun> & { createdAt: string }): SimulatedRun {
    const { id = this.#shape.getRunId(batch.journey, batch.day) } = fields;
    const batches = this.#batchesByRun.get(id) ?? [];
    this.#batchesByRun.set(id, [...batches, batch]);
    if (batches.length === 0)
      this.testRuns.push({ id, identifier: `night-${batch.day}`, status: 'COMPLETED', ...fields });
    return this.run(id);
  }

  #getBatches(runId: string, journeyId?: string): Batch[] {
    const batches = this.#batchesByRun.get(runId) ?? [];
    return batches.filter(
      ({ journey }) => journeyId === undefined || journey === this.#getJourneyIndex(journeyId),
    );
  }

  #getTestCases({ journey, day, stored }: Batch): SimulatedCase[] {
    const generate = (_: unknown, scenario: number) =>
      rows.generateTestCase(this.#shape, { journey, day, scenario });
    return stored ?? Array.from({ length: this.#shape.casesPerRun }, generate);
  }

  #getJourneyIndex(journeyId: string): number {
    return this.journeys.findIndex(({ id }) => id === journeyId);
  }
}

const createRunDataset = (run: SimulatedRun, testCases: SimulatedCase[]): Dataset => ({
  journeys: [rows.createJourney(0, testCases)],
  testRuns: [run],
  results: [],
});

/** Counts passed and failed test cases, from each one's list of verdicts. */
function countVerdicts(testCases: (boolean | null | undefined)[][]) {
  const failed = testCases.filter((verdicts) => verdicts.includes(false)).length;
  const passed = testCases.filter((verdicts) => verdicts.includes(true) && !verdicts.includes(false)).length;
  return { passed, failed };
}
