import { expect, it } from 'vitest';
import { getIds, expectCloseTo, startJourney, createPathCase } from '../../fixtures/journey.ts';

const DIVERGENCE = 'divergence { from { id } expected { id } actual { id } }';
const createState = (id?: string) => (id ? { id } : null);
const createDivergence = (from?: string, expected?: string, actual?: string) => ({
  from: createState(from),
  expected: createState(expected),
  actual: createState(actual),
});

it('tells of each test case how, where and on which turn it left its path', async () => {
  const expectDiverged = (skipped: string, extra: string) => ({
    skippedStates: [...skipped].map(createState),
    extraStates: [...extra].map(createState),
  });
  const onPath = { divergence: null, divergenceTurn: null, fitness: null, ...expectDiverged('', '') };
  const { results } = await startJourney({
    cases: [
      createPathCase('abc', 'aabbbc'),
      createPathCase('abcd', 'aaxcd'),
      createPathCase('abc', 'ab', { status: null }),
      createPathCase('ab', 'abbab', { status: 'GENERATING' }),
      createPathCase('ab', 'x', { status: 'ERRORED' }),
      createPathCase('abc', 'ab', { status: 'WAITING' }),
      createPathCase('abc', 'ab', { status: 'ERRORED' }),
      createPathCase('abc', ''),
      createPathCase('', 'ab'),
    ],
  });

  const { testCases } = await results(`testCases { nodes { conformance {
    kind ${DIVERGENCE} divergenceTurn fitness skippedStates { id } extraStates { id }
  } } }`);

  expect(testCases.nodes.map(({ conformance }) => conformance)).toEqual([
    { ...onPath, kind: 'FOLLOWED', fitness: 1 },
    {
      kind: 'DIVERGED',
      divergence: createDivergence('a', 'b', 'x'),
      divergenceTurn: 2,
      fitness: 0.75,
      ...expectDiverged('b', 'x'),
    },
    {
      kind: 'STOPPED_EARLY',
      divergence: createDivergence('b', 'c'),
      divergenceTurn: null,
      fitness: 0.8,
      ...expectDiverged('c', ''),
    },
    {
      kind: 'OVERRAN',
      divergence: createDivergence('b', '', 'a'),
      divergenceTurn: 3,
      fitness: 2 / 3,
      ...expectDiverged('', 'ab'),
    },
    {
      kind: 'DIVERGED',
      divergence: createDivergence('', 'a', 'x'),
      divergenceTurn: 0,
      fitness: 0,
      ...expectDiverged('ab', 'x'),
    },
    { ...onPath, kind: 'IN_PROGRESS' },
    { ...onPath, kind: 'INTERRUPTED' },
    { ...onPath, kind: 'NOT_RECORDED' },
    { ...onPath, kind: 'NOT_RECORDED' },
  ]);
});

it('takes follow rate and fitness from the kind alone, whatever the outcome', async () => {
  const { results } = await startJourney({
    cases: [
      createPathCase('abc', 'abc', { status: 'ERRORED' }),
      createPathCase('abc', 'abc', { success: false }),
      createPathCase('abc', 'ab', { status: 'EVALUATING', success: null }),
      createPathCase('ab', 'ax'),
      createPathCase('ab', 'abx'),
      createPathCase('abc', 'a', { status: 'GENERATING' }),
      createPathCase('abc', 'a', { status: 'ERRORED' }),
      createPathCase('abc', ''),
    ],
  });

  const { conformance } = await results(`conformance {
    followed stoppedEarly diverged overran inProgress interrupted notRecorded
    followRate { passed failed rate } averageFitness
  }`);

  expect(conformance).toEqual({
    followed: 2,
    stoppedEarly: 1,
    diverged: 1,
    overran: 1,
    inProgress: 1,
    interrupted: 1,
    notRecorded: 1,
    followRate: { passed: 2, failed: 3, rate: 0.4 },
    averageFitness: expectCloseTo(0.82),
  });
});

it('lists hotspots most frequent first, each with its own test cases', async () => {
  const { results } = await startJourney({
    cases: [
      createPathCase('abc', 'ab'),
      createPathCase('abc', 'ad'),
      createPathCase('abc'),
      createPathCase('ab', 'aadd'),
    ],
  });

  const { conformance } = await results(
    `conformance { hotspots { count ${DIVERGENCE} testCases { nodes { id } } } }`,
  );

  expect(
    conformance.hotspots.map((item) => [item.count, item.divergence, getIds(item.testCases.nodes)]),
  ).toEqual([
    [2, createDivergence('a', 'b', 'd'), ['c2', 'c4']],
    [1, createDivergence('b', 'c'), ['c1']],
  ]);
});

it('counts a transition once for a test case that loops over it', async () => {
  const { results } = await startJourney({ cases: [createPathCase('abc', 'aababb'), createPathCase('abc')] });

  const { conformance } = await results(
    'conformance { transitions { from { id } to { id } intended taken } }',
  );

  expect(
    conformance.transitions.map((item) => [item.from.id + item.to.id, item.intended, item.taken]),
  ).toEqual([
    ['ab', 2, 2],
    ['ba', 0, 1],
    ['bc', 2, 1],
  ]);
});

it('leaves a state that has since been deleted without a name', async () => {
  const { results } = await startJourney({ cases: [createPathCase('ab', 'ax')] });

  const { conformance } = await results(
    'conformance { hotspots { divergence { expected { name } actual { name } } } }',
  );

  expect(conformance.hotspots).toEqual([{ divergence: { expected: { name: 'B' }, actual: { name: null } } }]);
});
