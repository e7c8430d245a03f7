import { readFileSync } from 'node:fs';
import { buildClientSchema, getIntrospectionQuery, isSpecifiedScalarType, printSchema } from 'graphql';
import { createClient } from 'graphql-sse';
import { describe, expect, it, onTestFinished } from 'vitest';
import { startGateway } from '../gateway.ts';
import { runCli } from '../process.ts';

const fetchSdl = async (settings = {}) =>
  (await (await startGateway({ settings })).data('{ _service { sdl } }'))._service.sdl;

const fetchSchema = async (settings = {}) =>
  buildClientSchema(await (await startGateway({ settings })).data(getIntrospectionQuery()));

describe('the subgraph SDL', () => {
  it.each(['', 'Eval'])(
    'is the same from the command and the server, with TYPE_PREFIX=%s',
    async (TYPE_PREFIX) => {
      const { stdout } = await runCli(['schema'], { TYPE_PREFIX });

      expect(stdout).toBe(await fetchSdl({ TYPE_PREFIX }));
    },
  );

  it('names the keys of five entities, and shares PageInfo', async () => {
    expect((await fetchSdl()).match(/^type .*@.*(?= \{)/gm).sort()).toEqual([
      'type EvaluationResult @key(fields: "id")',
      'type Journey @key(fields: "id")',
      'type JourneyRelease implements TestCaseSet @key(fields: "id")',
      'type PageInfo @shareable',
      'type TestCase @key(fields: "id journeyId") @key(fields: "id")',
      'type TestRunResult implements TestCaseSet @key(fields: "id") @key(fields: "testRunId journeyId")',
    ]);
  });

  it('links the first version of Federation that has subscriptions', async () => {
    expect(await fetchSdl()).toContain('@link(url: "https://specs.apollo.dev/federation/v2.4"');
  });

  it('leaves no trace in schema.graphql', () => {
    const sdl = readFileSync(new URL('../../schema.graphql', import.meta.url), 'utf8');

    expect(sdl).not.toMatch(/@(key|link|shareable)|_entities|_service|_Any/);
  });
});

describe('TYPE_PREFIX', () => {
  it('renames every type and root field of ours', async () => {
    const schema = await fetchSchema({ TYPE_PREFIX: 'Acme' });

    const types = Object.values(schema.getTypeMap()).filter((type) => !isSpecifiedScalarType(type));
    const rootFields = [schema.getQueryType(), schema.getSubscriptionType()].flatMap((root) =>
      Object.keys(root.getFields()),
    );

    const retained = [...types.map(({ name }) => name), ...rootFields].filter(
      (name) => !/^(__|[Aa]cme[A-Z])/.test(name),
    );
    expect(retained.sort()).toEqual([
      'Query',
      'Subscription',
      '_Any',
      '_Entity',
      '_Service',
      '_entities',
      '_service',
    ]);
  });

  it('changes nothing else', async () => {
    const prefixed = printSchema(await fetchSchema({ TYPE_PREFIX: 'Acme' }));

    const restored = prefixed
      .replaceAll('Acme', '')
      .replace(/acme(.)/g, (_all, first) => first.toLowerCase());

    expect(restored).toBe(printSchema(await fetchSchema()));
  });

  it('serves interfaces, inputs, dates and subscriptions under their new names', async () => {
    const gateway = await startGateway({ settings: { TYPE_PREFIX: 'Eval' } });
    const query = `subscription ($end: EvalDateTime, $filter: EvalTestCaseFilter) {
      evalJourneyResults(journeyId: "journey-1", window: { end: $end }) {
        __typename
        ... on EvalTestCaseSet { testCases(filter: $filter) { totalCount } }
      }
    }`;
    const variables = { end: '2026-11-02T00:00:00Z', filter: { status: ['COMPLETED'] } };
    const client = createClient({ url: `${gateway.url}/graphql` });
    onTestFinished(() => client.dispose());

    const { value } = await client.iterate({ query, variables }).next();

    expect(value).toEqual({
      data: { evalJourneyResults: { __typename: 'EvalJourneyResults', testCases: { totalCount: 10 } } },
    });
  });
});
