import { isInteger, isSafeNumber, parse } from 'lossless-json';
import { quote, rethrowUnless } from '../errors.ts';
import { CommandError } from './command-error.ts';

export const createOptionError = (option: string, expected: string, actual: string) =>
  new CommandError(`${option} must be ${expected}, not ${quote(actual)}.`);

/** Trims `input`. An unset CI variable arrives as an empty value, which must not count as an omitted option. */
export function toText<Input extends string | undefined>(option: string, input: Input): Input {
  if (input?.trim() === '') throw new CommandError(`${option} is empty. Give it a value, or leave it out.`);
  return input?.trim() as Input;
}

/** Flattens the values of an option that may be repeated or comma-separated. */
export const toList = (option: string, inputs: readonly string[] | undefined) =>
  inputs?.flatMap((list) => list.replace(/,\s*$/, '').split(',')).map((item) => toText(option, item));

/** Patronus's ids have 18 digits, which `JSON.parse` would round to another id. */
const parseExactNumber = (digits: string) =>
  isInteger(digits) && !isSafeNumber(digits) ? digits : Number(digits);

export function toJsonObject(option: string, input: string | undefined): Record<string, unknown> | undefined {
  if (input === undefined) return undefined;
  const text = toText(option, input);
  let value: unknown;
  try {
    value = parse(text, null, parseExactNumber);
  } catch (error) {
    rethrowUnless(error, SyntaxError);
    throw new CommandError(`${option} is not valid JSON: ${(error as Error).message}.`);
  }
  if (typeof value !== 'object' || value === null || Array.isArray(value))
    throw createOptionError(option, 'a JSON object', input);
  return value as Record<string, unknown>;
}

export function toCount(option: string, input: string): number {
  if (!/^[1-9]\d{0,8}$/.test(input.trim())) throw createOptionError(option, 'a whole number above 0', input);
  return Number(input);
}
