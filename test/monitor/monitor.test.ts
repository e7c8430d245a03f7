import { describe, expect, it, vi } from 'vitest';
import { createGateway, createGraph } from '../../src/app.ts';
import { MAX_SERIES_ITEMS } from '../../src/monitor/gauges.ts';
import { getVendorSettings, startVendors } from '../gateway.ts';
import { buildDataset, createPassingCases } from '../schema/review/releases.ts';
import {
  createTraffic,
  failGerman,
  getLastHourMs,
  HALLUCINATION,
  HOUR_MS,
  PATRONUS_ONLY,
} from '../schema/production/traffic.ts';
import { startMonitoredGateway } from './gateway.ts';

const CRITERION = `patronus_app="production",criteria="${HALLUCINATION}"`;
const FINDING = `production_finding_since_timestamp_seconds{${CRITERION},kind="PASS_RATE_FELL",segment="tag:lang=de"}`;
const LAST_SUCCESS = 'monitor_last_success_timestamp_seconds{review="production"}';

describe('with MONITOR_INTERVAL_SECONDS', () => {
  it('exports the production review, with only a Patronus key', async () => {
    const startMs = Date.now();
    const endMs = getLastHourMs();
    const { waitForSeries } = await startMonitoredGateway(
      createTraffic({ endMs, edit: failGerman }),
      PATRONUS_ONLY,
    );

    const series = await waitForSeries({ 'production_status{status="ALERT"}': 1 });

    expect(series).toMatchObject({
      'production_status{status="OK"}': 0,
      'production_findings{kind="PASS_RATE_FELL"}': 1,
      'production_findings{kind="RESULTS_MISSING"}': 0,
      [FINDING]: (endMs - 30 * HOUR_MS) / 1000,
      [`production_pass_ratio{${CRITERION},period="reference"}`]: expect.closeTo(0.95, 1),
      [`production_pass_ratio{${CRITERION},period="current"}`]: expect.closeTo(0.8, 1),
      [`production_results{${CRITERION}}`]: expect.closeTo(235, -1.1),
    });
    expect(series[LAST_SUCCESS]).toBeGreaterThanOrEqual(startMs / 1000);
    expect(Object.keys(series).filter((name) => name.includes('release'))).toEqual([]);
  });

  it('exports ERROR in an outage, keeps the findings until it can tell, and then drops those that ended', async () => {
    const { waitForSeries, simulator, logs } = await startMonitoredGateway(
      createTraffic({ edit: failGerman }),
      {
        ...PATRONUS_ONLY,
        CACHE_TTL_SECONDS: '0',
      },
    );
    await waitForSeries({ 'production_status{status="ALERT"}': 1 });

    simulator.fail({ status: 503 });
    const failing = await waitForSeries({ 'production_status{status="ERROR"}': 1 });
    expect(failing).toMatchObject({ 'production_status{status="OK"}': 0, [FINDING]: expect.any(Number) });
    await vi.waitFor(
      () =>
        expect(logs.filter((line) => line.includes('The background review failed.')).length).toBeGreaterThan(
          1,
        ),
      30_000,
    );
    await waitForSeries({ [LAST_SUCCESS]: failing[LAST_SUCCESS] });

    simulator.setDataset(createTraffic());
    simulator.recover();
    const recovered = await waitForSeries({ 'production_status{status="OK"}': 1 });
    expect(recovered[FINDING]).toBeUndefined();
    expect(recovered[LAST_SUCCESS]).toBeGreaterThan(failing[LAST_SUCCESS]);
  });

  it('exports the release review, with only a Confident key', async () => {
    const dataset = buildDataset([createPassingCases(30, 30), createPassingCases(5, 30)]);
    const { waitForSeries } = await startMonitoredGateway(dataset, { PATRONUS_API_KEY: '' });

    const series = await waitForSeries({ 'release_decision{decision="HOLD"}': 1 });

    expect(series[`release_journey_held{journey="${dataset.journeys[0].id}"}`]).toBe(1);
    expect(series['release_blocking_findings{kind="PASS_RATE_FELL"}']).toBeGreaterThan(0);
    expect(Object.keys(series).filter((name) => name.includes('production'))).toEqual([]);
  });

  it('counts an account with nothing to review as a success', async () => {
    const { waitForSeries } = await startMonitoredGateway(createTraffic({ edit: () => [] }));
    const series = await waitForSeries({
      'release_decision{decision="NO_DATA"}': 1,
      'production_status{status="NO_DATA"}': 1,
    });
    expect(series['monitor_last_success_timestamp_seconds{review="release"}']).toBeGreaterThan(0);
  });

  it('bounds the number of series and the length of labels, and keeps the criteria with findings', async () => {
    const others = Array.from({ length: 150 }, (_, index) =>
      Array(2).fill({ criteria: `${index}`.padEnd(500, '"\n') }),
    ).flat();
    const dataset = createTraffic({
      resultsPerHour: 1,
      edit: ({ hoursAgo }) => (hoursAgo === 3 ? others : hoursAgo <= 50 && []),
    });
    const { waitForSeries } = await startMonitoredGateway(dataset, PATRONUS_ONLY);

    const names = Object.keys(await waitForSeries({ [`production_results{${CRITERION}}`]: 0 }));

    expect(names.filter((name) => name.startsWith('production_results'))).toHaveLength(MAX_SERIES_ITEMS);
    expect(Math.max(...names.map(({ length }) => length))).toBeLessThan(300);
  });

  it('cancels a refresh on close, without waiting for the vendor or logging a failure', async () => {
    const { gateway, simulator, logs, waitForSeries } = await startMonitoredGateway(
      createTraffic({ edit: () => [] }),
      {
        ...PATRONUS_ONLY,
        CACHE_TTL_SECONDS: '0',
        SHUTDOWN_TIMEOUT_SECONDS: '600',
        VENDOR_TIMEOUT_MS: '600000',
      },
    );
    await waitForSeries({ 'production_status{status="NO_DATA"}': 1 });
    simulator.fail('hang');
    simulator.resetCalls();
    await vi.waitFor(() => expect(simulator.calls).not.toEqual([]), 30_000);

    await gateway.close();

    expect(logs.join()).not.toContain('background review');
  });

  it('is ignored by a graph that serves nothing', async () => {
    const simulator = await startVendors();
    const graph = await createGraph({ ...getVendorSettings(simulator), MONITOR_INTERVAL_SECONDS: '0.05' });
    await graph.execute({ query: '{ journeys { id } }' });
    await graph.close();
    expect(simulator.calls.map(({ path }) => path)).toEqual(['/v2/journeys']);
  });

  it("is rejected when only callers' keys exist", async () => {
    await expect(createGateway({ CALLER_KEYS: 'true', MONITOR_INTERVAL_SECONDS: '60' })).rejects.toThrow(
      'MONITOR_INTERVAL_SECONDS needs CONFIDENT_API_KEY or PATRONUS_API_KEY',
    );
  });
});
