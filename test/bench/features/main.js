// `npm run bench:features`: each feature at two sizes ten times apart, the larger near the limits.
import { flag, number, readOptions, someOf } from '../harness/options.js';
import { fail, figure, finishReport, printTable } from '../harness/report.js';
import { takeHarnessCore } from '../harness/server.js';
import { startWorker } from '../harness/worker.js';
import { askedAs } from './asking.js';
import { releaseQuestions } from './release-questions.js';
import { onStage } from './stage.js';
import { timeFeature } from './time-feature.js';

const SCALES = [1, 10];
const WORST_RATIO = 12;

const COLUMNS = [
  { title: 'ms', key: 'ms', digits: 1, floor: 0 },
  { title: 'CPU ms', key: 'cpuMs', digits: 1, floor: 0.1 },
  { title: 'RSS +MB', key: 'rssGrowthMb', digits: 0, floor: 0 },
];

const options = readOptions({
  only: someOf(Object.keys(releaseQuestions)),
  seconds: number(2, 0, 60),
  'test-cases': number(20_000, 200, 20_000),
  seed: number(1, 0, 2 ** 31),
  profile: flag,
});

async function startSize(scale) {
  // In twenties, so that a half and a twentieth of them are whole numbers.
  const testCases = 20 * Math.round(options['test-cases'] / 200) * scale;
  const input = { seed: options.seed, testCases };
  return { scale, vendors: await startWorker(new URL('vendors-worker.js', import.meta.url), input) };
}

async function attempt(name, { scale, vendors }, perform) {
  const subject = `${name} at ${scale}x`;
  const profileName = options.profile && `${name}-${scale}x`;
  const startedAt = performance.now();
  const figures = await onStage({ vendors, scale, node: options.node, profileName }, perform).catch((error) =>
    fail(subject, error.message),
  );
  console.error(`${subject}: done in ${figure((performance.now() - startedAt) / 1000, 1)} s`);
  return figures;
}

function rowOf([name, [small, large]]) {
  const both = (key, digits) => [small, large].map((figures) => figure(figures?.[key], digits));
  const ratios = COLUMNS.map(({ key, floor }) => large?.[key] / Math.max(small?.[key], floor));
  const over = COLUMNS.filter((_, column) => ratios[column] > WORST_RATIO).map(({ title }) => title);
  return [
    name,
    ...COLUMNS.flatMap(({ key, digits }, column) => [...both(key, digits), figure(ratios[column], 1)]),
    ...both('calls', 1),
    small && large ? over.join(', ') : 'failed',
  ];
}

takeHarnessCore();
const sizes = await Promise.all(SCALES.map(startSize));

// A feature's sizes run back to back, so that a slow spell of the machine stays out of their ratio.
const results = {};
for (const name of options.only) {
  const time = (stage) => timeFeature(askedAs(releaseQuestions[name]), stage, options.seconds);
  results[name] = [];
  for (const size of sizes) results[name].push(await attempt(name, size, time));
}
for (const { vendors } of sizes) vendors.stop();

const atBothSizes = (title) => SCALES.map((scale) => `${title} ${scale}x`);
printTable(
  [
    'Feature',
    ...COLUMNS.flatMap(({ title }) => [...atBothSizes(title), 'ratio']),
    ...atBothSizes('calls'),
    `Over ${WORST_RATIO}`,
  ],
  Object.entries(results).map(rowOf),
);
finishReport(options, { features: results });
