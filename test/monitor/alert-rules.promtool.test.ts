// Needs `promtool` on PATH. The rules are evaluated on series scraped from a real gateway.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { createTempDirectory } from '../process.ts';
import { buildDataset, createPassingCases } from '../schema/review/releases.ts';
import { createTraffic, failGerman, HALLUCINATION, PATRONUS_ONLY } from '../schema/production/traffic.ts';
import { startMonitoredGateway } from './gateway.ts';

const RULES_PATH = fileURLToPath(new URL('../../docs/alert-rules.yml', import.meta.url));
const LAST_SUCCESS = 'monitor_last_success_timestamp_seconds';
const INTERVAL_SECONDS = 300;
const STEP_COUNT = 100;

function runPromtool(args: string[], input?: string): void {
  const { error, status, stdout, stderr } = spawnSync('promtool', args, { input, encoding: 'utf8' });
  if (error) throw error;
  expect(status, stdout + stderr).toBe(0);
}

/**
 * Holds `series` constant on two replicas for eight hours, and expects exactly the `alerts` to be firing then.
 * promtool's clock starts at 0, so the time of the last success follows it for `successCount` refreshes.
 */
function expectAlerts(series: Record<string, number>, alerts: string[], successCount = STEP_COUNT): void {
  const toValues = (name: string) => {
    if (name.startsWith(LAST_SUCCESS)) {
      return `0+${INTERVAL_SECONDS}x${successCount} ${INTERVAL_SECONDS * successCount}+0x${STEP_COUNT}`;
    }
    return `${name === 'monitor_interval_seconds' ? INTERVAL_SECONDS : series[name]}+0x${STEP_COUNT}`;
  };
  const inputSeries = Object.keys(series).flatMap((name) =>
    ['a', 'b'].map((instance) => ({
      series: `evalgraph_${name.replace(/\}?$/, (end) => `${end ? ',' : '{'}job="evalgraph",instance="${instance}"}`)}`,
      values: toValues(name),
    })),
  );
  const expression = {
    expr: 'sum without (alertstate, job, severity) (ALERTS{alertstate="firing"})',
    eval_time: '8h',
    exp_samples: alerts.map((labels) => ({ labels: `{${labels}}`, value: 1 })),
  };
  const path = join(createTempDirectory(), 'tests.json');
  const tests = [
    { interval: `${INTERVAL_SECONDS}s`, input_series: inputSeries, promql_expr_test: [expression] },
  ];
  writeFileSync(path, JSON.stringify({ rule_files: [RULES_PATH], tests }));
  runPromtool(['test', 'rules', path]);
}

it('has valid rules', () => runPromtool(['check', 'rules', '--lint-fatal', RULES_PATH]));

it('fires nothing for a healthy gateway, until its refreshes stop succeeding', async () => {
  const { waitForSeries } = await startMonitoredGateway(createTraffic(), PATRONUS_ONLY);
  const series = await waitForSeries({ 'production_status{status="OK"}': 1 });
  expectAlerts(series, []);
  for (const successCount of [0, 80]) {
    expectAlerts(series, ['alertname="EvalgraphMonitorFailing",review="production"'], successCount);
  }
});

it('fires once for a production finding, however many replicas export it', async () => {
  const { waitForSeries, readMetrics } = await startMonitoredGateway(createTraffic({ edit: failGerman }));
  const series = await waitForSeries({
    'production_status{status="ALERT"}': 1,
    'release_decision{decision="NO_DATA"}': 1,
  });
  expectAlerts(series, [
    `alertname="EvalgraphProductionGotWorse",patronus_app="production",criteria="${HALLUCINATION}",kind="PASS_RATE_FELL",segment="tag:lang=de"`,
  ]);
  const ownLines = (await readMetrics())
    .split('\n')
    .filter((line) => /evalgraph_(monitor|production|release)_/.test(line));
  runPromtool(['check', 'metrics'], `${ownLines.join('\n')}\n`);
});

it('fires for a held release, and for production with no data', async () => {
  const { waitForSeries } = await startMonitoredGateway(
    buildDataset([createPassingCases(30, 30), createPassingCases(5, 30)]),
  );
  const series = await waitForSeries({
    'release_decision{decision="HOLD"}': 1,
    'production_status{status="NO_DATA"}': 1,
  });
  expectAlerts(series, ['alertname="EvalgraphReleaseHeld"', 'alertname="EvalgraphProductionHasNoData"']);
});

it('fires when no gateway exports the reviews', () =>
  expectAlerts({}, ['alertname="EvalgraphMonitorAbsent"']));
