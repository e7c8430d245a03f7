// The production review on the aged account: its first read, and then refreshes, at each multiple of the traffic.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { ACCOUNT } from '../aged/questions.js';
import { connectTo, dataOf, encode, post } from '../harness/client.js';
import { settingsFor, startEvalgraph } from '../harness/evalgraph.js';
import { number, readOptions } from '../harness/options.js';
import { fail, figure, finishReport, printTable } from '../harness/report.js';
import { takeHarnessCore } from '../harness/server.js';
import { percentile } from '../harness/statistics.js';
import { startWorker } from '../harness/worker.js';

const QUERY =
  '{ productionReview { status findings { message } criteria { app count reference { rate } current { rate } } } }';
const TRAFFIC_MULTIPLES = [1, 10];
/** Longer than the default CACHE_TTL_SECONDS, so that each refresh reads the vendor and computes again. */
const REFRESH_INTERVAL_MS = 6_000;
const TIMEOUT_MS = 1_800_000;
const MAX_REFRESH_CALLS = 4;
const MAX_REFRESH_CPU_MS = 300;

const options = readOptions({
  'per-day': number(ACCOUNT.productionPerDay, 100, 100_000),
  refreshes: number(5, 1, 100),
});
takeHarnessCore();

async function measureTraffic(productionPerDay) {
  const shape = { ...ACCOUNT, productionPerDay, nowMs: Date.now() };
  const vendors = await startWorker(new URL('../aged/vendors-worker.js', import.meta.url), {
    shape,
    latencyMs: 50,
  });
  const gateway = await startEvalgraph({
    node: options.node,
    settings: settingsFor(vendors, { CACHE_TTL_SECONDS: '' }),
  });
  const client = connectTo(gateway.url, 1, TIMEOUT_MS);

  async function measureReview() {
    const { cpuMs: startCpuMs } = gateway.usage();
    const response = await post(client, encode(QUERY));
    const { cpuMs, rssMb } = gateway.usage();
    const { status, criteria } = dataOf(response).productionReview;
    // The account's traffic ends at `nowMs`, so the current hours lose a little of it as the run goes on.
    const expectedCount = productionPerDay * (1 - (Date.now() - shape.nowMs) / 86_400_000);
    const count = criteria.reduce(
      (sum, criterion) => sum + (criterion.app === 'production' ? criterion.count : NaN),
      0,
    );
    assert.notEqual(status, 'NO_DATA');
    assert.ok(count >= expectedCount - 2 && count <= productionPerDay, `${count} current results`);
    return { ms: response.ms, cpuMs: cpuMs - startCpuMs, rssMb, calls: (await vendors.takeServed()).calls };
  }

  try {
    const first = await measureReview();
    const refreshes = [];
    while (refreshes.length < options.refreshes) {
      await Promise.all([vendors.addLateResults(), sleep(REFRESH_INTERVAL_MS)]);
      refreshes.push(await measureReview());
    }
    const summarize = (name, quantile) =>
      percentile(
        refreshes.map((refresh) => refresh[name]),
        quantile,
      );
    const refresh = {
      ms: summarize('ms', 0.5),
      cpuMs: summarize('cpuMs', 0.5),
      calls: summarize('calls', 1),
      rssMb: summarize('rssMb', 1),
    };
    return { productionPerDay, first, refresh };
  } finally {
    await client.destroy();
    await gateway.stop();
    vendors.stop();
  }
}

const rows = [];
for (const multiple of TRAFFIC_MULTIPLES) rows.push(await measureTraffic(multiple * options['per-day']));

const [{ refresh: base }, { refresh: scaled }] = rows;
if (base.calls > MAX_REFRESH_CALLS) fail('refresh', `${base.calls} vendor calls, above ${MAX_REFRESH_CALLS}`);
if (base.cpuMs > MAX_REFRESH_CPU_MS) fail('refresh', `${base.cpuMs} ms of CPU, above ${MAX_REFRESH_CPU_MS}`);
for (const name of ['cpuMs', 'rssMb']) {
  if (scaled[name] > TRAFFIC_MULTIPLES[1] * base[name])
    fail('refresh', `${name} grew faster than the traffic`);
}

printTable(
  ['Production review', 'Results a day', 'ms', 'CPU ms', 'Calls', 'RSS MB'],
  rows.flatMap((row) =>
    ['first', 'refresh'].map((name) => {
      const { ms, cpuMs, calls, rssMb } = row[name];
      return [name, ...[row.productionPerDay, ms, cpuMs, calls, rssMb].map((value) => figure(value))];
    }),
  ),
);
finishReport(options, { rows });
