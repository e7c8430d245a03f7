import { describe, expect, it } from 'vitest';
import { parseConfig } from '../../../src/config.ts';
import { generateDataset } from '../../../src/simulator/dataset.ts';
import { confidentAccount } from '../../../src/vendors/confident/account.ts';
import { startGateway } from '../../gateway.ts';

const RESULTS = `query ($id: ID! = "journey-1", $window: ResultWindow) { journey(id: $id) { results(window: $window) {
  url endpointDeprecated
  testCases { nodes { id journeyId testRunId name intendedPath actualPath status success completionTime } }
  paths { stateIds metrics { vendor name averageScore passRate { passed failed } } }
} } }`;

const BARE_CASE = {
  testCaseId: 'c1',
  testRunId: 'r1',
  name: 'Refund',
  journeyStateIds: ['a', 'b'],
  journeyPath: [],
};

async function startWithResponse(body: object) {
  const gateway = await startGateway();
  gateway.simulator.fail({ status: 200, body: JSON.stringify(body) });
  return gateway.query(RESULTS);
}

describe('path results', () => {
  it('gives every documented field its value', async () => {
    const { data } = await startWithResponse({
      success: true,
      link: 'https://app.confident-ai.com/project/p/journeys/j',
      deprecated: true,
      data: {
        testCases: [
          {
            ...BARE_CASE,
            journeyPath: ['a', 'a', 'b'],
            status: 'COMPLETED',
            success: false,
            completionTime: 12.4,
          },
        ],
        metrics: [
          { journeyStateIds: ['a', 'b'], name: 'Bias', avgScore: 0.125, passed: 3, failed: 1 },
          { journeyStateIds: [], name: 'Bias', avgScore: null, passed: 0, failed: 0 },
        ],
      },
    });

    const bias = { vendor: 'CONFIDENT', name: 'Bias' };
    expect(data.journey.results).toEqual({
      url: 'https://app.confident-ai.com/project/p/journeys/j',
      endpointDeprecated: true,
      testCases: {
        nodes: [
          {
            id: 'c1',
            journeyId: 'journey-1',
            testRunId: 'r1',
            name: 'Refund',
            intendedPath: ['a', 'b'],
            actualPath: ['a', 'a', 'b'],
            status: 'COMPLETED',
            success: false,
            completionTime: 12.4,
          },
        ],
      },
      paths: [
        { stateIds: [], metrics: [{ ...bias, averageScore: null, passRate: { passed: 0, failed: 0 } }] },
        {
          stateIds: ['a', 'b'],
          metrics: [{ ...bias, averageScore: 0.125, passRate: { passed: 3, failed: 1 } }],
        },
      ],
    });
  });

  it('takes missing optional fields, new fields and new statuses', async () => {
    const testCases = [BARE_CASE, { ...BARE_CASE, testCaseId: 'c2', status: 'PAUSED', mood: 'calm' }];
    const { data, errors } = await startWithResponse({ success: true, data: { testCases, metrics: [] } });

    expect(errors).toBeUndefined();
    expect(data.journey.results).toMatchObject({
      url: null,
      endpointDeprecated: false,
      testCases: { nodes: [{ status: null, success: null, completionTime: null }, { status: 'UNKNOWN' }] },
      paths: [{ stateIds: ['a', 'b'], metrics: [] }],
    });
  });

  it('names the field that has the wrong shape', async () => {
    const { errors, codes } = await startWithResponse({
      success: true,
      data: { testCases: [{ ...BARE_CASE, name: 7 }], metrics: [] },
    });

    expect(codes).toEqual(['VENDOR_BAD_RESPONSE']);
    expect(errors[0].message).toContain('data.testCases.0.name');
  });

  it('takes success: false for a refusal, whatever the status', async () => {
    const { errors } = await startWithResponse({ success: false, error: 'SECRET' });

    expect(errors).toMatchObject([{ extensions: { code: 'VENDOR_REJECTED', vendor: 'CONFIDENT' } }]);
    expect(errors[0].message).not.toContain('SECRET');
  });

  it('sends both ends of a window, with its microseconds and a fixed date for an open end', async () => {
    const gateway = await startGateway();
    const { journey } = await gateway.data(RESULTS, {
      window: { start: '2026-11-02T01:00:00.000001+01:00' },
    });

    expect(gateway.simulator.calls[0].query).toEqual({
      start: '2026-11-02T00:00:00.000001Z',
      end: '2999-12-31T23:59:59.000000Z',
    });
    expect(journey.results.testCases.nodes.map(({ testRunId }) => testRunId)).toEqual(
      Array(10).fill('run-2'),
    );
  });

  it('keeps an id to one segment of the path, under a base URL with a prefix', async () => {
    const dataset = generateDataset();
    dataset.journeys[0].id = 'a/../b?c#d é%';
    const gateway = await startGateway({ dataset, pathPrefix: '/proxy/confident' });

    const { journey } = await gateway.data(RESULTS, { id: ' a/../b?c#d é%\n' });

    expect(journey.results.testCases.nodes).toHaveLength(20);
  });

  it('works with bare ids when the other journey calls fail', async () => {
    const gateway = await startGateway();
    gateway.simulator.fail({ status: 404 }, { when: ({ path }) => !path.endsWith('/paths') });

    const { data, codes } = await gateway.query(`{
      journeys { id }
      journey(id: "journey-1") { name results { paths { states { id name } outcomes { total } } } }
    }`);

    expect(codes.sort()).toEqual(['NOT_FOUND', 'VENDOR_REJECTED']);
    expect(data.journeys).toBeNull();
    expect(data.journey.results.paths).toHaveLength(4);
    expect(data.journey.results.paths[0].states[0]).toEqual({ id: 'journey-1-start', name: null });
  });
});

describe('the list of journeys', () => {
  const LIST = '{ journeys { id } }';
  const getIds = ({ journeys }) => journeys.map(({ id }) => id);

  it('reads every page, and names each journey with no further call', async () => {
    const gateway = await startGateway({ dataset: generateDataset({ journeys: 230, testCases: 0 }) });

    const { journeys } = await gateway.data('{ journeys { id name } }');

    expect(journeys).toEqual(gateway.dataset.journeys.map(({ id, name }) => ({ id, name })));
    expect(gateway.simulator.calls).toHaveLength(3);
  });

  it.each([
    ['added', (journeys) => journeys.unshift({ ...journeys[0], id: 'new' })],
    ['deleted', (journeys) => journeys.shift()],
  ])('loses and repeats none when a journey is %s between two pages', async (_what, change) => {
    const gateway = await startGateway({ dataset: generateDataset({ journeys: 150, testCases: 0 }) });
    const lasting = getIds(gateway.dataset).slice(1);
    const when = ({ query }) => query.page === '2' && Boolean(change(gateway.dataset.journeys));
    gateway.simulator.fail({ delayMs: 1 }, { when, times: 1 });

    const ids = getIds(await gateway.data(LIST));

    expect(ids.filter((id) => lasting.includes(id))).toEqual(lasting);
  });

  it('is an error, not a short list, when the pages do not add up', async () => {
    const gateway = await startGateway();
    gateway.simulator.fail({ status: 200, body: '{"data":{"journeys":[{"id":"a"}],"totalJourneys":3}}' });

    expect((await gateway.query(LIST)).codes).toEqual(['VENDOR_BAD_RESPONSE']);
  });
});

it.each([
  [{}, 'confident_us_proj_x', 'https://api.confident-ai.com'],
  [{}, 'no-region', 'https://api.confident-ai.com'],
  [{}, 'CONFIDENT_EU_proj_x', 'https://eu.api.confident-ai.com'],
  [{}, 'confident_au_proj_x', 'https://au.api.confident-ai.com'],
  [{ CONFIDENT_REGION: ' EU' }, 'confident_us_proj_x', 'https://eu.api.confident-ai.com'],
  [
    { CONFIDENT_REGION: 'eu', CONFIDENT_BASE_URL: 'https://Self.example.com/api//' },
    'x',
    'https://self.example.com/api',
  ],
])('with %j sends the key %s to %s', (settings, key, expected) => {
  const { origin, pathPrefix } = confidentAccount(parseConfig(settings), key);
  expect(origin + pathPrefix).toBe(expected);
});
