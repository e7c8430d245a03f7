import { GraphQLError } from 'graphql';

/** Returns the original error, without the wrappers that an executor added. */
export function getRootCause(error: unknown): unknown {
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- The JIT's errors have no `cause`.
  const inner = error instanceof GraphQLError && error.originalError;
  return inner ? getRootCause(inner) : error;
}
