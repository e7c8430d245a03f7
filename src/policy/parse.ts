import {
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
  type Document,
  type Pair,
} from 'yaml';
import type { z } from 'zod';
import type { Policy } from '../analytics/review/policy.ts';
import { SettingsError } from '../config.ts';
import { quote } from '../errors.ts';
import { policyFileSchema } from './schema.ts';

const MAX_ERRORS = 10;

const getKey = (key: unknown) => (isScalar(key) ? String(key.value) : undefined);

const isSameKey = (a: unknown, b: unknown) => getKey(a)?.toLowerCase() === getKey(b)?.toLowerCase();

const COLLECTION_KEYS = new Set<unknown>(['mainline', 'accept', 'critical', 'minimums', 'allow', 'renames']);

const isEmptyCollection = ({ key, value }: Pair) =>
  COLLECTION_KEYS.has(getKey(key)) &&
  (value === null || (isScalar(value) && value.type === 'PLAIN' && !value.value));

/** The parser recognizes neither a bare CR, nor the no-break spaces of text that was copied from a web page. */
const normalizeWhitespace = (text: string) => text.replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ');

/** Lowercases the keys of a mapping, or of each mapping in a list. */
function lowercaseKeys(node: unknown): void {
  if (isSeq(node)) node.items.forEach(lowercaseKeys);
  if (!isMap(node)) return;
  for (const { key } of node.items) if (isScalar(key)) key.value = String(key.value).toLowerCase();
}

/** Makes keys case-insensitive, except metric names, and drops a section whose entries were all removed. */
function normalizeSections({ contents: root }: Document): void {
  if (!isMap(root)) return;
  lowercaseKeys(root);
  root.items = root.items.filter((section) => !isEmptyCollection(section));
  for (const key of ['accept', 'allow']) lowercaseKeys(root.get(key));
}

/** Returns the source offset of the deepest key or list item on `path`, and the last key on it. */
function locatePath(root: unknown, path: readonly PropertyKey[]) {
  let [node, anchor] = [root, root];
  for (const segment of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => getKey(key) === segment) : undefined;
    if (pair) [node, anchor] = [pair.value, pair.key];
    else if (isSeq(node) && typeof segment === 'number') node = anchor = node.items[segment];
  }
  const offset = isNode(anchor) ? (anchor.range?.[0] ?? 0) : 0;
  return { offset, key: path.findLast((segment) => typeof segment === 'string') };
}

function describeIssue(root: unknown, issue: z.core.$ZodIssue) {
  const isUnknownKey = issue.code === 'unrecognized_keys';
  return (isUnknownKey ? issue.keys.map((key) => [...issue.path, key]) : [issue.path]).map((path) => {
    const { offset, key } = locatePath(root, path);
    const subject = key === undefined ? 'The policy' : quote(key);
    if (issue.input === undefined && issue.code === 'invalid_union')
      return { offset, message: `${subject} is required` };
    const actual = typeof issue.input === 'string' && issue.input ? `, not ${quote(issue.input)}` : '';
    return { offset, message: `${subject} ${issue.message}${actual}` };
  });
}

/** Parses the text of a policy file. Throws a `SettingsError` that gives `fileName` and each invalid line. */
export function parsePolicy(text: string, fileName: string): Policy {
  const lineCounter = new LineCounter();
  function throwErrors(errors: { offset: number; message: string }[]): never {
    const lines = errors
      .sort((a, b) => a.offset - b.offset)
      .slice(0, MAX_ERRORS)
      .map(({ offset, message }) => `${fileName}:${lineCounter.linePos(offset).line}: ${message}.`);
    throw new SettingsError(lines.join('\n'));
  }

  const document = parseDocument(normalizeWhitespace(text), {
    schema: 'failsafe',
    uniqueKeys: isSameKey,
    stringKeys: true,
    prettyErrors: false,
    lineCounter,
  });
  // Later syntax errors are usually consequences of the first.
  const [syntaxError] = document.errors;
  if (syntaxError) throwErrors([{ offset: syntaxError.pos[0], message: syntaxError.message }]);
  visit(document, {
    // An unquoted glob such as `*-main` is an alias to YAML.
    Alias(_key, alias) {
      if (alias.resolve(document)) return;
      const message = `Put quotes around ${quote(`*${alias.source}`)}, since it starts with *`;
      throwErrors([{ offset: alias.range?.[0] ?? 0, message }]);
    },
  });
  normalizeSections(document);

  const { data, error } = policyFileSchema.safeParse(document.toJS() || {}, { reportInput: true });
  return error ? throwErrors(error.issues.flatMap((issue) => describeIssue(document.contents, issue))) : data;
}
