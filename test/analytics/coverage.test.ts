import { expect, it } from 'vitest';
import { findUntakenEdges, findUntestedPaths } from '../../src/analytics/coverage.ts';

const cases = [{ intendedPath: ['a', 'b'], actualPath: ['a', 'a', 'c', 'd'], status: 'COMPLETED' }];

it('calls a path untested unless a test case was meant for exactly it', () => {
  const paths = Object.freeze([['a,b'], ['a', 'c', 'd'], ['a', 'b'], ['a']]);
  expect(findUntestedPaths(paths, cases)).toEqual([['a'], ['a', 'c', 'd'], ['a,b']]);
});

it('calls an edge untaken unless a conversation went along it, in its direction', () => {
  const edges = Object.freeze([
    { from: 'd', to: 'c', when: 'goes back' },
    { from: 'c', to: 'd', when: 'goes on' },
    { from: 'a', to: 'c', when: 'strays' },
    { from: 'a', to: 'b', when: 'does as meant' },
  ]);
  expect(findUntakenEdges(edges, cases).map(({ when }) => when)).toEqual(['does as meant', 'goes back']);
});

it('finds nothing covered without test cases', () => {
  expect(findUntestedPaths([['a']], [])).toEqual([['a']]);
  expect(findUntakenEdges([{ from: 'a', to: 'b' }], [])).toEqual([{ from: 'a', to: 'b' }]);
});
