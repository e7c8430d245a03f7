import { expect, it } from 'vitest';
import { createCases, ERRORED, startReleases, type Case } from './releases.ts';

const COMPARED = 'verdict baselineRate { rate } candidateRate { rate } paths { verdict }';
const SIDES = [
  'measure: PASS_RATE',
  'baseline: { testRunId: "run-1" }, candidate: { testRunId: "run-2" }',
  'baseline: { window: { end: "2026-11-02T12:00:00Z" } }, candidate: { window: { start: "2026-11-02T12:00:01Z" } }',
];

const judged = (metricsOf: (index: number) => Case['metrics'], changes: Case = {}) =>
  createCases(100, (n) => ({ metrics: metricsOf(n), ...changes }));
const failingPolicy = judged((n) => ({ Tone: true, Policy: n >= 30 }));

it.for(SIDES)('compares by the shared metrics when one that failed is dropped (%s)', async (args) => {
  const { journey } = await startReleases([failingPolicy, judged(() => ({ Tone: true }))]);

  expect((await journey(`compare(${args}) { ${COMPARED} }`)).compare).toEqual({
    verdict: 'INCOMPLETE',
    baselineRate: { rate: 1 },
    candidateRate: { rate: 1 },
    paths: [{ verdict: 'INCOMPLETE' }],
  });
});

it.for<[string, (index: number) => Case['metrics']]>([
  ['is skipped', () => ({ Tone: true, Policy: 'skipped' })],
  ['is skipped where it failed', (n) => ({ Tone: true, Policy: n >= 30 || 'skipped' })],
  ['mostly errors', (n) => ({ Tone: true, Policy: n >= 95 || 'error' })],
  ['is replaced, with all the others', () => ({ Brevity: true })],
  ['is dropped, with all the others', () => ({})],
])('is incomplete when a metric that failed %s', async ([, metricsOf]) => {
  const { verdict } = await startReleases([failingPolicy, judged(metricsOf)]);

  expect(await verdict()).toBe('INCOMPLETE');
});

it('is incomplete only on the path that lost the metric', async () => {
  const other = (passed: number) => judged((n) => ({ Tone: n < passed, Policy: true }), { path: 'ac' });
  const { journey } = await startReleases([
    [...failingPolicy, ...other(50)],
    [...judged(() => ({ Tone: true })), ...other(100)],
  ]);

  expect((await journey('compare { verdict paths { verdict } }')).compare).toEqual({
    verdict: 'INCOMPLETE',
    paths: [{ verdict: 'INCOMPLETE' }, { verdict: 'IMPROVED' }],
  });
});

it("is not misled when a broken run's verdicts make up the metric's total", async () => {
  const { verdict } = await startReleases([
    failingPolicy,
    { cases: judged(() => ({ Policy: true }), ERRORED), status: 'ERRORED' },
    judged(() => ({ Tone: true })),
  ]);

  expect(await verdict()).toBe('INCOMPLETE');
});

it('finds a fall that a dropped metric would hide', async () => {
  const { verdict } = await startReleases([failingPolicy, judged((n) => ({ Tone: n < 70 }))]);

  expect(await verdict()).toBe('REGRESSED');
});

it('does not take a stricter new metric for a regression', async () => {
  const { verdict } = await startReleases([judged(() => ({ Tone: true })), failingPolicy]);

  expect(await verdict()).toBe('INCONCLUSIVE');
});

it('says that a metric which passes now has improved, despite a stray error', async () => {
  const { verdict } = await startReleases([
    failingPolicy,
    judged((n) => ({ Tone: true, Policy: n < 99 || 'error' })),
  ]);

  expect(await verdict()).toBe('IMPROVED');
});

it('reads no conversations when every metric judged every test case', async () => {
  const { verdict, simulator } = await startReleases([
    judged(() => ({ Tone: true, Policy: true })),
    failingPolicy,
  ]);

  expect(await verdict()).toBe('REGRESSED');
  expect(simulator.calls).toHaveLength(2);
});

it('reads none either when a few test cases errored, in the sides or in a run before', async () => {
  const withErrors = (own: Case[]) => [...own.slice(3), ...createCases(3, ERRORED)];
  const healthy = withErrors(judged(() => ({ Tone: true, Policy: true })));
  const { verdict, simulator } = await startReleases([healthy, healthy, withErrors(failingPolicy)]);

  expect(await verdict()).toBe('REGRESSED');
  expect(simulator.calls).toHaveLength(2);
});

it("gives an error and no verdict when the sides' metrics differ and cannot be read", async () => {
  const { query, simulator } = await startReleases([failingPolicy, judged(() => ({ Tone: true }))]);
  simulator.fail({ status: 403 }, { path: /test-runs\/run-1$/ });

  expect(await query('{ journey(id: "j") { compare { verdict } } }')).toMatchObject({
    data: { journey: { compare: null } },
    codes: ['VENDOR_UNAUTHORIZED'],
  });
});
