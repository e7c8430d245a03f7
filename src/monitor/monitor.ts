/** Refreshes the production and release reviews in the background, and exports them as Prometheus gauges. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { FormattedExecutionResult, GraphQLFormattedError } from 'graphql';
import type { Config } from '../config.ts';
import type { Telemetry } from '../telemetry/telemetry.ts';
import { createGauge, type ReviewExporter } from './gauges.ts';
import { createProductionExporter } from './production-exporter.ts';
import { createReleaseExporter } from './release-exporter.ts';

interface MonitorParts {
  readonly config: Config;
  readonly telemetry: Telemetry;
  readonly execute: <Data>(request: {
    query: string;
    signal: AbortSignal;
  }) => Promise<FormattedExecutionResult<Data>>;
}

const isMissingCandidate = ({ extensions }: GraphQLFormattedError) =>
  extensions?.code === 'NOT_FOUND' && extensions.argument === 'candidate';

/** Runs each review whose vendor has a key, until `signal` aborts. One refresh never overlaps the next. */
export function startMonitor({ config, telemetry, execute }: MonitorParts, signal: AbortSignal): void {
  const intervalSeconds = config.MONITOR_INTERVAL_SECONDS;
  if (intervalSeconds === undefined) return;
  const { registry } = telemetry.metrics;
  const intervalMs = intervalSeconds * 1000;
  createGauge(registry, 'monitor_interval_seconds', 'MONITOR_INTERVAL_SECONDS.').set(intervalSeconds);
  const lastSuccess = createGauge(
    registry,
    'monitor_last_success_timestamp_seconds',
    'When this review was last refreshed without an error, or 0 if never.',
    'review',
  );

  async function refreshReview<Data>(review: string, exporter: ReviewExporter<Data>): Promise<void> {
    try {
      const { data, errors } = await execute<{ review: Data | null }>({ query: exporter.query, signal });
      const error = errors?.find((item) => !isMissingCandidate(item));
      if (error) throw new Error(error.message);
      exporter.exportData(data?.review ?? undefined);
      lastSuccess.set({ review }, Date.now() / 1000);
    } catch (error) {
      if (signal.aborted) return;
      exporter.exportError();
      telemetry.log.warn({ review, error: (error as Error).message }, 'The background review failed.');
    }
  }

  async function repeatReview<Data>(review: string, exporter: ReviewExporter<Data>): Promise<void> {
    lastSuccess.set({ review }, 0);
    while (!signal.aborted) {
      await Promise.allSettled([refreshReview(review, exporter), sleep(intervalMs, undefined, { signal })]);
    }
  }

  if (config.PATRONUS_API_KEY) void repeatReview('production', createProductionExporter(registry));
  if (config.CONFIDENT_API_KEY) void repeatReview('release', createReleaseExporter(registry));
}
