import type { GraphQLFormattedError } from 'graphql';
import { OUTAGE_CODES } from '../../errors.ts';
import { CommandError } from '../command-error.ts';

const MAX_ERRORS_SHOWN = 5;

/** Joins the distinct messages, since one outage fails many fields with the same one. */
export function describeErrors(errors: readonly GraphQLFormattedError[]): string {
  const messages = [...new Set(errors.map(({ message }) => message))];
  const omittedCount = messages.length - MAX_ERRORS_SHOWN;
  return [
    ...messages.slice(0, MAX_ERRORS_SHOWN),
    ...(omittedCount > 0 ? [`And ${omittedCount} more.`] : []),
  ].join('\n');
}

/** The response has errors, where the command needs complete data. */
export class ResponseError extends CommandError {
  readonly errors: readonly GraphQLFormattedError[];

  constructor(errors: readonly GraphQLFormattedError[]) {
    super(describeErrors(errors));
    this.errors = errors;
  }
}

/** A remote gateway sent no GraphQL response, but may on a retry. */
export class GatewayUnavailableError extends CommandError {
  /** No server has responded at the address yet, so it may be mistyped. */
  readonly wasNeverReached: boolean;

  constructor(message: string, wasNeverReached = false) {
    super(message);
    this.wasNeverReached = wasNeverReached;
  }
}

const TRANSIENT_CODES = new Set<unknown>([...OUTAGE_CODES, 'OVERLOADED', 'AUTH_UNAVAILABLE', 'CANCELLED']);

/** A vendor's maintenance page can have the status 200, and is then a `NOT_JSON` response. */
export const isTransientGraphError = ({ extensions }: GraphQLFormattedError) =>
  TRANSIENT_CODES.has(extensions?.code) || extensions?.reason === 'NOT_JSON';

/** Whether the same request may succeed later, with no change by the user. */
export const isTransientError = (error: unknown): error is CommandError =>
  error instanceof GatewayUnavailableError ||
  (error instanceof ResponseError && error.errors.length > 0 && error.errors.every(isTransientGraphError));

/** Drops the errors of fields whose vendor has no key, which a team with one vendor expects. */
export const omitNotConfigured = (errors: readonly GraphQLFormattedError[] = []) =>
  errors.filter(({ extensions }) => extensions?.code !== 'NOT_CONFIGURED');
