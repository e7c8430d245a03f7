import { expect, it } from 'vitest';
import { listen, startGateway } from '../gateway.ts';
import { eventually, ONE_CALL, times } from './probes.ts';

const NO_RESULTS = { evaluationResults: { nodes: [] } };

/** A gateway whose Patronus responds only when the test calls `release`. */
async function startWithDeferredPatronus() {
  const pendingResponses = [];
  const patronus = await listen((_req, res) => pendingResponses.push(res));
  const gateway = await startGateway({
    settings: { PATRONUS_API_BASE_URL: patronus, CACHE_TTL_SECONDS: '0', CALLER_KEYS: 'true' },
  });
  const release = () => pendingResponses.forEach((res) => res.end('{"results":[]}'));
  return { ...gateway, pendingResponses, release };
}

// The call to Confident, which no two of these share, shows that a request has reached its resolvers.
const createMarkedSearch = (mark: number) =>
  `{ ${ONE_CALL.patronus.slice(1, -1)} journey(id: "mark-${mark}") { results { id } } }`;

it('makes one call for 100 requests, even if the first caller aborts', async () => {
  const { post, query, simulator, logs, pendingResponses, release } = await startWithDeferredPatronus();
  const first = new AbortController();
  post({ query: ONE_CALL.patronus }, { signal: first.signal }).catch(() => undefined);
  await eventually(() => expect(pendingResponses).toHaveLength(1));
  const others = Promise.all(times(99, (mark) => query(createMarkedSearch(mark))));
  await eventually(() => expect(simulator.calls).toHaveLength(99));

  first.abort();
  await eventually(() => expect(logs.join()).toContain('"status":499'));
  release();

  for (const { data } of await others) expect(data).toMatchObject(NO_RESULTS);
  expect(pendingResponses).toHaveLength(1);
});

it('aborts a shared call when its last caller aborts, and sends a new one for the next', async () => {
  const { post, data, simulator, pendingResponses, release } = await startWithDeferredPatronus();
  const callers = new AbortController();
  for (const mark of [1, 2])
    post({ query: createMarkedSearch(mark) }, { signal: callers.signal }).catch(() => undefined);
  await eventually(() => expect([simulator.calls.length, pendingResponses.length]).toEqual([2, 1]));

  callers.abort();
  await eventually(() => expect(pendingResponses[0].closed).toBe(true));

  const next = data(ONE_CALL.patronus);
  await eventually(() => expect(pendingResponses).toHaveLength(2));
  release();
  expect(await next).toEqual(NO_RESULTS);
});

it('shares no call between keys', async () => {
  const { data, pendingResponses, release } = await startWithDeferredPatronus();

  const responses = ['one', 'other'].map((key) => data(ONE_CALL.patronus, {}, { 'x-patronus-api-key': key }));

  await eventually(() => expect(pendingResponses).toHaveLength(2));
  expect(pendingResponses.map(({ req }) => req.headers['x-api-key']).sort()).toEqual(['one', 'other']);
  release();
  await Promise.all(responses);
});
