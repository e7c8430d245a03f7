import { getConfidentVerdict } from '../analytics/outcome.ts';
import { PairMap } from '../analytics/pair-map.ts';
import { toPathKey } from '../analytics/path.ts';
import { listScenarioRecords, type ScenarioRecord } from '../analytics/review/scenarios.ts';
import { hasCode, type Vendor } from '../errors.ts';
import type { TestCase } from '../vendors/confident/wire.ts';
import { EVERYTHING } from './evaluation-filter.ts';
import type { Journey } from './journey.ts';
import type { Release } from './release.ts';

const toScenarioKey = ({ name, intendedPath }: TestCase) => toPathKey([name, ...intendedPath]);

export interface ScenarioQuery {
  readonly releaseCount: number;
  /** A run of the newest release to read. By default, the mainline's newest finished release. */
  readonly lastRunId?: string;
  /** By default, a test case fails if either vendor fails it. */
  readonly vendor?: Vendor;
}

/** Returns the verdicts of `vendor` on the test cases of `release`. Without a Patronus key, the default is Confident's. */
async function loadVerdicts(release: Release, vendor: Vendor | undefined) {
  const patronus =
    vendor === 'CONFIDENT'
      ? undefined
      : await release.loadEvaluationSummary(EVERYTHING).catch((error: unknown) => {
          if (vendor === 'PATRONUS' || !hasCode(error, 'NOT_CONFIGURED')) throw error;
        });
  return release.testCases.map((testCase) => {
    const getPatronusVerdict = patronus?.getVerdict(testCase) ?? null;
    const verdict =
      vendor === 'PATRONUS' || getPatronusVerdict === false
        ? getPatronusVerdict
        : getConfidentVerdict(testCase);
    return [testCase, verdict] as const;
  });
}

/** A journey's scenarios over its mainline releases. */
export class ScenarioHistory {
  readonly #journey: Journey;
  readonly #records = new Map<
    string,
    Promise<{ releases: Release[]; records: ScenarioRecord<TestCase>[] }>
  >();
  /** Every test case of a run has the same earlier releases, so those are grouped once. */
  readonly #earlier = new PairMap((testRunId: string, count: number) => this.#loadEarlier(testRunId, count));

  constructor(journey: Journey) {
    this.#journey = journey;
  }

  /** Returns the releases, newest first, and their scenarios, with the most flips first. */
  listRecords(query: ScenarioQuery) {
    return this.#records.getOrInsertComputed(JSON.stringify(query), () => this.#loadRecords(query));
  }

  /** Returns the test cases of the same scenario in the `count` releases before that of `testCase`, newest first. */
  async listEarlier(testCase: TestCase, count: number): Promise<readonly TestCase[]> {
    return (await this.#earlier.getOrCreate(testCase.testRunId, count)).get(toScenarioKey(testCase)) ?? [];
  }

  async #loadRecords({ releaseCount, lastRunId, vendor }: ScenarioQuery) {
    const { releases, project } = this.#journey;
    const last = lastRunId === undefined ? [] : [await releases.get({ containingRunId: lastRunId })];
    const earlier = await releases.list({
      count: releaseCount - last.length,
      mainline: await project.getMainline(),
      after: last[0]?.listing,
      isFinishedOnly: true,
    });
    const selected = [...last, ...earlier];
    const verdicts = new Map(
      (await Promise.all(selected.map((release) => loadVerdicts(release, vendor)))).flat(),
    );
    const records = listScenarioRecords(
      selected.map(({ testCases }) => testCases),
      (testCase) => verdicts.get(testCase) ?? null,
    );
    return { releases: selected, records };
  }

  async #loadEarlier(testRunId: string, count: number) {
    const { releases, project } = this.#journey;
    const { listing } = await releases.get({ containingRunId: testRunId });
    const earlier = await releases.list({ count, mainline: await project.getMainline(), after: listing });
    return Map.groupBy(
      earlier.flatMap(({ testCases }) => testCases),
      toScenarioKey,
    );
  }
}
