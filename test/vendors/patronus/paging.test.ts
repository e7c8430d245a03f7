import { setImmediate } from 'node:timers/promises';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseInstant } from '../../../src/instant.ts';
import { encodeResultCursor } from '../../../src/schema/cursor.ts';
import { generateDataset, createResult } from '../../../src/simulator/dataset.ts';
import { paginate } from '../../../src/vendors/patronus/paging.ts';
import { scanAll } from '../../../src/vendors/patronus/scan.ts';
import { createMatcher } from '../../../src/vendors/patronus/search.ts';
import { NO_CACHE, startGateway } from '../../gateway.ts';

const ORDERS = ['CREATED_AT_ASC', 'CREATED_AT_DESC', 'DATASET_SAMPLE_ID_ASC', 'DATASET_SAMPLE_ID_DESC'];
const PAGE = `query ($orderBy: EvaluationOrder, $first: Int, $after: String, $filter: EvaluationFilter) {
  evaluationResults(orderBy: $orderBy, first: $first, after: $after, filter: $filter) {
    nodes { id }
    pageInfo { hasNextPage endCursor }
  }
}`;

async function readAllPages(gateway, variables: object, betweenPages = () => {}) {
  const ids: string[] = [];
  for (let after = null, more = true; more; betweenPages()) {
    const { nodes, pageInfo } = (await gateway.data(PAGE, { ...variables, after })).evaluationResults;
    expect(nodes.length).toBeGreaterThan(0);
    ids.push(...nodes.map(({ id }) => id));
    ({ endCursor: after, hasNextPage: more } = pageInfo);
  }
  return ids;
}

/** The order by its definition. The simulator writes every time in one form, so text order is time order. */
function sortExpected(rows, orderBy: string) {
  const sign = orderBy.endsWith('ASC') ? 1 : -1;
  const getKey = (row) => (orderBy.startsWith('CREATED') ? row.created_at : (row.dataset_sample_id ?? null));
  const compare = (a, b) => (a < b ? -sign : a > b ? sign : 0);
  return rows
    .toSorted(
      (a, b) =>
        Number(getKey(a) === null) - Number(getKey(b) === null) ||
        compare(getKey(a), getKey(b)) ||
        compare(BigInt(a.id), BigInt(b.id)),
    )
    .map(({ id }) => id);
}

/** `counts[n]` rows at the nth microsecond, with ids past 2^53 that do not follow time. */
function createTiedRows(...counts: number[]) {
  const times = counts.flatMap((count, micros) =>
    Array(count).fill(`2026-11-01T12:00:00.${String(micros).padStart(6, '0')}Z`),
  );
  const results = times.map((created_at, index) =>
    createResult({
      id: String(2n ** 60n + BigInt((index * 7919) % 100_003)),
      created_at,
      dataset_sample_id: index % 7 || null,
    }),
  );
  return { journeys: [], testRuns: [], results };
}

describe.each(['inclusive', 'exclusive'] as const)('with a vendor whose bounds are %s', (bounds) => {
  it('returns every row once, in any order and at any page size', async () => {
    const gateway = await startGateway({ settings: NO_CACHE, bounds });
    const cases = fc.record({
      seed: fc.nat(),
      testCases: fc.oneof(fc.integer({ min: 1, max: 30 }), fc.integer({ min: 320, max: 900 })),
      orderBy: fc.constantFrom(...ORDERS),
      pages: fc.integer({ min: 1, max: 12 }),
    });
    await fc.assert(
      fc.asyncProperty(cases, async ({ seed, testCases, orderBy, pages }) => {
        const dataset = generateDataset({ seed, testCases, awkward: true });
        gateway.simulator.setDataset(dataset);
        const first = Math.min(1000, Math.ceil(dataset.results.length / pages));
        expect(await readAllPages(gateway, { orderBy, first })).toEqual(
          sortExpected(dataset.results, orderBy),
        );
      }),
      { seed: 2, numRuns: 20 },
    );
  });

  it.each(ORDERS)('returns 2,500 rows of one instant once, by %s', async (orderBy) => {
    const dataset = createTiedRows(3, 0, 0, 2500, 0, 0, 3);
    const gateway = await startGateway({ bounds, dataset });

    expect(await readAllPages(gateway, { orderBy, first: 700 })).toEqual(
      sortExpected(dataset.results, orderBy),
    );
  });

  it('returns the right page from any position among tied rows, within any id bounds', async () => {
    const dataset = createTiedRows(400, 4000, 300, 2200, 5);
    const gateway = await startGateway({ bounds, dataset });
    const pages = fc.record({
      orderBy: fc.constantFrom(...ORDERS.slice(0, 2)),
      place: fc.nat(dataset.results.length - 1),
      first: fc.integer({ min: 1, max: 1000 }),
      cut: fc.option(
        fc.tuple(fc.constantFrom('afterId', 'beforeId'), fc.bigInt(2n ** 60n, 2n ** 60n + 100_000n)),
      ),
    });
    await fc.assert(
      fc.asyncProperty(pages, async ({ orderBy, place, first, cut }) => {
        const ids = sortExpected(dataset.results, orderBy);
        const { id, created_at } = dataset.results.find((row) => row.id === ids[place]);
        const order = { by: 'created_at', direction: orderBy.endsWith('ASC') ? 1 : -1 };
        const after = encodeResultCursor(order, { key: parseInstant(created_at), id: BigInt(id) });
        const filter = cut && { [cut[0]]: String(cut[1]) };
        const isExpected = (item) =>
          !cut || (cut[0] === 'afterId' ? BigInt(item) > cut[1] : BigInt(item) < cut[1]);
        const rest = ids.slice(place + 1).filter(isExpected);

        const { nodes, pageInfo } = (await gateway.data(PAGE, { orderBy, first, after, filter }))
          .evaluationResults;

        expect(nodes.map((node) => node.id)).toEqual(rest.slice(0, first));
        expect(pageInfo.hasNextPage).toBe(rest.length > first);
      }),
      { seed: 4, numRuns: 25 },
    );
  });

  it('returns every row once when neighbouring microseconds have many tied rows', async () => {
    const gateway = await startGateway({ settings: NO_CACHE, bounds });
    const counts = fc.array(fc.constantFrom(0, 1, 999, 1000, 1001), { minLength: 2, maxLength: 5 });
    await fc.assert(
      fc.asyncProperty(counts, fc.constantFrom(...ORDERS.slice(0, 2)), async (perMicrosecond, orderBy) => {
        const dataset = createTiedRows(...perMicrosecond, 1);
        gateway.simulator.setDataset(dataset);
        expect(await readAllPages(gateway, { orderBy, first: 1000 })).toEqual(
          sortExpected(dataset.results, orderBy),
        );
      }),
      { seed: 3, numRuns: 12 },
    );
  });
});

it.each(ORDERS.slice(0, 2))(
  'reads a page of 20,000 tied rows without reading them all, by %s',
  async (orderBy) => {
    const gateway = await startGateway({ dataset: createTiedRows(20_000) });
    const readPageAfter = async (after) =>
      (await gateway.data(PAGE, { orderBy, first: 500, after })).evaluationResults.pageInfo.endCursor;

    await readPageAfter(await readPageAfter(null));

    // Reading them all takes over 60 calls for each page.
    expect(gateway.simulator.calls.length).toBeLessThanOrEqual(32);
  },
);

it('loses and repeats nothing while results arrive', async () => {
  const gateway = await startGateway({ dataset: generateDataset({ awkward: true }) });
  const { results } = gateway.dataset;
  const before = sortExpected(results, 'CREATED_AT_DESC');
  const addResults = () =>
    results.push(createResult({ id: String(results.length), created_at: '2026-12-01T00:00:00.000000Z' }));

  expect(await readAllPages(gateway, { first: 7 }, addResults)).toEqual(before);
});

it('takes one call for a page, and gives each edge a cursor that another replica accepts', async () => {
  const gateway = await startGateway({ dataset: generateDataset({ testCases: 500 }) });
  const replica = await startGateway({ simulator: gateway.simulator });
  const { evaluationResults } = await gateway.data(
    '{ evaluationResults(first: 3) { edges { cursor node { id } } } }',
  );
  const [first, ...rest] = evaluationResults.edges;

  const next = await replica.data(PAGE, { first: 2, after: first.cursor });

  expect(next.evaluationResults.nodes).toEqual(rest.map(({ node }) => node));
  expect(gateway.simulator.calls).toHaveLength(2);
});

it('says whether there are results when first is 0', async () => {
  const gateway = await startGateway();
  expect((await gateway.data(PAGE, { first: 0 })).evaluationResults).toEqual({
    nodes: [],
    pageInfo: { hasNextPage: true, endCursor: null },
  });
});

it('orders sample ids as numbers, then as text, with none last', async () => {
  const samples = [null, 'b', 10, '9', 'a', -1];
  const results = samples.map((dataset_sample_id, index) =>
    createResult({ id: String(index), dataset_sample_id }),
  );
  const gateway = await startGateway();
  gateway.simulator.fail({ status: 200, body: JSON.stringify({ results }) });

  expect(await readAllPages(gateway, { orderBy: 'DATASET_SAMPLE_ID_ASC', first: 1 })).toEqual([
    '5',
    '3',
    '2',
    '4',
    '1',
    '0',
  ]);
  expect(await readAllPages(gateway, { orderBy: 'DATASET_SAMPLE_ID_DESC', first: 1 })).toEqual([
    '1',
    '4',
    '2',
    '3',
    '5',
    '0',
  ]);
});

it('puts rows with no time first, however many there are', async () => {
  const dataset = createTiedRows(1200, 5, 5);
  for (const row of dataset.results.slice(0, 1200)) row.created_at = null;
  const gateway = await startGateway({ dataset, undated: 'first' });
  const expected = sortExpected(dataset.results, 'CREATED_AT_ASC');

  expect(await readAllPages(gateway, { orderBy: 'CREATED_AT_ASC', first: 601 })).toEqual([
    ...expected.slice(10),
    ...expected.slice(0, 10),
  ]);
});

it.each([
  ['id', createTiedRows(1000)],
  ['time', createTiedRows(...Array(1000).fill(1))],
])('stops with an error when the vendor ignores %s bounds', async (bound, { results }) => {
  const gateway = await startGateway();
  gateway.simulator.fail({ status: 200, body: JSON.stringify({ results }) });
  const filter = bound === 'time' ? { afterDatetime: '2026-12-01T00:00:00Z' } : {};

  const { codes, errors } = await gateway.query(PAGE, { orderBy: 'CREATED_AT_ASC', filter });

  expect(codes).toEqual(['VENDOR_BAD_RESPONSE']);
  expect(errors[0].message).toContain(`${bound} bounds`);
  expect(gateway.simulator.calls.length).toBeLessThan(20);
});

describe('paging, called directly', () => {
  /** Rows at whole microseconds, with ids that do not follow time. */
  const createRows = (counts: number[]) =>
    counts
      .flatMap((count, micros) => Array(count).fill(BigInt(micros) * 1000n))
      .map((instant, index) => ({ id: String((index * 7919) % 100_003), created_at: { instant } }));

  /** A vendor that includes its time bounds, and orders ties differently on each call. */
  function createVendor(rows) {
    const queries = [];
    async function searchPage(query) {
      const { search, direction, limit } = query;
      const tieOrder = queries.push(query) % 2 ? 1 : -1;
      const page = rows
        .filter(({ id, created_at: { instant } }) => {
          const isOutside = instant < search.after_datetime || instant > search.before_datetime;
          return !isOutside && !(BigInt(id) <= search.after_id) && !(BigInt(id) >= search.before_id);
        })
        .sort(
          (a, b) =>
            direction * Number(a.created_at.instant - b.created_at.instant) || tieOrder * (a.id - b.id),
        )
        .slice(0, limit);
      return { rows: page, limit, bytes: page.length };
    }
    return { searchPage, queries };
  }

  const anyRows = fc.array(fc.constantFrom(0, 1, 400, 1000, 1500), { maxLength: 6 }).map(createRows);
  const getSortedIds = (rows) => rows.map(({ id }) => id).sort();

  it('yields each row once, and has yielded every row before the instant that it says it reached', async () => {
    await fc.assert(
      fc.asyncProperty(anyRows, fc.constantFrom(1, -1), async (rows, direction) => {
        const found = [];
        for await (const chunk of paginate(createVendor(rows).searchPage, {}, direction)) {
          found.push(...chunk.rows);
          if (chunk.reached === undefined) continue;
          const isBefore = (row) => Number(chunk.reached - row.created_at.instant) * direction > 0;
          expect(getSortedIds(found.filter(isBefore))).toEqual(getSortedIds(rows.filter(isBefore)));
        }
        expect(getSortedIds(found)).toEqual(getSortedIds(rows));
      }),
      { seed: 1, numRuns: 40 },
    );
  });

  it.each([1, -1])(
    'reads little ahead at an instant whose ties the vendor orders by id: %i',
    async (direction) => {
      const rows = createRows([20_000]).sort((a, b) => a.id - b.id);
      let [read, given, mostAhead] = [0, 0, 0];
      async function searchPage({ search, limit }) {
        const page = rows.filter(createMatcher(search)).slice(0, limit);
        if (page.length < limit) read += page.length;
        return { rows: page, limit, bytes: page.length * 2_000 };
      }

      for await (const chunk of paginate(searchPage, {}, direction)) {
        mostAhead = Math.max(mostAhead, read - given);
        given += chunk.rows.length;
      }

      expect(given).toBe(20_000);
      expect(mostAhead).toBeLessThan(7_000);
    },
  );

  it('grows a small first page up to the largest', async () => {
    const { searchPage, queries } = createVendor(createRows(Array(2000).fill(1)));

    for await (const chunk of paginate(searchPage, {}, 1, { firstLimit: 20 }))
      expect(chunk.rows).not.toEqual([]);

    expect(queries.map(({ limit }) => limit)).toEqual([20, 80, 320, 1000, 1000]);
  });

  it.each([
    ['evenly', (index: number) => index],
    [
      'in nightly bursts',
      (index: number) =>
        Math.floor(index / 15_000) * 86_400 +
        (index % 15_000 < 10_000 ? (index % 15_000) * 0.4 : 4_000 + ((index % 15_000) - 10_000) * 16),
    ],
    ['long after a first row', (index: number) => (index === 0 ? -1e8 : index)],
  ])('scans 60 pages that are spread %s in a quarter as many rounds', async (_spread, getSeconds) => {
    const rows = Array.from({ length: 60_000 }, (_, index) => ({
      id: String(index),
      created_at: { instant: BigInt(Math.round(getSeconds(index) * 1000)) * 1_000_000n },
    }));
    const { searchPage, queries } = createVendor(rows);
    // Calls that are made together are answered together, as by a vendor that takes the same time for each.
    let round: Promise<unknown> | undefined;
    let [rounds, found] = [0, 0];
    const searchSlowly = async (query) => {
      await (round ??= setImmediate().then(() => ((round = undefined), rounds++)));
      return searchPage(query);
    };

    await scanAll(searchSlowly, {}, (step) => (found += step.rows.length));

    expect(found).toBe(60_000);
    expect(rounds).toBeLessThanOrEqual(15);
    expect(queries.length).toBeLessThanOrEqual(75);
  });

  it('emits each row once in a concurrent scan of spans, however the rows are spread', async () => {
    const burst = fc.record({
      rows: fc.constantFrom(1, 700, 5000),
      stepMicros: fc.constantFrom(0, 1, 90, 1e6),
    });
    await fc.assert(
      fc.asyncProperty(fc.array(burst, { maxLength: 6 }), async (bursts) => {
        let instant = 0n;
        const rows = bursts
          .flatMap(({ rows, stepMicros }) => Array(rows).fill(BigInt(stepMicros) * 1000n))
          .map((step, index) => ({
            id: String((index * 7919) % 100_003),
            created_at: { instant: (instant += step) },
          }));
        const found = [];
        await scanAll(createVendor(rows).searchPage, {}, (step) => found.push(...step.rows));
        expect(getSortedIds(found)).toEqual(getSortedIds(rows));
      }),
      { seed: 1, numRuns: 25 },
    );
  });
});
