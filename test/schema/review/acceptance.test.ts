import { expect, it } from 'vitest';
import { suggestPolicy } from '../../../src/cli/review/policy-suggestion.ts';
import { createCases, createPassingCases, repeat, startReleases, type Case } from './releases.ts';

const [good, bad, worse] = [48, 30, 10].map((passedCount) => createPassingCases(passedCount, 50));

it('excuses an accepted fall in later releases that name an older baseline', async () => {
  const { listDecisions } = await startReleases([good, good, bad, bad, bad, worse]);

  const decisions = await listDecisions(
    ['v3', 'v4', 'v5', 'v6'],
    'baseline: { identifier: "v2" } policy: { accept: [{ release: "v4" }] }',
  );

  expect(decisions).toEqual(['HOLD', 'PASS', 'PASS', 'HOLD']);
});

it("holds when an accepted branch's fall returns after the mainline fixed it", async () => {
  const onMain = (testCases: Case[], index: number) => ({ identifier: `main-${index}`, cases: testCases });
  const { listDecisions } = await startReleases([
    ...[good, bad, good, good].map((testCases, index) => onMain(testCases, 1 + index)),
    { identifier: 'pr-5', cases: bad },
    ...[bad, bad, good, good, bad, bad].map((testCases, index) => onMain(testCases, 6 + index)),
  ]);

  const decisions = await listDecisions(
    ['main-6', 'main-7', 'main-8', 'main-10', 'main-11'],
    'policy: { mainline: ["main-*"], accept: [{ release: "pr-5" }] }',
  );

  expect(decisions).toEqual([...repeat(3, 'PASS'), 'HOLD', 'HOLD']);
});

it('limits an allowance for the metric "confident" to the minimum of Confident\'s verdicts', async () => {
  const { review } = await startReleases([
    createCases(20, (index) => ({ success: index > 1, criteria: { 'no-pii': index > 0 } })),
  ]);

  const { findings } = await review(`policy: {
    minimums: [{ passRate: 0.95 }, { metricName: "no-pii", passRate: 0.99 }]
    allowances: [{ kind: BELOW_MINIMUM, metric: "Confident" }]
  }`);

  expect(findings.filter(({ kind }) => kind === 'BELOW_MINIMUM')).toMatchObject([
    { metricName: 'no-pii', blocking: true },
    { metricName: null, blocking: false },
  ]);
});

const createJourney = (id: string, findings: object[] = []) => ({
  journey: { id },
  candidateRuns: [{ testRunId: 'run-2', identifier: null }],
  findings,
});

it("suggests an allowance for a missed minimum of Confident's verdicts that covers no other minimum", () => {
  const finding = { kind: 'BELOW_MINIMUM', blocking: true, isAcceptable: false, metricName: null };

  expect(suggestPolicy({ findings: [], journeys: [createJourney('j', [finding])] }, 0)).toBe(
    'allow:\n  - { kind: below-minimum, metric: confident, journey: j, until: 1970-01-08 }',
  );
});

it.for([
  ['is not reviewed', [], ['j', 'k']],
  ['is still running', [createJourney('l', [{ kind: 'RUN_UNFINISHED' }])], undefined],
])('does not suggest accepting a journey of the same run that %s', ([, others, journeyIds]) => {
  const review = {
    findings: [{ blocking: true, isAcceptable: true }],
    journeys: [createJourney('j'), createJourney('k'), ...others],
  };

  expect(suggestPolicy(review, 0, journeyIds)).toBe(
    'accept:\n  - { release: run-2, journey: j }\n  - { release: run-2, journey: k }',
  );
});
