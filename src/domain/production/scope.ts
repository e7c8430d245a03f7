import type { ReviewWindow } from '../../analytics/production/window.ts';
import { hasCode } from '../../errors.ts';
import type { Search } from '../../vendors/patronus/search.ts';
import type { Project } from '../project.ts';
import { loadReview } from '../release-review.ts';
import type { ReviewFinding } from '../review-finding.ts';

const toInstant = (timeMs: number) => BigInt(timeMs) * 1_000_000n;

/** What the findings of one production review share. */
export class ProductionScope {
  readonly project: Project;
  readonly window: ReviewWindow;
  readonly #search: Search;
  #releaseFindings: Promise<ReviewFinding[] | undefined> | undefined;

  constructor(project: Project, window: ReviewWindow, search: Search) {
    this.project = project;
    this.window = window;
    this.#search = search;
  }

  /** The review's filter, limited to [`fromMs`, `toMs`). */
  getSearch(fromMs: number, toMs: number): Search {
    return { ...this.#search, after_datetime: toInstant(fromMs) - 1n, before_datetime: toInstant(toMs) };
  }

  /** All findings of the default release review. Undefined if Confident has no key. */
  loadReleaseFindings(): Promise<ReviewFinding[] | undefined> {
    return (this.#releaseFindings ??= loadReview(this.project, { policy: this.project.policy }).then(
      ({ findings, journeys }) => [...findings, ...journeys.flatMap((journey) => journey.findings)],
      (error: unknown) => {
        if (hasCode(error, 'NOT_CONFIGURED')) return undefined;
        if (hasCode(error, 'NOT_FOUND') && error.extensions.argument === 'candidate') return [];
        throw error;
      },
    ));
  }
}
