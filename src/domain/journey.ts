import { ignoreGatewayError } from '../errors.ts';
import type { Graph, Report } from '../loaders/journeys.ts';
import type { Window } from '../vendors/confident/client.ts';
import { JourneyReleases } from './journey-releases.ts';
import { JourneyResults } from './journey-results.ts';
import { JourneyRuns } from './journey-runs.ts';
import type { Project } from './project.ts';
import { ScenarioHistory } from './scenario-history.ts';

export class Journey {
  readonly project: Project;
  readonly id: string;
  /** Known without a call of its own once the project's journeys have been listed. */
  listedName: string | null | undefined;
  readonly #results = new Map<Report, JourneyResults>();
  #runs: JourneyRuns | undefined;
  #releases: JourneyReleases | undefined;
  #scenarios: ScenarioHistory | undefined;

  constructor(project: Project, id: string) {
    this.project = project;
    this.id = id;
  }

  get runs(): JourneyRuns {
    return (this.#runs ??= new JourneyRuns(this));
  }

  get releases(): JourneyReleases {
    return (this.#releases ??= new JourneyReleases(this));
  }

  get scenarios(): ScenarioHistory {
    return (this.#scenarios ??= new ScenarioHistory(this));
  }

  /** The states, edges and paths that the journey has today. */
  loadGraph(): Promise<Graph> {
    return this.project.loaders.journeys.graphs.load(this.id);
  }

  async loadName(): Promise<string> {
    return this.listedName ?? (await this.loadGraph()).name;
  }

  async loadEdges() {
    const { edges } = await this.loadGraph();
    return edges.map(({ fromStateId: from, toStateId: to, when }) => ({
      journeyId: this.id,
      from,
      to,
      when,
    }));
  }

  /**
   * Loads the results in `window`, or the journey's entire history without one. For recent runs, use `runs`.
   * `withStatus` reads the run list first, which avoids reading the test cases again to confirm a run's status.
   */
  async loadResults(window?: Window, { withStatus = false } = {}): Promise<JourneyResults> {
    const { journeys, testRuns } = this.project.loaders;
    // Pooled statistics do not need the list, so its failure is reported by the fields that do.
    if (withStatus) await testRuns.list.readFirstPage().catch(ignoreGatewayError);
    const sinceMs = withStatus ? testRuns.list.seenAt : 0;
    return this.getResults(await journeys.loadReport({ journeyId: this.id, window }, sinceMs));
  }

  getResults(report: Report): JourneyResults {
    return this.#results.getOrInsertComputed(report, () => new JourneyResults(this, report));
  }
}
