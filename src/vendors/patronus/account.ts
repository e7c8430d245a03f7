import type { Config } from '../../config.ts';
import { createAccount, type ResponseHeaders, type ExhaustedQuota } from '../../transport/call.ts';

function getExhaustedQuota(headers: ResponseHeaders): ExhaustedQuota | undefined {
  if (headers['x-ratelimit-monthly-remaining-requests'] === '0') return 'month';
  return headers['x-ratelimit-rpm-remaining-requests'] === '0' ? 'minute' : undefined;
}

export const createPatronusAccount = (config: Config, key: string) =>
  createAccount({
    vendor: 'PATRONUS',
    baseUrl: config.PATRONUS_API_BASE_URL ?? 'https://api.patronus.ai',
    keyHeaders: { 'x-api-key': key },
    keyHint: 'Check PATRONUS_API_KEY (or the key sent).',
    getExhaustedQuota,
  });
