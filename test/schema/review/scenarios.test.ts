import { describe, expect, it } from 'vitest';
import { createCases, ERRORED, createPassingCases, startReleases, type Case } from './releases.ts';

/** One letter for each test case of the scenario: passed, failed or errored. */
const scenario = (name: string, outcomes: string, path = 'ab'): Case[] =>
  [...outcomes].map((letter) => ({
    name,
    path,
    ...(letter === 'E' ? ERRORED : { success: letter === 'P' }),
  }));

describe("a review's scenarios", () => {
  const SIDES = [
    ['steady', 'P', 'P', 'STILL_PASSING'],
    ['broke', 'P', 'F', 'NEWLY_FAILING'],
    ['one of three broke', 'PPP', 'PFP', 'NEWLY_FAILING'],
    ['fixed', 'PF', 'PP', 'FIXED'],
    ['half fixed', 'FF', 'PF', 'STILL_FAILING'],
    ['errors now', 'P', 'E', 'UNDECIDED'],
    ['errored before', 'E', 'F', 'UNDECIDED'],
    ['errors in part', 'PP', 'EP', 'STILL_PASSING'],
    ['added', '', 'F', 'ADDED'],
    ['removed', 'P', '', 'REMOVED'],
  ];
  const history = [1, 2].map((side) => SIDES.flatMap((row) => scenario(row[0], row[side])));

  it('give each its change and the test cases of both sides', async () => {
    const { queryJourneyReview } = await startReleases(history);
    const { scenarios } = await queryJourneyReview(
      'scenarios { nodes { name change baseline { outcome } candidate { outcome } } }',
    );

    const toLetters = (testCases) => testCases.map(({ outcome }) => outcome[0]).join('');
    const rows = scenarios.nodes.map((node) => [
      node.name,
      toLetters(node.baseline),
      toLetters(node.candidate),
      node.change,
    ]);
    expect(rows.toSorted()).toEqual(SIDES.toSorted());
    expect(rows.slice(0, 3).map(([name]) => name)).toEqual(['broke', 'one of three broke', 'fixed']);
  });

  it.for(['IN_PROGRESS', 'ERRORED'])('are not called removed by a run that is %s', async (status) => {
    const { queryJourneyReview } = await startReleases([createCases(2), { cases: createCases(1), status }]);
    expect((await queryJourneyReview('scenarios { nodes { name change } }')).scenarios.nodes).toEqual([
      { name: 's1', change: 'UNDECIDED' },
      { name: 's0', change: 'STILL_PASSING' },
    ]);
  });

  it('tell one name on two paths apart', async () => {
    const { queryJourneyReview } = await startReleases([scenario('same', 'P'), scenario('same', 'F', 'ac')]);
    expect(
      (await queryJourneyReview('scenarios { nodes { change states { name } } }')).scenarios.nodes,
    ).toEqual([
      { change: 'ADDED', states: [{ name: 'A' }, { name: 'C' }] },
      { change: 'REMOVED', states: [{ name: 'A' }, { name: 'B' }] },
    ]);
  });

  it('are filtered and paged, and a cursor of another list is refused', async () => {
    const { queryJourneyReview, query } = await startReleases(history);
    const page = async (args) =>
      (
        await queryJourneyReview(
          `scenarios(change: [FIXED, NEWLY_FAILING], ${args}) { totalCount nodes { name } pageInfo { hasNextPage endCursor } }`,
        )
      ).scenarios;

    const first = await page('first: 2');
    const after = `after: "${first.pageInfo.endCursor}"`;

    expect(first).toMatchObject({ totalCount: 3, nodes: { length: 2 }, pageInfo: { hasNextPage: true } });
    expect(await page(after)).toMatchObject({ nodes: [{ name: 'fixed' }], pageInfo: { hasNextPage: false } });
    const { codes } = await query(
      `{ releaseReview { journeys { scenarios(change: [UNDECIDED], ${after}) { totalCount } } } }`,
    );
    expect(codes).toEqual(['BAD_USER_INPUT']);
  });
});

describe('scenarios over several runs', () => {
  const RECORDS = {
    steady: ['P', 'P', 'P', 'P', 'P', 'F'],
    flaky: ['P', 'F', 'P', 'F', 'P', 'F'],
    gaps: ['P', 'E', '', 'P', 'F', 'P'],
    repeated: ['PP', 'PF', 'FP', 'PP', 'PP', 'F'],
    broken: ['F', 'F', 'F', 'F', 'F', 'P'],
  };
  const history = [0, 1, 2, 3, 4, 5].map((run) => ({
    cases: Object.entries(RECORDS).flatMap(([name, outcomes]) => scenario(name, outcomes[run])),
    status: run === 5 ? 'IN_PROGRESS' : 'COMPLETED',
  }));

  it('are ranked by their flips in finished runs', async () => {
    const { journey } = await startReleases(history);
    const { scenarios } = await journey('scenarios { nodes { name flips passRate { passed failed } } }');
    expect(
      scenarios.nodes.map(({ name, flips, passRate }) => [name, flips, passRate.passed, passRate.failed]),
    ).toEqual([
      ['flaky', 4, 3, 2],
      ['repeated', 2, 8, 2],
      ['gaps', 1, 2, 1],
      ['broken', 0, 0, 5],
      ['steady', 0, 5, 0],
    ]);
  });

  it('have a verdict for each release, and can be ordered with the broken first', async () => {
    const outcomes = { flaky: 'FPFPFF', broken: 'PPPPFF', never: 'FFFFFF', added: '---PEP' };
    const { journey } = await startReleases(
      [0, 1, 2, 3, 4, 5].map((run) =>
        Object.entries(outcomes).flatMap(([name, letters]) => scenario(name, letters[run].replace('-', ''))),
      ),
    );

    const { scenarios, flaky } = await journey(`
      scenarios(orderBy: BROKEN_FIRST) {
        nodes { name isBroken failingReleaseCount verdicts { passed release { identifier } testCase { outcome } } }
      }
      flaky: scenarios(minFlips: 2) { totalCount }`);

    expect(
      scenarios.nodes.map(({ name, failingReleaseCount, verdicts }) => [
        name,
        failingReleaseCount,
        verdicts.reduce((letters, { testCase }) => (testCase?.outcome[0] ?? '-') + letters, ''),
      ]),
    ).toEqual([
      ['broken', 2, outcomes.broken],
      ['flaky', 2, outcomes.flaky],
      ['never', 6, outcomes.never],
      ['added', 0, outcomes.added],
    ]);
    expect(scenarios.nodes[0].verdicts[2]).toMatchObject({ passed: true, release: { identifier: 'v4' } });
    expect(scenarios.nodes.map(({ isBroken }) => isBroken)).toEqual([true, false, false, false]);
    expect(flaky.totalCount).toBe(1);
  });

  it('count the failures of either vendor, or of the one that is named', async () => {
    const { journey } = await startReleases(
      [1, 2, 3, 4].map((run) => [{ name: 's', success: run !== 4, criteria: { tone: run !== 2 } }]),
    );

    const flips = await journey(`
      either: scenarios { nodes { flips } }
      confident: scenarios(vendor: CONFIDENT) { nodes { flips } }
      patronus: scenarios(vendor: PATRONUS) { nodes { flips } }`);

    expect(flips).toMatchObject({
      either: { nodes: [{ flips: 3 }] },
      confident: { nodes: [{ flips: 1 }] },
      patronus: { nodes: [{ flips: 2 }] },
    });
  });

  it('cover only as many runs as are asked for', async () => {
    const { journey } = await startReleases(history);
    expect(await journey('scenarios(runs: 2, first: 1) { nodes { flips testCases { testRunId } } }')).toEqual(
      {
        scenarios: {
          nodes: [{ flips: 1, testCases: [{ testRunId: 'run-5' }, { testRunId: 'run-4' }] }],
        },
      },
    );
  });

  it("give a test case's history, newest first", async () => {
    const { journey } = await startReleases(history);
    const { testRun } = await journey(
      'testRun(id: "run-5") { testCases { nodes { name history(runs: 3) { outcome } } } }',
    );
    const letters = testRun.testCases.nodes.map(({ name, history }) => [
      name,
      history.map(({ outcome }) => outcome[0]).join(''),
    ]);
    expect(Object.fromEntries(letters)).toEqual({
      steady: 'PPP',
      flaky: 'FPF',
      gaps: 'PE',
      repeated: 'PPFPPF',
      broken: 'FFF',
    });
  });

  it.for([
    'scenarios(runs: 0) { totalCount }',
    'scenarios(runs: 101) { totalCount }',
    'testRun { testCases { nodes { history(runs: -1) { id } } } }',
  ])('refuse %s before any call', async (selection) => {
    const { query, simulator } = await startReleases([createPassingCases(1, 1)]);
    expect((await query(`{ journeys { ${selection} } }`)).errors).toMatchObject([
      { message: 'runs must be from 1 to 100.' },
    ]);
    expect(simulator.calls).toEqual([]);
  });
});

describe('changed settings', () => {
  const SETTINGS = 'changedSettings { name baseline candidate }';
  const judged = (result) => createCases(10, (n) => ({ criteria: { polite: true }, result: result(n) }));

  it("are those whose values differ, but not those that are a test case's own", async () => {
    const { queryJourneyReview } = await startReleases([
      judged((n) => ({
        evaluated_model_name: 'large',
        evaluated_model_provider: 'acme',
        evaluated_model_system_prompt: 'Be brief.',
        evaluated_model_params: {
          temperature: 0,
          requestId: `a${n}`,
          format: { type: 'json', strict: true },
        },
        criteria_revision: 1,
      })),
      judged((n) => ({
        evaluated_model_name: n < 5 ? 'large' : 'mini',
        evaluated_model_provider: 'acme',
        evaluated_model_system_prompt: 'Be kind.',
        evaluated_model_params: {
          temperature: 0.7,
          requestId: `b${n}`,
          format: { strict: true, type: 'json' },
          stop: ['.'],
        },
        criteria_revision: 2,
      })),
    ]);

    expect((await queryJourneyReview(SETTINGS)).changedSettings).toEqual([
      { name: 'model', baseline: ['large'], candidate: ['large', 'mini'] },
      { name: 'params.stop', baseline: [], candidate: ['["."]'] },
      { name: 'params.temperature', baseline: ['0'], candidate: ['0.7'] },
      { name: 'systemPrompt', baseline: ['Be brief.'], candidate: ['Be kind.'] },
      {
        name: 'evaluator.polite',
        baseline: ['judge-large-2024-08-08, revision 1'],
        candidate: ['judge-large-2024-08-08, revision 2'],
      },
    ]);
  });

  it('are none when nothing changed, and unknown when a side has no results', async () => {
    const same = judged(() => ({ evaluated_model_name: 'large' }));
    const { queryJourneyReview } = await startReleases([createCases(10), same, same]);
    expect(await queryJourneyReview(SETTINGS)).toEqual({ changedSettings: [] });
    expect(await queryJourneyReview(SETTINGS, 'baseline: { identifier: "v1" }')).toEqual({
      changedSettings: null,
    });
  });
});
