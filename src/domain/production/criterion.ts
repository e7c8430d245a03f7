import { computePassRate, type PassRate } from '../../analytics/pass-rate.ts';
import {
  sumCells,
  type Segment,
  type TrafficCell,
  type TrafficTotals,
} from '../../analytics/production/traffic.ts';
import { HOUR_MS, type ReviewWindow } from '../../analytics/production/window.ts';
import { compareText } from '../../text-order.ts';
import type { ProductionFinding } from './finding.ts';
import type { AggregatedTraffic } from './traffic-aggregator.ts';

export interface ProductionPeriod {
  readonly startMs: number;
  readonly endMs: number;
  readonly count: number;
  readonly passRate: PassRate;
  readonly averageScore: number | null;
}

/** The results of a criterion, or of one of its segments, within a review's window. */
export class ProductionResults {
  protected readonly cells: readonly TrafficCell[];
  protected readonly window: ReviewWindow;
  protected readonly referenceEndMs: number;

  constructor(cells: readonly TrafficCell[], window: ReviewWindow, referenceEndMs: number) {
    this.cells = cells;
    this.window = window;
    this.referenceEndMs = referenceEndMs;
  }

  get reference(): TrafficTotals {
    return sumCells(this.cells.filter(({ timeMs }) => timeMs < this.referenceEndMs));
  }

  get current(): TrafficTotals {
    return sumCells(this.cells.filter(({ timeMs }) => timeMs >= this.window.startMs));
  }

  /** Oldest first. They are aligned to the end of the window, so the oldest may be shorter than `hours`. */
  listPeriods(hours: number): ProductionPeriod[] {
    const { referenceStartMs, endMs } = this.window;
    const lengthMs = hours * HOUR_MS;
    const cellsByAge = Map.groupBy(this.cells, ({ timeMs }) => Math.ceil((endMs - timeMs) / lengthMs) - 1);
    return Array.from({ length: Math.ceil((endMs - referenceStartMs) / lengthMs) }, (_, age) => {
      const totals = sumCells(cellsByAge.get(age) ?? []);
      return {
        ...totals,
        passRate: computePassRate(totals),
        startMs: Math.max(referenceStartMs, endMs - (age + 1) * lengthMs),
        endMs: endMs - age * lengthMs,
      };
    }).reverse();
  }
}

export interface ProductionSegment extends Segment {
  readonly results: ProductionResults;
}

export class ProductionCriterion extends ProductionResults {
  readonly traffic: AggregatedTraffic;
  readonly findings: ProductionFinding[] = [];
  readonly #cellsByKey = new Map<string, Map<string | undefined, TrafficCell[]>>();

  /** The reference ends at `decreaseSinceMs` if that is before the current range. */
  constructor(traffic: AggregatedTraffic, window: ReviewWindow, decreaseSinceMs = Infinity) {
    super(traffic.cells, window, Math.min(window.startMs, decreaseSinceMs));
    this.traffic = traffic;
  }

  getSegment({ key, value }: Segment): ProductionSegment {
    const cellsByValue = this.#cellsByKey.getOrInsertComputed(key, () =>
      Map.groupBy(this.cells, ({ labels }) => labels.get(key)),
    );
    return {
      key,
      value,
      results: new ProductionResults(cellsByValue.get(value) ?? [], this.window, this.referenceEndMs),
    };
  }

  /** The segments that have current results, by key and then by value. */
  listSegments(): ProductionSegment[] {
    const currentLabels = new Set(
      this.cells.flatMap(({ timeMs, labels }) => (timeMs >= this.window.startMs ? [labels] : [])),
    );
    const entries = new Map(
      currentLabels
        .values()
        .flatMap((labels) => labels.entries().map((entry) => [JSON.stringify(entry), entry] as const)),
    );
    return [...entries.values()]
      .sort(([keyA, valueA], [keyB, valueB]) => compareText(keyA, keyB) || compareText(valueA, valueB))
      .map(([key, value]) => this.getSegment({ key, value }));
  }
}
