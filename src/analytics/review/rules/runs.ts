import { createNote, quoteName, type Observation } from '../finding.ts';
import type { ReleaseEvidence } from '../input.ts';
import { isInProgress } from '../releases.ts';

const createUnfinishedNote = (sentence: string) => createNote('RUN_UNFINISHED', sentence, true);

const formatProgress = ({ evidence }: ReleaseEvidence) =>
  `${evidence.filter(({ verdict }) => verdict !== null).length} of its ${evidence.length} test cases`;

export const describeRunEnd = (status: string | null) => (status === 'ERRORED' ? 'errored' : 'was cancelled');

/** Returns a phrase such as "60 test cases where the baseline has 100", if a finished `candidate` has fewer. */
function describeShortfall(candidate: ReleaseEvidence, baseline?: ReleaseEvidence): string | undefined {
  if (candidate.status !== 'FINISHED' || !baseline) return undefined;
  const [before, after] = [baseline.evidence.length, candidate.evidence.length];
  return after < before ? `${after} test cases where the baseline has ${before}` : undefined;
}

function observeFailedRun(candidate: ReleaseEvidence, baseline?: ReleaseEvidence): Observation[] {
  const { label, status, brokenRunStatus, evidence } = candidate;
  if (status === 'ERRORED') {
    const sentence = `The newest run of ${quoteName(label)} errored, with verdicts on ${formatProgress(candidate)}`;
    return [
      {
        ...createNote('RUN_FAILED', sentence),
        testCases: evidence.filter(({ verdict }) => verdict === null),
      },
    ];
  }
  // A retry replaces the test cases of a run that stopped. Another shard does not, which shows in the count.
  const shortfall = brokenRunStatus && describeShortfall(candidate, baseline);
  return shortfall
    ? [
        createNote(
          'RUN_FAILED',
          `A run of ${quoteName(label)} ${describeRunEnd(brokenRunStatus)}, which left ${shortfall}`,
        ),
      ]
    : [];
}

/** Reports the runs of either side that are in progress, and those of the candidate that failed. */
export function observeRuns(
  candidate: ReleaseEvidence,
  baseline: ReleaseEvidence | undefined,
  { expectsTestCases = false, awaitsBaseline = false },
): Observation[] {
  const unfinished = [candidate, baseline].flatMap((side) =>
    side?.status === 'UNFINISHED'
      ? [`Release ${quoteName(side.label)} is still running, with verdicts on ${formatProgress(side)} so far`]
      : [],
  );
  // A run in progress may still add to a journey in which it has no test cases yet.
  const shortfall = expectsTestCases && describeShortfall(candidate, baseline);
  if (shortfall) {
    unfinished.push(
      `Another run of ${quoteName(candidate.label)} is still going, and so far this journey has ${shortfall}`,
    );
  }
  if (awaitsBaseline && baseline?.status !== 'UNFINISHED') {
    unfinished.push('A run of the baseline is still going, and may yet add test cases to this journey');
  }
  return [...unfinished.map(createUnfinishedNote), ...observeFailedRun(candidate, baseline)];
}

export const observeEmptyRun = (run: { id: string; status: string | null }) =>
  isInProgress(run)
    ? createUnfinishedNote(`Test run ${quoteName(run.id)} has started, but has no test cases yet`)
    : createNote(
        'RUN_FAILED',
        `Test run ${quoteName(run.id)} ${describeRunEnd(run.status)} before it had any test cases`,
      );
