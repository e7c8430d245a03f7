import { isDeepStrictEqual } from 'node:util';
import { applyExpectations } from '../analytics/expectations.ts';
import { isRunning } from '../analytics/outcome.ts';
import { ignoreGatewayError } from '../errors.ts';
import { DAY_MS } from '../instant.ts';
import type { RunData } from '../runs/coverage.ts';
import type { Report } from '../runs/windows.ts';
import type { Listing, Window } from '../vendors/confident/client.ts';
import type { Journey } from './journey.ts';
import { splitByPath, type PathResult } from './path-result.ts';
import { TestCaseSet } from './test-case-set.ts';

/** One journey's test cases in one run, or in the part of it that lies in a window. */
export class TestRun extends TestCaseSet {
  readonly testRunId: string;
  readonly reports: readonly Report[];
  #status: Promise<Listing['status']> | undefined;
  #paths: PathResult[] | undefined;
  #withExpectations: Promise<TestRun> | undefined;

  constructor(journey: Journey, { id, testCases, reports }: RunData, window?: Window) {
    super(journey, testCases, { window, testRunId: id });
    this.testRunId = id;
    this.reports = reports;
  }

  get paths(): readonly PathResult[] {
    return (this.#paths ??= splitByPath(this));
  }

  /** Returns null if Confident has no start time for the run. For its status, use `getStatus`. */
  getListing(): Promise<Listing | null> {
    return this.journey.project.loaders.testRuns.listed.load(this.testRunId);
  }

  /** This run with its expectations counted. Its own response is read only if its listing shows that it has some. */
  withExpectations(): Promise<TestRun> {
    return (this.#withExpectations ??= this.#applyExpectations());
  }

  async #applyExpectations() {
    // A run is readable without the run list, whose failure is reported by the fields that need it.
    const listing = await this.getListing().catch(ignoreGatewayError);
    if (!listing?.hasExpectations) return this;
    const metrics = await this.loadMetricOutcomes();
    const testCases = this.testCases.map((testCase, index) =>
      applyExpectations(testCase, metrics[index] ?? []),
    );
    return new TestRun(
      this.journey,
      { id: this.testRunId, testCases, reports: this.reports },
      this.selection.window,
    );
  }

  /** Returns the status that matches these test cases: a run is never reported as finished with older test cases. */
  getStatus(): Promise<Listing['status']> {
    return (this.#status ??= this.#loadStatus());
  }

  async #loadStatus() {
    const listing = await this.getListing();
    const olderReports = this.reports.filter(({ requestedAt }) => requestedAt < (listing?.seenAt ?? 0));
    if (!listing || listing.status === 'IN_PROGRESS' || olderReports.length === 0) return listing?.status;

    // The status was read after the test cases, so the run may have ended in between.
    const { journeys, testRuns } = this.journey.project.loaders;
    const { newestMs } = await testRuns.list.getActivity();
    if (listing.startMs < newestMs - DAY_MS && !this.testCases.some(isRunning)) return listing.status;
    const selectOwn = ({ testCases }: Report) =>
      testCases.filter(({ testRunId }) => testRunId === this.testRunId);
    const newerReports = await Promise.all(
      olderReports.map(({ journeyId, window }) => journeys.loadReport({ journeyId, window }, listing.seenAt)),
    );
    return isDeepStrictEqual(newerReports.map(selectOwn), olderReports.map(selectOwn))
      ? listing.status
      : 'IN_PROGRESS';
  }
}
