import { compareText } from '../text-order.ts';
import { getPatronusVerdict } from './agreement.ts';
import { computePatronusMetrics, type Judgement, type Metric } from './metrics.ts';
import { PairMap } from './pair-map.ts';
import {
  addVerdict,
  computePassRate,
  countVerdictsBy,
  compareWorstFirst,
  type PassRate,
} from './pass-rate.ts';

/** A result with its test case, and the state that it was placed on, if any. */
export interface PlacedJudgement<Case> {
  testCase: Case;
  stateId: string | null;
  judgement: Judgement;
}

/** Its rates count each conversation once: it fails if any of its results here does. */
export interface StateEvaluation<Case> {
  stateId: string;
  resultCount: number;
  passRate: PassRate;
  metrics: Metric[];
  /** In input order. */
  failedTestCases: Case[];
}

/** The states that have results, worst first. */
export function evaluateStates<Case>(placed: readonly PlacedJudgement<Case>[]): StateEvaluation<Case>[] {
  const byState = new Map<string, Map<Case, Judgement[]>>();
  for (const { testCase, stateId, judgement } of placed) {
    if (stateId === null) continue;
    const conversations = byState.getOrInsertComputed(stateId, () => new Map());
    conversations.getOrInsert(testCase, []).push(judgement);
  }
  return Array.from(byState, ([stateId, conversations]) => {
    const lists = [...conversations.values()];
    return {
      stateId,
      resultCount: lists.reduce((count, { length }) => count + length, 0),
      passRate: computePassRate(countVerdictsBy(lists, getPatronusVerdict)),
      metrics: computeConversationMetrics(lists),
      failedTestCases: [...conversations]
        .filter(([, judgements]) => getPatronusVerdict(judgements) === false)
        .map(([testCase]) => testCase),
    };
  }).sort((a, b) => compareWorstFirst(a.passRate, b.passRate) || compareText(a.stateId, b.stateId));
}

/** As `computePatronusMetrics`, but a conversation that was judged twice on a criterion has one verdict on it. */
function computeConversationMetrics(conversations: readonly Judgement[][]): Metric[] {
  const counts = new PairMap<string, string | null, Metric['tally']>(() => ({ passed: 0, failed: 0 }));
  for (const judgements of conversations) {
    const byMetric = new PairMap((name: string, evaluatorId: string | null) => ({
      tally: counts.getOrCreate(name, evaluatorId),
      own: [] as Judgement[],
    }));
    for (const item of judgements) byMetric.getOrCreate(item.name, item.evaluatorId).own.push(item);
    for (const { tally, own } of byMetric.values()) addVerdict(tally, getPatronusVerdict(own));
  }
  return computePatronusMetrics(conversations.flat()).map((metric) => ({
    ...metric,
    tally: counts.getOrCreate(metric.name, metric.evaluatorId),
  }));
}
