import { expect, vi } from 'vitest';
import type { Dataset } from '../../src/simulator/records.ts';
import { startGateway } from '../gateway.ts';

/** A gateway that refreshes its reviews five times a second. */
export async function startMonitoredGateway(dataset: Dataset, settings: Record<string, string> = {}) {
  const gateway = await startGateway({ dataset, settings: { MONITOR_INTERVAL_SECONDS: '0.2', ...settings } });
  const readMetrics = async () => (await fetch(`${gateway.url}/metrics`)).text();

  /** Scrapes until the series, named without the `evalgraph_` prefix, include `expected`, and returns them all. */
  const waitForSeries = (expected: object) =>
    vi.waitFor(
      async () => {
        const lines = (await readMetrics()).matchAll(
          /^evalgraph_((?:monitor|production|release)_.+) (\S+)$/gm,
        );
        const series = Object.fromEntries(lines.map(([, name, value]) => [name, Number(value)]));
        expect(series).toMatchObject(expected);
        return series;
      },
      { timeout: 45_000, interval: 100 },
    );

  return { ...gateway, readMetrics, waitForSeries };
}
