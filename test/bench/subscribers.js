// `node test/bench/subscribers.js [count]`: the latency of /healthz while `count` equal subscribers to a run of
// 1,000 test cases connect at once, as after a restart, and then receive a change. The heap is 256 MB.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { generateDataset } from '../../src/simulator/dataset.ts';
import { startSimulator } from '../../src/simulator/simulator.ts';
import { connectTo, encode, graphqlRequest } from './harness/client.js';
import { settingsFor, startEvalgraph } from './harness/evalgraph.js';
import { percentile } from './harness/statistics.js';

const PROBE_INTERVAL_MS = 10;
const SUBSCRIPTION = `subscription { journeyResults(journeyId: "journey-1") {
  evaluationSummary { linked } testCases(first: 1000) { nodes { id name outcome } } } }`;

/** Runs in its own thread, so that reading the events does not delay it. Each message takes the latencies so far. */
async function probeHealth(url) {
  const client = connectTo(url);
  const latencies = [];
  parentPort.on('message', () => parentPort.postMessage(latencies.splice(0)));
  for (;;) {
    const startedAt = performance.now();
    await (await client.request({ method: 'GET', path: '/healthz' })).body.dump();
    latencies.push(performance.now() - startedAt);
    await sleep(PROBE_INTERVAL_MS);
  }
}

async function* readEvents(client) {
  const { body } = await client.request(
    graphqlRequest(encode(SUBSCRIPTION), { accept: 'text/event-stream' }),
  );
  for await (const line of createInterface(body).on('error', () => undefined))
    if (line.startsWith('data: ')) yield line;
}

async function measureSubscribers(subscriberCount) {
  const dataset = generateDataset({ testCases: 1_000, testRuns: 1 });
  const simulator = await startSimulator({ dataset, log: false });
  const settings = settingsFor(simulator, {
    CACHE_TTL_SECONDS: '5',
    NODE_OPTIONS: '--max-old-space-size=256',
  });
  const gateway = await startEvalgraph({ node: process.execPath, settings });
  const prober = new Worker(new URL(import.meta.url), { workerData: gateway.url });
  const takeLatencies = async () => (prober.postMessage(null), (await once(prober, 'message'))[0]);
  const client = connectTo(gateway.url, subscriberCount);
  const streams = Array.from({ length: subscriberCount }, () => readEvents(client));

  async function measureEvent(phase, expectedName) {
    await takeLatencies();
    const startedAt = performance.now();
    const check = ({ value }) => assert(value.includes(`"name":"${expectedName}"`), value.slice(0, 300));
    await Promise.all(streams.map((stream) => stream.next().then(check)));
    const totalMs = Math.round(performance.now() - startedAt);
    const latencies = await takeLatencies();
    const getPercentile = (ratio) => Math.round(percentile(latencies, ratio));
    return { phase, totalMs, healthP50Ms: getPercentile(0.5), healthMaxMs: getPercentile(1) };
  }

  try {
    await sleep(1_000);
    const [testCase] = dataset.journeys[0].testCases;
    const connectRow = await measureEvent('connect', testCase.name);
    console.table([connectRow, await measureEvent('change', (testCase.name = 'Renamed'))]);
  } finally {
    await Promise.all([prober.terminate(), client.destroy()]);
    await Promise.all([gateway.stop(), simulator.close()]);
  }
}

await (isMainThread ? measureSubscribers(Number(process.argv[2] ?? 1_000)) : probeHealth(workerData));
