import { describe, expect, it } from 'vitest';
import { generateDataset } from '../../src/simulator/dataset.ts';

describe('a generated dataset', () => {
  it('depends on its options alone', () => {
    expect(generateDataset({ awkward: true })).toEqual(generateDataset({ awkward: true }));
    expect(generateDataset({ seed: 2 })).not.toEqual(generateDataset({ seed: 3 }));
  });

  it('distributes test cases evenly over two runs and four of five paths', () => {
    const [journey] = generateDataset({ testCases: 8 }).journeys;
    const slots = journey?.testCases.map(({ testRunId, journeyStateIds }) =>
      [testRunId, journeyStateIds].join(),
    );

    expect(new Set(slots).size).toBe(8);
    expect(journey?.paths).toHaveLength(5);
  });

  it('can have edge cases, with ids that stay unique and past 2^53', () => {
    const { results, journeys } = generateDataset({ testCases: 200, awkward: true });
    const timesInIdOrder = results.map((row) => row.created_at);

    expect(new Set(results.map(({ id }) => id)).size).toBe(600);
    expect(results.every(({ id }) => BigInt(id) > 2n ** 53n)).toBe(true);
    expect(new Set(timesInIdOrder).size).toBeLessThan(400);
    expect(timesInIdOrder).not.toEqual(timesInIdOrder.toSorted());
    expect(results.map(({ pass }) => pass)).toContain(null);
    expect(journeys[0]?.testCases.map(({ status }) => status)).toEqual(
      expect.arrayContaining(['ERRORED', 'EVALUATING', null]),
    );
  });
});
