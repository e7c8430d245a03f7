import { GraphQLError } from 'graphql';

export const VENDOR_NAMES = { CONFIDENT: 'Confident AI', PATRONUS: 'Patronus AI' } as const;
export type Vendor = keyof typeof VENDOR_NAMES;

export type ErrorCode =
  | 'BAD_REQUEST'
  | 'BAD_USER_INPUT'
  | 'UNAUTHENTICATED'
  | 'FORBIDDEN'
  | 'NOT_FOUND'
  | 'NOT_CONFIGURED'
  | 'LIMIT_EXCEEDED'
  | 'OVERLOADED'
  | 'CANCELLED'
  | 'AUTH_UNAVAILABLE'
  | 'STORE_UNAVAILABLE'
  | 'VENDOR_UNAUTHORIZED'
  | 'VENDOR_REJECTED'
  | 'VENDOR_RATE_LIMITED'
  | 'VENDOR_TIMEOUT'
  | 'VENDOR_UNAVAILABLE'
  | 'VENDOR_BAD_RESPONSE';

export interface ErrorDetails {
  vendor?: Vendor;
  /** Set on a `VENDOR_BAD_RESPONSE` whose body is not JSON, such as a maintenance page. */
  reason?: 'NOT_JSON';
  /** The argument that names a release which was not found. */
  argument?: 'candidate' | 'baseline';
  /** The HTTP response. With `spec`, clients that accept only `application/json` get 200 instead. */
  http?: { status: number; spec?: boolean; headers?: Record<string, string> };
}

/** An error that clients may see. Anything else that is thrown is a bug, and is masked. */
export class GatewayError extends GraphQLError {
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, details: ErrorDetails = {}) {
    super(message, { extensions: { code, ...details } });
    this.code = code;
  }
}

export const hasCode = (error: unknown, ...codes: ErrorCode[]): error is GatewayError =>
  error instanceof GatewayError && codes.includes(error.code);

/** A rejection handler for a failure that is optional or reported elsewhere. It rethrows programming errors. */
export function ignoreGatewayError(error: unknown): undefined {
  if (!(error instanceof GatewayError)) throw error;
}

/** A rejection handler for an aborted wait or a failed stream, whose errors have a `code`. It rethrows programming errors. */
export function ignoreIoError(error: unknown): undefined {
  if (!(error instanceof Error && 'code' in error) || error instanceof TypeError) throw error;
}

/** For a `catch` that expects one kind of error. Any other is a programming error, and is rethrown. */
export function rethrowUnless(
  error: unknown,
  expectedType: abstract new (...args: never[]) => Error,
): undefined {
  if (!(error instanceof expectedType)) throw error;
}

/** The codes that indicate a vendor outage, and not the failure of one call. */
export const OUTAGE_CODES: ErrorCode[] = ['VENDOR_UNAVAILABLE', 'VENDOR_TIMEOUT', 'VENDOR_RATE_LIMITED'];

export const isOutage = (error: unknown): error is GatewayError => hasCode(error, ...OUTAGE_CODES);

export const createInputError = (argument: string, reason: string) =>
  new GatewayError('BAD_USER_INPUT', `${argument} ${reason}.`);

export const createRequestError = (message: string, status = 400) =>
  new GatewayError('BAD_REQUEST', message, { http: { status } });

export const createUnauthenticatedError = (message: string) =>
  new GatewayError('UNAUTHENTICATED', message, {
    http: { status: 401, headers: { 'www-authenticate': 'Bearer' } },
  });

export const createBadResponseError = (vendor: Vendor, reason: string, details?: ErrorDetails) =>
  new GatewayError(
    'VENDOR_BAD_RESPONSE',
    `${VENDOR_NAMES[vendor]} sent a reply that evalgraph cannot use: ${reason}. Run "evalgraph check".`,
    { vendor, ...details },
  );

/** The abort reason for work that no request awaits any more. */
export const CANCELLED = new GatewayError('CANCELLED', 'The request ended before its answer was ready.');

const QUOTED_LENGTH = 80;

/** Truncates and JSON-quotes untrusted `text` for use in a message. */
export const quote = (text: string) =>
  JSON.stringify(text.length > QUOTED_LENGTH ? `${text.slice(0, QUOTED_LENGTH)}…` : text);
