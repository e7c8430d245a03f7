import { createBackend } from '../app.ts';
import { parseLocalConfig, type Settings } from '../config.ts';
import { pluralize } from '../format.ts';
import { diagnose, type CheckResult } from '../diagnosis/diagnose.ts';
import { createLogger } from '../telemetry/logger.ts';

const STATUS_LABELS: Record<CheckResult['status'], string> = {
  ok: 'ok  ',
  skipped: 'skip',
  warning: 'warn',
  failed: 'FAIL',
};

/** Prints each check's result as it completes. Returns whether no check failed. */
export async function check(settings: Settings, journeyId?: string): Promise<boolean> {
  const config = parseLocalConfig({ ...settings, CACHE_TTL_SECONDS: '0' });
  const deprecated = new Set<string>();
  const backend = await createBackend(
    config,
    createLogger('silent'),
    (endpoint) => void deprecated.add(endpoint),
  );
  let failureCount = 0;
  await diagnose({ ...backend, deprecated }, journeyId?.trim(), ({ status, subject, detail }) => {
    if (status === 'failed') failureCount++;
    console.log(`${STATUS_LABELS[status]}  ${subject}: ${detail}`);
  }).finally(backend.close);
  console.log(failureCount === 0 ? '\nNo check failed.' : `\n${pluralize(failureCount, 'check')} failed.`);
  return failureCount === 0;
}
