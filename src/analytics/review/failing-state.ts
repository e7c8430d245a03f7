/** For each failing test case, the states at which it fails. Null stands for a failure that has no state. */
export type FailureStates = readonly (readonly (string | null)[])[];

function countByState(failures: FailureStates): Map<string | null, number> {
  const counts = new Map<string | null, number>();
  for (const states of failures) for (const id of new Set(states)) counts.set(id, (counts.get(id) ?? 0) + 1);
  return counts;
}

/**
 * Returns the state that has more than half of the candidate's new failures, if there is one. `sizeRatio` is the
 * number of the candidate's verdicts divided by the baseline's. Failures with no state count against every state.
 */
export function findFailingState(candidate: FailureStates, baseline: FailureStates, sizeRatio: number) {
  const baselineCounts = countByState(baseline);
  const states = Array.from(countByState(candidate), ([stateId, count]) => ({
    stateId,
    count,
    newCount: Math.max(count - (baselineCounts.get(stateId) ?? 0) * sizeRatio, 0),
  }));
  const sumField = (field: 'count' | 'newCount') => states.reduce((sum, state) => sum + state[field], 0);
  const state = states.find(({ newCount }) => 2 * newCount > sumField('newCount'));
  return typeof state?.stateId === 'string'
    ? { stateId: state.stateId, hasMostFailures: 2 * state.count > sumField('count') }
    : undefined;
}
