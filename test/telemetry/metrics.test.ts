import { expect, it } from 'vitest';
import { startGateway } from '../gateway.ts';
import { JOIN, times } from '../transport/probes.ts';

async function scrape(url: string) {
  const text = await (await fetch(`${url}/metrics`)).text();
  return Object.fromEntries(
    Array.from(text.matchAll(/^evalgraph_(.+) (\S+)$/gm), ([, series, value]) => [series, Number(value)]),
  );
}

it('counts requests, errors, vendor calls, retries, cache reads and join plans', async () => {
  const { url, data, query, simulator } = await startGateway({ settings: { CACHE_TTL_SECONDS: '600' } });
  simulator.fail({ status: 503 }, { vendor: 'patronus', times: 1 });
  await data('{ testCase(id: "journey-1-case-00001", journeyId: "journey-1") { evaluations { id } } }');
  await data(JOIN);
  await data(JOIN);
  await query('{ journey(id: "unknown") { results { outcomes { total } } } }');

  const search = 'vendor="PATRONUS",endpoint="POST /v1/evaluation-results/search"';
  expect(await scrape(url)).toMatchObject({
    'requests_total{route="/graphql",status="200"}': 4,
    'request_duration_seconds_count{route="/graphql"}': 4,
    'errors_total{code="NOT_FOUND"}': 1,
    [`vendor_calls_total{${search},status="503"}`]: 1,
    [`vendor_calls_total{${search},status="200"}`]: 2,
    'vendor_call_duration_seconds_count{vendor="PATRONUS"}': 3,
    'vendor_retries_total{vendor="PATRONUS"}': 1,
    'cache_reads_total{vendor="PATRONUS",result="hit"}': 1,
    'cache_reads_total{vendor="PATRONUS",result="miss"}': 1,
    'join_plans_total{plan="sweep"}': 1,
    'join_plans_total{plan="remembered"}': 1,
    'join_plans_total{plan="lookup"}': 1,
  });
});

it('gains no series from new paths, ids or operation names', async () => {
  const { url, query } = await startGateway();
  async function listSeriesAfter(name: string) {
    await fetch(`${url}/${name}`);
    await query(`query ${name} { journey(id: "${name}") { results { outcomes { total } } } }`);
    await query(`{ ${name} }`);
    await scrape(url);
    return Object.keys(await scrape(url));
  }
  const series = await listSeriesAfter('first');

  for (const name of times(3, (index) => `other${index}`))
    expect(await listSeriesAfter(name)).toEqual(series);
});
