import { toSingleLine } from '../diagram/label.ts';

/** These reorder the text around them, so that a name could disguise the numbers beside it. */
const DIRECTION_CONTROLS = /[\u202a-\u202e\u2066-\u2069]/g;

/** Converts untrusted text to one line without control characters. */
export const toPlainLine = (text: string) => toSingleLine(text.replace(DIRECTION_CONTROLS, ''));

export const toUnicodeEscape = (character: string) =>
  `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** JSON escapes the first 32 control characters, but terminals interpret the C1 controls too. */
export const toJson = (value: unknown, indent?: number) =>
  JSON.stringify(value, null, indent).replace(/[\x7f-\x9f]/g, toUnicodeEscape);

export function printError(message: string): void {
  showProgress('');
  console.error(message.split('\n').map(toPlainLine).join('\n'));
}

/** Replaces the progress line if standard error is a terminal. An empty `text` clears it. */
export function showProgress(text: string): void {
  const { stderr } = process;
  if (!stderr.isTTY) return;
  stderr.cursorTo(0);
  stderr.write(toPlainLine(text).slice(0, stderr.columns - 1));
  stderr.clearLine(1);
}
