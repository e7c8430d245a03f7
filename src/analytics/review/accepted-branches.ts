import { getSubjectKey, type Observation } from './finding.ts';
import type { JourneyInput } from './input.ts';

/** Returns `input` with its accepted branch `label`, if it has one, directly before the release at `age`. */
export function insertBranch(input: JourneyInput, label: string, age: number): JourneyInput {
  const branch = input.acceptedBranches?.find((release) => release.label === label);
  if (!branch) return input;
  const history = input.history.toSpliced(age, 0, { ...branch, isAccepted: true });
  return { ...input, isBaselineNamed: false, history };
}

/**
 * Returns a function that checks whether an accepted branch excuses an observation. The time of a branch's merge is
 * unknown, so it is assumed to be where the decrease began. `observeWith` returns the confirmed observations of the
 * review with the branch of that label inserted there. A branch that did not have the decrease changes nothing.
 *
 * `endedAges` are the releases of the subject's regressions that have ended. One between the branch and the decrease
 * means that the accepted decrease was fixed, and this is a new one.
 */
export function createBranchCheck(
  inputs: readonly JourneyInput[],
  observeWith: (label: string, age: number) => readonly Observation[],
) {
  const branches = inputs.flatMap(({ acceptedBranches = [] }) => acceptedBranches);
  const cache = new Map<string, readonly Observation[]>();
  function isExcusedBy(label: string, key: string, age: number): boolean {
    const remaining = cache
      .getOrInsertComputed(`${age} ${label}`, () => observeWith(label, age))
      .filter((observation) => getSubjectKey(observation) === key);
    // What remains may be a second decrease, at which the branch was merged.
    return remaining.every(({ sinceAge = 0 }) => sinceAge < age && isExcusedBy(label, key, sinceAge));
  }
  return (observation: Observation, endedAges: readonly number[] = []) => {
    const { sinceAge = 0 } = observation;
    return branches.some(
      ({ label, successorCount }) =>
        !endedAges.some((age) => age > sinceAge && age <= successorCount) &&
        isExcusedBy(label, getSubjectKey(observation), sinceAge),
    );
  };
}
