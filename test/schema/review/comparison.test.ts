import { expect, it } from 'vitest';
import {
  createLinkedResult,
  expectCloseTo,
  repeatCase,
  startJourney,
  createVerdictCases,
  createPathCase,
} from '../../fixtures/journey.ts';

const FIGURES = 'verdict difference lower upper pValue';
const RUNS = 'baselineRun { testRunId } candidateRun { testRunId }';
const SIDES = 'baseline { passed failed } candidate { passed failed }';
const NO_DATA = { verdict: 'NO_DATA', difference: null, lower: null, upper: null, pValue: null };

const formatRunArguments = (baseline: string, candidate: string) =>
  `baseline: { testRunId: "${baseline}" }, candidate: { testRunId: "${candidate}" }`;

it('compares the newest run with the one before, and says which they were', async () => {
  const { journey, simulator } = await startJourney({
    cases: [
      ...createVerdictCases('run-1', 'abc', 0, 5),
      ...createVerdictCases('run-2', 'abc', 48, 32),
      ...createVerdictCases('run-3', 'abc', 56, 14),
    ],
  });

  const { compare } = await journey(
    `compare { ${RUNS} baseline { total } candidate { total } paths { difference lower upper } }`,
  );

  expect(compare).toEqual({
    baselineRun: { testRunId: 'run-2' },
    candidateRun: { testRunId: 'run-3' },
    baseline: { total: 80 },
    candidate: { total: 70 },
    paths: [{ difference: expectCloseTo(0.2), lower: expectCloseTo(0.0524), upper: expectCloseTo(0.3339) }],
  });
  expect(simulator.calls).toHaveLength(2);
});

it('adjusts for the shared paths only, and lists the others without figures', async () => {
  const { journey } = await startJourney({
    cases: [
      ...[...createVerdictCases('run-1', 'ab', 6, 2), ...createVerdictCases('run-2', 'ab', 1, 4)],
      ...[...createVerdictCases('run-1', 'ac', 3, 0), ...createVerdictCases('run-2', 'ac', 3, 0)],
      ...createVerdictCases('run-1', 'ad', 5, 0),
      ...[
        ...createVerdictCases('run-1', 'ae', 1, 0),
        createPathCase('ae', 'a', { testRunId: 'run-2', status: 'ERRORED' }),
      ],
      ...createVerdictCases('run-2', 'af', 0, 5),
    ],
  });

  const { compare } = await journey(
    `compare { difference candidate { errored } paths { stateIds ${FIGURES} adjustedPValue } }`,
  );

  expect(compare).toMatchObject({
    difference: expectCloseTo(-0.55 * (40 / 13 / (40 / 13 + 1.5))),
    candidate: { errored: 1 },
  });
  expect(compare.paths).toMatchObject([
    {
      stateIds: ['a', 'b'],
      verdict: 'INCONCLUSIVE',
      pValue: expectCloseTo(0.1025641),
      adjustedPValue: expectCloseTo(0.2051282),
    },
    { stateIds: ['a', 'c'], verdict: 'INCONCLUSIVE', difference: 0, pValue: 1 },
    ...[...'def'].map((end) => ({ stateIds: ['a', end], ...NO_DATA, adjustedPValue: null })),
  ]);
});

it('does not take a shift towards a hard path for a regression', async () => {
  const { journey } = await startJourney({
    cases: [
      ...[...createVerdictCases('run-1', 'abc', 76, 4), ...createVerdictCases('run-1', 'ad', 10, 10)],
      ...[...createVerdictCases('run-2', 'abc', 19, 1), ...createVerdictCases('run-2', 'ad', 40, 40)],
    ],
  });

  const { compare } = await journey(
    'compare { verdict difference baseline { passRate { rate } } candidate { passRate { rate } } }',
  );

  expect(compare).toEqual({
    verdict: 'INCONCLUSIVE',
    difference: 0,
    baseline: { passRate: { rate: 0.86 } },
    candidate: { passRate: { rate: 0.59 } },
  });
});

it('keeps a width to the interval when everything passes', async () => {
  const { journey } = await startJourney({
    cases: [...createVerdictCases('run-1', 'ad', 10, 0), ...createVerdictCases('run-2', 'ad', 10, 0)],
  });

  const { compare } = await journey(`compare { ${FIGURES} }`);

  expect(compare).toEqual({
    verdict: 'INCONCLUSIVE',
    difference: 0,
    lower: expectCloseTo(-0.2879),
    upper: expectCloseTo(0.2879),
    pValue: 1,
  });
});

const threeStories = {
  cases: [
    ...createVerdictCases('run-1', 'abc', 1, 8),
    ...repeatCase(9, createPathCase('abc', 'ad', { testRunId: 'run-2' })),
  ],
  results: [
    createLinkedResult('c1'),
    createLinkedResult('c2'),
    createLinkedResult('c10'),
    createLinkedResult('c11', { pass: false, criteria: 'polite' }),
    createLinkedResult('c12', { pass: null }),
  ],
};

it.each([
  ['measure: PASS_RATE', 'IMPROVED', [1, 8], [9, 0]],
  ['measure: null, filter: {}', 'IMPROVED', [1, 8], [9, 0]],
  ['measure: FOLLOW_RATE', 'REGRESSED', [9, 0], [0, 9]],
  ['measure: EVALUATION_PASS_RATE', 'INCONCLUSIVE', [2, 0], [1, 0]],
  ['measure: EVALUATION_PASS_RATE, filter: { criteria: "polite" }', 'NO_DATA', [0, 0], [0, 1]],
])('compares with %s', async (args, verdict, before, after) => {
  const { journey, simulator } = await startJourney(threeStories);
  const expectSide = ([passed, failed]: number[]) => ({ passed, failed });

  const { compare } = await journey(`compare(${args}) { verdict paths { ${SIDES} } }`);

  expect(compare).toEqual({
    verdict,
    paths: [{ baseline: expectSide(before), candidate: expectSide(after) }],
  });
  expect(simulator.callsTo('patronus')).toHaveLength(args.includes('EVALUATION') ? 1 : 0);
});

it('gives the rates of the chosen measure, beside the outcomes', async () => {
  const { journey } = await startJourney(threeStories);

  const { compare } = await journey(
    'compare(measure: FOLLOW_RATE) { difference baselineRate { rate } candidateRate { rate } candidate { passRate { rate } } }',
  );

  expect(compare).toEqual({
    difference: -1,
    baselineRate: { rate: 1 },
    candidateRate: { rate: 0 },
    candidate: { passRate: { rate: 1 } },
  });
});

it.each([
  ['run-1', 'baseline'],
  ['run-2', 'candidate'],
])('is incomplete where a path of %s, the %s, mostly errored', async (testRunId) => {
  const { journey } = await startJourney({
    cases: [
      ...[...createVerdictCases('run-1', 'ab', 50, 50), ...createVerdictCases('run-2', 'ab', 100, 0)],
      ...[...createVerdictCases('run-1', 'ac', 2, 0), ...createVerdictCases('run-2', 'ac', 2, 0)],
      ...repeatCase(6, createPathCase('ac', 'a', { testRunId, status: 'ERRORED' })),
    ],
  });

  expect(await journey('compare { verdict paths { verdict } }')).toEqual({
    compare: { verdict: 'INCOMPLETE', paths: [{ verdict: 'IMPROVED' }, { verdict: 'INCOMPLETE' }] },
  });
});

it.each([0, 3])('is incomplete by Patronus when it has judged only %i of 20', async (judged) => {
  const { journey } = await startJourney({
    cases: [...createVerdictCases('run-1', 'ab', 20, 0), ...createVerdictCases('run-2', 'ab', 20, 0)],
    results: Array.from({ length: 20 + judged }, (_, index) => createLinkedResult(`c${index + 1}`)),
  });

  expect(
    await journey('compare { verdict } patronus: compare(measure: EVALUATION_PASS_RATE) { verdict }'),
  ).toEqual({
    compare: { verdict: 'INCONCLUSIVE' },
    patronus: { verdict: 'INCOMPLETE' },
  });
});

it('fails only the measure that needs Patronus when Patronus is down', async () => {
  const { tryJourney, simulator } = await startJourney(threeStories);
  simulator.fail({ status: 403 }, { vendor: 'patronus' });

  const { data, codes } = await tryJourney(
    'compare { verdict } patronus: compare(measure: EVALUATION_PASS_RATE) { verdict }',
  );

  expect(data.journey).toEqual({ compare: { verdict: 'IMPROVED' }, patronus: null });
  expect(codes).toEqual(['VENDOR_UNAUTHORIZED']);
});

it.each([
  [[], null],
  [createVerdictCases('run-1', 'abc', 2, 0), { testRunId: 'run-1' }],
])('has no data with fewer than two runs (%#)', async (cases, candidateRun) => {
  const { journey } = await startJourney({ cases });

  expect(await journey(`compare { ${FIGURES} ${RUNS} }`)).toEqual({
    compare: { ...NO_DATA, baselineRun: null, candidateRun },
  });
});

const [MONDAY, TUESDAY] = ['"2026-11-02T00:00:00Z"', '"2026-11-03T00:00:00Z"'];
const twoDays = {
  cases: [
    ...repeatCase(8, { updatedAt: JSON.parse(MONDAY) }),
    ...repeatCase(2, { updatedAt: JSON.parse(TUESDAY), success: false }),
    ...repeatCase(5, { updatedAt: JSON.parse(TUESDAY), success: false, testRunId: 'run-2' }),
  ],
};

it.each([
  [
    `baseline: { window: { end: ${MONDAY} } }, candidate: { window: { start: ${TUESDAY} } }`,
    'REGRESSED',
    8,
    7,
    null,
  ],
  [`baseline: { window: { end: ${MONDAY} } }, candidate: { testRunId: "run-2" }`, 'REGRESSED', 8, 5, 'run-2'],
  [formatRunArguments('run-2', 'run-1'), 'IMPROVED', 5, 10, 'run-1'],
  [
    `baseline: { testRunId: "run-2" }, candidate: { testRunId: "run-1", window: { start: ${TUESDAY} } }`,
    'INCONCLUSIVE',
    5,
    2,
    'run-1',
  ],
  [
    `baseline: { testRunId: "run-1" }, candidate: { testRunId: "run-2", window: { end: ${MONDAY} } }`,
    'NO_DATA',
    10,
    0,
    'run-2',
  ],
])('compares %s', async (scopes, verdict, before, after, testRunId) => {
  const { journey } = await startJourney(twoDays);

  const { compare } = await journey(
    `compare(${scopes}) { verdict baseline { total } candidate { total } candidateRun { testRunId } }`,
  );

  expect(compare).toEqual({
    verdict,
    baseline: { total: before },
    candidate: { total: after },
    candidateRun: testRunId && { testRunId },
  });
});

it.each([
  [formatRunArguments('run-1', 'run-1'), 'BAD_USER_INPUT', 'share test cases'],
  [
    `baseline: { window: { end: ${TUESDAY} } }, candidate: { window: { start: ${TUESDAY} } }`,
    'BAD_USER_INPUT',
    'share test cases',
  ],
  ['baseline: {}, candidate: { testRunId: "run-2" }', 'BAD_USER_INPUT', 'share test cases'],
  ['candidate: { testRunId: "run-2" }', 'BAD_USER_INPUT', 'must be given together'],
  ['filter: { app: "web" }', 'BAD_USER_INPUT', 'applies only to'],
  [formatRunArguments('run-1', 'run-3'), 'NOT_FOUND', '"run-3"'],
  [`baseline: { testRunId: "run-9", window: { end: ${MONDAY} } }, candidate: {}`, 'NOT_FOUND', '"run-9"'],
])('refuses %s', async (args, code, words) => {
  const { tryJourney } = await startJourney(twoDays);

  const { errors } = await tryJourney(`compare(${args}) { verdict }`);

  expect(errors).toMatchObject([{ message: expect.stringContaining(words), extensions: { code } }]);
});

it.each([
  ['measure: EVALUATION_PASS_RATE, filter: { pass: true }', 'filter.pass'],
  [`baseline: {}, candidate: { window: { start: ${TUESDAY}, end: ${MONDAY} } }`, 'candidate.window.start'],
])('refuses %s before it lists the journeys', async (args, argument) => {
  const { query, simulator } = await startJourney(twoDays);

  const { errors } = await query(`{ journeys { compare(${args}) { verdict } } }`);

  expect(errors).toMatchObject([
    { message: expect.stringContaining(argument), extensions: { code: 'BAD_USER_INPUT' } },
  ]);
  expect(simulator.calls).toEqual([]);
});
