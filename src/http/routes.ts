import { hasAuth } from '../config.ts';
import type { Telemetry } from '../telemetry/telemetry.ts';
import { Body, send, sendJson } from './body.ts';
import { GRAPHIQL_HEADERS, renderGraphiQL } from './graphiql.ts';
import { createJourneyMap } from './journey-map.ts';
import type { HttpRequest } from './http-request.ts';
import { createGraphqlRoute, type GraphqlRouteParts } from './graphql-route.ts';

export interface RouteParts extends GraphqlRouteParts {
  telemetry: Telemetry;
}

export type Route = (request: HttpRequest) => unknown;

const acceptsHtml = ({ req }: HttpRequest) =>
  req.method === 'GET' && req.headers.accept?.includes('text/html');

export function createRoutes(parts: RouteParts, isDraining: () => boolean): ReadonlyMap<string, Route> {
  const { config, authenticate } = parts;
  const { metrics } = parts.telemetry;
  const serveGraphql = createGraphqlRoute(parts);
  let graphiql: Promise<Body> | undefined;

  // The page contains no data, so it needs no token. The user enters one there.
  async function sendGraphiQL(request: HttpRequest) {
    await send(
      request,
      200,
      GRAPHIQL_HEADERS,
      await (graphiql ??= renderGraphiQL(config.TYPE_PREFIX, hasAuth(config))),
    );
  }

  async function sendMetrics(request: HttpRequest) {
    await authenticate(request);
    await send(request, 200, { 'content-type': metrics.contentType }, new Body(await metrics.render()));
  }

  return new Map<string, Route>([
    ['/', createJourneyMap(config.TYPE_PREFIX)],
    ['/graphql', (request) => (acceptsHtml(request) ? sendGraphiQL(request) : serveGraphql(request))],
    ['/healthz', (request) => sendJson(request, 200, { status: 'ok' })],
    // Vendors and Redis are not checked: their outage would take every replica out of service at once.
    [
      '/readyz',
      (request) => sendJson(request, isDraining() ? 503 : 200, { status: isDraining() ? 'draining' : 'ok' }),
    ],
    ['/metrics', sendMetrics],
  ]);
}
