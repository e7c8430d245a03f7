import { compareText } from '../text-order.ts';

/** State ids, root first. */
export type Path = readonly string[];

/** State ids are arbitrary text, so no separator would be safe to join them with. */
export function toPathKey(path: Path): string {
  return JSON.stringify(path);
}

/** Orders lexicographically by state id. A path precedes those that extend it. */
export function comparePaths(a: Path, b: Path): number {
  const shared = getSharedPrefixLength(a, b);
  if (shared === a.length || shared === b.length) return a.length - b.length;
  return compareText(a[shared] ?? null, b[shared] ?? null);
}

export function isSamePath(a: Path, b: Path): boolean {
  return a.length === b.length && getSharedPrefixLength(a, b) === a.length;
}

export function getSharedPrefixLength(a: Path, b: Path): number {
  const limit = Math.min(a.length, b.length);
  let length = 0;
  while (length < limit && a[length] === b[length]) length++;
  return length;
}

/** Merges consecutive repeats: A,A,B,A becomes A,B,A. A path with none is returned unchanged. */
export function toRoute(path: Path): Path {
  return path.every(isEnteringState) ? path : path.filter(isEnteringState);
}

function isEnteringState(state: string, turn: number, path: Path): boolean {
  return turn === 0 || state !== path[turn - 1];
}

export interface PathGroup<T> {
  path: Path;
  items: T[];
}

interface TrieNode<T> {
  children?: Map<string, TrieNode<T>>;
  group?: PathGroup<T>;
}

/** Returns groups in path order, and preserves the order of items. A trie avoids building a key for every item. */
export function groupByPath<T extends { intendedPath: Path }>(items: readonly T[]): PathGroup<T>[] {
  const root: TrieNode<T> = {};
  const groups: PathGroup<T>[] = [];
  for (const item of items) {
    const node = findTrieNode(root, item.intendedPath);
    if (!node.group) groups.push((node.group = { path: item.intendedPath, items: [] }));
    node.group.items.push(item);
  }
  return groups.sort((a, b) => comparePaths(a.path, b.path));
}

function findTrieNode<T>(root: TrieNode<T>, path: Path): TrieNode<T> {
  let node = root;
  for (const state of path) {
    node.children ??= new Map();
    node = node.children.getOrInsertComputed(state, () => ({}));
  }
  return node;
}
