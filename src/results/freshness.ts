import type { Config } from '../config.ts';
import { DAY_MS } from '../instant.ts';

/** How current stored data must be for one read. Both bounds are in milliseconds since 1970. */
export interface Freshness {
  /** Every record that the vendor had at this time must be included. */
  readonly additionsSince: number;
  /** No record that the vendor had deleted by this time may be included. */
  readonly deletionsSince: number;
}

export interface FreshnessLevels {
  readonly current: Freshness;
  /** For a review's history and a production reference, in which a deletion may take a day to show. */
  readonly evidence: Freshness;
}

/** Whether only data read since `additionsSince` will do, so that neither a sync nor the archive applies. */
export const isStrict = ({ additionsSince, deletionsSince }: Freshness) => deletionsSince >= additionsSince;

export const toStrict = ({ additionsSince }: Freshness): Freshness => ({
  additionsSince,
  deletionsSince: additionsSince,
});

let lastMs = 0;
let sequence = 0;

/** `Date.now()` plus a fraction that orders the calls within one millisecond. */
export function getTimestamp(): number {
  const nowMs = Date.now();
  sequence = nowMs === lastMs ? sequence + 1 : 0;
  lastMs = nowMs;
  return nowMs + sequence / 1024;
}

interface RequestMode {
  /** `Cache-Control: no-cache`, or a subscription's poll. */
  readonly fresh: boolean;
  /** A subscription's poll, which needs every addition but accepts a stored deletion. */
  readonly isLive?: boolean;
}

/** The freshness of a request that starts now. */
export function createFreshnessLevels(config: Config, { fresh, isLive }: RequestMode): FreshnessLevels {
  const now = getTimestamp();
  const ttlMs = config.CACHE_MAX_MB === 0 ? 0 : config.CACHE_TTL_SECONDS * 1000;
  const settledMs = ttlMs === 0 ? 0 : config.CACHE_SETTLED_SECONDS * 1000;
  const additionsSince = fresh ? now : now - ttlMs;
  const allowAge = (maxAgeMs: number): Freshness => ({
    additionsSince,
    // The extra millisecond keeps a `CACHE_SETTLED_SECONDS` below the TTL from being strict.
    deletionsSince: maxAgeMs === 0 ? additionsSince : Math.min(now - maxAgeMs, additionsSince - 1),
  });
  return {
    current: allowAge(fresh && !isLive ? 0 : settledMs),
    evidence: allowAge(settledMs === 0 ? 0 : DAY_MS),
  };
}
