import { createBadResponseError } from '../../errors.ts';
import type { OrUnreadable } from '../unreadable.ts';
import type { EvaluationResult } from './wire.ts';

const AMOUNT = String.raw`(\d+(?:\.\d+)?(?:e[+-]?\d+)?)`;
const PLAIN_SECONDS = new RegExp(`^-?${AMOUNT}$`, 'i');
const ISO_8601 = new RegExp(
  `^(-)?P(?!$)(?:${AMOUNT}D)?(?:T(?!$)(?:${AMOUNT}H)?(?:${AMOUNT}M)?(?:${AMOUNT}S)?)?$`,
  'i',
);

function parseSeconds(text: string): number {
  if (PLAIN_SECONDS.test(text)) return Number(text);
  const match = ISO_8601.exec(text);
  if (!match) return NaN;
  const [, minus, days = 0, hours = 0, minutes = 0, seconds = 0] = match;
  return (
    (minus ? -1 : 1) * (((Number(days) * 24 + Number(hours)) * 60 + Number(minutes)) * 60 + Number(seconds))
  );
}

const DECODE_ERRORS = {
  evaluation_duration: createBadResponseError('PATRONUS', 'evaluation_duration is not a duration'),
  explanation_duration: createBadResponseError('PATRONUS', 'explanation_duration is not a duration'),
};

/** Parses the duration in `field` to seconds. It is parsed on demand, since few queries select it. */
export function getDurationSeconds(
  result: EvaluationResult,
  field: keyof typeof DECODE_ERRORS,
): OrUnreadable<number | null> {
  const duration = result[field] ?? null;
  if (typeof duration !== 'string') return duration;
  const seconds = parseSeconds(duration);
  return Number.isFinite(seconds) ? seconds : DECODE_ERRORS[field];
}
