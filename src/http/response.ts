import type { ExecutionResult, FormattedExecutionResult } from 'graphql';
import Negotiator from 'negotiator';
import type { ErrorDetails } from '../errors.ts';
import { MASKED_CODE, maskErrors } from '../execution/mask-errors.ts';
import type { RequestState } from '../execution/request-state.ts';
import type { Telemetry } from '../telemetry/telemetry.ts';
import { PLAIN_JSON, type Body } from './body.ts';

/** The HTTP status and headers for a result with no data. */
type HttpFailure = NonNullable<ErrorDetails['http']>;

export interface GatewayResponse extends Response {
  /** The complete body, which can be compressed and sent in one write. */
  buffered?: Body;
  /** The body of an event stream, whose chunks other responses may share. */
  events?: AsyncIterable<Buffer>;
}

const MEDIA_TYPES = [PLAIN_JSON, 'application/graphql-response+json; charset=utf-8'];
const REQUEST_ERROR: HttpFailure = { status: 400, spec: true };

/** Masks a result's errors, and extracts the HTTP status from their extensions. */
export function maskResult(
  { data, errors: thrown, extensions }: Omit<ExecutionResult, 'errors'> & { errors?: readonly unknown[] },
  state: RequestState,
  telemetry: Telemetry,
): { result: FormattedExecutionResult; failure?: HttpFailure } {
  if (!thrown) return { result: { data, extensions } };
  let failure: HttpFailure | undefined;
  const errors = maskErrors(thrown, state, telemetry).map((error) => {
    const { http, ...publicExtensions } = error.extensions ?? {};
    failure ??= publicExtensions.code === MASKED_CODE ? { status: 500 } : (http as HttpFailure | undefined);
    return { ...error, extensions: publicExtensions };
  });
  // Partial data has the status 200, so that clients read it.
  const result = { data, errors, extensions };
  return data === undefined ? { result, failure: failure ?? REQUEST_ERROR } : { result };
}

/** Returns the JSON media type that `accept` prefers, if it allows any. */
export const negotiateJsonType = (accept?: string | null) =>
  accept ? new Negotiator({ headers: { accept } }).mediaType(MEDIA_TYPES) : PLAIN_JSON;

/** As the GraphQL over HTTP specification requires, a request error is a 200 for `application/json`. */
export const getResponseInit = (mediaType: string, failure?: HttpFailure) => ({
  status: failure && !(failure.spec && mediaType === PLAIN_JSON) ? failure.status : 200,
  headers: { ...failure?.headers, 'content-type': mediaType },
});
