/** Finds the decrease of one measure of one criterion, and attributes it to segments. */
import { compareText } from '../../text-order.ts';
import { compareSplit, findChangePoint, type ChangePoint, type Levels } from './change-point.ts';
import { fitMixModel, type Level, type MixModel } from './mix-model.ts';
import { findOnsetMs } from './onset.ts';
import type { Measure, Sample } from './samples.ts';
import {
  getAdjustedMean,
  getSquaredDeviation,
  poolPeriods,
  subtractSeries,
  toSeries,
  type Series,
} from './series.ts';
import { isSignificantAt, type TestOptions } from './significance.ts';
import { isInSegment, REVISION_KEY, sumBy, type Segment } from './traffic.ts';
import { HOUR_MS, type ReviewWindow } from './window.ts';

/**
 * How the false alarm probability of one measure is divided (Bonferroni). A segment's decrease is large where it
 * matters, so most goes to the test of the whole criterion.
 */
const LEVEL_WEIGHTS = {
  overall: { sudden: 0.75, lasting: 0.12 },
  segments: { sudden: 0.08, lasting: 0.05 },
};
/** The level at which the results outside a segment count as having decreased too. */
const REMAINDER_LEVEL = 0.01;
/** In standard errors: how much further than the remainder a segment must have decreased to stand out. */
const MIN_CONTRAST = 3;
/** A new value that appeared at most this long before the onset came with the decrease. */
const MAX_ARRIVAL_LEAD_MS = 6 * HOUR_MS;

export interface Decrease {
  readonly sinceMs: number;
  /** The values of one key that decreased further than the other results, the largest loss first. */
  readonly segments: readonly Segment[];
  /** Whether `segments` has one item, and the other results did not decrease. */
  readonly isConfined: boolean;
  /** The judge's revision, if a new one came with the decrease. */
  readonly newRevision?: string;
  /** How many results of the current period are worse off. */
  readonly affectedCount: number;
}

interface Scope {
  readonly segment?: Segment;
  readonly series: Series;
  /** The results outside `segment`. */
  readonly remainder: Series;
  readonly isNew: boolean;
}

interface DecreasedScope extends Scope {
  readonly changePoint: ChangePoint;
}

export class DecreaseDetector {
  readonly #samples: readonly Sample[];
  readonly #window: ReviewWindow;
  readonly #model: MixModel;
  readonly #overall: Series;
  readonly #options: TestOptions;

  constructor(measure: Measure, samples: readonly Sample[], window: ReviewWindow) {
    this.#samples = samples;
    this.#window = window;
    this.#model = fitMixModel(samples, window);
    this.#overall = toSeries(this.#model.strata, window.currentPeriod + 1);
    this.#options = {
      measure,
      designEffect: this.#estimateDesignEffect(),
      mixVariance: this.#model.relativeVariance,
    };
  }

  /** Whether both the reference and the current period have samples. */
  get isComparable(): boolean {
    const firstPeriod = this.#overall.findIndex(({ count }) => count > 0);
    return firstPeriod < this.#window.currentPeriod && Boolean(this.#overall.at(-1)?.count);
  }

  /** `falseAlarmProbability` bounds the probability of a result other than undefined when nothing decreased. */
  findDecrease(falseAlarmProbability: number): Decrease | undefined {
    const testScopes = (scopes: readonly Scope[], weights: Levels): DecreasedScope[] => {
      const level = falseAlarmProbability / scopes.length;
      const levels = { sudden: level * weights.sudden, lasting: level * weights.lasting };
      return scopes.flatMap((scope) => {
        const changePoint = findChangePoint(scope.series, levels, this.#options);
        return changePoint ? { ...scope, changePoint } : [];
      });
    };
    const [overall] = testScopes(
      [{ series: this.#overall, remainder: [], isNew: false }],
      LEVEL_WEIGHTS.overall,
    );
    const segmentScopes = this.#listSegmentScopes();
    const decreased = testScopes(segmentScopes, LEVEL_WEIGHTS.segments).sort(
      (a, b) => getExplainedVariation(b) - getExplainedVariation(a),
    );
    const widest = overall ?? decreased[0];
    if (!widest) return undefined;

    const widestSinceMs = this.#findSinceMs(widest);
    const standouts = decreased.filter(
      (scope) =>
        this.#getContrast(scope) >= MIN_CONTRAST ||
        (this.#hasArrivedAt(scope, widestSinceMs) && !this.#hasRemainderDecreased(scope)),
    );
    const [worst] = standouts;
    const siblings = standouts.filter(({ segment }) => segment?.key === worst?.segment?.key);
    const confined =
      worst && siblings.length === 1 && !this.#hasRemainderDecreased(worst) ? worst : undefined;
    const sinceMs = confined ? this.#findSinceMs(confined) : widestSinceMs;
    const revision = segmentScopes.find(
      (scope) => scope.segment?.key === REVISION_KEY && this.#hasArrivedAt(scope, sinceMs),
    );
    return {
      sinceMs,
      segments: siblings.flatMap(({ segment }) => segment ?? []),
      isConfined: confined !== undefined,
      newRevision: revision?.segment?.value,
      affectedCount: countAffected(confined ?? widest),
    };
  }

  /** Ordered by key, so that the model and the revision win a tie with a tag that selects the same results. */
  #listSegmentScopes(): Scope[] {
    return [...this.#model.levelsByKey]
      .sort(([a], [b]) => compareText(a, b))
      .flatMap(([key, levels]) =>
        levels.length > 1 ? levels.flatMap((level) => this.#toScope(key, level)) : [],
      );
  }

  /** Before a new value appeared, its series is that of the whole criterion. */
  #toScope(key: string, { value, strata, firstPeriod, isNew }: Level): Scope | [] {
    const own = toSeries(strata, this.#overall.length);
    if (value === undefined || !own.at(-1)?.count) return [];
    return {
      segment: { key, value },
      series: isNew ? [...this.#overall.slice(0, firstPeriod), ...own.slice(firstPeriod)] : own,
      remainder: subtractSeries(this.#overall, own),
      isNew,
    };
  }

  /** The variation between the hours of a day, as a multiple of what independent results would give. */
  #estimateDesignEffect(): number {
    const hours = new Map<number, { count: number; sum: number }>();
    for (const { timeMs, labels, count, sum } of this.#samples) {
      const hour = hours.getOrInsertComputed(this.#window.getHourIndex(timeMs), () => ({ count: 0, sum: 0 }));
      hour.count += count;
      hour.sum += sum - count * this.#model.getEffect(labels);
    }
    const days = Map.groupBy(hours, ([hourIndex]) => Math.floor(hourIndex / 24));
    const observed = sumBy(days.values(), (day) => {
      const mean = sumBy(day, ([, { sum }]) => sum) / sumBy(day, ([, { count }]) => count);
      return sumBy(day, ([, { count, sum }]) => (sum - count * mean) ** 2 / count);
    });
    const totals = poolPeriods(this.#overall);
    const expected = ((hours.size - days.size) * getSquaredDeviation(totals)) / totals.count;
    return expected > 0 ? Math.max(1, observed / expected) : 1;
  }

  #findSinceMs({ segment, series, changePoint }: DecreasedScope): number {
    const midpoint = getAdjustedMean(changePoint.before) - changePoint.decrease / 2;
    const firstAfterPeriod = changePoint.afterPeriods[0] ?? 0;
    const lastNormalPeriod = series.findLastIndex(
      (totals, period) => period < firstAfterPeriod && getAdjustedMean(totals) > midpoint,
    );
    const fromMs = this.#window.getPeriodStartMs(lastNormalPeriod);
    const evidence = this.#samples
      .filter(({ timeMs, labels }) => timeMs >= fromMs && isInSegment(labels, segment))
      .map(
        ({ timeMs, labels, count, sum }) =>
          [timeMs, count * (midpoint + this.#model.getEffect(labels)) - sum] as const,
      );
    return findOnsetMs(evidence) ?? this.#window.startMs;
  }

  #hasArrivedAt({ segment, isNew }: Scope, sinceMs: number): boolean {
    if (!isNew) return false;
    const firstMs = this.#samples.reduce(
      (earliestMs, { timeMs, labels }) =>
        isInSegment(labels, segment) ? Math.min(earliestMs, timeMs) : earliestMs,
      Infinity,
    );
    return Math.abs(sinceMs - firstMs) <= MAX_ARRIVAL_LEAD_MS;
  }

  #hasRemainderDecreased({ remainder, changePoint }: DecreasedScope): boolean {
    const comparison = compareSplit(remainder, changePoint, this.#options);
    return comparison !== undefined && isSignificantAt(REMAINDER_LEVEL, comparison, this.#options);
  }

  /** The z-score of a segment's decrease against the remainder's. What a day adds to both cancels out. */
  #getContrast({ remainder, changePoint }: DecreasedScope): number {
    const other = compareSplit(remainder, changePoint, this.#options);
    if (!other) return 0;
    return (
      (changePoint.decrease - other.decrease) /
      Math.sqrt(changePoint.samplingVariance + other.samplingVariance)
    );
  }
}

function countAffected({ series, changePoint }: DecreasedScope): number {
  const current = poolPeriods(series.slice(-1));
  return current.count * (getAdjustedMean(changePoint.before) - getAdjustedMean(current));
}

/** Largest for the segment that holds all of a decrease and nothing else: a superset dilutes it. */
const getExplainedVariation = (scope: DecreasedScope) =>
  countAffected(scope) ** 2 / (scope.series.at(-1)?.count ?? 1);
