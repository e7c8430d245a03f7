import type { IncomingHttpHeaders } from 'node:http';
import type { Config } from '../config.ts';
import { yieldToEventLoop } from '../event-loop.ts';
import type { MemoryBudget } from '../memory/budget.ts';
import type { Authenticate } from './auth.ts';
import { assertNotForged } from './browser-guard.ts';
import { parseCallerKeys } from './caller-keys.ts';
import type { HttpRequest } from './http-request.ts';
import { readBody } from './request-body.ts';
import { sendResponse } from './send-response.ts';
import type { Pipeline } from './yoga.ts';

export interface GraphqlRouteParts {
  config: Config;
  authenticate: Authenticate;
  pipeline: Pipeline;
  memoryBudget: MemoryBudget;
}

/** Plugins receive the decompressed body, so the headers must match it. */
function omitEncodingHeaders(headers: IncomingHttpHeaders): Record<string, string> {
  if (!('content-encoding' in headers)) return headers as Record<string, string>;
  const entries = Object.entries(headers).filter(([name]) => !/^content-(encoding|length)$/.test(name));
  return Object.fromEntries(entries) as Record<string, string>;
}

/** Authenticates the request before reading its body, and then passes it to Yoga. */
export function createGraphqlRoute({ config, authenticate, pipeline, memoryBudget }: GraphqlRouteParts) {
  return async (request: HttpRequest) => {
    const { req } = request;
    const { method, url = '', headers } = req;
    // After a restart every open dashboard subscribes at once, so each gets its own turn of the event loop.
    if (headers.accept?.startsWith('text/event-stream')) await yieldToEventLoop();
    assertNotForged(req, config);
    request.keys = parseCallerKeys(headers, config);
    await authenticate(request);

    const search = url.includes('?') ? url.slice(url.indexOf('?')) : '';
    const body = method === 'POST' ? await readBody(req, config) : undefined;
    const response = await pipeline.handle(
      { method, search, headers: omitEncodingHeaders(headers), body },
      { requestState: request, req, res: request.res },
    );
    await sendResponse(request, response, memoryBudget, config.SEND_TIMEOUT_SECONDS * 1000);
  };
}
