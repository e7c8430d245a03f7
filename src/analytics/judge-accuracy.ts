import { compareText } from '../text-order.ts';
import { computePassRate, compareWorstFirst, type PassRate } from './pass-rate.ts';

/** How people's feedback rated the verdicts of one criterion. */
export interface JudgeAccuracy {
  readonly criteria: string;
  /** `passed` counts the verdicts that people upheld, and `failed` those that they disputed. */
  readonly upheld: PassRate;
  readonly falsePasses: number;
  readonly falseFailures: number;
}

/** Counts the feedback on verdicts for each criterion, without retaining the results. */
export class FeedbackCounter {
  readonly #counts = new Map<string, { upheldCount: number; falsePasses: number; falseFailures: number }>();

  add(criteria: string, verdict: boolean, isUpheld: boolean): void {
    const counts = this.#counts.getOrInsert(criteria, { upheldCount: 0, falsePasses: 0, falseFailures: 0 });
    if (isUpheld) counts.upheldCount++;
    else if (verdict) counts.falsePasses++;
    else counts.falseFailures++;
  }

  /** Returns one item for each criterion, the lowest upper bound of `upheld` first. */
  toAccuracies(): JudgeAccuracy[] {
    return Array.from(this.#counts, ([criteria, { upheldCount, falsePasses, falseFailures }]) => ({
      criteria,
      upheld: computePassRate({ passed: upheldCount, failed: falsePasses + falseFailures }),
      falsePasses,
      falseFailures,
    })).sort((a, b) => compareWorstFirst(a.upheld, b.upheld) || compareText(a.criteria, b.criteria));
  }
}
