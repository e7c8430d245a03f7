import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { GatewayError } from '../errors.ts';
import { floorTo, type Instant } from '../instant.ts';
import { compareText } from '../text-order.ts';
import { getDurationSeconds } from '../vendors/patronus/duration.ts';
import { hashText } from '../vendors/patronus/judged-answer.ts';
import { getTag, isObject, type EvaluationResult, type Row } from '../vendors/patronus/wire.ts';
import { isUnreadable } from '../vendors/unreadable.ts';

/** The stored vendor fields that have few distinct values. Each combination of them is stored once. */
// prettier-ignore
const ATTRIBUTE_FIELDS = [
  'app', 'project_id', 'experiment_id', 'evaluation_run_id', 'dataset_id', 'evaluation_type', 'evaluator_id',
  'evaluator_family', 'evaluator_profile_public_id', 'explain_strategy', 'criteria', 'criteria_revision',
  'profile_name', 'metric_name', 'evaluated_model_id', 'evaluated_model_name', 'evaluated_model_selected_model',
  'evaluated_model_provider', 'pass', 'favorite', 'evaluation_feedback',
] as const;

/** A Patronus result without its texts, prompt and parameters, which are only hashed. */
export interface CompactResult {
  /** Null if the result has no usable time. */
  readonly createdMs: number | null;
  /**
   * A vendor row that holds only `ATTRIBUTE_FIELDS`, a placeholder `id` and `explanation`, and the decode error of
   * `score_raw`, `evaluation_duration`, `usage_tokens` or `tags`. Equal attributes nearly always share one object.
   */
  readonly attributes: EvaluationResult;
  readonly score: number | null;
  readonly seconds: number | null;
  readonly tokens: number | null;
  readonly createdNs: number;
  readonly id: string;
  readonly readAt: number;
  readonly testCaseId: string | null;
  /** Without the link tag. */
  readonly tagsJson: string | null;
  readonly inputHash: number | null;
  readonly outputHash: number | null;
  readonly promptHash: string | null;
  /** JSON: the hash of each parameter by name or, if the parameters are no object, one hash. */
  readonly paramHashes: string | null;
  /** Why the id or time is unusable. Such a result is never stored. */
  readonly error?: GatewayError;
}

const MILLISECOND = 1_000_000n;

/** Returns the milliseconds since 1970, and the nanoseconds within that millisecond. */
export function splitInstant(instant: Instant): [ms: number, ns: number] {
  const floor = floorTo(MILLISECOND, instant);
  return [Number(floor / MILLISECOND), Number(instant - floor)];
}

export const toInstant = (ms: number, ns = 0): Instant => BigInt(Math.floor(ms)) * MILLISECOND + BigInt(ns);

const attributesByJson = new LRUCache<string, EvaluationResult>({ max: 10_000 });
const jsonByAttributes = new WeakMap<EvaluationResult, string>();

export const serializeAttributes = (attributes: EvaluationResult) => jsonByAttributes.get(attributes) ?? '{}';

export function parseAttributes(json: string): EvaluationResult {
  const cached = attributesByJson.get(json);
  if (cached) return cached;
  const fields = JSON.parse(json, (_key, value: { decodeError?: string } | null) =>
    value?.decodeError
      ? new GatewayError('VENDOR_BAD_RESPONSE', value.decodeError, { vendor: 'PATRONUS' })
      : value,
  ) as object;
  const attributes = { id: '0', ...fields };
  attributesByJson.set(json, attributes);
  jsonByAttributes.set(attributes, json);
  return attributes;
}

/** Equal values have equal hashes, whatever the order of their keys. An absent or empty value has none. */
function hashValue(value: unknown): string | null {
  if (value === undefined || value === null || value === '' || isUnreadable(value)) return null;
  const sortKeys = (_key: string, part: unknown) =>
    isObject(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => compareText(a, b))) : part;
  const json = typeof value === 'object' ? JSON.stringify(value, sortKeys) : JSON.stringify(value);
  return hash('sha256', json, 'base64url').slice(0, 10);
}

function hashParams(params: unknown): string | null {
  const hashes = isObject(params)
    ? Object.fromEntries(Object.entries(params).map(([name, value]) => [name, hashValue(value)]))
    : hashValue(params);
  return hashes === null ? null : JSON.stringify(hashes);
}

export function toCompactResult(row: Row, linkTag: string, readAt: number): CompactResult {
  const fields: Record<string, unknown> = {};
  /** Returns `value` for its own column or, if it is a decode error, records that in the attributes. */
  function takeValue<Value>(field: string, value: Value | GatewayError | undefined): Value | null {
    if (!isUnreadable(value)) return value ?? null;
    fields[field] = { decodeError: value.message };
    return null;
  }
  for (const field of ATTRIBUTE_FIELDS) {
    const value = takeValue(field, row[field]);
    if (value !== null) fields[field] = value;
  }
  if (row.explanation) fields.explanation = '*';
  const score = takeValue('score_raw', row.score_raw);
  const seconds = takeValue('evaluation_duration', getDurationSeconds(row, 'evaluation_duration'));
  const tokens = takeValue('usage_tokens', row.usage_tokens);
  const testCaseId = getTag(row, linkTag) ?? null;
  const tags = Object.entries(takeValue('tags', row.tags) ?? {}).filter(
    ([key]) => key !== linkTag || testCaseId === null,
  );
  const [createdMs, createdNs] = row.created_at ? splitInstant(row.created_at.instant) : [null, 0];
  return {
    createdMs,
    attributes: parseAttributes(JSON.stringify(fields)),
    score,
    seconds,
    tokens,
    createdNs,
    id: row.id,
    readAt,
    testCaseId,
    tagsJson: tags.length > 0 ? JSON.stringify(Object.fromEntries(tags)) : null,
    inputHash: hashText(row.evaluated_model_input),
    outputHash: hashText(row.evaluated_model_output),
    promptHash: hashValue(row.evaluated_model_system_prompt),
    paramHashes: hashParams(row.evaluated_model_params),
    error: 'error' in row ? row.error : undefined,
  };
}

/** The result's tags as the vendor sent them, or their decode error. */
export function parseTags({ attributes, tagsJson, testCaseId }: CompactResult, linkTag: string): Row['tags'] {
  const ownTags = JSON.parse(tagsJson ?? '{}') as Record<string, unknown>;
  return attributes.tags ?? (testCaseId === null ? ownTags : { ...ownTags, [linkTag]: testCaseId });
}

/** Returns a function that gives the same value for the same `attributes` object, and computes it once. */
export function memoizeByAttributes<Value>(compute: (attributes: EvaluationResult) => Value) {
  const values = new WeakMap<EvaluationResult, Value>();
  return (attributes: EvaluationResult) => values.getOrInsertComputed(attributes, compute);
}
