import { describe, expect, it } from 'vitest';
import { createCases, ERRORED, createPassingCases, startReleases } from './releases.ts';

describe('holds a release', () => {
  it('when a Patronus criterion falls and Confident sees no change', async () => {
    const { review } = await startReleases([
      createCases(60, { criteria: { 'no-pii': true } }),
      createCases(60, (n) => ({ criteria: { 'no-pii': n < 20 } })),
    ]);
    expect(await review()).toMatchObject({
      decision: 'HOLD',
      blocking: [
        {
          kind: 'METRIC_FELL',
          vendor: 'PATRONUS',
          metricName: 'no-pii',
          message: `Patronus's criterion "no-pii" fell from 60 of 60 to 20 of 60 in this journey.`,
          testCases: { totalCount: 40 },
        },
      ],
    });
  });

  it('when a new path passes nothing', async () => {
    const { review } = await startReleases([
      createCases(50),
      [...createCases(50), ...createPassingCases(0, 30, { path: 'ac' })],
    ]);
    expect((await review()).blocking).toMatchObject([
      {
        kind: 'NEW_AND_FAILING',
        stateIds: ['a', 'c'],
        message: 'Confident passed only 0 of 30 test cases on A > C, with no earlier verdicts to compare.',
        testCases: { totalCount: 30 },
      },
    ]);
  });

  it('when a new path fails an old criterion that Confident does not check', async () => {
    const old = createCases(50, { criteria: { 'no-pii': true } });
    const { review } = await startReleases([
      old,
      [...old, ...createCases(20, { path: 'ac', criteria: { 'no-pii': false } })],
    ]);
    expect((await review()).blocking).toMatchObject([
      { kind: 'NEW_AND_FAILING', stateIds: ['a', 'c'], metricName: 'no-pii' },
    ]);
  });

  it('when a metric that was failing is skipped from now on', async () => {
    const { review } = await startReleases([
      createCases(100, (n) => ({ metrics: { Tone: true, Policy: n >= 30 } })),
      createCases(100, { metrics: { Tone: true, Policy: 'skipped' } }),
    ]);
    expect((await review()).blocking).toMatchObject([
      {
        kind: 'METRIC_MISSING',
        message: `Confident's metric "Policy" has no verdict now, where it passed 70 and failed 30 in the baseline.`,
      },
    ]);
    expect((await review('policy: { allow: [METRIC_MISSING] }')).decision).toBe('PASS');
  });

  it('when dropping a metric hides the fall of another', async () => {
    const { review } = await startReleases([
      createCases(100, (n) => ({ metrics: { Tone: true, Policy: n >= 30 } })),
      createCases(100, (n) => ({ metrics: { Tone: n >= 30 } })),
    ]);
    expect((await review()).blockingKinds).toContain('PASS_RATE_FELL');
  });

  it.for([0, 95])('when a judge errors on 95 test cases that still pass, after %i before', async (before) => {
    const erroring = (count) =>
      createCases(100, (n) => ({ metrics: { Tone: true, Policy: n < count ? 'error' : true } }));
    const { review, queryJourneyReview } = await startReleases([erroring(before), erroring(95)]);

    expect((await review()).blocking).toMatchObject([
      {
        kind: 'VERDICTS_MISSING',
        message: `Confident's metric "Policy" errored on 95 of 100 test cases, against ${before} of 100 in the baseline.`,
        testCases: { totalCount: 95 },
      },
    ]);
    expect((await queryJourneyReview('metrics { candidate { name errored } }')).metrics).toEqual([
      { candidate: { name: 'Policy', errored: 95 } },
      { candidate: { name: 'Tone', errored: 0 } },
    ]);
  });

  it('when 400 test cases shrink to 25', async () => {
    const { review } = await startReleases([createCases(400), createCases(25)]);
    expect((await review()).blocking.map(({ message }) => message)).toEqual([
      'The number of test cases fell from 400 to 25 on A > B.',
      'The number of test cases fell from 400 to 25 in this journey.',
    ]);
  });

  it('when one path shrinks from 100 test cases to 1', async () => {
    const { review } = await startReleases([
      [...createCases(300), ...createCases(100, { path: 'ac' })],
      [...createCases(300), ...createCases(1, { path: 'ac' })],
    ]);
    expect((await review()).blocking).toMatchObject([{ kind: 'TEST_CASES_MISSING', stateIds: ['a', 'c'] }]);
  });

  it('when 160 of 200 test cases error and the rest pass', async () => {
    const judged = (n) => ({ metrics: { Tone: n % 4 > 0 }, criteria: { polite: true } });
    const { review, verdict } = await startReleases([
      createCases(200, judged),
      createCases(200, (n) => (n < 160 ? ERRORED : judged(1))),
    ]);
    expect((await review()).blocking.map(({ message }) => message)).toEqual([
      '160 of 200 test cases errored or are undecided on A > B, against 0 of 200 in the baseline.',
      '160 of 200 test cases errored or are undecided in this journey, against 0 of 200 in the baseline.',
    ]);
    expect(await verdict()).toBe('INCOMPLETE');
  });

  it('when nine stable scenarios of 90 break, and none is fixed', async () => {
    const { review } = await startReleases([createPassingCases(70, 90), createPassingCases(61, 90)]);
    expect((await review()).blocking).toMatchObject([
      { kind: 'PASS_RATE_FELL', stateIds: ['a', 'b'], adjustedPValue: 1 / 512 },
      { kind: 'PASS_RATE_FELL', stateIds: null, adjustedPValue: 1 / 512 },
    ]);
  });

  it('when a small path stops passing, though that is not significant', async () => {
    const { review } = await startReleases([
      [...createCases(50), ...createPassingCases(4, 5, { path: 'ac' })],
      [...createCases(50), ...createPassingCases(0, 5, { path: 'ac' })],
    ]);
    expect((await review()).blocking).toMatchObject([
      { message: "Confident's pass rate fell from 4 of 5 to 0 of 5 on A > C.", adjustedPValue: null },
    ]);
  });

  it('when conversations stray from their path', async () => {
    const { review } = await startReleases([
      createCases(30),
      createCases(30, (n) => ({ actualPath: n < 12 ? 'ac' : 'ab' })),
    ]);
    expect((await review()).blocking[0].message).toBe(
      'The follow rate fell from 30 of 30 to 18 of 30 on A > B.',
    );
  });

  it('when new, easy test cases hide a fall, and says so', async () => {
    const easy = createCases(200, (n) => ({ name: `easy ${n}` }));
    const { review } = await startReleases([
      createPassingCases(20, 40),
      [...createPassingCases(10, 40), ...easy],
    ]);
    expect((await review()).blocking[0].message).toMatch(/changed mix .* 20 of 40 before and 210 of 240 now/);
  });

  it('when Patronus has judged far fewer test cases', async () => {
    const judging = (count) => createCases(100, (n) => ({ criteria: n < count ? { polite: true } : {} }));
    const { review, queryJourneyReview } = await startReleases([judging(100), judging(25)]);

    expect((await review()).blocking).toMatchObject([{ kind: 'VERDICTS_MISSING', vendor: 'PATRONUS' }]);
    expect(await queryJourneyReview('baseline { linkedShare } candidate { identifier linkedShare }')).toEqual(
      {
        baseline: { linkedShare: 1 },
        candidate: { identifier: 'v2', linkedShare: 0.25 },
      },
    );
  });

  it('when the first release mostly fails', async () => {
    const { review } = await startReleases([createPassingCases(3, 30)]);
    expect((await review()).findings.map(({ kind, blocking }) => [kind, blocking])).toEqual([
      ['NEW_AND_FAILING', true],
      ['NO_BASELINE', false],
      ['NOT_LINKED', false],
    ]);
  });
});

describe('passes a release', () => {
  it('when one or two test cases error on each side', async () => {
    const { review, verdict } = await startReleases([
      createCases(28, (n) => (n === 0 ? ERRORED : {})),
      createCases(28, (n) => (n > 25 ? ERRORED : {})),
    ]);
    expect((await review()).decision).toBe('PASS');
    expect(await verdict()).toBe('INCONCLUSIVE');
  });

  it('when a stricter Patronus criterion is added', async () => {
    const { review, journey } = await startReleases([
      createCases(100, { criteria: { polite: true } }),
      createCases(100, (n) => ({ criteria: { polite: true, concise: n < 60 } })),
    ]);
    expect(await review()).toMatchObject({ decision: 'PASS', findings: [] });
    expect(
      await journey('compare(measure: EVALUATION_PASS_RATE) { verdict candidateRate { rate } }'),
    ).toEqual({
      compare: { verdict: 'INCONCLUSIVE', candidateRate: { rate: 1 } },
    });
  });

  it("when only people's annotations fail", async () => {
    const createRelease = (isAnnotated) =>
      createCases(60, (index) =>
        isAnnotated && index < 3
          ? { criteria: { 'no-pii': false }, result: { evaluation_type: 'annotation' } }
          : { criteria: { 'no-pii': true } },
      );
    const { review } = await startReleases([createRelease(false), createRelease(true)]);
    expect((await review('policy: { critical: ["no-pii"] }')).decision).toBe('PASS');
  });

  it('when a stricter Confident metric is added', async () => {
    const { review } = await startReleases([
      createCases(100, { metrics: { Tone: true } }),
      createCases(100, (n) => ({ metrics: { Tone: true, Brevity: n < 60 } })),
    ]);
    expect((await review()).decision).toBe('PASS');
  });

  it('when Patronus judges a different sample, with an updated evaluator', async () => {
    const sample = (rest, evaluator_id) =>
      createCases(100, (n) =>
        n % 5 === rest ? { criteria: { polite: true }, result: { evaluator_id } } : {},
      );
    const { review, queryJourneyReview } = await startReleases([sample(0, 'judge-1'), sample(1, 'judge-2')]);

    expect(await review()).toMatchObject({
      decision: 'PASS',
      findings: [
        {
          kind: 'JUDGE_CHANGED',
          message: `Patronus's criterion "polite" changed its evaluator from "judge-1" to "judge-2".`,
        },
      ],
    });
    expect(
      (await queryJourneyReview('metrics { baseline { evaluatorId } candidate { evaluatorId errored } }'))
        .metrics,
    ).toEqual([
      { baseline: { evaluatorId: 'judge-1' }, candidate: { evaluatorId: 'judge-2', errored: null } },
    ]);
  });

  it('when a fall could be chance among many journeys, and still lists it', async () => {
    const noisy = (offset) =>
      [...'klmnopqr'].flatMap((journey) =>
        createCases(20, (n) => ({ journey, success: (n + offset) % 4 > 0 })),
      );
    const { review } = await startReleases([
      [...createPassingCases(30, 30), ...noisy(0)],
      [...createPassingCases(25, 30), ...noisy(1)],
    ]);

    const { decision, findings } = await review();
    expect(decision).toBe('PASS');
    expect(findings[0]).toMatchObject({ kind: 'PASS_RATE_FELL', blocking: false });
    expect(findings[0].message).toMatch(/though chance could explain it/);
    expect((await review('journeyIds: ["j"]')).decision).toBe('HOLD');
  });
});

describe('a policy', () => {
  const judged = createCases(100, (n) => ({ success: n >= 10, criteria: { 'patronus:no-pii': n >= 2 } }));

  it.for([
    ['minimums: [{ passRate: 0.9 }]', undefined],
    [
      'minimums: [{ passRate: 0.91 }]',
      'Confident passed 90 of 100 test cases, which is below the minimum of 91%.',
    ],
    ['minimums: [{ metric: { vendor: PATRONUS, name: "patronus:no-pii" }, passRate: 0.98 }]', undefined],
    [
      'minimums: [{ metric: { vendor: PATRONUS, name: " No-PII " }, passRate: 0.99 }]',
      `Patronus's criterion "patronus:no-pii" passed 98 of 100 test cases, which is below the minimum of 99%.`,
    ],
    ['margin: 0.1', undefined],
    [
      'margin: 0.05',
      "Confident's pass rate went from 90 of 100 to 90 of 100, which leaves open a fall of 8.8 points where the margin is 5.",
    ],
    ['margin: 0.05, allow: [MARGIN_NOT_MET]', undefined],
  ])('of %s', async ([policy, message]) => {
    const { review } = await startReleases([judged, judged]);
    const { decision, blocking } = await review(`policy: { ${policy} }`);
    expect([decision, blocking[0]?.message]).toEqual([message ? 'HOLD' : 'PASS', message]);
  });
});

it('keeps a message on one line, and gives ids where the names of states cannot be read', async () => {
  const { review, simulator } = await startReleases([
    createCases(20, { metrics: { 'Two\nlines\u001b': true } }),
    createCases(20, { metrics: { 'Two\nlines\u001b': false } }),
  ]);
  simulator.fail({ status: 403 }, { path: /journeys\/j$/ });

  expect((await review()).blocking.map(({ message }) => message)).toEqual([
    "Confident's pass rate fell from 20 of 20 to 0 of 20 on a > b.",
    `Confident's metric "Two lines" fell from 20 of 20 to 0 of 20 in this journey.`,
    "Confident's pass rate fell from 20 of 20 to 0 of 20 in this journey.",
  ]);
});
