import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from '@prometheus-io/client';

const DURATION_BUCKETS_SECONDS = [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60];

export type Metrics = ReturnType<typeof createMetrics>;

/** Label values come from fixed lists in the code, never from a request or a response. */
export function createMetrics(getReservedBytes: () => number) {
  const registry = new Registry();
  const toMetricOptions = <Label extends string>(name: string, help: string, ...labelNames: Label[]) => ({
    name: `evalgraph_${name}`,
    help,
    labelNames,
    registers: [registry],
  });
  let hasProcessMetrics = false;

  return {
    registry,
    requests: new Counter(toMetricOptions('requests_total', 'HTTP requests.', 'route', 'status')),
    requestSeconds: new Histogram({
      ...toMetricOptions('request_duration_seconds', 'Time to answer an HTTP request.', 'route'),
      buckets: DURATION_BUCKETS_SECONDS,
    }),
    errors: new Counter(
      toMetricOptions('errors_total', 'GraphQL answers that held an error of this code.', 'code'),
    ),
    vendorCalls: new Counter(
      toMetricOptions('vendor_calls_total', 'Attempts sent to a vendor.', 'vendor', 'endpoint', 'status'),
    ),
    vendorSeconds: new Histogram({
      ...toMetricOptions('vendor_call_duration_seconds', 'Time that one attempt took.', 'vendor'),
      buckets: DURATION_BUCKETS_SECONDS,
    }),
    retries: new Counter(toMetricOptions('vendor_retries_total', 'Attempts after the first.', 'vendor')),
    cacheReads: new Counter(
      toMetricOptions('cache_reads_total', 'Cache reads: hit or miss.', 'vendor', 'result'),
    ),
    joins: new Counter(
      toMetricOptions(
        'join_plans_total',
        'Join batches: lookup, sweep (a scan), abandoned_sweep or remembered.',
        'plan',
      ),
    ),
    streams: new Gauge(toMetricOptions('open_streams', 'Open subscriptions.')),
    memory: new Gauge({
      ...toMetricOptions('memory_reserved_bytes', 'Memory that the running requests are charged for.'),
      collect() {
        this.set(getReservedBytes());
      },
    }),
    contentType: registry.contentType as string,

    render(): Promise<string> {
      // These sample the event loop and garbage collection continuously, so they start at the first scrape.
      if (!hasProcessMetrics) collectDefaultMetrics({ register: registry });
      hasProcessMetrics = true;
      return registry.metrics();
    },
  };
}
