import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  computeConfidentMetrics,
  isCounted,
  computePatronusMetrics,
  poolMetrics,
  type Metric,
  type MetricOutcome,
} from '../../src/analytics/metrics.ts';
import { anyJudgement, anyScore, SEEDED, createCounts, withShuffle } from './arbitraries.ts';

const createMetric = (name: string, averageScore: number | null, passed: number, failed: number): Metric => ({
  vendor: 'CONFIDENT',
  name,
  evaluatorId: null,
  averageScore,
  tally: Object.freeze(createCounts(passed, failed)),
});

describe('poolMetrics', () => {
  it('adds up counts and weighs scores by them, one metric at a time', () => {
    const pooled = poolMetrics([
      createMetric('Tone', 1, 1, 0),
      createMetric('Bias', 0.1, 2, 0),
      createMetric('Tone', 0.5, 1, 2),
    ]);
    expect(pooled).toEqual([createMetric('Bias', 0.1, 2, 0), createMetric('Tone', 0.625, 2, 2)]);
  });

  it('gives no weight to a path without a score', () => {
    expect(poolMetrics([createMetric('Tone', null, 9, 0), createMetric('Tone', 0.5, 0, 1)])).toEqual([
      createMetric('Tone', 0.5, 9, 1),
    ]);
  });

  it('has no score when nothing was decided', () => {
    expect(poolMetrics([createMetric('Tone', 0.5, 0, 0)])).toEqual([createMetric('Tone', null, 0, 0)]);
  });

  it('gives the same in any order of paths', () => {
    const anyMetric = fc
      .tuple(fc.constantFrom('a', '__proto__'), anyScore, fc.nat(50), fc.nat(50))
      .map((parts) => createMetric(...parts));
    fc.assert(
      fc.property(withShuffle(anyMetric), ([metrics, shuffled]) => {
        expect(poolMetrics(shuffled)).toEqual(poolMetrics(metrics));
      }),
      SEEDED,
    );
  });
});

describe('confidentMetrics', () => {
  const passed: MetricOutcome = {
    name: 'Tone',
    score: 1,
    success: true,
    error: null,
    skipped: null,
    flaky: false,
  };
  const failed = { ...passed, score: 0, success: false };

  it.each([{ skipped: true }, { flaky: true }, { error: 'The judge timed out.' }])(
    'leaves out %j',
    (flaw) => {
      expect([isCounted(failed), isCounted({ ...failed, ...flaw })]).toEqual([true, false]);
      expect(computeConfidentMetrics([passed, failed, { ...failed, ...flaw }])).toEqual([
        { ...createMetric('Tone', 0.5, 1, 1), errored: 'error' in flaw ? 1 : 0 },
      ]);
    },
  );

  it('lists a metric that only errored, but not one that was only skipped or flaky', () => {
    const results = [
      { ...failed, name: 'Errored', error: 'The judge timed out.' },
      { ...failed, name: 'Skipped', skipped: true },
      { ...failed, name: 'Flaky', flaky: true },
    ];
    expect(computeConfidentMetrics(results)).toEqual([
      { ...createMetric('Errored', null, 0, 0), errored: 1 },
    ]);
  });
});

describe('patronusMetrics', () => {
  it('keeps evaluators apart, and counts verdicts and scores each where present', () => {
    const metrics = computePatronusMetrics([
      { name: 'polite', evaluatorId: null, pass: null, score: null },
      { name: 'polite', evaluatorId: 'judge', pass: true, score: null },
      { name: 'polite', evaluatorId: 'judge', pass: null, score: 1 },
      { name: 'polite', evaluatorId: 'judge', pass: false, score: 0 },
      { name: 'polite', evaluatorId: 'glider', pass: true, score: 4 },
    ]);
    expect(metrics).toEqual([
      {
        vendor: 'PATRONUS',
        name: 'polite',
        evaluatorId: 'glider',
        averageScore: 4,
        tally: createCounts(1, 0),
      },
      {
        vendor: 'PATRONUS',
        name: 'polite',
        evaluatorId: 'judge',
        averageScore: 0.5,
        tally: createCounts(1, 1),
      },
      {
        vendor: 'PATRONUS',
        name: 'polite',
        evaluatorId: null,
        averageScore: null,
        tally: createCounts(0, 0),
      },
    ]);
  });

  it('gives the same in any order of results', () => {
    fc.assert(
      fc.property(withShuffle(anyJudgement), ([judgements, shuffled]) => {
        expect(computePatronusMetrics(shuffled.values())).toEqual(computePatronusMetrics(judgements));
      }),
      SEEDED,
    );
  });
});
