import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { listen } from '../gateway.ts';
import { createTempDirectory } from '../process.ts';
import { createLinkedResult, startJourney, createPathCase } from '../fixtures/journey.ts';

const PAGE = readFileSync(new URL('../../docs/tagging.md', import.meta.url), 'utf8').replaceAll('\r\n', '\n');
const HOST = 'https://api.patronus.ai';

const SUCCESS = { status: 'success', error_message: null, evaluation_result: { pass: false } };
const FAILURE = { status: 'failed', error_message: 'The judge timed out', evaluation_result: null };

/** The page's snippet in this language, aimed at a stand-in for `POST /v1/evaluate` that keeps what it is sent. */
async function runSnippet(language: string, result: object, status = 200) {
  const received = [];
  const url = await listen(async (req, res) => {
    received.push({ path: req.url, key: req.headers['x-api-key'], ...((await json(req)) as object) });
    res.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify({ results: [result] }));
  });
  const blocks = [...PAGE.matchAll(/^```(\w+)\n([^]*?)^```/gm)];
  const [, , code] = blocks.find(([, name, text]) => name === language && text.includes(HOST));
  return { code: code.replaceAll(HOST, url), received };
}

const RUNNERS = {
  async ts(code: string, testCaseId?: string, turnId?: string) {
    vi.stubEnv('PATRONUS_API_KEY', 'key');
    onTestFinished(() => void vi.unstubAllEnvs());
    const file = join(createTempDirectory(), 'judge.ts');
    writeFileSync(file, code);
    await (await import(file)).judge('Where is my order?', 'It arrives on Friday.', testCaseId, turnId);
  },
  async sh(code: string, testCaseId: string, turnId: string) {
    const script = code.replace('<the testCaseId>', testCaseId).replace('<the turnId>', turnId);
    await promisify(execFile)('sh', ['-c', script], {
      env: { PATH: process.env.PATH, PATRONUS_API_KEY: 'key' },
    });
  },
};

describe.each(Object.entries(RUNNERS))('the %s snippet', (language, run) => {
  it('sends tags that join its result to the test case', async () => {
    const { code, received } = await runSnippet(language, SUCCESS);

    await run(code, 'c1', 'turn-2');

    const tags = { ...createLinkedResult('c1').tags, confident_turn_id: 'turn-2' };
    expect(received).toMatchObject([{ path: '/v1/evaluate', key: 'key', capture: 'all', tags }]);
    const { results } = await startJourney({
      cases: [createPathCase('abc')],
      results: [{ tags: received[0].tags }],
    });
    expect(await results('evaluationSummary { linked }')).toEqual({ evaluationSummary: { linked: 1 } });
  });

  it('fails when the evaluator did, though Patronus answers 200', async () => {
    const { code } = await runSnippet(language, FAILURE);

    await expect(run(code, 'c1', 'turn-2')).rejects.toThrow(FAILURE.error_message);
  });

  it('fails when Patronus refuses the request', async () => {
    const { code } = await runSnippet(language, SUCCESS, 422);

    await expect(run(code, 'c1', 'turn-2')).rejects.toThrow(/(answered|error:) 422/);
  });
});

it.each([undefined, null])('sends no tag from TypeScript for an id that is %s', async (missing) => {
  const { code, received } = await runSnippet('ts', SUCCESS);

  await RUNNERS.ts(code, missing, missing);

  expect(received[0].tags).toEqual({});
});
