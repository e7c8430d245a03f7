import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { createStoredAccount, type Account } from './account.ts';
import { deliverResponse, dropsConnection } from './delivery.ts';
import type { Call, SimulatedResponse } from './exchange.ts';
import { FaultPlan, type Fault, type FaultScope } from './faults.ts';
import type { TagCase } from './patronus/result-index.ts';
import { createRateLimiter, type RateLimit } from './rate-limit.ts';
import type { Dataset } from './records.ts';
import { CONFIDENT_KEY, PATRONUS_KEY, readCall, routeCall, type RoutingOptions } from './routing.ts';

export type { Call, Fault, FaultScope, RateLimit };
export { CONFIDENT_KEY, PATRONUS_KEY };

export interface SimulatorOptions extends RoutingOptions {
  /** Stored rows, or an `AgedAccount`. */
  dataset: Dataset | Account;
  latencyMs?: number;
  rateLimit?: RateLimit;
  /** Whether Patronus matches tag keys and values by case. */
  tagCase?: TagCase;
  /** Compresses responses for clients that accept it. */
  gzip?: boolean;
  pathPrefix?: string;
  /** More API keys, valid for either vendor, each with data of its own. */
  accounts?: Record<string, Dataset | Account>;
  /** Turn off for a long-lived simulator, whose `calls` would grow without bound. */
  log?: boolean;
}

export interface Simulator {
  /** The base URL of both vendors. */
  readonly url: string;
  readonly calls: Call[];
  /** Takes `confident`, `patronus` or the start of a path. */
  callsTo(pathPrefixOrVendor: string): Call[];
  readonly peakInFlight: number;
  /** Counted even with `log` off. */
  readonly served: { readonly calls: number; readonly bytes: number };
  /** Empties `calls`, and resets `peakInFlight` and `served`. */
  resetCalls(): void;
  /** Replaces the data behind the two default keys. Also needed after editing a Patronus row in place. */
  setDataset(dataset: Dataset | Account): void;
  /** Without a scope, applies to every call until `recover`. */
  fail(fault: Fault, scope?: FaultScope): void;
  recover(): void;
  /** Replaces the rate limit, or removes it. */
  setRateLimit(limit?: RateLimit): void;
  close(): Promise<void>;
}

const NOT_FOUND_RESPONSE: SimulatedResponse = { status: 404, json: '{"detail":"Not Found"}' };

/** Serves Confident AI and Patronus AI on one free loopback port. */
export async function startSimulator(options: SimulatorOptions): Promise<Simulator> {
  const { latencyMs = 0, gzip = false, pathPrefix = '', log = true, tagCase = 'exact' } = options;

  const toAccount = (data: Dataset | Account) =>
    'getRunDataset' in data ? data : createStoredAccount(data, tagCase);
  let defaultAccount = toAccount(options.dataset);
  const otherAccounts = new Map<unknown, Account>(
    Object.entries(options.accounts ?? {}).map(([key, dataset]) => [key, toAccount(dataset)]),
  );
  const faults = new FaultPlan();
  const usedSockets = new WeakSet<Socket>();
  const calls: Call[] = [];
  let limiter = options.rateLimit && createRateLimiter(options.rateLimit);
  let served = { calls: 0, bytes: 0 };
  let inFlight = 0;
  let peakInFlight = 0;

  function createResponse(call: Call): SimulatedResponse {
    const [key, defaultKey] =
      call.vendor === 'confident'
        ? [call.headers.confident_api_key, CONFIDENT_KEY]
        : [call.headers['x-api-key'], PATRONUS_KEY];
    return routeCall(call, key === defaultKey ? defaultAccount : otherAccounts.get(key), options);
  }

  async function handleRequest(request: IncomingMessage, response: ServerResponse, signal: AbortSignal) {
    const socketReused = usedSockets.has(request.socket);
    usedSockets.add(request.socket);

    const call = await readCall(request, pathPrefix);
    if (log) calls.push(call);
    served.calls++;

    const quota = limiter?.(call);
    if (quota) response.setHeaders(new Map(Object.entries(quota.headers)));
    const fault = quota?.isRejected ? { status: 429 } : faults.takeFault(call, { socketReused });
    response.once('finish', () => (call.status = response.statusCode));
    response.once('close', () => {
      call.abandoned = !response.writableEnded && !dropsConnection(fault);
    });

    if (latencyMs > 0) await setTimeout(latencyMs, undefined, { signal });
    await deliverResponse(
      {
        response,
        createResponse: () =>
          request.url?.startsWith(`${pathPrefix}/`) ? createResponse(call) : NOT_FOUND_RESPONSE,
        gzip: gzip && /\bgzip\b/.test(request.headers['accept-encoding'] ?? ''),
        onSent: (bytes) => (served.bytes += call.bytes = bytes),
        signal,
      },
      fault,
    );
  }

  const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
    const connection = new AbortController();
    peakInFlight = Math.max(peakInFlight, ++inFlight);
    response.once('close', () => {
      inFlight--;
      if (!response.writableEnded) connection.abort();
    });

    handleRequest(request, response, connection.signal).catch((error: unknown) => {
      // Either the client disconnected, or the dataset is malformed and the test should see the error.
      if (response.headersSent) response.destroy();
      else response.writeHead(500).end(String(error));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${pathPrefix}`,
    calls,
    callsTo: (target) => calls.filter(({ vendor, path }) => vendor === target || path.startsWith(target)),
    get peakInFlight() {
      return peakInFlight;
    },
    get served() {
      return { ...served };
    },
    resetCalls() {
      served = { calls: 0, bytes: 0 };
      calls.length = 0;
      peakInFlight = 0;
    },
    setDataset(dataset) {
      defaultAccount = toAccount(dataset);
    },
    fail: (fault, scope) => faults.add(fault, scope),
    recover: () => faults.clear(),
    setRateLimit(limit) {
      limiter = limit && createRateLimiter(limit);
    },
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
