import type { Call, Vendor } from './exchange.ts';

/** Each key may make `calls` calls to each vendor in a fixed window. Further calls get 429. */
export interface RateLimit {
  calls: number;
  /** A limit by the minute also sends Patronus's quota headers. The default is `second`. */
  per?: 'second' | 'minute';
  /** Whether a 429 carries `Retry-After`. */
  retryAfter?: boolean;
  /** By default both. */
  vendor?: Vendor;
  /** Offsets the vendor's clock so that the first window ends after this delay, so a test need not wait a minute. */
  resetsInMs?: number;
}

const WINDOW_MS = { second: 1000, minute: 60_000 };

/** Returns a function that counts a call, and returns whether it is rejected and its response headers. */
export function createRateLimiter({ calls, per = 'second', retryAfter, vendor, resetsInMs }: RateLimit) {
  const windowMs = WINDOW_MS[per];
  const clockOffsetMs = -((Date.now() + (resetsInMs ?? windowMs)) % windowMs);
  const usage = new Map<string, { window: number; used: number }>();

  return (call: Call): { isRejected: boolean; headers: Record<string, string> } | undefined => {
    if (vendor && vendor !== call.vendor) return undefined;
    const key = JSON.stringify([call.headers.confident_api_key, call.headers['x-api-key']]);
    const nowMs = Date.now() + clockOffsetMs;
    const window = Math.floor(nowMs / windowMs);
    const previous = usage.get(key);
    const used = previous?.window === window ? previous.used + 1 : 1;
    usage.set(key, { window, used });

    const isRejected = used > calls;
    const headers: Record<string, string> = { date: new Date(nowMs).toUTCString() };
    if (isRejected && retryAfter)
      headers['retry-after'] = String(Math.ceil((windowMs - (nowMs % windowMs)) / 1000));
    if (per === 'minute' && call.vendor === 'patronus') {
      headers['x-ratelimit-rpm-limit-requests'] = String(calls);
      headers['x-ratelimit-rpm-remaining-requests'] = String(Math.max(0, calls - used));
    }
    return { isRejected, headers };
  };
}
