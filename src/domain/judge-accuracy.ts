import { FeedbackCounter, type JudgeAccuracy } from '../analytics/judge-accuracy.ts';
import { createInputError } from '../errors.ts';
import { getMetricName } from '../vendors/patronus/criteria.ts';
import { readable } from '../vendors/unreadable.ts';
import { toAggregateSearch, type EvaluationFilter } from './evaluation-filter.ts';
import type { Project } from './project.ts';

/** Feedback changes after a result is recorded, so this searches Patronus for it and never reads stored results. */
export async function loadJudgeAccuracy(
  { loaders }: Project,
  filter?: EvaluationFilter | null,
): Promise<JudgeAccuracy[]> {
  if ((filter?.evaluationFeedbackStatus ?? 'given') !== 'given')
    throw createInputError('filter.evaluationFeedbackStatus', 'would decide the upheld rate. Omit it here');
  const search = toAggregateSearch(filter);
  if (!search) return [];

  const counter = new FeedbackCounter();
  await loaders.evaluations.forEach({ ...search, evaluation_feedback_status: 'given' }, (result) => {
    // An annotation is a person's verdict, not a judge's.
    if (result.evaluation_type === 'annotation') return;
    const verdict = readable(result.pass ?? null);
    const isUpheld = readable(result.evaluation_feedback ?? null);
    if (verdict !== null && isUpheld !== null)
      counter.add(readable(getMetricName(result)), verdict, isUpheld);
  });
  return counter.toAccuracies();
}
