import { expect, it } from 'vitest';
import { createCases, startReleases } from './releases.ts';

async function getChangedSettings(createResult) {
  const { queryJourneyReview } = await startReleases(
    ['hunter-one', 'hunter-two'].map((secret, index) =>
      createCases(4, { criteria: { polite: true }, result: createResult(secret, index) }),
    ),
  );
  return (await queryJourneyReview('changedSettings { name baseline candidate }')).changedSettings;
}

it('reports a changed credential without its value, in any shape', async () => {
  const createParams = (secret) => ({
    api_key: secret,
    AWSSecretAccessKey: secret,
    accessToken: secret,
    client: { retries: [{ auth: { user: 'app', value: secret } }] },
    extra_headers: { 'X-Acme-Access': secret },
    default_headers: [['X-Acme-Access', secret]],
    options: [{ name: 'password', value: secret }],
    pairs: [['apikey', secret]],
    proxy: `https://app:${secret}@proxy.example`,
    endpoint: `https://llm.example/v1?api-version=2&key=${secret}`,
    database: `Server=db;Password=${secret};`,
    body: JSON.stringify({ client_secret: `two words ${secret}` }),
    command: `curl -H 'Authorization: Bearer ${secret}'`,
    fallback: `sk-proj-${secret}`,
    webhook: `https://hooks.example/T0/${secret.replace('-', '')}0123456789abc`,
    creds: secret,
    authentication: secret,
    passcode: secret,
    variables: [{ Name: 'API_KEY', Value: secret }],
    args: ['-y', 'server', '--api-key', secret],
    launch: `server --api-key ${secret}`,
    request: `curl -u app:${secret} https://llm.example`,
    mongo: `mongodb://app:a/${secret}@db.example/orders`,
    dsn: `app:${secret}@tcp(db:3306)/orders`,
    scheme: `Authorization: Api-Key ${secret}`,
    jar: `Cookie: theme=dark; sid=${secret}`,
    ini: `api_key\t = "${secret}"`,
    markdown: `**API key:** ${secret}`,
    prose: `The API key is ${secret}.`,
    json: JSON.stringify({
      headers: { 'X-Acme': secret },
      body: JSON.stringify({ api_keys: ['a', secret] }),
    }),
    python: `{'extra_headers': {'X-Acme': '${secret}'}, 'auth': ('app', '${secret}')}`,
    pydantic: `api_key=SecretStr('${secret}')`,
  });
  const changes = await getChangedSettings((secret) => ({
    evaluated_model_params: createParams(secret),
    evaluated_model_system_prompt: `The key: be brief. Call the API with token=${secret}`,
  }));

  expect(JSON.stringify(changes)).not.toContain('hunter');
  expect(changes).toHaveLength(Object.keys(createParams('')).length + 1);
  for (const { baseline, candidate } of changes) expect(candidate).not.toEqual(baseline);
  expect(Object.fromEntries(changes.map(({ name, candidate }) => [name, candidate[0]]))).toMatchObject({
    'params.api_key': '[secret 2]',
    'params.extra_headers': '{"X-Acme-Access":"[secret 2]"}',
    'params.endpoint': 'https://llm.example/v1?api-version=2&key=[secret 2]',
    systemPrompt: 'The key: be brief. Call the API with token=[secret 2]',
  });
});

it('redacts parameters that were recorded as JSON text', async () => {
  expect(
    await getChangedSettings((secret) => ({ evaluated_model_params: JSON.stringify({ api_key: secret }) })),
  ).toEqual([
    { name: 'params', baseline: ['{"api_key":"[secret 1]"}'], candidate: ['{"api_key":"[secret 2]"}'] },
  ]);
});

it('shows ordinary settings, and hides an unchanged credential beside them', async () => {
  const changes = await getChangedSettings((_secret, index) => ({
    evaluated_model_name: `claude-3-5-sonnet-2024102${index}`,
    evaluated_model_params: {
      max_tokens: 256 << index,
      client: { api_key: 'hunter', maxOutputTokens: String(index), tokenizer: `v${index}` },
    },
  }));

  expect(changes.map(({ name, candidate }) => [name, ...candidate])).toEqual([
    ['model', 'claude-3-5-sonnet-20241021'],
    ['params.client', '{"api_key":"[secret 1]","maxOutputTokens":"1","tokenizer":"v1"}'],
    ['params.max_tokens', '512'],
  ]);
});

it('shows limits, thresholds and prose whose names resemble those of credentials', async () => {
  const params = {
    max_output_tokens: 'inf',
    max_tokens: -1,
    note: 'The key is brevity.',
    pass_threshold: 0.5,
    schema: '{ "type": "object" }',
  };
  const changes = await getChangedSettings((_secret, index) => ({
    evaluated_model_params: index === 0 ? {} : params,
  }));

  expect(changes.map(({ candidate }) => candidate[0])).toEqual(Object.values(params).map(String));
});
