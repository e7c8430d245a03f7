import * as core from '@opentelemetry/core';
import * as sdk from '@opentelemetry/sdk-trace';
import type { Logger } from 'pino';
import { getOtlpSetting, OtlpGrpcExporter } from './otlp-grpc-exporter.ts';

/** Logs each span, whatever LOG_LEVEL is. The SDK's console exporter would corrupt a command's standard output. */
function createLogExporter(log: Logger): sdk.SpanExporter {
  const spanLog = log.child({}, { level: 'info' });
  return {
    export(spans, onResult) {
      for (const span of spans) {
        const { name, attributes, status } = span;
        const parentSpanId = span.parentSpanContext?.spanId;
        const durationMs = core.hrTimeToMilliseconds(span.duration);
        spanLog.info({ ...span.spanContext(), parentSpanId, name, durationMs, attributes, status }, 'span');
      }
      onResult({ code: core.ExportResultCode.SUCCESS });
    },
    shutdown: () => Promise.resolve(),
  };
}

async function createOtlpExporter(): Promise<sdk.SpanExporter> {
  const protocol = getOtlpSetting('PROTOCOL')?.toLowerCase();
  if (protocol === 'grpc') return new OtlpGrpcExporter();
  const { OTLPTraceExporter } = await (protocol === 'http/json'
    ? import('@opentelemetry/exporter-trace-otlp-http')
    : import('@opentelemetry/exporter-trace-otlp-proto'));
  return new OTLPTraceExporter();
}

function getBatchSetting(name: string) {
  const value = core.getNumberFromEnv(`OTEL_BSP_${name}`);
  return value !== undefined && value > 0 ? value : undefined;
}

const createBatchProcessor = (exporter: sdk.SpanExporter) =>
  new sdk.BatchSpanProcessor({
    exporter,
    maxQueueSize: getBatchSetting('MAX_QUEUE_SIZE'),
    maxExportBatchSize: getBatchSetting('MAX_EXPORT_BATCH_SIZE'),
    scheduledDelayMillis: getBatchSetting('SCHEDULE_DELAY'),
    exportTimeoutMillis: getBatchSetting('EXPORT_TIMEOUT'),
  });

/** Returns one processor for each exporter in OTEL_TRACES_EXPORTER. */
export async function createSpanProcessors(log: Logger): Promise<sdk.SpanProcessor[]> {
  const processors: sdk.SpanProcessor[] = [];
  const names = core.getStringListFromEnv('OTEL_TRACES_EXPORTER') ?? ['otlp'];
  for (const name of new Set(names.map((each) => each.toLowerCase()))) {
    if (name === 'otlp') {
      processors.push(createBatchProcessor(await createOtlpExporter()));
    } else if (name === 'zipkin') {
      const { ZipkinExporter } = await import('@opentelemetry/exporter-zipkin');
      processors.push(createBatchProcessor(new ZipkinExporter()));
    } else if (name === 'console') {
      processors.push(new sdk.SimpleSpanProcessor({ exporter: createLogExporter(log) }));
    } else if (name !== 'none') {
      log.warn({ exporter: name }, 'OTEL_TRACES_EXPORTER must list otlp, zipkin, console or none.');
    }
  }
  return processors;
}
