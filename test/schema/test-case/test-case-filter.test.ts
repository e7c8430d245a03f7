import { expect, it } from 'vitest';
import {
  getIds,
  createLinkedResult,
  createMetric,
  startJourney,
  createPathCase,
} from '../../fixtures/journey.ts';

const parts = {
  cases: [
    createPathCase('abc', 'abc', {
      name: 'Late parcel',
      metrics: [createMetric('Tone', 0.9), createMetric('Bias', 0)],
    }),
    createPathCase('abc', 'adc', {
      name: 'Lately LOST',
      success: false,
      metrics: [createMetric('Tone', 0.1)],
    }),
    createPathCase('abc', 'ab', {
      testRunId: 'run-2',
      status: null,
      metrics: [createMetric('Tone', 0.1, { flaky: true })],
    }),
    createPathCase('ab', 'abd', {
      testRunId: 'run-2',
      status: 'ERRORED',
      metrics: [createMetric('Tone', 0, { error: 'Broke.' })],
    }),
    createPathCase('ad', 'b', { testRunId: 'run-2', status: 'ARCHIVED', success: null }),
  ],
  results: [
    createLinkedResult('c1', { criteria: 'Tone', pass: true }),
    createLinkedResult('c1', { criteria: 'Tone', pass: false }),
    createLinkedResult('c2', { criteria: 'Tone', pass: null }),
    createLinkedResult('c3', { criteria: null, metric_name: 'Recall', pass: false }),
  ],
};

it.each([
  ['', 'c1 c2 c3 c4 c5'],
  ['testRunId: null, status: null, divergence: null, failedMetric: null', 'c1 c2 c3 c4 c5'],
  ['testRunId: "run-2"', 'c3 c4 c5'],
  ['status: [COMPLETED, UNKNOWN]', 'c1 c2 c5'],
  ['status: []', ''],
  ['outcome: [FAILED, ERRORED]', 'c2 c4'],
  ['conformance: [STOPPED_EARLY, OVERRAN]', 'c3 c4'],
  ['intendedPath: ["a", "b"]', 'c4'],
  ['divergence: { from: "a", expected: "b", actual: "d" }', 'c2'],
  ['divergence: { from: "b", expected: "c" }', 'c3'],
  ['divergence: { from: "b", actual: "d" }', 'c4'],
  ['divergence: { expected: "a", actual: "b" }', 'c5'],
  ['divergence: { from: "b" }', ''],
  ['divergence: {}', ''],
  ['failedMetric: { vendor: CONFIDENT, name: "Tone" }', 'c2'],
  ['failedMetric: { vendor: PATRONUS, name: "Tone" }', 'c1'],
  ['failedMetric: { vendor: PATRONUS, name: "Recall" }', 'c3'],
  ['visited: "d"', 'c2 c4'],
  ['skipped: "b"', 'c2'],
  ['nameContains: "LATE"', 'c1 c2'],
  ['nameContains: "late "', 'c1'],
  ['visited: "d", testRunId: "run-1"', 'c2'],
  ['outcome: [PASSED], failedMetric: { vendor: CONFIDENT, name: "Tone" }', ''],
])('filters by { %s }', async (filter, expected) => {
  const { results } = await startJourney(parts);

  const { testCases } = await results(`testCases(filter: { ${filter} }) { nodes { id } }`);

  expect(getIds(testCases.nodes).join(' ')).toBe(expected);
});

it('counts and pages the matches, at no vendor call of its own', async () => {
  const { results, simulator } = await startJourney(parts);
  const readPage = async (after: string | null) =>
    (
      await results(`testCases(filter: { visited: "b" }, first: 3, after: ${JSON.stringify(after)}) {
        totalCount nodes { id } pageInfo { hasNextPage endCursor }
      }`)
    ).testCases;

  const first = await readPage(null);
  const second = await readPage(first.pageInfo.endCursor);

  expect([getIds(first.nodes), getIds(second.nodes)]).toEqual([['c1', 'c3', 'c4'], ['c5']]);
  expect(second).toMatchObject({ totalCount: 4, pageInfo: { hasNextPage: false } });
  expect(simulator.calls).toHaveLength(1);
});

it('says where each page starts, and leads back to the page before', async () => {
  const { results } = await startJourney({
    cases: Array.from({ length: 7 }, () => createPathCase('ab', 'ab')),
  });
  const readPage = async (after: string | null) =>
    (
      await results(`testCases(first: 2, after: ${JSON.stringify(after)}) {
        offset previousPageCursor nodes { id } pageInfo { endCursor }
      }`)
    ).testCases;
  const pages = [await readPage(null)];
  while (pages.length < 4) pages.push(await readPage(pages.at(-1).pageInfo.endCursor));

  const before = await Promise.all(
    pages.slice(1).map(({ previousPageCursor }) => readPage(previousPageCursor)),
  );

  expect(pages.map(({ offset }) => offset)).toEqual([0, 2, 4, 6]);
  expect(before).toEqual(pages.slice(0, -1));
});

it('reads only the runs that the other parts leave in', async () => {
  const { results, simulator } = await startJourney(parts);

  await results(
    'testCases(filter: { testRunId: "run-2", failedMetric: { vendor: CONFIDENT, name: "Tone" } }) { totalCount }',
  );

  expect(simulator.callsTo('/v2/test-runs/').map(({ path }) => path)).toEqual(['/v2/test-runs/run-2']);
});

it.each(['CONFIDENT', 'PATRONUS'])(
  'is an error, not an empty list, when %s withholds its metrics',
  async (vendor) => {
    const { tryJourney, simulator } = await startJourney(parts);
    simulator.fail({ status: 403 }, { path: /test-runs|search/ });

    const { data, errors } = await tryJourney(
      `results { testCases(filter: { failedMetric: { vendor: ${vendor}, name: "Tone" } }) { totalCount } }`,
    );

    expect(data.journey.results.testCases).toBeNull();
    expect(errors).toMatchObject([{ extensions: { code: 'VENDOR_UNAUTHORIZED', vendor } }]);
  },
);
