import { cpSync, existsSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, it } from 'vitest';
import { createTempDirectory } from '../process.ts';
import { CHECKOUT, expectDemo, run } from './installed.ts';

const readLines = (file: string) =>
  readFileSync(join(CHECKOUT, file), 'utf8')
    .split('\n')
    .filter((line) => /^[^#]/.test(line));

/** Carries out the Dockerfile's own steps, with a clean folder standing for each stage. It needs no Docker. */
async function build() {
  const context = readLines('.dockerignore').flatMap((line) => (line.startsWith('!') ? line.slice(1) : []));
  const stages = {};
  let stage;

  for (const line of readLines('Dockerfile')) {
    const [instruction, ...words] = line.split(' ');
    if (instruction === 'FROM') {
      stage = stages[words[2]] = { image: words[0], root: createTempDirectory(), env: {} };
    } else if (instruction === 'WORKDIR') {
      mkdirSync((stage.cwd = join(stage.root, words[0])));
    } else if (instruction === 'ENV') {
      Object.assign(stage.env, Object.fromEntries(words.map((pair) => pair.split('='))));
    } else if (instruction === 'RUN') {
      await run(['sh', '-c', words.join(' ')], stage.cwd, stage.env);
    } else if (instruction === 'COPY') {
      const from = words[0].startsWith('--from=') && stages[words.shift()!.slice('--from='.length)];
      const target = join(stage.cwd, words.pop()!);
      for (const path of words) {
        if (!from) expect(context).toContain(path);
        const source = join(from ? from.root : CHECKOUT, path);
        cpSync(source, statSync(source).isFile() ? join(target, basename(path)) : target, {
          recursive: true,
          verbatimSymlinks: true,
        });
      }
    } else {
      stage[instruction] = words.join(' ');
    }
  }
  return stage;
}

it('builds an image that serves the demo, reports its health and stops cleanly', async () => {
  const image = await build();
  const runHealthCheck = (PORT: string) =>
    run(JSON.parse(image.HEALTHCHECK.split(' CMD ')[1]), image.cwd, { PORT });

  expect(image).toMatchObject({ image: 'node:26-slim', USER: 'node', CMD: '["serve"]' });
  expect(
    ['src', 'node_modules/typescript', 'node_modules/vitest'].filter((path) =>
      existsSync(join(image.cwd, path)),
    ),
  ).toEqual([]);

  const { port, stop } = await expectDemo(JSON.parse(image.ENTRYPOINT), image.cwd, image.env);
  await runHealthCheck(port);
  expect(await stop()).toBe(0);
  await expect(runHealthCheck(port)).rejects.toMatchObject({ code: 1 });
});
