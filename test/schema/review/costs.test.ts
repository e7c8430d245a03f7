import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { AgedAccount } from '../../../src/simulator/aged/account.ts';
import { startGateway, startVendors } from '../../gateway.ts';
import { createTempDirectory } from '../../process.ts';
import { buildReviewQuery } from './releases.ts';

const MB = 2 ** 20;
const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
const AGED = { journeys: 10, productionPerDay: 5_000 };
const ONE_JOURNEY = 'journeyIds: ["j3"]';

const SIDE =
  'release { testRuns { testRunId } } outcomes { passRate { passed failed } } evaluationPassRate { passed failed }';
const SELECTION = `decision journeys {
  journey { id name } findings { message } changedSettings { name } scenarios { totalCount }
  history { id } baseline { ${SIDE} } candidate { ${SIDE} }
}`;

/** Moves the clock of the gateway and the simulator, which keeps running. */
function setClock(nowMs: number) {
  vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true, now: nowMs });
  onTestFinished(() => void vi.useRealTimers());
}

/** Runs a review as the gate does, checks both sides of every journey against `account`, and returns its cost. */
async function measureReview(
  { data, simulator },
  account: AgedAccount,
  args = '',
  headers = { 'cache-control': 'no-cache' },
) {
  simulator.resetCalls();
  const { journeys } = (await data(buildReviewQuery(args, SELECTION), {}, headers)).releaseReview;
  for (const { baseline, candidate, history, journey } of journeys) {
    const newestRun = account.testRuns.findLast(({ id }) => id.startsWith(`run-${journey.id.slice(1)}-`));
    expect(candidate.release.testRuns).toEqual([{ testRunId: newestRun.id }]);
    expect(history.length).toBeGreaterThanOrEqual(12);
    for (const { release, outcomes, evaluationPassRate } of [baseline, candidate]) {
      expect(outcomes.passRate).toEqual(account.countConfidentVerdicts(release.testRuns[0].testRunId));
      expect(evaluationPassRate).toEqual(account.countPatronusVerdicts(release.testRuns[0].testRunId));
    }
  }
  return { journeys, calls: simulator.served.calls, megabytes: simulator.served.bytes / MB };
}

describe('a review of the aged account', { timeout: 600_000 }, () => {
  it("costs 160 calls for one journey, and 50 with yesterday's DATA_DIR", async () => {
    const nowMs = Date.now();
    const settings = { DATA_DIR: createTempDirectory() };
    const yesterday = new AgedAccount({ ...AGED, days: 364, nowMs: nowMs - DAY_MS });
    const simulator = await startVendors({ dataset: yesterday });
    setClock(nowMs - DAY_MS);
    const first = await startGateway({ simulator, settings });

    const cold = await measureReview(first, yesterday, ONE_JOURNEY);
    await first.gateway.close();
    const today = new AgedAccount({ ...AGED, nowMs });
    simulator.setDataset(today);
    setClock(nowMs + HOUR_MS);
    const warm = await measureReview(await startGateway({ simulator, settings }), today, ONE_JOURNEY);

    expect(cold.journeys[0].history).toHaveLength(20);
    expect(cold.calls).toBeLessThanOrEqual(160);
    expect(warm.calls).toBeLessThanOrEqual(50);
  });

  it('costs 600 calls for ten journeys, and 20 for a refresh', async () => {
    const account = new AgedAccount(AGED);
    const gateway = await startGateway({ dataset: account });

    const cold = await measureReview(gateway, account, '', {});
    setClock(Date.now() + 6_000);
    const refresh = await measureReview(gateway, account, '', {});

    expect(cold.journeys).toHaveLength(10);
    expect(refresh.journeys).toEqual(cold.journeys);
    expect(cold.calls).toBeLessThanOrEqual(600);
    expect(refresh.calls).toBeLessThanOrEqual(20);
  });

  it('costs 70 calls to refresh for 50 journeys', async () => {
    const account = new AgedAccount({ journeys: 50, days: 100, casesPerRun: 4, productionPerDay: 100 });
    const gateway = await startGateway({ dataset: account });

    const cold = await measureReview(gateway, account, '', {});
    setClock(Date.now() + 6_000);
    const refresh = await measureReview(gateway, account, '', {});

    expect(refresh.journeys).toEqual(cold.journeys);
    expect(refresh.calls).toBeLessThanOrEqual(70);
    expect(refresh.megabytes).toBeLessThan(cold.megabytes / 20);
  });

  it('costs 400 calls for a journey that runs weekly', async () => {
    const account = new AgedAccount({ ...AGED, days: 52, nightIntervalMs: 7 * DAY_MS });

    const { calls } = await measureReview(await startGateway({ dataset: account }), account, ONE_JOURNEY);

    expect(calls).toBeLessThanOrEqual(400);
  });

  it('costs 150 MB for the journey that runs first of 100', async () => {
    const account = new AgedAccount({ ...AGED, journeys: 100, days: 100 });

    const { megabytes } = await measureReview(
      await startGateway({ dataset: account }),
      account,
      'journeyIds: ["j0"]',
    );

    expect(megabytes).toBeLessThanOrEqual(150);
  });

  it('costs 300 calls and 90 MB against a baseline 35 days old, at 40 runs a day', async () => {
    const account = new AgedAccount({
      days: 2_400,
      nightIntervalMs: DAY_MS / 40,
      hoursAgo: 0.2,
      productionPerDay: 5_000,
    });
    const args = 'candidate: { identifier: "night-2399" }, baseline: { identifier: "night-999" }';

    const { journeys, calls, megabytes } = await measureReview(
      await startGateway({ dataset: account }),
      account,
      args,
    );

    expect(journeys[0].baseline.release.testRuns).toEqual([{ testRunId: 'run-0-999' }]);
    expect(journeys[0].history).toHaveLength(20);
    expect(calls).toBeLessThanOrEqual(300);
    expect(megabytes).toBeLessThanOrEqual(90);
  });
});
