import { useEffect, useState } from 'preact/hooks';

const ACTIVE_INTERVAL_MS = 5_000;
export const IDLE_INTERVAL_MS = 60_000;
const GRACE_PERIOD_MS = 120_000;

/**
 * Each poll costs vendor calls, so the interval is short only while `isRunning` and for `GRACE_PERIOD_MS` after,
 * when Patronus's results still arrive. The `journeyResults` subscription would miss those results.
 */
export function usePollInterval(isRunning: boolean): number {
  const [wasRunning, setWasRunning] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setWasRunning(isRunning), isRunning ? 0 : GRACE_PERIOD_MS);
    return () => clearTimeout(timer);
  }, [isRunning]);
  return isRunning || wasRunning ? ACTIVE_INTERVAL_MS : IDLE_INTERVAL_MS;
}
