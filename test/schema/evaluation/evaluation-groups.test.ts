import { expect, it } from 'vitest';
import { expectCloseTo, startJourney } from '../../fixtures/journey.ts';

const results = [
  { criteria: 'polite', pass: true, score_raw: 0.9, app: 'web', tags: { team: 'red' }, dataset_id: 'd1' },
  { criteria: 'polite', pass: false, score_raw: 0.2, app: 'web', created_at: '2026-11-01T23:30:00-01:00' },
  { criteria: 'polite', pass: null, score_raw: null, app: null, experiment_id: '7' },
  { criteria: 'true', pass: true, score_raw: 4, app: 'shop', evaluator_id: 'lynx', tags: { team: 'blue' } },
];

it('totals each criterion, leaving missing verdicts and scores out of its rate and mean', async () => {
  const { data } = await startJourney({ results });

  const { evaluationGroups } = await data(
    '{ evaluationGroups { key count passRate { passed failed } averageScore } }',
  );

  expect(evaluationGroups).toEqual([
    { key: 'polite', count: 3, passRate: { passed: 1, failed: 1 }, averageScore: expectCloseTo(0.55) },
    { key: 'true', count: 1, passRate: { passed: 1, failed: 0 }, averageScore: 4 },
  ]);
});

it.each([
  ['groupBy: null', 'polite 3, true 1'],
  ['groupBy: EVALUATOR', 'judge-large-2024-08-08 3, lynx 1'],
  ['groupBy: APP', 'shop 1, web 2, null 1'],
  ['groupBy: EXPERIMENT', '7 1, null 3'],
  ['groupBy: DATASET', 'd1 1, null 3'],
  ['groupBy: DAY', '2026-11-01 3, 2026-11-02 1'],
  // A retired alias of America/Los_Angeles, which Intl still resolves.
  ['groupBy: DAY, timeZone: "US/Pacific-New"', '2026-11-01 4'],
  ['groupBy: DAY, timeZone: "Pacific/Auckland"', '2026-11-02 4'],
  ['groupBy: DAY, timeZone: null, thenBy: null', '2026-11-01 3, 2026-11-02 1'],
  ['groupBy: HOUR', '2026-11-01T12:00+00:00 3, 2026-11-02T00:00+00:00 1'],
  ['groupBy: MONTH', '2026-11 4'],
  ['groupBy: MODEL', 'null 4'],
  ['groupBy: TAG, tag: "team"', 'blue 1, red 1, null 2'],
  ['groupBy: TAG, tag: "constructor"', 'null 4'],
  ['filter: { pass: true }', 'polite 1, true 1'],
  ['filter: { app: "till" }', ''],
])('groups with %s', async (args, expected) => {
  const { data } = await startJourney({ results });

  const { evaluationGroups } = await data(`{ evaluationGroups(${args}) { key count } }`);

  expect(evaluationGroups.map(({ key, count }) => `${key} ${count}`).join(', ')).toBe(expected);
});

it.each(['groupBy: HOUR', 'groupBy: APP, thenBy: [HOUR]'])(
  'keeps the hours in order when the clocks go back, with %s',
  async (args) => {
    const { data } = await startJourney({
      results: ['00:30', '01:30', '02:30'].map((time) => ({ created_at: `2026-10-25T${time}:00Z` })),
    });

    const { evaluationGroups } = await data(
      `{ evaluationGroups(${args}, timeZone: "Europe/Berlin") { keys } }`,
    );

    expect(evaluationGroups.map(({ keys }) => keys.at(-1))).toEqual([
      '2026-10-25T02:00+02:00',
      '2026-10-25T02:00+01:00',
      '2026-10-25T03:00+01:00',
    ]);
  },
);

it('gives no mean for a group whose scores share no scale', async () => {
  const { data } = await startJourney({ results });

  const { evaluationGroups } = await data(
    '{ evaluationGroups(groupBy: DAY) { averageScore score { p50 } } }',
  );

  expect(evaluationGroups).toEqual([
    { averageScore: null, score: null },
    { averageScore: 0.2, score: { p50: 0.2 } },
  ]);
});

it('answers a weekly report, by local week, criterion and model', async () => {
  const createJudgedResult = (created_at: string, score_raw: number, seconds: number, changes = {}) => ({
    created_at,
    score_raw,
    criteria: 'polite',
    evaluated_model_name: 'large',
    evaluation_duration: `PT${seconds}S`,
    usage_tokens: 2e9,
    ...changes,
  });
  const { data } = await startJourney({
    results: [
      createJudgedResult('2026-10-25T22:59:59Z', 0.5, 9),
      createJudgedResult('2026-10-25T23:00:00Z', 0, 1),
      createJudgedResult('2026-10-27T12:00:00Z', 1, 3, { usage_tokens: 3e9 }),
      createJudgedResult('2026-10-28T12:00:00Z', 1, 3, { evaluated_model_selected_model: 'small' }),
      createJudgedResult('2026-10-28T12:00:00Z', 1, 3, {
        criteria: 'true',
        usage_tokens: null,
        evaluation_duration: null,
      }),
    ],
  });

  const { evaluationGroups: groups } = await data(`{
    evaluationGroups(groupBy: WEEK, thenBy: [CRITERIA, MODEL], timeZone: " europe/berlin ") {
      key keys count usageTokens score { count min p10 p50 p90 p95 max } duration { p50 }
    }
  }`);

  expect(groups.map(({ keys }) => keys.join(' '))).toEqual([
    '2026-10-19 polite large',
    '2026-10-26 polite large',
    '2026-10-26 polite small',
    '2026-10-26 true large',
  ]);
  expect(groups[1]).toMatchObject({
    key: '2026-10-26',
    count: 2,
    usageTokens: 5e9,
    score: { count: 2, min: 0, p10: 0.1, p50: 0.5, p90: 0.9, p95: 0.95, max: 1 },
    duration: { p50: 2 },
  });
  expect(groups[3]).toMatchObject({ usageTokens: null, duration: null });
});

it.each([
  ['groupBy: TAG', 'tag'],
  ['thenBy: [TAG]', 'tag'],
  ['tag: "team"', 'tag'],
  ['thenBy: [DAY, CRITERIA]', 'thenBy'],
  ['groupBy: DAY, timeZone: "Mars/Olympus"', 'timeZone'],
  ['groupBy: DAY, timeZone: "BST"', 'timeZone'],
  ['timeZone: ""', 'timeZone'],
])('refuses %s by name, before any call', async (args, name) => {
  const { query, simulator } = await startJourney({ results });

  const { codes, errors } = await query(`{ evaluationGroups(${args}) { key } }`);

  expect(codes).toEqual(['BAD_USER_INPUT']);
  expect(errors[0].message).toMatch(new RegExp(`^${name} `));
  expect(simulator.calls).toEqual([]);
});

/** More than a page at one instant, and then ties that straddle the edge of a page. */
const manyResults = Array.from({ length: 2500 }, (_, index) => ({
  pass: index % 5 !== 0,
  created_at: new Date(Date.UTC(2026, 10, 1, 0, index < 1200 ? 0 : Math.floor(index / 7))).toISOString(),
}));

it('counts every result once, over many pages', async () => {
  const { data } = await startJourney({ results: manyResults });

  expect(await data('{ evaluationGroups { count passRate { failed } } }')).toEqual({
    evaluationGroups: [{ count: 2500, passRate: { failed: 500 } }],
  });
});

it('gives no partial totals when a later page fails', async () => {
  const { query, simulator } = await startJourney({ results: manyResults });
  simulator.fail({ status: 403 }, { when: () => simulator.calls.length > 2 });

  expect(await query('{ evaluationGroups { count } }')).toMatchObject({
    data: { evaluationGroups: null },
    codes: ['VENDOR_UNAUTHORIZED'],
  });
});

it('gives no partial totals past the limit on vendor calls', async () => {
  const { query } = await startJourney({ results: manyResults }, { MAX_VENDOR_CALLS: '2' });

  const { data, codes } = await query('{ evaluationGroups { count } }');

  expect(data?.evaluationGroups).toBeFalsy();
  expect(codes).toEqual(['LIMIT_EXCEEDED']);
});
