import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { Random } from '../../src/simulator/random.ts';
import { generateDataset } from '../../src/simulator/dataset.ts';
import { NO_CACHE, startGateway } from '../gateway.ts';
import {
  createJourneyFixture,
  createLinkedResult,
  createMetric,
  startJourney,
  createVerdictCases,
  createPathCase,
} from '../fixtures/journey.ts';

const SEEDED = { seed: 1, numRuns: 40 };

// Few states, so that loops, repeats and shared paths are common.
const anyCase = fc
  .tuple(
    fc.constantFrom('abc', 'ad', 'aba', 'aab', ''),
    fc.option(fc.string({ unit: fc.constantFrom(...'abcd'), maxLength: 6 }), { nil: undefined, freq: 2 }),
    fc.record({
      testRunId: fc.constantFrom('run-1', 'run-2', 'run-3'),
      status: fc.constantFrom(
        'COMPLETED',
        'COMPLETED',
        'COMPLETED',
        'ERRORED',
        'WAITING',
        'EVALUATING',
        null,
      ),
      success: fc.option(fc.boolean()),
      metrics: fc.subarray([
        createMetric('Tone', 0.75),
        createMetric('Bias', 0.25),
        createMetric('Recall', 0, { flaky: true }),
      ]),
    }),
  )
  .map(([intended, actual, changes]) => createPathCase(intended, actual, changes));

const anyResult = fc
  .tuple(
    fc.integer({ min: 1, max: 40 }),
    fc.record({
      criteria: fc.constantFrom('polite', 'true'),
      pass: fc.option(fc.boolean()),
      score_raw: fc.option(fc.nat(100).map((percent) => percent / 100)),
    }),
  )
  .map(([number, changes]) => createLinkedResult(`c${number}`, changes));

const anyDataset = fc
  .record({
    cases: fc.array(anyCase, { maxLength: 40, size: 'max' }),
    results: fc.array(anyResult, { maxLength: 80, size: 'max' }),
  })
  .map(({ cases, results }) =>
    createJourneyFixture({
      cases: [
        ...cases,
        ...createVerdictCases('run-1', 'ad', 1, 0),
        ...createVerdictCases('run-2', 'ad', 0, 1),
      ],
      results,
    }),
  );

const COUNTS = `
  outcomes { total errored undecided passRate { passed failed } }
  metrics { name passRate { passed failed } }
  conformance {
    followed stoppedEarly diverged overran inProgress interrupted notRecorded
    followRate { passed failed }
    hotspots { divergence { from { id } expected { id } actual { id } } count }
    transitions { from { id } to { id } intended taken }
  }
  evaluationSummary {
    linked unlinked passRate { passed failed }
    metrics { name passRate { passed failed } }
    agreement { bothPassed bothFailed onlyConfidentPassed onlyPatronusPassed disagreements { totalCount } }
  }`;

/** Adds up every number in some answers by its place. A list's items are told apart by their texts. */
function sumResponses(answers: object[]) {
  const sums: Record<string, number> = {};
  const getLabel = (item) =>
    JSON.stringify(item, (_key, value) => (typeof value === 'number' ? undefined : value));
  function add(value, location: string) {
    if (typeof value === 'number') sums[location] = (sums[location] ?? 0) + value;
    else if (Array.isArray(value)) for (const item of value) add(item, location + getLabel(item));
    else if (typeof value === 'object') for (const key in value) add(value[key], `${location}.${key}`);
  }
  for (const response of answers) add(response, '');
  return sums;
}

it("adds counts up to the journey's over paths, over runs and over the paths of runs", async () => {
  const { results, simulator } = await startJourney({}, NO_CACHE);

  await fc.assert(
    fc.asyncProperty(anyDataset, async (dataset) => {
      simulator.setDataset(dataset);

      const { paths, testRuns, split, ...whole } = await results(
        `${COUNTS} paths { ${COUNTS} } testRuns { ${COUNTS} } split: testRuns { paths { ${COUNTS} } }`,
      );

      expect(whole.outcomes.total).toBe(dataset.journeys[0].testCases.length);
      for (const parts of [paths, testRuns, split.flatMap((run) => run.paths)]) {
        expect(sumResponses(parts)).toEqual(sumResponses([whole]));
      }
    }),
    SEEDED,
  );
});

const CHANGE = 'verdict difference lower upper pValue';
const MEASURES = ['PASS_RATE', 'FOLLOW_RATE', 'EVALUATION_PASS_RATE'];

it('gives the same answers in whatever order the vendors hold their rows', async () => {
  const gateways = [
    await startGateway({ settings: NO_CACHE, seed: 1 }),
    await startGateway({ settings: NO_CACHE, seed: 2 }),
  ];
  const set = `${COUNTS} testCases { nodes { id } } conformance { averageFitness } metrics { averageScore }
    evaluationSummary { metrics { averageScore } agreement { kappa disagreements { nodes { id } } } }`;
  const everything = `{
    journey(id: "j") {
      results {
        ${set} paths(orderBy: WORST_FIRST) { stateIds ${set} } testRuns { testRunId ${set} }
        coverage { untestedPaths { id } untakenEdges { when } }
      }
      ${MEASURES.map((measure) => `${measure}: compare(measure: ${measure}) { ${CHANGE} paths { ${CHANGE} } }`)}
    }
    evaluationGroups { key count averageScore }
  }`;

  await fc.assert(
    fc.asyncProperty(anyDataset, fc.nat(), async (dataset, seed) => {
      const random = new Random(seed);
      gateways[0].simulator.setDataset(dataset);
      gateways[1].simulator.setDataset({
        journeys: dataset.journeys.map((journey) => ({
          ...journey,
          testCases: random.shuffle(journey.testCases),
          paths: random.shuffle(journey.paths),
          edges: random.shuffle(journey.edges),
        })),
        testRuns: random.shuffle(dataset.testRuns),
        results: random.shuffle(dataset.results).map((row, index) => ({ ...row, id: String(index + 1) })),
      });

      expect(await gateways[1].data(everything)).toEqual(await gateways[0].data(everything));
    }),
    SEEDED,
  );
});

it('negates the difference and its interval when baseline and candidate swap', async () => {
  const { journey, simulator } = await startJourney({}, NO_CACHE);
  const negate = (value: number | null) => (value === null ? null : expect.closeTo(-value, 9));

  await fc.assert(
    fc.asyncProperty(anyDataset, fc.constantFrom(...MEASURES), async (dataset, measure) => {
      simulator.setDataset(dataset);
      const compare = (baseline: string, candidate: string) => `compare(
        baseline: { testRunId: "${baseline}" }, candidate: { testRunId: "${candidate}" }, measure: ${measure}
      ) { ${CHANGE} paths { ${CHANGE} } }`;

      const { forth, back } = await journey(
        `forth: ${compare('run-1', 'run-2')} back: ${compare('run-2', 'run-1')}`,
      );

      expect([back, ...back.paths]).toMatchObject(
        [forth, ...forth.paths].map(({ difference, lower, upper, pValue }) => ({
          difference: negate(difference),
          lower: negate(upper),
          upper: negate(lower),
          pValue: pValue && expect.closeTo(pValue, 9),
        })),
      );
    }),
    SEEDED,
  );
});

it('calls only the endpoints that the selected fields need, each once', async () => {
  const { data, simulator } = await startGateway({
    settings: NO_CACHE,
    dataset: generateDataset({ awkward: true }),
  });
  const set = 'outcomes { total } conformance { averageFitness hotspots { count } transitions { taken } }';
  async function listEndpoints(selection: string) {
    simulator.resetCalls();
    await data(`{ journey(id: "journey-1") { ${selection} } }`);
    return simulator.calls.map(({ path }) => path).sort();
  }
  const offline = `results { ${set} metrics { name } paths { ${set} metrics { name } } } again: results { ${set} }`;

  expect(await listEndpoints(offline)).toEqual(['/v2/journeys/journey-1/paths']);
  expect(
    await listEndpoints(`${offline} testRun { status metrics { name } } compare { baselineRun { identifier } }
      results { testRuns { status } coverage { untestedPaths { name } } paths { states { name } } }`),
  ).toEqual([
    '/v2/journeys/journey-1',
    '/v2/journeys/journey-1/paths',
    '/v2/test-runs',
    '/v2/test-runs/run-2',
  ]);
});
