import { expect, it } from 'vitest';
import { recordResults } from '../../../src/simulator/patronus/recording.ts';
import { startGateway } from '../../gateway.ts';
import { buildDataset, buildReviewQuery, createCases, repeat } from './releases.ts';

const CASE_COUNT = 20;

/** Starts a gateway over `runCount` nightly runs. `createResults` returns the results of one of their test cases. */
async function startWithResults(
  runCount: number,
  createResults: (run: number, scenario: number) => object[],
) {
  const dataset = buildDataset(repeat(runCount, createCases(CASE_COUNT, { completionTime: 3 })));
  const recordings = dataset.journeys[0].testCases.flatMap(({ testCaseId }, index) => {
    const run = Math.floor(index / CASE_COUNT);
    return createResults(run + 1, index % CASE_COUNT).map(({ delayMinutes = 1, ...fields }) => ({
      epochUs: (Date.parse(dataset.testRuns[run].createdAt) + delayMinutes * 60_000) * 1000 + index,
      fields: { criteria: 'polite', pass: true, tags: { confident_test_case_id: testCaseId }, ...fields },
    }));
  });
  const gateway = await startGateway({ dataset: { ...dataset, results: recordResults(recordings) } });
  const queryReview = async (selection: string) =>
    (await gateway.data(buildReviewQuery('', `journeys { ${selection} }`))).releaseReview.journeys[0];
  return { ...gateway, queryReview };
}

it("counts an earlier release's results up to 10 minutes after its run, whatever is stored", async () => {
  // Each run lasts a minute.
  const failureDelays = { 2: 10.5, 3: 11.5, 9: 120 };
  const { data, queryReview } = await startWithResults(9, (run, scenario) => [
    {},
    ...(scenario === 0 && run in failureDelays ? [{ pass: false, delayMinutes: failureDelays[run] }] : []),
  ]);
  const selection = 'scenarios(change: NEWLY_FAILING) { nodes { name earlierPassRate { passed failed } } }';
  const expected = { scenarios: { nodes: [{ name: 's0', earlierPassRate: { passed: 7, failed: 1 } }] } };

  expect(await queryReview(selection)).toEqual(expected);
  const { journey } = await data(
    '{ journey(id: "j") { results { evaluationSummary { passRate { failed } } } } }',
  );
  expect(journey.results.evaluationSummary.passRate.failed).toBe(3);
  expect(await queryReview(selection)).toEqual(expected);
});

it.for([
  ['one criterion', [{}]],
  ['every criterion', []],
] as const)('holds a lasting fall when %s is recorded hours after its run', async ([, timelyResults]) => {
  const { queryReview } = await startWithResults(15, (run, scenario) => [
    ...timelyResults,
    { criteria: 'grounded', pass: run < 13 || scenario >= 12, delayMinutes: 180 },
  ]);

  const { decision, findings } = await queryReview(
    'decision findings { kind metricName since { identifier } }',
  );

  expect(decision).toBe('HOLD');
  expect(findings).toContainEqual({
    kind: 'METRIC_FELL',
    metricName: 'grounded',
    since: { identifier: 'v13' },
  });
});

it("does not count annotations as judges' verdicts", async () => {
  const { queryReview } = await startWithResults(4, (run) => [
    {},
    ...(run === 4 ? [{ pass: false, evaluation_type: 'annotation' }] : []),
  ]);

  expect(await queryReview('decision candidate { evaluationPassRate { passed failed } }')).toEqual({
    decision: 'PASS',
    candidate: { evaluationPassRate: { passed: CASE_COUNT, failed: 0 } },
  });
});
