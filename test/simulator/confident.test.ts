import { describe, expect, it } from 'vitest';
import { generateDataset, createTestCase, type SimulatedJourney } from '../../src/simulator/dataset.ts';
import { startVendors } from './vendors.ts';

const startWithJourney = (overrides: Partial<SimulatedJourney>) => {
  const dataset = generateDataset({ testCases: 0 });
  dataset.journeys = dataset.journeys.map((journey) => ({ ...journey, ...overrides }));
  return startVendors({ dataset });
};
const toTimestamp = (date: number) => `2026-11-0${date}T00:00:00Z`;
const metric = { name: 'Tone', score: 1, threshold: 0.5, success: true };

describe('simulated Confident', () => {
  it('totals the metrics of the cases last updated in an inclusive window', async () => {
    const metrics = [
      { ...metric, score: 0.7 },
      metric,
      { ...metric, score: 0, success: false },
      { ...metric, skipped: true },
      { ...metric, flaky: true },
      { ...metric, error: 'Timed out.' },
    ];
    const { read } = await startWithJourney({
      testCases: metrics.map((only, index) =>
        createTestCase({ updatedAt: toTimestamp(index + 1), metrics: [only] }),
      ),
    });

    const { data } = await read(`/v2/journeys/journey-1/paths?start=${toTimestamp(2)}&end=${toTimestamp(6)}`);

    expect(data.testCases).toHaveLength(5);
    expect(data.testCases[0]).not.toHaveProperty('updatedAt');
    expect(data.metrics).toEqual([
      { journeyStateIds: ['start', 'end'], name: 'Tone', avgScore: 0.5, passed: 1, failed: 1 },
    ]);
  });

  it.each([`start=${toTimestamp(1)}`, `start=${toTimestamp(1)}&end=${toTimestamp(1)}`, 'start=then&end=now'])(
    'refuses the window %s',
    async (window) => {
      const { request } = await startWithJourney({});

      expect((await request(`/v2/journeys/journey-1/paths?${window}`)).status).toBe(400);
    },
  );

  it('orders test cases by the seed alone', async () => {
    const readRows = async (seed: number) => {
      const { read } = await startVendors({ dataset: generateDataset(), seed });
      return (await read('/v2/journeys/journey-1/paths')).data.testCases;
    };

    expect(await readRows(1)).toEqual(await readRows(1));
    expect(await readRows(1)).not.toEqual(await readRows(2));
  });

  it('treats ids as opaque', async () => {
    const { read, request } = await startWithJourney({ id: 'a/b c?' });

    expect((await read('/v2/journeys/a%2Fb%20c%3F')).data.id).toBe('a/b c?');
    for (const path of ['/v2/journeys/__proto__/paths', '/v2/journeys/%E0', '/v1/test-runs/constructor']) {
      expect((await request(path)).status).toBe(404);
    }
  });

  it('lists 50 paths of a journey at most', async () => {
    const { read } = await startWithJourney({ paths: Array.from({ length: 51 }, (_, n) => [`state-${n}`]) });

    const { data } = await read('/v2/journeys/journey-1');

    expect(data.paths).toHaveLength(50);
    expect(data.pathsTruncated).toBe(true);
  });

  it('pages journeys, and test runs newest first', async () => {
    const { read, request } = await startVendors({ dataset: generateDataset({ journeys: 26, testRuns: 3 }) });

    expect((await read('/v2/journeys?page=2')).data).toMatchObject({
      journeys: [{ id: 'journey-26' }],
      totalJourneys: 26,
    });
    expect((await read('/v1/test-runs?pageSize=2')).data.testRuns).toMatchObject([
      { id: 'run-3' },
      { id: 'run-2' },
    ]);
    expect((await request('/v1/test-runs?pageSize=101')).status).toBe(400);
  });

  it("mixes journeys in a test run, in each version's own shape", async () => {
    const { read } = await startVendors({ dataset: generateDataset({ journeys: 2, testCases: 2 }) });
    const testCases = [{ id: 'journey-1-case-00001' }, { id: 'journey-2-case-00001' }];

    const { data: v1 } = await read('/v1/test-runs/run-1');
    const { data: v2 } = await read('/v2/test-runs/run-1');

    expect(v1).toMatchObject({ testCases });
    expect(v1).not.toHaveProperty('id');
    expect(v1.testCases[0].metricsData[0]).not.toHaveProperty('flaky');
    expect(v2).toMatchObject({ id: 'run-1', testCases });
    expect(v2.testCases[0].metricsData[0]).toMatchObject({ skipped: false, flaky: false, errorType: null });
  });
});
