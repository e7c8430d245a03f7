import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished } from 'vitest';
import { createGateway } from '../src/app.ts';
import { generateDataset, type Dataset } from '../src/simulator/dataset.ts';
import {
  CONFIDENT_KEY,
  PATRONUS_KEY,
  startSimulator,
  type Simulator,
  type SimulatorOptions,
} from '../src/simulator/simulator.ts';

/** Serves on a free loopback port until the test ends, and returns the URL. */
export async function listen(handler: RequestListener) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export async function startVendors(options: Partial<SimulatorOptions> = {}) {
  const simulator = await startSimulator({ ...options, dataset: options.dataset ?? generateDataset() });
  onTestFinished(() => simulator.close());
  return simulator;
}

export const getVendorSettings = (simulator: Simulator) => ({
  CONFIDENT_API_KEY: CONFIDENT_KEY,
  CONFIDENT_BASE_URL: simulator.url,
  PATRONUS_API_KEY: PATRONUS_KEY,
  PATRONUS_API_BASE_URL: simulator.url,
});

export function createClient(url: string) {
  const post = (body: unknown, init: RequestInit = {}) =>
    fetch(`${url}/graphql`, {
      method: 'POST',
      body: JSON.stringify(body),
      ...init,
      headers: { 'content-type': 'application/json', ...init.headers },
    });

  async function query(query: string, variables?: object, headers?: Record<string, string>) {
    const response = await post({ query, variables }, { headers });
    const { data, errors } = await response.json();
    return {
      data,
      errors,
      status: response.status,
      codes: [...new Set(errors?.map((error) => error.extensions.code))],
    };
  }

  /** The data of a query that must succeed. */
  async function data(...request: Parameters<typeof query>) {
    const result = await query(...request);
    expect(result.errors).toBeUndefined();
    return result.data;
  }

  return { url, post, query, data };
}

/** For a test that replaces the dataset between queries, or that needs a repeated query to reach the vendor. */
export const NO_CACHE = { CACHE_TTL_SECONDS: '0' };

interface GatewayOptions extends Partial<SimulatorOptions> {
  /** Overrides of the default settings. */
  settings?: Record<string, string>;
  plugins?: object[];
  /** Vendors to share with another gateway. */
  simulator?: Simulator;
}

/** The real gateway over HTTP, in front of simulated vendors. Both close with the test. */
export async function startGateway({
  settings,
  plugins,
  simulator: shared,
  ...options
}: GatewayOptions = {}) {
  const dataset: Dataset = options.dataset ?? generateDataset();
  const simulator = shared ?? (await startVendors({ ...options, dataset }));
  const logs: string[] = [];
  const gateway = await createGateway(
    { ...getVendorSettings(simulator), SHUTDOWN_TIMEOUT_SECONDS: '1', ...settings },
    { plugins, logDestination: { write: (line) => logs.push(line) } },
  );
  onTestFinished(() => gateway.close());
  return { ...createClient(await listen(gateway.handler)), gateway, simulator, dataset, logs };
}
