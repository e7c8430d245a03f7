import { styleText } from 'node:util';
import wrapAnsi from 'wrap-ansi';
import { toPlainLine } from '../printing.ts';
import type { ListItem, TitledList } from './text.ts';

export const formatBadge = (status: string, color: 'green' | 'red' | 'yellow' | 'gray') =>
  styleText(['bold', color], status);

export const dimText = (text: string) => styleText('dim', text);

/** Indents `text`, with `marker` in the margin. It wraps only on a terminal, so that a log stays searchable. */
export function indentText(indent: number, text: string, marker = ''): string {
  const { isTTY, columns } = process.stdout;
  const margin = ' '.repeat(indent);
  const wrapped = isTTY && columns > indent * 2 ? wrapAnsi(text, columns - indent, { hard: true }) : text;
  return (marker ? `${margin.slice(2)}${marker} ` : margin) + wrapped.replaceAll('\n', `\n${margin}`);
}

export const toItemLines = (items: ListItem[], indent: number): string[] =>
  items.flatMap(({ text, children = [] }) => [
    indentText(indent, toPlainLine(text), '-'),
    ...toItemLines(children, indent + 2),
  ]);

export const toListLines = ({ title, items }: TitledList, indent: number) => [
  ' '.repeat(indent) + dimText(toPlainLine(title)),
  ...toItemLines(items, indent + 4),
];

/** Joins groups of lines, with a blank line between those that are not empty. */
export const joinBlocks = (blocks: string[][]) =>
  blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
