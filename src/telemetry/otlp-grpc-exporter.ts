/**
 * OTLP over gRPC. An export is one unary call, which is an HTTP/2 POST of a length-prefixed message. The
 * official exporter would add over 30 packages for it.
 */
import { readFileSync } from 'node:fs';
import { connect, type IncomingHttpHeaders, type SecureClientSessionOptions } from 'node:http2';
import { gzipSync } from 'node:zlib';
import * as core from '@opentelemetry/core';
import { ProtobufTraceSerializer } from '@opentelemetry/otlp-transformer';
import type { ReadableSpan, SpanExporter } from '@opentelemetry/sdk-trace';
import pRetry from 'p-retry';

const METHOD_PATH = '/opentelemetry.proto.collector.trace.v1.TraceService/Export';
const DEFAULT_TIMEOUT_MS = 10_000;
const STATUS_OK = '0';

/** Returns OTEL_EXPORTER_OTLP_TRACES_`name`, or else OTEL_EXPORTER_OTLP_`name`. */
export const getOtlpSetting = (name: string) =>
  (
    core.getStringFromEnv(`OTEL_EXPORTER_OTLP_TRACES_${name}`) ??
    core.getStringFromEnv(`OTEL_EXPORTER_OTLP_${name}`)
  )?.trim();

function getEndpoint() {
  const endpoint = getOtlpSetting('ENDPOINT') ?? 'http://localhost:4317';
  if (endpoint.includes('://')) return endpoint;
  return `${getOtlpSetting('INSECURE')?.toLowerCase() === 'true' ? 'http' : 'https'}://${endpoint}`;
}

function readPemFile(settingName: string) {
  const path = getOtlpSetting(settingName);
  return path === undefined ? undefined : readFileSync(path);
}

export class OtlpGrpcExporter implements SpanExporter {
  readonly #endpoint = getEndpoint();
  readonly #timeoutMs = Number(getOtlpSetting('TIMEOUT')) || DEFAULT_TIMEOUT_MS;
  readonly #isCompressed = getOtlpSetting('COMPRESSION') === 'gzip';
  readonly #tls: SecureClientSessionOptions = {
    ca: readPemFile('CERTIFICATE'),
    cert: readPemFile('CLIENT_CERTIFICATE'),
    key: readPemFile('CLIENT_KEY'),
  };
  readonly #headers = {
    ...core.parseKeyPairsIntoRecord(core.getStringFromEnv('OTEL_EXPORTER_OTLP_HEADERS')),
    ...core.parseKeyPairsIntoRecord(core.getStringFromEnv('OTEL_EXPORTER_OTLP_TRACES_HEADERS')),
    ':method': 'POST',
    ':path': METHOD_PATH,
    'content-type': 'application/grpc',
    'grpc-encoding': this.#isCompressed ? 'gzip' : 'identity',
    te: 'trailers',
  };

  export(spans: ReadableSpan[], onResult: (result: core.ExportResult) => void): void {
    const encoded = ProtobufTraceSerializer.serializeRequest(spans) ?? new Uint8Array();
    const message = this.#isCompressed ? gzipSync(encoded) : encoded;
    const prefix = Buffer.from([Number(this.#isCompressed), 0, 0, 0, 0]);
    prefix.writeUInt32BE(message.length, 1);
    const signal = AbortSignal.timeout(this.#timeoutMs);
    pRetry(() => this.#send(Buffer.concat([prefix, message]), signal), { retries: 2, signal }).then(
      () => onResult({ code: core.ExportResultCode.SUCCESS }),
      (error: unknown) => onResult({ code: core.ExportResultCode.FAILED, error: error as Error }),
    );
  }

  shutdown(): Promise<void> {
    return Promise.resolve();
  }

  /** Batches are seconds apart, so each has its own connection. */
  #send(body: Buffer, signal: AbortSignal): Promise<void> {
    const session = connect(this.#endpoint, this.#tls);
    return new Promise<void>((resolve, reject) => {
      let status: unknown;
      // A call that fails at once has its status in the headers, and any other in the trailers.
      const readStatus = (headers: IncomingHttpHeaders) => (status ??= headers['grpc-status']);
      session
        .on('error', reject)
        .request(this.#headers, { signal })
        .on('response', readStatus)
        .on('trailers', readStatus)
        .on('error', reject)
        .on('close', () => {
          if (status === STATUS_OK) resolve();
          else reject(new Error(`The collector returned the gRPC status ${String(status)}.`));
        })
        .resume()
        .end(body);
    }).finally(() => session.destroy());
  }
}
