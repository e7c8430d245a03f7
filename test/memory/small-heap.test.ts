import { expect, it } from 'vitest';
import { AgedAccount } from '../../src/simulator/aged/account.ts';
import { generateDataset } from '../../src/simulator/dataset.ts';
import { getVendorSettings, startVendors } from '../gateway.ts';
import { runCli, serveCli } from '../process.ts';
import { EVERY_JOURNEY, JOIN, times } from '../transport/probes.ts';

const SLOW = { timeout: 240_000 };

async function serveInSmallHeap(dataset) {
  const simulator = await startVendors({ dataset, log: false });
  const settings = { NODE_OPTIONS: '--max-old-space-size=256', VENDOR_TIMEOUT_MS: '200000' };
  return serveCli('serve', { ...getVendorSettings(simulator), ...settings });
}

function expectResultOrRejection({ data, codes }, expected) {
  if (codes.length === 0) expect(data).toMatchObject(expected);
  else expect([['LIMIT_EXCEEDED'], ['OVERLOADED']]).toContainEqual(codes);
}

it('rejects the whole history of many journeys, and keeps running', SLOW, async () => {
  const { query, data } = await serveInSmallHeap(new AgedAccount({ journeys: 20 }));
  const { errors } = await query(EVERY_JOURNEY);
  expect(errors).toMatchObject([{ message: expect.stringMatching(/92 MB of memory.*`window`/) }]);
  expect((await data('{ journeys { id } }')).journeys).toHaveLength(20);
});

it('survives the metrics of a year’s runs, and a subscription to them', SLOW, async () => {
  const { query, post, data } = await serveInSmallHeap(new AgedAccount());

  const metrics = await query('{ journey(id: "j0") { results { testRuns { metrics { name } } } } }');
  expectResultOrRejection(metrics, {
    journey: { results: { testRuns: times(365, () => ({ metrics: [{}] })) } },
  });

  const subscription = 'subscription { journeyResults(journeyId: "j0") { outcomes { total } } }';
  const { body } = await post({ query: subscription }, { headers: { accept: 'text/event-stream' } });
  let events = '';
  for await (const text of body.pipeThrough(new TextDecoderStream()))
    if (/data:.*\n/.test((events += text))) break;
  expect(events).toContain('"total":73000');
  await data('{ journeys { id } }');
});

it('serves twelve large requests at once', SLOW, async () => {
  const { query, data } = await serveInSmallHeap(new AgedAccount({ journeys: 12, days: 150 }));

  const responses = await Promise.all(
    times(12, (index) => query(`{ journey(id: "j${index}") { results { conformance { followed } } } }`)),
  );

  for (const response of responses)
    expectResultOrRejection(response, { journey: { results: { conformance: { followed: 30_000 } } } });
  expect(responses.filter(({ errors }) => !errors).length).toBeGreaterThan(3);
  await data('{ journeys { id } }');
});

it('serves two joins of 10,000 test cases at once', SLOW, async () => {
  const { query, data } = await serveInSmallHeap(generateDataset({ journeys: 2, testCases: 10_000 }));

  const responses = await Promise.all([query(JOIN), query(JOIN.replace('journey-1', 'journey-2'))]);

  const nodes = times(10_000, () => ({ evaluations: [{}, {}, {}] }));
  for (const response of responses)
    expectResultOrRejection(response, { journey: { results: { testCases: { nodes } } } });
  expect(responses.some(({ errors }) => !errors)).toBe(true);
  await data('{ journeys { id } }');
});

it('groups results of one instant that are together larger than the heap', SLOW, async () => {
  const dataset = generateDataset({ testCases: 0, unrelatedResults: 100_000 });
  const changes = { created_at: dataset.results[0].created_at, explanation: 'Kind. '.repeat(400) };
  for (const row of dataset.results) Object.assign(row, changes);
  const { data } = await serveInSmallHeap(dataset);

  const { evaluationGroups } = await data('{ evaluationGroups(groupBy: DAY) { count } }');

  expect(evaluationGroups).toEqual([{ count: 100_000 }]);
});

it('reports it, and exits with 1, if the heap still runs out', SLOW, async () => {
  const { code, stderr } = await runCli(['demo'], { PORT: '0', NODE_OPTIONS: '--max-old-space-size=16' });
  expect([code, stderr]).toEqual([1, expect.stringContaining('it ran out of memory')]);
});
