import { z } from 'zod';
import { instantSchema } from '../instant.ts';

const text = z.string().nullish();
const flag = z.boolean().nullish();
const uuid = z.guid().toLowerCase().nullish();
const score = z.union([z.number(), z.bigint().transform(Number)]).nullish();

/** Expects every JSON integer as a bigint, so that a quoted or rounded id cannot pass for an exact one. */
export const searchRequestSchema = z.strictObject({
  app: text,
  project_id: uuid,
  experiment_id: text,
  dataset_id: text,
  evaluation_run_id: text,
  evaluator_id: text,
  evaluator_family: text,
  evaluator_profile_public_id: uuid,
  criteria: text,
  profile_name: text,
  after_datetime: instantSchema.nullish(),
  before_datetime: instantSchema.nullish(),
  after_id: z.bigint().nullish(),
  before_id: z.bigint().nullish(),
  pass: flag,
  explain: flag,
  favorite: flag,
  explain_strategy: z.enum(['never', 'on-fail', 'on-success', 'always']).nullish(),
  score_raw_min: score,
  score_raw_max: score,
  tags: z.record(z.string(), z.string()).nullish(),
  evaluation_feedback_status: z.enum(['given', 'notgiven', 'positive', 'negative']).nullish(),
  evaluation_type: z.enum(['patronus_evaluation', 'client_evaluation', 'annotation']).nullish(),
  limit: z.bigint().min(1n).max(1000n).transform(Number).default(1000),
  order: z
    .enum(['created_at', '-created_at', 'dataset_sample_id', '-dataset_sample_id'])
    .default('-created_at'),
});

export type SearchRequest = z.output<typeof searchRequestSchema>;
