import { findUntakenEdges, findUntestedPaths } from '../analytics/coverage.ts';
import { poolMetrics, type Metric } from '../analytics/metrics.ts';
import type { Report } from '../loaders/journeys.ts';
import { compareListings } from '../runs/run-list.ts';
import { groupByRunId } from '../runs/coverage.ts';
import { compareText } from '../text-order.ts';
import type { Journey } from './journey.ts';
import { splitByPath, toMetric, type PathResult } from './path-result.ts';
import { TestCaseSet } from './test-case-set.ts';
import { TestRun } from './test-run.ts';

/** A journey's test cases from every run in a window: one response from Confident. */
export class JourneyResults extends TestCaseSet {
  readonly report: Report;
  #paths: PathResult[] | undefined;
  #runs: ReadonlyMap<string, TestRun> | undefined;

  constructor(journey: Journey, report: Report) {
    super(journey, report.testCases, { window: report.window });
    this.report = report;
  }

  get paths(): readonly PathResult[] {
    return (this.#paths ??= splitByPath(this, this.report.metrics));
  }

  get metrics(): Metric[] {
    return poolMetrics(this.report.metrics.map(toMetric));
  }

  /** The part of each run that lies in the window, by the run's id. */
  get runsById(): ReadonlyMap<string, TestRun> {
    return (this.#runs ??= new Map(
      Array.from(groupByRunId(this.testCases), ([id, testCases]) => [
        id,
        new TestRun(this.journey, { id, testCases, reports: [this.report] }, this.report.window),
      ]),
    ));
  }

  /** Newest first. Runs that have no date at Confident come last. */
  async listRuns(): Promise<TestRun[]> {
    const runs = await Promise.all(
      this.runsById.values().map(async (run) => ({ run, listing: await run.getListing() })),
    );
    runs.sort((a, b) =>
      a.listing && b.listing
        ? compareListings(a.listing, b.listing)
        : Number(!a.listing) - Number(!b.listing) || compareText(b.run.testRunId, a.run.testRunId),
    );
    return Promise.all(runs.map(({ run }) => run.withExpectations()));
  }

  /** Returns the paths and edges of the journey's design that these test cases do not cover. */
  async loadCoverage() {
    const [{ paths, pathsTruncated }, edges] = await Promise.all([
      this.journey.loadGraph(),
      this.journey.loadEdges(),
    ]);
    const designed = paths.map(({ stateIds }) => stateIds);
    return {
      journeyId: this.journey.id,
      untestedPaths: findUntestedPaths(designed, this.testCases),
      untakenEdges: findUntakenEdges(edges, this.testCases),
      pathsTruncated: pathsTruncated ?? false,
    };
  }
}

export type Coverage = Awaited<ReturnType<JourneyResults['loadCoverage']>>;
