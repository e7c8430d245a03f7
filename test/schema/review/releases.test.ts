import { describe, expect, it } from 'vitest';
import { createCases, ERRORED, createPassingCases, buildReviewQuery, startReleases } from './releases.ts';

const [good, bad] = [createPassingCases(95, 100), createPassingCases(40, 100)];
const shard = (own, changes = {}) => ({ identifier: 'v2', cases: own, minutesLater: 5, ...changes });

describe('a release', () => {
  it.for(['', 'candidate: { identifier: " v2 " }'])('pools its shards (%s)', async (args) => {
    const { review } = await startReleases([
      good,
      shard(createPassingCases(0, 50)),
      shard(createCases(100).slice(50)),
    ]);
    expect(await review(args)).toMatchObject({
      decision: 'HOLD',
      blockingKinds: ['PASS_RATE_FELL'],
      candidateRuns: ['run-3', 'run-2'],
      baselineRuns: ['run-1'],
    });
  });

  it('is not said by compare to have improved from one shard to the next', async () => {
    const { verdict } = await startReleases([
      good,
      shard(createPassingCases(0, 50)),
      shard(createCases(100).slice(50)),
    ]);
    expect(await verdict()).toBe('INCOMPLETE');
    expect(await verdict('baseline: { testRunId: "run-2" }, candidate: { testRunId: "run-3" }')).toBe(
      'IMPROVED',
    );
  });

  it('pools more shards than are read at first', async () => {
    const shards = Array.from({ length: 20 }, (_, n) =>
      shard(good.slice(5 * n, 5 * n + 5), { minutesLater: 1 }),
    );
    const { review } = await startReleases([good, ...shards]);
    for (const args of ['', 'candidate: { identifier: "v2" }']) {
      const { decision, candidateRuns, baselineRuns } = await review(args);
      expect([decision, candidateRuns.length, baselineRuns]).toEqual(['PASS', 20, ['run-1']]);
    }
  });

  it.for([
    ['over an hour apart', 'v2', 61],
    ['with no identifier', null, 5],
  ] as const)('leaves runs apart that are %s', async ([, identifier, minutesLater]) => {
    const { review } = await startReleases([
      shard(good, { identifier }),
      shard(good, { identifier, minutesLater }),
    ]);
    expect(await review()).toMatchObject({ candidateRuns: ['run-2'], baselineRuns: ['run-1'] });
  });

  it('is mended by retrying what errored', async () => {
    const broken = createCases(100, (n) => (n < 60 ? ERRORED : {}));
    const { review, queryJourneyReview } = await startReleases([
      good,
      shard(broken, { status: 'ERRORED' }),
      shard(createCases(60)),
    ]);
    expect((await review()).decision).toBe('PASS');
    expect(await queryJourneyReview('candidate { outcomes { total errored } }')).toEqual({
      candidate: { outcomes: { total: 100, errored: 0 } },
    });
  });

  it('is held when a shard errored part of the way, even if another began later', async () => {
    const { review } = await startReleases([
      good,
      shard(createCases(10), { status: 'ERRORED' }),
      shard(good.slice(50)),
    ]);
    expect((await review()).blocking).toMatchObject([
      {
        kind: 'RUN_FAILED',
        message: 'A run of "v2" errored, which left 60 test cases where the baseline has 100.',
      },
    ]);
  });

  it.for(['', 'candidate: { identifier: "v2" }'])('is held when a shard was cancelled (%s)', async (args) => {
    const { review } = await startReleases([
      good,
      shard(good.slice(50)),
      shard(createPassingCases(0, 40), { status: 'CANCELLED' }),
    ]);
    expect((await review(args)).blocking).toMatchObject([
      { message: 'A run of "v2" was cancelled, which left 50 test cases where the baseline has 100.' },
    ]);
  });

  it.for(['ERRORED', 'CANCELLED'])(
    'may drop a test case when a run that was %s is retried',
    async (status) => {
      const { review } = await startReleases([
        good,
        shard(createCases(10), { status }),
        shard(good.slice(0, 99)),
      ]);
      expect((await review()).decision).toBe('PASS');
    },
  );

  it('is not mended by retrying what failed', async () => {
    const { review } = await startReleases([good, shard(bad), shard(good)]);
    expect((await review()).decision).toBe('HOLD');
  });

  it('does not look smaller beside one that was run three times', async () => {
    const { review } = await startReleases([shard(good), shard(good), shard(good), good]);
    expect(await review()).toMatchObject({ decision: 'PASS', baselineRuns: ['run-3', 'run-2', 'run-1'] });
  });

  it('is exactly the runs that are named by id', async () => {
    const { review } = await startReleases([good, shard(bad), shard(good)]);
    expect(await review('candidate: { testRunIds: ["run-3"] }')).toMatchObject({
      decision: 'PASS',
      candidateRuns: ['run-3'],
      baselineRuns: ['run-1'],
    });
  });
});

describe('the release that contains a run', () => {
  const containing = (id: string) => `candidate: { containingRunId: "${id}" }`;
  const nextNight = shard(good, { minutesLater: 1440 });

  it.for(['run-2', 'run-3'])('has the shards of %s, though its identifier was used again', async (id) => {
    const { review } = await startReleases([good, shard(createCases(50)), shard(bad.slice(50)), nextNight]);
    expect(await review(containing(id))).toMatchObject({
      decision: 'HOLD',
      candidateRuns: ['run-3', 'run-2'],
      baselineRuns: ['run-1'],
    });
    expect((await review(`baseline: { containingRunId: "${id}" }`)).baselineRuns).toEqual(['run-3', 'run-2']);
  });

  it('is the one that the history has, where runs follow each other within the hour', async () => {
    const { review } = await startReleases(Array(5).fill(shard(good, { minutesLater: 40 })));
    const releases = [];
    for (const number of [1, 2, 3, 4, 5])
      releases.push((await review(containing(`run-${number}`))).candidateRuns.join());
    expect(releases).toEqual(['run-1', 'run-3,run-2', 'run-3,run-2', 'run-5,run-4', 'run-5,run-4']);
  });

  it('is that run alone when it has no identifier', async () => {
    const { review } = await startReleases(Array(3).fill(shard(good, { identifier: null })));
    expect((await review(containing('run-2'))).candidateRuns).toEqual(['run-2']);
  });

  it('includes the runs of other journeys', async () => {
    const { review } = await startReleases([
      good,
      shard(bad),
      shard(createCases(5, { journey: 'k' })),
      nextNight,
    ]);
    expect(await review(containing('run-3'))).toMatchObject({ decision: 'HOLD', candidateRuns: ['run-2'] });
  });

  it.for([
    ['a shard', 5, 'A run of "v2" was cancelled, which left 50 test cases where the baseline has 100.'],
    ['its only run', 120, 'Every run of "v2" was cancelled.'],
  ] as const)('is held when the run was cancelled and is %s', async ([, minutesLater, message]) => {
    const cancelled = shard(createCases(5), { status: 'CANCELLED', minutesLater });
    const { review } = await startReleases([good, shard(good.slice(50)), cancelled, nextNight]);
    expect((await review(containing('run-3'))).blocking).toMatchObject([{ message }]);
  });

  it('is not concerned by an empty run of a later release', async () => {
    const { review } = await startReleases([
      good,
      shard(good),
      { ...nextNight, cases: [], status: 'ERRORED' },
    ]);
    expect((await review(containing('run-2'))).decision).toBe('PASS');
  });
});

describe('the baseline', () => {
  it('is not a cancelled run', async () => {
    const { review, verdict } = await startReleases([
      good,
      { cases: createPassingCases(2, 5), status: 'CANCELLED' },
      bad,
    ]);
    expect(await review()).toMatchObject({ decision: 'HOLD', baselineRuns: ['run-1'], skippedRuns: [] });
    expect(await verdict()).toBe('REGRESSED');
  });

  it('is the last good release, however long a break has stood', async () => {
    const { review } = await startReleases([good, good, ...Array(6).fill(bad)]);
    expect(await review('candidate: { identifier: "v4" }')).toMatchObject({
      decision: 'HOLD',
      baselineRuns: ['run-2'],
      skippedRuns: ['run-3'],
    });
    expect(await review('candidate: { identifier: "v7" }')).toMatchObject({
      decision: 'HOLD',
      baselineRuns: ['run-2'],
    });
    expect(await review()).toMatchObject({ decision: 'HOLD', baselineRuns: ['run-2'] });
  });

  it('is not a release that mostly errored, or a smoke test', async () => {
    const { review } = await startReleases([
      good,
      createCases(100, (n) => (n < 50 ? ERRORED : {})),
      createCases(10),
      good,
    ]);
    expect(await review()).toMatchObject({ baselineRuns: ['run-1'], skippedRuns: ['run-3', 'run-2'] });
  });

  it('moves on after a path and a metric are removed, so that this is reported once', async () => {
    const after = createCases(50, { metrics: { Tone: true } });
    const { review } = await startReleases([
      [...after, ...createCases(10, { path: 'ac', metrics: { Old: true } })],
      after,
      after,
    ]);
    expect((await review('candidate: { identifier: "v2" }')).blockingKinds).toEqual([
      'TEST_CASES_MISSING',
      'METRIC_MISSING',
    ]);
    expect((await review()).decision).toBe('PASS');
  });

  it.for([
    [
      'Patronus did not judge',
      (count) => createCases(100, (n) => ({ criteria: { 'no-pii': n < count } })),
      [],
    ],
    [
      'has lost most of a path',
      (count) => [...createCases(100), ...createPassingCases(count * 0.4, 40, { path: 'ac' })],
      createCases(1, { path: 'ac' }),
    ],
  ] as const)('is not a release that %s, once that is back', async ([, release, rest]) => {
    const { review } = await startReleases([release(100), [...createCases(100), ...rest], release(60)]);
    expect(await review()).toMatchObject({
      decision: 'HOLD',
      baselineRuns: ['run-1'],
      skippedRuns: ['run-2'],
    });
  });

  it('can be named, which accepts a fall', async () => {
    const { review } = await startReleases([good, bad, bad]);
    expect(await review('baseline: { identifier: "v2" }')).toMatchObject({
      decision: 'PASS',
      baselineRuns: ['run-2'],
    });
  });

  it('makes the review wait if it is named and still running', async () => {
    const { review } = await startReleases([{ cases: createCases(5), status: 'IN_PROGRESS' }, good]);
    expect((await review('baseline: { identifier: "v1" }')).decision).toBe('PENDING');
  });
});

describe('a run that has not completed', () => {
  it('is pending when it is a fifth done, with nothing said to be missing', async () => {
    const { review, verdict } = await startReleases([
      createPassingCases(70, 100),
      { cases: createCases(20), status: 'IN_PROGRESS' },
    ]);
    const { decision, findings } = await review();
    expect([decision, ...findings.map(({ kind }) => kind)]).toEqual([
      'PENDING',
      'RUN_UNFINISHED',
      'NOT_LINKED',
    ]);
    expect(await verdict()).toBe('INCOMPLETE');
  });

  it('has its falls listed, without blocking', async () => {
    const { review, verdict } = await startReleases([
      good,
      { cases: createPassingCases(0, 20), status: 'IN_PROGRESS' },
    ]);
    const { decision, findings } = await review();
    expect([decision, findings[1]]).toMatchObject(['PENDING', { kind: 'PASS_RATE_FELL', blocking: false }]);
    expect(await verdict()).toBe('REGRESSED');
  });

  it.for([
    ['ERRORED', 'The newest run of "v2" errored, with verdicts on 100 of its 100 test cases.'],
    ['CANCELLED', 'Every run of "v2" was cancelled.'],
  ])('is held when it is %s', async ([status, message]) => {
    const { review } = await startReleases([good, { cases: good, status }]);
    expect((await review('candidate: { identifier: "v2" }')).blocking).toMatchObject([
      { kind: 'RUN_FAILED', message },
    ]);
  });

  it.for([
    ['IN_PROGRESS', 'PENDING', 'RUN_UNFINISHED'],
    ['ERRORED', 'HOLD', 'RUN_FAILED'],
    ['CANCELLED', 'HOLD', 'RUN_FAILED'],
  ])('counts when it is %s and has no test cases', async ([status, decision, kind]) => {
    const { review } = await startReleases([good, { cases: [], status }]);
    for (const args of [
      'candidate: { identifier: "v2" }',
      'journeyIds: ["j"], candidate: { testRunIds: ["run-2"] }',
    ]) {
      expect(await review(args)).toMatchObject({ decision, reviewFindings: [{ kind }] });
    }
  });

  it('does not let an older release with its identifier pass in its place', async () => {
    const { review } = await startReleases([good, { identifier: 'v1', cases: [], status: 'CANCELLED' }]);
    expect(await review('candidate: { identifier: "v1" }')).toMatchObject({
      decision: 'HOLD',
      reviewFindings: [{ kind: 'RUN_FAILED' }],
    });
  });

  it('keeps the test cases of a shard that has only just begun from counting as missing', async () => {
    const { review } = await startReleases([
      good,
      shard(createCases(30)),
      shard([], { status: 'IN_PROGRESS' }),
    ]);
    expect((await review('candidate: { identifier: "v2" }')).decision).toBe('PENDING');
  });

  it('is awaited by a journey that is short of test cases, though it has reached only others so far', async () => {
    const other = shard(createCases(5, { journey: 'k' }), { status: 'IN_PROGRESS' });
    const args = 'journeyIds: ["j"], candidate: { identifier: "v2" }';

    const short = await startReleases([good, shard(createCases(60)), other]);
    const { decision, findings } = await short.review(args);
    expect([decision, findings[0].message]).toEqual([
      'PENDING',
      'Another run of "v2" is still going, and so far this journey has 60 test cases where the baseline has 100.',
    ]);

    const whole = await startReleases([good, shard(good), other]);
    expect((await whole.review(args)).decision).toBe('PASS');
  });

  it.for(['', 'journeyIds: ["j", "k"],'])(
    'may begin with a journey that the baseline lacks (%s)',
    async (ids) => {
      const { review } = await startReleases([
        good,
        shard(createCases(5, { journey: 'k' }), { status: 'IN_PROGRESS' }),
      ]);
      const args = `${ids} candidate: { identifier: "v2" }, baseline: { identifier: "v1" }`;
      expect((await review(args)).decision).toBe('PENDING');
    },
  );

  it("does not concern a journey when it is another's", async () => {
    const other = shard(createCases(5, { journey: 'k' }), { status: 'ERRORED' });
    const { review } = await startReleases([good, shard(good), other]);
    expect((await review('journeyIds: ["j"], candidate: { identifier: "v2" }')).decision).toBe('PASS');
  });
});

describe('a journey that was not run', () => {
  const decisions = ({ decision, journeys }) => [
    decision,
    ...journeys.map((review) => [review.journey.id, review.decision]),
  ];

  it('blocks only if it was named', async () => {
    const { review } = await startReleases([[...good, ...createCases(5, { journey: 'k' })], good]);
    const candidate = 'candidate: { identifier: "v2" }';
    expect(decisions(await review(candidate))).toEqual(['PASS', ['j', 'PASS'], ['k', null]]);
    expect(await review(`journeyIds: ["j", "k", "k"], ${candidate}`)).toMatchObject({
      decision: 'HOLD',
      blocking: [{ kind: 'NOT_RUN', message: 'This journey has no test run with the identifier "v2".' }],
      journeys: { length: 2 },
    });
  });

  it('includes one that has lain unused for over 30 days, unless it is named', async () => {
    const { review } = await startReleases([
      createPassingCases(0, 20, { journey: 'k' }),
      { cases: good, minutesLater: 31 * 1440 },
    ]);
    expect(decisions(await review())).toEqual(['PASS', ['j', 'PASS'], ['k', null]]);
    expect((await review('journeyIds: ["k"]')).decision).toBe('HOLD');
  });
});

describe('gives an error and no decision', () => {
  const judged = createCases(10, { metrics: { Tone: true }, criteria: { polite: true } });

  it.for([
    ['journeyIds: ["j", "nope"]', 'NOT_FOUND', 'nope'],
    ['candidate: { identifier: "v9" }', 'NOT_FOUND', 'no test run with the identifier "v9"'],
    ['journeyIds: ["j"], candidate: { identifier: "v9" }', 'NOT_FOUND', '"v9"'],
    ['candidate: { testRunIds: ["run-2", "run-9"] }', 'NOT_FOUND', '"run-9"'],
    ['candidate: { containingRunId: "run-9" }', 'NOT_FOUND', '"run-9"'],
    ['baseline: { identifier: "v9" }', 'NOT_FOUND', '"v9"'],
    ['journeyIds: ["j"], baseline: { identifier: "v3" }', 'NOT_FOUND', 'No journey under review'],
    [
      'candidate: { identifier: "v2" }, baseline: { testRunIds: ["run-2"] }',
      'BAD_USER_INPUT',
      'share a test run',
    ],
    [
      'policy: { minimums: [{ metric: { vendor: PATRONUS, name: "Tone" }, passRate: 1 }] }',
      'BAD_USER_INPUT',
      'Confident AI has "Tone" (the closest match). Patronus AI has "polite"',
    ],
  ])('for %s', async ([args, code, words]) => {
    const { query } = await startReleases([judged, judged, createCases(5, { journey: 'k' })]);
    expect(await query(buildReviewQuery(args))).toMatchObject({
      data: { releaseReview: null },
      errors: [{ message: expect.stringContaining(words), extensions: { code } }],
    });
  });

  it.for([
    ['journeyIds: []', 'journeyIds must not be empty'],
    ['candidate: {}', 'candidate must have either'],
    ['candidate: { identifier: " " }', 'candidate must have either'],
    ['baseline: { identifier: "v1", testRunIds: ["run-1"] }', 'baseline must have either'],
    ['candidate: { identifier: "v1", containingRunId: "run-1" }', 'candidate must have either'],
    ['candidate: { containingRunId: " " }', 'candidate.containingRunId must be'],
    ['baseline: { testRunIds: [] }', 'baseline.testRunIds must hold'],
    ['policy: { margin: 10 }', 'policy.margin must be from 0 to 1'],
    ['policy: { minimums: [{ passRate: -1 }] }', 'passRate must be from 0 to 1'],
  ])('for %s, before any call', async ([args, words]) => {
    const { query, simulator } = await startReleases([judged]);
    expect((await query(buildReviewQuery(args))).errors).toMatchObject([
      { message: expect.stringContaining(words), extensions: { code: 'BAD_USER_INPUT' } },
    ]);
    expect(simulator.calls).toEqual([]);
  });

  it('when nothing was ever run', async () => {
    const { query } = await startReleases([]);
    expect(await query(buildReviewQuery())).toMatchObject({
      data: { releaseReview: null },
      codes: ['NOT_FOUND'],
    });
  });

  it.for([
    ['Patronus is down', 503, { vendor: 'patronus' }, 'VENDOR_UNAVAILABLE'],
    ['Patronus refuses the key', 401, { vendor: 'patronus' }, 'VENDOR_UNAUTHORIZED'],
    ['Confident is down', 503, { vendor: 'confident' }, 'VENDOR_UNAVAILABLE'],
    ["one run's conversations cannot be read", 503, { path: /test-runs\/run-1$/ }, 'VENDOR_UNAVAILABLE'],
  ] as const)('when %s', async ([, status, where, code]) => {
    const { query, simulator } = await startReleases([judged, judged]);
    simulator.fail({ status }, where);
    expect(await query(buildReviewQuery())).toMatchObject({ data: { releaseReview: null }, codes: [code] });
  });
});

it('reviews by Confident alone, and says so, when Patronus has no key', async () => {
  const { review, queryJourneyReview } = await startReleases([good, good], { PATRONUS_API_KEY: '' });
  expect(await review()).toMatchObject({
    decision: 'PASS',
    findings: [{ kind: 'NOT_LINKED', message: expect.stringContaining('no API key') }],
  });
  expect(await queryJourneyReview('candidate { linkedShare }')).toEqual({ candidate: { linkedShare: null } });
});
