import { GatewayError, VENDOR_NAMES, type ErrorCode } from '../errors.ts';
import type { Call } from './call.ts';

/** A failed vendor call. Its message never includes the response body, which may quote a prompt. */
export class VendorCallError extends GatewayError {
  readonly isRetryable: boolean;

  constructor({ account: { vendor } }: Call, code: ErrorCode, description: string, isRetryable = false) {
    super(code, `${VENDOR_NAMES[vendor]} ${description}`, { vendor });
    this.isRetryable = isRetryable;
  }
}

/** A 404, 405 or 410 that is about the endpoint itself, and not about one resource. */
export class EndpointGoneError extends VendorCallError {}

export const createTimeoutError = (call: Call, timeoutMs: number) =>
  new VendorCallError(
    call,
    'VENDOR_TIMEOUT',
    `did not answer ${call.request.endpoint} within ${timeoutMs} ms. Try again, or raise VENDOR_TIMEOUT_MS.`,
  );

export function createConnectionError(call: Call, cause: Error) {
  const reason = 'code' in cause && typeof cause.code === 'string' ? cause.code : cause.name;
  return new VendorCallError(
    call,
    'VENDOR_UNAVAILABLE',
    `could not be reached (${reason}). Try again later.`,
    true,
  );
}

export const createRetryAfterError = (call: Call, waitMs: number, code: ErrorCode) =>
  new VendorCallError(call, code, `asked for a pause in calls. Try again in ${Math.ceil(waitMs / 1000)} s.`);

const ENDPOINT_GONE_STATUSES = [404, 405, 410];
const ENDPOINT_GONE_HINT = 'The endpoint may have been retired, or the base URL is wrong.';

const FORBIDDEN_HINT =
  "Either the key is wrong, or the account's plan does not include this read or has used up its allowance.";

export function createStatusError(call: Call, status: number, isQuotaExhausted: boolean): VendorCallError {
  const { endpoint, subject, goneHint = ENDPOINT_GONE_HINT } = call.request;
  const createError = (code: ErrorCode, hint: string, isRetryable?: boolean) =>
    new VendorCallError(call, code, `answered ${status} to ${endpoint}. ${hint}`, isRetryable);

  if (status === 404 && subject)
    return new VendorCallError(call, 'NOT_FOUND', `has no ${subject}. Check the id.`);
  if (ENDPOINT_GONE_STATUSES.includes(status))
    return new EndpointGoneError(call, 'VENDOR_REJECTED', `answered ${status} to ${endpoint}. ${goneHint}`);
  if (status === 401) return createError('VENDOR_UNAUTHORIZED', call.account.keyHint);
  if (status === 403) return createError('VENDOR_UNAUTHORIZED', `${FORBIDDEN_HINT} ${call.account.keyHint}`);
  if (status === 429 && isQuotaExhausted)
    return createError('VENDOR_RATE_LIMITED', 'The monthly quota is spent.');
  if (status === 429) return createError('VENDOR_RATE_LIMITED', 'Try again later.', true);
  if (status >= 500) return createError('VENDOR_UNAVAILABLE', 'Try again later.', true);
  if (status < 400)
    return createError('VENDOR_UNAVAILABLE', 'Redirects are not followed; check the base URL.');
  return createError('VENDOR_REJECTED', 'Check the arguments and the base URL.', status === 408);
}
