import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect, type AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';
import { expect, it, onTestFinished } from 'vitest';
import { startGateway, startVendors } from '../gateway.ts';
import { ONE_CALL } from './probes.ts';

/** A gateway whose proxy records its CONNECT requests, and tunnels to the simulator unless `isRejecting`. */
async function startBehindProxy(
  settingsFor: (proxy: string, vendors: URL) => object,
  { isRejecting = false } = {},
) {
  const simulator = await startVendors();
  const vendors = new URL(simulator.url);
  const tunnels: { to?: string; authorization?: string }[] = [];
  const proxy = createServer().on('connect', ({ url, headers }, socket) => {
    tunnels.push({ to: url, authorization: headers['proxy-authorization'] });
    if (isRejecting) return void socket.on('error', () => undefined).end('HTTP/1.1 403 Forbidden\r\n\r\n');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(socket, connect(Number(vendors.port), vendors.hostname), socket, () => undefined);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const settings = { ...settingsFor(`127.0.0.1:${(proxy.address() as AddressInfo).port}`, vendors) };
  return { ...(await startGateway({ simulator, settings })), tunnels, vendors };
}

it.each(['HTTP_PROXY', 'http_proxy'])('goes through %s, with its password', async (name) => {
  const { data, tunnels, vendors } = await startBehindProxy((proxy) => ({ [name]: `http://me:pw@${proxy}` }));

  await data(ONE_CALL.patronus);

  expect(tunnels).toEqual([{ to: vendors.host, authorization: `Basic ${btoa('me:pw')}` }]);
});

it('uses HTTPS_PROXY only for an https vendor, and reports its rejection', async () => {
  const { data, query, tunnels, vendors } = await startBehindProxy(
    (proxy, { host }) => ({ HTTPS_PROXY: proxy, PATRONUS_API_BASE_URL: `https://${host}` }),
    { isRejecting: true },
  );

  await data(ONE_CALL.confident);
  expect(tunnels).toEqual([]);
  expect((await query(ONE_CALL.patronus)).codes).toEqual(['VENDOR_UNAVAILABLE']);
  expect(tunnels[0].to).toBe(vendors.host);
});

it('connects directly to a host in NO_PROXY', async () => {
  const { data, tunnels } = await startBehindProxy((proxy) => ({
    HTTP_PROXY: proxy,
    NO_PROXY: 'localhost, 127.0.0.1',
  }));

  await data(ONE_CALL.patronus);

  expect(tunnels).toEqual([]);
});
