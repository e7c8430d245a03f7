/**
 * Separates a change in the traffic mix from a change in quality. The model is additive:
 * value = period mean + one effect for each label + a shrunken effect for the combination of labels.
 * It is fitted by backfitting, period means first, so effects come only from differences within a period.
 * A new value's effect is fitted, so that it does not leak into the others, and then discarded, so that its
 * results are compared with the reference as they are.
 */
import { median } from 'simple-statistics';
import type { Sample } from './samples.ts';
import { sumBy, type Labels, type Moments } from './traffic.ts';
import type { ReviewWindow } from './window.ts';

const MAX_ITERATIONS = 30;
const CONVERGED_CHANGE = 1e-4;
/** Shrinkage, as a number of results with no effect. Most combinations of labels have few results. */
const PRIOR_COUNTS = { label: 1, combination: 10 };
/** An absence shows that a value did not exist only if at least this many of its results were expected. */
const MIN_EXPECTED_COUNT = 20;
/** Where at least this ratio of the results has a key, a result without it predates the key. */
const MIN_KEY_COVERAGE = 0.9;

/** The samples that share a period and labels. */
export interface Stratum extends Moments {
  readonly period: number;
  readonly labels: Labels;
  /** What the labels add to the expected value of each result. */
  effect: number;
}

/** The strata that have one value of one key. */
export interface Level<Value = string | undefined> {
  readonly value: Value;
  readonly strata: readonly Stratum[];
  readonly firstPeriod: number;
  readonly isNew: boolean;
}

export interface MixModel {
  readonly strata: readonly Stratum[];
  readonly levelsByKey: ReadonlyMap<string, readonly Level[]>;
  /** The variance that errors in the effects add to a decrease, as a multiple of one result's variance. */
  readonly relativeVariance: number;
  /** The `effect` of the strata that have `labels`, or 0 if no compared period has them. */
  getEffect(labels: Labels): number;
}

export function fitMixModel(samples: readonly Sample[], window: ReviewWindow): MixModel {
  const strataByLabels = groupIntoStrata(samples, window);
  const strata = [...strataByLabels.values()].flat();
  const periodCount = window.currentPeriod + 1;
  const counts = countByPeriod(strata, periodCount);
  const keys = new Set(strataByLabels.keys().flatMap((labels) => labels.keys()));
  const levelsByKey = new Map([...keys].map((key) => [key, createKeyLevels(key, strata, counts)]));
  const combinations = [...strataByLabels].map(([labels, group]) => createLevel(labels, group, counts));

  fitEffects(strata, counts, [
    ...levelsByKey.values().map((levels) => ({ levels, priorCount: PRIOR_COUNTS.label })),
    { levels: combinations, priorCount: PRIOR_COUNTS.combination },
  ]);
  return {
    strata,
    levelsByKey,
    relativeVariance: sumBy(levelsByKey.values(), (levels) => estimateRelativeVariance(levels, counts)),
    getEffect: (labels) => strataByLabels.get(labels)?.[0]?.effect ?? 0,
  };
}

function groupIntoStrata(samples: readonly Sample[], window: ReviewWindow): Map<Labels, Stratum[]> {
  const groups = new Map<Labels, Stratum[]>();
  for (const { timeMs, labels, count, sum, squareSum } of samples) {
    const period = window.findPeriod(timeMs);
    if (period === undefined) continue;
    const group = groups.getOrInsertComputed(labels, () => []);
    const stratum = group.findLast((other) => other.period === period);
    if (!stratum) {
      group.push({ period, labels, count, sum, squareSum, effect: 0 });
      continue;
    }
    stratum.count += count;
    stratum.sum += sum;
    stratum.squareSum += squareSum;
  }
  return groups;
}

function countByPeriod(strata: readonly Stratum[], periodCount: number): number[] {
  const counts = new Array<number>(periodCount).fill(0);
  for (const { period, count } of strata) counts[period] = (counts[period] ?? 0) + count;
  return counts;
}

/** When an app starts to send a tag with all its results, neither its values nor its absence are new traffic. */
function createKeyLevels(key: string, strata: readonly Stratum[], counts: readonly number[]): Level[] {
  const groups = Map.groupBy(strata, ({ labels }) => labels.get(key));
  const unlabeledCounts = countByPeriod(groups.get(undefined) ?? [], counts.length);
  const labeledCounts = counts.map((count, period) => count - (unlabeledCounts[period] ?? 0));
  const coversAnyPeriod = (partCounts: readonly number[]) =>
    partCounts.some((count, period) => count > MIN_KEY_COVERAGE * (counts[period] ?? 0));
  const isIntroduced = coversAnyPeriod(labeledCounts) && coversAnyPeriod(unlabeledCounts);
  if (isIntroduced) groups.delete(undefined);
  return [...groups].map(([value, group]) =>
    createLevel(value, group, isIntroduced ? labeledCounts : counts),
  );
}

/**
 * A value is new if it was absent from the oldest periods, by more than its rarity explains, and then present
 * without interruption. One that recurs, such as a queue that is open on weekends, is part of the mix.
 */
function createLevel<Value>(value: Value, strata: Stratum[], totals: readonly number[]): Level<Value> {
  const counts = countByPeriod(strata, totals.length);
  const firstPeriod = counts.findIndex(Boolean);
  const lastPeriod = counts.findLastIndex(Boolean);
  const ratio = median(counts.flatMap((count, period) => (count > 0 ? count / (totals[period] ?? 1) : [])));
  const wasAbsent = (from: number, to: number) =>
    ratio * sumBy(totals.entries(), ([at, total]) => (at >= from && at < to && !counts[at] ? total : 0)) >=
    MIN_EXPECTED_COUNT;
  return {
    value,
    strata,
    firstPeriod,
    isNew: wasAbsent(0, firstPeriod) && !wasAbsent(firstPeriod, lastPeriod),
  };
}

/**
 * A value that grows from a small part of the traffic to a large one has an uncertain effect on the mean. This
 * weighs the variance of each effect by the change in its ratio, from the older half of the periods to the last.
 */
function estimateRelativeVariance(levels: readonly Level[], totals: readonly number[]): number {
  const olderEnd = totals.findIndex(Boolean) / 2 + totals.length / 2;
  const sumOlder = (counts: readonly number[]) => sumBy(counts.slice(0, olderEnd), (count) => count);
  const terms = levels
    .filter(({ isNew }) => !isNew)
    .map(({ strata }) => {
      const counts = countByPeriod(strata, totals.length);
      return {
        count: sumBy(counts, (count) => count),
        ratioChange: (counts.at(-1) ?? 0) / (totals.at(-1) ?? 0) - sumOlder(counts) / sumOlder(totals),
        // Only results that share their period with other values inform an effect.
        information: sumBy(
          counts.entries(),
          ([period, count]) => count && count * (1 - count / (totals[period] ?? 0)),
        ),
      };
    });
  const meanChange = sumBy(terms, ({ ratioChange }) => ratioChange) / sumBy(terms, ({ count }) => count);
  const variance = sumBy(
    terms,
    ({ count, ratioChange, information }) =>
      (ratioChange - count * meanChange) ** 2 / (information + PRIOR_COUNTS.label),
  );
  return variance || 0;
}

interface Factor {
  readonly levels: readonly Level<unknown>[];
  readonly priorCount: number;
}

function fitEffects(strata: readonly Stratum[], counts: readonly number[], factors: readonly Factor[]): void {
  const terms = factors
    .filter(({ levels }) => levels.length > 1)
    .map(({ levels, priorCount }) =>
      levels.map((level) => {
        const count = sumBy(level.strata, (stratum) => stratum.count);
        return { ...level, count, priorCount, effect: 0, estimate: 0 };
      }),
    );

  for (
    let iteration = 0, maxChange = 1;
    iteration < MAX_ITERATIONS && maxChange > CONVERGED_CHANGE;
    iteration++
  ) {
    const means = counts.map(() => 0);
    for (const { period, count, sum, effect } of strata) {
      means[period] = (means[period] ?? 0) + (sum - count * effect) / (counts[period] ?? 1);
    }
    const getResidual = ({ period, count, sum, effect }: Stratum) =>
      sum - count * (effect + (means[period] ?? 0));

    maxChange = 0;
    for (const levels of terms) {
      for (const level of levels) {
        const residual = sumBy(level.strata, getResidual) + level.count * level.effect;
        level.estimate = residual / (level.count + level.priorCount);
      }
      // Effects are centered on the existing values, so that a new value is compared with their average.
      const existing = levels.filter(({ isNew }) => !isNew);
      const center =
        sumBy(existing, ({ count, estimate }) => count * estimate) / sumBy(existing, ({ count }) => count) ||
        0;
      for (const level of levels) {
        const change = level.estimate - center - level.effect;
        level.effect += change;
        for (const stratum of level.strata) stratum.effect += change;
        maxChange = Math.max(maxChange, Math.abs(change));
      }
    }
  }
  for (const level of terms.flat().filter(({ isNew }) => isNew)) {
    for (const stratum of level.strata) stratum.effect -= level.effect;
  }
}
