import { describe, expect, it } from 'vitest';
import { Random } from '../../../src/simulator/random.ts';
import {
  createCases,
  ERRORED,
  createPassingCases,
  repeat,
  buildReviewQuery,
  startReleases,
  type Case,
} from './releases.ts';

const [good, bad] = [createPassingCases(48, 50), createPassingCases(20, 50)];

/** Returns `nightCount` releases of 140 stable, 40 flaky and 20 mostly failing scenarios. */
function createFlakyNights(nightCount: number, isBroken: (index: number, night: number) => boolean) {
  const random = new Random(1);
  const getFailureRate = (index: number) => (index < 140 ? 0 : index < 180 ? 0.3 : 0.85);
  return Array.from({ length: nightCount }, (_, night) =>
    createCases(200, (index) => ({
      success: !random.drawBoolean(getFailureRate(index)) && !isBroken(index, night + 1),
    })),
  );
}

describe('stable scenarios that break among flaky ones', () => {
  it.for([14, 4])('hold the release while %i of 200 fail, and not after the fix', async (count) => {
    const { review, listDecisions } = await startReleases(
      createFlakyNights(18, (index, night) => index < count && night >= 14 && night < 18),
    );

    expect(await listDecisions(['v13', 'v14', 'v15', 'v17', 'v18'])).toEqual([
      'PASS',
      'HOLD',
      'HOLD',
      'HOLD',
      'PASS',
    ]);
    const { blocking, baselineRuns } = await review('candidate: { identifier: "v17" }');
    expect(baselineRuns).toEqual(['run-13']);
    expect(blocking.find(({ kind }) => kind === 'SCENARIOS_BROKE')).toMatchObject({
      message: `${count} stable scenarios now fail at Confident, since release "v14".`,
      since: { identifier: 'v14' },
      testCases: { totalCount: count },
    });
    expect(blocking.filter(({ isCause }) => isCause)).toHaveLength(1);
  });

  it('hold the release when one fails for several releases in a row', async () => {
    const { review, listDecisions } = await startReleases(
      createFlakyNights(19, (index, night) => index === 7 && night >= 14),
    );

    expect(await listDecisions(['v14'])).toEqual(['PASS']);
    expect((await review()).blocking).toMatchObject([
      { message: 'The stable scenario "s7" now fails at Confident, since release "v14".' },
    ]);
  });

  it('give the p-value of the worked example in the docs', async () => {
    const earlier = Array.from({ length: 20 }, (_, night) =>
      createCases(200, (index) => ({ success: night >= 4 || index !== night })),
    );
    const { review } = await startReleases([...earlier, createPassingCases(196, 200)]);

    expect((await review()).blocking).toMatchObject([
      { message: '4 stable scenarios now fail at Confident.', adjustedPValue: expect.closeTo(0.00036, 5) },
    ]);
  });

  it('hold the release when only Patronus fails them', async () => {
    const createRelease = (night) =>
      createCases(60, (index) => ({
        criteria: { polite: index < 50 ? index >= 4 || night < 12 : (index + night) % 3 > 0 },
      }));
    const { review } = await startReleases(Array.from({ length: 13 }, (_, night) => createRelease(night)));

    expect((await review()).blocking).toContainEqual(
      expect.objectContaining({ kind: 'SCENARIOS_BROKE', vendor: 'PATRONUS', testCases: { totalCount: 4 } }),
    );
  });
});

describe('a fall that lasts', () => {
  it('holds the fiftieth night, names where it began, and passes as soon as it is fixed', async () => {
    const { review, listDecisions, queryJourneyReview } = await startReleases([
      ...repeat(25, good),
      ...repeat(50, bad),
      good,
    ]);

    expect(await listDecisions(['v26', 'v27', 'v32', 'v50', 'v75', 'v76'])).toEqual([
      ...repeat(5, 'HOLD'),
      'PASS',
    ]);
    const { blocking, baselineRuns, skippedRuns } = await review('candidate: { identifier: "v33" }');
    expect(blocking[0]).toMatchObject({
      message: 'Confident\'s pass rate fell from 48 of 50 to 20 of 50 on A > B, since release "v26".',
      since: { identifier: 'v26' },
    });
    expect([baselineRuns, skippedRuns.length]).toEqual([['run-25'], 7]);
    const { history } = await queryJourneyReview('history { identifier }');
    expect([history.length, history[0].identifier, history[11].identifier]).toEqual([20, 'v75', 'v64']);
  });

  it('is not cleared by a partial fix', async () => {
    const { review } = await startReleases([
      ...repeat(8, good),
      ...repeat(4, bad),
      createPassingCases(38, 50),
    ]);

    expect((await review()).blocking[0]).toMatchObject({
      kind: 'PASS_RATE_FELL',
      since: { identifier: 'v9' },
    });
  });

  it('is found again after an earlier break was fixed', async () => {
    const { review } = await startReleases([good, good, ...repeat(8, bad), good, good, bad, bad]);

    expect(await review()).toMatchObject({
      baselineRuns: ['run-12'],
      blocking: { 0: { since: { identifier: 'v13' } } },
    });
  });

  it('holds when it reverts an improvement, though most of the history is as bad', async () => {
    const { listDecisions } = await startReleases([...repeat(12, bad), good, good, ...repeat(3, bad)]);

    expect(await listDecisions(['v15', 'v17'])).toEqual(['HOLD', 'HOLD']);
  });

  it('holds from early on when two points are lost each night', async () => {
    const random = new Random(2);
    const getRate = (night: number) => 0.94 - 0.02 * Math.max(night - 10, 0);
    const { listDecisions } = await startReleases(
      Array.from({ length: 37 }, (_, index) =>
        createCases(200, () => ({ success: random.drawBoolean(getRate(index + 1)) })),
      ),
    );

    expect(await listDecisions(['v10', 'v15', 'v16', 'v22', 'v37'])).toEqual(['PASS', ...repeat(4, 'HOLD')]);
  });

  it('is not a stricter metric that was added', async () => {
    const createRelease = (metrics) => createCases(50, (index) => ({ metrics: metrics(index) }));
    const { review } = await startReleases([
      ...repeat(
        6,
        createRelease(() => ({ Tone: true })),
      ),
      ...repeat(
        4,
        createRelease((index) => ({ Tone: true, Brevity: index < 35 })),
      ),
    ]);

    expect((await review()).decision).toBe('PASS');
  });
});

describe('many journeys that each fall a little', () => {
  const createRelease = (passedCount) =>
    [...'jklmnopqrs'].flatMap((journey) => createPassingCases(passedCount, 20, { journey }));

  it('hold the review together, with the totals', async () => {
    const { data, listDecisions } = await startReleases([
      createRelease(20),
      createRelease(16),
      createRelease(16),
    ]);
    const totals = '{ outcomes { passRate { passed } } followRate { passed } evaluationPassRate { passed } }';
    const selection = `findings { blocking message testCases { totalCount } } baseline ${totals} candidate ${totals}`;

    expect(
      (await data(buildReviewQuery('candidate: { identifier: "v2" }', selection))).releaseReview,
    ).toEqual({
      findings: [
        {
          blocking: true,
          message: "Confident's pass rate fell from 200 of 200 to 160 of 200 over 10 journeys together.",
          testCases: { totalCount: 40 },
        },
      ],
      baseline: {
        outcomes: { passRate: { passed: 200 } },
        followRate: { passed: 200 },
        evaluationPassRate: null,
      },
      candidate: {
        outcomes: { passRate: { passed: 160 } },
        followRate: { passed: 200 },
        evaluationPassRate: null,
      },
    });
    expect(await listDecisions(['v3'])).toEqual(['HOLD']);
    expect(await listDecisions(['v2', 'v3'], 'policy: { accept: [{ release: "v2" }] }')).toEqual([
      'PASS',
      'PASS',
    ]);
  });
});

describe('a criterion that never failed', () => {
  const createRelease = (leakCount, changes: Case = {}) =>
    createCases(20, (index) => ({ criteria: { 'no-pii': index >= leakCount }, ...changes }));

  it('holds when 4 of 20 conversations fail it after five clean releases', async () => {
    const { review } = await startReleases([...repeat(5, createRelease(0)), createRelease(4)]);

    const { blocking, findings } = await review();
    expect(blocking[0]).toMatchObject({ metricName: 'no-pii', testCases: { totalCount: 4 } });
    expect(findings.find(({ kind }) => kind === 'FIRST_FAILURE')).toMatchObject({
      blocking: false,
      isCause: false,
    });
  });

  it('holds when one does after twelve, and for as long as it goes on', async () => {
    const { review, listDecisions } = await startReleases([
      ...repeat(12, createRelease(0)),
      ...repeat(2, createRelease(1)),
      createRelease(0),
    ]);

    expect((await review('candidate: { identifier: "v13" }')).blocking).toMatchObject([
      {
        kind: 'FIRST_FAILURE',
        message: `Patronus's criterion "no-pii" never failed in 12 earlier releases, and now fails 1 of 20 test cases.`,
        testCases: { totalCount: 1 },
      },
    ]);
    expect(await listDecisions(['v14', 'v15'])).toEqual(['HOLD', 'PASS']);
  });

  it('does not hold for one failure if it has failed in another journey', async () => {
    const createBoth = (leakCount, otherCount) => [
      ...createRelease(leakCount),
      ...createRelease(otherCount, { journey: 'k' }),
    ];
    const { review } = await startReleases([
      createBoth(0, 1),
      ...repeat(11, createBoth(0, 0)),
      createBoth(1, 0),
    ]);

    expect((await review()).decision).toBe('PASS');
  });
});

describe('a small sample holds the release', () => {
  it('when a criterion stops passing on one path of a noisy journey', async () => {
    const createRelease = (night) => [
      ...createCases(200, (index) => ({ criteria: { polite: (index + night) % 2 > 0 } })),
      ...createCases(12, { path: 'ac', criteria: { polite: night === 0 } }),
    ];
    const { review } = await startReleases([createRelease(0), createRelease(1)]);

    expect((await review()).blocking).toMatchObject([
      { message: `Patronus's criterion "polite" fell from 12 of 12 to 0 of 12 on A > C.` },
    ]);
  });

  it('when 4 of 4 becomes 0 of 4, on the next night too', async () => {
    const { listDecisions } = await startReleases([
      createPassingCases(4, 4),
      createPassingCases(0, 4),
      createPassingCases(0, 4),
    ]);

    expect(await listDecisions(['v2', 'v3'])).toEqual(['HOLD', 'HOLD']);
  });

  it('when a first release only errors', async () => {
    const { review } = await startReleases([createCases(2, ERRORED)]);

    expect((await review()).blockingKinds).toEqual(['VERDICTS_MISSING']);
  });
});

describe('the baseline', () => {
  it('is not one run that is ten times the size', async () => {
    const { review } = await startReleases([good, good, createPassingCases(480, 500), good, good]);

    expect(await review('candidate: { identifier: "v4" }')).toMatchObject({
      decision: 'PASS',
      baselineRuns: ['run-2'],
    });
    expect((await review()).decision).toBe('PASS');
  });

  it('is not the one release that added a path', async () => {
    const { review } = await startReleases([good, [...good, ...createCases(10, { path: 'ac' })], good]);

    expect(await review()).toMatchObject({ decision: 'PASS', baselineRuns: ['run-1'] });
  });

  it.for<[string, Case[], Case[]]>([
    [
      'METRIC_MISSING',
      createCases(20, { metrics: { Tone: true, Policy: true } }),
      createCases(20, { metrics: { Tone: true } }),
    ],
    ['TEST_CASES_MISSING', [...good, ...createCases(10, { path: 'ac' })], good],
    ['NEW_AND_FAILING', good, [...good, ...createPassingCases(0, 10, { path: 'ac' })]],
  ])('stays before a %s until that is accepted', async ([kind, before, after]) => {
    const { review } = await startReleases([...repeat(3, before), ...repeat(7, after)]);

    expect((await review()).blocking).toMatchObject([{ kind, since: { identifier: 'v4' } }]);
    expect((await review('policy: { accept: [{ release: "v4" }] }')).decision).toBe('PASS');
  });
});
