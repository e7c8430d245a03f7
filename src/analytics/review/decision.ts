/** Turns observations into findings, and findings into decisions. */
import { compareFindings, isRedundant } from './causes.ts';
import { getSubjectKey, type Finding, type FindingKind, type Observation } from './finding.ts';
import { isUnfinished, type JourneyInput, type ReviewContext } from './input.ts';
import { adjustObservations, isConfirmed, type AdjustedPValues } from './multiple-testing.ts';

export type Decision = 'PASS' | 'HOLD' | 'PENDING';

export const DECISIONS_BY_URGENCY = ['HOLD', 'PENDING', 'PASS', null] as const;

/** Kinds that a run in progress elsewhere may still resolve, by adding test cases to the journey. */
const RESOLVED_BY_MORE_TEST_CASES: readonly FindingKind[] = [
  'NOT_RUN',
  'TEST_CASES_MISSING',
  'METRIC_MISSING',
  'MARGIN_NOT_MET',
];

/**
 * Returns the confirmed `observations` of one journey, one for each subject. `acrossJourneys` holds the p-values
 * adjusted over the whole review: an observation that is significant only within its journey does not block.
 */
export function selectFindings(
  observations: readonly Observation[],
  input: JourneyInput,
  acrossJourneys: AdjustedPValues,
  getPolicyExemption: (observation: Observation) => Finding['exemption'],
): Finding[] {
  const withinJourney = adjustObservations(observations);
  function getExemption(observation: Observation): Finding['exemption'] {
    if (!isConfirmed(observation, acrossJourneys)) return 'CHANCE';
    if (observation.isOnMainline) return 'MAINLINE';
    return observation.isInformational ? undefined : getPolicyExemption(observation);
  }
  const confirmed = observations
    .filter(
      (observation) => isConfirmed(observation, acrossJourneys) || isConfirmed(observation, withinJourney),
    )
    .map((observation): Finding => {
      const exemption = getExemption(observation);
      return {
        ...observation,
        exemption,
        blocking: !exemption && !observation.isInformational,
        adjustedPValue: observation.test && acrossJourneys.get(observation.test),
        sinceLabel: observation.sinceAge ? input.history[observation.sinceAge - 1]?.label : undefined,
      };
    });
  const findings = Map.groupBy(confirmed, getSubjectKey)
    .values()
    .flatMap((group) =>
      group[0]?.kind === 'RUN_UNFINISHED'
        ? group
        : [group.find(({ exemption }) => exemption !== 'CHANCE') ?? group[0]].filter(
            (item) => item !== undefined,
          ),
    )
    .toArray();
  return findings.filter((finding) => !isRedundant(finding, findings));
}

/** Returns `HOLD` or `PENDING` if one of `findings` calls for it. */
export function getDecision(findings: readonly Finding[]): Decision | null {
  if (findings.some(({ blocking }) => blocking)) return 'HOLD';
  return findings.some(({ kind }) => kind === 'RUN_UNFINISHED') ? 'PENDING' : null;
}

/** Takes `findings` as they apply to a finished release, and defers those that an unfinished run may still change. */
export function decideJourney(
  input: JourneyInput,
  findings: readonly Finding[],
  { areJourneysNamed = false, expectsTestCases = false }: ReviewContext,
) {
  const isOptional = !input.candidate && !areJourneysNamed;
  const isDeferred = ({ kind, blocking, candidate }: Finding) =>
    blocking &&
    !isOptional &&
    kind !== 'RUN_FAILED' &&
    (isUnfinished(input) ||
      (expectsTestCases &&
        (RESOLVED_BY_MORE_TEST_CASES.includes(kind) || (kind === 'CRITICAL_FAILED' && !candidate?.failed))));
  const sorted = findings
    .map((finding) => (isOptional || isDeferred(finding) ? { ...finding, blocking: false } : finding))
    .sort(compareFindings);
  const decision: Decision | null =
    getDecision(sorted) ?? (findings.some(isDeferred) ? 'PENDING' : input.candidate ? 'PASS' : null);
  return { findings: sorted, decision };
}
