import { readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { gunzipSync } from 'node:zlib';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { createGateway } from '../../../src/app.ts';
import { AgedAccount } from '../../../src/simulator/aged/account.ts';
import { getVendorSettings, startGateway, startVendors } from '../../gateway.ts';
import { createTempDirectory } from '../../process.ts';
import { groupRows, listRows, useFakeClock } from '../account.ts';

const SHAPE = { days: 6, casesPerRun: 20, resultsPerCase: 3, productionPerDay: 300 };
const QUERY = `{
  evaluationGroups { keys passRate { passed failed } }
  releaseReview { journeys { candidate { evaluationPassRate { passed failed } } } }
}`;

async function checkAnswer({ data }, account: AgedAccount, headers = {}) {
  expect(await data(QUERY, {}, headers)).toEqual({
    evaluationGroups: groupRows(listRows(account), (row) => [row.criteria]),
    releaseReview: {
      journeys: [{ candidate: { evaluationPassRate: account.countPatronusVerdicts('run-0-5') } }],
    },
  });
}

/** Fills a new `DATA_DIR`, and closes its gateway. */
async function fillDirectory(account = new AgedAccount(SHAPE)) {
  const simulator = await startVendors({ dataset: account });
  const settings = { ...getVendorSettings(simulator), DATA_DIR: join(createTempDirectory(), 'data') };
  const gateway = await startGateway({ simulator, settings });
  await checkAnswer(gateway, account);
  await gateway.gateway.close();
  const paths = readdirSync(settings.DATA_DIR)
    .sort()
    .map((name) => join(settings.DATA_DIR, name));
  return { simulator, settings, paths };
}

it('writes one private file for each account, with no key, prompt, parameter or conversation text', async () => {
  const account = new AgedAccount(SHAPE);
  const params = { api_key: 'sk-live-12345', headers: { authorization: 'Bearer sk-live-12345' } };
  account.addResult({
    testCaseId: 'case-0-5-0',
    criteria: 'tone',
    pass: true,
    evaluated_model_params: params,
    text_output: 'Private',
  });

  const { settings, paths } = await fillDirectory(account);

  expect(paths).toEqual([
    expect.stringMatching(/confident-\w+\.sqlite$/),
    expect.stringMatching(/patronus-\w+\.sqlite$/),
  ]);
  const secrets = [
    settings.CONFIDENT_API_KEY,
    settings.PATRONUS_API_KEY,
    'sk-live',
    'Private',
    'parcel',
    'Question ',
    'Answer ',
    'Judged.',
    'The customer',
  ];
  for (const path of paths) {
    const content = readFileSync(path, 'latin1');
    expect(statSync(path).mode & 0o777).toBe(0o600);
    expect(content).toContain('case-0-4-19');
    expect(secrets.filter((secret) => content.includes(secret))).toEqual([]);
  }
});

it("keeps a caller's data out of DATA_DIR, and gives another key its own file", async () => {
  const [ours, theirs] = [new AgedAccount(SHAPE), new AgedAccount({ ...SHAPE, seed: 2 })];
  const simulator = await startVendors({ dataset: ours, accounts: { theirs } });
  const DATA_DIR = createTempDirectory();
  const gateway = await startGateway({ simulator, settings: { DATA_DIR, CALLER_KEYS: 'true' } });
  const readFiles = () =>
    readdirSync(DATA_DIR)
      .filter((name) => !name.endsWith('-shm'))
      .map((name) => readFileSync(join(DATA_DIR, name), 'latin1'));
  await checkAnswer(gateway, ours);
  const contents = readFiles();

  await checkAnswer(gateway, theirs, { 'x-confident-api-key': 'theirs', 'x-patronus-api-key': 'theirs' });
  expect(readFiles()).toEqual(contents);

  const settings = { DATA_DIR, CONFIDENT_API_KEY: 'theirs', PATRONUS_API_KEY: 'theirs' };
  await checkAnswer(await startGateway({ simulator, settings }), theirs);
  await checkAnswer(gateway, ours);
});

it.each<[string, RegExp, (path: string) => void]>([
  ['is no database', /is damaged/, (path) => writeFileSync(path, 'not a database\n'.repeat(100))],
  ['is truncated', /is damaged/, (path) => truncateSync(path, statSync(path).size / 2)],
  [
    'has overwritten pages',
    /is damaged/,
    (path) => writeFileSync(path, readFileSync(path).fill(7, 100_000, 120_000)),
  ],
  [
    'is from a newer version',
    /has schema version 99.*Upgrade evalgraph/,
    (path) => {
      using database = new DatabaseSync(path);
      database.exec('PRAGMA user_version = 99');
    },
  ],
])('names a file that %s, and leaves it untouched', async (_kind, message, damage) => {
  const { settings, paths } = await fillDirectory();
  damage(paths[1]);
  const content = readFileSync(paths[1]);

  await expect(createGateway(settings)).rejects.toMatchObject({
    name: 'SettingsError',
    message: expect.stringMatching(
      new RegExp(`^The store patronus-\\w+\\.sqlite in DATA_DIR ${message.source}`),
    ),
  });

  expect(readFileSync(paths[1]).equals(content)).toBe(true);
});

describe('where nothing can be written', () => {
  /** A path below a file, in which not even root can write. */
  function createUnwritablePath() {
    const file = join(createTempDirectory(), 'file');
    writeFileSync(file, '');
    return join(file, 'directory');
  }

  it('answers without DATA_DIR', async () => {
    const account = new AgedAccount(SHAPE);
    vi.stubEnv('TMPDIR', createUnwritablePath());
    onTestFinished(() => void vi.unstubAllEnvs());

    await checkAnswer(await startGateway({ dataset: account }), account);
  });

  it('names DATA_DIR', async () => {
    await expect(startGateway({ settings: { DATA_DIR: createUnwritablePath() } })).rejects.toThrow(
      /in DATA_DIR cannot be written/,
    );
  });
});

// The fixtures are `fillDirectory`'s files for this account at this time. Never regenerate a released version's.
it.each([1])('starts warm from the files of schema version %i', async (version) => {
  const nowMs = Date.parse('2027-01-08T12:00:00Z');
  const advance = useFakeClock();
  advance(nowMs - Date.now());
  const account = new AgedAccount({ ...SHAPE, nowMs });
  const { simulator, settings, paths } = await fillDirectory(account);
  for (const [index, vendor] of ['confident', 'patronus'].entries()) {
    const fixture = new URL(`../../fixtures/${vendor}-store-v${version}.sqlite.gz`, import.meta.url);
    writeFileSync(paths[index], gunzipSync(readFileSync(fixture)));
  }
  advance(nowMs + 600_000 - Date.now());
  simulator.resetCalls();

  await checkAnswer(await startGateway({ simulator, settings }), account);

  expect(simulator.callsTo('patronus')).toHaveLength(2);
  expect(simulator.calls.filter(({ path }) => /test-runs\/run-0-[0-3]$/.test(path))).toEqual([]);
});
