import { expect, it } from 'vitest';
import { listen, getVendorSettings, startVendors } from '../gateway.ts';
import { serveCli } from '../process.ts';
import { JOIN } from '../transport/probes.ts';
import { startCollector } from './collector.ts';

const TRACE_ID = '4bf92f3577b34da6a3ce929d0e0e4736';
const CALLER_SPAN_ID = '00f067aa0ba902b7';
const ERROR = 2;

it("continues a caller's trace down to each vendor attempt, and exports it before exiting", async () => {
  const [simulator, collector] = [await startVendors(), await startCollector()];
  const { data, url, child, exited } = await serveCli('serve', {
    ...getVendorSettings(simulator),
    ...collector.settings,
  });
  simulator.fail({ status: 503 }, { vendor: 'patronus', times: 1 });

  await data(`query Joined ${JOIN}`, {}, { traceparent: `00-${TRACE_ID}-${CALLER_SPAN_ID}-01` });
  await fetch(`${url}/healthz`);
  child.kill('SIGTERM');
  const { stdout } = await exited;

  const request = collector.spans().at(-1);
  const attempt = (name: string, status: number) => ({
    name,
    traceId: TRACE_ID,
    parentSpanId: request.spanId,
    attributes: { 'http.response.status_code': status },
  });
  expect(collector.spans()).toMatchObject([
    attempt('GET /v2/journeys/{id}/paths', 200),
    { ...attempt('POST /v1/evaluation-results/search', 503), status: { code: ERROR } },
    attempt('POST /v1/evaluation-results/search', 200),
    {
      name: 'POST /graphql',
      traceId: TRACE_ID,
      parentSpanId: CALLER_SPAN_ID,
      attributes: { 'graphql.operation.name': 'Joined' },
    },
  ]);
  expect(stdout).toContain(`"traceId":"${TRACE_ID}"`);
});

it('serves, and exits 0, while the collector hangs', async () => {
  const { data, child, exited } = await serveCli('serve', {
    ...getVendorSettings(await startVendors()),
    OTEL_EXPORTER_OTLP_ENDPOINT: await listen(() => undefined),
    OTEL_EXPORTER_OTLP_TIMEOUT: '600000',
    OTEL_BSP_EXPORT_TIMEOUT: '600000',
  });
  await data(JOIN);

  child.kill('SIGTERM');

  expect(await exited).toMatchObject({ code: 0, stdout: expect.stringContaining('could not be exported') });
});

it.each([false, true])('loads the SDK only when it is configured: %s', async (isConfigured) => {
  const { data, child, exited } = await serveCli('serve', {
    ...getVendorSettings(await startVendors()),
    ...(isConfigured && (await startCollector()).settings),
    NODE_DEBUG: 'esm',
  });
  await data(JOIN);

  child.kill('SIGTERM');

  expect((await exited).stderr.includes('@opentelemetry/sdk-trace')).toBe(isConfigured);
});
