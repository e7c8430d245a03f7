import DataLoader from 'dataloader';
import type { RunList } from '../runs/run-list.ts';
import type { AccountRuns } from '../runs/run-repository.ts';
import { TestCaseSearch, type Lookup } from '../runs/test-case-search.ts';
import type { Report, ReportKey } from '../runs/windows.ts';
import type { ConfidentClient, ReadOptions } from '../vendors/confident/client.ts';
import type { JourneyGraph, ListedJourney } from '../vendors/confident/wire.ts';
import { createKeyedLoader } from './keyed-loader.ts';

export type { Report, ReportKey };

export interface Graph extends JourneyGraph {
  readonly stateNames: ReadonlyMap<string, string>;
}

export const reportKey = ({ journeyId, window }: ReportKey) =>
  window ? `${window.start}/${window.end} ${journeyId}` : ` ${journeyId}`;

export class JourneyLoaders {
  readonly reports;
  readonly graphs;
  /** The reports that this request has loaded so far. */
  readonly loadedReports: Report[] = [];
  readonly #confident: ConfidentClient;
  readonly #freshReports;
  readonly #testCases;
  #list: Promise<ListedJourney[]> | undefined;

  constructor(confident: ConfidentClient, account: AccountRuns, runList: RunList) {
    this.#confident = confident;
    this.reports = createKeyedLoader(async (key: ReportKey) => {
      // Test cases read before their run's status would have to be read again, so the run list goes first.
      if (runList.pendingPage) await Promise.allSettled([runList.pendingPage]);
      const report = await this.#fetchReport(key);
      this.loadedReports.push(report);
      return report;
    }, reportKey);
    this.#freshReports = createKeyedLoader(
      async (key: ReportKey & { sinceMs: number }) => {
        // The first call may be coalesced with one that another request sent before `sinceMs`. A second cannot be.
        const report = await this.#fetchReport(key, { fresh: true });
        return report.requestedAt >= key.sinceMs ? report : this.#fetchReport(key, { fresh: true });
      },
      (key) => `${key.sinceMs} ${reportKey(key)}`,
    );
    this.graphs = createKeyedLoader(async (journeyId: string): Promise<Graph> => {
      const { value } = await confident.getJourney(journeyId);
      return { ...value, stateNames: new Map(value.states.map(({ id, name }) => [id, name])) };
    });
    this.#testCases = new DataLoader(
      (lookups: readonly Lookup[]) => new TestCaseSearch(this, account, lookups).run(),
      { cacheKeyFn: ({ id, journeyId }) => JSON.stringify([id, journeyId]) },
    );
  }

  list(): Promise<ListedJourney[]> {
    return (this.#list ??= this.#confident.listJourneys());
  }

  /** Returns a report that was requested from Confident at `sinceMs` or later, whatever the cache has. */
  async loadReport(key: ReportKey, sinceMs = 0): Promise<Report> {
    const report = await this.reports.load(key);
    return report.requestedAt >= sinceMs ? report : this.#freshReports.load({ ...key, sinceMs });
  }

  /** Reads a report that the request does not retain. */
  readReport(key: ReportKey): Promise<Report> {
    return this.#fetchReport(key, { transient: true });
  }

  findTestCase(lookup: Lookup) {
    return this.#testCases.load(lookup);
  }

  async #fetchReport({ journeyId, window }: ReportKey, options?: ReadOptions): Promise<Report> {
    const { value, requestedAt, fetchedAt } = await this.#confident.getPathResults(
      journeyId,
      window,
      options,
    );
    return { journeyId, window, requestedAt, fetchedAt, ...value };
  }
}
