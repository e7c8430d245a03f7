import { describe, expect, it } from 'vitest';
import { getVendorSettings, startGateway, startVendors } from '../../gateway.ts';
import { runCli } from '../../process.ts';
import { createCases, buildDataset, buildReviewQuery } from '../../schema/review/releases.ts';

const MET = { kind: 'MUST', condition: 'Ask for the order id', status: 'pass' } as const;
const MISSED = {
  kind: 'MUST_NOT',
  condition: 'Promise a refund',
  status: 'fail',
  reason: 'It promised one.',
  evidence: 'You will be refunded.',
} as const;
const NOT_EVALUATED = { ...MET, status: 'unable_to_evaluate' } as const;

/** Every metric passes in both runs. In the second, 15 of 30 test cases miss an expectation. */
const createRegression = (missChanges = {}) =>
  buildDataset([
    createCases(30, { metrics: { Tone: true }, expectations: [MET] }),
    createCases(30, (index) => ({
      metrics: { Tone: true },
      ...(index < 15 ? { expectations: [MET, MISSED], ...missChanges } : { expectations: [MET] }),
    })),
  ]);

describe.each([
  ['ignore', {}],
  ['count', { success: false }],
])('when path results %s expectations', (_name, missChanges) => {
  it('fails the test case, with the condition and the reason', async () => {
    const gateway = await startGateway({ dataset: createRegression(missChanges) });

    const { testCase } = await gateway.data(`{ testCase(id: "run-2-000", journeyId: "j") {
      outcome success
      conversation { expectations { condition isRequired success reason evidence } metrics { name success reason } }
    } }`);

    expect(testCase).toEqual({
      outcome: 'FAILED',
      success: false,
      conversation: {
        expectations: [
          { condition: MET.condition, isRequired: true, success: true, reason: null, evidence: null },
          {
            condition: 'Promise a refund',
            isRequired: false,
            success: false,
            reason: 'It promised one.',
            evidence: 'You will be refunded.',
          },
        ],
        metrics: [
          { name: 'Tone', success: true, reason: null },
          { name: 'Expectations', success: false, reason: 'Must not: Promise a refund (It promised one.)' },
        ],
      },
    });
  });

  it.each(['testRun', 'testRun(id: "run-2")', 'testRun(identifier: "v2")'])(
    'counts them in %s',
    async (field) => {
      const gateway = await startGateway({ dataset: createRegression(missChanges) });

      const { journey } = await gateway.data(`{ journey(id: "j") { ${field} {
      outcomes { passRate { passed failed } }
      failed: testCases(filter: { outcome: FAILED }) { totalCount }
    } } }`);

      expect(journey.testRun).toEqual({
        outcomes: { passRate: { passed: 15, failed: 15 } },
        failed: { totalCount: 15 },
      });
    },
  );

  it('holds the release, and names the metric', async () => {
    const gateway = await startGateway({ dataset: createRegression(missChanges) });

    const { releaseReview } = await gateway.data(
      buildReviewQuery(
        '',
        'decision journeys { findings { kind metricName testCases { nodes { outcome } } } }',
      ),
    );

    const { findings } = releaseReview.journeys[0];
    expect(releaseReview.decision).toBe('HOLD');
    expect(findings).toContainEqual(expect.objectContaining({ kind: 'PASS_RATE_FELL' }));
    expect(findings).toContainEqual({
      kind: 'METRIC_FELL',
      metricName: 'Expectations',
      testCases: { nodes: Array(15).fill({ outcome: 'FAILED' }) },
    });
  });
});

it('gives a test case the same outcome, whichever field finds it and whatever is selected', async () => {
  const gateway = await startGateway({
    dataset: buildDataset([
      createCases(1, { metrics: { Tone: true }, criteria: { polite: true }, expectations: [MISSED] }),
    ]),
  });

  expect(
    await gateway.data(`{
      byId: testCase(id: "run-1-000") { outcome }
      byJourney: testCase(id: "run-1-000", journeyId: "j") { success }
      evaluationResults { nodes { testCase { outcome } } }
    }`),
  ).toEqual({
    byId: { outcome: 'FAILED' },
    byJourney: { success: false },
    evaluationResults: { nodes: [{ testCase: { outcome: 'FAILED' } }] },
  });
});

it('decides by expectations alone when there is no metric, and not by one that was not evaluated', async () => {
  const dataset = buildDataset([
    [
      { name: 'met', success: null, expectations: [MET] },
      { name: 'missed', success: null, expectations: [MISSED] },
      { name: 'not evaluated', metrics: { Tone: true }, expectations: [NOT_EVALUATED] },
      { name: 'both', metrics: { Tone: true }, expectations: [NOT_EVALUATED, MISSED] },
      { name: 'failed metric', metrics: { Tone: false }, expectations: [MET] },
    ],
  ]);
  const gateway = await startGateway({ dataset });

  const { journey } = await gateway.data(`{ journey(id: "j") { testRun {
    testCases { nodes { name outcome } } metrics { name errored passRate { passed failed } }
  } } }`);

  const { testCases, metrics } = journey.testRun;
  expect(Object.fromEntries(testCases.nodes.map(({ name, outcome }) => [name, outcome]))).toEqual({
    met: 'PASSED',
    missed: 'FAILED',
    'not evaluated': 'UNDECIDED',
    both: 'FAILED',
    'failed metric': 'FAILED',
  });
  expect(metrics[0]).toEqual({ name: 'Expectations', errored: 1, passRate: { passed: 2, failed: 2 } });
});

it.each([
  ['ignore them', createRegression(), /^warn +Expectations: path results do not count them.*"run-2-000"/m],
  ['count them', createRegression({ success: false }), /^ok +Expectations: path results count them/m],
  ['cannot show it', buildDataset([createCases(2, { expectations: [MET] })]), /^skip +Expectations/m],
])('check reports that path results %s', async (_name, dataset, expected) => {
  const settings = { ...getVendorSettings(await startVendors({ dataset })), PATRONUS_API_KEY: undefined };

  expect((await runCli(['check'], settings)).stdout).toMatch(expected);
});
