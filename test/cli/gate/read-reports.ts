import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { marked, type Token } from 'marked';
import { SaxesParser } from 'saxes';
import { expect } from 'vitest';
import type { Dataset } from '../../../src/simulator/dataset.ts';
import { startGateway } from '../../gateway.ts';
import { runCli, createTempDirectory } from '../../process.ts';
import { CONFIDENT_ONLY } from './fixtures.ts';

export async function readReports(dataset: Dataset) {
  const { url } = await startGateway({ dataset, settings: dataset.results.length > 0 ? {} : CONFIDENT_ONLY });
  const directory = createTempDirectory();
  const { stdout, stderr } = await runCli(
    ['gate', '--url', url, '--markdown', 'out/review.md', '--junit', 'out/review.xml'],
    {},
    directory,
  );
  expect(stderr).toBe('');
  const read = (name: string) => readFileSync(join(directory, 'out', name), 'utf8');
  return { url, terminal: stdout, markdown: read('review.md'), junit: read('review.xml') };
}

export function parseMarkdown(markdown: string) {
  const tokens: Token[] = [];
  void marked.walkTokens(marked.lexer(markdown), (token) => void tokens.push(token));
  return tokens;
}

export const toRenderedText = (markdown: string) =>
  parseMarkdown(markdown)
    .map((token) => (['text', 'escape'].includes(token.type) && !('tokens' in token) ? token.text : ''))
    .join('');

/** The parser is strict, and throws on whatever XML forbids. */
export function parseXml(xml: string) {
  const elements = [];
  const parser = new SaxesParser();
  parser.on('opentag', ({ name, attributes }) => elements.push({ tag: name, ...attributes }));
  parser.write(xml).close();
  return elements;
}
