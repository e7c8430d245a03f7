import { once } from 'node:events';
import { createServer } from 'node:http';
import { isIPv6, Server as TcpServer, type AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { createGateway } from '../app.ts';
import { parseConfig, SettingsError, type Settings } from '../config.ts';
import { onStopSignal } from './worker.ts';

/** Longer than load balancers keep an idle connection, so that they never reuse one that we are closing. */
const KEEP_ALIVE_MS = 75_000;

/** After a restart every subscriber reconnects at once, and a connection that overflows the queue waits a second. */
const BACKLOG = 4_096;

/** Time for requests already on their way over open connections to arrive. */
const ARRIVAL_GRACE_MS = 250;

/** Serves until SIGTERM or SIGINT, and then drains and exits. Returns the address to open. */
export async function listen(settings: Settings): Promise<string> {
  const { HOST, PORT } = parseConfig(settings);
  const gateway = await createGateway(settings);
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, gateway.handler);
  await once(server.listen(PORT, HOST, BACKLOG), 'listening').catch((error: unknown) => {
    const { code = 'failed' } = error as NodeJS.ErrnoException;
    throw new SettingsError(`Cannot listen on ${HOST}:${PORT} (${code}). Set another HOST or PORT.`);
  });

  async function stop() {
    // The HTTP server's own close would also drop connections whose next request is in flight.
    TcpServer.prototype.close.call(server);
    await Promise.all([gateway.drain(), sleep(ARRIVAL_GRACE_MS)]);
    // Closing can take a moment, in which an idle connection must not bring a request that would fail.
    server.closeIdleConnections();
    await gateway.close();
    process.exit(0);
  }
  onStopSignal(stop);

  const host = HOST === '0.0.0.0' || HOST === '::' ? 'localhost' : isIPv6(HOST) ? `[${HOST}]` : HOST;
  return `http://${host}:${(server.address() as AddressInfo).port}`;
}
