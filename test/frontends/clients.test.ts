import { readFileSync } from 'node:fs';
import { gql } from '@apollo/client';
import { buildSchema, getNullableType, isObjectType } from 'graphql';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { generateDataset } from '../../src/simulator/dataset.ts';
import { startGateway } from '../gateway.ts';
import { LOOK_ALIKES, LOOK_ALIKES_QUERY, createSimilarJourneys } from './journeys.ts';
import { createApolloClient } from './snippets/apollo-client.ts';
import { errorAt } from './snippets/partial-data.ts';
import { createUrqlClient } from './snippets/urql.ts';

const loadSnippet = (name: string) => readFileSync(new URL(`snippets/${name}`, import.meta.url), 'utf8');

const TEST_CASES = loadSnippet('test-cases.graphql');
const RESULTS = `query ($filter: EvaluationFilter, $orderBy: EvaluationOrder, $after: String) {
  evaluationResults(filter: $filter, orderBy: $orderBy, first: 7, after: $after) {
    edges { node { id } }
    pageInfo { hasNextPage endCursor }
  }
}`;
const createResultsQuery = (fields: string) =>
  `query ($window: ResultWindow) { journey(id: "journey-1") { id results(window: $window) { id ${fields} } } }`;

const FIRST_DAY = { end: '2026-11-02T00:00:00Z' };
const LATER = { start: '2026-11-02T00:00:00Z' };
const TOKEN = { authorization: 'Bearer secret' };

/** The same four things, each as its client's users do it. */
const CLIENTS = {
  'Apollo Client'(url) {
    const client = createApolloClient(url, TOKEN);
    return {
      async query(query, variables) {
        const { data, error } = await client.query({ query: gql(query), variables, errorPolicy: 'all' });
        return { data, errors: error?.errors };
      },
      fetchMore: (query, variables, after) =>
        client.watchQuery({ query: gql(query), variables }).fetchMore({ variables: { after } }),
      cached: (query, variables) => client.readQuery({ query: gql(query), variables }),
      subscribe: (query, variables, onEvent) =>
        client
          .subscribe({ query: gql(query), variables, errorPolicy: 'all' })
          .subscribe(({ data, error }) => onEvent({ data, errors: error?.errors })),
    };
  },
  urql(url) {
    const client = createUrqlClient(url, TOKEN);
    return {
      async query(query, variables) {
        const { data, error } = await client.query(query, variables);
        return { data, errors: error?.graphQLErrors };
      },
      fetchMore: (query, variables, after) => client.query(query, { ...variables, after }).toPromise(),
      cached: (query, variables) => client.readQuery(query, variables, { requestPolicy: 'cache-only' }).data,
      subscribe: (query, variables, onEvent) =>
        client
          .subscription(query, variables)
          .subscribe(({ data, error }) => onEvent({ data, errors: error?.graphQLErrors })),
    };
  },
};

const getNodeIds = ({ edges }) => edges.map(({ node }) => node.id);

describe.each(Object.entries(CLIENTS))('%s', (_name, connect) => {
  async function start() {
    const settings = { AUTH_TOKENS: 'secret', POLL_INTERVAL_SECONDS: '0.02' };
    const gateway = await startGateway({ dataset: generateDataset({ testCases: 48 }), settings });
    return { gateway, client: connect(`${gateway.url}/graphql`) };
  }

  /** Pages through several lists in turns, and then expects the cache to hold each one whole. */
  async function expectWholeLists(query, getConnection, lists) {
    const { gateway, client } = await start();
    const readCached = (variables) => getConnection(client.cached(query, variables));
    const createUnfinishedDataset = () =>
      lists.filter((variables) => readCached(variables).pageInfo.hasNextPage);

    for (const variables of lists) await client.query(query, variables);
    expect(createUnfinishedDataset()).toEqual(lists);
    while (createUnfinishedDataset().length > 0)
      for (const variables of createUnfinishedDataset())
        await client.fetchMore(query, variables, readCached(variables).pageInfo.endCursor);

    for (const variables of lists) {
      const complete = await gateway.data(query.replace(/first: \d+/, 'first: 1000'), variables, TOKEN);
      expect(getNodeIds(readCached(variables))).toEqual(getNodeIds(getConnection(complete)));
    }
  }

  it('pages through the test cases of two windows and two filters, and mixes none of them', async () => {
    const lists = [FIRST_DAY, LATER].flatMap((window) =>
      [{ outcome: ['PASSED'] }, { visited: 'journey-1-escalate' }].map((filter) => ({
        id: 'journey-1',
        window,
        filter,
      })),
    );

    await expectWholeLists(TEST_CASES, (data) => data.journey.results.testCases, lists);
  });

  it('pages through the results of two filters and two orders, and mixes none of them', async () => {
    const lists = [{ pass: false }, { criteria: 'patronus:is-polite' }].flatMap((filter) =>
      ['CREATED_AT_ASC', 'CREATED_AT_DESC'].map((orderBy) => ({ filter, orderBy })),
    );

    await expectWholeLists(RESULTS, (data) => data.evaluationResults, lists);
  });

  it('holds the same path and run under two windows', async () => {
    const { client } = await start();
    const query = createResultsQuery('paths { id ...Size } testRuns { id ...Size paths { id ...Size } }');
    const document = `${query} fragment Size on TestCaseSet { outcomes { total } }`;
    const morning = { window: { end: '2026-11-01T13:00:00Z' } };
    const readTotals = (variables) => {
      const { paths, testRuns } = client.cached(document, variables).journey.results;
      return [paths[0], testRuns.at(-1), testRuns.at(-1).paths[0]].map(({ outcomes }) => outcomes.total);
    };

    await client.query(document, morning);
    await client.query(document, {});

    expect(readTotals(morning)).toEqual([3, 12, 3]);
    expect(readTotals({})).toEqual([12, 24, 6]);
  });

  it('keeps apart the states of two journeys that share their ids', async () => {
    const { url } = await startGateway({ dataset: createSimilarJourneys() });
    const client = connect(`${url}/graphql`);

    await client.query(LOOK_ALIKES_QUERY, {});

    expect(client.cached(LOOK_ALIKES_QUERY, {})).toMatchObject(LOOK_ALIKES);
  });

  it('keeps the fields that two queries select of a value with no id', async () => {
    const { client } = await start();
    const first = createResultsQuery('outcomes { total passRate { passed } } conformance { followed }');
    const second = createResultsQuery('outcomes { errored passRate { failed } } conformance { diverged }');

    const { data } = await client.query(first, {});
    await client.query(second, {});

    expect(data.journey.results.outcomes.total).toBe(48);
    expect(client.cached(first, {})).toEqual(data);
  });

  it('receives events across an outage, and they update a cached query', async () => {
    const { gateway, client } = await start();
    const query = createResultsQuery('outcomes { total }');
    await client.query(query, {});
    const events = [];
    const waitForEvents = (count) =>
      vi.waitFor(() => expect(events).toHaveLength(count), { timeout: 30_000 });

    const subscription = client.subscribe(
      loadSnippet('live.graphql'),
      { id: 'journey-1' },
      ({ data, errors }) => events.push(errors?.[0].extensions.code ?? data.journeyResults.outcomes.total),
    );
    onTestFinished(() => subscription.unsubscribe());
    await waitForEvents(1);
    gateway.simulator.fail({ status: 503 });
    await waitForEvents(2);
    gateway.dataset.journeys[0].testCases.pop();
    gateway.simulator.recover();
    await waitForEvents(3);

    expect(events).toEqual([48, 'VENDOR_UNAVAILABLE', 47]);
    expect(client.cached(query, {}).journey.results.outcomes.total).toBe(47);
  });

  it("shows Confident's data beside Patronus's error", async () => {
    const { gateway, client } = await start();
    gateway.simulator.fail({ status: 503 }, { vendor: 'patronus' });

    const { data, errors } = await client.query(
      createResultsQuery('outcomes { total } evaluationSummary { linked }'),
      {},
    );

    expect(data.journey.results).toMatchObject({ outcomes: { total: 48 }, evaluationSummary: null });
    expect(errorAt(['journey', 'results', 'evaluationSummary'], errors).extensions).toEqual({
      code: 'VENDOR_UNAVAILABLE',
      vendor: 'PATRONUS',
    });
    expect(errorAt(['journey', 'results', 'outcomes'], errors)).toBeUndefined();
  });
});

describe("the schema's types", () => {
  const schema = buildSchema(readFileSync(new URL('../../schema.graphql', import.meta.url), 'utf8'));
  const types = Object.values(schema.getTypeMap()).filter(
    (type) => isObjectType(type) && !type.name.startsWith('__'),
  );

  it('have an id only where the snippets expect one', () => {
    expect(
      types
        .filter((type) => type.getFields().id)
        .map(String)
        .sort(),
    ).toEqual([
      'EvaluationResult',
      'Journey',
      'JourneyRelease',
      'JourneyResults',
      'JourneyState',
      'PathResult',
      'ReleasePool',
      'TestCase',
      'TestRunResult',
    ]);
  });

  it('are merged by Apollo Client wherever one with no id is the value of a field', () => {
    const values = types
      .filter(({ name }) => !name.endsWith('Edge'))
      .flatMap((type) => Object.values(type.getFields()).map((field) => getNullableType(field.type)))
      .filter(
        (type) => isObjectType(type) && !type.getFields().id && !/Connection$|^PageInfo$/.test(type.name),
      );

    const listed = loadSnippet('apollo-client.ts').match(/(?<=^ {2}')\w+/gm);

    expect(listed).toEqual([...new Set(values.map(String))].sort());
  });
});
