import { getPatronusVerdict } from '../analytics/agreement.ts';
import { getFollowVerdict } from '../analytics/conformance.ts';
import { haveSameMetrics, computeSharedVerdicts } from '../analytics/shared-metrics.ts';
import { getConfidentVerdict } from '../analytics/outcome.ts';
import { computePassRate, countVerdictsBy, type PassRate } from '../analytics/pass-rate.ts';
import { isSamePath, type Path } from '../analytics/path.ts';
import { markIncomplete, compareSides, type Comparison as Statistics } from '../analytics/regression.ts';
import { findPathsMissingVerdicts } from '../analytics/review/completeness.ts';
import { listMetrics, toEvidence } from '../analytics/review/evidence.ts';
import { createMetricGetter } from '../analytics/review/measures.ts';
import { pairSides, countVerdicts } from '../analytics/review/pairing.ts';
import { areOfOneRelease, isCancelled } from '../analytics/review/releases.ts';
import { createInputError } from '../errors.ts';
import { createUndatedError, toRunFacts } from '../runs/timeline.ts';
import { yieldToEventLoop } from '../event-loop.ts';
import type { Window } from '../vendors/confident/client.ts';
import type { TestCase } from '../vendors/confident/wire.ts';
import type { Search } from '../vendors/patronus/search.ts';
import { JourneyResults } from './journey-results.ts';
import type { Journey } from './journey.ts';
import { TestCaseSet } from './test-case-set.ts';
import { TestRun } from './test-run.ts';

export type Measure = 'PASS_RATE' | 'FOLLOW_RATE' | 'EVALUATION_PASS_RATE';

/** One side of a comparison: a run, a window, or the part of a run that lies in a window. */
export interface Scope {
  window?: Window;
  testRunId?: string;
}

interface Question {
  /** Without them, the newest run is compared with the finished one before. */
  scopes?: [baseline: Scope, candidate: Scope];
  measure: Measure;
  /** Which Patronus results count, for `EVALUATION_PASS_RATE`. */
  search: Search | null;
}

type Sides = [baseline: TestCaseSet, candidate: TestCaseSet];
type VerdictGetter = (testCase: TestCase) => boolean | null;

interface Verdicts {
  readonly compared: VerdictGetter;
  /** The verdicts of each metric or criterion from which they are computed. */
  readonly parts?: readonly VerdictGetter[];
  /** The paths on which a metric or criterion that failed in the baseline did not judge the candidate. */
  readonly unjudgedPaths?: readonly Path[];
}

/** Two sets of one journey's test cases, compared path by path on one measure. */
export class Comparison {
  readonly baseline: TestCaseSet;
  readonly candidate: TestCaseSet;
  readonly #question: Question;
  readonly #isUnfinished: boolean;
  #verdicts: Promise<Verdicts> | undefined;
  #statistics: Promise<Statistics> | undefined;

  static async load(journey: Journey, question: Question): Promise<Comparison> {
    const { scopes } = question;
    const { sides, isPartial } = scopes
      ? { sides: await loadScopedSides(journey, scopes), isPartial: false }
      : await loadNewestSides(journey);
    const unfinished = await Promise.all(sides.map(isUnfinished));
    return new Comparison(sides, question, isPartial || unfinished.includes(true));
  }

  constructor([baseline, candidate]: Sides, question: Question, isUnfinished: boolean) {
    this.baseline = baseline;
    this.candidate = candidate;
    this.#question = question;
    this.#isUnfinished = isUnfinished;
  }

  async computeRate({ testCases }: TestCaseSet): Promise<PassRate> {
    return computePassRate(countVerdictsBy(testCases, (await this.#readVerdicts()).compared));
  }

  getStatistics(): Promise<Statistics> {
    return (this.#statistics ??= this.#compare());
  }

  #readVerdicts(): Promise<Verdicts> {
    return (this.#verdicts ??= loadVerdicts([this.baseline, this.candidate], this.#question));
  }

  async #compare(): Promise<Statistics> {
    const { compared, parts = [], unjudgedPaths = [] } = await this.#readVerdicts();
    await yieldToEventLoop();
    const journey = pairSides({ baseline: this.baseline.testCases, candidate: this.candidate.testCases });
    const overall = compareSides(
      journey.paths.map((item) => ({ path: item.path, ...countVerdicts(item, compared) })),
    );
    const gaps = findPathsMissingVerdicts(journey, [compared, ...parts]);
    for (const { path } of journey.paths)
      if (unjudgedPaths.some((item) => isSamePath(item, path))) gaps.add(path);
    return {
      ...(this.#isUnfinished || gaps.size > 0 ? markIncomplete(overall) : overall),
      paths: overall.paths.map((item) =>
        this.#isUnfinished || gaps.has(item.path) ? markIncomplete(item) : item,
      ),
    };
  }
}

/** A window, or a run that Confident no longer lists, has no status. Its test cases' statuses then decide. */
async function isUnfinished(side: TestCaseSet): Promise<boolean> {
  const status = side instanceof TestRun ? await side.getStatus() : undefined;
  return Boolean(status) && status !== 'COMPLETED';
}

/** Uses the mainline's runs. `isPartial` when the newest is only one shard or retry of its release. */
async function loadNewestSides(journey: Journey): Promise<{ sides: Sides; isPartial: boolean }> {
  const empty = new TestCaseSet(journey, []);
  const mainline = await journey.project.getMainline();
  for (let count = 2; ; count *= 2) {
    const runs = await Promise.all(
      (await journey.runs.listNewest(count, mainline)).map(async (run) => {
        const [listing, status] = await Promise.all([run.getListing(), run.getStatus()]);
        if (!listing) throw createUndatedError(run.testRunId);
        return { run, ...toRunFacts({ ...listing, status }) };
      }),
    );
    const [newest, ...earlier] = runs.filter((run) => !isCancelled(run));
    const finished = earlier.find(({ status }) => status === 'COMPLETED');
    if (!finished && runs.length === count) continue;
    // Only the runs back to the baseline are certain to have been read, so shards are searched for only there.
    const recent = earlier.filter(({ startMs }) => startMs >= (finished?.startMs ?? 0));
    return {
      sides: [finished?.run ?? empty, newest?.run ?? empty],
      isPartial: recent.some((run) => run.status !== 'ERRORED' && newest && areOfOneRelease(run, newest)),
    };
  }
}

async function loadScopedSides(journey: Journey, [before, after]: [Scope, Scope]): Promise<Sides> {
  const sides = await Promise.all([loadScopedSide(journey, before), loadScopedSide(journey, after)]);
  const baselineIds = new Set(sides[0].testCases.map(({ id }) => id));
  if (sides[1].testCases.some(({ id }) => baselineIds.has(id))) {
    throw createInputError(
      'baseline and candidate',
      'share test cases. Choose runs or windows that do not overlap',
    );
  }
  return sides;
}

async function loadScopedSide(journey: Journey, { window, testRunId }: Scope): Promise<TestCaseSet> {
  if (testRunId === undefined) return journey.loadResults(window);
  return journey.runs.getInWindow(testRunId, window);
}

async function loadVerdicts(sides: Sides, { measure, search }: Question): Promise<Verdicts> {
  switch (measure) {
    case 'PASS_RATE':
      return loadSharedMetricVerdicts(sides);
    case 'FOLLOW_RATE':
      return {
        compared: (testCase) => getFollowVerdict(sides[0].journey.project.getConformance(testCase).kind),
      };
    case 'EVALUATION_PASS_RATE':
      return loadSharedCriteriaVerdicts(sides, search);
  }
}

/** Reading each test case's metrics costs a call for each run, so it is skipped when the path totals are enough. */
function mayDifferInMetrics([baseline, candidate]: Sides): boolean {
  const listReports = (side: TestCaseSet) =>
    side instanceof TestRun ? side.reports : side instanceof JourneyResults ? [side.report] : [];
  const reports = [...new Set([baseline, candidate].flatMap(listReports))];
  const testCases = reports.flatMap((report) => report.testCases);
  // The totals do not cover a test case that was found by a scan.
  const coveredIds = new Set(testCases.map(({ id }) => id));
  if ([baseline, candidate].some((side) => side.testCases.some(({ id }) => !coveredIds.has(id)))) return true;
  return !haveSameMetrics(
    { baseline: baseline.testCases, candidate: candidate.testCases },
    testCases,
    reports.flatMap(({ metrics }) => metrics),
  );
}

/** A test case passes only if all its metrics do, so dropping one would lift the rate, and adding one lower it. */
async function loadSharedMetricVerdicts(sides: Sides): Promise<Verdicts> {
  if (!mayDifferInMetrics(sides)) return { compared: getConfidentVerdict };
  const [baseline = [], candidate = []] = await Promise.all(
    sides.map(async (side) => {
      const metrics = await side.loadMetricOutcomes();
      return side.testCases.map((testCase, index) => toEvidence(testCase, metrics[index] ?? [], []));
    }),
  );
  const paths = pairSides({ baseline, candidate }).paths.map((item) => ({
    path: item.path,
    ...computeSharedVerdicts(item),
  }));
  const verdicts = new Map(paths.flatMap((item) => item.verdicts));
  const evidence = new Map([...baseline, ...candidate].map((item) => [item.id, item]));
  return {
    compared: ({ id }) => verdicts.get(id) ?? null,
    parts: listMetrics(baseline)
      .map(createMetricGetter)
      .map((measure) => ({ id }) => {
        const own = evidence.get(id);
        return own ? measure(own) : null;
      }),
    unjudgedPaths: paths.filter(({ hasLostFailures }) => hasLostFailures).map(({ path }) => path),
  };
}

/** A criterion that only one side has would move the rate though nothing changed. */
async function loadSharedCriteriaVerdicts(
  [baseline, candidate]: Sides,
  search: Search | null,
): Promise<Verdicts> {
  const both = new TestCaseSet(candidate.journey, [...baseline.testCases, ...candidate.testCases]);
  const { getJudgements, getVerdict } = await both.loadEvaluationSummary(search);
  const getCriteria = ({ testCases }: TestCaseSet) =>
    new Set(testCases.flatMap(getJudgements).flatMap(({ name, pass }) => (pass === null ? [] : name)));
  const [before, after] = [getCriteria(baseline), getCriteria(candidate)];
  if (before.size === 0 || after.size === 0) return { compared: getVerdict };

  const createCriteriaGetter = (names: readonly string[]) => (testCase: TestCase) =>
    getPatronusVerdict(getJudgements(testCase).filter(({ name }) => names.includes(name)));
  const shared = [...before.intersection(after)];
  return {
    compared: createCriteriaGetter(shared),
    parts: shared.map((name) => createCriteriaGetter([name])),
  };
}
