import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect } from 'vitest';
import { run } from './installed.ts';

/** Runs each command that asks the graph from an installed copy. `where` must lead to the demo's data. */
export async function expectCommands(bin: string, cwd: string, where: string[], env = {}) {
  const readStdout = async (...args: string[]) => (await run([bin, ...args, ...where], cwd, env)).stdout;
  writeFileSync(join(cwd, 'journeys.graphql'), '{ journeys { id } }');

  expect(await readStdout('query', 'journeys.graphql')).toContain('"refund"');
  expect(await readStdout('export', 'test-cases', '--journey', 'refund')).toContain(',refund,');
  expect(await readStdout('gate', '--run', 'v1.3.0')).toMatch(/^PASS/);

  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StdioClientTransport({ command: bin, args: ['mcp', ...where], cwd, env }));
  const { content } = await client
    .callTool({ name: 'review_release', arguments: {} })
    .finally(() => client.close());
  expect(content[0].text).toContain('"decision":"HOLD"');
}
