import type { TrafficFinding } from '../../analytics/production/review.ts';
import type { Page, PageRequest } from '../../vendors/patronus/read-page.ts';
import type { ReviewFinding } from '../review-finding.ts';
import type { ProductionCriterion, ProductionSegment } from './criterion.ts';
import { loadFailures } from './failures.ts';
import { formatMessage } from './message.ts';
import type { ProductionScope } from './scope.ts';

export class ProductionFinding {
  readonly finding: TrafficFinding;
  readonly criterion: ProductionCriterion;
  readonly #scope: ProductionScope;

  constructor(finding: TrafficFinding, criterion: ProductionCriterion, scope: ProductionScope) {
    this.finding = finding;
    this.criterion = criterion;
    this.#scope = scope;
  }

  get message(): string {
    return formatMessage(this.finding, this.criterion);
  }

  /** Undefined unless the decrease is confined to one segment. */
  get segment(): ProductionSegment | undefined {
    const { finding } = this;
    const segment =
      finding.kind !== 'RESULTS_MISSING' && finding.isConfined ? finding.segments[0] : undefined;
    return segment && this.criterion.getSegment(segment);
  }

  /** The failed results of the criterion and segment, from the start of the finding to the end of the window. */
  loadFailures(request: Omit<PageRequest, 'search'>): Promise<Page | null> {
    const { criterion, segment, finding } = this;
    return loadFailures(
      this.#scope,
      { traffic: criterion.traffic, segment, fromMs: finding.sinceMs },
      request,
    );
  }

  async loadReleaseFindings(): Promise<ReviewFinding[] | undefined> {
    return (await this.#scope.loadReleaseFindings())?.filter(
      ({ finding: { metric } }) =>
        metric?.vendor === 'PATRONUS' && metric.name === this.criterion.traffic.criteria,
    );
  }
}
