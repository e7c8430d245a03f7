import type { IncomingMessage, ServerResponse } from 'node:http';
import type { GraphQLSchema } from 'graphql';
import { createYoga, type Plugin } from 'graphql-yoga';
import type { QueryResultStore } from '../cache/store.ts';
import type { ContextFactory } from '../domain/context.ts';
import type { ServerContext } from '../execution/request-state.ts';
import { useDocumentLimits } from '../execution/use-document-limits.ts';
import { useExecution } from '../execution/use-execution.ts';
import { useValidation } from '../execution/use-validation.ts';
import type { Limits } from '../limits.ts';
import type { MemoryBudget } from '../memory/budget.ts';
import type { Telemetry } from '../telemetry/telemetry.ts';
import { useResultCache } from './use-result-cache.ts';
import { useEventStreams } from './use-event-streams.ts';
import { usePersistedQueries } from './use-persisted-queries.ts';
import { useRequestParams } from './use-request-params.ts';
import { useResponse } from './use-response.ts';

/** A Yoga or Envelop plugin. As in Yoga's own list, one that needs a context of its own is just an object. */
export type UserPlugin = Plugin | object;

export interface PipelineParts {
  limits: Limits;
  schema: GraphQLSchema;
  createContext: ContextFactory;
  memoryBudget: MemoryBudget;
  pollIntervalMs: number;
  telemetry: Telemetry;
  resultCache: QueryResultStore | undefined;
  plugins: readonly UserPlugin[];
}

interface GraphqlRequest {
  method: string | undefined;
  /** The URL's query string. */
  search?: string;
  headers: Record<string, string>;
  body: string | undefined;
}

/**
 * Copies the context from the request. Passed to Yoga as an argument, it would become a prototype, which is
 * slow for V8 to create on every request.
 */
const useServerContext = (): Plugin => ({
  onRequest({ request, serverContext }) {
    Object.assign(serverContext, (request as Request & { context: ServerContext }).context);
  },
});

export type Pipeline = ReturnType<typeof createPipeline>;

/** The one pipeline that every GraphQL request takes, whether it came over HTTP or from `execute`. */
export function createPipeline({
  limits,
  schema,
  createContext,
  memoryBudget,
  pollIntervalMs,
  telemetry,
  resultCache,
  plugins,
}: PipelineParts) {
  // A plugin may treat callers differently, so with plugins no result, validation or event is shared.
  const hasNoPlugins = plugins.length === 0;

  const yoga = createYoga<ServerContext>({
    schema,
    // In execution order.
    plugins: [
      useServerContext(),
      useRequestParams(),
      usePersistedQueries(),
      resultCache && hasNoPlugins ? useResultCache(resultCache, telemetry.metrics) : {},
      useDocumentLimits(limits),
      useValidation({ cachesResults: hasNoPlugins }),
      useExecution(createContext, limits, { memoryBudget, pollIntervalMs, sharesEvents: hasNoPlugins }),
      useEventStreams(limits, telemetry.metrics),
      ...plugins,
      useResponse(telemetry, { sharesEvents: hasNoPlugins }),
    ],
    // Each of these is done by a plugin above, or by the routes.
    parserAndValidationCache: false,
    requestId: false,
    maskedErrors: false,
    maxRequestBodySize: false,
    multipart: false,
    cors: false,
    graphiql: false,
    landingPage: false,
    logging: false,
  });

  return {
    /** Requests arrive already routed, so Yoga sees one path wherever the gateway is mounted. */
    handle(
      { method, search, headers, body }: GraphqlRequest,
      context: ServerContext & { req?: IncomingMessage; res?: ServerResponse },
    ) {
      const state = context.requestState;
      const url = `http://localhost/graphql${search ? `?${new URLSearchParams(search).toString()}` : ''}`;
      const { signal } = state.controller;
      state.requestText = body ?? url;
      const request = new yoga.fetchAPI.Request(url, { method, headers, body, signal });
      return yoga.handleRequest(Object.assign(request, { context }), undefined as never);
    },

    /** Calls the plugins' `onDispose`. */
    dispose: () => yoga.dispose(),
  };
}
