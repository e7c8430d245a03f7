import { z } from 'zod';
import { createBadResponseError, type Vendor, rethrowUnless } from '../errors.ts';
import { holdsRoundedInteger, quoteLargeIntegers, showsLargeIntegerEarly } from './large-integers.ts';

/** A text as it is, and any other value as JSON. */
export const asText = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value));

/** A list of texts. Apps also send a single one bare, or their retriever's own records. */
export const passages = z.union([
  z.array(z.string()),
  z.custom((json) => json != null).transform((json) => [json].flat().map(asText)),
]);

/** The parser's own message quotes the text, which may hold a prompt, so it is replaced. */
export function parseJson(vendor: Vendor, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    rethrowUnless(error, SyntaxError);
    throw createBadResponseError(vendor, 'it is not JSON', { reason: 'NOT_JSON' });
  }
}

/** As `parseJson`, but an integer too large for a double becomes its digits, as a string. */
export function parseExactJson(vendor: Vendor, text: string): unknown {
  // A page's rows are alike, so one that begins with such integers is spared a parse that would round them.
  if (showsLargeIntegerEarly(text)) return parseJson(vendor, quoteLargeIntegers(text));
  const json = parseJson(vendor, text);
  try {
    return holdsRoundedInteger(json) ? JSON.parse(quoteLargeIntegers(text)) : json;
  } catch (error) {
    rethrowUnless(error, RangeError);
    throw createBadResponseError(vendor, 'it is nested too deeply');
  }
}

export function parseShape<Value>(vendor: Vendor, shape: z.ZodType<Value>, json: unknown): Value {
  const { data, error } = shape.safeParse(json);
  if (!error) return data;
  const [issue] = error.issues;
  const field = issue?.path.join('.') || 'the body';
  throw createBadResponseError(vendor, `${field} is not as documented (${issue?.message ?? 'invalid'})`);
}
