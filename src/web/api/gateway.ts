import type { TadaDocumentNode } from 'gql.tada';
import { print } from 'graphql';
import { ENDPOINT, getToken } from '../token.ts';
import { applyTypePrefix } from './prefix.ts';

export interface ResponseError {
  message: string;
  path?: (string | number)[];
  extensions?: { code?: string; vendor?: string; argument?: string };
}

/** A vendor's failure nulls only its own fields, so `data` and `errors` can both be present. */
export interface GraphQLResponse<Data> {
  data?: Data | null;
  errors?: ResponseError[];
}

export class UnauthorizedError extends Error {}

/** The page's own error code, for a request that exceeded `timeoutMs`. */
export const TIMED_OUT = 'TIMED_OUT';

export const hasCode = (errors: ResponseError[], code: string) =>
  errors.some(({ extensions }) => extensions?.code === code);

/** A proxy's error page can be JSON too, and can have a key named `errors`. */
function isGraphQLResponse(body: unknown): boolean {
  const { data, errors } = Object(body) as { data?: unknown; errors?: unknown };
  if (errors === undefined) return typeof data === 'object' && data !== null;
  const isError = (item: unknown) => typeof (Object(item) as Partial<ResponseError>).message === 'string';
  return Array.isArray(errors) && errors.length > 0 && errors.every(isError);
}

const toErrorResponse = (message: string, code?: string) => ({ errors: [{ message, extensions: { code } }] });

/** The Fetch API rejects with `TypeError` for a network error, `DOMException` on abort and `SyntaxError` for bad JSON. */
function ignoreFetchError(error: unknown): undefined {
  if (![TypeError, DOMException, SyntaxError].some((type) => error instanceof type)) throw error;
}

/** Returns every failure in the response's `errors`, except HTTP 401, which throws `UnauthorizedError`. */
export async function sendQuery<Data, Variables>(
  document: TadaDocumentNode<Data, Variables>,
  variables: Variables,
  { signal, timeoutMs }: { signal: AbortSignal; timeoutMs: number },
): Promise<GraphQLResponse<Data>> {
  const token = getToken();
  const timeout = AbortSignal.timeout(timeoutMs);
  const response = await fetch(ENDPOINT, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
    body: JSON.stringify({ query: print(applyTypePrefix(document)), variables }),
    signal: AbortSignal.any([signal, timeout]),
  }).catch(ignoreFetchError);
  if (response?.status === 401) throw new UnauthorizedError();

  const body: unknown = await response?.json().catch(ignoreFetchError);
  if (isGraphQLResponse(body)) return body as GraphQLResponse<Data>;
  if (timeout.aborted)
    return toErrorResponse(`The request timed out after ${timeoutMs / 1000} seconds.`, TIMED_OUT);
  if (!response) return toErrorResponse('The gateway could not be reached.');
  return toErrorResponse(`The response (HTTP ${response.status}) is not GraphQL. A proxy may have sent it.`);
}
