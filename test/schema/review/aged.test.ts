import { EventEmitter, once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { AgedAccount } from '../../../src/simulator/aged/account.ts';
import { CONFIDENT_KEY } from '../../../src/simulator/simulator.ts';
import { listen, startGateway, startVendors } from '../../gateway.ts';
import {
  createCases,
  buildDataset,
  createPassingCases,
  buildReviewQuery,
  startReleases,
} from './releases.ts';

it('reviews ten journeys of a year-old account in at most 600 calls', { timeout: 120_000 }, async () => {
  const account = new AgedAccount({ journeys: 10, productionPerDay: 5000 });
  const { data, simulator } = await startGateway({ dataset: account, settings: { CACHE_TTL_SECONDS: '30' } });

  const { releaseReview } = await data(
    buildReviewQuery(
      '',
      `journeys {
      journey { id name } findings { message } changedSettings { name } scenarios { totalCount }
      candidate { outcomes { passRate { passed failed } } evaluationPassRate { passed failed } }
      candidateRuns { testRunId }
    }`,
    ),
  );

  expect(releaseReview.journeys).toHaveLength(10);
  for (const { journey, candidate, candidateRuns } of releaseReview.journeys) {
    const testRunId = `run-${journey.id.slice(1)}-364`;
    expect(candidateRuns).toEqual([{ testRunId }]);
    expect(candidate).toEqual({
      outcomes: { passRate: account.countConfidentVerdicts(testRunId) },
      evaluationPassRate: account.countPatronusVerdicts(testRunId),
    });
  }
  expect(simulator.served.calls).toBeLessThanOrEqual(600);
});

it.for([
  ['scenarios', (runs) => `scenarios(runs: ${runs}, vendor: CONFIDENT) { totalCount }`],
  ['history', (runs) => `testRun { testCases { nodes { history(runs: ${runs}) { id } } } }`],
] as const)(
  'reads %s in step with the runs asked about, and not with the age of the account',
  async ([, selection]) => {
    async function cost(days: number, runs: number) {
      const { data, simulator } = await startGateway({ dataset: new AgedAccount({ days, casesPerRun: 20 }) });
      await data(`{ journey(id: "j0") { ${selection(runs)} } }`);
      return simulator.served;
    }

    const [few, many, older] = [await cost(200, 3), await cost(200, 30), await cost(800, 3)];

    expect(few.calls).toBeLessThanOrEqual(3);
    expect(many.calls).toBe(few.calls);
    expect(many.bytes).toBeGreaterThan(2 * few.bytes);
    expect(older.calls).toBe(few.calls);
    expect(older.bytes).toBeLessThan(1.2 * few.bytes);
  },
);

it("is not stopped by a run from months ago that Confident's list lacks", async () => {
  const { review, verdict, dataset } = await startReleases([
    createCases(50),
    { cases: createCases(50), minutesLater: 90 * 1440 },
    createPassingCases(20, 50),
  ]);
  dataset.testRuns.shift();

  expect(await review()).toMatchObject({ decision: 'HOLD', baselineRuns: ['run-2'] });
  expect(await review('candidate: { identifier: "v3" }')).toMatchObject({ decision: 'HOLD' });
  expect(await verdict()).toBe('REGRESSED');
});

describe('a run that ends just after its first 40 test cases of 200 were read', () => {
  const REVIEW = buildReviewQuery('', 'decision journeys { candidateRuns { status outcomes { total } } }');
  const stateOf = ({ releaseReview: { decision, journeys } }) => {
    const [{ status, outcomes }] = journeys[0].candidateRuns;
    return `${decision} ${status} ${outcomes.total}`;
  };

  async function start(baseUrlOf = async (url: string) => url) {
    const dataset = buildDataset([
      createPassingCases(160, 200),
      { cases: createPassingCases(40, 200), status: 'IN_PROGRESS' },
    ]);
    const rest = dataset.journeys[0].testCases.splice(240);
    function finish() {
      dataset.journeys[0].testCases.push(...rest);
      dataset.testRuns[1].status = 'COMPLETED';
    }
    const simulator = await startVendors({ dataset });
    const settings = { CACHE_TTL_SECONDS: '600', CONFIDENT_BASE_URL: await baseUrlOf(simulator.url) };
    return { ...(await startGateway({ dataset, simulator, settings })), finish };
  }

  it.for([
    '{ journey(id: "j") { results { outcomes { total } } } }',
    '{ journey(id: "j") { testRun(id: "run-2") { outcomes { total } } } }',
    REVIEW,
  ])('is never finished with the older figures, after %s', async (earlier) => {
    const { data, finish } = await start();
    await data(earlier);
    finish();

    expect(['PENDING IN_PROGRESS 40', 'HOLD COMPLETED 200']).toContain(stateOf(await data(REVIEW)));
    expect(stateOf(await data(REVIEW, {}, { 'cache-control': 'no-cache' }))).toBe('HOLD COMPLETED 200');
    expect(stateOf(await data(REVIEW))).toBe('HOLD COMPLETED 200');
  });

  it('does not share a call that began before it ended', async () => {
    const events = new EventEmitter();
    let isFirst = true;
    // Holds back the first reply with test cases, which is then out of date by the time that it arrives.
    const { data, finish } = await start((url) =>
      listen(async (request, response) => {
        const reply = await fetch(url + request.url, { headers: { CONFIDENT_API_KEY: CONFIDENT_KEY } });
        const body = await reply.text();
        if (isFirst && request.url.includes('/paths')) {
          isFirst = false;
          events.emit('read');
          await setTimeout(500);
        }
        response.writeHead(reply.status, { 'content-type': 'application/json' }).end(body);
      }),
    );
    const earlier = data(REVIEW);
    await once(events, 'read');
    finish();

    const answers = await Promise.all([
      earlier,
      data(REVIEW),
      data(REVIEW, {}, { 'cache-control': 'no-cache' }),
    ]);
    for (const answer of answers) expect(stateOf(answer)).toMatch(/^PENDING IN_PROGRESS|^HOLD COMPLETED 200/);
    expect(stateOf(answers[2])).toBe('HOLD COMPLETED 200');
  });
});
