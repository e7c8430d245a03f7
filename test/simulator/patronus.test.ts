import { describe, expect, it } from 'vitest';
import { generateDataset, createResult, type SimulatedResult } from '../../src/simulator/dataset.ts';
import type { SimulatorOptions } from '../../src/simulator/simulator.ts';
import { startVendors } from './vendors.ts';

const UUID = '0b6f4c1e-7a52-4d0c-9c55-3f1d2e8a9b10';

const startPatronus = (rows: Partial<SimulatedResult>[], options?: Partial<SimulatorOptions>) => {
  const results = rows.map((row, index) => createResult({ id: String(index + 1), ...row }));
  return startVendors({ dataset: { journeys: [], testRuns: [], results }, ...options });
};
const toTimestamp = (microsecond: number) => `2026-11-01T12:00:00.00000${microsecond}Z`;

describe('simulated Patronus search', () => {
  it('truncates silently at 1,000 rows, and breaks ties differently for each request', async () => {
    const { post, searchIds } = await startPatronus(Array(2500).fill({}));

    const ids = await searchIds({});

    expect(ids).toHaveLength(1000);
    expect(Object.keys((await (await post({})).json()) as object)).toEqual(['results']);
    expect(await searchIds({})).toEqual(ids);
    expect(new Set(await searchIds({ limit: 1000 }))).not.toEqual(new Set(ids));
  });

  it.each([
    ['exclusive', ['2']],
    ['inclusive', ['3', '2', '1']],
  ] as const)('can treat time and score bounds as %s', async (bounds, expected) => {
    const rows = [1, 2, 3].map((n) => ({ created_at: toTimestamp(n), score_raw: n }));
    const { searchIds } = await startPatronus([...rows, { created_at: null, score_raw: null }], { bounds });

    const times = {
      after_datetime: toTimestamp(1),
      before_datetime: '2026-11-01T13:00:00.000003000+01:00',
    };
    expect(await searchIds(times)).toEqual(expected);
    expect(await searchIds({ score_raw_min: 1, score_raw_max: 3 })).toEqual(expected);
    expect(
      await searchIds({ after_datetime: '0001-01-01T00:00:00', before_datetime: '9999-12-31T23:59:59Z' }),
    ).toHaveLength(3);
  });

  it.each([
    ['created_at', 'last', ['1', '2', '3']],
    ['-created_at', 'last', ['2', '1', '3']],
    ['-created_at', 'first', ['3', '2', '1']],
    ['dataset_sample_id', 'last', ['3', '1', '2']],
    ['-dataset_sample_id', 'last', ['2', '1', '3']],
  ] as const)('sorts by %s with undated rows %s', async (order, undated, expected) => {
    const rows = [
      { created_at: toTimestamp(1), dataset_sample_id: 10 },
      { created_at: toTimestamp(2), dataset_sample_id: null },
      { created_at: null, dataset_sample_id: 9 },
    ];
    const { searchIds } = await startPatronus(rows, { undated });

    expect(await searchIds({ order })).toEqual(expected);
  });

  it('reads and writes integers past 2^53 exactly', async () => {
    const ids = ['115235600959424860', '115235600959424861', '115235600959424862'];
    const { post, searchIds } = await startPatronus(ids.map((id) => ({ id, evaluation_run_id: BigInt(id) })));
    const between = `{"after_id":${ids[0]},"before_id":${ids[2]}}`;

    expect(await searchIds(between)).toEqual([ids[1]]);
    expect(await (await post(between)).text()).toContain(`"evaluation_run_id":${ids[1]}`);
  });

  it.each<[object, Partial<SimulatedResult>?]>([
    [{ app: 'other' }],
    [{ project_id: UUID }],
    [{ experiment_id: '7' }],
    [{ dataset_id: 'golden' }],
    [{ evaluator_id: 'lynx' }],
    [{ evaluator_family: 'Lynx' }],
    [{ evaluator_profile_public_id: UUID }],
    [{ criteria: 'other' }],
    [{ profile_name: 'other' }],
    [{ pass: false }],
    [{ favorite: true }],
    [{ explain_strategy: 'always' }],
    [{ evaluation_type: 'annotation' }],
    [{ tags: { a: '1', b: '2' } }],
    [{ evaluation_run_id: '7' }, { evaluation_run_id: 7 }],
    [{ explain: true }, { explanation: 'Because.' }],
    [{ evaluation_feedback_status: 'negative' }, { evaluation_feedback: false }],
  ])('filters by %j', async (filter, match = filter) => {
    const { searchIds } = await startPatronus([{ tags: { a: '1' } }, match, { tags: { b: '2' } }]);

    expect(await searchIds(filter)).toEqual(['2']);
  });

  it.each([
    ['exact', []],
    ['ignored', ['1']],
  ] as const)('can match tags with case %s', async (tagCase, expected) => {
    const { searchIds } = await startPatronus([{ tags: { case: 'A' } }], { tagCase });

    expect(await searchIds({ tags: { case: 'a' } })).toEqual(expected);
  });

  it.each([
    '',
    '[]',
    '{"offset":1}',
    '{"limit":0}',
    '{"limit":1001}',
    '{"order":"id"}',
    '{"after_id":"1"}',
    '{"project_id":"mine"}',
    '{"after_datetime":"2026-02-30T00:00:00Z"}',
  ])('answers 422 to the body %s', async (body) => {
    const { post } = await startPatronus([]);

    expect((await post(body)).status).toBe(422);
  });

  it('pages through 250,000 results and looks up their tags without scanning them', async () => {
    const dataset = generateDataset({ testCases: 500, unrelatedResults: 248_500 });
    const { search } = await startVendors({ dataset, bounds: 'inclusive' });

    const seen = new Set<string>();
    for (let page = await search({}); ; page = await search({ before_datetime: page.at(-1)?.created_at })) {
      for (const { id } of page) seen.add(id);
      if (page.length < 1000) break;
    }
    expect(seen.size).toBe(250_000);

    for (const { testCaseId } of dataset.journeys.flatMap(({ testCases }) => testCases)) {
      expect(await search({ tags: { confident_test_case_id: testCaseId } })).toHaveLength(3);
    }
  });
});

describe('the other simulated Patronus endpoints', () => {
  it('serve one result, the tags in use and the caller', async () => {
    const rows = [1, 2].map((n) => ({ created_at: toTimestamp(n), tags: { team: 'support' } }));
    const { read, request } = await startPatronus(rows);

    expect((await read('/v1/evaluation-results/2')).evaluation_result.id).toBe('2');
    expect((await request('/v1/evaluation-results/3')).status).toBe(404);
    expect((await read('/v1/evaluation-results/tags')).tags).toEqual([
      { key: 'team', value: 'support', created_at: toTimestamp(1), last_used: toTimestamp(2) },
    ]);
    expect(await read('/v1/whoami')).toHaveProperty('caller.api_key.account.name');
  });
});
