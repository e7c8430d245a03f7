import { GatewayError, ignoreGatewayError, quote } from '../errors.ts';
import type { RunData } from '../runs/coverage.ts';
import type { JourneyResolver, NameKind } from '../runs/journey-resolver.ts';
import { isSameName, type RunFilter } from '../runs/run-list.ts';
import { MAX_UNLISTED_SEARCH_TEST_CASES } from '../runs/timeline.ts';
import type { Window } from '../vendors/confident/client.ts';
import type { Journey } from './journey.ts';
import { TestRun } from './test-run.ts';

/** A journey's runs, each of which exists once in a request. */
export class JourneyRuns {
  readonly #journey: Journey;
  readonly #resolver: JourneyResolver;
  readonly #runs = new Map<RunData, TestRun>();
  readonly #byName = new Map<string, Promise<TestRun | undefined>>();

  constructor(journey: Journey) {
    this.#journey = journey;
    this.#resolver = journey.project.loaders.runs.getJourney(journey.id);
  }

  /** Newest first, whatever their status. Fewer than `count` means that there are no more. */
  async listNewest(count: number, filter?: RunFilter): Promise<TestRun[]> {
    return Promise.all((await this.#resolver.listRuns({ count, filter })).map((run) => this.toTestRun(run)));
  }

  /** Returns the run whose id is `name`, or else every run with that identifier, newest first. */
  async listNamed(name: string): Promise<TestRun[]> {
    return Promise.all((await this.#resolver.listNamedRuns(name)).map((run) => this.toTestRun(run)));
  }

  /** Returns the run whose id is `name`, or the newest with that identifier. */
  findByName(name: string, expectedKind: NameKind = 'id'): Promise<TestRun | undefined> {
    return this.#byName.getOrInsertComputed(`${expectedKind} ${name}`, async () => {
      const run = await this.#resolver.findRun(name, expectedKind);
      return run && this.toTestRun(run);
    });
  }

  async getByName(name: string, expectedKind: NameKind = 'id'): Promise<TestRun> {
    const run = await this.findByName(name, expectedKind);
    if (!run) throw await this.createNotFoundError(name, expectedKind);
    return run;
  }

  /** Returns the part of the named run that was last updated in `window`, which may be empty. */
  async getInWindow(name: string, window?: Window): Promise<TestRun> {
    if (!window) return this.getByName(name);
    const { runsById, report } = await this.#journey.loadResults(window);
    const id = runsById.has(name) ? name : (await this.getByName(name)).testRunId;
    const run =
      runsById.get(id) ?? new TestRun(this.#journey, { id, testCases: [], reports: [report] }, window);
    return run.withExpectations();
  }

  toTestRun(run: RunData): Promise<TestRun> {
    return this.#runs.getOrInsertComputed(run, () => new TestRun(this.#journey, run)).withExpectations();
  }

  /** The message names a run whose id or identifier differs from `name` only in letter case. */
  async createNotFoundError(name: string, expectedKind: NameKind): Promise<GatewayError> {
    const { timeline } = this.#resolver;
    const list = await this.#journey.project.loaders.testRuns.list.readFirstPage().catch(ignoreGatewayError);
    const listings = [...(list?.items.values() ?? [])].filter(
      ({ id, identifier }) => isSameName(name, id) || isSameName(name, identifier),
    );
    const [similar] = listings.length > 0 ? await timeline.loadRuns(listings) : [];
    const label = similar?.identifier ? ` and the identifier ${quote(similar.identifier)}` : '';
    const hint = similar ? `It has one with the id ${quote(similar.id)}${label}` : 'Its runs are in testRuns';
    const limit = timeline.isSearchTruncated
      ? ` If Confident no longer lists it and it is older than the newest ${MAX_UNLISTED_SEARCH_TEST_CASES.toLocaleString('en')} test cases, use results(window:).`
      : '';
    const subject = expectedKind === 'id' ? quote(name) : `with the identifier ${quote(name)}`;
    const message = `Journey ${quote(this.#journey.id)} has no test run ${subject}. ${hint}.${limit}`;
    return new GatewayError('NOT_FOUND', message, { vendor: 'CONFIDENT' });
  }
}
