import { createClient } from 'graphql-sse';
import { describe, expect, it, onTestFinished } from 'vitest';
import { getExamples } from '../../src/http/graphiql.ts';
import { generateDataset } from '../../src/simulator/dataset.ts';
import { createDemoDataset } from '../../src/simulator/demo/dataset.ts';
import { startGateway } from '../gateway.ts';
import { toSubgraph, ROUTERS, readSnippet, startNeighbour } from './routers.ts';
import { supportResolvers } from './snippets/support.ts';

const SUPPORT = readSnippet('support.graphql');
const TRAVEL = readSnippet('travel.graphql');

const createTickets = ({ id: journeyId, testCases }) =>
  testCases.map(({ testCaseId }, index) => ({
    id: `ticket-${index}`,
    title: `About ${testCaseId}`,
    openedAt: '2026-12-01T09:30:00Z',
    testCaseId,
    journeyId,
  }));

async function startSupergraph(startRouter, options = {}, headers?: Record<string, string>) {
  const gateway = await startGateway(options);
  const tickets = createTickets(gateway.dataset.journeys[0]);
  const neighbour = await startNeighbour(SUPPORT, supportResolvers(tickets));
  const router = await startRouter([await toSubgraph(gateway, headers), neighbour]);
  return { gateway, tickets, neighbour, router };
}

describe.each(Object.entries(ROUTERS))('%s', (_name, startRouter) => {
  it('crosses from the neighbour to us and from us to the neighbour', async () => {
    const { gateway, tickets, router } = await startSupergraph(startRouter, { dataset: createDemoDataset() });
    const { testCase, journey } = await gateway.data(`{
      testCase(id: "${tickets[0].testCaseId}") { outcome evaluations { criteria pass } }
      journey(id: "refund") { name }
    }`);

    const data = await router.data(readSnippet('both-ways.gql'));

    expect(testCase.evaluations).not.toEqual([]);
    expect(data.tickets.nodes[0]).toEqual({ title: tickets[0].title, testCase });
    expect(data.journey).toEqual({ ...journey, tickets: tickets.map(({ title }) => ({ title })) });
  });

  it.each(['', 'Eval'])(
    'answers the review and the failing step as we do, with TYPE_PREFIX=%s',
    async (TYPE_PREFIX) => {
      const gateway = await startGateway({ dataset: createDemoDataset(), settings: { TYPE_PREFIX } });
      const router = await startRouter([
        await toSubgraph(gateway),
        await startNeighbour(TYPE_PREFIX ? TRAVEL : SUPPORT),
      ]);
      const [review, failingStep] = getExamples(TYPE_PREFIX);
      const withPolicy = review
        .replace('query Review', `query Review($policy: ${TYPE_PREFIX}ReleasePolicy)`)
        .replace(/eleaseReview/, '$&(policy: $policy)');
      const variables = { policy: { minimums: [{ passRate: 1 }] } };

      const response = await router.data(withPolicy, variables);

      expect(JSON.stringify(response)).toContain('BELOW_MINIMUM');
      expect(response).toEqual(await gateway.data(withPolicy, variables));
      expect(await router.data(failingStep)).toEqual(await gateway.data(failingStep));
    },
  );

  it("leaves the neighbour's node, PageInfo and DateTime working beside ours", async () => {
    const { router } = await startSupergraph(startRouter, { dataset: generateDataset({ testCases: 1 }) });

    const data = await router.data(`{
      node(id: "ticket-0") { ... on Ticket { openedAt testCase { journey { name tickets { id } } } } }
      tickets { pageInfo { hasNextPage } }
      evaluationResults(first: 1, filter: { afterDatetime: "2026-01-01T00:00:00Z" }) {
        nodes { createdAt }
        pageInfo { hasNextPage }
      }
    }`);

    expect(data).toEqual({
      node: {
        openedAt: '2026-12-01T09:30:00Z',
        testCase: { journey: { name: 'Journey 1', tickets: [{ id: 'ticket-0' }] } },
      },
      tickets: { pageInfo: { hasNextPage: false } },
      evaluationResults: {
        nodes: [{ createdAt: expect.stringMatching(/^2026-11-01T/) }],
        pageInfo: { hasNextPage: true },
      },
    });
  });

  it('resolves 200 tickets in at most 3 vendor calls, and the one with an unknown test case fails alone', async () => {
    const dataset = generateDataset({ testCases: 200 });
    const { gateway, tickets, router } = await startSupergraph(startRouter, { dataset });
    const expected = tickets.map(({ testCaseId }) => ({ evaluations: Array(3).fill({ testCaseId }) }));
    tickets[7].testCaseId = 'unknown';

    const { data, errors } = await router.query(
      '{ tickets { nodes { testCase { evaluations { testCaseId } } } } }',
    );

    expect(data.tickets.nodes.map(({ testCase }) => testCase.evaluations)).toEqual(
      expected.map(({ evaluations }) => evaluations).with(7, null),
    );
    expect(errors).toMatchObject([{ extensions: { code: 'NOT_FOUND' } }]);
    expect(gateway.simulator.calls.length).toBeLessThanOrEqual(3);
  });

  it("passes the token and the caller's keys to us, and to no other subgraph", async () => {
    const theirs = generateDataset({ resultsPerCase: 1 });
    theirs.journeys[0].name = 'Theirs';
    const token = { authorization: 'Bearer secret' };
    const keys = { 'x-confident-api-key': 'their-key', 'x-patronus-api-key': 'their-key' };
    const { neighbour, router } = await startSupergraph(
      startRouter,
      { accounts: { 'their-key': theirs }, settings: { AUTH_TOKENS: 'secret', CALLER_KEYS: 'true' } },
      token,
    );
    const query =
      '{ node(id: "ticket-0") { ... on Ticket { testCase { journey { name } evaluations { id } } } } }';

    const [own, callers, refused] = await Promise.all([
      router.data(query, {}, token),
      router.data(query, {}, { ...token, ...keys }),
      router.query(query),
    ]);

    expect(own.node.testCase).toMatchObject({ journey: { name: 'Journey 1' }, evaluations: { length: 3 } });
    expect(callers.node.testCase).toMatchObject({ journey: { name: 'Theirs' }, evaluations: { length: 1 } });
    expect(refused).toMatchObject({ data: { node: { testCase: null } }, codes: ['UNAUTHENTICATED'] });
    expect(neighbour.headers).not.toEqual([]);
    expect(JSON.stringify(neighbour.headers)).not.toMatch(/secret|their-key/);
  });

  it("answers beside a travel company's Journey under TYPE_PREFIX", async () => {
    const gateway = await startGateway({ settings: { TYPE_PREFIX: 'Eval' } });
    const departs = { local: '09:30', zone: 'Europe/Paris' };
    const travel = await startNeighbour(TRAVEL, {
      Query: {
        journey: (_root, { id }) => ({ id, name: 'To Rome', departs, bookingFlow: { id: 'journey-1' } }),
      },
    });
    const router = await startRouter([await toSubgraph(gateway), travel]);

    const data = await router.data(`{
      journey(id: "journey-1") { __typename name departs { local zone } bookingFlow { __typename name } }
      evalJourney(id: "journey-1") { results { outcomes { total } } }
    }`);

    expect(data).toEqual({
      journey: {
        __typename: 'Journey',
        name: 'To Rome',
        departs,
        bookingFlow: { __typename: 'EvalJourney', name: 'Journey 1' },
      },
      evalJourney: { results: { outcomes: { total: 20 } } },
    });
  });

  it.each([
    ['Journey', TRAVEL],
    ['DateTime', TRAVEL],
    ['PageInfo', SUPPORT.replace('PageInfo @shareable', 'PageInfo')],
    ['PageInfo', SUPPORT.replace('endCursor: String', 'endCursor: String pageCount: Int')],
  ])('needs TYPE_PREFIX to compose with a %s that clashes (%#)', async (type, sdl) => {
    const neighbour = await startNeighbour(sdl);
    const plain = await toSubgraph(await startGateway());
    const prefixed = await toSubgraph(await startGateway({ settings: { TYPE_PREFIX: 'Eval' } }));

    await expect(startRouter([plain, neighbour])).rejects.toThrow(type);
    const router = await startRouter([prefixed, neighbour]);

    expect(await router.data('{ evalJourneys { name } }')).toEqual({ evalJourneys: [{ name: 'Journey 1' }] });
  });
});

it("streams through Hive Gateway, with the neighbour's fields in each event", async () => {
  const headers = { authorization: 'Bearer secret' };
  const settings = { POLL_INTERVAL_SECONDS: '0.02', AUTH_TOKENS: 'secret' };
  const { gateway, router } = await startSupergraph(ROUTERS['Hive Gateway'], { settings }, headers);
  const client = createClient({ url: `${router.url}/graphql`, headers });
  onTestFinished(() => client.dispose());
  const events = client.iterate({
    query:
      'subscription { journeyResults(journeyId: "journey-1") { outcomes { total } journey { tickets { id } } } }',
  });
  const next = async () => (await events.next()).value.data.journeyResults;

  expect(await next()).toMatchObject({ outcomes: { total: 20 }, journey: { tickets: { length: 20 } } });
  gateway.dataset.journeys[0].testCases.pop();
  expect(await next()).toMatchObject({ outcomes: { total: 19 }, journey: { tickets: { length: 20 } } });
});
