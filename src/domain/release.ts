import { getConfidentVerdict } from '../analytics/outcome.ts';
import {
  findBrokenRunStatus,
  getReleaseStatus,
  isCancelled,
  poolAttempts,
  type ReleaseStatus,
} from '../analytics/review/releases.ts';
import type { ReleaseData } from '../runs/journey-resolver.ts';
import { getIdentifier, type RunFilter } from '../runs/run-list.ts';
import { compareText } from '../text-order.ts';
import type { Listing } from '../vendors/confident/client.ts';
import type { TestCase } from '../vendors/confident/wire.ts';
import type { Journey } from './journey.ts';
import { splitByPath, type PathResult } from './path-result.ts';
import { TestCaseSet } from './test-case-set.ts';
import type { TestRun } from './test-run.ts';

interface Member {
  readonly run: TestRun;
  readonly listing: Listing;
  /** The status that matches the run's test cases. */
  readonly status: string | null;
}

interface ReleaseOptions {
  /** Its runs were named one by one, and not pooled. */
  readonly isExplicit?: boolean;
  /** It was read for a review's history. */
  readonly isEvidence?: boolean;
}

/** The runs that tested one version of the app on one journey. Its `testCases` are the first attempts. */
export class Release extends TestCaseSet {
  /** Newest first, without the cancelled ones. */
  readonly runs: readonly TestRun[];
  /** Of all its runs, the cancelled ones included. */
  readonly listings: readonly Listing[];
  /** Of its first run. */
  readonly listing: Listing;
  /** Its test cases with each scenario's second verdict in place of the first, then its third, and so on. */
  readonly laterAttempts: readonly (readonly TestCase[])[];
  readonly identifier: string | null;
  /** Its identifier, or else the id of its newest run. */
  readonly label: string;
  readonly status: ReleaseStatus;
  readonly brokenRunStatus: string | undefined;
  readonly isEvidence: boolean;
  #paths: PathResult[] | undefined;

  static async load(journey: Journey, data: ReleaseData, options: ReleaseOptions): Promise<Release> {
    const members = await Promise.all(
      data.runs.map(async (dated) => {
        const run = await journey.runs.toTestRun(dated);
        return { run, listing: dated.listing, status: (await run.getStatus()) ?? null };
      }),
    );
    return new Release(journey, members, data.listing, options);
  }

  constructor(journey: Journey, members: readonly Member[], listing: Listing, options: ReleaseOptions) {
    const counted = members.filter((member) => !isCancelled(member));
    const [testCases = [], ...laterAttempts] = poolAttempts(
      counted.map(({ run }) => run.testCases),
      (testCase) => getConfidentVerdict(testCase) !== null,
    );
    const listings = members.map((member) => member.listing);
    const release = options.isExplicit
      ? { testRunIds: listings.map(({ id }) => id) }
      : { containingRunId: listing.id };
    super(
      journey,
      testCases.toSorted((a, b) => compareText(a.id, b.id)),
      { release },
    );
    const newest = counted[0]?.listing ?? listing;
    this.runs = counted.map(({ run }) => run);
    this.listings = listings;
    this.listing = listing;
    this.laterAttempts = laterAttempts;
    this.identifier = getIdentifier(newest);
    this.label = this.identifier ?? newest.id;
    this.status = getReleaseStatus(counted);
    this.brokenRunStatus = findBrokenRunStatus(
      members.map(({ status, run }) => ({ status, testCases: run.testCases })),
    );
    this.isEvidence = options.isEvidence ?? false;
  }

  get startMs(): number {
    return this.listing.startMs;
  }

  get paths(): readonly PathResult[] {
    return (this.#paths ??= splitByPath(this));
  }

  /** The journey's page at Confident, unless all its test cases came from the store. */
  get url(): string | null {
    return this.runs.flatMap(({ reports }) => reports)[0]?.link ?? null;
  }

  /** An undefined `mainline` includes every release. */
  isOn(mainline: RunFilter | undefined): boolean {
    return mainline?.(this.listing) ?? true;
  }

  sharesRunWith(other: Release): boolean {
    return this.runs.some(({ testRunId }) => other.runs.some((run) => run.testRunId === testRunId));
  }
}
