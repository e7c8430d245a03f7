import { getOperationAST, GraphQLError, OperationTypeNode, parse } from 'graphql';
import { createClient, type RequestParams } from 'graphql-sse';
import { ENDPOINT, getToken } from '../token.ts';

interface FetcherOptions {
  /** From the tab's Headers editor. */
  headers?: Record<string, string>;
}

/**
 * GraphiQL debounces its editor, so just after a paste or a tab switch `operationName` can be stale. `query` is
 * always current.
 */
function findOperation({ query, operationName }: RequestParams) {
  try {
    const document = parse(query);
    return getOperationAST(document, operationName) ?? getOperationAST(document);
  } catch (error) {
    // The gateway reports the syntax error.
    if (error instanceof GraphQLError) return undefined;
    throw error;
  }
}

/** Sends the query as it was typed. Yoga's own fetcher minifies it, which puts every error on line 1. */
export async function fetcher(params: RequestParams, options?: FetcherOptions): Promise<unknown> {
  const headers = new Headers(options?.headers);
  const token = getToken();
  if (token !== null && !headers.has('authorization')) headers.set('authorization', `Bearer ${token}`);

  const operation = findOperation(params);
  const request = { ...params, operationName: operation?.name?.value };
  if (operation?.operation === OperationTypeNode.SUBSCRIPTION) {
    const client = createClient({ url: ENDPOINT, headers: Object.fromEntries(headers), retryAttempts: 0 });
    return client.iterate(request);
  }
  headers.set('content-type', 'application/json');
  const response = await fetch(ENDPOINT, { method: 'POST', headers, body: JSON.stringify(request) });
  return response.json();
}
