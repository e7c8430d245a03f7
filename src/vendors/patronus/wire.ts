import { z } from 'zod';
import type { GatewayError } from '../../errors.ts';
import { asText, passages } from '../decode.ts';
import { timestamp } from '../timestamp.ts';
import { isUnreadable, readable, tolerant } from '../unreadable.ts';

export const EXPLAIN_STRATEGIES = {
  NEVER: 'never',
  ON_FAIL: 'on-fail',
  ON_SUCCESS: 'on-success',
  ALWAYS: 'always',
} as const;
export type ExplainStrategy = (typeof EXPLAIN_STRATEGIES)[keyof typeof EXPLAIN_STRATEGIES];
export type FeedbackStatus = 'given' | 'notgiven' | 'positive' | 'negative';

const STRATEGY_NAMES = new Map<string, keyof typeof EXPLAIN_STRATEGIES>(
  Object.entries(EXPLAIN_STRATEGIES).map(([name, value]) => [value, name as keyof typeof EXPLAIN_STRATEGIES]),
);

export type Tags = Readonly<Record<string, string>>;

export const isObject = (json: unknown): json is Record<string, unknown> =>
  typeof json === 'object' && json !== null && !Array.isArray(json);

const text = z.string().nullish();
const number = z.number().nullish();
const boolean = z.boolean().nullish();
const anyJson = z.unknown().optional();
const duration = z.union([z.string(), z.number()]).nullish();
const id = z.union([z.string(), z.int().transform(String)]);
const resultId = id.pipe(z.string().regex(/^\d+$/, 'expected digits'));

const additionalInfo = z.object(
  tolerant('PATRONUS', {
    positions: anyJson,
    extra: anyJson,
    confidence_interval: z
      .object({ strategy: z.string(), alpha: z.number(), lower: number, median: number, upper: number })
      .nullish(),
  }),
);

const fields = {
  id: resultId,
  created_at: timestamp.nullish(),
  log_id: text,
  app: text,
  project_id: text,
  experiment_id: id.nullish(),
  evaluator_id: text,
  evaluator_family: text,
  evaluator_profile_public_id: text,
  criteria: text,
  criteria_revision: z.int32().nullish(),
  profile_name: text,
  evaluated_model_system_prompt: text,
  evaluated_model_retrieved_context: passages.nullish(),
  evaluated_model_input: text,
  evaluated_model_output: text,
  evaluated_model_gold_answer: text,
  evaluated_model_attachments: z
    .array(z.object({ url: z.string(), media_type: z.string(), usage_type: text }))
    .nullish(),
  evaluated_model_id: text,
  evaluated_model_name: text,
  evaluated_model_provider: text,
  evaluated_model_params: anyJson,
  evaluated_model_selected_model: text,
  explain_strategy: z
    .string()
    .transform((value) => STRATEGY_NAMES.get(value) ?? 'UNKNOWN')
    .nullish(),
  pass: boolean,
  // A very large integer score arrives as a string of digits, like any other large integer.
  score_raw: z
    .union([
      z.number(),
      z
        .string()
        .regex(/^-?\d{16,300}$/)
        .transform(Number),
    ])
    .nullish(),
  text_output: text,
  additional_info: additionalInfo.nullish(),
  evaluation_metadata: anyJson,
  explanation: text,
  evaluation_duration: duration,
  explanation_duration: duration,
  evaluation_run_id: id.nullish(),
  dataset_id: id.nullish(),
  dataset_sample_id: id.nullish(),
  // Validated without copying, since a copy would cost time and lose a key such as `__proto__`.
  tags: z.custom<Readonly<Record<string, unknown>>>(isObject).nullish(),
  external: boolean,
  favorite: boolean,
  evaluation_feedback: boolean,
  usage_tokens: z.int().nullish(),
  metric_name: text,
  metric_description: text,
  evaluation_type: text,
  annotation_criteria_id: text,
};

const strictRowSchema = z.compile(z.object(fields));
const tolerantRowSchema = z.compile(z.object(tolerant('PATRONUS', fields)));

type Position = 'id' | 'created_at';
export type EvaluationResult = Readonly<
  Pick<z.output<typeof strictRowSchema>, Position> &
    Partial<Omit<z.output<typeof tolerantRowSchema>, Position>>
>;

/**
 * A row has an `error` if its id or time fails to decode, since pagination needs both. It fails only the queries
 * whose results may include it.
 */
export type Row = EvaluationResult | (EvaluationResult & { readonly error: GatewayError });

export function decodeRow(json: unknown): Row {
  // Nearly every row is well formed, and the strict schema takes a quarter less time.
  const { data } = strictRowSchema.safeParse(json);
  if (data) return data;
  const { id, created_at, ...rest } = tolerantRowSchema.parse(isObject(json) ? json : {});
  const error = [id, created_at].find(isUnreadable);
  const row = {
    id: isUnreadable(id) ? '' : id,
    created_at: isUnreadable(created_at) ? null : created_at,
    ...rest,
  };
  return error ? { ...row, error } : row;
}

/** A row that lacks only its time is still a result: see `getCreatedAt`. */
export function toResult(row: Row): EvaluationResult {
  if ('error' in row && !row.id) throw row.error;
  return row;
}

export const searchResponse = z.object({ results: z.custom<unknown[]>(Array.isArray, 'expected an array') });
export const resultResponse = z.object({
  evaluation_result: z.custom<object>(isObject, 'expected an object'),
});

export const criteriaResponse = z.object({
  evaluator_criteria: z.array(z.object({ name: z.string(), revision: z.int().nonnegative() })),
});

export function getCreatedAt(row: Row) {
  if ('error' in row) throw row.error;
  return row.created_at;
}

const getStoredTag = ({ tags }: Row, key: string) =>
  tags && !isUnreadable(tags) && Object.hasOwn(tags, key) ? tags[key] : undefined;

/** Returns the tag `key` as the vendor's search matches it: only if its value is a string. */
export function getTag(row: Row, key: string): string | undefined {
  const value = getStoredTag(row, key);
  return typeof value === 'string' ? value : undefined;
}

/** Returns the tag `key` for display: a value that is not a string as JSON, and null if it is missing or null. */
export function getTagText(row: Row, key: string) {
  if (isUnreadable(row.tags)) return row.tags;
  const value = getStoredTag(row, key) ?? null;
  return value === null ? null : asText(value);
}

export const listTags = (row: Row) =>
  Object.entries(readable(row.tags) ?? {})
    .filter(([, value]) => value !== null)
    .map(([key, value]) => ({ key, value: asText(value) }));

/** Returns the most specific name that `result` has for the evaluated model. */
export const getModel = (result: EvaluationResult) =>
  result.evaluated_model_selected_model || result.evaluated_model_name || result.evaluated_model_id || null;
