import { Readable } from 'node:stream';
import { expect, it } from 'vitest';
import { generateDataset } from '../../src/simulator/dataset.ts';
import { getVendorSettings, startVendors } from '../gateway.ts';
import { serveCli } from '../process.ts';
import { JOIN, times } from '../transport/probes.ts';

const MEGABYTE = Buffer.alloc(2 ** 20, ' ');

const repeatText = (count: number, word: (index: number) => string) => times(count, word).join(' ');
const createAliases = (count: number, field: string) => repeatText(count, (index) => `a${index}: ${field}`);

/** Goes from a journey to its test cases and back, so that each cycle multiplies the result. */
function createCyclicQuery(cycleCount: number, first: number, leaf: string) {
  const cycleText = (inner: string) => `results { testCases(first: ${first}) { nodes { ${inner} } } }`;
  const selection = times(cycleCount - 1, String).reduce(
    (inner) => cycleText(`journey { ${inner} }`),
    cycleText(leaf),
  );
  return `{ journey(id: "journey-1") { ${selection} } }`;
}

async function serveInSmallHeap(settings = {}) {
  const simulator = await startVendors({ dataset: generateDataset({ testCases: 300 }) });
  return serveCli('serve', {
    ...getVendorSettings(simulator),
    NODE_OPTIONS: '--max-old-space-size=512',
    ...settings,
  });
}

it('rejects queries that would fill the heap, and keeps running', async () => {
  const { query, data } = await serveInSmallHeap();
  const doubling = repeatText(
    40,
    (index) => `fragment F${index} on Query { ...F${index + 1} ...F${index + 1} }`,
  );
  const rejected = [
    ['MAX_DEPTH', createCyclicQuery(4, 300, 'id')],
    ['MAX_OBJECTS', createCyclicQuery(3, 300, 'id')],
    ['MAX_OBJECTS', createCyclicQuery(3, 70, 'evaluations { id }')],
    ['MAX_OBJECTS', createCyclicQuery(2, 240, createAliases(99, 'evaluations { id }'))],
    ['MAX_OBJECTS', createCyclicQuery(2, 230, `journey { ${createAliases(99, 'name')} }`)],
    ['MAX_OBJECTS', createCyclicQuery(2, 240, 'journey { states { name } }')],
    ['MAX_ANSWER_MB', createCyclicQuery(2, 240, createAliases(99, 'name'))],
    ['MAX_ALIASES', `{ ${createAliases(1_000, 'journeys { id }')} }`],
    ['MAX_FIELDS', `{ ...F0 } ${doubling} fragment F40 on Query { __typename }`],
    ['MAX_TOKENS', `{ ${'journeys { id } '.repeat(50_000)} }`],
  ];

  for (const [limit, text] of rejected) {
    expect((await query(text)).errors).toMatchObject([{ message: expect.stringContaining(limit) }]);
  }
  await data(JOIN);
});

it('rejects a query whose errors would fill the heap, and keeps running', async () => {
  const { query, data } = await serveInSmallHeap({ PATRONUS_API_KEY: '' });

  expect((await query(createCyclicQuery(2, 60, createAliases(99, 'evaluations { id }')))).codes).toEqual([
    'LIMIT_EXCEEDED',
  ]);
  await data('{ journeys { id } }');
});

it('rejects a large body, chunked or not, and keeps running', async () => {
  const { post, data } = await serveInSmallHeap();
  const chunks = Array(20).fill(MEGABYTE);

  for (const body of [Buffer.concat(chunks), Readable.from(chunks)]) {
    const response = await post(undefined, { body, duplex: 'half' } as RequestInit);
    expect(response.status).toBe(413);
    expect(await response.text()).toContain('MAX_BODY_MB');
  }
  await data(JOIN);
});
