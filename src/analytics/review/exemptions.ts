import { createBranchCheck, insertBranch } from './accepted-branches.ts';
import { matchAllowances, omitScenarios } from './allowances.ts';
import { getSubjectKey, type Finding, type Observation } from './finding.ts';
import type { JourneyInput, ReviewContext } from './input.ts';
import {
  analyzeJourney,
  observeJourney,
  type BaselineSelection,
  type JourneyAnalysis,
} from './observations.ts';
import { selectConfirmed } from './multiple-testing.ts';
import type { CleanMetrics } from './rules/first-failures.ts';

/** Returns a function that gives the reason, if any, why the policy makes an observation of `input` non-blocking. */
export function createExemptionGetter(
  { input, observations }: JourneyAnalysis,
  selection: BaselineSelection,
  cleanMetrics: CleanMetrics,
  context: ReviewContext,
) {
  const observeVariant = (variant: JourneyInput, variantSelection: BaselineSelection) =>
    selectConfirmed(
      observeJourney(analyzeJourney(variant, context), variantSelection, cleanMetrics, context),
    );
  const isAcceptedOnBranch = createBranchCheck([input], (label, age) =>
    observeVariant(insertBranch(input, label, age), { baselineAge: age + 1 }),
  );
  const endedAges = new Map(
    observations.map((observation) => [getSubjectKey(observation), observation.changePoint?.excludedAges]),
  );
  const isAccepted = (observation: Observation) =>
    input.candidate?.isAccepted || isAcceptedOnBranch(observation, endedAges.get(getSubjectKey(observation)));

  // An allowance for scenarios applies to a finding that the journey does not have without those scenarios.
  const remainingKeys = new Map<string, Set<string>>();
  function isAllowed(observation: Observation): boolean {
    const { isAllowed: isAlwaysAllowed, scenarios } = matchAllowances(observation, input.journeyId, context);
    if (isAlwaysAllowed || scenarios.length === 0) return isAlwaysAllowed;
    const keys = remainingKeys.getOrInsertComputed(
      JSON.stringify(scenarios),
      () => new Set(observeVariant(omitScenarios(input, scenarios), selection).map(getSubjectKey)),
    );
    return !keys.has(getSubjectKey(observation));
  }

  return (observation: Observation): Finding['exemption'] => {
    if (observation.isAcceptable && isAccepted(observation)) return 'ACCEPTED';
    return isAllowed(observation) ? 'ALLOWED' : undefined;
  };
}
