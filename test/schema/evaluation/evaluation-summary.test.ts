import { expect, it } from 'vitest';
import { generateDataset } from '../../../src/simulator/dataset.ts';
import { startGateway } from '../../gateway.ts';
import {
  getIds,
  createLinkedResult,
  expectCloseTo,
  repeatCase,
  startJourney,
  createPathCase,
} from '../../fixtures/journey.ts';

const createPoliteResult = (pass: boolean | null, score_raw: number | null) => ({
  criteria: 'polite',
  pass,
  score_raw,
});

const parts = {
  cases: [
    createPathCase('abc'),
    createPathCase('abc'),
    createPathCase('abc', 'abc', { success: false }),
    createPathCase('abc', 'abc', { success: false }),
    createPathCase('abc', 'abc', { status: 'ERRORED' }),
    createPathCase('ad', 'ad', { testRunId: 'run-2' }),
    createPathCase('ad', 'ad', { testRunId: 'run-2' }),
    createPathCase('ad', 'ad', { testRunId: 'run-2' }),
  ],
  results: [
    createLinkedResult('c1', createPoliteResult(true, 1)),
    createLinkedResult('c1', createPoliteResult(null, null)),
    createLinkedResult('c2', createPoliteResult(true, 0.9)),
    createLinkedResult('c2', { criteria: 'true', evaluator_id: 'lynx', pass: false, score_raw: 3 }),
    createLinkedResult('c3', createPoliteResult(false, 0.1)),
    createLinkedResult('c4', createPoliteResult(true, 0.8)),
    createLinkedResult('c5', createPoliteResult(true, 0.7)),
    createLinkedResult('c6', createPoliteResult(true, 0.7)),
    createLinkedResult('c7', createPoliteResult(null, null)),
    createLinkedResult('of-another-journey', createPoliteResult(false, 0)),
    createPoliteResult(false, 0),
  ],
};

const COUNTS = '{ linked unlinked passRate { passed failed } }';
const createCounts = (linked: number, unlinked: number, passed: number, failed: number) => ({
  evaluationSummary: { linked, unlinked, passRate: { passed, failed } },
});

it("rates the journey, its paths and its runs on the test cases that have Patronus's verdict", async () => {
  const { results } = await startJourney(parts);
  const summary = `evaluationSummary ${COUNTS}`;

  expect(await results(`${summary} paths { ${summary} } testRuns { ${summary} }`)).toEqual({
    ...createCounts(7, 1, 4, 2),
    paths: [createCounts(5, 0, 3, 2), createCounts(2, 1, 1, 0)],
    testRuns: [createCounts(2, 1, 1, 0), createCounts(5, 0, 3, 2)],
  });
});

it('totals single results for each criterion', async () => {
  const { results } = await startJourney(parts);

  const { evaluationSummary } = await results(
    'evaluationSummary { metrics { vendor name evaluatorId averageScore passRate { passed failed } } }',
  );

  expect(evaluationSummary.metrics).toEqual([
    {
      vendor: 'PATRONUS',
      name: 'polite',
      evaluatorId: 'judge-large-2024-08-08',
      averageScore: expectCloseTo(0.7),
      passRate: { passed: 5, failed: 1 },
    },
    {
      vendor: 'PATRONUS',
      name: 'true',
      evaluatorId: 'lynx',
      averageScore: 3,
      passRate: { passed: 0, failed: 1 },
    },
  ]);
});

it('sets the vendors side by side where both decided, and lists where they differ', async () => {
  const { results } = await startJourney(parts);

  const { evaluationSummary } = await results(`evaluationSummary { agreement {
    bothPassed bothFailed onlyConfidentPassed onlyPatronusPassed kappa disagreements { nodes { id } }
  } }`);

  const { disagreements, ...table } = evaluationSummary.agreement;
  expect(table).toEqual({
    bothPassed: 2,
    bothFailed: 1,
    onlyConfidentPassed: 1,
    onlyPatronusPassed: 1,
    kappa: expectCloseTo(1 / 6),
  });
  expect(getIds(disagreements.nodes)).toEqual(['c2', 'c4']);
});

// Wikipedia's "Cohen's kappa", as statsmodels' inter-rater example quotes it: both tables agree on 60%.
it.each([
  [[45, 15, 25, 15], 0.1304],
  [[25, 35, 5, 35], 0.2593],
])('gives the table %j its published kappa', async ([both, onlyConfident, onlyPatronus, neither], kappa) => {
  const cases = [
    ...repeatCase(both + onlyConfident, { success: true }),
    ...repeatCase(onlyPatronus + neither, { success: false }),
  ];
  const verdicts = [both, onlyConfident, onlyPatronus, neither].flatMap((count, cell) =>
    Array(count).fill(cell % 2 === 0),
  );
  const { results } = await startJourney({
    cases,
    results: verdicts.map((pass, index) => createLinkedResult(`c${index + 1}`, { pass })),
  });

  const { evaluationSummary } = await results('evaluationSummary { agreement { kappa } }');

  expect(evaluationSummary.agreement.kappa).toBeCloseTo(kappa, 4);
});

it('has no kappa when both vendors pass everything', async () => {
  const { results } = await startJourney({ cases: [{}], results: [createLinkedResult('c1')] });

  const { evaluationSummary } = await results('evaluationSummary { agreement { bothPassed kappa } }');

  expect(evaluationSummary.agreement).toEqual({ bothPassed: 1, kappa: null });
});

it('keeps summaries with different filters apart', async () => {
  const { results } = await startJourney(parts);

  const response = await results(`
    all: evaluationSummary ${COUNTS}
    polite: evaluationSummary(filter: { criteria: "polite" }) ${COUNTS}
    none: evaluationSummary(filter: { tags: [{ key: "a", value: "1" }, { key: "a", value: "2" }] }) ${COUNTS}`);

  expect(response).toEqual({
    all: createCounts(7, 1, 4, 2).evaluationSummary,
    polite: createCounts(7, 1, 5, 1).evaluationSummary,
    none: createCounts(0, 8, 0, 0).evaluationSummary,
  });
});

it.each(['pass: false', 'scoreRawMin: 0', 'scoreRawMax: 1'])(
  'refuses the filter %s before any call',
  async (part) => {
    const { tryJourney, simulator } = await startJourney(parts);

    const { codes } = await tryJourney(`results { evaluationSummary(filter: { ${part} }) { linked } }`);

    expect(codes).toEqual(['BAD_USER_INPUT']);
    expect(simulator.calls).toEqual([]);
  },
);

it("leaves Confident's figures standing when Patronus is down", async () => {
  const { tryJourney, simulator } = await startJourney(parts);
  simulator.fail({ status: 503 }, { vendor: 'patronus' });

  const { data, codes } = await tryJourney(
    'results { paths { outcomes { total } evaluationSummary { linked } } }',
  );

  expect(data.journey.results.paths).toEqual([
    { outcomes: { total: 5 }, evaluationSummary: null },
    { outcomes: { total: 3 }, evaluationSummary: null },
  ]);
  expect(codes).toEqual(['VENDOR_UNAVAILABLE']);
});

it.each([
  { testCases: 3, resultsPerCase: 2 },
  { testCases: 600, resultsPerCase: 5 },
  { testCases: 24, resultsPerCase: 2, unrelatedResults: 4000 },
])('spends no more calls on every path and run than on the journey, with %o', async (options) => {
  const dataset = generateDataset(options);
  async function countCalls(selection: string) {
    const { data, simulator } = await startGateway({ dataset });
    await data(`{ journey(id: "journey-1") { results { ${selection} } } }`);
    return simulator.callsTo('patronus').length;
  }
  const summary = `evaluationSummary ${COUNTS}`;
  const paths = `paths { ${summary} }`;

  const forJourney = await countCalls(summary);

  expect(await countCalls(paths)).toBe(forJourney);
  expect(await countCalls(`${summary} again: ${summary} ${paths} testRuns { ${summary} ${paths} }`)).toBe(
    forJourney,
  );
});
