import { GraphQLError, type GraphQLFormattedError } from 'graphql';
import type { Telemetry } from '../telemetry/telemetry.ts';
import { getRootCause } from './cause.ts';
import type { RequestState } from './request-state.ts';

export const MASKED_CODE = 'INTERNAL_SERVER_ERROR';

/** One bug can fail thousands of fields, each with an error of its own. */
const MAX_LOGGED_ERRORS = 3;

/** Yoga turns a thrown string into a `GraphQLError`, and marks it as unexpected. */
function isExpected(error: unknown): error is GraphQLError {
  const cause = getRootCause(error);
  // The JIT's own errors have no extensions at all.
  return cause instanceof GraphQLError && !(cause as Partial<GraphQLError>).extensions?.unexpected;
}

/**
 * Formats `thrown` for a client. An error that is not a `GraphQLError` is logged and masked, since its
 * message may quote a prompt or a key.
 */
export function maskErrors(
  thrown: readonly unknown[],
  state: RequestState,
  { log, metrics }: Telemetry,
): GraphQLFormattedError[] {
  const { requestId } = state;
  const unexpectedErrors = new Set<unknown>();

  const errors = thrown.map((error) => {
    const { locations, path }: Partial<GraphQLError> = error instanceof GraphQLError ? error : {};
    if (isExpected(error)) {
      // graphql-js sets no code on its errors about variables and arguments.
      const extensions = { code: 'BAD_USER_INPUT', ...error.extensions };
      return { message: error.message, locations, path, extensions };
    }
    unexpectedErrors.add(getRootCause(error));
    return { message: 'Unexpected error.', locations, path, extensions: { code: MASKED_CODE, requestId } };
  });

  for (const err of [...unexpectedErrors].slice(0, MAX_LOGGED_ERRORS))
    log.error({ requestId, err }, 'unexpected error');
  state.errorCodes = [...new Set(errors.map(({ extensions }) => extensions.code))];
  for (const code of state.errorCodes) metrics.errors.inc({ code });
  return errors;
}
