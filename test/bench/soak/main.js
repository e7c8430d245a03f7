// `npm run soak`: minutes of load over faulty vendors, every answer checked, and SIGTERM at the end.
// For a short run: `npm run soak -- --minutes 0.5`.
import { mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { settingsFor, startEvalgraph } from '../harness/evalgraph.js';
import { flag, number, readOptions } from '../harness/options.js';
import { fail, figure, finishReport, printTable } from '../harness/report.js';
import { takeHarnessCore } from '../harness/server.js';
import { latencyFigures, median, sum } from '../harness/statistics.js';
import { startWorker } from '../harness/worker.js';
import { learnAnswers, startClients } from './clients.js';

const MAX_RSS_GROWTH = 1.1;
/** In a shorter run the two spans of memory would overlap. */
const MINUTES_TO_JUDGE_MEMORY = 6;

const options = readOptions({
  minutes: number(10, 0.01, 240),
  seed: number(1, 0, 2 ** 31),
  'data-dir': flag,
});
const { minutes, seed, node } = options;

takeHarnessCore();
using dataDirectory = mkdtempDisposableSync(join(tmpdir(), 'evalgraph-soak-'));
const vendors = await startWorker(new URL('vendors-worker.js', import.meta.url), { seed });
const gateway = await startEvalgraph({
  node,
  // A short deadline and a low bound on replies, so that hangs and oversized bodies do not take over the run.
  settings: settingsFor(vendors, {
    CACHE_TTL_SECONDS: '5',
    VENDOR_TIMEOUT_MS: '3000',
    MAX_REPLY_MB: '8',
    CALLER_KEYS: 'true',
    ...(options['data-dir'] && { DATA_DIR: dataDirectory.path }),
  }),
});
const probes = await learnAnswers(gateway, vendors);
await vendors.startFaults();

const clients = startClients(gateway, probes, seed);
const { tally, agedTally } = clients;
const samples = [];
const startedAt = performance.now();
const minute = () => (performance.now() - startedAt) / 60_000;
while (minute() < minutes && gateway.isRunning()) {
  await sleep(1000);
  const { rssMb } = gateway.usage();
  samples.push({ minute: minute(), rssMb, ...(await vendors.takeStats()) });
  if (samples.length % 30 === 0)
    console.error(`${figure(minute(), 1)} min, ${figure(rssMb)} MB, ${JSON.stringify(tally)}`);
}
const isCutShort = !gateway.isRunning();
const { exit, drainMs, codes, latencies } = await clients.drain();
vendors.stop();

const rssBetween = (from, to) =>
  median(samples.filter((each) => each.minute >= from && each.minute <= to).map((each) => each.rssMb));
const [earlyRssMb, lateRssMb] =
  minutes >= MINUTES_TO_JUDGE_MEMORY ? [rssBetween(2, 4), rssBetween(minutes - 2, minutes)] : [];
const { p50Ms, p99Ms } = latencyFigures(latencies);

const figures = {
  Answers: latencies.length,
  'Right and complete': tally.right,
  'Right but for vendor errors': tally.withVendorErrors,
  ...Object.fromEntries(
    Object.entries(codes)
      .sort()
      .map(([code, count]) => [`With ${code}`, count]),
  ),
  'Answers on the aged account': agedTally.answers,
  'Of those, right and complete': agedTally.right,
  Wrong: tally.wrong,
  Lost: tally.lost,
  'p50 ms': p50Ms,
  'p99 ms': p99Ms,
  'Vendor calls': sum(samples.map(({ calls }) => calls)),
  'Faulty vendor calls': sum(samples.map(({ faults }) => faults)),
  'Vendor calls refused with 429': sum(samples.map(({ refused }) => refused)),
  'Answered after SIGTERM': tally.answeredInDrain,
  'Not accepted after SIGTERM': tally.notAccepted,
  'Drain ms': drainMs,
  'Median RSS MB, minutes 2 to 4': earlyRssMb,
  'Median RSS MB, last 2 minutes': lateRssMb,
  'Highest RSS MB sampled': Math.max(...samples.map(({ rssMb }) => rssMb)),
};
printTable(
  ['Figure', 'Value'],
  Object.entries(figures).map(([name, value]) => [name, figure(value)]),
);
finishReport(options, { figures, exit, samples });

if (tally.wrong + tally.lost > 0) fail('answers', `${tally.wrong} wrong and ${tally.lost} lost.`);
// A gateway that blamed the vendors for everything would otherwise pass.
if (tally.right <= latencies.length / 2) fail('answers', 'No more than half were complete.');
if (agedTally.right === 0) fail('answers', 'None on the aged account was complete.');
if (isCutShort || exit !== 0)
  fail('exit', `The gateway ended with ${exit}, ${isCutShort ? 'before' : 'after'} SIGTERM.`);
if (lateRssMb > earlyRssMb * MAX_RSS_GROWTH)
  fail('memory', `RSS grew to ${figure(lateRssMb / earlyRssMb, 2)} times its early level.`);
