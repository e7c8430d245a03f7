import { hasCode, TIMED_OUT, type GraphQLResponse, type ResponseError } from './gateway.ts';

/** The cached state of one query after its latest request. */
export interface Snapshot<Data> {
  data?: Data | null;
  /** When `data` was received. */
  receivedAt: number;
  /** Whether the latest request failed, so that `data` is from an earlier one. */
  isRetained: boolean;
  errors: ResponseError[];
  completedAt: number;
  durationMs: number;
  /** The timeout of the next request. */
  timeoutMs: number;
}

export const MIN_TIMEOUT_MS = 20_000;
const MAX_TIMEOUT_MS = 160_000;
const RETRY_DELAY_MS = 10_000;
const MIN_POLL_DELAY_MS = 1_000;
const MAX_POLL_DELAY_MS = 30_000;

const NON_RETRYABLE_CODES = [
  'NOT_CONFIGURED',
  'NOT_FOUND',
  'BAD_USER_INPUT',
  'LIMIT_EXCEEDED',
  'VENDOR_UNAUTHORIZED',
];

const getValueAt = (data: unknown, path: ResponseError['path'] = []) =>
  path.reduce((value, key) => (value as Record<string, unknown> | null | undefined)?.[key], data);

/** A response replaces the `previous` data, unless one of its errors nulled a field that had a value there. */
export function updateSnapshot<Data>(
  previous: Snapshot<Data> | undefined,
  { data, errors = [] }: GraphQLResponse<Data>,
  durationMs: number,
): Snapshot<Data> {
  // A large query can exceed the default timeout, so each timeout doubles the next.
  const previousTimeoutMs = previous?.timeoutMs ?? MIN_TIMEOUT_MS;
  const isSlow = hasCode(errors, TIMED_OUT) || durationMs > previousTimeoutMs / 2;
  const timeoutMs = isSlow ? Math.min(2 * previousTimeoutMs, MAX_TIMEOUT_MS) : MIN_TIMEOUT_MS;
  const latest = { errors, completedAt: Date.now(), durationMs, timeoutMs };

  const losesData = errors.some(({ path }) => (getValueAt(previous?.data, path) ?? null) !== null);
  if (previous && losesData) return { ...previous, ...latest, isRetained: true };
  return { ...latest, data, receivedAt: latest.completedAt, isRetained: false };
}

/** Returns the milliseconds until the next request, or false for none. */
export function getRefetchDelay(
  { errors, completedAt, durationMs }: Snapshot<unknown>,
  intervalMs: number | false,
) {
  const isRetryable = errors.some(({ extensions }) => !NON_RETRYABLE_CODES.includes(extensions?.code ?? ''));
  if (isRetryable) return RETRY_DELAY_MS;
  if (!intervalMs) return false;
  // A slow response usually cost many vendor calls, so it is polled less often.
  const earliestAt = completedAt + Math.min(MIN_POLL_DELAY_MS + 2 * durationMs, MAX_POLL_DELAY_MS);
  // Polls are aligned to multiples of `intervalMs`, so that the gateway coalesces their vendor calls.
  return Math.ceil(earliestAt / intervalMs) * intervalMs - completedAt;
}
