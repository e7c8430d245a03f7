import { expect, it } from 'vitest';
import { createCases, createPassingCases, repeat, startReleases } from './releases.ts';

it('lists one cause, with the other findings under it, and a second cause separately', async () => {
  const createRelease = (isBroken) => [
    ...createCases(20, { metrics: { Tone: !isBroken }, criteria: { polite: true } }),
    ...createCases(40, (index) => ({
      path: 'ac',
      metrics: { Tone: true },
      criteria: { polite: !isBroken || index >= 12 },
    })),
  ];
  const { queryJourneyReview } = await startReleases([createRelease(false), createRelease(true)]);

  const { findings } = await queryJourneyReview(
    'findings { kind metricName isCause symptoms { kind metricName } }',
  );

  expect(findings.filter(({ isCause }) => isCause)).toMatchObject([
    { kind: 'PASS_RATE_FELL', symptoms: [{ metricName: 'Tone' }, { kind: 'PASS_RATE_FELL' }] },
    { metricName: 'polite', symptoms: [{ metricName: 'polite' }] },
  ]);
});

it.for([
  ['b', ', and most new failures are at B.'],
  ['bc', ' in this journey.'],
])('names the step with the new failures, if one stands out (%s)', async ([brokenStates, ending]) => {
  const createRelease = (states) =>
    createCases(60, (index) => ({
      path: 'abc',
      criteria: { polite: index < 14 ? 'a' : index < 26 ? states : '' },
    }));
  const { queryJourneyReview } = await startReleases([createRelease(''), createRelease(brokenStates)]);

  const { findings } = await queryJourneyReview('findings { message failingState { id } }');

  expect(findings).toEqual([
    {
      message: expect.stringContaining(ending),
      failingState: brokenStates === 'b' ? { id: 'b' } : null,
    },
  ]);
});

it('lists the scenarios of a hold by Patronus alone, by stability and in natural order', async () => {
  const createRelease = (failingIndexes: number[]) =>
    createCases(30, (index) => ({
      name: `Scenario ${index}`,
      // Confident never passes scenario 9.
      success: index !== 9,
      criteria: { polite: failingIndexes.includes(index) ? (index === 20 ? 'a' : 'b') : '' },
      result: { explanation: `Reason ${index}` },
    }));
  const broken = createRelease([1, 2, 9, 10, 11, 12, 13, 20]);
  const { queryJourneyReview } = await startReleases([
    createRelease([1]),
    ...repeat(3, createRelease([])),
    broken,
    broken,
  ]);

  const { heldBy, scenarios, failureGroups } = await queryJourneyReview(`heldBy
    scenarios(change: NEWLY_FAILING) { nodes {
      name failingReleaseCount failingSince { identifier } earlierPassRate { passed failed }
      failedMetrics { vendor name } failure { vendor metricName reason state { name } testCase { id } }
    } }
    failureGroups { metricName state { id } scenarios { totalCount } }`);

  expect(heldBy).toBe('PATRONUS');
  expect(scenarios.nodes.map(({ name }) => Number(name.split(' ')[1]))).toEqual([
    2, 9, 10, 11, 12, 13, 20, 1,
  ]);
  expect(scenarios.nodes[0]).toEqual({
    name: 'Scenario 2',
    failingReleaseCount: 2,
    failingSince: { identifier: 'v5' },
    earlierPassRate: { passed: 4, failed: 1 },
    failedMetrics: [{ vendor: 'PATRONUS', name: 'polite' }],
    failure: {
      vendor: 'PATRONUS',
      metricName: 'polite',
      reason: 'Reason 2',
      state: { name: 'B' },
      testCase: { id: 'run-6-002' },
    },
  });
  expect(failureGroups).toEqual([
    { metricName: 'polite', state: { id: 'b' }, scenarios: { totalCount: 7 } },
    { metricName: 'polite', state: { id: 'a' }, scenarios: { totalCount: 1 } },
  ]);
});

it("gives a Confident metric's reason, preferring one that newly fails", async () => {
  const createRelease = (isBroken) =>
    createCases(1, { metrics: { Brevity: !isBroken, Tone: { success: false, reason: 'Old.' } } });
  const [before, after] = [createRelease(false), createRelease(true)];
  after[0].metrics.Brevity = { success: false, reason: 'Too long.' };
  const { queryJourneyReview } = await startReleases([before, after]);

  expect(
    (await queryJourneyReview('scenarios { nodes { failure { metricName reason state { id } } } }')).scenarios
      .nodes,
  ).toEqual([{ failure: { metricName: 'Brevity', reason: 'Too long.', state: null } }]);
});

it('lists the scenarios that are gone, without blocking', async () => {
  const { review } = await startReleases([createCases(12), createCases(8)]);

  expect(await review()).toMatchObject({
    decision: 'PASS',
    findings: expect.arrayContaining([
      expect.objectContaining({
        message: '4 scenarios of the baseline are gone: "s8", "s9", "s10" and 1 more.',
      }),
    ]),
  });
});

it('holds for a retry that fails, and lists its scenarios', async () => {
  const retry = { identifier: 'v2', cases: createPassingCases(20, 30), minutesLater: 10 };
  const { review, queryJourneyReview } = await startReleases([createCases(30), createCases(30), retry]);

  expect((await review()).blocking[0]).toMatchObject({
    message: "Confident's pass rate fell from 30 of 30 to 20 of 30 on A > B, in attempt 2.",
    testCases: { totalCount: 10 },
  });
  expect(
    (await queryJourneyReview('scenarios(change: NEWLY_FAILING) { totalCount }')).scenarios.totalCount,
  ).toBe(10);
});

it.for([
  ['Be kind.', ['systemPrompt']],
  ['Be brief.', []],
] as const)(
  'says whether a templated prompt may have changed (%s)',
  async ([instruction, uncomparedSettings]) => {
    const createRelease = (text) =>
      createCases(10, (index) => ({
        criteria: { polite: true },
        result: { evaluated_model_system_prompt: `${text} The customer is number ${index}.` },
      }));
    const { queryJourneyReview } = await startReleases([
      createRelease('Be brief.'),
      createRelease(instruction),
    ]);

    expect(await queryJourneyReview('changedSettings { name } uncomparedSettings')).toEqual({
      changedSettings: [],
      uncomparedSettings,
    });
  },
);
