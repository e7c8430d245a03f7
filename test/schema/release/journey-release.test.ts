import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { createTempDirectory } from '../../process.ts';
import { createCases, ERRORED, createPassingCases, startReleases } from '../review/releases.ts';

const createRun = (identifier, testCases, changes = {}) => ({
  identifier,
  cases: testCases,
  minutesLater: 5,
  ...changes,
});
const listIdentifiers = ({ nodes }) => nodes.map(({ identifier }) => identifier);

function writePolicy(yaml: string) {
  const path = join(createTempDirectory(), 'evalgraph.yaml');
  writeFileSync(path, yaml);
  return { POLICY_FILE: path };
}

describe('a release', () => {
  it('pools the figures of its shards, and is reached from its runs and test cases', async () => {
    const judged = createCases(4, (index) => ({
      path: index < 3 ? 'ab' : 'ac',
      metrics: { Tone: index > 0 },
      criteria: { polite: index > 1 },
    }));
    const { journey } = await startReleases([
      judged,
      createRun('v2', judged.slice(0, 2)),
      createRun('v2', judged.slice(2)),
    ]);

    const { release, testRun } = await journey(`
      release {
        id identifier createdAt status isMainline journey { id } testRuns { testRunId }
        outcomes { total } metrics { name passRate { passed failed } } evaluationSummary { passRate { passed failed } }
        paths { stateIds metrics { passRate { passed failed } } }
        testCases(first: 1) { nodes { release { id } testRun { testRunId } } }
      }
      testRun { release { id } }`);

    expect(release).toEqual({
      id: testRun.release.id,
      identifier: 'v2',
      createdAt: '2026-11-02T00:05:00.000Z',
      status: 'COMPLETED',
      isMainline: true,
      journey: { id: 'j' },
      testRuns: [{ testRunId: 'run-3' }, { testRunId: 'run-2' }],
      outcomes: { total: 4 },
      metrics: [{ name: 'Tone', passRate: { passed: 3, failed: 1 } }],
      evaluationSummary: { passRate: { passed: 2, failed: 2 } },
      paths: [
        { stateIds: ['a', 'b'], metrics: [{ passRate: { passed: 2, failed: 1 } }] },
        { stateIds: ['a', 'c'], metrics: [{ passRate: { passed: 1, failed: 0 } }] },
      ],
      testCases: { nodes: [{ release: { id: release.id }, testRun: { testRunId: 'run-2' } }] },
    });
  });

  it('keeps its id when a shard is added, and shares it with no run or path', async () => {
    const runs = [createCases(2), createRun('v2', createCases(2))];
    const before = await (await startReleases(runs)).journey('release { id }');
    const { journey } = await startReleases([...runs, createRun('v2', createCases(4).slice(2))]);

    const { releases } = await journey('releases { nodes { id paths { id } testRuns { id paths { id } } } }');

    expect(releases.nodes[0].id).toBe(before.release.id);
    expect(new Set(JSON.stringify(releases).match(/"id":"[^"]+"/g)).size).toBe(10);
  });

  it('is 40 of 50 when only the passing shard is run twice more', async () => {
    const [passingShard, failingShard] = [createCases(40), createPassingCases(0, 50).slice(40)];
    const { journey } = await startReleases(
      [passingShard, failingShard, passingShard, passingShard].map((shard) => createRun('v1', shard)),
    );

    expect((await journey('release { outcomes { total passRate { passed } } }')).release.outcomes).toEqual({
      total: 50,
      passRate: { passed: 40 },
    });
  });

  it('counts a scenario by its first attempt that has a verdict', async () => {
    const attempts = [createCases(1, ERRORED), createPassingCases(0, 1), createPassingCases(1, 1)];
    const { journey } = await startReleases(attempts.map((attempt) => createRun('v1', attempt)));

    expect(
      (await journey('release { testCases { nodes { testRunId outcome } } }')).release.testCases.nodes,
    ).toEqual([{ testRunId: 'run-2', outcome: 'FAILED' }]);
  });

  it.for([
    ['main-3f9c2ab', 7 * 1_440, 1],
    ['main-3f9c2ab', 7 * 1_440 + 1, 2],
    ['v1.4.0', 70, 1],
    ['nightly', 60, 1],
    ['nightly', 70, 2],
  ] as const)(
    'named %s and run again %i minutes later makes %i',
    async ([identifier, minutesLater, count]) => {
      const { journey } = await startReleases([
        createRun(identifier, createCases(1)),
        createRun(identifier, createCases(1), { minutesLater }),
      ]);

      expect((await journey('releases { nodes { id } }')).releases.nodes).toHaveLength(count);
    },
  );

  it('does not become the newest when an older build is run again', async () => {
    const { journey } = await startReleases(
      ['v1.0.0', 'v1.1.0', 'v1.0.0'].map((identifier) =>
        createRun(identifier, createCases(1), { minutesLater: 1_440 }),
      ),
    );

    expect(listIdentifiers((await journey('releases { nodes { identifier } }')).releases)).toEqual([
      'v1.1.0',
      'v1.0.0',
    ]);
  });

  it.for([
    ['identifier: "v9"', 'NOT_FOUND'],
    ['containingRunId: "run-9"', 'NOT_FOUND'],
    ['identifier: " "', 'BAD_USER_INPUT'],
    ['identifier: "v1", containingRunId: "run-1"', 'BAD_USER_INPUT'],
  ])('named by %s is %s', async ([args, code]) => {
    const { query } = await startReleases([createCases(1)]);

    expect((await query(`{ journey(id: "j") { release(${args}) { id } } }`)).codes).toEqual([code]);
  });

  it('is null in a journey that was never run', async () => {
    const { journey } = await startReleases([]);

    expect(await journey('release { id } releases { nodes { id } }')).toEqual({
      release: null,
      releases: { nodes: [] },
    });
  });
});

it('selects whole releases by their start, with both ends of the window included', async () => {
  const { journey } = await startReleases([
    createCases(1),
    createCases(1),
    createRun('v2', createCases(2).slice(1)),
    createCases(1),
  ]);
  const listInWindow = async (window) =>
    (await journey(`releases(window: { ${window} }) { nodes { identifier outcomes { total } } }`)).releases
      .nodes;

  expect(await listInWindow('start: "2026-11-02T12:00:00Z", end: "2026-11-03T00:00:00Z"')).toEqual([
    { identifier: 'v2', outcomes: { total: 2 } },
  ]);
  expect(await listInWindow('start: "2026-11-03T00:01:00Z"')).toEqual([
    { identifier: 'v4', outcomes: { total: 1 } },
  ]);
});

it.for([1, 6])(
  'counts 5 flips of a scenario that alternates over six releases of %i shards',
  async (shardCount) => {
    const releases = Array.from({ length: 6 }, (_, release) =>
      Array.from({ length: shardCount }, (_, shard) =>
        createRun(`v${release}`, [{ name: `s${shard}`, success: shard > 0 || release % 2 === 0 }], {
          minutesLater: shard === 0 ? 1_440 : 1,
        }),
      ),
    );
    const { journey } = await startReleases(releases.flat());

    const { scenarios, earlier, release } = await journey(`
    scenarios(runs: 6, first: 1) { nodes { name flips } }
    earlier: scenarios(runs: 6, containingRunId: "v2", first: 1) { nodes { flips } }
    release { testCases(filter: { nameContains: "s0" }) { nodes { history(runs: 3) { outcome } } } }`);

    expect(scenarios.nodes).toEqual([{ name: 's0', flips: 5 }]);
    expect(earlier.nodes).toEqual([{ flips: 2 }]);
    expect(release.testCases.nodes[0].history.flatMap(Object.values)).toEqual(['PASSED', 'FAILED', 'PASSED']);
  },
);

describe('the mainline', () => {
  const runs = [
    createRun('main-1', createPassingCases(1, 1)),
    createRun('pr-7', createPassingCases(0, 1)),
    createRun('Release/2', createPassingCases(1, 1)),
    createRun(null, createPassingCases(0, 1)),
    createRun('pr-8', createPassingCases(0, 1)),
  ];

  it('alone gives the default release, the list, flips, history and the default comparison', async () => {
    const { journey } = await startReleases(runs, writePolicy('mainline: [main-*, release/*, hotfix-*]'));

    const found = await journey(`
      release { identifier }
      releases { nodes { identifier } }
      all: releases(mainlineOnly: false) { nodes { isMainline } }
      scenarios { nodes { flips } }
      testRun { identifier testCases { nodes { history { testRunId } } } }
      compare { baselineRun { identifier } candidateRun { identifier } }`);

    expect(found).toEqual({
      release: { identifier: 'Release/2' },
      releases: { nodes: [{ identifier: 'Release/2' }, { identifier: 'main-1' }] },
      all: { nodes: [false, false, true, false, true].map((isMainline) => ({ isMainline })) },
      scenarios: { nodes: [{ flips: 0 }] },
      testRun: {
        identifier: 'pr-8',
        testCases: { nodes: [{ history: [{ testRunId: 'run-3' }, { testRunId: 'run-1' }] }] },
      },
      compare: { baselineRun: { identifier: 'main-1' }, candidateRun: { identifier: 'Release/2' } },
    });
  });

  it.for([
    ['master-*', 'matches the identifier of no test run. The newest are "pr-8", "Release/2"'],
    ['"main-{1..999999999}"', 'has over 4 wildcards or a {1..9} range'],
  ])('is an error if it is %s', async ([glob, message]) => {
    const { query } = await startReleases(runs, writePolicy(`mainline: ${glob}`));

    expect((await query('{ journey(id: "j") { release { id } } }')).errors).toMatchObject([
      { message: expect.stringContaining(message), extensions: { code: 'BAD_USER_INPUT' } },
    ]);
  });
});
