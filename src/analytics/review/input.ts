import type { Evidence } from './evidence.ts';
import type { Policy } from './policy.ts';
import type { ReleaseStatus } from './releases.ts';

/** One release of one journey. */
export interface ReleaseEvidence {
  /** Its identifier, or else the id of its newest run. */
  readonly label: string;
  readonly status: ReleaseStatus;
  /** The status of a run that errored or was cancelled, and was not retried. */
  readonly brokenRunStatus?: string;
  /** The first attempt of each scenario. */
  readonly evidence: readonly Evidence[];
  /** The release as of its second attempt, its third, and so on. */
  readonly laterAttempts?: readonly (readonly Evidence[])[];
  readonly isAccepted?: boolean;
}

/** An accepted release that cannot be in the history: it is off the mainline, or newer than a named baseline. */
export interface AcceptedBranch extends ReleaseEvidence {
  /** The number of releases in the history that started after it. */
  readonly successorCount: number;
}

/**
 * The releases of one journey. Throughout the review, a release's "age" is its index in the timeline: 0 for
 * `candidate`, 1 for `history[0]`, and so on.
 */
export interface JourneyInput {
  readonly journeyId: string;
  readonly candidate?: ReleaseEvidence;
  /** Earlier mainline releases, newest first. */
  readonly history: readonly ReleaseEvidence[];
  readonly acceptedBranches?: readonly AcceptedBranch[];
  /** Whether the request named `history[0]` as the baseline. */
  readonly isBaselineNamed?: boolean;
  /** Whether `candidate` is off the mainline. */
  readonly isBranch?: boolean;
  /** Why there is no `candidate`, as the end of a sentence that starts "This journey". */
  readonly absence?: string;
  /** Whether a run of the named baseline is in progress, and may still add test cases to this journey. */
  readonly awaitsBaseline?: boolean;
}

export interface ReviewContext {
  readonly policy?: Policy;
  /** The time at which allowances are checked for expiry. */
  readonly nowMs?: number;
  readonly areJourneysNamed?: boolean;
  readonly isPatronusConfigured?: boolean;
  /** Whether a run of the named candidate is in progress, and may still add test cases to any journey. */
  readonly expectsTestCases?: boolean;
  /** The named candidate's runs that have no test cases, and so belong to no journey. */
  readonly emptyRuns?: readonly { id: string; status: string | null }[];
}

/** Whether a run that either side depends on is still in progress. */
export const isUnfinished = ({ candidate, history, awaitsBaseline = false }: JourneyInput) =>
  candidate?.status === 'UNFINISHED' || history[0]?.status === 'UNFINISHED' || awaitsBaseline;
