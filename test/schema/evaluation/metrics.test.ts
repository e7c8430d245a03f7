import { expect, it } from 'vitest';
import { createTestCase } from '../../../src/simulator/dataset.ts';
import { createMetric, expectCloseTo, startJourney, createPathCase } from '../../fixtures/journey.ts';

const METRICS = 'metrics { vendor name averageScore passRate { passed failed } }';
const createTotals = (name: string, averageScore: number | null, passed: number, failed: number) => ({
  vendor: 'CONFIDENT',
  name,
  averageScore: averageScore === null ? null : expectCloseTo(averageScore),
  passRate: { passed, failed },
});

const cases = [
  createPathCase('abc', 'abc', {
    metrics: [createMetric('Tone', 1), createMetric('Bias', 0.1, { success: true })],
  }),
  createPathCase('abc', 'abc', { metrics: [createMetric('Tone', 0.8)] }),
  createPathCase('abc', 'abc', { metrics: [createMetric('Tone', 0.6)], testRunId: 'run-2' }),
  createPathCase('ad', 'ad', { metrics: [createMetric('Tone', 0.3)] }),
];

it("pools each metric over the paths by their counts, from Confident's one answer", async () => {
  const { results, simulator } = await startJourney({ cases });

  expect(await results(`${METRICS} paths { ${METRICS} }`)).toEqual({
    metrics: [createTotals('Bias', 0.1, 1, 0), createTotals('Tone', 0.675, 3, 1)],
    paths: [
      { metrics: [createTotals('Bias', 0.1, 1, 0), createTotals('Tone', 0.8, 3, 0)] },
      { metrics: [createTotals('Tone', 0.3, 0, 1)] },
    ],
  });
  expect(simulator.calls).toHaveLength(1);
});

it('measures a run and its paths on this journey alone, with one call for the run', async () => {
  const { journey, dataset, simulator } = await startJourney({ cases });
  const stranger = createTestCase({
    testCaseId: 'stranger',
    metrics: [createMetric('Tone', 0), createMetric('Speed', 0)],
  });
  dataset.journeys.push({ ...dataset.journeys[0], id: 'other', testCases: [stranger] });

  const { testRun } = await journey(`testRun(id: "run-1") { ${METRICS} paths { ${METRICS} } }`);

  expect(testRun).toEqual({
    metrics: [createTotals('Bias', 0.1, 1, 0), createTotals('Tone', 0.7, 2, 1)],
    paths: [
      { metrics: [createTotals('Bias', 0.1, 1, 0), createTotals('Tone', 0.9, 2, 0)] },
      { metrics: [createTotals('Tone', 0.3, 0, 1)] },
    ],
  });
  expect(simulator.callsTo('/v2/test-runs/')).toHaveLength(1);
});

it("leaves skipped, flaky and errored results out of a run's metrics", async () => {
  const { journey } = await startJourney({
    cases: [
      { metrics: [createMetric('Tone', 0.9), createMetric('Recall', null, { error: 'Timed out.' })] },
      { metrics: [createMetric('Tone', 0, { skipped: true })] },
      { metrics: [createMetric('Tone', 0, { flaky: true })] },
      { metrics: [createMetric('Tone', 0, { error: 'Timed out.' })] },
    ],
  });

  const { testRun } = await journey(`testRun { ${METRICS} }`);

  expect(testRun.metrics).toEqual([createTotals('Recall', null, 0, 0), createTotals('Tone', 0.9, 1, 0)]);
});

it('fails only the metrics of a run that cannot be read', async () => {
  const { tryJourney, simulator } = await startJourney({ cases });
  simulator.fail({ status: 403 }, { path: '/v2/test-runs/run-1' });

  const { data, codes } = await tryJourney(`results { testRuns { outcomes { total } ${METRICS} } }`);

  expect(data.journey.results.testRuns).toEqual([
    { outcomes: { total: 1 }, metrics: [createTotals('Tone', 0.6, 1, 0)] },
    { outcomes: { total: 3 }, metrics: null },
  ]);
  expect(codes).toEqual(['VENDOR_UNAUTHORIZED']);
});
