import { getConfidentVerdict } from '../analytics/outcome.ts';
import { quoteName } from '../analytics/review/finding.ts';
import { isCancelled, isInProgress, type RunFacts } from '../analytics/review/releases.ts';
import { describeRunEnd } from '../analytics/review/rules/runs.ts';
import { pluralize } from '../format.ts';
import { createInputError, quote } from '../errors.ts';
import type { Release } from './release.ts';

/** A run of a release, whichever journeys it tested. */
export type ProjectRun = RunFacts & { readonly id: string };

const countVerdicts = (release?: Release) =>
  release?.testCases.filter((testCase) => getConfidentVerdict(testCase) !== null).length ?? 0;

/**
 * A fall is undetectable in scenarios that the baseline never judged. So a named baseline in progress is awaited,
 * and an incomplete one is rejected. That is an error and not a finding, since it says nothing about the
 * candidate, and no policy should allow it.
 *
 * `baseline` is its part in the journey of `candidate`, if any. `runs` are its runs in the project, newest first.
 */
export async function checkNamedBaseline(
  baseline: Release | undefined,
  candidate: Release,
  runs: readonly ProjectRun[],
): Promise<'USABLE' | 'AWAITED'> {
  if (baseline?.status === 'UNFINISHED') return 'AWAITED';
  const [before, after] = [countVerdicts(baseline), countVerdicts(candidate)];
  const hasStopped = baseline?.status === 'ERRORED' && baseline.brokenRunStatus !== undefined;
  if (before >= after && !hasStopped) return 'USABLE';
  // Another run of the baseline can explain test cases that are absent, but not ones that errored.
  const lacksTestCases = (baseline?.testCases.length ?? 0) < candidate.testCases.length;
  const isMostlyUnjudged = baseline && before < baseline.testCases.length / 2;
  if (!lacksTestCases && !isMostlyUnjudged && !baseline?.brokenRunStatus) return 'USABLE';
  if (runs.some(isInProgress)) return 'AWAITED';

  const brokenStatus = baseline?.brokenRunStatus ?? (await findMissingRunStatus(baseline, candidate, runs));
  if (!brokenStatus && !isMostlyUnjudged) return 'USABLE';

  const name = baseline ? quoteName(baseline.label) : quoteName(runs[0]?.identifier ?? runs[0]?.id ?? '');
  const cause = brokenStatus
    ? `a run that ${describeRunEnd(brokenStatus)}`
    : 'mostly test cases that errored or are undecided';
  throw createInputError(
    'baseline',
    `${name} has ${cause}, which left ${pluralize(before, 'verdict')} in journey ${quote(candidate.journey.id)} ` +
      `where the candidate has ${after.toLocaleString('en')}. Run it again, name only its good runs by id, or name another`,
  );
}

/** Returns the status of a broken run that has no test cases in this journey, but may have been meant to. */
async function findMissingRunStatus(
  baseline: Release | undefined,
  { journey }: Release,
  runs: readonly ProjectRun[],
) {
  if (baseline?.status === 'CANCELLED') return 'CANCELLED';
  if (!baseline && runs.find((run) => !isCancelled(run))?.status === 'ERRORED') return 'ERRORED';
  const errored = runs.filter(({ status }) => status === 'ERRORED');
  const counts = await Promise.all(
    errored.map(({ id }) => journey.project.loaders.testRuns.countTestCases(id)),
  );
  return counts.includes(0) ? 'ERRORED' : undefined;
}
