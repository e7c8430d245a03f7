import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { createDemoDataset } from '../../src/simulator/demo/dataset.ts';
import { getVendorSettings, startVendors } from '../gateway.ts';
import { BIN, runCli, createTempDirectory } from '../process.ts';

const PAGE = readFileSync(new URL('../../docs/release-gate.md', import.meta.url), 'utf8');

const findYaml = (heading: string) =>
  /```yaml\n([^]*?)```/.exec(PAGE.slice(PAGE.indexOf(`# ${heading}\n`)))[1];

const githubJob = parse(findYaml('GitHub Actions')).jobs.gate;
const gitlabJob = parse(findYaml('GitLab'))['release-gate'];
const findStep = (name: string) => githubJob.steps.find((step) => step.name === name);

function writeExecutable(path: string, script: string) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
}

const runScript = (script: string, cwd: string, env: object) =>
  promisify(execFile)('sh', ['-e', '-c', script], {
    cwd,
    env: { PATH: `${cwd}:${process.env.PATH}`, ...env },
  });

it('shows what the gate prints for the demo', async () => {
  const [, command, output] = /```sh\nevalgraph (.*)\n```\n\n```text\n([^]*?)```/.exec(PAGE);

  const { stdout } = await runCli(command.split(' '));

  // The page omits some lines, and the ends of others.
  for (const line of output.split('\n')) expect(stdout).toContain(line.replace(/…$/, ''));
});

it.each([
  ['GitHub Actions', 'evalgraph', findStep('Review the release').run, githubJob.env],
  ['GitLab', '.evalgraph', gitlabJob.script[1], gitlabJob.variables],
])('has a job for %s that holds a branch against the mainline', async (_title, prefix, script, jobEnv) => {
  const dataset = createDemoDataset();
  const branches = { 'v1.3.0': 'main-fix', 'v1.4.0': 'fix/tone' };
  for (const run of dataset.testRuns)
    run.identifier = `${branches[run.identifier] ?? 'main'}@${run.identifier}`;
  const directory = createTempDirectory();
  writeFileSync(join(directory, 'evalgraph.yaml'), findYaml('In CI'));
  writeExecutable(
    join(directory, prefix, 'node_modules/.bin/evalgraph'),
    `exec '${process.execPath}' '${BIN}' "$@"`,
  );
  const env = {
    ...getVendorSettings(await startVendors({ dataset })),
    ...jobEnv,
    ...{ RUNNER_TEMP: directory, BRANCH: 'fix/tone', COMMIT: 'v1.4.0' },
    ...{ CI_COMMIT_REF_NAME: 'fix/tone', CI_COMMIT_SHA: 'v1.4.0' },
  };

  await expect(runScript(script, directory, env)).rejects.toMatchObject({
    code: 1,
    stdout: expect.stringContaining('fix/tone@v1.4.0 against main@v1.2.'),
    stderr: '',
  });
  expect(readFileSync(join(directory, 'review.md'), 'utf8')).toContain('HOLD: 1 of 2 journeys held.');
  expect(readdirSync(join(directory, jobEnv.DATA_DIR))).not.toEqual([]);
});

describe("GitHub's comment step", () => {
  const {
    run: script,
    env: { MARKER },
  } = findStep('Post the review');
  const otherComments = [
    { id: 1, user: { type: 'Bot' }, body: 'Coverage: 90%' },
    { id: 2, user: { type: 'User' }, body: `${MARKER} copied` },
  ];

  /** Runs the step with a `gh` that lists `comments`, and records any other call. */
  async function postReview(comments: object[], { review = 'HOLD\n', pullRequest = '7' } = {}) {
    const directory = createTempDirectory();
    if (review) writeFileSync(join(directory, 'review.md'), review);
    writeFileSync(join(directory, 'comments.json'), JSON.stringify(comments));
    writeExecutable(
      join(directory, 'gh'),
      'if [ "$4" = --jq ]; then jq -r "$5" comments.json; else echo "$*" > call; fi',
    );
    const env = {
      MARKER,
      PULL_REQUEST: pullRequest,
      GITHUB_REPOSITORY: 'o/r',
      GITHUB_STEP_SUMMARY: 'summary',
    };
    await runScript(script, directory, env);
    const [call, comment, summary] = ['call', 'comment.md', 'summary']
      .map((name) => join(directory, name))
      .map((path) => (existsSync(path) ? readFileSync(path, 'utf8') : undefined));
    return { call, comment, summary };
  }

  it("adds a comment beside other workflows' comments", async () => {
    expect(await postReview(otherComments)).toMatchObject({
      call: 'api --silent repos/o/r/issues/7/comments --field body=@comment.md\n',
      comment: `${MARKER}\nHOLD\n`,
    });
  });

  it('replaces only its own comment, even if the gate did not start', async () => {
    const ownComment = { id: 3, user: { type: 'Bot' }, body: `${MARKER}\nPASS` };

    expect(await postReview([ownComment, ...otherComments], { review: '' })).toMatchObject({
      call: expect.stringContaining('PATCH repos/o/r/issues/comments/3 '),
      comment: expect.stringContaining('No decision'),
    });
  });

  it('writes only the summary for a push', async () => {
    expect(await postReview([], { pullRequest: '' })).toEqual({ summary: 'HOLD\n' });
  });
});
