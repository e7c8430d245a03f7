import { text } from 'node:stream/consumers';
import * as grpc from '@grpc/grpc-js';
import { expect, it, onTestFinished, vi } from 'vitest';
import { listen, getVendorSettings, startGateway, startVendors } from '../gateway.ts';
import { spawnCli } from '../process.ts';
import { startCollector } from './collector.ts';

const QUERY = '{ journeys { id } }';
const TRACE_ID = '4bf92f3577b34da6a3ce929d0e0e4736';
const SPAN_ID = '00f067aa0ba902b7';

/** Sends one query with `variables` in the environment, and closes the gateway, which exports its spans. */
async function traceQuery(variables: Record<string, string>, headers = {}) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { data, gateway, logs } = await startGateway({ settings: variables });
  await data(QUERY, {}, headers);
  await gateway.close();
  return logs.join('');
}

it.each([
  [{}, 'evalgraph'],
  [{ OTEL_RESOURCE_ATTRIBUTES: 'team=qa,service.name=evals' }, 'evals'],
  [{ OTEL_RESOURCE_ATTRIBUTES: 'service.name=evals', OTEL_SERVICE_NAME: 'gateway' }, 'gateway'],
])('with %j names the service %s', async (variables, expected) => {
  const collector = await startCollector();

  await traceQuery({ ...collector.settings, ...variables });

  expect(collector.batches[0].resourceSpans[0].resource.attributes).toContainEqual({
    key: 'service.name',
    value: { stringValue: expected },
  });
});

it.each([
  [{}, {}, 2],
  [{ OTEL_SDK_DISABLED: 'true' }, {}, 0],
  [{ OTEL_TRACES_EXPORTER: 'none' }, {}, 0],
  [{ OTEL_TRACES_SAMPLER: 'always_off' }, {}, 0],
  [{ OTEL_TRACES_SAMPLER: 'traceidratio', OTEL_TRACES_SAMPLER_ARG: '0' }, {}, 0],
  [{}, { traceparent: `00-${TRACE_ID}-${SPAN_ID}-00` }, 0],
  [{ OTEL_TRACES_SAMPLER: 'always_on' }, { traceparent: `00-${TRACE_ID}-${SPAN_ID}-00` }, 2],
  [{ OTEL_TRACES_SAMPLER: 'parentbased_always_off' }, { b3: `${TRACE_ID}-${SPAN_ID}-1` }, 0],
  [
    { OTEL_TRACES_SAMPLER: 'parentbased_always_off', OTEL_PROPAGATORS: 'b3' },
    { b3: `${TRACE_ID}-${SPAN_ID}-1` },
    2,
  ],
])('with %j and the headers %j exports %i spans', async (variables, headers, spanCount) => {
  const collector = await startCollector();

  await traceQuery({ ...collector.settings, ...variables }, headers);

  expect(collector.spans()).toHaveLength(spanCount);
});

it.each([
  ['otlp', 'OTEL_EXPORTER_OTLP_ENDPOINT', 'application/x-protobuf'],
  ['zipkin', 'OTEL_EXPORTER_ZIPKIN_ENDPOINT', 'application/json'],
])('exports to %s over HTTP', async (exporter, endpointVariable, contentType) => {
  const requests = [];
  const url = await listen(async (req, res) => {
    requests.push([req.headers['content-type'], await text(req)]);
    res.end();
  });

  await traceQuery({ OTEL_TRACES_EXPORTER: exporter, [endpointVariable]: url });

  expect(requests).toEqual([[contentType, expect.stringContaining('GET /v2/journeys')]]);
});

it.each(['none', 'gzip'])(
  'exports to a gRPC server, with headers and the compression %s',
  async (compression) => {
    const calls = [];
    const server = new grpc.Server();
    const identity = (bytes: Buffer) => bytes;
    const path = '/opentelemetry.proto.collector.trace.v1.TraceService/Export';
    const handleExport = ({ metadata, request }, respond) => {
      calls.push([metadata.get('x-team'), String(request)]);
      respond(null, Buffer.alloc(0));
    };
    server.register(path, handleExport, identity, identity, 'unary');
    const port = await new Promise((resolve) =>
      server.bindAsync('127.0.0.1:0', grpc.ServerCredentials.createInsecure(), (_error, bound) =>
        resolve(bound),
      ),
    );
    onTestFinished(() => server.forceShutdown());

    const logs = await traceQuery({
      OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${port}`,
      OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc',
      OTEL_EXPORTER_OTLP_HEADERS: 'x-team=qa',
      OTEL_EXPORTER_OTLP_COMPRESSION: compression,
    });

    expect(calls).toEqual([[['qa'], expect.stringContaining('GET /v2/journeys')]]);
    expect(logs).not.toContain('could not be exported');
  },
);

it('logs spans for the console exporter', async () => {
  expect(await traceQuery({ OTEL_TRACES_EXPORTER: 'console' })).toMatch(
    /"name":"GET \/v2\/journeys".*"msg":"span"/,
  );
});

it.each([
  ['query', QUERY, /^\{\s*"data":[^]*\}\s*$/],
  ['mcp', '', /^$/],
])('keeps diagnostics and spans out of the standard output of %s', async (command, input, expected) => {
  const { child, exited } = spawnCli([command], {
    ...getVendorSettings(await startVendors()),
    ...(await startCollector()).settings,
    OTEL_TRACES_EXPORTER: 'otlp,console',
    OTEL_LOG_LEVEL: 'debug',
  });
  child.stdin.end(input);

  const { stdout, stderr } = await exited;

  expect(stdout).toMatch(expected);
  expect(stderr).toContain('@opentelemetry/api');
});
