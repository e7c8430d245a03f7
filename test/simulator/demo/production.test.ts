import { expect, it } from 'vitest';
import { createDemoDataset } from '../../../src/simulator/demo/dataset.ts';
import {
  createLiveDemoDataset,
  DEMO_DISPUTED_JUDGE,
  DEMO_PRODUCTION_FALL,
} from '../../../src/simulator/demo/production.ts';
import { startGateway } from '../../gateway.ts';

const DAY_MS = 86_400_000;
const START_MS = Date.UTC(2027, 2, 1);
const fixedResults = createDemoDataset().results;

const computePassRate = (rows) => rows.filter(({ pass }) => pass).length / rows.length;

it.each([0, 0.31, 2.77, 100.5])('has the declared fall and no other, started %f days later', (days) => {
  const nowMs = START_MS + days * DAY_MS;
  const { criterion, segment, referenceRate, currentRate } = DEMO_PRODUCTION_FALL;
  const rows = createLiveDemoDataset(() => nowMs).results.slice(fixedResults.length);
  const computeRates = (isSelected) =>
    [(ageMs) => ageMs > 2 * DAY_MS, (ageMs) => ageMs <= DAY_MS].map((isInPeriod) =>
      computePassRate(
        rows.filter((row) => isSelected(row) && isInPeriod(nowMs - Date.parse(row.created_at))),
      ),
    );
  const isInSegment = (row) => row.criteria === criterion && row.tags[segment.key] === segment.value;

  expect(computeRates(isInSegment)).toEqual([
    expect.closeTo(referenceRate, 1.7),
    expect.closeTo(currentRate, 1),
  ]);
  expect(computeRates((row) => row.criteria === criterion)).toEqual([
    expect.closeTo(0.95, 1.7),
    expect.closeTo(0.88, 1.2),
  ]);
  for (const name of new Set(rows.map(({ criteria }) => criteria))) {
    const [reference, current] = computeRates((row) => row.criteria === name && !isInSegment(row));
    expect(Math.abs(reference - current)).toBeLessThan(0.03);
  }
});

it('keeps the fixed results, and adds traffic as time passes', () => {
  let nowMs = START_MS;
  const dataset = createLiveDemoDataset(() => nowMs);
  const initialResults = [...dataset.results];

  nowMs += DAY_MS;

  expect(initialResults.slice(0, fixedResults.length)).toEqual(fixedResults);
  expect(dataset.results).toHaveLength(initialResults.length + 480);
  expect(dataset.results.every(({ created_at }) => Date.parse(created_at) <= nowMs)).toBe(true);
  expect(new Set(dataset.results.map(({ id }) => id)).size).toBe(dataset.results.length);
});

it('has one judge that people dispute', async () => {
  const { data } = await startGateway({ dataset: createLiveDemoDataset() });

  const { judgeAccuracy } = await data(
    '{ judgeAccuracy { criteria upheld { lower upper } falsePasses falseFailures } }',
  );

  const [disputed, ...others] = judgeAccuracy;
  expect(disputed.criteria).toBe(DEMO_DISPUTED_JUDGE.criterion);
  expect(disputed.falseFailures).toBeGreaterThan(5 * disputed.falsePasses);
  expect(others.map(({ upheld }) => upheld.lower > disputed.upheld.upper)).toEqual([true, true]);
});

it.each([0.2, 3.55])(
  'alerts on that fall alone, beside the newest release, %f days before now',
  async (days) => {
    const nowMs = Date.now() - days * DAY_MS;
    const { criterion, segment } = DEMO_PRODUCTION_FALL;
    const { data } = await startGateway({ dataset: createLiveDemoDataset(() => nowMs) });

    const { productionReview } = await data(`{ productionReview(end: "${new Date(nowMs).toISOString()}") {
    findings { kind criterion { criteria } segment { key value } releaseFindings { kind } }
  } }`);

    expect(productionReview.findings).toEqual([
      {
        kind: 'PASS_RATE_FELL',
        criterion: { criteria: criterion },
        segment: { key: `tag:${segment.key}`, value: segment.value },
        releaseFindings: expect.arrayContaining([{ kind: 'METRIC_FELL' }]),
      },
    ]);
  },
);
