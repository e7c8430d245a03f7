import type { ConformanceKind } from '../analytics/conformance.ts';
import { isCounted, type Metric } from '../analytics/metrics.ts';
import { getOutcome, type Outcome } from '../analytics/outcome.ts';
import { isSamePath, type Path } from '../analytics/path.ts';
import { createInputError, hasCode, quote, VENDOR_NAMES } from '../errors.ts';
import { describeKnownNames, findClosestName, matchMetricNames } from '../metric-names.ts';
import type { TestCase } from '../vendors/confident/wire.ts';
import { EVERYTHING, type NullableInput } from './evaluation-filter.ts';
import { resolveRunIds, resolveStateId } from './filter-names.ts';
import { TestCaseSet } from './test-case-set.ts';

type Conditions = NullableInput<{
  testRunId: string;
  status: readonly TestCase['status'][];
  outcome: readonly Outcome[];
  conformance: readonly ConformanceKind[];
  intendedPath: Path;
  divergence: NullableInput<Record<'from' | 'expected' | 'actual', string>>;
  failedMetric: Pick<Metric, 'vendor' | 'name'>;
  hasFailure: boolean;
  visited: string;
  skipped: string;
  nameContains: string;
}>;

/** Selects the test cases of a set that meet every condition that is set. */
export class TestCaseFilter {
  readonly #conditions: Conditions;

  constructor(conditions: Conditions) {
    this.#conditions = conditions;
  }

  async apply(set: TestCaseSet): Promise<readonly TestCase[]> {
    const { failedMetric, hasFailure } = this.#conditions;
    let matches = set.testCases.filter(await this.#createMatcher(set));
    if (typeof hasFailure === 'boolean') {
      const isFailure = await loadFailureMatcher(new TestCaseSet(set.journey, matches));
      matches = matches.filter((testCase) => isFailure(testCase) === hasFailure);
    }
    if (!failedMetric) return matches;
    // This condition calls a vendor, so it reads only the remaining test cases, unless none of them has the metric.
    const verdicts = await loadVerdicts(new TestCaseSet(set.journey, matches), failedMetric.vendor);
    const names = matchMetricNames(failedMetric.name, listNames(verdicts));
    if (names.length === 0) await assertMetricExists(set, failedMetric);
    return matches.filter((_testCase, index) =>
      verdicts[index]?.some(({ name, pass }) => pass === false && names.includes(name)),
    );
  }

  async #createMatcher(set: TestCaseSet) {
    const { getConformance } = set.journey.project;
    const conditions = this.#conditions;
    const { status, outcome, conformance, divergence } = conditions;
    const resolveState = async (argument: string, text?: string | null) =>
      typeof text === 'string' ? resolveStateId(set, argument, text) : null;
    const [runIds, path, visited, skipped, from, expected, actual] = await Promise.all([
      typeof conditions.testRunId === 'string' ? resolveRunIds(set, conditions.testRunId) : null,
      conditions.intendedPath &&
        Promise.all(conditions.intendedPath.map((text) => resolveStateId(set, 'intendedPath', text))),
      resolveState('visited', conditions.visited),
      resolveState('skipped', conditions.skipped),
      resolveState('divergence.from', divergence?.from),
      resolveState('divergence.expected', divergence?.expected),
      resolveState('divergence.actual', divergence?.actual),
    ]);
    const name = conditions.nameContains?.toLowerCase();

    function hasDivergence(testCase: TestCase) {
      const actualDivergence = getConformance(testCase).divergence;
      return (
        actualDivergence?.from === from &&
        actualDivergence.expected === expected &&
        actualDivergence.actual === actual
      );
    }

    return (testCase: TestCase) =>
      (!runIds || runIds.has(testCase.testRunId)) &&
      (!status || status.includes(testCase.status)) &&
      (!outcome || outcome.includes(getOutcome(testCase))) &&
      (!path || isSamePath(path, testCase.intendedPath)) &&
      (visited === null || testCase.actualPath.includes(visited)) &&
      (!name || testCase.name.toLowerCase().includes(name)) &&
      (!conformance || conformance.includes(getConformance(testCase).kind)) &&
      (skipped === null || getConformance(testCase).skippedStates.includes(skipped)) &&
      (!divergence || hasDivergence(testCase));
  }
}

async function loadFailureMatcher(set: TestCaseSet) {
  const summary = await set.loadEvaluationSummary(EVERYTHING).catch((error: unknown) => {
    if (!hasCode(error, 'NOT_CONFIGURED')) throw error;
  });
  return (testCase: TestCase) =>
    ['FAILED', 'ERRORED'].includes(getOutcome(testCase)) || summary?.getVerdict(testCase) === false;
}

type Verdicts = readonly (readonly { name: string; pass: boolean | null }[])[];

const listNames = (verdicts: Verdicts) => verdicts.flat().map(({ name }) => name);

/** Returns the verdicts of the metrics of `vendor` for each test case of `set`, in order. */
async function loadVerdicts(set: TestCaseSet, vendor: Metric['vendor']): Promise<Verdicts> {
  if (vendor === 'PATRONUS')
    return set.testCases.map((await set.loadEvaluationSummary(EVERYTHING)).getJudgements);
  return (await set.loadMetricOutcomes()).map((outcomes) =>
    outcomes.map((outcome) => ({ name: outcome.name, pass: isCounted(outcome) ? outcome.success : null })),
  );
}

/** Throws if `vendor` has judged test cases of `set`, but never by `name`: an empty list would read as no failures. */
async function assertMetricExists(set: TestCaseSet, { vendor, name }: Pick<Metric, 'vendor' | 'name'>) {
  const knownNames = listNames(await loadVerdicts(set, vendor));
  if (knownNames.length === 0 || matchMetricNames(name, knownNames).length > 0) return;
  // A metric may apply to only some of a journey's paths.
  if (set.selection.path && findClosestName(name, knownNames) === undefined) return;
  throw createInputError(
    'filter.failedMetric',
    `names ${quote(name)}, which judged none of these test cases. ${VENDOR_NAMES[vendor]} has ${describeKnownNames(name, knownNames)}`,
  );
}
