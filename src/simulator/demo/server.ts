import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createStoredAccount } from '../account.ts';
import { readCall, routeCall } from '../routing.ts';
import { createLiveDemoDataset } from './production.ts';

/** Serves the demo's data as both vendors, for any API key, on a free loopback port. */
export async function startDemoServer() {
  const account = createStoredAccount(createLiveDemoDataset(), 'exact');
  const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
    readCall(request)
      .then((call) => {
        const { status, json } = routeCall(call, account);
        response.writeHead(status, { 'content-type': 'application/json' }).end(json);
      })
      .catch((error: unknown) => response.writeHead(500).end(String(error)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () =>
      new Promise<void>((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
