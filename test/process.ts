import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished, vi } from 'vitest';
import { createClient } from './gateway.ts';

export const BIN = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));

export function createTempDirectory() {
  const folder = mkdtempSync(join(tmpdir(), 'evalgraph-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/**
 * Spawns the built command in an empty directory, without this process's variables. It is killed when the test ends.
 */
export function spawnCli(args: string[], env: Record<string, string> = {}, cwd = createTempDirectory()) {
  const child = spawn(process.execPath, [BIN, ...args], { env, cwd });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  onTestFinished(() => void child.kill('SIGKILL'));
  return { child, output, exited: once(child, 'close').then(([code]) => ({ code, ...output })) };
}

export const runCli = (...command: Parameters<typeof spawnCli>) => spawnCli(...command).exited;

/** Starts `serve` or `demo` on a free port, and waits until it prints its URL. */
export async function serveCli(command: string, env: Record<string, string> = {}, cwd?: string) {
  const cli = spawnCli([command], { PORT: '0', ...env }, cwd);
  const url = await vi.waitFor(
    () => {
      const [found] = /http:\/\/[\w.]+:\d+/.exec(cli.output.stdout) ?? [];
      if (!found) throw new Error(`Not serving yet. ${cli.output.stderr}`);
      return found;
    },
    { timeout: 30_000 },
  );
  return { ...cli, ...createClient(url) };
}
