import { describe, expect, it } from 'vitest';
import {
  createCases,
  createPassingCases,
  repeat,
  buildReviewQuery,
  startReleases,
  type Case,
} from './releases.ts';

const [good, bad, worse] = [
  createPassingCases(48, 50),
  createPassingCases(30, 50),
  createPassingCases(10, 50),
];

/** Names each release by its branch and number, as in `main-1` and `pr-2`. */
const nameReleases = (...releases: [string, Case[]][]) =>
  releases.map(([branch, testCases], index) => ({ identifier: `${branch}-${index + 1}`, cases: testCases }));
const onMain = (testCases: Case[]): [string, Case[]] => ['main', testCases];
const onBranch = (testCases: Case[]): [string, Case[]] => ['pr', testCases];
const withMainline = (fields = '') => `policy: { mainline: ["main-*"] ${fields} }`;

describe('mainline', () => {
  it('holds a broken branch however often it is pushed, and not the mainline', async () => {
    const { listDecisions } = await startReleases(
      nameReleases(onMain(good), ...repeat(7, onBranch(bad)), onMain(good)),
    );

    expect(await listDecisions(['pr-2', 'pr-8', 'main-9'], withMainline())).toEqual(['HOLD', 'HOLD', 'PASS']);
  });

  it('ignores a path that an unmerged branch adds', async () => {
    const extended = onBranch([...good, ...createCases(10, { path: 'ac' })]);
    const { review } = await startReleases(nameReleases(onMain(good), extended, extended, onMain(good)));

    expect(await review(withMainline())).toMatchObject({ decision: 'PASS', baselineRuns: ['run-1'] });
  });

  it("lists the mainline's own fall in a branch, which only a further fall holds", async () => {
    const { review, listDecisions } = await startReleases(
      nameReleases(...repeat(4, onMain(good)), onMain(bad), onBranch(bad), onBranch(worse)),
    );

    expect(await listDecisions(['main-5', 'pr-6', 'pr-7'], withMainline())).toEqual(['HOLD', 'PASS', 'HOLD']);
    expect((await review(`candidate: { identifier: "pr-6" } ${withMainline()}`)).findings[0]).toMatchObject({
      blocking: false,
      message: expect.stringMatching(/since release "main-5", which the mainline already has\.$/),
    });
  });
});

describe('accept', () => {
  it.for(['v5', 'run-5'])(
    'of %s excuses its fall, in it and later, but not a further one',
    async (release) => {
      const { listDecisions } = await startReleases([...repeat(4, good), ...repeat(3, bad), worse, worse]);

      expect(
        await listDecisions(
          ['v5', 'v6', 'v7', 'v8', 'v9'],
          `policy: { accept: [{ release: "${release}" }] }`,
        ),
      ).toEqual([...repeat(3, 'PASS'), ...repeat(2, 'HOLD')]);
    },
  );

  it.for(['policy: { accept: [{ release: "v13" }] }', 'baseline: { identifier: "v13" }'])(
    'leaves earlier releases as evidence for everything else (%s)',
    async (args) => {
      const judged = (testCases: Case[], leakCount = 0) =>
        testCases.map((testCase, index) => ({ ...testCase, criteria: { 'no-pii': index >= leakCount } }));
      const { review } = await startReleases([...repeat(12, judged(good)), judged(bad), judged(bad, 1)]);

      expect((await review(args)).blockingKinds).toEqual(['FIRST_FAILURE']);
    },
  );

  it('applies only to the journey that it names', async () => {
    const inBoth = (testCases: Case[]) => [
      ...testCases,
      ...testCases.map((testCase) => ({ ...testCase, journey: 'k' })),
    ];
    const { review } = await startReleases([inBoth(good), inBoth(bad)]);

    const { journeys } = await review('policy: { accept: [{ release: "v2", journeyId: "k" }] }');
    expect(journeys.map(({ journey, decision }) => [journey.id, decision])).toEqual([
      ['j', 'HOLD'],
      ['k', 'PASS'],
    ]);
  });

  it("of a branch's release excuses its next push and its merge, down to its own level", async () => {
    const { listDecisions } = await startReleases(
      nameReleases(
        ...repeat(3, onMain(good)),
        ...[onBranch(bad), onBranch(bad), onMain(good), onMain(bad), onMain(bad), onMain(worse)],
      ),
    );

    expect(
      await listDecisions(
        ['pr-4', 'pr-5', 'main-7', 'main-8', 'main-9'],
        withMainline('accept: [{ release: "pr-4" }]'),
      ),
    ).toEqual([...repeat(4, 'PASS'), 'HOLD']);
  });

  it("of a healthy branch's release excuses nothing", async () => {
    const { review } = await startReleases(
      nameReleases(onMain(good), onMain(bad), onBranch(good), onMain(bad)),
    );

    expect((await review(withMainline('accept: [{ release: "pr-3" }]'))).decision).toBe('HOLD');
  });

  it('lasts for as long as a rarely run journey has the release in its history', async () => {
    const monthly = [good, good, ...repeat(6, bad)].map((testCases) => ({
      cases: testCases,
      minutesLater: 30 * 1440,
    }));
    const { review } = await startReleases(monthly);

    expect((await review('policy: { accept: [{ release: "v3" }] }')).decision).toBe('PASS');
  });
});

describe('critical', () => {
  const judged = (leakCount, changes = {}) =>
    createCases(20, (index) => ({ criteria: { 'patronus:no-pii': index >= leakCount }, ...changes }));
  const POLICY = 'policy: { critical: [" No-PII "], accept: [{ release: "v2" }] }';

  it.for<[Case[], string]>([
    [judged(1), 'failed 1 of 20 test cases'],
    [createCases(20), 'has no verdict now, where the baseline has 20'],
  ])('holds even an accepted release (%#)', async ([candidate, problem]) => {
    const { review } = await startReleases([judged(1), candidate]);

    expect((await review(POLICY)).blocking).toMatchObject([
      {
        kind: 'CRITICAL_FAILED',
        message: `Patronus's criterion "patronus:no-pii" is critical, and ${problem}.`,
      },
    ]);
  });

  it('skips a journey that lacks the metric, and rejects a name that no journey has', async () => {
    const release = [...createCases(20, { criteria: { polite: true } }), ...judged(1, { journey: 'k' })];
    const { review, query } = await startReleases([release, release]);

    expect((await review(`journeyIds: ["j"] ${POLICY}`)).decision).toBe('PASS');
    expect(
      (await query(buildReviewQuery('journeyIds: ["j"] policy: { critical: ["no-pi"] }'))).errors,
    ).toMatchObject([
      {
        message: expect.stringContaining('"patronus:no-pii" (the closest match)'),
        extensions: { code: 'BAD_USER_INPUT' },
      },
    ]);
  });
});

it('finds the vendor of a minimum by its name, and applies a name that both have to both', async () => {
  const release = createCases(10, (index) => ({ metrics: { Tone: true }, criteria: { tone: index > 0 } }));
  const { review } = await startReleases([release]);
  const createArgs = (name) => `policy: { minimums: [{ metricName: "${name}", passRate: 1 }] }`;

  expect((await review(createArgs('Patronus: Tone'))).blockingKinds).toEqual(['BELOW_MINIMUM']);
  expect((await review(createArgs('confident:tone'))).decision).toBe('PASS');
  expect((await review(createArgs('confident'))).decision).toBe('PASS');
  expect((await review(createArgs('TONE'))).blockingKinds).toEqual(['BELOW_MINIMUM']);
});

describe('allowances', () => {
  it.for([
    ['metric: " tone "', 'PASS'],
    ['metric: "Policy"', 'HOLD'],
    ['journeyId: "j"', 'PASS'],
    ['journeyId: "k"', 'HOLD'],
    ['until: "2999-01-01T00:00:00Z"', 'PASS'],
    ['until: "2020-01-01T00:00:00Z"', 'HOLD'],
  ])('with %s give %s', async ([fields, decision]) => {
    const { review } = await startReleases([
      createCases(10, { metrics: { Tone: true, Policy: true } }),
      createCases(10, { metrics: { Policy: true } }),
    ]);

    expect((await review(`policy: { allowances: [{ kind: METRIC_MISSING, ${fields} }] }`)).decision).toBe(
      decision,
    );
  });

  it('for a scenario apply only if the finding depends on that scenario', async () => {
    const { listDecisions } = await startReleases([
      ...repeat(12, createCases(60)),
      ...repeat(4, createPassingCases(59, 60)),
      ...repeat(
        4,
        createCases(60, (index) => ({ success: index > 0 && index < 59 })),
      ),
    ]);
    const args = 'policy: { allowances: [{ kind: SCENARIOS_BROKE, scenario: " S59" }] }';

    expect(await listDecisions(['v16'])).toEqual(['HOLD']);
    expect(await listDecisions(['v16', 'v20'], args)).toEqual(['PASS', 'HOLD']);
  });

  it("for a criterion's fall cover the other findings of the same failures", async () => {
    const judged = (failureCount) =>
      createCases(40, (index) => ({ criteria: { polite: index >= failureCount, helpful: true } }));
    const { review } = await startReleases([...repeat(12, judged(0)), judged(15)]);

    expect((await review('policy: { allowances: [{ kind: METRIC_FELL, metric: "polite" }] }')).decision).toBe(
      'PASS',
    );
  });
});

describe('renames', () => {
  const createRelease = (name, passedCount) =>
    createCases(30, (index) => ({ metrics: { [name]: index < passedCount }, success: true }));
  const POLICY =
    'policy: { renames: [{ from: "Rules", to: "policy adherence" }, { from: "policy", to: "Rules" }] }';

  it('compare a metric under its old and new names', async () => {
    const { review, queryJourneyReview, listDecisions } = await startReleases([
      createRelease('Policy', 30),
      createRelease('Policy Adherence', 30),
      createRelease('Policy Adherence', 20),
    ]);
    const candidate = 'candidate: { identifier: "v2" }';

    expect((await review(candidate)).blockingKinds).toEqual(['METRIC_MISSING']);
    expect(await listDecisions(['v2'], POLICY)).toEqual(['PASS']);
    expect(
      (await queryJourneyReview('metrics { baseline { name } candidate { name } }', `${candidate} ${POLICY}`))
        .metrics,
    ).toEqual([{ baseline: { name: 'Policy' }, candidate: { name: 'Policy Adherence' } }]);
    expect((await review(`baseline: { identifier: "v1" } ${POLICY}`)).blocking).toMatchObject([
      { message: `Confident's metric "Policy Adherence" fell from 30 of 30 to 20 of 30 in this journey.` },
    ]);
  });
});
