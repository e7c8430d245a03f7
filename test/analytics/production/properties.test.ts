import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { HOUR_MS, ReviewWindow } from '../../../src/analytics/production/window.ts';
import { MONDAY_MS, runReview } from './simulation.ts';

const LABELS = [{}, { model: 'a' }, { model: 'b' }, { model: 'a', 'tag:x': '1' }, { 'tag:x': '2' }].map(
  (labels) => new Map(Object.entries(labels)),
);

const reviews = fc
  .record({
    hours: fc.constantFrom(1, 24, 30),
    referenceDays: fc.constantFrom(2, 7, 14),
    drafts: fc.array(
      fc.record({
        position: fc.oneof(fc.double({ min: 0, max: 0.999, noNaN: true }), fc.constant(0.999)),
        labels: fc.constantFrom(...LABELS),
        pass: fc.constantFrom(true, false, null),
        count: fc.constantFrom(1, 30, 20_000),
        score: fc.constantFrom(null, 0, 0.5, 1, -40, 1e200),
      }),
      { maxLength: 60, size: 'max' },
    ),
  })
  .map(({ hours, referenceDays, drafts }) => {
    const window = new ReviewWindow(MONDAY_MS, hours, referenceDays);
    const cells = drafts.map(({ position, score, count, ...draft }) => ({
      ...draft,
      count,
      timeMs: Math.floor(window.referenceStartMs + position * (window.endMs - window.referenceStartMs)),
      evaluatorId: null,
      scores:
        score === null
          ? null
          : { count, sum: count * score, squareSum: count * score ** 2, min: score, max: score },
    }));
    return { window, cells };
  });

it('dates every finding within the window, for sparse and extreme traffic', () => {
  fc.assert(
    fc.property(reviews, ({ window, cells }) => {
      const { status, findings } = runReview([{ app: null, criteria: 'c', cells }], window);
      expect(status === 'ALERT').toBe(findings.length > 0);
      for (const { sinceMs, affectedCount } of findings) {
        expect(sinceMs).toBeGreaterThan(window.referenceStartMs - HOUR_MS);
        expect(sinceMs).toBeLessThan(window.endMs);
        expect(affectedCount).toBeGreaterThanOrEqual(0);
      }
    }),
    { seed: 1, numRuns: 150 },
  );
});

it('never reports a lower pass rate when every current result passes', () => {
  fc.assert(
    fc.property(reviews, ({ window, cells }) => {
      const passing = cells.map((cell) => (cell.timeMs >= window.startMs ? { ...cell, pass: true } : cell));
      const { findings } = runReview([{ app: null, criteria: 'c', cells: passing }], window);
      expect(findings.map(({ kind }) => kind)).not.toContain('PASS_RATE_FELL');
    }),
    { seed: 1, numRuns: 150 },
  );
});
