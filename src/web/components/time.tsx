import { useEffect, useState } from 'preact/hooks';
import type { QueryState } from '../api/use-gateway-query.ts';
import { formatElapsed, formatDateTime } from '../format.ts';

/** Returns the current time, and re-renders every `intervalMs`. */
function useNow(intervalMs: number): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick((tick) => tick + 1), intervalMs);
    return () => clearInterval(timer);
  }, [intervalMs]);
  return Date.now();
}

/** Shows the age of a query's data once a poll has failed or is overdue. */
export function StaleBadge({ of: { freshness } }: { of: Pick<QueryState<unknown>, 'freshness'> }) {
  const now = useNow(1_000);
  if (!freshness || now < freshness.staleAt) return null;
  return (
    <span class="badge warn age" title={formatDateTime(freshness.receivedAt)}>
      As of {formatElapsed(now - freshness.receivedAt)}
    </span>
  );
}

export function TimeAgo({ timestamp }: { timestamp: string }) {
  const now = useNow(10_000);
  return (
    <time dateTime={timestamp} title={formatDateTime(timestamp)}>
      {formatElapsed(now - Date.parse(timestamp))}
    </time>
  );
}
