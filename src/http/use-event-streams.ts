import type { Plugin } from 'graphql-yoga';
import Negotiator from 'negotiator';
import { CANCELLED, GatewayError, createUnauthenticatedError } from '../errors.ts';
import type { RequestState, ServerContext } from '../execution/request-state.ts';
import { createLimitError, type Limits } from '../limits.ts';
import type { Metrics } from '../telemetry/metrics.ts';
import { HttpRequest } from './http-request.ts';

/** Node fires a timer with a longer delay immediately. */
const MAX_TIMER_MS = 2 ** 31 - 1;

const NOT_ACCEPTABLE = new GatewayError(
  'BAD_USER_INPUT',
  'Subscriptions are sent as server-sent events. Send the header "Accept: text/event-stream".',
  { http: { status: 406 } },
);

const NEEDS_SERVER = new GatewayError(
  'BAD_USER_INPUT',
  'Only a query can be run this way. Subscribe to a running gateway, with server-sent events.',
);

/** Admits subscriptions, counts those that are open, and ends each when its token expires. */
export function useEventStreams(limits: Limits, metrics: Metrics): Plugin<ServerContext> {
  let openCount = 0;

  function admit(request: RequestState): GatewayError | undefined {
    if (!(request instanceof HttpRequest)) return NEEDS_SERVER;
    const { req, res, controller, expiresAt } = request;
    if (controller.signal.aborted) return CANCELLED;
    if (!new Negotiator(req).mediaType(['text/event-stream; charset=utf-8'])) return NOT_ACCEPTABLE;
    if (openCount >= limits.MAX_STREAMS)
      return createLimitError(limits, 'MAX_STREAMS', { http: { status: 429, spec: true } });

    const expire = () =>
      controller.abort(createUnauthenticatedError('The token has expired. Subscribe again with a new one.'));
    let timer: NodeJS.Timeout;
    (function scheduleExpiry() {
      const delayMs = expiresAt - Date.now();
      timer = setTimeout(delayMs > MAX_TIMER_MS ? scheduleExpiry : expire, Math.min(delayMs, MAX_TIMER_MS));
    })();
    metrics.streams.set(++openCount);
    request.isStream = true;
    // Without this, nginx buffers events.
    res.setHeader('x-accel-buffering', 'no');
    controller.signal.addEventListener('abort', () => {
      clearTimeout(timer);
      metrics.streams.set(--openCount);
    });
    return undefined;
  }

  return {
    // Wrapped, so that a subscription that a later plugin rejects is never counted.
    onSubscribe({ context, subscribeFn, setSubscribeFn }) {
      setSubscribeFn((args): unknown => {
        const rejection = admit(context.requestState);
        return rejection ? { errors: [rejection] } : subscribeFn(args);
      });
    },
  };
}
