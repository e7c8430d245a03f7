import { truncate, type ListItem, type TitledList } from './text.ts';

/** GitHub rejects a comment of over 65,536 characters. The difference is left for a note and the job's own text. */
export const MAX_COMMENT_BYTES = 62_000;
const MAX_SENTENCE_LENGTH = 600;

/** Markdown and HTML anywhere in a line, and what would start a list, a rule or a GitLab quick action. */
const SYNTAX = /[\\`*_[\]<>&|~$#!{]|%(?=[\w"])|^[-+=/]|(?<=^\d+)[.)]/g;

/** GitHub finds mentions, issues, links and emoji after unescaping, so a word joiner is inserted into them. */
const REFERENCES = /[@#]|:(?=\/\/|[\w+-]+:)|www(?=\.)|GH-(?=\d)/gi;

/** Converts untrusted text to one line of Markdown that renders literally. */
export const escapeMarkdown = (text: string) =>
  truncate(text, MAX_SENTENCE_LENGTH).replace(REFERENCES, '$&\u2060').replace(SYNTAX, '\\$&');

/** `text` stays outside the link, where some renderers would parse its escaped brackets again. */
export function formatLink(text: string, address: string | null): string {
  const url = URL.parse(address ?? '');
  return url && /^https?:$/.test(url.protocol)
    ? `${escapeMarkdown(text)}&nbsp;[↗](<${url.href.replace(/[|\\]/g, encodeURIComponent)}>)`
    : escapeMarkdown(text);
}

/** `cells` are Markdown, so the caller escapes them. */
export const formatTableRow = (cells: string[]) => `| ${cells.join(' | ')} |\n`;

export const formatTableHead = (headings: string[]) =>
  formatTableRow(headings) + formatTableRow(headings.map(() => '---'));

export const formatItems = (items: ListItem[], indent = ''): string =>
  items
    .map(
      ({ text, children = [] }) =>
        `${indent}- ${escapeMarkdown(text)}\n${formatItems(children, `${indent}  `)}`,
    )
    .join('');

export const formatList = ({ title, items }: TitledList) =>
  `\n**${escapeMarkdown(title)}**\n\n${formatItems(items)}`;

/** A collapsed code block. Its fence is longer than any run of backticks in `code`. */
export function formatCollapsedCode(summary: string, language: string, code: string): string {
  const longestRun = code.match(/`+/g)?.reduce((length, run) => Math.max(length, run.length), 0) ?? 0;
  const fence = '`'.repeat(Math.max(3, longestRun + 1));
  return `\n<details><summary>${summary}</summary>\n\n${fence}${language}\n${code}\n${fence}\n\n</details>\n`;
}

/**
 * Keeps a prefix of each section's parts, within `maxBytes` in all. Parts are taken round-robin, so every section
 * has its first part before any has its second.
 */
export function fitSections(sections: string[][], maxBytes: number) {
  const states = sections.map((parts) => ({ parts, keptCount: 0 }));
  let remainingBytes = maxBytes;
  for (let round = 0; states.some(({ parts }) => parts.length > round); round++) {
    for (const state of states) {
      const part = state.keptCount === round ? state.parts[round] : undefined;
      if (part === undefined || Buffer.byteLength(part) > remainingBytes) continue;
      remainingBytes -= Buffer.byteLength(part);
      state.keptCount++;
    }
  }
  return {
    sections: states.map(({ parts, keptCount }) => parts.slice(0, keptCount)),
    isComplete: states.every(({ parts, keptCount }) => keptCount === parts.length),
  };
}

export const toErrorMarkdown = (message: string) => `## ⚠️ No decision\n\n> ${escapeMarkdown(message)}\n`;
