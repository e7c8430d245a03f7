/** Configures tracing from the standard `OTEL_*` variables of the process, which the SDK's parts do not read. */
import { Console } from 'node:console';
import type { IncomingHttpHeaders } from 'node:http';
import * as otel from '@opentelemetry/api';
import * as core from '@opentelemetry/core';
import { B3Propagator } from '@opentelemetry/propagator-b3';
import * as resources from '@opentelemetry/resources';
import * as sdk from '@opentelemetry/sdk-trace';
import pTimeout from 'p-timeout';
import type { Logger } from 'pino';
import { createSpanProcessors } from './span-exporters.ts';
import type { Span, Tracer } from './telemetry.ts';

/** The exporter would retry an unreachable collector for longer than an orchestrator waits for shutdown. */
const SHUTDOWN_TIMEOUT_MS = 2_000;

/** Later detectors override earlier ones. */
const RESOURCE_DETECTORS: Record<string, resources.ResourceDetector> = {
  serviceinstance: resources.serviceInstanceIdDetector,
  process: resources.processDetector,
  host: resources.hostDetector,
  os: resources.osDetector,
};

function createResource() {
  const names = core.getStringListFromEnv('OTEL_NODE_RESOURCE_DETECTORS') ?? ['all'];
  const detectors = Object.entries(RESOURCE_DETECTORS)
    .filter(([name]) => names.includes(name) || names.includes('all'))
    .map(([, detector]) => detector);
  detectors.push(resources.resourceAttributesEnvDetector, resources.serviceNameEnvDetector);
  return resources
    .defaultResource()
    .merge(resources.resourceFromAttributes({ 'service.name': 'evalgraph' }))
    .merge(resources.detectResources({ detectors }));
}

function createSampler(): sdk.Sampler {
  const name = core.getStringFromEnv('OTEL_TRACES_SAMPLER')?.trim().toLowerCase() ?? 'parentbased_always_on';
  const ratio = name.endsWith('traceidratio') ? core.getNumberFromEnv('OTEL_TRACES_SAMPLER_ARG') : undefined;
  const root = new sdk.TraceIdRatioBasedSampler(name.endsWith('always_off') ? 0 : (ratio ?? 1));
  return name.startsWith('parentbased_') ? new sdk.ParentBasedSampler({ root }) : root;
}

/** Context is only extracted, never injected, so one propagator reads both forms of B3 and baggage has no use. */
function createPropagator() {
  const names = core.getStringListFromEnv('OTEL_PROPAGATORS') ?? ['tracecontext'];
  const propagators = names.flatMap((name): otel.TextMapPropagator[] => {
    if (name === 'tracecontext') return [new core.W3CTraceContextPropagator()];
    return name === 'b3' || name === 'b3multi' ? [new B3Propagator()] : [];
  });
  return new core.CompositePropagator({ propagators });
}

const getSpanLimit = (name: string) =>
  core.getNumberFromEnv(`OTEL_SPAN_${name}`) ?? core.getNumberFromEnv(`OTEL_${name}`);

/** Standard output carries a command's result or the MCP protocol, so diagnostics go to standard error. */
function enableDiagnostics() {
  const logLevel = core.diagLogLevelFromString(core.getStringFromEnv('OTEL_LOG_LEVEL')?.trim());
  if (logLevel === undefined) return;
  const { error } = new Console(process.stderr);
  const logger = { error, warn: error, info: error, debug: error, verbose: error };
  otel.diag.setLogger(logger, { logLevel, suppressOverrideMessage: true });
}

/** Returns undefined if the variables turn tracing off. The `console` exporter writes to `log`. */
export async function startTracer(log: Logger): Promise<Tracer | undefined> {
  enableDiagnostics();
  if (core.getBooleanFromEnv('OTEL_SDK_DISABLED')) return undefined;
  const spanProcessors = await createSpanProcessors(log);
  if (spanProcessors.length === 0) return undefined;

  const provider = new sdk.TracerProvider({
    resource: createResource(),
    sampler: createSampler(),
    spanLimits: {
      attributeCountLimit: getSpanLimit('ATTRIBUTE_COUNT_LIMIT'),
      attributeValueLengthLimit: getSpanLimit('ATTRIBUTE_VALUE_LENGTH_LIMIT'),
    },
    spanProcessors,
  });
  const tracer = provider.getTracer('evalgraph');
  const propagator = createPropagator();

  function startSpan(name: string, kind: otel.SpanKind, parent: otel.Context): Span {
    const span = tracer.startSpan(name, { kind }, parent);
    return {
      traceId: span.spanContext().traceId,
      startCall: (callName) => startSpan(callName, otel.SpanKind.CLIENT, otel.trace.setSpan(parent, span)),
      end(attributes, failed) {
        if (failed) span.setStatus({ code: otel.SpanStatusCode.ERROR });
        span.setAttributes(attributes).end();
      },
    };
  }

  return {
    startRequest(name: string, headers: IncomingHttpHeaders) {
      const parent = propagator.extract(otel.ROOT_CONTEXT, headers, otel.defaultTextMapGetter);
      return startSpan(name, otel.SpanKind.SERVER, parent);
    },
    close: () => pTimeout(provider.shutdown(), { milliseconds: SHUTDOWN_TIMEOUT_MS }),
  };
}
