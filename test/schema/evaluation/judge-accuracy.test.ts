import { setTimeout } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { AgedAccount } from '../../../src/simulator/aged/account.ts';
import { startGateway } from '../../gateway.ts';
import { createLinkedResult, expectCloseTo, startJourney } from '../../fixtures/journey.ts';

const QUERY = `query ($filter: EvaluationFilter) {
  judgeAccuracy(filter: $filter) { criteria upheld { passed failed } falsePasses falseFailures }
}`;

const createReviewed = (count, criteria, pass, evaluation_feedback, fields = {}) =>
  Array.from({ length: count }, () => ({ criteria, pass, evaluation_feedback, ...fields }));

const results = [
  ...createReviewed(9, 'patronus:no-pii', true, true),
  ...createReviewed(1, 'patronus:no-pii', true, false, { app: 'chat' }),
  ...createReviewed(4, 'tone', false, true),
  ...createReviewed(2, 'tone:3', true, false),
  ...createReviewed(34, 'tone', false, false),
  ...createReviewed(1, 'brevity', false, false),
  ...createReviewed(5, 'tone', false, null),
  ...createReviewed(5, 'unreviewed', true, null),
  ...createReviewed(3, 'score-only', null, false),
  ...createReviewed(3, 'tone', true, false, { evaluation_type: 'annotation' }),
];

it("counts the feedback on each judge's verdicts, least trusted first, with only a Patronus key", async () => {
  const { data } = await startJourney({ results }, { CONFIDENT_API_KEY: '' });

  expect((await data(QUERY)).judgeAccuracy).toEqual([
    { criteria: 'tone', upheld: { passed: 4, failed: 36 }, falsePasses: 2, falseFailures: 34 },
    { criteria: 'brevity', upheld: { passed: 0, failed: 1 }, falsePasses: 0, falseFailures: 1 },
    { criteria: 'patronus:no-pii', upheld: { passed: 9, failed: 1 }, falsePasses: 1, falseFailures: 0 },
  ]);
  expect(
    await data('{ judgeAccuracy(filter: { criteria: "no-pii" }) { upheld { rate lower upper } } }'),
  ).toEqual({
    judgeAccuracy: [{ upheld: { rate: 0.9, lower: expectCloseTo(0.59585), upper: expectCloseTo(0.98212) } }],
  });
  expect((await data(QUERY, { filter: { app: 'chat' } })).judgeAccuracy).toMatchObject([
    { upheld: { passed: 0, failed: 1 } },
  ]);
});

it.each([
  [{ evaluationFeedbackStatus: 'NEGATIVE' }, 'filter.evaluationFeedbackStatus would decide'],
  [{ evaluationFeedbackStatus: 'NOT_GIVEN' }, 'filter.evaluationFeedbackStatus would decide'],
  [{ textContains: 'fee' }, 'filter.textContains applies only'],
])('rejects the filter %j before any vendor call', async (filter, message) => {
  const { query, simulator } = await startJourney({ results });

  expect((await query(QUERY, { filter })).errors[0].message).toContain(message);
  expect(simulator.calls).toEqual([]);
});

it('is an error, not an empty list, when Patronus rejects the search', async () => {
  const { query, simulator } = await startJourney({ results });
  simulator.fail({ status: 401 });

  expect(await query(QUERY)).toMatchObject({ data: { judgeAccuracy: null }, codes: ['VENDOR_UNAUTHORIZED'] });
});

it('shows changed feedback on an old, already stored result within CACHE_TTL_SECONDS', async () => {
  const { data, dataset } = await startJourney(
    { cases: [{}], results: [createLinkedResult('c1', { criteria: 'tone', pass: false })] },
    { CACHE_TTL_SECONDS: '0.1' },
  );
  await data(
    '{ evaluationGroups { count } journey(id: "j") { results { evaluationSummary { passRate { failed } } } } }',
  );

  for (const [feedback, expected] of [
    [null, []],
    [false, [{ passed: 0, failed: 1 }]],
    [true, [{ passed: 1, failed: 0 }]],
    [null, []],
  ]) {
    dataset.results[0].evaluation_feedback = feedback;
    await setTimeout(150);
    expect((await data(QUERY)).judgeAccuracy.map(({ upheld }) => upheld)).toEqual(expected);
  }
});

it('reads only the reviewed results of an account of two million', async () => {
  const dataset = new AgedAccount({ productionPerDay: 5_000 });
  for (let index = 0; index < 1_500; index++) {
    const created_at = new Date(Date.now() - index * 5 * 3_600_000).toISOString();
    dataset.addResult({ criteria: 'tone', evaluation_feedback: index % 10 > 0, created_at });
  }
  const { data, simulator } = await startGateway({ dataset });

  expect((await data(QUERY)).judgeAccuracy).toMatchObject([{ upheld: { passed: 1_350, failed: 150 } }]);
  expect(simulator.served.calls).toBe(2);
  expect(simulator.served.bytes).toBeLessThan(4_500_000);
});
