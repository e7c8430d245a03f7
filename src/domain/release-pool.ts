import { compareText } from '../text-order.ts';
import type { Window } from '../vendors/confident/client.ts';
import type { Journey } from './journey.ts';
import { splitByPath, type PathResult } from './path-result.ts';
import type { Release } from './release.ts';
import { TestCaseSet } from './test-case-set.ts';

/** The test cases of the `releases` that began in a window, each counted as its release counts it. */
export class ReleasePool extends TestCaseSet {
  /** Newest first. */
  readonly releases: readonly Release[];
  #paths: PathResult[] | undefined;

  constructor(journey: Journey, releases: readonly Release[], window?: Window) {
    const testCases = releases.flatMap((release) => release.testCases);
    super(
      journey,
      testCases.sort((a, b) => compareText(a.id, b.id)),
      { window, release: 'POOLED' },
    );
    this.releases = releases;
  }

  get paths(): readonly PathResult[] {
    return (this.#paths ??= splitByPath(this));
  }
}
