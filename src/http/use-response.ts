import { mapAsyncIterator } from '@whatwg-node/promise-helpers';
import type { ExecutionResult } from 'graphql';
import { isAsyncIterable, type Plugin } from 'graphql-yoga';
import type { ServerContext } from '../execution/request-state.ts';
import type { Telemetry } from '../telemetry/telemetry.ts';
import { Body, PLAIN_JSON } from './body.ts';
import { encodeEvents, EVENT_STREAM_HEADERS } from './event-stream.ts';
import { negotiateJsonType, getResponseInit, maskResult, type GatewayResponse } from './response.ts';
import type { EncodedResult } from './use-result-cache.ts';

/** Masks and encodes every result. Unless `sharesEvents`, Yoga encodes event streams, so that plugins see their bodies. */
export function useResponse(
  telemetry: Telemetry,
  { sharesEvents }: { sharesEvents: boolean },
): Plugin<object, ServerContext> {
  return {
    onResultProcess({ request, result, setResult, setResultProcessor, serverContext: { requestState } }) {
      const mask = (unmasked: unknown) => maskResult(unmasked as ExecutionResult, requestState, telemetry);
      if (isAsyncIterable(result) && sharesEvents) {
        setResultProcessor((_result, { Response }) => {
          const response: GatewayResponse = new Response(null, { headers: EVENT_STREAM_HEADERS });
          response.events = encodeEvents(result, requestState, telemetry);
          return response;
        }, EVENT_STREAM_HEADERS['content-type']);
        return;
      }
      if (isAsyncIterable(result)) {
        setResult(mapAsyncIterator(result, (event) => mask(event).result as ExecutionResult));
        return;
      }
      const { result: maskedResult, failure } = mask(result);
      const body = (result as Partial<EncodedResult>).body ?? new Body(JSON.stringify(maskedResult));
      const mediaType =
        negotiateJsonType(request.headers.get('accept')) ?? (failure && !failure.spec && PLAIN_JSON);
      if (!mediaType) {
        // Yoga sends it as one server-sent event, or responds with 406.
        setResult({ stringify: () => body.bytes.toString() } as ExecutionResult);
        return;
      }
      setResultProcessor((_result, { Response }) => {
        const response: GatewayResponse = new Response(body.bytes, getResponseInit(mediaType, failure));
        response.buffered = body;
        return response;
      }, mediaType);
    },
  };
}
