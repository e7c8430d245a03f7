import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { AgedAccount } from '../../src/simulator/aged/account.ts';
import { startGateway, startVendors } from '../gateway.ts';
import { createTempDirectory } from '../process.ts';
import {
  addDelayedResult,
  countVerdicts,
  DAY_MS,
  getDaysAgo,
  groupRows,
  LINK_TAG,
  listRows,
  MINUTE_MS,
  NO_CACHE_HEADER,
  SETTLED_MS,
  TTL_MS,
  useFakeClock,
} from './account.ts';

const QUERY = `query ($run: ID, $filter: EvaluationFilter, $range: EvaluationFilter, $full: Boolean!) {
  journey(id: "j0") { testRun(id: $run) {
    evaluationSummary(filter: $filter) { metrics { passRate { passed failed } } }
    testCases(first: 100) @include(if: $full) { nodes { id evaluations(filter: $filter) { id } } }
  } }
  evaluationGroups(groupBy: APP, thenBy: [DAY], filter: $range) { keys passRate { passed failed } }
}`;

const SHAPE = { journeys: 2, days: 4, casesPerRun: 40, resultsPerCase: 3, productionPerDay: 500 };
const POLITE = 'patronus:is-polite';
const FILTERS = {
  none: [{}, () => true],
  app: [{ app: 'simulations' }, (row) => row.app === 'simulations'],
  criteria: [{ criteria: POLITE }, (row) => row.criteria === POLITE],
  tag: [{ tags: [{ key: 'region', value: 'eu' }] }, (row) => row.tags.region === 'eu'],
};

const anyStep = fc.record({
  change: fc.constantFrom('new', 'backdated', 'tied', 'delayed', 'delayed and backdated', 'deleted', 'idle'),
  pick: fc.nat(),
  night: fc.constantFrom(0, 2, 3, 3),
  filter: fc.constantFrom('none', 'none', 'app', 'criteria', 'tag'),
  sinceDays: fc.constantFrom(undefined, 1.5, 3),
  isFull: fc.boolean(),
  isReopened: fc.boolean(),
  headers: fc.constantFrom({}, {}, {}, NO_CACHE_HEADER),
});

it.each([
  ['temporary', false, ''],
  ['evicting', false, '0.3'],
  ['persistent', true, ''],
  ['persistent and evicting', true, '0.4'],
])(
  'agrees with a plain filter as results change, when the store is %s',
  { timeout: 240_000 },
  async (_kind, isPersistent, STORE_MAX_MB) => {
    const advance = useFakeClock();

    async function checkSteps(bounds, steps) {
      const account = new AgedAccount(SHAPE);
      const simulator = await startVendors({ dataset: account, bounds });
      const settings = { STORE_MAX_MB, DATA_DIR: isPersistent ? createTempDirectory() : '' };
      let gateway = await startGateway({ simulator, settings });

      async function check({ night, filter: filterName, sinceDays, isFull, headers }) {
        const [filter, matches] = FILTERS[filterName];
        const [run, afterDatetime] = [`run-0-${night}`, sinceDays && getDaysAgo(sinceDays)];
        const variables = { run, filter, range: { ...filter, afterDatetime }, full: isFull };
        const { journey, evaluationGroups } = await gateway.data(QUERY, variables, headers);

        const rows = listRows(account).filter(matches);
        const rowsByTestCase = Map.groupBy(rows, (row) => row.tags[LINK_TAG]);
        const lists = account.getTestCases(run).map(({ testCaseId }) => rowsByTestCase.get(testCaseId) ?? []);
        const byCriteria = [...Map.groupBy(lists.flat(), (row) => row.criteria)].sort(([a], [b]) =>
          a < b ? -1 : 1,
        );
        const toIds = (list) => list.map(({ id }) => id).sort();
        expect(journey.testRun.evaluationSummary.metrics).toEqual(
          byCriteria.map(([, own]) => ({ passRate: countVerdicts(own) })),
        );
        if (isFull) expect(journey.testRun.testCases.nodes).toHaveLength(lists.length);
        for (const { id, evaluations } of journey.testRun.testCases?.nodes ?? [])
          expect(toIds(evaluations)).toEqual(toIds(rowsByTestCase.get(id) ?? []));
        const inRange = rows.filter(
          (row) => !afterDatetime || row.created_at > afterDatetime.replace('Z', '000Z'),
        );
        expect(evaluationGroups).toEqual(groupRows(inRange, (row) => [row.app, row.created_at.slice(0, 10)]));
      }

      for (const step of steps) {
        const { change, pick, night } = step;
        const unforced = { ...step, headers: {} };
        await check(unforced);
        const { testCaseId } = account.getTestCases(`run-0-${night}`)[pick % SHAPE.casesPerRun];
        const fields = {
          app: 'simulations',
          criteria: POLITE,
          pass: false,
          tags: { [LINK_TAG]: testCaseId, region: 'eu' },
        };
        const backdated = { ...fields, created_at: getDaysAgo((pick % 500) / 100).replace('Z', '000Z') };
        const addTraffic = (count, created_at?) => {
          for (let index = 0; index < count; index++)
            account.addResult({
              app: 'production',
              criteria: POLITE,
              pass: true,
              ...(created_at && { created_at }),
            });
        };

        let delayMs = TTL_MS;
        if (change === 'new') account.addResult(fields);
        if (change === 'backdated') account.addResult(backdated);
        if (change === 'tied') addTraffic(1_100, account.addResult(fields).created_at);
        if (change === 'idle') {
          account.addResult(backdated);
          for (let hour = 0; hour < 24; hour++) {
            addTraffic(10);
            advance(DAY_MS / 24);
          }
        }
        if (change.startsWith('delayed')) {
          const publish = addDelayedResult(account, change === 'delayed' ? fields : backdated);
          for (let minute = 0; minute < 2; minute++) {
            addTraffic(250);
            advance(2.4 * MINUTE_MS);
            await check(unforced);
          }
          publish();
          delayMs = MINUTE_MS;
        }
        if (change === 'deleted') {
          // A persistent store archives a result that it read when it was over 48 hours old.
          const rows = listRows(account).filter((row) => !isPersistent || row.created_at > getDaysAgo(1.9));
          const own = rows.filter((row) => row.tags[LINK_TAG] === testCaseId);
          for (const row of [own[0], rows[pick % rows.length]]) if (row) account.deleteResult(row.id);
          delayMs = SETTLED_MS;
        }

        if (step.isReopened && isPersistent) {
          await gateway.gateway.close();
          gateway = await startGateway({ simulator, settings });
        }
        // A no-cache request needs no delay, and must repair the store for the next one.
        if (step.headers === NO_CACHE_HEADER) await check(step);
        else advance(delayMs);
        await check(unforced);
      }
    }

    await fc.assert(
      fc.asyncProperty(
        fc.constantFrom('inclusive', 'exclusive'),
        fc.array(anyStep, { minLength: 4, maxLength: 5 }),
        checkSteps,
      ),
      { seed: 19 + STORE_MAX_MB.length + Number(isPersistent), numRuns: 3, endOnFailure: true },
    );
  },
);
