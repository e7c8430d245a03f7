import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { CANCELLED } from '../errors.ts';
import { RequestState } from '../execution/request-state.ts';
import type { Telemetry } from '../telemetry/telemetry.ts';

const VALID_REQUEST_ID = /^[\w.:-]{1,128}$/;
const QUIET_ROUTES = new Set(['/healthz', '/readyz', '/metrics']);
const CLIENT_CLOSED_STATUS = 499;

/** One HTTP request, from its arrival until its response has ended. */
export class HttpRequest extends RequestState {
  readonly req: IncomingMessage;
  readonly res: ServerResponse;
  readonly #route: string;
  readonly #telemetry: Telemetry;
  readonly #startedAt = performance.now();

  constructor(req: IncomingMessage, res: ServerResponse, route: string, telemetry: Telemetry) {
    const { headers, method = '' } = req;
    const headerId = headers['x-request-id'];
    super(
      typeof headerId === 'string' && VALID_REQUEST_ID.test(headerId) ? headerId : randomUUID(),
      /\bno-(cache|store)\b/i.test(headers['cache-control'] ?? ''),
      QUIET_ROUTES.has(route) ? undefined : telemetry.tracer?.startRequest(`${method} ${route}`, headers),
    );
    this.req = req;
    this.res = res;
    this.#route = route;
    this.#telemetry = telemetry;
  }

  /** Records metrics, a log line and a span. The query, variables and headers are omitted, as they may contain secrets. */
  end(): void {
    const { req, res, requestId, errorCodes, span } = this;
    const { log, metrics } = this.#telemetry;
    const route = this.#route;
    if (this.isStream || !res.writableEnded) this.controller.abort(CANCELLED);

    const status = res.headersSent ? res.statusCode : CLIENT_CLOSED_STATUS;
    const durationMs = performance.now() - this.#startedAt;
    metrics.requests.inc({ route, status });
    if (!this.isStream) metrics.requestSeconds.observe({ route }, durationMs / 1000);

    const operation = this.operationName?.slice(0, 100);
    log[QUIET_ROUTES.has(route) ? 'debug' : 'info'](
      {
        requestId,
        traceId: span?.traceId,
        method: req.method,
        route,
        operation,
        status,
        errorCodes,
        durationMs: Math.round(durationMs),
      },
      'request',
    );
    span?.end(
      {
        'http.request.method': req.method,
        'http.route': route,
        'http.response.status_code': status,
        'graphql.operation.name': operation,
        'evalgraph.request_id': requestId,
        'evalgraph.error_codes': errorCodes?.join(),
      },
      status >= 500,
    );
  }
}
