import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { describe, expect, it } from 'vitest';
import type { VerdictCounts } from '../../src/analytics/pass-rate.ts';
import { compareSides, type Comparison } from '../../src/analytics/regression.ts';

// docs/figures.md reports the shares measured here. The verbose reporter prints them.
const COMPARISONS = 2000;
const SEED = 20_260_101;

interface TrueSide {
  rate: number;
  cases: number;
}

type TruePath = [baseline: TrueSide, candidate: TrueSide];

function simulateComparison(paths: TruePath[]): Comparison[] {
  const random = xoroshiro128plus(SEED);
  const drawCounts = ({ rate, cases }: TrueSide): VerdictCounts => {
    let passed = 0;
    for (let i = 0; i < cases; i++) if (uniformFloat64(random) < rate) passed++;
    return { passed, failed: cases - passed };
  };
  return Array.from({ length: COMPARISONS }, () =>
    compareSides(
      paths.map(([baseline, candidate], i) => ({
        path: [`s${i}`],
        baseline: drawCounts(baseline),
        candidate: drawCounts(candidate),
      })),
    ),
  );
}

/** Paths of 100 test cases a side, each with the true rates given for its index. */
function createJourney(pathCount: number, getRates: (index: number) => [number, number]): TruePath[] {
  return Array.from({ length: pathCount }, (_, index) => {
    const [before, after] = getRates(index);
    return [
      { rate: before, cases: 100 },
      { rate: after, cases: 100 },
    ];
  });
}

function measureErrorRates(comparisons: Comparison[], trueDifference: number) {
  const computeRatio = (holds: (comparison: Comparison) => boolean) =>
    comparisons.filter(holds).length / COMPARISONS;
  const regressed = computeRatio(({ verdict }) => verdict === 'REGRESSED');
  const covered = computeRatio(({ lower, upper }) => lower! <= trueDifference && trueDifference <= upper!);
  const report = `REGRESSED ${(100 * regressed).toFixed(2)}%, covered ${(100 * covered).toFixed(2)}%`;
  return { regressed, covered, report };
}

describe.each([1, 5, 20])('with %i paths of 100 test cases a side', (pathCount) => {
  it.for([0.5, 0.9, 0.99])(
    'seldom reports a regression when every rate stays at %d',
    async (rate, { annotate }) => {
      const { regressed, covered, report } = measureErrorRates(
        simulateComparison(createJourney(pathCount, () => [rate, rate])),
        0,
      );
      await annotate(report);
      expect(regressed).toBeLessThanOrEqual(0.05);
      expect(covered).toBeGreaterThanOrEqual(0.93);
    },
  );

  it('covers a fall from 90% to 85% on every path', async ({ annotate }) => {
    const { covered, report } = measureErrorRates(
      simulateComparison(createJourney(pathCount, () => [0.9, 0.85])),
      -0.05,
    );
    await annotate(report);
    expect(covered).toBeGreaterThanOrEqual(0.93);
  });

  it('finds a fall from 90% to 60% on one path', async ({ annotate }) => {
    const paths = createJourney(pathCount, (index) => [0.9, index === 0 ? 0.6 : 0.9]);
    const { regressed, covered, report } = measureErrorRates(simulateComparison(paths), -0.3 / pathCount);
    await annotate(report);
    expect(regressed).toBeGreaterThanOrEqual(0.9);
    expect(covered).toBeGreaterThanOrEqual(0.93);
  });
});

it('takes a shift of test cases towards a hard path for no regression', async ({ annotate }) => {
  const easy: TruePath = [
    { rate: 0.95, cases: 160 },
    { rate: 0.95, cases: 40 },
  ];
  const hard: TruePath = [
    { rate: 0.5, cases: 40 },
    { rate: 0.5, cases: 160 },
  ];
  const { regressed, covered, report } = measureErrorRates(simulateComparison([easy, hard]), 0);
  await annotate(report);
  expect(regressed).toBeLessThanOrEqual(0.05);
  expect(covered).toBeGreaterThanOrEqual(0.93);
});
