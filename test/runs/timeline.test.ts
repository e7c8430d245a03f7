import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { AgedAccount } from '../../src/simulator/aged/account.ts';
import { NO_CACHE, startGateway } from '../gateway.ts';
import { createJourneyFixture, createRun, createPathCase } from '../fixtures/journey.ts';

const MB = 2 ** 20;
const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

/** 40 runs a day for 40 days. Run 200 is 35 days old. */
const BUSY = { days: 1_600, nightIntervalMs: DAY_MS / 40, hoursAgo: 0.2 };

async function startAged(shape, settings = {}) {
  const account = new AgedAccount(shape);
  const gateway = await startGateway({ dataset: account, settings });
  const queryJourney = async (selection) =>
    (await gateway.data(`{ journey(id: "j0") { ${selection} } }`)).journey;
  return { ...gateway, account, queryJourney };
}

describe('at 40 runs a day', { timeout: 120_000 }, () => {
  it('lists 100 runs in at most 20 calls and 25 MB', async () => {
    const { queryJourney, account, simulator } = await startAged(BUSY);

    const { testRuns } = await queryJourney(
      'testRuns(first: 100) { testRunId outcomes { passRate { passed failed } } }',
    );

    expect(testRuns).toEqual(
      Array.from({ length: 100 }, (_, age) => `run-0-${1_599 - age}`).map((testRunId) => ({
        testRunId,
        outcomes: { passRate: account.countConfidentVerdicts(testRunId) },
      })),
    );
    expect(simulator.served.calls).toBeLessThanOrEqual(20);
    expect(simulator.served.bytes).toBeLessThanOrEqual(25 * MB);
  });

  it.each([{}, { journeys: 2 }, { journeys: 2, sharedRuns: true }])(
    'reads a release from 35 days ago without the runs since: %j',
    async (shape) => {
      const { queryJourney, simulator } = await startAged({ ...BUSY, casesPerRun: 40, ...shape });

      const { release } = await queryJourney(
        'release(identifier: "night-200") { status outcomes { total } }',
      );

      expect(release).toEqual({ status: 'COMPLETED', outcomes: { total: 40 } });
      expect(simulator.callsTo('/v2/journeys/').length).toBeLessThanOrEqual(6);
      expect(simulator.served.bytes).toBeLessThan(3 * MB);
    },
  );

  it.each([1, 40])('finds the %i test cases of an old run that were updated weeks later', async (count) => {
    const { queryJourney, account } = await startAged({ ...BUSY, casesPerRun: 40 });
    for (const testCase of account.editTestCases('run-0-200').slice(0, count))
      Object.assign(testCase, { success: false, updatedAt: new Date(Date.now() - 9 * DAY_MS).toISOString() });
    const expected = { outcomes: { passRate: account.countConfidentVerdicts('run-0-200') } };

    expect(
      await queryJourney('testRun(id: "run-0-200") { outcomes { passRate { passed failed } } }'),
    ).toEqual({
      testRun: expected,
    });
  });
});

it('splits a window whose response is too large, down to a part of one run', async () => {
  const { queryJourney } = await startAged({ days: 30, casesPerRun: 300 }, { MAX_REPLY_MB: '0.05' });

  const { testRuns } = await queryJourney('testRuns(first: 3) { testRunId outcomes { total } }');

  expect(testRuns).toEqual(
    [29, 28, 27].map((day) => ({ testRunId: `run-0-${day}`, outcomes: { total: 300 } })),
  );
});

it('returns the releases that pooling the complete history gives, however runs are spaced and updated', async () => {
  const { data, simulator } = await startGateway({ settings: NO_CACHE });
  const runPlans = fc.array(
    fc.record({
      gapMinutes: fc.constantFrom(0, 5, 40, 70, 1_440, 1_440, 6_000, 100_000),
      identifier: fc.constantFrom(null, 'nightly', 'nightly', 'v1.0.0', 'main-3f9c2ab'),
      status: fc.constantFrom('COMPLETED', 'COMPLETED', 'COMPLETED', 'CANCELLED'),
      isOwn: fc.boolean(),
      lateHours: fc.constantFrom(0, 0, 30, 5_000),
    }),
    { minLength: 21, maxLength: 120, size: 'max' },
  );

  await fc.assert(
    fc.asyncProperty(runPlans, fc.integer({ min: 1, max: 9 }), async (plans, first) => {
      let startMs = Date.UTC(2020, 0, 1);
      const runs = plans.map((plan, index) => ({
        ...plan,
        id: `run-${100 + index}`,
        startMs: (startMs += plan.gapMinutes * 60_000),
      }));
      const ownRuns = runs.filter(({ isOwn }) => isOwn);
      simulator.setDataset(
        createJourneyFixture({
          runs: runs.map(({ id, identifier, status, startMs }) =>
            createRun(1, { id, identifier, status, createdAt: new Date(startMs).toISOString() }),
          ),
          cases: ownRuns.flatMap(({ id, startMs, lateHours }) =>
            [0, lateHours].map((hours, index) =>
              createPathCase('ad', 'ad', {
                name: `${id} ${index}`,
                testRunId: id,
                updatedAt: new Date(startMs + hours * HOUR_MS).toISOString(),
              }),
            ),
          ),
        }),
      );
      const pooled = [];
      for (const ownRun of ownRuns.filter(({ status }) => status !== 'CANCELLED').reverse()) {
        const { identifier, startMs } = ownRun;
        const periodMs = identifier === 'nightly' ? HOUR_MS : 7 * DAY_MS;
        const release = pooled.find(
          ([newest]) => newest.identifier === identifier && newest.startMs - startMs <= periodMs,
        );
        if (identifier && release) release.push(ownRun);
        else pooled.push([ownRun]);
      }
      const expected = pooled
        .sort((a, b) => b.at(-1).id.localeCompare(a.at(-1).id))
        .map((members) => ({
          testRuns: members.map(({ id }) => ({ testRunId: id })),
          outcomes: { total: 2 * members.length },
        }));
      const fields = 'testRuns { testRunId } outcomes { total }';
      const queryJourney = async (field) =>
        (await data(`{ journey(id: "j") { found: ${field} } }`)).journey.found;

      const page = await queryJourney(
        `releases(first: ${first}) { nodes { ${fields} } pageInfo { endCursor } }`,
      );
      expect(page.nodes).toEqual(expected.slice(0, first));
      if (expected.length === 0) return;
      const next = await queryJourney(
        `releases(first: 5, after: "${page.pageInfo.endCursor}") { nodes { ${fields} } }`,
      );
      expect(next.nodes).toEqual(expected.slice(first, first + 5));
      const oldest = expected.at(-1);
      expect(
        await queryJourney(`release(containingRunId: "${oldest.testRuns[0].testRunId}") { ${fields} }`),
      ).toEqual(oldest);
    }),
    { seed: 19, numRuns: 30 },
  );
}, 60_000);
