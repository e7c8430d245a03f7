import { expect, it } from 'vitest';
import { AgedAccount } from '../../src/simulator/aged/account.ts';
import { startGateway } from '../gateway.ts';
import { createTempDirectory } from '../process.ts';
import {
  addDelayedResult,
  countVerdicts,
  DAY_MS,
  getDaysAgo,
  groupRows,
  listRows,
  MINUTE_MS,
  NO_CACHE_HEADER,
  SETTLED_MS,
  TTL_MS,
  useFakeClock,
} from './account.ts';

const GROUPS = `query ($filter: EvaluationFilter, $by: EvaluationGrouping = CRITERIA, $then: [EvaluationGrouping!], $tag: String) {
  evaluationGroups(filter: $filter, groupBy: $by, thenBy: $then, tag: $tag) { keys passRate { passed failed } }
}`;

it.each([
  ['under no-cache, which repairs the store', 0, NO_CACHE_HEADER],
  ['within a minute', MINUTE_MS, {}],
])(
  'holds a release for 20 failures that become searchable behind 300 later results, %s',
  async (_when, delayMs, headers) => {
    const advance = useFakeClock();
    const account = new AgedAccount({ days: 4, casesPerRun: 50, resultsPerCase: 3, productionPerDay: 500 });
    const { data } = await startGateway({ dataset: account });
    const getDecision = async (requestHeaders = {}) =>
      (await data('{ releaseReview { decision } }', {}, requestHeaders)).releaseReview.decision;
    expect(await getDecision()).toBe('PASS');

    const failure = { app: 'simulations', criteria: 'patronus:no-pii', pass: false };
    const publishers = account
      .getTestCases('run-0-3')
      .slice(0, 20)
      .map(({ testCaseId }) => addDelayedResult(account, { ...failure, testCaseId }));
    for (let index = 0; index < 300; index++) account.addResult({ app: 'production' });
    for (let syncCount = 0; syncCount < 3; syncCount++) {
      advance(TTL_MS);
      expect(await getDecision()).toBe('PASS');
    }
    for (const publish of publishers) publish();
    advance(delayMs);

    expect(await getDecision(headers)).toBe('HOLD');
    expect(await getDecision()).toBe('HOLD');
    advance(TTL_MS);
    expect(await getDecision()).toBe('HOLD');
  },
);

it('groups 90 days of production a second time, or by other keys, in 2 calls', async () => {
  const advance = useFakeClock();
  const account = new AgedAccount({ days: 100, casesPerRun: 5, productionPerDay: 100 });
  const { data, simulator } = await startGateway({ dataset: account });
  const filter = { app: 'production', afterDatetime: getDaysAgo(90), beforeDatetime: getDaysAgo(0.5) };
  const rows = listRows(account).filter(
    ({ app, created_at }) =>
      app === 'production' && created_at > filter.afterDatetime && created_at < filter.beforeDatetime,
  );
  const getMonday = ({ created_at }) => {
    const date = new Date(created_at);
    return new Date(date.getTime() - ((date.getUTCDay() + 6) % 7) * DAY_MS).toISOString().slice(0, 10);
  };
  const byWeek = [{ by: 'WEEK', then: ['CRITERIA'] }, (row) => [getMonday(row), row.criteria]];
  await data(GROUPS, { filter, ...byWeek[0] });

  for (const [grouping, getKeys] of [byWeek, [{ by: 'TAG', tag: 'region' }, (row) => [row.tags.region]]]) {
    advance(TTL_MS);
    simulator.resetCalls();
    expect((await data(GROUPS, { filter, ...grouping })).evaluationGroups).toEqual(groupRows(rows, getKeys));
    expect(simulator.served.calls).toBe(2);
  }
});

it('gives a summary with an app filter in 2 Patronus calls, after the same without', async () => {
  const advance = useFakeClock();
  const account = new AgedAccount({ days: 40, journeys: 2, productionPerDay: 2_000 });
  const { data, simulator } = await startGateway({ dataset: account });
  const SUMMARY = `query ($filter: EvaluationFilter) {
    journey(id: "j0") { testRun { evaluationSummary(filter: $filter) { passRate { passed failed } } } }
  }`;
  await data(SUMMARY);

  for (const [delayMs, app, callCount] of [
    [0, 'simulations', 0],
    [TTL_MS, 'simulations', 2],
    [0, 'production', 0],
  ]) {
    advance(delayMs);
    simulator.resetCalls();
    const { journey } = await data(SUMMARY, { filter: { app } });
    expect(journey.testRun.evaluationSummary.passRate).toEqual(
      app === 'simulations' ? account.countPatronusVerdicts('run-0-39') : countVerdicts([]),
    );
    expect(delayMs === 0 ? simulator.served.calls : simulator.callsTo('patronus').length).toBe(callCount);
  }
});

it(
  'refreshes the review of 50 journeys in 70 calls, of which 2 go to Patronus',
  { timeout: 120_000 },
  async () => {
    const advance = useFakeClock();
    const account = new AgedAccount({
      journeys: 50,
      days: 8,
      casesPerRun: 10,
      resultsPerCase: 2,
      productionPerDay: 200,
    });
    const { data, simulator } = await startGateway({ dataset: account });
    const REVIEW =
      '{ releaseReview { journeys { journey { id } candidate { evaluationPassRate { passed failed } } } } }';
    await data(REVIEW);
    account.addResult({ testCaseId: 'case-7-7-0', pass: false });
    advance(TTL_MS);
    simulator.resetCalls();

    const { journeys } = (await data(REVIEW)).releaseReview;

    expect(journeys).toHaveLength(50);
    for (const { journey, candidate } of journeys)
      expect(candidate.evaluationPassRate).toEqual(
        account.countPatronusVerdicts(`run-${journey.id.slice(1)}-7`),
      );
    expect(simulator.callsTo('patronus')).toHaveLength(2);
    expect(simulator.served.calls).toBeLessThanOrEqual(70);
  },
);

it('with DATA_DIR, drops a recent deletion on time and an archived one under no-cache', async () => {
  const advance = useFakeClock();
  const account = new AgedAccount({ days: 10, casesPerRun: 1, productionPerDay: 300 });
  const { data } = await startGateway({ dataset: account, settings: { DATA_DIR: createTempDirectory() } });
  const countAll = async (headers = {}) =>
    (await data('{ evaluationGroups(groupBy: DATASET) { count } }', {}, headers)).evaluationGroups[0].count;
  const rows = listRows(account);
  expect(await countAll()).toBe(rows.length);

  for (const { id } of [rows[0], rows.at(-300)]) account.deleteResult(id);
  advance(SETTLED_MS);

  expect(await countAll()).toBe(rows.length - 1);
  expect(await countAll(NO_CACHE_HEADER)).toBe(rows.length - 2);
  expect(await countAll()).toBe(rows.length - 2);
});

it('serves nothing from the store once the vendor rejects the key', async () => {
  const advance = useFakeClock();
  const account = new AgedAccount({ days: 10, casesPerRun: 1, productionPerDay: 300 });
  const { data, query, simulator } = await startGateway({
    dataset: account,
    settings: { DATA_DIR: createTempDirectory() },
  });
  const variables = { filter: { beforeDatetime: getDaysAgo(3) } };
  await data(GROUPS, variables);

  simulator.fail({ status: 401 });
  advance(TTL_MS);

  expect((await query(GROUPS, variables)).codes).toEqual(['VENDOR_UNAUTHORIZED']);
});

it('treats an undated result and an unreadable score alike from Patronus and from the store', async () => {
  const advance = useFakeClock();
  const account = new AgedAccount({ days: 5, casesPerRun: 1, productionPerDay: 500 });
  account.addResult({ app: 'odd', created_at: getDaysAgo(2), score_raw: 'NaN' });
  const { query } = await startGateway({ dataset: account, undated: 'first' });
  const getGroups = async () => {
    advance(TTL_MS);
    const { data, codes } = await query('{ evaluationGroups(groupBy: APP) { keys count averageScore } }');
    return { odd: data.evaluationGroups[0], codes };
  };
  const expected = { odd: { keys: ['odd'], count: 1, averageScore: null }, codes: ['VENDOR_BAD_RESPONSE'] };
  expect([await getGroups(), await getGroups()]).toEqual([expected, expected]);

  account.addResult({ app: 'odd', created_at: null });

  expected.odd.count = 2;
  expect([await getGroups(), await getGroups()]).toEqual([expected, expected]);
});
