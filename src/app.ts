import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Logger } from 'pino';
import { createMemoryStore } from './cache/memory.ts';
import type { ResponseStore } from './cache/store.ts';
import { assertServable, parseConfig, parseLocalConfig, type Config, type Settings } from './config.ts';
import { createContextFactory } from './domain/context.ts';
import { withCounting } from './execution/counting.ts';
import { createAuthenticate } from './http/auth.ts';
import { createHandler } from './http/handler.ts';
import { createInProcessClient, type Execute } from './http/in-process.ts';
import { createPipeline, type UserPlugin } from './http/yoga.ts';
import { BYTES_PER_MB } from './limits.ts';
import { MemoryBudget } from './memory/budget.ts';
import { planMemory } from './memory/plan.ts';
import { startMonitor } from './monitor/monitor.ts';
import { loadPolicy } from './policy/load.ts';
import { Stores } from './results/store/stores.ts';
import { FINISHED_RUNS_SHARE, RunRepository } from './runs/run-repository.ts';
import { createSchema } from './schema/schema.ts';
import { createLogger } from './telemetry/logger.ts';
import { createTelemetry } from './telemetry/telemetry.ts';
import { createDispatcher, createTransport } from './transport/transport.ts';
import { createOwnAccounts, createVendors } from './vendors/vendors.ts';

export { SettingsError, type Settings } from './config.ts';
export type { Execute, ExecuteRequest } from './http/in-process.ts';

export interface GatewayOptions {
  /** Yoga and Envelop plugins, which every GraphQL request passes through. */
  plugins?: readonly UserPlugin[];
  /** Receives the JSON log lines. */
  logDestination?: { write(line: string): void };
}

export interface Graph {
  /** Executes a query in this process, and returns the response that a client would get over HTTP. */
  readonly execute: Execute;
  /** Waits for the requests in progress, and then releases every connection and timer. */
  close(): Promise<void>;
}

export interface Gateway extends Graph {
  /** Serves `/graphql`, `/healthz`, `/readyz`, `/metrics` and the page at `/`. */
  readonly handler: (req: IncomingMessage, res: ServerResponse) => void;
  /** Fails `/readyz`, ends streams and waits for the queries in progress. New requests are still served. */
  drain(): Promise<void>;
}

/**
 * Builds a gateway to mount in a Node server. It takes the settings of `evalgraph serve` under their
 * variable names, and rejects with a `SettingsError` that names a bad one.
 */
export async function createGateway(
  settings: Settings = process.env,
  options: GatewayOptions = {},
): Promise<Gateway> {
  const config = parseConfig(settings);
  assertServable(config);
  return buildGateway(config, options);
}

/** Builds the graph alone, for a script or a command. It ignores the settings for serving, and logs to standard error. */
export async function createGraph(
  settings: Settings = process.env,
  options: GatewayOptions = {},
): Promise<Graph> {
  const config = parseLocalConfig(settings);
  const { execute, close } = await buildGateway(config, { logDestination: process.stderr, ...options });
  return { execute, close };
}

async function buildGateway(
  config: Config,
  { plugins = [], logDestination }: GatewayOptions,
): Promise<Gateway> {
  const backend = await createBackend(config, createLogger(config.LOG_LEVEL, logDestination));
  const { telemetry, createContext, cache, dispatcher, memoryBudget } = backend;
  const schema = withCounting(createSchema(config.TYPE_PREFIX));
  const resultCache = cache?.resultCache;
  const pipeline = createPipeline({
    limits: config,
    pollIntervalMs: config.POLL_INTERVAL_SECONDS * 1000,
    schema,
    createContext,
    memoryBudget,
    telemetry,
    resultCache,
    plugins,
  });
  const authenticate = await createAuthenticate(config, dispatcher);
  const http = createHandler({ config, telemetry, pipeline, authenticate, memoryBudget });
  const inProcess = createInProcessClient(pipeline, config, telemetry);
  const monitor = new AbortController();
  startMonitor({ config, telemetry, execute: inProcess.execute }, monitor.signal);

  async function drain() {
    monitor.abort();
    const timeoutMs = config.SHUTDOWN_TIMEOUT_SECONDS * 1000;
    await Promise.all([http.drain(timeoutMs), inProcess.drain(timeoutMs)]);
  }

  async function close() {
    await drain();
    await backend.close();
    await pipeline.dispose();
  }

  return { handler: http.handler, execute: inProcess.execute, drain, close };
}

/**
 * Everything below the schema: telemetry, the cache, the transport and the vendors' clients.
 * @internal Exported for `evalgraph check`, which calls the vendors directly.
 */
export async function createBackend(
  inputSettings: Config,
  log: Logger,
  onDeprecated = createDeprecationWarner(log),
) {
  const policy = await loadPolicy(inputSettings.POLICY_FILE);
  const { cacheMb, requestBytes, replyBytes } = planMemory(inputSettings);
  const config = { ...inputSettings, CACHE_MAX_MB: cacheMb };
  const stores = new Stores(config, Object.values(createOwnAccounts(config)).filter(Boolean));
  const memoryBudget = new MemoryBudget(requestBytes, config.MEMORY_WAIT_SECONDS * 1000);
  const telemetry = await createTelemetry(log, isTracingEnabled(config), () => memoryBudget.usedBytes);
  const cache = await createCache(config, log);
  const dispatcher = createDispatcher(config);
  const vendors = createVendors(
    config,
    createTransport(config, dispatcher, telemetry, cache, replyBytes),
    onDeprecated,
  );
  const createContext = createContextFactory(config, policy, {
    vendors,
    metrics: telemetry.metrics,
    memoryBudget,
    stores,
    runRepository: new RunRepository(config, stores),
  });

  async function close() {
    await cache?.close();
    await dispatcher.destroy();
    stores.close();
    await telemetry.tracer
      ?.close()
      .catch((err: unknown) => log.warn({ err }, 'The last spans could not be exported.'));
  }

  return { telemetry, cache, dispatcher, vendors, createContext, memoryBudget, close };
}

const isTracingEnabled = (config: Config) =>
  Boolean(
    config.OTEL_EXPORTER_OTLP_ENDPOINT ??
    config.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT ??
    config.OTEL_TRACES_EXPORTER,
  );

async function createCache(config: Config, log: Logger): Promise<ResponseStore | undefined> {
  const ttlMs = Math.round(config.CACHE_TTL_SECONDS * 1000);
  const maxBytes = Math.round(config.CACHE_MAX_MB * BYTES_PER_MB);
  if (ttlMs === 0 || maxBytes === 0) return undefined;
  if (!config.REDIS_URL) return createMemoryStore(maxBytes * (1 - FINISHED_RUNS_SHARE), ttlMs);
  const { createRedisStore } = await import('./cache/redis.ts');
  return createRedisStore(config.REDIS_URL, ttlMs, log);
}

function createDeprecationWarner(log: Logger) {
  const warned = new Set<string>();
  return (endpoint: string) => {
    if (!warned.has(endpoint)) log.warn({ endpoint }, 'Confident AI has marked this endpoint as deprecated.');
    warned.add(endpoint);
  };
}
