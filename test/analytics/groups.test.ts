import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { GroupFold } from '../../src/analytics/groups.ts';
import type { Judgement } from '../../src/analytics/metrics.ts';
import { anyJudgement, anyState, SEEDED, withShuffle } from './arbitraries.ts';

const polite: Judgement = { name: 'polite', evaluatorId: 'judge', pass: true, score: 1 };

function computeGroups(rows: readonly (readonly [(string | null)[], Judgement])[]) {
  const fold = new GroupFold();
  for (const [keys, judgement] of rows) {
    const measurement = { ...judgement, seconds: null, tokens: null };
    fold.getGroup(keys, measurement).add(measurement);
  }
  return fold.listGroups().map((group) => ({
    keys: group.keys,
    count: group.count,
    passRate: group.getPassRate(),
    averageScore: group.getAverageScore(),
    scores: group.getScore()?.count ?? null,
  }));
}

it('has no groups for no results', () => {
  expect(computeGroups([])).toEqual([]);
});

it('orders groups by each key in turn, with the results that have none last', () => {
  const values = ['', 'Z', '__proto__', 'null', null];
  const pairs = values.flatMap((first) => values.map((second) => [first, second]));
  expect(computeGroups(pairs.toReversed().map((keys) => [keys, polite])).map(({ keys }) => keys)).toEqual(
    pairs,
  );
});

it('counts every result, but rates and averages only those with a verdict or a score', () => {
  const judgements = [polite, { ...polite, pass: false, score: 0 }, { ...polite, pass: null, score: null }];
  expect(computeGroups(judgements.map((judgement) => [['chat'], judgement]))).toMatchObject([
    { keys: ['chat'], count: 3, passRate: { passed: 1, failed: 1, rate: 0.5 }, averageScore: 0.5, scores: 2 },
  ]);
});

it.each([{ name: 'concise' }, { evaluatorId: null }])('has no scores once %j is mixed in', (other) => {
  const judgements = [polite, { ...polite, ...other }, polite];
  expect(computeGroups(judgements.map((judgement) => [['chat'], judgement]))).toMatchObject([
    { count: 3, passRate: { passed: 3 }, averageScore: null, scores: null },
  ]);
});

it('gives the same in any order of results', () => {
  const anyKeys = fc.array(fc.option(anyState), { minLength: 2, maxLength: 2 });
  fc.assert(
    fc.property(withShuffle(fc.tuple(anyKeys, anyJudgement)), ([rows, shuffled]) => {
      expect(computeGroups(shuffled)).toEqual(computeGroups(rows));
    }),
    SEEDED,
  );
});
