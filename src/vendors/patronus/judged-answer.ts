import { crc32 } from 'node:zlib';
import { getTagText, type EvaluationResult } from './wire.ts';

const TURN_TAG = 'confident_turn_id';

/**
 * Gives equal texts one hash, whatever space surrounds them, and a blank text none. Hashes are compared
 * only within one conversation, for which 32 bits are plenty, and V8 stores a signed one at no cost.
 */
export function hashText(text: unknown): number | null {
  const trimmed = typeof text === 'string' && text.trim();
  return trimmed ? crc32(trimmed) | 0 : null;
}

export function getTurnId(result: EvaluationResult): string | null {
  const text = getTagText(result, TURN_TAG);
  return typeof text === 'string' && text ? text.trim() : null;
}

/** Returns the fields that identify the turn which `result` judged. */
export const getJudgedAnswer = (result: EvaluationResult) => ({
  turnId: getTurnId(result),
  inputHash: hashText(result.evaluated_model_input),
  outputHash: hashText(result.evaluated_model_output),
});
