import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { comparePaths, groupByPath, toPathKey, toRoute, isSamePath } from '../../src/analytics/path.ts';
import { anyCase, anyPath, SEEDED, withShuffle } from './arbitraries.ts';

it('gives different keys to paths that would read alike if joined', () => {
  const paths = [[], [''], ['', ''], [','], ['a', 'b'], ['a,b'], ['a","b']];
  expect(new Set(paths.map(toPathKey)).size).toBe(paths.length);
});

it('orders paths by code unit, each before its extensions', () => {
  const ordered = [[], ['B'], ['a'], ['a', 'z'], ['a,b'], ['é']];
  expect(ordered.toReversed().sort(comparePaths)).toEqual(ordered);
});

it('agrees on which paths are the same, by key, by order and by equality', () => {
  fc.assert(
    fc.property(anyPath, anyPath, (a, b) => {
      const same = toPathKey(a) === toPathKey(b);
      expect([isSamePath(a, b), comparePaths(a, b) === 0, isSamePath(a, [...a])]).toEqual([same, same, true]);
      expect(Math.sign(comparePaths(a, b)) + Math.sign(comparePaths(b, a))).toBe(0);
    }),
    SEEDED,
  );
});

it.each([
  ['', ''],
  ['AAA', 'A'],
  ['ABA', 'ABA'],
  ['AABBBAAC', 'ABAC'],
])('reads the path "%s" as the route "%s"', (path, route) => {
  expect(toRoute([...path])).toEqual([...route]);
});

it('groups items under their paths, in path order, keeping the order of the items', () => {
  fc.assert(
    fc.property(withShuffle(anyCase), ([cases]) => {
      const paths = new Map(cases.map(({ intendedPath }) => [toPathKey(intendedPath), intendedPath]));
      const expected = [...paths.values()]
        .sort(comparePaths)
        .map((path) => ({ path, items: cases.filter(({ intendedPath }) => isSamePath(intendedPath, path)) }));
      expect(groupByPath(cases)).toEqual(expected);
    }),
    SEEDED,
  );
});
