import type { IncomingMessage, ServerResponse } from 'node:http';
import { GatewayError } from '../errors.ts';
import { Body, PLAIN_JSON, send } from './body.ts';
import { setCorsHeaders, assertLocal } from './browser-guard.ts';
import { HttpRequest } from './http-request.ts';
import { OpenRequests } from './open-requests.ts';
import { negotiateJsonType, getResponseInit, maskResult } from './response.ts';
import { createRoutes, type Route, type RouteParts } from './routes.ts';

const notFoundRoute: Route = () => {
  throw new GatewayError('NOT_FOUND', 'There is nothing here. The API is at /graphql.', {
    http: { status: 404 },
  });
};

const getPath = (url = '/') => url.replace(/(?<=.)\/?(\?.*)?$/, '');

/** Creates the Node request handler: common headers, origin checks, routing and error responses. */
export function createHandler(parts: RouteParts) {
  const { config, telemetry } = parts;
  const openRequests = new OpenRequests();
  const routes = createRoutes(parts, () => openRequests.isDraining);

  function sendError(request: HttpRequest, error: unknown) {
    const { result, failure } = maskResult({ errors: [error] }, request, telemetry);
    if (request.res.headersSent) return request.res.destroy();
    const { status, headers } = getResponseInit(
      negotiateJsonType(request.req.headers.accept) ?? PLAIN_JSON,
      failure,
    );
    return send(request, status, headers, new Body(JSON.stringify(result)));
  }

  async function serve(request: HttpRequest, route: Route) {
    const { req, res } = request;
    try {
      res.setHeader('x-request-id', request.requestId);
      res.setHeader('cache-control', 'no-store');
      res.setHeader('x-content-type-options', 'nosniff');
      assertLocal(req, config);
      setCorsHeaders(request, config);
      if (req.method === 'OPTIONS') res.writeHead(204).end();
      else await route(request);
    } catch (error) {
      await sendError(request, error);
    }
  }

  function handler(req: IncomingMessage, res: ServerResponse): void {
    const path = getPath(req.url);
    const route = routes.get(path);
    const request = new HttpRequest(req, res, route ? path : 'unknown', telemetry);
    openRequests.add(request);
    void serve(request, route ?? notFoundRoute);
  }

  return { handler, drain: (timeoutMs: number) => openRequests.drain(timeoutMs) };
}
