import { createElement, type Xml } from '../../diagram/xml.ts';
import { toPlainLine } from '../printing.ts';
import type { ListItem } from './text.ts';

export interface JunitTest {
  /** CI tools track a test between builds by its name and its suite's, so neither may hold a count or a release. */
  name: string;
  result?: 'failure' | 'error' | 'skipped';
  message: string;
  details?: ListItem[];
}

export interface JunitSuite {
  name: string;
  tests: JunitTest[];
}

export const RELEASE_SUITE = 'Release';
export const DECISION_TEST = 'Release decision';

const toLineBreak = (depth = 0): Xml => ({ markup: `\n${'  '.repeat(depth)}` });
const joinLines = (children: Xml[]) => [
  toLineBreak(),
  ...children.flatMap((child) => [child, toLineBreak()]),
];

const toDetailLines = (items: ListItem[], depth = 0): (Xml | string)[] =>
  items.flatMap(({ text, children = [] }) => [
    toLineBreak(depth),
    toPlainLine(text),
    ...toDetailLines(children, depth + 1),
  ]);

function countResults(tests: JunitTest[]) {
  const countResult = (result: JunitTest['result']) => tests.filter((test) => test.result === result).length;
  return {
    tests: tests.length,
    failures: countResult('failure'),
    errors: countResult('error'),
    skipped: countResult('skipped'),
  };
}

/** Numbers repeated names, since CI tools keep only one test of each name. */
function deduplicateNames<Item extends { name: string }>(items: Item[]): Item[] {
  const usedNames = new Set<string>();
  return items.map((item) => {
    const baseName = toPlainLine(item.name);
    let name = baseName;
    for (let number = 2; usedNames.has(name); number++) name = `${baseName} #${number}`;
    usedNames.add(name);
    return { ...item, name };
  });
}

function toTestCase({ name, result, message, details = [] }: JunitTest, classname: string): Xml {
  // GitLab shows an element's text, and other tools its message.
  const text = [...toDetailLines([{ text: message }, ...details]), toLineBreak()];
  return createElement(
    'testcase',
    { classname, name },
    result
      ? createElement(result, { message: toPlainLine(message) }, ...text)
      : createElement('system-out', {}, ...text),
  );
}

export function toJunitXml(suites: JunitSuite[]): string {
  const children = deduplicateNames(suites).map(({ name, tests }) =>
    createElement(
      'testsuite',
      { name, ...countResults(tests) },
      ...joinLines(deduplicateNames(tests).map((test) => toTestCase(test, name))),
    ),
  );
  const attributes = { name: 'evalgraph gate', ...countResults(suites.flatMap(({ tests }) => tests)) };
  return `<?xml version="1.0" encoding="UTF-8"?>\n${createElement('testsuites', attributes, ...joinLines(children)).markup}\n`;
}

export const toErrorJunit = (message: string) =>
  toJunitXml([{ name: RELEASE_SUITE, tests: [{ name: DECISION_TEST, result: 'error', message }] }]);
