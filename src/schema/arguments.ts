import { createInputError } from '../errors.ts';
import { parseInstant } from '../instant.ts';
import { createLimitError, type Limits } from '../limits.ts';
import { ALL_TIME, type Window } from '../vendors/confident/client.ts';
import { isUsableId } from '../vendors/confident/wire.ts';
import { builder } from './builder.ts';

export type ArgumentCheck = (value: never, limits: Limits) => unknown;

/**
 * Marks an argument for validation by `check` before execution. A nested resolver would detect an invalid value only
 * after its ancestors had made their vendor calls.
 */
export const validateBeforeExecution = (check: ArgumentCheck) => ({ extensions: { check } });

export const idListLimit = validateBeforeExecution((ids: readonly unknown[], limits) => {
  if (ids.length > limits.MAX_IDS) throw createLimitError(limits, 'MAX_IDS');
});

export function toId(name: string, text: string): string {
  const id = text.trim();
  if (!isUsableId(id))
    throw createInputError(name, 'must be 1 to 256 printable characters, and not "." or ".."');
  return id;
}

export const toOptionalId = (name: string, text?: string | null) =>
  typeof text === 'string' ? toId(name, text) : undefined;

export const WindowInput = builder.inputType('ResultWindow', {
  description:
    'Selects test cases by when they were last updated. Both ends are included; either may be left open.',
  fields: (t) => ({
    start: t.field({ type: 'DateTime', description: 'The earliest update. Must be before `end`.' }),
    end: t.field({ type: 'DateTime', description: 'The latest update.' }),
  }),
});

export function toWindow(name: string, input?: typeof WindowInput.$inferInput | null): Window | undefined {
  if (!input?.start && !input?.end) return undefined;
  const window = { start: input.start ?? ALL_TIME.start, end: input.end ?? ALL_TIME.end };
  if ((parseInstant(window.start) ?? 0n) < (parseInstant(window.end) ?? 0n)) return window;
  throw createInputError(
    `${name}.start`,
    `must be before ${name}.end, but the window is ${window.start} to ${window.end}`,
  );
}
