import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { generateDataset, createResult } from '../../src/simulator/dataset.ts';
import { NO_CACHE, startGateway } from '../gateway.ts';

const TAG = 'confident_test_case_id';
const JOIN = `query ($first: Int = 10000, $after: String, $filter: EvaluationFilter) {
  journey(id: "journey-1") { results { testCases(first: $first, after: $after) {
    nodes { id evaluations(filter: $filter) { id } }
    pageInfo { endCursor }
  } } }
}`;

const nodesOf = (data) => data.journey.results.testCases.nodes;

/** The join by its definition: a plain filter over the vendor's rows. */
function expectedJoin({ journeys, results }, matches: (row) => unknown = () => true, tag = TAG) {
  const rows = results
    .filter((row) => row.tags?.[tag] && matches(row))
    .sort((a, b) => a.created_at.localeCompare(b.created_at) || (BigInt(a.id) < BigInt(b.id) ? -1 : 1));
  return journeys[0].testCases.map(({ testCaseId: id }) => ({
    id,
    evaluations: rows.filter((row) => row.tags[tag] === id).map((row) => ({ id: row.id })),
  }));
}

describe('vendor calls', () => {
  const busy = generateDataset({ testCases: 500, unrelatedResults: 50_000 });

  async function callsToJoin(gateway, variables = {}) {
    gateway.simulator.resetCalls();
    const nodes = nodesOf(await gateway.data(JOIN, variables));
    expect(nodes).toEqual(expectedJoin(gateway.dataset).slice(0, nodes.length));
    return gateway.simulator.calls.length;
  }

  it('are 3 for 500 test cases, and 2 for one', async () => {
    const gateway = await startGateway({ settings: NO_CACHE, dataset: generateDataset({ testCases: 500 }) });

    expect(await callsToJoin(gateway)).toBe(3);
    expect(await callsToJoin(gateway, { first: 1 })).toBe(2);
  });

  it('stay few when other journeys share the account', async () => {
    const gateway = await startGateway({ dataset: generateDataset({ journeys: 6, testCases: 500 }) });

    expect(await callsToJoin(gateway)).toBe(12);
  });

  it('are about 60 among 50,000 small unrelated results, by a scan', async () => {
    const gateway = await startGateway({ dataset: busy });

    expect(await callsToJoin(gateway)).toBeLessThanOrEqual(65);
    expect(await callsToJoin(gateway)).toBeLessThanOrEqual(65);
  });

  it('go to lookups for 100 test cases there, after one page', async () => {
    const gateway = await startGateway({ settings: NO_CACHE, dataset: busy });

    expect(await callsToJoin(gateway, { first: 100 })).toBe(103);
  });

  it('are 3 there with LINK_SCOPE', async () => {
    const gateway = await startGateway({ dataset: busy, settings: { LINK_SCOPE: '{"app":"simulations"}' } });

    expect(await callsToJoin(gateway)).toBe(3);
  });

  it('go to a long scan when lookups would pass the limit on calls', async () => {
    const gateway = await startGateway({ dataset: busy, settings: { MAX_VENDOR_CALLS: '100' } });

    expect(await callsToJoin(gateway)).toBeLessThan(60);
  });

  it('are not repeated for equal filters, however they are written, nor for a later batch', async () => {
    const gateway = await startGateway();
    const [a, b] = ['{ key: "a", value: "1" }', '{ key: "b", value: "2" }'];

    await gateway.data(`{ journey(id: "journey-1") { results {
      testCases { nodes {
        one: evaluations(filter: { pass: true, tags: [${a}, ${b}] }) { id }
        two: evaluations(filter: { tags: [${b}, ${a}], app: null, pass: true }) { id }
      } }
      evaluationSummary { agreement { disagreements(first: 2) { nodes { evaluations { id } } } } }
    } } }`);

    expect(gateway.simulator.callsTo('patronus')).toHaveLength(1);
  });
});

it.each(['inclusive', 'exclusive'] as const)(
  'gives one answer by lookup, by scan and by definition (%s bounds)',
  async (bounds) => {
    const gateway = await startGateway({ settings: NO_CACHE, bounds });
    const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
    const cases = fc.record({
      seed: fc.nat(),
      resultsPerCase: fc.constantFrom(0, 3, 70),
      pass: optional(fc.boolean()),
      scoreRawMin: optional(fc.constantFrom(0.25, 0.5)),
      afterRow: optional(fc.nat()),
    });

    await fc.assert(
      fc.asyncProperty(cases, async ({ seed, resultsPerCase, pass, scoreRawMin, afterRow }) => {
        const dataset = generateDataset({
          seed,
          testCases: 42,
          resultsPerCase,
          unrelatedResults: 50,
          awkward: true,
        });
        gateway.simulator.setDataset(dataset);
        const afterDatetime = dataset.results[afterRow % dataset.results.length]?.created_at;
        const filter = { pass, scoreRawMin, afterDatetime };
        const expected = expectedJoin(
          dataset,
          (row) =>
            (pass === undefined || row.pass === pass) &&
            (scoreRawMin === undefined || (row.score_raw ?? -1) >= scoreRawMin) &&
            (afterDatetime === undefined || row.created_at > afterDatetime),
        );
        const lookups = () => gateway.simulator.calls.filter(({ body }) => body.includes(TAG)).length;

        gateway.simulator.resetCalls();
        expect(nodesOf(await gateway.data(JOIN, { filter }))).toEqual(expected);
        expect(lookups()).toBe(0);

        const lookedUp = [];
        for (let after; lookedUp.length < expected.length;) {
          const { testCases } = (await gateway.data(JOIN, { filter, first: 3, after })).journey.results;
          lookedUp.push(...testCases.nodes);
          after = testCases.pageInfo.endCursor;
        }
        expect(lookedUp).toEqual(expected);
        expect(lookups()).toBe(42);
      }),
      { seed: 4, numRuns: 12 },
    );
  },
);

describe.each([
  ['lookup', 3],
  ['scan', 20],
])('by %s', (_plan, first) => {
  it('uses LINK_TAG', async () => {
    const dataset = generateDataset();
    for (const row of dataset.results) row.tags = { 'Case Id': row.tags[TAG], [TAG]: 'journey-1-case-00001' };
    const gateway = await startGateway({ dataset, settings: { LINK_TAG: 'Case Id' } });

    expect(nodesOf(await gateway.data(JOIN, { first }))).toEqual(
      expectedJoin(dataset, undefined, 'Case Id').slice(0, first),
    );
  });

  it.each([
    [{ app: 'simulations' }, { app: 'production' }, () => false],
    [{ tags: { source: 'a' } }, { tags: [{ key: 'source', value: 'b' }] }, () => false],
    [{ tags: { source: 'a' } }, { pass: true }, (row) => row.tags.source === 'a' && row.pass],
    [
      {},
      { tags: [{ key: TAG, value: 'journey-1-case-00002' }] },
      (row) => row.tags[TAG] === 'journey-1-case-00002',
    ],
  ])('lets neither the scope %j nor the filter %j override the other', async (scope, filter, matches) => {
    const dataset = generateDataset();
    dataset.results.forEach((row, index) => Object.assign(row.tags, { source: 'ab'[index % 2] }));
    dataset.results[1].app = 'production';
    const gateway = await startGateway({ dataset, settings: { LINK_SCOPE: JSON.stringify(scope) } });

    expect(nodesOf(await gateway.data(JOIN, { first, filter }))).toEqual(
      expectedJoin(dataset, matches).slice(0, first),
    );
  });

  it('fails only the test case that an invalid row belongs to', async () => {
    const dataset = generateDataset();
    const expected = expectedJoin(dataset).slice(0, first);
    dataset.results.push(
      createResult({ id: null, tags: { [TAG]: 'journey-1-case-00002' } }),
      createResult({ id: null, tags: { [TAG]: 'another-case' } }),
      createResult({ id: '3', usage_tokens: 'many' }),
    );
    const gateway = await startGateway({ dataset });

    const { data, errors } = await gateway.query(JOIN, { first });

    expect(nodesOf(data)).toEqual(expected.with(1, { id: 'journey-1-case-00002', evaluations: null }));
    expect(errors).toMatchObject([{ extensions: { code: 'VENDOR_BAD_RESPONSE' } }]);
  });

  it.each([
    ['down', {}, 'VENDOR_UNAVAILABLE'],
    ['not configured', { PATRONUS_API_KEY: '' }, 'NOT_CONFIGURED'],
    ['given a wrong key', { PATRONUS_API_KEY: 'wrong' }, 'VENDOR_UNAUTHORIZED'],
  ])("still gives Confident's data when Patronus is %s", async (state, settings, code) => {
    const gateway = await startGateway({ settings });
    if (state === 'down') gateway.simulator.fail({ status: 500 }, { vendor: 'patronus' });

    const { data, errors } = await gateway.query(JOIN, { first });

    expect(nodesOf(data)).toEqual(
      expectedJoin(gateway.dataset)
        .slice(0, first)
        .map(({ id }) => ({ id, evaluations: null })),
    );
    expect(errors.map(({ extensions }) => extensions)).toEqual(
      Array(first).fill({ code, vendor: 'PATRONUS' }),
    );
  });
});

it('fails only the test case whose own lookup fails', async () => {
  const gateway = await startGateway();
  gateway.simulator.fail({ status: 500 }, { when: ({ body }) => body.includes('case-00002') });

  const { data, errors } = await gateway.query(JOIN, { first: 3 });

  expect(nodesOf(data).map(({ evaluations }) => evaluations?.length)).toEqual([3, undefined, 3]);
  expect(errors).toHaveLength(1);
});
