import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { computeAgreement, getPatronusVerdict } from '../../src/analytics/agreement.ts';
import { SEEDED } from './arbitraries.ts';

type Verdicts = readonly [confident: boolean | null, patronus: boolean | null];

const computeTestAgreement = (cases: Verdicts[]) =>
  computeAgreement(
    cases,
    ([confident]) => confident,
    ([, patronus]) => patronus,
  );

const computeKappa = (bothPassed: number, onlyConfident: number, onlyPatronus: number, bothFailed: number) =>
  computeTestAgreement([
    ...Array<Verdicts>(bothPassed).fill([true, true]),
    ...Array<Verdicts>(onlyConfident).fill([true, false]),
    ...Array<Verdicts>(onlyPatronus).fill([false, true]),
    ...Array<Verdicts>(bothFailed).fill([false, false]),
  ]).kappa;

it.each([
  [[], null],
  [[null], null],
  [[null, true], true],
  [[true, false, true], false],
])("takes Patronus's results %j as the verdict %s", (passes, verdict) => {
  expect(getPatronusVerdict(passes.map((pass) => ({ pass })))).toBe(verdict);
});

it('compares only the test cases that both vendors judged', () => {
  const judged: Verdicts[] = [
    [false, true],
    [true, true],
    [true, false],
    [false, false],
    [true, false],
  ];
  expect(computeTestAgreement([[null, false], ...judged, [true, null], [null, null]])).toMatchObject({
    bothPassed: 1,
    bothFailed: 1,
    onlyConfidentPassed: 2,
    onlyPatronusPassed: 1,
    disagreements: [judged[0], judged[2], judged[4]],
  });
});

describe('kappa', () => {
  // Artstein and Poesio (2008), table 1, as test_cohen_kappa gives it in scikit-learn's
  // sklearn/metrics/tests/test_classification.py. The source has three decimals.
  it('matches the published example', () => {
    expect(computeKappa(20, 20, 10, 50)).toBeCloseTo(0.348, 3);
  });

  it('is null when chance alone would agree every time', () => {
    expect([computeKappa(0, 0, 0, 0), computeKappa(1, 0, 0, 0), computeKappa(0, 0, 0, 9)]).toEqual([
      null,
      null,
      null,
    ]);
  });

  it('is 1 for full agreement, -1 for its opposite, and 0 when one vendor passes everything', () => {
    expect([computeKappa(3, 0, 0, 2), computeKappa(0, 2, 2, 0), computeKappa(8, 2, 0, 0)]).toEqual([
      1, -1, 0,
    ]);
  });

  it('is the share of the room above chance that the vendors agree on', () => {
    const count = fc.integer({ min: 1, max: 50 });
    fc.assert(
      fc.property(count, count, count, count, (a, b, c, d) => {
        const total = a + b + c + d;
        const expectedAgreement = ((a + b) * (a + c) + (c + d) * (b + d)) / total ** 2;
        expect(computeKappa(a, b, c, d)).toBeCloseTo(
          ((a + d) / total - expectedAgreement) / (1 - expectedAgreement),
          12,
        );
      }),
      SEEDED,
    );
  });
});
