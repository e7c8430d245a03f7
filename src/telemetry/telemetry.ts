import type { IncomingHttpHeaders } from 'node:http';
import type { Logger } from 'pino';
import { createMetrics, type Metrics } from './metrics.ts';

export interface Span {
  readonly traceId: string;
  startCall(name: string): Span;
  end(attributes: Record<string, string | number | undefined>, failed: boolean): void;
}

export interface Tracer {
  startRequest(name: string, headers: IncomingHttpHeaders): Span;
  close(): Promise<void>;
}

export interface Telemetry {
  log: Logger;
  metrics: Metrics;
  tracer?: Tracer;
}

export async function createTelemetry(
  log: Logger,
  isTracingEnabled: boolean,
  getReservedBytes: () => number,
): Promise<Telemetry> {
  const tracer = isTracingEnabled ? await (await import('./tracer.ts')).startTracer(log) : undefined;
  return { log, metrics: createMetrics(getReservedBytes), tracer };
}
