import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, onTestFinished, vi } from 'vitest';
import { createClient } from '../gateway.ts';

export const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));

// Under `npm run`, these would point a nested npm back at the checkout.
const outsideNpm = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_|INIT_CWD|NODE_ENV|VITEST)/.test(name)),
);

export const run = ([command, ...args]: string[], cwd: string, env = {}) =>
  promisify(execFile)(command, args, { cwd, env: { ...outsideNpm, ...env }, maxBuffer: 2 ** 26 });

/** Starts a demo from an installed copy, and checks that it serves the graph, GraphiQL and the map. */
export async function expectDemo([command, ...args]: string[], cwd: string, env = {}) {
  const child = spawn(command, [...args, 'demo'], {
    cwd,
    env: { PATH: process.env.PATH, ...env, HOST: '127.0.0.1', PORT: '0' },
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  await vi.waitFor(() => expect(output).toContain('/graphql'), { timeout: 30_000 });
  const [url, port] = /http:\/\/127\.0\.0\.1:(\d+)/.exec(output)!;
  const fetchPage = async (path: string) =>
    (await fetch(new URL(path, url), { headers: { accept: 'text/html' } })).text();

  expect((await createClient(url).data('{ journeys { id } }')).journeys).toHaveLength(3);
  expect(
    (await createClient(url).data('{ journey(id: "refund") { results { diagram(format: SVG) } } }')).journey
      .results.diagram,
  ).toContain('<svg');
  expect((await fetchPage('/graphql')).includes('renderYogaGraphiQL')).toBe(true);
  const map = await fetchPage('/');
  expect(map.includes(readFileSync(join(CHECKOUT, 'dist/web/main.css'), 'utf8'))).toBe(true);
  expect(/<script type="module">[^]+<\/script>/.test(map)).toBe(true);

  return { url, port, stop: async () => (child.kill('SIGTERM'), (await once(child, 'exit'))[0]) };
}
