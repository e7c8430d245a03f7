import { z } from 'zod';
import { createInputError } from '../errors.ts';
import { parseInstant } from '../instant.ts';
import { applyScope, type Search } from '../vendors/patronus/search.ts';
import { EXPLAIN_STRATEGIES, type FeedbackStatus } from '../vendors/patronus/wire.ts';

/** GraphQL input, in which any field may be omitted or null. */
export type NullableInput<Fields> = { readonly [Field in keyof Fields]?: Fields[Field] | null };

type TextField =
  | 'app'
  | 'projectId'
  | 'experimentId'
  | 'evaluationRunId'
  | 'evaluatorId'
  | 'evaluatorFamily'
  | 'evaluatorProfilePublicId'
  | 'criteria'
  | 'profileName'
  | 'afterDatetime'
  | 'beforeDatetime'
  | 'afterId'
  | 'beforeId'
  | 'datasetId'
  | 'evaluationType'
  | 'model'
  | 'textContains';

export type EvaluationFilter = NullableInput<
  Record<TextField, string> &
    Record<'explain' | 'pass' | 'favorite', boolean> &
    Record<'scoreRawMin' | 'scoreRawMax', number> & {
      explainStrategy: keyof typeof EXPLAIN_STRATEGIES | 'UNKNOWN';
      evaluationFeedbackStatus: FeedbackStatus;
      tags: readonly { key: string; value: string }[];
    }
>;

export const EVERYTHING: Search = {};

/** Null when the filter contradicts itself, so that nothing can match. */
export function toSearch(filter?: EvaluationFilter | null): Search | null {
  if (!filter) return EVERYTHING;

  function readField<Value = string>(field: TextField, convert?: (text: string, name: string) => Value) {
    const text = filter?.[field]?.trim();
    // The vendor might treat an empty value as no filter, and return everything.
    if (text === '') throw createInputError(`filter.${field}`, 'is empty. Leave it out to match everything');
    return (text !== undefined && convert ? convert(text, `filter.${field}`) : text) as Value | undefined;
  }
  const toInstant = (text: string) => parseInstant(text);
  const toId = (text: string, name: string) => toResultId(name, text);

  if (filter.explainStrategy === 'UNKNOWN')
    throw createInputError('filter.explainStrategy', 'cannot be UNKNOWN');
  const search: Search = {
    app: readField('app'),
    project_id: readField('projectId', toUuid),
    experiment_id: readField('experimentId'),
    evaluation_run_id: readField('evaluationRunId'),
    evaluator_id: readField('evaluatorId'),
    evaluator_family: readField('evaluatorFamily'),
    evaluator_profile_public_id: readField('evaluatorProfilePublicId', toUuid),
    criteria: readField('criteria'),
    profile_name: readField('profileName'),
    after_datetime: readField('afterDatetime', toInstant),
    before_datetime: readField('beforeDatetime', toInstant),
    after_id: readField('afterId', toId),
    before_id: readField('beforeId', toId),
    explain: filter.explain ?? undefined,
    explain_strategy: filter.explainStrategy ? EXPLAIN_STRATEGIES[filter.explainStrategy] : undefined,
    pass: filter.pass ?? undefined,
    score_raw_min: filter.scoreRawMin ?? undefined,
    score_raw_max: filter.scoreRawMax ?? undefined,
    dataset_id: readField('datasetId'),
    favorite: filter.favorite ?? undefined,
    evaluation_feedback_status: filter.evaluationFeedbackStatus ?? undefined,
    evaluation_type: readField('evaluationType'),
    model: readField('model'),
    textContains: readField('textContains'),
  };
  assertInOrder('afterDatetime', search.after_datetime, 'beforeDatetime', search.before_datetime);
  assertInOrder('afterId', search.after_id, 'beforeId', search.before_id);
  assertInOrder('scoreRawMin', search.score_raw_min, 'scoreRawMax', search.score_raw_max);
  if (!filter.tags?.length) return search;

  const tags = Object.fromEntries(filter.tags.map(({ key, value }) => [key, value]));
  return filter.tags.every(({ key, value }) => tags[key] === value) ? applyScope(search, { tags }) : null;
}

export function toResultId(name: string, text: string): bigint {
  if (!/^\d{1,40}$/.test(text.trim()))
    throw createInputError(name, 'must be the digits of a Patronus result id');
  return BigInt(text);
}

/** Lower-cases the UUID, as the vendor's responses do. */
function toUuid(text: string, name: string): string {
  if (!z.regexes.guid.test(text)) throw createInputError(name, 'must be a UUID, not a name');
  return text.toLowerCase();
}

function assertInOrder(
  lowName: string,
  low: bigint | number | undefined,
  highName: string,
  high: typeof low,
) {
  if (low !== undefined && high !== undefined && low > high) {
    throw createInputError(`filter.${lowName}`, `is past filter.${highName}. Swap them`);
  }
}

/** As `toSearch`, for aggregates. Those are computed from results without their texts. */
export function toAggregateSearch(filter?: EvaluationFilter | null): Search | null {
  if (typeof filter?.textContains === 'string')
    throw createInputError(
      'filter.textContains',
      'applies only to lists of results: `evaluationResults` and `evaluations`',
    );
  return toSearch(filter);
}

/** As `toAggregateSearch`, for pass rates, which a filter on the verdict or the score would predetermine. */
export function toSummarySearch(filter?: EvaluationFilter | null): Search | null {
  const decidingField = (['pass', 'scoreRawMin', 'scoreRawMax'] as const).find(
    (field) => (filter?.[field] ?? null) !== null,
  );
  if (decidingField)
    throw createInputError(`filter.${decidingField}`, 'would decide the pass rate. Leave it out here');
  return toAggregateSearch(filter);
}
