import type { GraphQLParams, Plugin } from 'graphql-yoga';
import { createRequestError, GatewayError, rethrowUnless } from '../errors.ts';

const JSON_TYPE = /^application\/(graphql\+)?json\s*(;|$)/i;

function parseJson(text: string, label: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    rethrowUnless(error, SyntaxError);
    throw createRequestError(`${label} is not valid JSON.`);
  }
}

function toParams(json: unknown): GraphQLParams {
  if (typeof json !== 'object' || json === null || Array.isArray(json)) {
    throw createRequestError('The body must be one JSON object, such as {"query":"{ journeys { id } }"}.');
  }
  const { operationName } = json as { operationName?: unknown };
  if (operationName === '') return { ...json, operationName: undefined };
  if (typeof (operationName ?? '') !== 'string') throw createRequestError('operationName must be a string.');
  return json;
}

function parseUrlParams(url: string): GraphQLParams {
  const searchParams = new URL(url).searchParams;
  const getText = (name: string) => searchParams.get(name) || undefined;
  const getJson = (name: string) => parseJson(getText(name) ?? 'null', name) as Record<string, unknown>;
  return {
    query: getText('query'),
    operationName: getText('operationName'),
    variables: getJson('variables'),
    extensions: getJson('extensions'),
    onError: getText('onError') as GraphQLParams['onError'],
  };
}

async function parseBodyParams(request: Request): Promise<GraphQLParams> {
  if (!JSON_TYPE.test(request.headers.get('content-type') ?? '')) {
    throw createRequestError('Send the request as JSON, with "Content-Type: application/json".', 415);
  }
  return toParams(parseJson(await request.text(), 'The body'));
}

const WRONG_METHOD = new GatewayError('BAD_REQUEST', 'Send the request with GET or POST.', {
  http: { status: 405, headers: { allow: 'GET, POST' } },
});

const parseRequest = (request: Request) =>
  request.method === 'GET' ? parseUrlParams(request.url) : parseBodyParams(request);

/**
 * Accepts GET, and POST with JSON only. Yoga's parsers also accept forms, which a browser sends cross-site with
 * no preflight, and they report invalid JSON in a URL as a server error.
 */
export const useRequestParams = (): Plugin => ({
  onRequestParse({ request: { method }, setRequestParser }) {
    if (method !== 'GET' && method !== 'POST') throw WRONG_METHOD;
    setRequestParser(parseRequest);
  },
  onParams({ params }) {
    // Under HALT, Yoga drops all errors but the first, before they can be logged or counted.
    if ((params.onError ?? 'PROPAGATE') !== 'PROPAGATE')
      throw createRequestError('onError can only be "PROPAGATE".');
  },
});
