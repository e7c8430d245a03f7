import { DAY_MS, HOUR_MS } from '../../instant.ts';
import { groupByScenario, type OfScenario } from './pairing.ts';

export interface RunFacts {
  readonly identifier: string | null;
  readonly status: string | null;
  readonly startMs: number;
}

export type ReleaseStatus = 'FINISHED' | 'UNFINISHED' | 'ERRORED' | 'CANCELLED';

const COMMIT_HASH = /(?<![a-z\d])g?[a-f\d]{7,64}(?![a-z\d])/i;
/** Two parts count only alone or after a word such as `v` or `release`, since `gpt-4.1` names no build. */
const VERSION_NUMBER = /\d\.\d+\.\d|(?:^|(?<![a-z])(?:v|version|release|build)[-_/ ]?)\d+\.\d/i;

/**
 * Returns how long before the newest run of a release its other runs may have started. An identifier with a commit
 * hash or a version number names one build, whenever it is retried. Any other, such as `nightly`, is reused.
 */
export function getPoolingMs(identifier: string | null): number {
  if (identifier === null) return 0;
  return COMMIT_HASH.test(identifier) || VERSION_NUMBER.test(identifier) ? 7 * DAY_MS : HOUR_MS;
}

export const isCancelled = ({ status }: Pick<RunFacts, 'status'>) => status === 'CANCELLED';

/** A status that Confident may add later is not taken for finished. */
export const isInProgress = ({ status }: Pick<RunFacts, 'status'>) =>
  status !== 'COMPLETED' && status !== 'ERRORED' && status !== 'CANCELLED';

export const areOfOneRelease = (a: RunFacts, b: RunFacts) =>
  a.identifier !== null &&
  a.identifier === b.identifier &&
  Math.abs(a.startMs - b.startMs) <= getPoolingMs(a.identifier);

/** Pools `runs` into releases, omitting cancelled runs. Both are newest first. */
export function poolRuns<Run extends RunFacts>(runs: readonly Run[]): [Run, ...Run[]][] {
  const releases: [Run, ...Run[]][] = [];
  for (const run of runs) {
    if (isCancelled(run)) continue;
    const release = releases.findLast(([newest]) => newest.identifier === run.identifier);
    if (release && areOfOneRelease(run, release[0])) release.push(run);
    else releases.push([run]);
  }
  return releases;
}

/** Returns `members`, followed by the cancelled `runs` that would have been among them. */
export const withCancelled = <Run extends RunFacts>(
  members: readonly [Run, ...Run[]],
  runs: readonly Run[],
) => [...members, ...runs.filter((run) => isCancelled(run) && areOfOneRelease(run, members[0]))] as const;

/**
 * Returns the runs of the release that `named` belongs to, even if it was cancelled or tested another journey.
 * Pooling starts at the newest run, so `runs` must include all from two pooling periods before it, newest first.
 */
export function selectReleaseRuns<Run extends RunFacts>(
  named: RunFacts,
  runs: readonly Run[],
): readonly Run[] {
  const members = poolRuns(runs).find(([newest]) => areOfOneRelease(named, newest));
  return members
    ? withCancelled(members, runs)
    : runs.filter((run) => isCancelled(run) && areOfOneRelease(run, named));
}

/** `runs` are newest first and exclude cancelled ones. A later run supersedes one that errored. */
export function getReleaseStatus(runs: readonly Pick<RunFacts, 'status'>[]): ReleaseStatus {
  if (runs.length === 0) return 'CANCELLED';
  if (runs[0]?.status === 'ERRORED') return 'ERRORED';
  return runs.some(isInProgress) ? 'UNFINISHED' : 'FINISHED';
}

/** Returns the status of an errored or cancelled run whose scenarios no completed run repeats. */
export function findBrokenRunStatus(
  runs: readonly { status: string | null; testCases: readonly OfScenario[] }[],
): string | undefined {
  const completed = runs.filter(({ status }) => status === 'COMPLETED');
  const isRepeated = (testCases: readonly OfScenario[]) =>
    completed.some((other) =>
      groupByScenario([testCases, other.testCases]).every(
        ({ lists: [own = [], retried = []] }) => own.length === 0 || (own.length === 1 && retried.length > 0),
      ),
    );
  const broken = runs.filter((run) => run.status === 'ERRORED' || isCancelled(run));
  return broken.find(({ testCases }) => !isRepeated(testCases))?.status ?? undefined;
}

/**
 * Pools the test cases of a release's `runs`, which are newest first, into one list for each attempt.
 *
 * The first list is the release: each scenario counts once, by its first test case with a verdict, so a retry adds
 * no weight and clears no failure. Each later list has the next verdict of the scenarios that have one. It is not
 * limited to those, since a retry of the failures alone would be a biased sample.
 *
 * Where a run repeats a name, retries are indistinguishable from shards. Every test case then counts, and each
 * later one replaces an earlier one that has no verdict.
 */
export function poolAttempts<T extends OfScenario>(
  runs: readonly (readonly T[])[],
  hasVerdict: (testCase: T) => boolean,
): (readonly T[])[] {
  if (runs.length < 2) return [runs[0] ?? []];
  const poolRepeated = (earlier: T[], later: T[]) => [
    ...earlier.filter(hasVerdict),
    ...earlier.filter((testCase) => !hasVerdict(testCase)).slice(later.length),
    ...later,
  ];
  const scenarios = groupByScenario(runs.toReversed()).map(({ lists }) => {
    const decided = lists.flat().filter(hasVerdict);
    const isRepeated = lists.some((list) => list.length > 1);
    return isRepeated || decided.length === 0
      ? [lists.reduce(poolRepeated)]
      : decided.map((testCase) => [testCase]);
  });
  const attemptCount = scenarios.reduce((max, attempts) => Math.max(max, attempts.length), 1);
  return Array.from({ length: attemptCount }, (_, index) =>
    scenarios.flatMap((attempts) => attempts[index] ?? attempts[0] ?? []),
  );
}
