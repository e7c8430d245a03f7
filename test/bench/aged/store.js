// Times what the store is for, on default settings in a 256 MB heap, with /healthz probed throughout.
// Usage: node test/bench/aged/store.js [--days 365]
import assert from 'node:assert/strict';
import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { AgedAccount } from '../../../src/simulator/aged/account.ts';
import { connectTo, dataOf, encode, post } from '../harness/client.js';
import { BIN, settingsFor, startEvalgraph } from '../harness/evalgraph.js';
import { figure, printTable } from '../harness/report.js';
import { launch, takeHarnessCore } from '../harness/server.js';
import { percentile } from '../harness/statistics.js';
import { startWorker } from '../harness/worker.js';
import { ACCOUNT } from './questions.js';
import { healthBeside } from './run.js';

const DAY_MS = 86_400_000;
const TIMEOUT_MS = 600_000;
/** Just over the default `CACHE_TTL_SECONDS`. */
const REFRESH_DELAY_MS = 6_000;

const days = Number(parseArgs({ options: { days: { type: 'string', default: '365' } } }).values.days);
const shape = { ...ACCOUNT, days, nowMs: Date.now() };
const account = new AgedAccount(shape);
const nightCount = Math.min(days, 90);
const afterDatetime = new Date(shape.nowMs - nightCount * DAY_MS).toISOString();

const expected = { all: { passed: 0, failed: 0 }, production: { passed: 0, failed: 0 } };
for (const { row } of account.results.dated({}, false)) {
  const verdict = row.pass ? 'passed' : 'failed';
  expected.all[verdict]++;
  if (row.app === 'production' && row.created_at > afterDatetime.replace('Z', '000Z'))
    expected.production[verdict]++;
}

const RATE = 'passRate { passed failed }';
const checkTotal =
  (total) =>
  ({ evaluationGroups: groups }) => {
    const sum = (verdict) => groups.reduce((count, { passRate }) => count + passRate[verdict], 0);
    assert.deepEqual({ passed: sum('passed'), failed: sum('failed') }, total);
  };
const QUERIES = {
  production: [
    `{ evaluationGroups(groupBy: WEEK, thenBy: [CRITERIA], filter: { app: "production", afterDatetime: "${afterDatetime}" }) { ${RATE} } }`,
    checkTotal(expected.production),
  ],
  nights: [
    `{ journey(id: "j0") { testRuns(first: ${nightCount}) { testRunId evaluationSummary { ${RATE} } } } }`,
    ({ journey: { testRuns } }) => {
      assert.equal(testRuns.length, nightCount);
      for (const { testRunId, evaluationSummary } of testRuns)
        assert.deepEqual(evaluationSummary.passRate, account.countPatronusVerdicts(testRunId));
    },
  ],
  year: [
    `{ evaluationGroups(groupBy: MONTH, thenBy: [CRITERIA]) { averageScore ${RATE} } }`,
    checkTotal(expected.all),
  ],
};

takeHarnessCore();
const DATA_DIR = mkdtempSync(join(tmpdir(), 'evalgraph-store-'));
process.on('exit', () => rmSync(DATA_DIR, { recursive: true, force: true }));
const vendors = await startWorker(new URL('vendors-worker.js', import.meta.url), { shape, latencyMs: 50 });
const settings = settingsFor(vendors, { CACHE_TTL_SECONDS: '', NODE_OPTIONS: '--max-old-space-size=256' });
const rows = [];

/** Runs `action` with a new gateway process, and a function that measures one step beside it. */
async function withGateway(extraSettings, action) {
  const gateway = await startEvalgraph({
    node: process.execPath,
    settings: { ...settings, ...extraSettings },
  });
  const client = connectTo(gateway.url, 1, TIMEOUT_MS);
  async function measure(label, start) {
    await vendors.takeServed();
    const startedAt = performance.now();
    const work = start().then((value) => ({ value, seconds: (performance.now() - startedAt) / 1000 }));
    const latencies = await healthBeside(work, gateway);
    const { calls, bytes } = await vendors.takeServed();
    const { value, seconds } = await work;
    rows.push([
      label,
      figure(calls),
      figure(bytes / 2 ** 20, 1),
      figure(seconds, 1),
      figure(percentile(latencies, 0.99)),
    ]);
    return value;
  }
  const measureQuery = async (label, [query, check]) =>
    check(dataOf(await measure(label, () => post(client, encode(query)))));
  try {
    dataOf(await post(client, encode('{ journey(id: "j9") { name } }')));
    await action({ measure, measureQuery });
  } finally {
    await client.destroy();
    await gateway.stop();
  }
}

try {
  await withGateway({}, async ({ measureQuery }) => {
    await measureQuery(`${nightCount} days of production by week and criterion`, QUERIES.production);
    await sleep(REFRESH_DELAY_MS);
    await measureQuery('That again', QUERIES.production);
  });
  await withGateway({ DATA_DIR }, async ({ measure }) => {
    const command = [process.execPath, BIN, 'sync', '--since', `${days + 1}d`];
    const sync = () => launch(() => ({ command, env: { ...settings, DATA_DIR } })).exited;
    assert.equal(await measure(`sync of ${days} days, beside a server on the same core`, sync), 0);
  });
  await withGateway({ DATA_DIR }, ({ measureQuery }) =>
    measureQuery(`One journey's rate for ${nightCount} nights`, QUERIES.nights),
  );
  await withGateway({ DATA_DIR }, ({ measureQuery }) =>
    measureQuery(`${days} days by month and criterion`, QUERIES.year),
  );
} finally {
  vendors.stop();
}
printTable(['Step', 'Calls', 'MB', 'Seconds', '/healthz p99 ms'], rows);
const storeBytes = readdirSync(DATA_DIR).reduce((sum, name) => sum + statSync(join(DATA_DIR, name)).size, 0);
console.log(
  `${figure(expected.all.passed + expected.all.failed)} results in ${figure(storeBytes / 2 ** 20)} MB.`,
);
