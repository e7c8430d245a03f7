import type { Finding, FindingKind } from './finding.ts';

/** Kinds about absent evidence. Such a finding never explains a failure, and a failure never explains it. */
const GAP_KINDS: readonly FindingKind[] = [
  'VERDICTS_MISSING',
  'TEST_CASES_MISSING',
  'METRIC_MISSING',
  'SCENARIOS_REMOVED',
];

/** Sorts blocking findings first, then by rank. */
export function compareFindings(a: Finding, b: Finding): number {
  return Number(b.blocking) - Number(a.blocking) || getRank(b) - getRank(a);
}

/**
 * One cause may appear as a path, a metric and the journey, with nearly the same test cases. Broader findings are
 * discounted, so that the first one is the most specific that explains most of the affected test cases.
 */
function getRank({ kind, path, metric, vendor, affectedCount = 0 }: Finding): number {
  if (kind === 'RUN_FAILED' || kind === 'RUN_UNFINISHED') return Number.MAX_SAFE_INTEGER;
  if (kind === 'CRITICAL_FAILED') return 2 ** 32 + affectedCount;
  if (kind === 'SCENARIOS_BROKE') return affectedCount * 0.6;
  if (path) return affectedCount * (metric || vendor === 'PATRONUS' ? 0.8 : 1);
  return affectedCount * (metric ? 0.75 : 0.5);
}

const getTestCaseIds = ({ testCases = [], removedTestCases = [] }: Finding) =>
  new Set([...testCases, ...removedTestCases].map(({ id }) => id));

/**
 * Maps each symptom among the sorted `findings` to its cause. A finding is a symptom if earlier causes include half
 * of its affected test cases, and it belongs to the cause that includes the most.
 */
export function findCauses(findings: readonly Finding[]): Map<Finding, Finding> {
  const causeBySymptom = new Map<Finding, Finding>();
  const causes: { finding: Finding; ids: Set<string> }[] = [];
  for (const finding of findings) {
    const ids = getTestCaseIds(finding);
    const isGap = GAP_KINDS.includes(finding.kind);
    const overlaps = causes
      .filter((cause) => GAP_KINDS.includes(cause.finding.kind) === isGap)
      .map((cause) => ({ cause: cause.finding, sharedIds: ids.intersection(cause.ids) }))
      .sort((a, b) => b.sharedIds.size - a.sharedIds.size);
    const explainedCount = new Set(overlaps.flatMap(({ sharedIds }) => [...sharedIds])).size;
    const isExplained = explainedCount > 0 && 2 * explainedCount >= (finding.affectedCount ?? ids.size);
    const failedRun = isGap && findings.find(({ kind, blocking }) => kind === 'RUN_FAILED' && blocking);
    const cause = failedRun || (isExplained && overlaps[0]?.cause);
    if (cause) causeBySymptom.set(finding, cause);
    else causes.push({ finding, ids });
  }
  return causeBySymptom;
}

/** Whether other `findings` of the journey already report everything that `finding` does. */
export function isRedundant(finding: Finding, findings: readonly Finding[]): boolean {
  const { kind, vendor, metric, path, affectedCount = 0, testCases = [] } = finding;
  // A finding that chance or the mainline explains cannot replace one that blocks.
  const others = findings.filter(
    (other) =>
      other !== finding &&
      (other.exemption === finding.exemption ||
        (other.exemption !== 'CHANCE' && other.exemption !== 'MAINLINE')),
  );
  const rates = others.filter((other) => other.kind === 'PASS_RATE_FELL' || other.kind === 'METRIC_FELL');
  const ownRates = rates.filter((other) => other.vendor === vendor && other.metric?.name === metric?.name);
  const isOnPath = (other: Finding) => JSON.stringify(other.path) === JSON.stringify(path);
  const hasJourneyRate = ownRates.some((other) => !other.path);
  // Allowing a rate to fall also allows the failures that make it fall.
  const isRateAllowed = ownRates.some(({ exemption }) => exemption === 'ALLOWED');

  switch (kind) {
    case 'SCORE_FELL':
      return hasJourneyRate;
    case 'FIRST_FAILURE':
      return isRateAllowed;
    case 'METRIC_FELL':
      return (
        path !== undefined &&
        hasJourneyRate &&
        rates.some((other) => other.vendor === 'CONFIDENT' && !other.metric && isOnPath(other))
      );
    case 'PASS_RATE_FELL':
      return (
        vendor === 'PATRONUS' &&
        rates.some(
          (other) =>
            other.metric?.vendor === vendor &&
            isOnPath(other) &&
            2 * (other.affectedCount ?? 0) > affectedCount,
        )
      );
    case 'SCENARIOS_BROKE': {
      const ids = new Set(testCases.map(({ id }) => id));
      const hasSameFailures = (other: Finding) =>
        other.metric &&
        other.vendor === vendor &&
        (other.kind === kind || other.exemption === 'ALLOWED') &&
        getTestCaseIds(other).isSupersetOf(ids);
      return isRateAllowed || (!metric && others.some(hasSameFailures));
    }
    default:
      return false;
  }
}
