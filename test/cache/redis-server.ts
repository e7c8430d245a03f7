import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { createClient } from '@redis/client';
import { expect, onTestFinished } from 'vitest';
import { createTempDirectory } from '../process.ts';
import { eventually } from '../transport/probes.ts';

export const REDIS_PASSWORD = 'planted-redis-password';

async function findFreePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** An address at which a real `redis-server` can be started, more than once. Each ends with the test. */
export async function reserveRedis() {
  const port = await findFreePort();
  const url = `redis://:${REDIS_PASSWORD}@127.0.0.1:${port}`;

  async function start() {
    const options = ['--bind', '127.0.0.1', '--port', String(port), '--requirepass', REDIS_PASSWORD];
    const server = spawn('redis-server', [...options, '--save', ''], { cwd: createTempDirectory() });
    onTestFinished(() => void server.kill('SIGKILL'));
    await once(server, 'spawn');
    let output = '';
    server.stdout.on('data', (text) => (output += text));
    await eventually(() => expect(output).toContain('Ready to accept connections'));
    return server;
  }

  async function connect() {
    const client = await createClient({ url })
      .on('error', () => undefined)
      .connect();
    onTestFinished(() => client.destroy());
    return client;
  }

  return { url, start, connect };
}
