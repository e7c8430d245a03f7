import { GatewayError } from '../errors.ts';
import type { Telemetry } from '../telemetry/telemetry.ts';
import type { Exchange } from './http.ts';

/** Records metrics, a log line and a span for each attempt. They name the path template, never an id or a body. */
export function withTelemetry({ log, metrics }: Telemetry, exchange: Exchange): Exchange {
  return async (call) => {
    call.controller.signal.throwIfAborted();
    const { vendor } = call.account;
    const { endpoint } = call.request;
    const { requestId, span: parent } = call.origin;
    const span = parent?.startCall(endpoint);
    const startedAt = performance.now();
    let status: number | string = 'error';
    try {
      const response = await exchange(call);
      status = response.status;
      return response;
    } catch (error) {
      if (error instanceof GatewayError) status = error.code.replace('VENDOR_', '').toLowerCase();
      throw error;
    } finally {
      const durationMs = performance.now() - startedAt;
      const failed = status !== 200 && status !== 404 && status !== 'cancelled';
      metrics.vendorCalls.inc({ vendor, endpoint, status });
      metrics.vendorSeconds.observe({ vendor }, durationMs / 1000);
      log[failed ? 'warn' : 'debug'](
        { requestId, vendor, endpoint, status, durationMs: Math.round(durationMs) },
        'vendor call',
      );
      const outcome = typeof status === 'number' ? 'http.response.status_code' : 'error.type';
      span?.end(
        {
          'evalgraph.vendor': vendor,
          'server.address': new URL(call.account.origin).hostname,
          [outcome]: status,
        },
        failed,
      );
    }
  };
}
