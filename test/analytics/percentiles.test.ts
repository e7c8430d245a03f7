import { expect, it } from 'vitest';
import { computeDistribution } from '../../src/analytics/percentiles.ts';

it("gives the percentiles of the NIST handbook's resistivity example", () => {
  // The data of section 7.2.6.2. Apache Commons Statistics tests type 7 against the same 90th percentile.
  const values = [
    95.1772, 95.1567, 95.1937, 95.1959, 95.1442, 95.061, 95.1591, 95.1195, 95.1065, 95.0925, 95.199, 95.1682,
  ];

  expect(computeDistribution(values)?.p90).toBeCloseTo(95.19568, 5);
});

it("gives what R's quantile(1:10) does, from values in any order", () => {
  expect(computeDistribution([10, 9, 1, 2, 8, 7, 3, 4, 6, 5])).toEqual({
    count: 10,
    min: 1,
    p10: expect.closeTo(1.9, 10),
    p50: 5.5,
    p90: expect.closeTo(9.1, 10),
    p95: expect.closeTo(9.55, 10),
    max: 10,
  });
});

it('gives one value for every percentile, and nothing for none', () => {
  expect(computeDistribution([-2])).toEqual({
    count: 1,
    min: -2,
    p10: -2,
    p50: -2,
    p90: -2,
    p95: -2,
    max: -2,
  });
  expect(computeDistribution([])).toBeNull();
});
