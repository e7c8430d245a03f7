import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { createClient } from 'graphql-sse';
import { GraphQLError, NoSchemaIntrospectionCustomRule, parse } from 'graphql';
import { expect, it, vi } from 'vitest';
import { startGateway } from '../gateway.ts';

const NAME = '{ journey(id: "journey-1") { name } }';
const EXPECTED_DATA = { journey: { name: 'Journey 1' } };
const STAFF = { 'x-role': 'staff' };

const startWith = (...plugins: object[]) => startGateway({ plugins, settings: { CACHE_TTL_SECONDS: '60' } });

const isStaff = ({ request }) => request.headers.get('x-role') === 'staff';
const forbidden = () =>
  new GraphQLError('Staff only.', {
    extensions: { code: 'FORBIDDEN', role: 'staff', http: { status: 403 } },
  });

function assertStaff(context) {
  if (!isStaff(context)) throw forbidden();
}

/** Wraps the resolver of `Journey.name`, as `useOnResolve` does. */
const wrapNameResolver = (before: (context) => void) => ({
  onSchemaChange({ schema }) {
    const field = schema.getType('Journey').getFields().name;
    const { resolve } = field;
    field.resolve = (source, args, context, info) => (before(context), resolve(source, args, context, info));
  },
});

const HOOKS = [
  'onRequest',
  'onRequestParse',
  'onParams',
  'onParse',
  'onValidate',
  'onContextBuilding',
  'onExecute',
  'onExecutionResult',
  'onResultProcess',
  'onResponse',
];

it.each(['over HTTP', 'in process'])('runs every hook on each of five identical requests %s', async (how) => {
  const called = [];
  const plugin = Object.fromEntries(HOOKS.map((hook) => [hook, () => void called.push(hook)]));
  const { gateway, query, simulator } = await startWith(plugin);

  for (let count = 0; count < 5; count++) {
    const { data } = await (how === 'over HTTP' ? query(NAME) : gateway.execute({ query: NAME }));
    expect(data).toEqual(EXPECTED_DATA);
    await sleep(2);
  }

  expect(called).toEqual(Array(5).fill(HOOKS).flat());
  expect(simulator.calls).toHaveLength(1);
});

it.each([
  ['onRequest', { onRequest: assertStaff }],
  ['onParams', { onParams: assertStaff }],
  [
    'a parser',
    {
      onParse: ({ context, parseFn, setParseFn }) =>
        setParseFn((source) => (assertStaff(context), parseFn(source))),
    },
  ],
  ['onContextBuilding', { onContextBuilding: ({ context }) => assertStaff(context) }],
  [
    'onExecute',
    {
      onExecute({ context, setResultAndStopExecution }) {
        if (!isStaff(context)) setResultAndStopExecution({ errors: [forbidden()] });
      },
    },
  ],
  [
    'a validation rule',
    {
      onValidate: ({ context, addValidationRule }) =>
        addValidationRule((rules) => ({
          Document: () => void (isStaff(context) || rules.reportError(forbidden())),
        })),
    },
  ],
  ['a resolver', wrapNameResolver(assertStaff)],
])('never returns a cached result to a caller who is rejected in %s', async (_where, plugin) => {
  const { gateway, query, data } = await startWith(plugin);
  for (let count = 0; count < 3; count++) {
    expect(await data(NAME, undefined, STAFF)).toEqual(EXPECTED_DATA);
    await sleep(2);
  }

  for (const rejected of [await query(NAME), await gateway.execute({ query: NAME })]) {
    expect(JSON.stringify(rejected)).not.toContain('Journey 1');
    expect(rejected.errors.map(({ extensions }) => extensions)).toEqual([
      { code: 'FORBIDDEN', role: 'staff' },
    ]);
  }
  expect(await gateway.execute({ query: NAME, headers: STAFF })).toEqual({ data: EXPECTED_DATA });
});

it('responds with the status of a plugin’s error', async () => {
  const { query } = await startWith({ onParams: assertStaff });

  expect((await query(NAME)).status).toBe(403);
});

it("applies the limits to a document when a plugin's own parser read it", async () => {
  const { query } = await startGateway({
    plugins: [{ onParse: ({ setParseFn }) => setParseFn(parse) }],
    settings: { MAX_ALIASES: '1' },
  });

  expect((await query('{ a: __typename }')).data).toEqual({ a: 'Query' });
  expect((await query('{ a: __typename b: __typename }')).codes).toEqual(['LIMIT_EXCEEDED']);
});

it('takes a rule of graphql-js, such as no introspection', async () => {
  const { query } = await startWith({
    onValidate: ({ addValidationRule }) => addValidationRule(NoSchemaIntrospectionCustomRule),
  });

  expect((await query('{ __schema { queryType { name } } }')).codes).toEqual(['GRAPHQL_VALIDATION_FAILED']);
});

it('shows resolvers what a plugin added to the context', async () => {
  const users = [];
  const { data } = await startWith(
    { onContextBuilding: ({ extendContext }) => extendContext({ user: 'ada' }) },
    wrapNameResolver((context) => users.push(context.user)),
  );

  await data(NAME);

  expect(users).toEqual(['ada']);
});

it('shows a reporter the real error, and the client a masked one', async () => {
  const bug = new Error('SECRET');
  const reported = [];
  const { query } = await startWith(
    wrapNameResolver(() => {
      throw bug;
    }),
    {
      onExecute: () => ({
        onExecuteDone: ({ result }) => void reported.push(result.errors[0].originalError),
      }),
    },
  );

  const { errors } = await query(NAME);

  expect(reported).toEqual([bug]);
  expect(errors).toMatchObject([{ message: 'Unexpected error.' }]);
});

it.each(
  HOOKS.filter((hook) => hook !== 'onResultProcess').flatMap((hook) => [
    [hook, new Error('SECRET')],
    [hook, 'SECRET'],
  ]),
)('masks what %s throws by mistake: %s', async (hook, thrown) => {
  const { gateway, query, logs } = await startWith({
    [hook as string]() {
      throw thrown;
    },
  });

  const answers = [await query(NAME), await gateway.execute({ query: NAME })];

  expect(answers[0]).toMatchObject({ status: 500, codes: ['INTERNAL_SERVER_ERROR'] });
  expect(answers[1].errors).toMatchObject([{ extensions: { code: 'INTERNAL_SERVER_ERROR' } }]);
  expect(JSON.stringify([answers, logs])).not.toContain('SECRET');
});

it('sends the extensions and headers that a plugin adds', async () => {
  const { post } = await startWith({
    onExecutionResult: ({ result, setResult }) => setResult({ ...result, extensions: { cost: 1 } }),
    onResponse({ response }) {
      response.headers.append('set-cookie', 'a=1');
      response.headers.append('set-cookie', 'b=2');
    },
  });

  const response = await post({ query: NAME });

  expect(await response.json()).toEqual({ data: EXPECTED_DATA, extensions: { cost: 1 } });
  expect(response.headers.getSetCookie()).toEqual(['a=1', 'b=2']);
});

it('lets a plugin read the body, and respond by itself', async () => {
  const { gateway, post } = await startWith({
    async onRequest({ request, endResponse }) {
      if ((await request.text()).includes('journey')) endResponse(new Response('No.', { status: 451 }));
    },
  });

  const rejected = await post({ query: NAME });

  expect([rejected.status, await rejected.text()]).toEqual([451, 'No.']);
  expect((await gateway.execute({ query: NAME })).errors[0].message).toContain('451');
  expect(await (await post({ query: '{ __typename }' })).json()).toEqual({ data: { __typename: 'Query' } });
});

it('shows a plugin a compressed request as plain text, with headers to match', async () => {
  const seen = [];
  const { post } = await startWith({
    onRequest: async ({ request }) =>
      void seen.push(await request.text(), Object.fromEntries(request.headers)),
  });
  const text = JSON.stringify({ query: NAME });

  await post(null, { body: gzipSync(text), headers: { 'content-encoding': 'gzip' } });

  expect(seen[0]).toBe(text);
  expect(seen[1]['content-length']).toBe(String(text.length));
  expect(seen[1]).not.toHaveProperty('content-encoding');
});

it('passes each event of a subscription through the plugins', async () => {
  const { url } = await startWith({
    onSubscribe: () => ({
      onSubscribeResult: () => ({
        onNext: ({ result, setResult }) => setResult({ ...result, extensions: { seen: true } }),
      }),
    }),
  });
  const events = createClient({ url: `${url}/graphql` }).iterate({
    query: 'subscription { journeyResults(journeyId: "journey-1") { outcomes { total } } }',
  });

  const { value } = await events.next();
  await events.return();

  expect(value).toEqual({
    data: { journeyResults: { outcomes: { total: 20 } } },
    extensions: { seen: true },
  });
});

it('shows plugins no request that lacks a token, and disposes of them on closing', async () => {
  const plugin = { onRequest: vi.fn(), onDispose: vi.fn() };
  const { gateway, query } = await startGateway({ plugins: [plugin], settings: { AUTH_TOKENS: 'secret' } });

  expect((await query(NAME)).status).toBe(401);
  await gateway.close();

  expect(plugin.onRequest).not.toHaveBeenCalled();
  expect(plugin.onDispose).toHaveBeenCalledOnce();
});
