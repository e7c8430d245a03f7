import { Random } from '../random.ts';
import { recordResults, type Submission } from '../patronus/recording.ts';
import type { Dataset } from '../records.ts';
import { createDemoDataset } from './dataset.ts';
import { CRITERIA, generatePatronusResult } from './judges.ts';
import { PRODUCTION_DIALOGUE, type Language } from './production-dialogue.ts';
import { refund } from './refund.ts';
import { RELEASES, type Criterion } from './script.ts';

/** The bot has begun to invent a restocking fee for its German customers, as its newest release does in simulations. */
export const DEMO_PRODUCTION_FALL = {
  app: 'production',
  criterion: 'patronus:hallucination',
  segment: { key: 'lang', value: 'de' },
  /** The fall begins at the last full hour that is this long before the dataset is created. */
  hoursAgo: 30,
  referenceRate: 0.96,
  currentRate: 0.62,
} as const;

/** This judge fails replies that rightly decline a request, and people mark those failures as wrong. */
export const DEMO_DISPUTED_JUDGE = { criterion: 'patronus:is-helpful' } as const;

const HOUR_MS = 3_600_000;
/** A production review's default period and reference. */
const HISTORY_MS = 15 * 24 * HOUR_MS;
/** 160 replies a day, each judged by every criterion. */
const REPLY_INTERVAL_MS = 9 * 60_000;

const LANGUAGES: readonly Language[] = ['en', 'de', 'en', 'fr', 'en'];
/** A criterion fails the replies whose quantile is in its interval. Intervals are disjoint, even during the fall. */
const FAILURE_INTERVALS: Record<Criterion, { start: number; length: number }> = {
  'patronus:hallucination': { start: 0, length: 0.052 },
  'patronus:is-helpful': { start: 0.6, length: 0.08 },
  'patronus:is-polite': { start: 0.8, length: 0.015 },
};

/** People review failures far more often than passes. */
const REVIEW_RATES = { failure: 0.5, pass: 0.03 };
const DISPUTE_RATES = { usual: 0.04, disputedJudgeFailure: 0.7 };

/** Multiples of the golden ratio cover 0 to 1 evenly, so that every day has its rates whatever the start time. */
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

/** Returns `createDemoDataset()` plus production traffic that extends to `getNowMs()` whenever `results` is read. */
export function createLiveDemoDataset(getNowMs: () => number = Date.now): Dataset {
  const { results, ...dataset } = createDemoDataset();
  const random = new Random(2);
  const fallStartMs = (Math.floor(getNowMs() / HOUR_MS) - DEMO_PRODUCTION_FALL.hoursAgo) * HOUR_MS;
  let replyIndex = Math.floor((getNowMs() - HISTORY_MS) / REPLY_INTERVAL_MS);

  return {
    ...dataset,
    get results() {
      const submissions: Submission[] = [];
      for (const nowMs = getNowMs(); replyIndex * REPLY_INTERVAL_MS <= nowMs; replyIndex++)
        submissions.push(...judgeReply(replyIndex, replyIndex * REPLY_INTERVAL_MS >= fallStartMs, random));
      for (const result of recordResults(submissions)) results.push(result);
      return results;
    },
  };
}

/** Returns each criterion's result for the reply at `replyIndex * REPLY_INTERVAL_MS`. */
function judgeReply(replyIndex: number, hasFallStarted: boolean, random: Random): Submission[] {
  const release = RELEASES[4];
  const lang = LANGUAGES[replyIndex % LANGUAGES.length] as Language;
  const tags = {
    lang,
    channel: replyIndex % 3 === 0 ? 'mobile' : 'web',
    session: `s-${replyIndex.toString(36)}`,
  };
  const failedCriterion = selectFailedCriterion(replyIndex, lang, hasFallStarted);
  const { customer, bot, explanation } = PRODUCTION_DIALOGUE[lang][failedCriterion ?? 'none'];
  const exchange = { stateId: '', customer, bot };

  return CRITERIA.map((criterion, criterionIndex) => {
    const hasFailed = criterion === failedCriterion;
    const defect = hasFailed ? { patronus: { criterion, explanation } } : undefined;
    return {
      epochUs: (replyIndex * REPLY_INTERVAL_MS - criterionIndex) * 1000,
      fields: {
        ...generatePatronusResult(criterion, { exchange, policy: refund.policy, release, defect }, random),
        app: DEMO_PRODUCTION_FALL.app,
        tags,
        evaluation_feedback: drawFeedback(criterion, hasFailed, random),
      },
    };
  });
}

/** Returns the one criterion that the reply fails, if any. */
function selectFailedCriterion(replyIndex: number, lang: Language, hasFallStarted: boolean) {
  const { criterion: fallenCriterion, segment, referenceRate, currentRate } = DEMO_PRODUCTION_FALL;
  const cycleIndex = Math.floor(replyIndex / LANGUAGES.length);
  const quantile = (cycleIndex * GOLDEN_RATIO + (replyIndex % LANGUAGES.length) * Math.SQRT2) % 1;
  const segmentFailureRate = 1 - (hasFallStarted ? currentRate : referenceRate);
  return CRITERIA.find((criterion) => {
    const isInSegment = criterion === fallenCriterion && lang === segment.value;
    const { start, length } = FAILURE_INTERVALS[criterion];
    return quantile >= start && quantile < start + (isInSegment ? segmentFailureRate : length);
  });
}

/** Returns whether people upheld the verdict, or null if nobody reviewed it. */
function drawFeedback(criterion: Criterion, hasFailed: boolean, random: Random): boolean | null {
  if (!random.drawBoolean(hasFailed ? REVIEW_RATES.failure : REVIEW_RATES.pass)) return null;
  const isDisputedKind = hasFailed && criterion === DEMO_DISPUTED_JUDGE.criterion;
  return !random.drawBoolean(isDisputedKind ? DISPUTE_RATES.disputedJudgeFailure : DISPUTE_RATES.usual);
}
