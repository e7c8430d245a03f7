// The `aged` workload: each question once, of a new process on default settings, with and without a rate limit.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { request } from 'undici';
import { AgedAccount } from '../../../src/simulator/aged/account.ts';
import { connectTo, dataOf, encode, post } from '../harness/client.js';
import { settingsFor, startEvalgraph } from '../harness/evalgraph.js';
import { fail, figure, printTable } from '../harness/report.js';
import { percentile } from '../harness/statistics.js';
import { startWorker } from '../harness/worker.js';
import { script } from '../side-by-side/gateways.js';
import { ACCOUNT, addLateResults, questions } from './questions.js';

const RATE_LIMIT = { calls: 10, per: 'second', retryAfter: true };
/** Under the limit, a gateway is not asked a question that would take it more than about two minutes. */
const MOST_LIMITED_CALLS = 1_200;
const AGAIN_AFTER_MS = 6_000;
/** Long enough for the rate limit to forget the first call. */
const WARM_UP_MS = 1_000;
const TIMEOUT_MS = 180_000;

const GATEWAYS = {
  evalgraph: { start: startEvalgraph, asks: 'evalgraph', warmUp: '{ journey(id: "j9") { name } }' },
  mercurius: {
    start: script('mercurius-aged.js'),
    asks: 'peer',
    warmUp: '{ newestFailures(app: "simulations", limit: 1) { pass } }',
  },
};

/** Asks for /healthz every 20 ms until `work` ends, and gives each wait. */
export async function healthBeside(work, { url }) {
  let isDone = false;
  const waits = [];
  void work.finally(() => (isDone = true));
  while (!isDone) {
    const sentAt = performance.now();
    await (await request(`${url}/healthz`)).body.dump();
    waits.push(performance.now() - sentAt);
    await sleep(20);
  }
  return waits;
}

async function* measure(name, gatewayName, rateLimit, node) {
  const question = questions[name];
  const { start, asks, warmUp } = GATEWAYS[gatewayName];
  const shape = { ...ACCOUNT, nowMs: Date.now(), ...question.shape };
  const account = new AgedAccount(shape);
  const vendors = await startWorker(new URL('vendors-worker.js', import.meta.url), {
    shape,
    rateLimit,
    latencyMs: question.latencyMs ?? 50,
  });
  const gateway = await start({ node, settings: settingsFor(vendors, { CACHE_TTL_SECONDS: '5' }) });
  const client = connectTo(gateway.url, 1, TIMEOUT_MS);

  async function ask(label) {
    const [query, read] = question[asks](account);
    const asking = post(client, encode(query));
    const waits = await healthBeside(asking, gateway);
    const reply = await asking;
    assert.deepEqual(read(dataOf(reply)), question.expected(account));
    const { calls, refused, bytes } = await vendors.takeServed();
    const figures = {
      ms: reply.ms,
      calls,
      refused,
      mb: bytes / 2 ** 20,
      healthP99Ms: percentile(waits, 0.99),
    };
    return { question: label, gateway: gatewayName, isLimited: Boolean(rateLimit), ...figures };
  }

  try {
    // A process loads and compiles much at its first query and vendor call, whatever they are about.
    dataOf(await post(client, encode(warmUp)));
    await healthBeside(sleep(WARM_UP_MS), gateway);
    await vendors.takeServed();
    yield await ask(name);
    if (!question.again) return;
    addLateResults(account);
    await Promise.all([vendors.addLateResults(), sleep(AGAIN_AFTER_MS)]);
    yield await ask(`${name}, again`);
  } finally {
    await client.destroy();
    await gateway.stop();
    vendors.stop();
  }
}

export async function runAged({ node, only, questions: names }) {
  const rows = [];
  for (const name of names) {
    for (const gateway of Object.keys(GATEWAYS).filter((each) => only.includes(each))) {
      try {
        const before = rows.length;
        for await (const row of measure(name, gateway, undefined, node)) rows.push(row);
        if (rows[before].calls > MOST_LIMITED_CALLS) continue;
        for await (const row of measure(name, gateway, RATE_LIMIT, node)) rows.push(row);
      } catch (error) {
        fail(`${name}, ${gateway}`, error.message);
      }
    }
  }
  printTable(
    ['Question', 'Gateway', 'Limit', 'ms', 'Calls', '429s', 'MB', '/healthz p99 ms'],
    rows.map(({ question, gateway, isLimited, ms, calls, refused, mb, healthP99Ms }) => [
      question,
      gateway,
      isLimited ? '10/s' : 'none',
      figure(ms),
      figure(calls),
      figure(refused),
      figure(mb, 1),
      figure(healthP99Ms),
    ]),
  );
  return rows;
}
