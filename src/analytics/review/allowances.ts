import { resolveMetrics, type Evidence } from './evidence.ts';
import type { Subject } from './finding.ts';
import type { JourneyInput, ReleaseEvidence, ReviewContext } from './input.ts';

const normalizeScenarioName = (name: string) => name.trim().toLowerCase();

/** As in a minimum, the `name` "confident" means Confident's verdicts. */
const isAboutMetric = ({ vendor, metric }: Subject, name: string) =>
  metric
    ? resolveMetrics(name, [metric]).length > 0
    : vendor !== 'PATRONUS' && name.toLowerCase() === 'confident';

/**
 * Matches the unexpired allowances against a finding. `isAllowed` is true if one without a scenario matches, and
 * `scenarios` lists the normalized scenario names of the others. `journeyId` is undefined for the whole review.
 */
export function matchAllowances(
  subject: Subject,
  journeyId: string | undefined,
  { policy: { allow = [], allowances = [] } = {}, nowMs = 0 }: ReviewContext,
) {
  const matches = allowances.filter(
    (allowance) =>
      allowance.kind === subject.kind &&
      nowMs < (allowance.untilMs ?? Infinity) &&
      (allowance.journeyId ?? journeyId) === journeyId &&
      (allowance.metric === undefined || isAboutMetric(subject, allowance.metric)),
  );
  return {
    isAllowed: allow.includes(subject.kind) || matches.some(({ scenario }) => scenario === undefined),
    scenarios: matches.flatMap(({ scenario }) => (scenario ? normalizeScenarioName(scenario) : [])),
  };
}

export const isAmongScenarios = (name: string | undefined, scenarios: readonly string[]) =>
  name !== undefined && scenarios.includes(normalizeScenarioName(name));

/** Returns `input` without the test cases of `scenarios`, in any release. */
export function omitScenarios(input: JourneyInput, scenarios: readonly string[]): JourneyInput {
  const filterTestCases = (testCases: readonly Evidence[]) =>
    testCases.filter(({ name }) => !isAmongScenarios(name, scenarios));
  const filterRelease = (release: ReleaseEvidence) => ({
    ...release,
    evidence: filterTestCases(release.evidence),
    laterAttempts: release.laterAttempts?.map(filterTestCases),
  });
  return {
    ...input,
    candidate: input.candidate && filterRelease(input.candidate),
    history: input.history.map(filterRelease),
  };
}
