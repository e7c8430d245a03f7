import { describe, expect, it } from 'vitest';
import { computePassRate } from '../../../src/analytics/pass-rate.ts';
import { simulateReviews, type Regression, type Suite } from './simulated-suite.ts';

// docs/review.md reports the ratios measured here with SIMULATION_SCALE=10. The verbose reporter prints them.
const SCALE = Number(process.env.SIMULATION_SCALE ?? 1);
const MILD_NOISE = 0.15;
const MIXED: Suite = { kind: 'mixed', journeyCount: 1, scenarioCount: 200 };

/** Breaks `count` stable scenarios, spread over all paths, from `firstNight` nights ago until `lastNight`. */
const breakScenarios =
  (count: number, firstNight: number, lastNight = 0): Regression =>
  (rate, index, night) =>
    night <= firstNight && night >= lastNight && index % 10 === 0 && ((index / 10) * 7) % 20 < count
      ? 1
      : rate;

/** The mixed suite passes about 85%, so this lowers its pass rate by half a point a night for 30 nights. */
const applyDrift: Regression = (rate, _index, night) =>
  rate + ((1 - rate) * Math.max(30 - night, 0) * 0.005) / 0.85;

async function measureHeldRatio(annotate, suite: Suite, trialCount: number, regression?: Regression) {
  let heldCount = 0;
  for await (const { decision } of simulateReviews(suite, trialCount * SCALE, regression)) {
    if (decision === 'HOLD') heldCount++;
  }
  const {
    rate: ratio,
    lower,
    upper,
  } = computePassRate({ passed: heldCount, failed: trialCount * SCALE - heldCount });
  await annotate(`held ${(100 * ratio).toFixed(1)}% of ${trialCount * SCALE}`);
  return { ratio, lower, upper };
}

// With one earlier release, the review is the two-release test.
describe.each([20, 1])('with a history of %i', { timeout: 120_000 * SCALE }, (historyLength) => {
  it.for([
    { kind: 'mixed', journeyCount: 1, scenarioCount: 200, trialCount: 60 },
    { kind: 'independent', journeyCount: 1, scenarioCount: 200, trialCount: 60 },
    { kind: 'independent', journeyCount: 1, scenarioCount: 100, trialCount: 40, isUnpaired: true },
    { kind: 'mixed', journeyCount: 40, scenarioCount: 20, trialCount: 20 },
    { kind: 'independent', journeyCount: 40, scenarioCount: 20, trialCount: 20 },
  ] as const)(
    'holds at most one in 20 healthy releases: $kind, $journeyCount journeys of $scenarioCount',
    async ({ trialCount, ...suite }, { annotate }) => {
      // Two releases cannot measure the noise between nights.
      const noise = historyLength > 1 ? MILD_NOISE : 0;
      const { ratio, lower } = await measureHeldRatio(
        annotate,
        { ...suite, noise, historyLength },
        trialCount,
      );
      // The target is for a full history. Otherwise a short run fails only if its 95% interval excludes it.
      expect(historyLength > 1 || SCALE >= 10 ? ratio : lower).toBeLessThanOrEqual(0.05);
    },
  );

  it.for<[string, Regression, number]>([
    ['4 stable scenarios break', breakScenarios(4, 0), 0.8],
    ['4 stable scenarios broke two nights ago', breakScenarios(4, 2), 0.95],
    ['14 stable scenarios break', breakScenarios(14, 0), 0.95],
    ['the rate drifts for a month', applyDrift, 0.9],
  ])('when %s', async ([, regression, minRatio], { annotate }) => {
    const { ratio, upper } = await measureHeldRatio(annotate, { ...MIXED, historyLength }, 30, regression);
    if (historyLength > 1) expect(ratio).toBeGreaterThanOrEqual(minRatio);
    else expect(upper).toBeLessThan(minRatio);
  });

  // A fixed scenario that fails by chance continues its streak, which is likelier among 14.
  it.for([
    [4, 0.05],
    [14, 0.1],
  ])(
    'passes once %i scenarios that were broken for five nights are fixed',
    async ([count, maxRatio], { annotate }) => {
      const { ratio, lower } = await measureHeldRatio(
        annotate,
        { ...MIXED, historyLength },
        40,
        breakScenarios(count, 5, 1),
      );
      // The true ratio is too near `maxRatio` for 40 trials, which fail only if their 95% interval excludes it.
      expect(SCALE >= 10 ? ratio : lower).toBeLessThanOrEqual(maxRatio);
    },
  );
});

it.for([false, true])(
  'holds a path of 100 that falls from 90 to 60 in two releases, unpaired: %s',
  { timeout: 120_000 },
  async (isUnpaired, { annotate }) => {
    const suite = {
      kind: 'independent',
      journeyCount: 1,
      scenarioCount: 400,
      historyLength: 1,
      isUnpaired,
    } as const;
    const regression: Regression = (rate, index, night) => (night === 0 && index < 100 ? 0.4 : rate);
    expect((await measureHeldRatio(annotate, suite, 40, regression)).ratio).toBeGreaterThanOrEqual(0.9);
  },
);
