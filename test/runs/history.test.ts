import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { AgedAccount } from '../../src/simulator/aged/account.ts';
import { NO_CACHE, startGateway } from '../gateway.ts';
import { createTempDirectory } from '../process.ts';
import {
  createCases,
  createPassingCases,
  buildReviewQuery,
  startReleases,
} from '../schema/review/releases.ts';

const DAY_MS = 86_400_000;
const CONFIDENT_ONLY = { PATRONUS_API_KEY: '' };

/** The numbers from `newest` down, `count` of them. */
const countDown = (newest: number, count: number) => Array.from({ length: count }, (_, age) => newest - age);

async function startAged(shape = {}, settings = {}) {
  const account = new AgedAccount({ days: 200, casesPerRun: 4, ...shape });
  const gateway = await startGateway({ dataset: account, settings: { ...CONFIDENT_ONLY, ...settings } });
  /** Returns the night number of each release in the history of journey `j0`. */
  async function listHistory(args = '') {
    const { releaseReview } = await gateway.data(
      buildReviewQuery(`journeyIds: ["j0"], ${args}`, 'journeys { history { testRuns { testRunId } } }'),
    );
    return releaseReview.journeys[0].history.map(({ testRuns }) =>
      Number(testRuns[0].testRunId.split('-').at(-1)),
    );
  }
  return { ...gateway, account, listHistory };
}

describe('the history', () => {
  it('is the newest 12 releases and 8 spread over the rest of 90 days', async () => {
    const { listHistory } = await startAged({ journeys: 3 });

    const nights = await listHistory();

    expect(nights).toHaveLength(20);
    expect(nights.slice(0, 12)).toEqual(countDown(198, 12));
    expect(nights.at(-1)).toBe(109);
    for (const [index, night] of nights.slice(12).entries()) {
      expect(nights[11 + index] - night).toBeGreaterThan(0);
      expect(nights[11 + index] - night).toBeLessThanOrEqual(13);
    }
  });

  it('replaces at most 2 of the 8 from one day to the next', async () => {
    const { listHistory } = await startAged();
    const samples = [];
    for (const night of countDown(199, 15))
      samples.push(new Set((await listHistory(`candidate: { identifier: "night-${night}" }`)).slice(12)));

    const changes = samples.slice(1).map((sample, index) => sample.difference(samples[index]).size);

    expect(Math.max(...changes)).toBeLessThanOrEqual(2);
    expect(changes.filter((count) => count > 1).length).toBeLessThanOrEqual(5);
  });

  it('is spread over time, not over the count of releases', async () => {
    const sparse = Array.from({ length: 16 }, () => ({ cases: createCases(1), minutesLater: 5 * 1_440 }));
    const burst = Array.from({ length: 150 }, () => ({ cases: createCases(1), minutesLater: 1 }));
    const { queryJourneyReview } = await startReleases([...sparse, ...burst]);

    const { history } = await queryJourneyReview('history { identifier }');

    expect(
      history.filter(({ identifier }) => Number(identifier.slice(1)) <= 16).length,
    ).toBeGreaterThanOrEqual(7);
  });

  it.for([
    ['every release when there are under 20', { days: 18 }, countDown(16, 17)],
    ['12 releases of a monthly journey', { days: 30, nightIntervalMs: 30 * DAY_MS }, countDown(28, 12)],
  ])('has %s', async ([, shape, expected]) => {
    expect(await (await startAged(shape)).listHistory()).toEqual(expected);
  });

  it('ends at a named baseline', async () => {
    const nights = await (await startAged()).listHistory('baseline: { identifier: "night-150" }');

    expect(nights.slice(0, 12)).toEqual(countDown(150, 12));
    expect([nights.length, nights.at(-1)]).toEqual([20, 109]);
  });

  it('omits branches and unfinished releases, and for a branch is the mainline as it is now', async () => {
    const { listHistory, account } = await startAged({ days: 30 });
    for (const testRun of account.testRuns.filter((_, night) => night % 3 > 0))
      testRun.identifier = `pr-${testRun.id}`;
    account.run('run-0-12').status = 'ERRORED';
    account.run('run-0-15').status = 'IN_PROGRESS';
    const policy = 'policy: { mainline: ["Night-*"] }';

    expect(await listHistory(policy)).toEqual([24, 21, 18, 9, 6, 3, 0]);
    expect(await listHistory(`${policy}, candidate: { identifier: "run-0-10" }`)).toEqual([
      27, 24, 21, 18, 9, 6, 3, 0,
    ]);
  });

  it('includes an accepted release that the sample would omit, by id or identifier in any letter case', async () => {
    const { listHistory } = await startAged({ journeys: 2 });
    const sampled = await listHistory();
    const [first, second, third] = countDown(150, 10).filter((night) => !sampled.includes(night));

    const nights = await listHistory(`policy: { accept: [
      { release: "NIGHT-${first}" }, { release: "run-1-${second}" }, { release: "night-${third}", journeyId: "j1" }, { release: "gone" }
    ] }`);

    expect(nights).toHaveLength(20);
    expect(nights).toEqual(expect.arrayContaining([first, second, 109]));
    expect(nights).not.toContain(third);
  });

  it('rejects an accepted identifier that names several releases', async () => {
    const { query } = await startReleases(Array(3).fill({ identifier: 'nightly', cases: createCases(1) }));

    expect(
      (await query(buildReviewQuery('policy: { accept: [{ release: "nightly" }] }'))).errors,
    ).toMatchObject([
      {
        message: expect.stringContaining(
          'the identifier of 3 releases. Name one by a run id, such as "run-3"',
        ),
      },
    ]);
  });

  it('is the same from the store as from Confident, as runs are added, finished and deleted', async () => {
    const stored = await startAged({ journeys: 2, days: 120 });
    const { account, simulator } = stored;
    const uncached = await startGateway({ simulator, settings: { ...CONFIDENT_ONLY, ...NO_CACHE } });
    const query = buildReviewQuery(
      '',
      'decision journeys { history { id outcomes { total passRate { passed } } } }',
    );
    async function expectSameReview() {
      expect(await stored.data(query, {}, { 'cache-control': 'no-cache' })).toEqual(
        await uncached.data(query),
      );
    }

    await expectSameReview();
    const unfinished = account.addRun({
      status: 'IN_PROGRESS',
      change: () => ({ status: 'EVALUATING', success: null }),
    });
    await expectSameReview();
    unfinished.status = 'COMPLETED';
    for (const testCase of account.editTestCases(unfinished.id))
      Object.assign(testCase, { status: 'COMPLETED', success: true, updatedAt: new Date().toISOString() });
    account.addRun();
    await expectSameReview();
    account.editTestCases('run-0-115').length = 0;
    account.testRuns.splice(account.testRuns.indexOf(account.run('run-0-115')), 1);
    await expectSameReview();
  });
});

it('stores verdicts, scores and the run list, but no conversation, reason, error or summary text', async () => {
  const settings = { ...CONFIDENT_ONLY, DATA_DIR: createTempDirectory() };
  const { listHistory, account, gateway, simulator } = await startAged({ journeys: 3, days: 100 }, settings);
  account.editTestCases('run-0-95')[0].metrics[0].error = 'The judge could not parse "my card is 4111".';
  for (const testRun of account.testRuns) testRun.summary = ['A customer shouted.'];

  await listHistory();
  await gateway.close();

  const content = readdirSync(settings.DATA_DIR)
    .map((name) => readFileSync(join(settings.DATA_DIR, name), 'latin1'))
    .join();
  for (const stored of ['Role Adherence', 'case-0-95-0', 'run-2-20']) expect(content).toContain(stored);
  expect(content).not.toMatch(/my card|Judged\.|Question \d|Answer \d|The customer|shouted/);

  simulator.resetCalls();
  const { data } = await startGateway({ simulator, settings });
  const { releaseReview } = await data(
    buildReviewQuery('journeyIds: ["j0"]', 'journeys { history { testRuns { summary } } }'),
  );
  expect(releaseReview.journeys[0].history).toEqual(
    Array(20).fill({ testRuns: [{ summary: ['A customer shouted.'] }] }),
  );
  expect(simulator.calls.filter(({ path }) => path === '/v2/test-runs')).toHaveLength(1);
});

describe('a retry', () => {
  const createRun = (testCases, changes) => ({
    identifier: 'main-3f9c2ab',
    cases: testCases,
    minutesLater: 5,
    ...changes,
  });
  const healthy = Array(6).fill(createCases(100));

  it.for([
    [10, 93, 100],
    [70, 93, 100],
    [70, 100, 60],
  ])('%i minutes later is held when %i and then %i of 100 pass', async ([minutesLater, first, second]) => {
    const { review } = await startReleases([
      ...healthy,
      createRun(createPassingCases(first, 100)),
      createRun(createPassingCases(second, 100), { minutesLater }),
    ]);

    expect(await review()).toMatchObject({ decision: 'HOLD', candidateRuns: ['run-8', 'run-7'] });
  });

  it('of only the passing shard leaves the candidate at 40 of 50', async () => {
    const shards = [createCases(40), createPassingCases(0, 50).slice(40), createCases(40), createCases(40)];
    const { queryJourneyReview } = await startReleases([
      createCases(50),
      ...shards.map((shard) => createRun(shard, {})),
    ]);

    expect(await queryJourneyReview('decision candidate { outcomes { total passRate { passed } } }')).toEqual(
      {
        decision: 'HOLD',
        candidate: { outcomes: { total: 50, passRate: { passed: 40 } } },
      },
    );
  });

  it.for([
    ['ERRORED', 'HOLD', 'RUN_FAILED'],
    ['IN_PROGRESS', 'PENDING', 'RUN_UNFINISHED'],
  ])(
    'that is %s before its first test case gives %s, whether or not it is named',
    async ([status, decision, kind]) => {
      const { review } = await startReleases([
        ...healthy,
        createRun(createCases(75), {}),
        createRun([], { status }),
      ]);

      for (const args of ['', 'journeyIds: ["j"]', 'candidate: { identifier: "main-3f9c2ab" }'])
        expect(await review(args)).toMatchObject({ decision, reviewFindings: [{ kind }] });
    },
  );
});
