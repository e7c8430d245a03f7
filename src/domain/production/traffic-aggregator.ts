/** Aggregates results as they stream past, so that memory depends on hours and segments, not on traffic. */
import {
  MAX_TAG_VALUES,
  MODEL_KEY,
  REVISION_KEY,
  TAG_PREFIX,
  type CriterionTraffic,
  type Labels,
  type TrafficCell,
} from '../../analytics/production/traffic.ts';
import { HOUR_MS, type ReviewWindow } from '../../analytics/production/window.ts';
import type { RangeResult } from '../../results/repository.ts';
import { compareText } from '../../text-order.ts';
import { getCriteria, getMetricName, getRevision } from '../../vendors/patronus/criteria.ts';
import { getModel, type EvaluationResult } from '../../vendors/patronus/wire.ts';
import { readable } from '../../vendors/unreadable.ts';

/** Bounds the work for an app that generates tag keys. The keys with the most results are used. */
const MAX_TAG_KEYS = 32;

export interface AggregatedTraffic extends CriterionTraffic {
  /** False when `criteria` is a metric name or an evaluator id, because the results have no criteria. */
  readonly hasCriteriaName: boolean;
}

type Mutable<Type> = { -readonly [Key in keyof Type]: Type[Key] };

type Cell = Mutable<Omit<TrafficCell, 'scores'>> & { scores: Mutable<TrafficCell['scores']> };

/** A value of a tag key. Its identity selects a child of a `Node`. */
type TagValue = readonly [key: string, value: string];

/** A trie over a row's attributes and then its tags, which finds the row's cell without building a string. */
interface Node {
  readonly labels: Labels;
  readonly children: Map<TagValue, Node>;
  readonly cells: Map<number, Cell>;
}

const createNode = (labels: Labels): Node => ({ labels, children: new Map(), cells: new Map() });

/** Annotations are people's labels, and experiments are offline. Linked results are excluded by the caller. */
export const isProductionResult = (result: EvaluationResult) =>
  !readable(result.experiment_id) && readable(result.evaluation_type) !== 'annotation';

export function getJudgeAndModelLabels(result: EvaluationResult): Labels {
  const [model, revision] = [getModel(result), getRevision(result)];
  const labels = new Map<string, string>();
  if (typeof model === 'string') labels.set(MODEL_KEY, model);
  if (typeof revision === 'number') labels.set(REVISION_KEY, String(revision));
  return labels;
}

class CriterionAggregator {
  readonly #identity: Omit<AggregatedTraffic, 'cells'>;
  readonly #window: ReviewWindow;
  readonly #cells: Cell[] = [];
  /** `values` stops growing once it is larger than `MAX_TAG_VALUES`. */
  readonly #tags = new Map<string, { count: number; values: Map<string, TagValue> }>();

  constructor(identity: Omit<AggregatedTraffic, 'cells'>, window: ReviewWindow) {
    this.#identity = identity;
    this.#window = window;
  }

  /** Returns whether the row needed a new cell. */
  add(
    createdMs: number,
    { attributes, score, tags }: RangeResult,
    { root, evaluatorId, pass }: RowClass,
  ): boolean {
    const { labels, cells } = this.#findNode(root, readable(tags) ?? {});
    const slot = Math.floor(createdMs / HOUR_MS) + this.#window.getHourIndex(createdMs);
    let cell = cells.get(slot);
    if (!cell) {
      cell = { timeMs: createdMs, labels, evaluatorId, pass, count: 0, scores: null };
      cells.set(slot, cell);
      this.#cells.push(cell);
    }
    const value = readable(attributes.score_raw ?? score);
    if (value !== null) {
      const scores = (cell.scores ??= { count: 0, sum: 0, squareSum: 0, min: value, max: value });
      scores.count++;
      scores.sum += value;
      scores.squareSum += value ** 2;
      scores.min = Math.min(scores.min, value);
      scores.max = Math.max(scores.max, value);
    }
    return cell.count++ === 0;
  }

  #findNode(root: Node, tags: Readonly<Record<string, unknown>>): Node {
    let node = root;
    for (const key of Object.keys(tags)) {
      const value = tags[key];
      const tag = this.#tags.getOrInsertComputed(key, () => ({ count: 0, values: new Map() }));
      if (typeof value !== 'string' || tag.values.size > MAX_TAG_VALUES) continue;
      tag.count++;
      const tagValue = tag.values.getOrInsertComputed(value, () => [TAG_PREFIX + key, value]);
      const { labels, children } = node;
      node = children.getOrInsertComputed(tagValue, () => createNode(new Map([...labels, tagValue])));
    }
    return node;
  }

  /** Removes the tags that turned out not to be segments, and makes equal labels one object. */
  finish(): AggregatedTraffic {
    const tagKeys = [...this.#tags]
      .filter(([, { values }]) => values.size <= MAX_TAG_VALUES)
      .sort(([keyA, a], [keyB, b]) => b.count - a.count || compareText(keyA, keyB))
      .slice(0, MAX_TAG_KEYS)
      .map(([key]) => TAG_PREFIX + key);
    const keys = [MODEL_KEY, REVISION_KEY, ...tagKeys];
    const interned = new Map<string, Labels>();
    const internLabels = (labels: Labels) =>
      interned.getOrInsertComputed(
        JSON.stringify(keys.map((key) => labels.get(key))),
        () => new Map([...labels].filter(([key]) => keys.includes(key))),
      );
    const replacements = new Map<Labels, Labels>();
    for (const cell of this.#cells) cell.labels = replacements.getOrInsertComputed(cell.labels, internLabels);
    return { ...this.#identity, cells: this.#cells };
  }
}

/** What all rows with equal attributes share. */
interface RowClass {
  readonly criterion: CriterionAggregator;
  readonly root: Node;
  readonly evaluatorId: string | null;
  readonly pass: boolean | null;
}

export class TrafficAggregator {
  readonly #window: ReviewWindow;
  readonly #onCellCreated: () => void;
  readonly #criteria = new Map<string, CriterionAggregator>();
  readonly #classes = new Map<string, RowClass>();
  /** Null for attributes that are not those of a production result. */
  readonly #classesByAttributes = new WeakMap<EvaluationResult, RowClass | null>();

  constructor(window: ReviewWindow, onCellCreated: () => void) {
    this.#window = window;
    this.#onCellCreated = onCellCreated;
  }

  /** Throws a decode error if a field that the review depends on is invalid. */
  readonly add = (row: RangeResult): void => {
    const rowClass = this.#classesByAttributes.getOrInsertComputed(row.attributes, this.#classify);
    if (!rowClass) return;
    if (row.error) throw row.error;
    if (row.createdMs !== null && rowClass.criterion.add(row.createdMs, row, rowClass)) this.#onCellCreated();
  };

  finish(): AggregatedTraffic[] {
    return [...this.#criteria.values()].map((criterion) => criterion.finish());
  }

  readonly #classify = (attributes: EvaluationResult): RowClass | null => {
    if (!isProductionResult(attributes)) return null;
    const app = readable(attributes.app ?? null);
    const criteria = readable(getMetricName(attributes));
    const evaluatorId = readable(attributes.evaluator_id ?? null);
    const pass = readable(attributes.pass ?? null);
    const labels = getJudgeAndModelLabels(attributes);
    const criterion = this.#criteria.getOrInsertComputed(
      JSON.stringify([app, criteria]),
      () =>
        new CriterionAggregator(
          { app, criteria, hasCriteriaName: getCriteria(attributes) !== null },
          this.#window,
        ),
    );
    return this.#classes.getOrInsertComputed(
      JSON.stringify([app, criteria, evaluatorId, pass, ...labels]),
      () => ({
        criterion,
        root: createNode(labels),
        evaluatorId,
        pass,
      }),
    );
  };
}
