import { Agent, EnvHttpProxyAgent, type Dispatcher } from 'undici';
import type { ResponseStore, Sources } from '../cache/store.ts';
import type { Config } from '../config.ts';
import type { Reservation } from '../memory/budget.ts';
import type { Telemetry } from '../telemetry/telemetry.ts';
import { Batch } from './batch.ts';
import { CircuitBreaker } from './breaker.ts';
import { withCache } from './cache.ts';
import type { Account, Channel, Origin, VendorResponse } from './call.ts';
import { coalesce } from './coalesce.ts';
import { createConcurrencyLimiter, memoizeByVendor } from './concurrency.ts';
import { withDeadline } from './deadline.ts';
import { createExchange } from './http.ts';
import { withMemoryReservation } from './memory.ts';
import { withTelemetry } from './telemetry.ts';
import { withRateLimits } from './rate-limit.ts';
import { withRetries } from './retry.ts';

/** The options shared by all calls of one GraphQL request. */
export interface CallScope extends Origin {
  readonly signal: AbortSignal;
  readonly fresh: boolean;
  /** Records every response that is read, for the query result cache. */
  readonly sources?: Sources;
  /** Reserves memory for the responses. */
  readonly memory?: Reservation;
  /** See `Call.waitsForQuota`. */
  readonly waitsForQuota?: boolean;
}

export type Transport = (account: Account, scope: CallScope) => Channel;

export function createDispatcher({ HTTP_PROXY, HTTPS_PROXY, NO_PROXY }: Config): Dispatcher {
  // Each call has a deadline of its own. Retries and cancelling are tested only over HTTP/1.1.
  const options = { headersTimeout: 0, bodyTimeout: 0, allowH2: false };
  if (!HTTP_PROXY && !HTTPS_PROXY) return new Agent(options);
  // Empty strings stop undici from reading the process's variables, which may not be this gateway's.
  return new EnvHttpProxyAgent({
    ...options,
    proxyTunnel: true,
    httpProxy: HTTP_PROXY ?? '',
    httpsProxy: HTTPS_PROXY ?? '',
    noProxy: NO_PROXY ?? '',
  });
}

function recordSource(
  sources: Sources,
  key: string,
  vendor: string,
  response: Promise<VendorResponse<unknown>>,
) {
  const record = (fetchedAt: number) => {
    // A result computed from two different responses to one call matches neither, so it is not cached.
    const previous = sources.get(key)?.fetchedAt ?? fetchedAt;
    sources.set(key, { vendor, fetchedAt: previous === fetchedAt ? fetchedAt : NaN });
  };
  response.then(
    ({ fetchedAt }) => record(fetchedAt),
    () => record(NaN),
  );
}

export function createTransport(
  config: Config,
  dispatcher: Dispatcher,
  telemetry: Telemetry,
  cache: ResponseStore | undefined,
  maxDecodableBytes: number,
): Transport {
  const { metrics } = telemetry;
  const breaker = new CircuitBreaker();
  // Innermost first.
  const exchange = withTelemetry(telemetry, createExchange(dispatcher, config, maxDecodableBytes));
  const attempt = breaker.wrap(
    withRateLimits(breaker, createConcurrencyLimiter(config.VENDOR_CONCURRENCY), exchange),
  );
  const send = withDeadline(config.VENDOR_TIMEOUT_MS, withRetries(metrics, attempt));
  const fetch = coalesce(withCache(cache, metrics, send));

  const getSlots = memoizeByVendor(() => ({ total: config.VENDOR_CONCURRENCY, runningBatches: 0 }));

  return (account, scope) => {
    const batches: Record<string, Batch> = {};
    const { signal, memory, waitsForQuota } = scope;
    return (request) => {
      const key = `${account.fingerprint} ${request.path} ${request.body ?? ''}`;
      const fresh = scope.fresh || request.fresh === true || request.uncached === true;
      const call = { key, account, request, fresh, waitsForQuota, origin: scope };
      const batch = (batches[request.endpoint] ??= new Batch(getSlots(account.vendor), () =>
        breaker.isOpen(call),
      ));
      const response = batch.run(() =>
        memory && !request.transient
          ? withMemoryReservation(memory, request, (onBytes) => fetch(call, signal, onBytes))
          : fetch(call, signal),
      );
      if (scope.sources) recordSource(scope.sources, key, account.vendor, response);
      return response;
    };
  };
}
